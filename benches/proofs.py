"""What the guarantees and the craft cost, and how that grows."""

from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import jigsaw
from benches.measure import expect, timed
from jigsaw.verify.fits import count_false_fits

Row = dict[str, object]

_SAMPLE = Path(__file__).resolve().parent.parent / "examples" / "harbor.jpg"
_WHIMSIES = ("butterfly", "ship", "cat", "seahorse", "bird", "fish", "rabbit", "leaf", "star", "tree")
_LASER = {"grid": "38x27", "size": "700x500", "kerf": 0.2, "min_wall": 2, "fits": "unique"}


def run(quick: bool, folder: Path) -> list[Row]:
    return [*_unique(quick, folder), *_false_fits(quick), *_craft(quick)]


def _row(work: str, result: str, seconds: float) -> Row:
    return {"work": work, "result": result, "wall, s": seconds}


def _with_time(work: partial[Any]) -> tuple[Any, float]:
    results = []
    seconds = timed(lambda: results.append(work())).wall
    return results[0], seconds


def _unique(quick: bool, folder: Path) -> list[Row]:
    """Each written file is read back and judged afresh."""
    path, times = folder / "unique.svg", []
    for seed in range(1 if quick else 100):
        times.append(timed(partial(jigsaw.make, seed=seed, outputs=path, **_LASER)).wall)  # type: ignore[arg-type]
        report = jigsaw.check(path, min_wall=2, kerf=0.2).to_dict()
        faults = tuple(report[key] for key in ("crossings", "weak_pieces", "loose_joints", "false_fits"))
        expect(report["pieces"] == 1026 and faults == (0, 0, 0, 0), f"seed {seed} has faults: {faults}")
    solution, seconds = _with_time(partial(jigsaw.solve, path))
    expect((solution.assemblies, solution.complete) == (1, True), "a unique cut has other assemblies")
    work = f"38x27 on 700x500 mm, kerf 0.2, wall 2, unique fits, to SVG: median of {len(times)} seeds"
    return [
        _row(work, f"no fault in any; slowest {max(times):.2f} s", median(times)),
        _row("solve that SVG", "1 assembly", seconds),
    ]


def _false_fits(quick: bool) -> list[Row]:
    """Joints of one size match more often the more there are, so the answer itself grows as the square."""
    rows = []
    for count in (100, 1000) if quick else (1000, 10_000, 100_000):
        puzzle = jigsaw.make(pieces=count, cell=40, seed=7, fits="varied").puzzle
        joints = puzzle.curves.take(puzzle.joints)
        (found, _), seconds = _with_time(partial(count_false_fits, joints, 0.3))
        expect(found is not None, "false fits went uncounted")
        pairs = len(joints) * (len(joints) - 1) // 2
        rows.append(
            _row(f"count false fits, {len(puzzle):,} pieces of 40 mm", f"{found:,} of {pairs:,} pairs", seconds)
        )
    return rows


def _craft(quick: bool) -> list[Row]:
    rows = []
    for count in (150,) if quick else (1000, 10_000):
        options = {"cut": "random", "whimsy": _WHIMSIES[: count // 50], "color_line": True, "fits": "varied"}
        made, seconds = _with_time(partial(jigsaw.make, _SAMPLE, pieces=count, seed=7, **options))  # type: ignore[arg-type]
        expect(len(made) == count and made.report.color_line_share > 0.45, "the random cut is wrong")
        work = f"random cut of {count:,} pieces, {len(made.report.whimsies)} whimsies, color lines"
        rows.append(_row(work, f"{made.report.color_line_share:.0%} of boundaries followed", seconds))
    return rows
