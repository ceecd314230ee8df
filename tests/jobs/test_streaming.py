import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

import pytest

import jigsaw
from jigsaw.jobs import board

SUFFIXES = (".svg", ".dxf", ".stl", ".obj", ".glb")


def written(folder, suffixes=SUFFIXES, **options):
    folder.mkdir()
    options = {"grid": "12x30", "seed": 5, "fits": "varied", "corner_radius": 3} | options
    made = jigsaw.make(outputs=[folder / f"p{suffix}" for suffix in suffixes], **options)
    report = replace(made.report, files=(), false_fits=None)
    return report, {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.long
@pytest.mark.parametrize("cut", ["ribbon", "hex"])
def test_bytes_depend_on_neither_window_nor_jobs(cut, tmp_path, monkeypatch):
    whole = written(tmp_path / "whole", cut=cut)
    monkeypatch.setattr(board, "WINDOW", 50)
    assert written(tmp_path / "narrow", cut=cut) == whole
    monkeypatch.setattr(board, "WINDOW", 130)
    assert written(tmp_path / "jobs", cut=cut, jobs=2) == whole


@pytest.mark.long
def test_any_executor_gives_the_same_bytes(tmp_path, monkeypatch):
    from distributed import Client

    alone = written(tmp_path / "alone", (".svg", ".stl"))
    monkeypatch.setattr(board, "WINDOW", 100)
    with ThreadPoolExecutor(2) as threads:
        assert written(tmp_path / "threads", (".svg", ".stl"), executor=threads) == alone
    with Client(n_workers=2, threads_per_worker=1, dashboard_address=None, host="127.0.0.1") as client:
        assert written(tmp_path / "dask", (".svg", ".stl"), executor=client.get_executor()) == alone


@pytest.mark.parametrize("cut", ["ribbon", "hex"])
def test_with_nothing_to_write_a_large_grid_is_classed_without_curves(cut, monkeypatch):
    monkeypatch.setattr(board.Planned, "build", None)
    seen = []
    report = jigsaw.make(grid="700x900", cut=cut, seed=1, progress=lambda *count: seen.append(count)).report
    assert (report.corner, report.edge, report.interior) == (4, 3192, 698 * 898)
    assert report.crossings is None
    assert len(seen) > 1
    assert seen[-1] == (630_000, 630_000)


def test_a_streamed_puzzle_can_still_be_looked_at(tmp_path, monkeypatch):
    monkeypatch.setattr(board, "WINDOW", 50)
    made = jigsaw.make(grid="10x20", seed=1, fits="varied", outputs=tmp_path / "a.svg")
    assert len(made.to_shapely()) == 200
    made.write(tmp_path / "b.svg")
    assert (tmp_path / "a.svg").read_bytes() == (tmp_path / "b.svg").read_bytes()


@pytest.mark.parametrize(
    ("options", "suffix", "says"),
    [
        ({"grid": "20000x20000"}, ".svg", "past the limit"),
        ({"grid": "1000x1000"}, ".glb", "--part-size"),
        ({"grid": "1000x1000"}, ".json", "whole board in memory"),
        ({"grid": "1000x1000", "fits": "unique"}, ".svg", "--fits varied"),
        ({"grid": "10000x10000"}, ".obj", "disk space"),
    ],
)
def test_what_cannot_work_is_refused_before_starting(options, suffix, says, tmp_path):
    with pytest.raises(jigsaw.JigsawError, match=says):
        jigsaw.make(outputs=tmp_path / f"p{suffix}", progress=lambda *_: pytest.fail("it started"), **options)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.long
@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX process groups")
def test_ctrl_c_stops_the_workers_and_leaves_the_old_file(tmp_path):
    (tmp_path / "p.svg").write_text("old")
    command = [sys.executable, "-m", "jigsaw", "make", "--grid", "1000x3000", "--jobs", "2", "-o", "p.svg"]
    # A shell starts its background jobs with Ctrl-C ignored, and their children inherit that.
    settings = {"start_new_session": True, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    process = subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, **settings)
    while process.poll() is None and not any(path.stat().st_size for path in tmp_path.glob(".*")):
        time.sleep(0.05)
    os.killpg(process.pid, signal.SIGINT)
    assert process.communicate()[1].strip() == "jigsaw: interrupted; no file was changed"
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"p.svg": "old"}
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)


@pytest.mark.long
@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(
    ("command", "shown"), [("make --grid 1000x1000", b"1,000,000 pieces"), ("make --grid 3x2 --min-wall 8", b"working")]
)
def test_long_work_shows_a_progress_bar_on_a_terminal(command, shown):
    import pty

    script = f"from jigsaw.cli import main, show; show._PATIENCE = 0; main({command.split()})"
    terminal, child = pty.openpty()
    with subprocess.Popen([sys.executable, "-c", script], stderr=child, env=os.environ | {"TERM": "xterm"}):
        os.close(child)
        # A terminal holds only a few kilobytes, so it is read while the command runs. Its end is an OSError.
        seen = b""
        with suppress(OSError):
            while more := os.read(terminal, 1 << 16):
                seen += more
    os.close(terminal)
    assert shown in seen


def test_windows_gets_no_more_workers_than_its_pools_take(monkeypatch):
    from jigsaw.jobs import workers

    monkeypatch.setattr("concurrent.futures.ProcessPoolExecutor", lambda count, **_: ThreadPoolExecutor(count))
    monkeypatch.setattr(workers, "sys", type("Windows", (), {"platform": "win32"}))
    with workers.workers(None, 100) as pool:
        assert pool.count == 61
