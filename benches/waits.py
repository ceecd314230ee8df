"""The commands and edits that people wait for, each as a multiple of a simpler one."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from benches.measure import Cost, command, expect, interleaved, timed
from jigsaw import JigsawError
from jigsaw.studio.order import read_order
from jigsaw.studio.tasks import design
from jigsaw.studio.uploads import Uploads

Row = dict[str, object]

_PHOTO = Path(__file__).resolve().parent.parent / "examples" / "harbor.jpg"


def run(quick: bool, folder: Path) -> list[Row]:
    """R is the whole command for a 1,000-piece ribbon SVG with --preset laser --fits varied."""

    def make(pieces: int, options: str, *picture: Path, exits: tuple[int, ...] = (0,)) -> Callable[[], Cost]:
        count = ["--pieces", str(12 + pieces // 25 if quick else pieces)] if pieces else []
        arguments: list[str | Path] = [
            "-m",
            "jigsaw",
            "make",
            *picture,
            *count,
            *options.split(),
            "--seed",
            "7",
            "-o",
            folder / "cut.svg",
        ]
        return lambda: command(*arguments, exits=exits)[0]

    units = {
        "R": make(1000, "--preset laser --fits varied"),
        '`python -c "import numpy"`': lambda: command("-c", "import numpy")[0],
        "200 random pieces": make(200, "--cut random --cell 30"),
        "200 grown pieces": make(200, "--cut grown --cell 30"),
    }
    crafted = make(1000, f"--cut random --whimsies {2 if quick else 10} --color-line", _PHOTO)
    tight, too_tight = (f"--cut random --size {size} --preset laser" for size in ("450x300", "300x200"))
    earlets = make(300, "--style earlet --color-line --preset laser", _PHOTO)
    cases = [
        ("the README's 38x27 board, with no false fit", make(0, "--grid 38x27 --size 700x500"), list(units)[1], 8),
        ("1,000 random pieces, ten whimsies, color lines", crafted, "R", 8),
        ("1,000 random pieces on 450x300 mm for a laser", make(1000, tight), "R", 6),
        ("the same on 300x200 mm, refused with advice", make(1000, too_tight, exits=(2,)), "R", 6),
        ("300 pieces, earlet tabs, color lines", earlets, "R", 15),
        ("200 grown pieces", units["200 grown pieces"], "200 random pieces", 15),
        ("2,000 grown pieces", make(2000, "--cut grown --cell 30"), "200 grown pieces", 15),
    ]
    rows = []
    for work, contender, unit, target in cases[: 2 if quick else None]:
        ours, other = interleaved(1 if quick else 3, contender, units[unit])
        rows.append(_row(work, unit, ours, other, target))
    return rows


def _row(work: str, unit: str, ours: Cost, other: Cost, target: float) -> Row:
    ratio = ours.wall / other.wall
    verdict = f"{target:g}" + ("" if ratio <= target else ", missed")
    return {"work": work, "against": unit, "wall, s": ours.wall, "times as long": ratio, "target": verdict}


def edits(quick: bool, folder: Path) -> list[Row]:
    """The studio's answer to each kind of edit, proof and drawing included, against its answer to the same design."""
    uploads, columns, rows = Uploads(folder), *((10, 8) if quick else (40, 25))
    costs: dict[str, list[float]] = {}
    for seed in range(1 if quick else 5):
        options = {"grid": f"{columns}x{rows}", "preset": "laser", "whimsy": "cat@60,60", "seed": seed}

        def answered(*changes: list[str], options: dict[str, Any] = options) -> dict[str, Any]:
            return design.proof(read_order({"options": options, "edits": list(changes)}, uploads))

        costs.setdefault("make", []).append(timed(answered).wall)
        report, order = answered()["report"], read_order({"options": options}, uploads)
        one, other = design.pick(order, "160,110", "99")["ids"]  # type: ignore[index]
        values = dict.fromkeys(("redraw", "flip", "merge"), f"{one}:{other}") | {"split": str(one)}
        values["move"] = f"{report['whimsies'][0]['piece']}@64,62"
        for name, value in values.items():
            with suppress(JigsawError):  # now and then a piece has no room for the change
                costs.setdefault(name, []).append(timed(partial(answered, [name, value])).wall)
                expect(answered([name, value])["report"]["sound"], f"{name} left the puzzle unsound")
    making = median(costs.pop("make"))
    return [
        _row(f"{name}, on {columns * rows:,} pieces", "making them", Cost(median(times), 0), Cost(making, 0), 0.2)
        for name, times in costs.items()
        if times
    ]
