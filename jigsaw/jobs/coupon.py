"""A small test piece with which users find their own cutter's kerf or their printer's gap."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from jigsaw.errors import JigsawError
from jigsaw.formats import dxf, pdf, stl, svg, threemf
from jigsaw.formats.job import CUT, PRINTED
from jigsaw.formats.staging import Staging
from jigsaw.formats.workshop.coupon import Trials
from jigsaw.geometry.curves import RESOLUTION
from jigsaw.jobs.make import make
from jigsaw.jobs.write import PathLike
from jigsaw.options import Output, Recipe, read_options, specs
from jigsaw.options.table import parsed
from jigsaw.options.values import length, whole
from jigsaw.puzzle import Puzzle
from jigsaw.solid.extrude import pitch_for
from jigsaw.verify.locks import grips

OPTIONS = ("cell", "style", "tab_size", "neck", "head", "concavity", "thickness", "stroke_width", "stroke_color")
"""Those of `make` that apply."""

_USUAL = {"kerf": (0.05, 0.3), "gap": (0.1, 0.35)}
_SMALLEST_CELL = 8.0


@dataclass(frozen=True)
class Coupon:
    kerfs_mm: tuple[float, ...]  # of the pairs in the cut files, if any
    gaps_mm: tuple[float, ...]  # of those in the files to print
    files: tuple[str, ...]


def coupon(
    *outputs: PathLike,
    least: float | str | None = None,
    most: float | str | None = None,
    steps: int | str | None = None,
    **options: Any,
) -> Coupon:
    """Write one joint at `steps` kerfs (SVG, DXF, PDF) or gaps (STL, 3MF), from `least` to `most` mm.

    `options` are `preset` and those of `make` that shape a joint, such as `style` and `cell`.
    """
    targets = list(dict.fromkeys(Path(path).expanduser() for path in outputs))
    if not targets or any(target.suffix.lower() not in CUT + PRINTED for target in targets):
        raise JigsawError(f"say what to write, such as -o coupon.svg: a coupon is one of {' '.join(CUT + PRINTED)}")
    for name in sorted(options.keys() - {*OPTIONS, "preset"}):
        raise JigsawError(f"a coupon has no option {name!r}: choose from {', '.join(OPTIONS)}", name)
    recipe, output = read_options(options)
    pair = _pair(recipe)
    kinds = {target: "kerf" if target.suffix.lower() in CUT else "gap" for target in targets}
    widths = {kind: _widths(pair, _USUAL[kind], least, most, steps) for kind in kinds.values()}
    inputs = [Path(style) for style in recipe.style if isinstance(style, str)]
    with Staging(inputs) as files:
        for target, kind in kinds.items():
            _write(files, target, Trials(pair, widths[kind]), output)
    return Coupon(widths.get("kerf", ()), widths.get("gap", ()), tuple(map(str, files.written)))


def _pair(recipe: Recipe) -> Puzzle:
    if recipe.cell < _SMALLEST_CELL:
        raise JigsawError(
            f"a coupon's numbers need room: use --cell {_SMALLEST_CELL:g} or more", "cell", _SMALLEST_CELL
        )
    shape = {name: value for name, value in recipe.changed().items() if name in OPTIONS and name in specs(Recipe)}
    return make(grid=(2, 1), seed=0, variation=0, jiggle=0, **shape).puzzle


def _widths(pair: Puzzle, usual: tuple[float, float], least: Any, most: Any, steps: Any) -> tuple[float, ...]:
    low = usual[0] if least is None else parsed("least", length(0, 100), least)
    high = max(usual[1], 2 * low) if most is None else parsed("most", length(0, 100), most)
    count = 6 if steps is None else parsed("steps", whole(2, 40), steps)
    if high - low < 0.01 * (count - 1) - 1e-9:
        raise JigsawError(
            f"{count} steps from {low:g} to {high:g} mm are under 0.01 mm apart: "
            f"use --most {low + 0.01 * (count - 1):.2f} or more, or a smaller --least",
            "most",
        )
    # A joint that never locks is limited only by the room for its numbers.
    grip = float(grips(pair.curves.take(pair.joints))[0]) or math.inf
    limit = min(grip, pair.size[1] / 10)
    if high >= limit:
        cause = "would unlock the joint" if high >= grip else "is too wide for these pieces"
        works = math.ceil(100 * limit - 1) / 100
        start = f"--least {works / 2:.2f} " * (works - low < 0.01 * (count - 1))
        raise JigsawError(f"{high:g} mm {cause}: use {start}--most {works:g} or less", "most", works)
    return tuple(np.round(np.linspace(low, high, count) + 1e-9, 2).tolist())


def _write(files: Staging, target: Path, trials: Trials, output: Output) -> None:
    file, suffix = files.file(target), target.suffix.lower()
    if suffix == ".stl":
        stl.StlWriter(file).write(trials.parts(output.thickness, pitch_for(40 * trials.pair.size[1])))
    elif suffix == ".3mf":
        threemf.ThreeMfWriter(file).write(trials.parts(output.thickness, RESOLUTION))
    elif suffix == ".pdf":
        pdf.write_sheets(file, output, [trials.sheet()])
    else:
        trials.sheet().write(file, (svg if suffix == ".svg" else dxf).LINES, output)
