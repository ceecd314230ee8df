"""Whatever the machine does, there is one line and exit 2, no file is harmed and nothing is left behind."""

import errno
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import jigsaw
from jigsaw.formats.staging import Staging

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these use /proc, /dev/full and POSIX signals")

LONG_JOB = "make --grid 900x900 --fits varied --seed 1 --jobs 2 -o old.svg"
SMALL_FILES = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000));"


@pytest.fixture
def start(tmp_path):
    """Starts the command in a folder that holds old.svg and an empty temporary folder, and checks both at the end."""
    (tmp_path / "old.svg").write_text("old")
    (tmp_path / "temporary").mkdir()

    def start(line, before="", stdout=subprocess.PIPE, **variables):
        return subprocess.Popen(
            [sys.executable, "-c", f"{before}from jigsaw.cli import main; main()", *line.split()],
            cwd=tmp_path,
            env=os.environ | {"TMPDIR": str(tmp_path / "temporary")} | variables,
            stdout=stdout,
            stderr=subprocess.PIPE,
            text=True,
        )

    yield start
    assert (tmp_path / "old.svg").read_text() == "old"
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["old.svg", "temporary"]


def expect_one_line(process, words):
    err = process.communicate(timeout=120)[1]
    assert (process.returncode, err.count("\n")) == (2, 1), err
    assert words in err


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def busy_workers(process, folder):
    """The process ids of its two workers, once results are coming in."""
    wait_for(lambda: any((folder / "temporary").glob("*/*")))
    return [int(pid) for pid in Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()]


FORK = "import multiprocessing; multiprocessing.set_start_method('fork');"


@pytest.mark.long
def test_a_killed_worker(start, tmp_path):
    process = start(LONG_JOB, FORK)
    os.kill(busy_workers(process, tmp_path)[0], signal.SIGKILL)
    expect_one_line(process, "a worker process was killed")


def test_a_closed_terminal(start, tmp_path):
    process = start(LONG_JOB, FORK + "import signal; signal.signal(signal.SIGHUP, signal.SIG_DFL);")
    for pid in (*busy_workers(process, tmp_path), process.pid):
        os.kill(pid, signal.SIGHUP)
    expect_one_line(process, "hung up")


def test_workers_end_with_a_killed_parent(start, tmp_path):
    process = start(LONG_JOB, FORK)
    assert len(busy_workers(process, tmp_path)) == 2
    process.kill()
    process.communicate(timeout=60)  # the pipes close only when the workers have ended too
    for part in tmp_path.glob(".*.part"):  # nothing can remove these after SIGKILL
        part.unlink()


def test_a_full_temporary_folder_is_named(start):
    expect_one_line(start(LONG_JOB, SMALL_FILES), "the temporary folder")


@pytest.mark.parametrize("suffix", ["3mf", "stl", "glb"])
def test_a_limit_on_the_size_of_files(start, suffix):
    expect_one_line(start(f"make --grid 5x4 -o old.svg -o p.{suffix}", SMALL_FILES), f"cannot write 'p.{suffix}'")


def test_a_full_standard_output(start):
    with open("/dev/full", "w") as full:
        expect_one_line(start("make --grid 2x2 --json", stdout=full), "cannot print the result: No space")


@pytest.mark.parametrize("line", ["make --grid 2x2", "--help"])
def test_a_closed_pipe_is_no_found_fault(start, line):
    reading, writing = os.pipe()
    os.close(reading)
    process = start(line, stdout=writing)
    os.close(writing)
    assert (process.communicate()[1], process.returncode) == ("", 2)


def test_a_bug_is_no_found_fault(start):
    geos_fails = "import jigsaw, shapely; jigsaw.make = lambda *_, **__: shapely.from_wkt('POINT (');"
    expect_one_line(start("make --grid 2x2", geos_fails, JIGSAWKIT_TRACEBACK=""), "GEOSException: ParseException")


def test_a_console_that_lacks_a_names_letters(start, tmp_path):
    process = start("make --grid 2x2 -o пазл.svg", PYTHONIOENCODING="cp1252")
    assert (r"\u043f" in process.communicate()[0], process.returncode) == (True, 0)
    (tmp_path / "пазл.svg").unlink()


@pytest.mark.parametrize("method", ["spawn", "forkserver"])
def test_a_script_with_no_main_guard(tmp_path, method):
    (tmp_path / "script.py").write_text(
        f"import multiprocessing, sys, jigsaw\nmultiprocessing.set_start_method({method!r}, force=True)\n"
        "try:\n    jigsaw.make(grid='400x400', fits='varied', jobs=2, outputs='cut.svg')\n"
        "except jigsaw.JigsawError as error:\n    sys.exit(str(error))\n"
    )
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stderr.count("\n"), '__name__ == "__main__"' in done.stderr) == (1, True), done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["script.py"]


@pytest.mark.parametrize("has_links", [True, False])
def test_an_output_that_cannot_be_replaced_leaves_the_others_as_they_were(tmp_path, monkeypatch, has_links):
    def refuse(*_):
        raise PermissionError(errno.EACCES, "Access is denied")

    replace = Path.replace
    monkeypatch.setattr(Path, "replace", lambda path, to: refuse() if to.name == "c.stl" else replace(path, to))
    if not has_links:
        monkeypatch.setattr(os, "link", refuse)
    for name in ("a.svg", "c.stl"):
        (tmp_path / name).write_text("old")
    with pytest.raises(jigsaw.JigsawError, match=r"cannot replace .*c\.stl.*no file was changed"):
        jigsaw.make(grid="2x2", outputs=[tmp_path / name for name in ("a.svg", "b.dxf", "c.stl", "d.json")])
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a.svg": "old", "c.stl": "old"}


def test_an_input_under_a_name_in_another_case_is_not_overwritten(tmp_path):
    """A link makes the two names one file, as a disk that ignores case does."""
    (tmp_path / "Cut.svg").write_text("old")
    os.link(tmp_path / "Cut.svg", tmp_path / "cut.svg")
    with pytest.raises(jigsaw.JigsawError, match="is an input"), Staging([tmp_path / "Cut.svg"]) as files:
        files.file(tmp_path / "cut.svg")
