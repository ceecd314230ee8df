"""A failing machine gets exit 2 and no traceback, and harms no file."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from edgecheck import EdgecheckError
from edgecheck.staging import Staging
from edgecheck.write import spreadsheet

SHORT_PILE = "Harbor | 30 | 20 | 92\n"


def edgecheck(command, **options):
    arguments = [sys.executable, "-m", "edgecheck", *command.split()]
    return subprocess.run(arguments, input=SHORT_PILE.encode(), stderr=subprocess.PIPE, **options)


@pytest.mark.parametrize("command", ["piles", "box 1000", "--help"])
def test_a_closed_pipe_is_not_a_finding(command):
    reading_end, writing_end = os.pipe()
    os.close(reading_end)
    done = edgecheck(command, stdout=writing_end)
    os.close(writing_end)
    assert (done.returncode, done.stderr) == (2, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")
@pytest.mark.parametrize("command", ["piles --json", "grid 0x0 --json", "--version"])
def test_a_full_disk_gets_one_line(command):
    with open("/dev/full", "w") as full:
        done = edgecheck(command, stdout=full)
    assert (done.returncode, done.stderr.count(b"\n"), done.stderr[:6]) == (2, 1, b"Error:")


def test_a_console_that_is_not_utf_8(tmp_path):
    (tmp_path / "雪.txt").write_text("雪|3|3|8", encoding="utf-8")
    options = {"stdout": subprocess.PIPE, "env": os.environ | {"PYTHONIOENCODING": "cp1252"}, "cwd": tmp_path}
    done = edgecheck("piles 雪.txt -o 雪.csv --save", **options)
    assert (done.returncode, done.stderr.strip()) == (0, rb"Wrote \u96ea.csv")
    assert rb"\u96ea" in edgecheck("history", **options).stdout


@pytest.mark.parametrize("has_old_file", [True, False])
def test_the_first_output_is_put_back_when_the_second_is_locked(tmp_path, monkeypatch, has_old_file):
    first, second, replace = tmp_path / "a.csv", tmp_path / "b.csv", Path.replace
    if has_old_file:
        first.write_text("old")

    def replace_unless_locked(source, target):
        if target.name == second.name:
            raise PermissionError(13, "Permission denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", replace_unless_locked)
    with pytest.raises(EdgecheckError, match=r"b\.csv"), Staging() as files:
        files.file(first).write(b"new")
        files.file(second).write(b"new")
    assert [path.read_text() for path in tmp_path.iterdir()] == (["old"] if has_old_file else [])


def test_a_stopped_run_leaves_nothing_behind(run, tmp_path, monkeypatch):
    def stopped_halfway(_):
        yield "label"
        signal.raise_signal(signal.SIGTERM)

    monkeypatch.setattr(spreadsheet, "csv_parts", stopped_halfway)
    result = run("piles", "-o", tmp_path / "a.csv", stdin=SHORT_PILE)
    assert (result.exit_code, result.stderr.count("\n"), list(tmp_path.iterdir())) == (130, 1, [])


def test_a_file_is_on_the_disk_before_it_replaces_another(tmp_path, monkeypatch):
    target, seen = tmp_path / "a.csv", []
    target.write_text("old")
    monkeypatch.setattr(os, "fsync", lambda number: seen.append((os.fstat(number).st_size, target.read_text())))
    with Staging() as files:
        files.file(target).write(b"newer")
    assert (seen, target.read_text()) == ([(5, "old")], "newer")
