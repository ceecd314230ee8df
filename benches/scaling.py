"""Whole commands on large grids: time a piece, peak memory, a second core, and the speed of each writer."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from threading import Event

import jigsaw
from benches.measure import Cost, expect, interleaved, make_command, timed

Row = dict[str, object]


def run(quick: bool, folder: Path) -> list[Row]:
    """Time a piece leaves out what a one-piece puzzle takes, which is Python starting."""
    sides = (20, 50, 120) if quick else (100, 316, 1000)
    cases = [("SVG", side, 1) for side in sides] + [("SVG", sides[-1], 2)]
    cases += [("GLB", side, 1) for side in sides] + [("GLB", sides[-1], 2), ("nothing", 500 if quick else 5000, 1)]
    start_up = interleaved(1 if quick else 5, lambda: _command("SVG", 1, 1, folder, {}))[0]
    rows: list[Row] = []
    digests: dict[tuple[str, int], str] = {}
    for kind, side, jobs in cases:
        rounds = 1 if quick or (kind != "SVG" and side > 400) else 3
        cost = interleaved(rounds, partial(_command, kind, side, jobs, folder, digests))[0]
        figures = {"wall, s": cost.wall, "CPU, s": cost.cpu, "peak, MB": cost.peak_mb}
        each = 1e6 * max(cost.wall - start_up.wall, 0) / side**2
        rows.append({"writes": kind, "pieces": side**2, "jobs": jobs, **figures, "µs a piece": each})
    return rows


def _command(kind: str, side: int, jobs: int, folder: Path, digests: dict[tuple[str, int], str]) -> Cost:
    out = folder / "large"
    out.mkdir()
    target: list[str | Path] = [] if kind == "nothing" else ["-o", out / f"p.{kind.lower()}"]
    target += ["--part-size", "100000"] if kind == "GLB" else []
    with _emptying_finished_parts(out):
        cost, report = make_command("--grid", f"{side}x{side}", "--jobs", str(jobs), *target)
    expect(report["pieces"] == side**2 and (kind == "nothing" or report["weak_pieces"] == 0), "pieces went unchecked")
    for last in sorted(out.iterdir())[-1:]:
        with last.open("rb") as file:
            digest = hashlib.file_digest(file, "sha1").hexdigest()
        expect(digests.setdefault((kind, side), digest) == digest, "the bytes differ between runs")
    shutil.rmtree(out)
    return cost


@contextmanager
def _emptying_finished_parts(folder: Path) -> Iterator[None]:
    """A million solids are 14 GB, and only the last part is read again."""
    done = Event()

    def watch() -> None:
        while not done.wait(0.5):
            for draft in sorted(folder.glob(".*.glb.*.part"))[:-1]:
                with suppress(FileNotFoundError):
                    os.truncate(draft, 0)

    with ThreadPoolExecutor(1) as pool:
        watching = pool.submit(watch)
        try:
            yield
        finally:
            done.set()
        watching.result()


def writers(quick: bool, folder: Path) -> list[Row]:
    """Each writer, from a finished puzzle, beside writing its bytes from memory."""
    made = jigsaw.make(grid=(12, 10) if quick else (100, 100), seed=7, fits="varied")
    rows: list[Row] = []
    for suffix in ("svg", "dxf", "glb", "stl", "obj"):
        path = folder / f"writer.{suffix}"
        made.write(path)
        data = path.read_bytes()
        ours, plain = interleaved(
            1 if quick else 3, partial(_fresh, path, partial(made.write, path)),
            partial(_fresh, path, partial(path.write_bytes, data)),
        )  # fmt: skip
        path.unlink()
        speeds = {"MB/s": len(data) / ours.wall / 1e6, "plain write, MB/s": len(data) / plain.wall / 1e6}
        share = f"{plain.wall / ours.wall:.0%}"
        rows.append({"format": suffix.upper(), "bytes a piece": len(data) // len(made), **speeds, "share": share})
    return rows


def _fresh(path: Path, write: Callable[[], object]) -> Cost:
    path.unlink()
    return timed(write)


def plot(rows: list[Row], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 3), layout="constrained")
    for axes, column in zip(figure.subplots(1, 2), ("µs a piece", "peak, MB"), strict=True):
        for kind, color in (("SVG", "#2b6a8f"), ("GLB", "#c8643b")):
            chosen = [row for row in rows if row["writes"] == kind and row["jobs"] == 1]
            axes.plot([row["pieces"] for row in chosen], [row[column] for row in chosen], "o-", color=color, label=kind)
        axes.set(xscale="log", xlabel="pieces", title=column, ylim=(0, 1.15 * axes.get_ylim()[1]))
        axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(path, dpi=110)
