"""Open a puzzle that is in a file, and judge it afresh."""

from __future__ import annotations

import math
from dataclasses import replace
from os import PathLike
from os.path import expanduser
from pathlib import Path
from typing import TYPE_CHECKING

from jigsaw.cut.sizes import tab_unit
from jigsaw.design import Design
from jigsaw.design.picture import Picture
from jigsaw.errors import JigsawError
from jigsaw.jobs.board import Built
from jigsaw.jobs.result import Jigsaw
from jigsaw.jobs.source import FileLike, Length, Names, Size, Source, parsed_cut_file, parsed_limits
from jigsaw.options import Output, Recipe
from jigsaw.puzzle import Puzzle

if TYPE_CHECKING:
    from jigsaw.jobs.make import PictureLike


def load(
    source: FileLike | Puzzle,
    *,
    name: str | None = None,
    picture: PictureLike | None = None,
    min_wall: Length = None,
    kerf: Length = None,
    size: Size = None,
    cut_color: Names = None,
    cut_layer: Names = None,
) -> Jigsaw:
    """Open a saved puzzle or any program's SVG or DXF (a path, or bytes and their `name`), or take a `Puzzle`.

    `picture` replaces the one saved with it. It is judged as `check` does, but false fits are not counted.
    For a cut file, `size` is the puzzle's true size, and `cut_color` and `cut_layer` say which lines are cuts.
    Without `size`, a cut file whose pieces would be absurdly small or large is refused.
    """
    opened = Source.open(source, name, parsed_cut_file(size, cut_color, cut_layer))
    if doubt := opened.size_doubt:
        raise JigsawError(f"{opened.name} {doubt}", "size")
    puzzle, saved, given = opened.puzzle, opened.saved, parsed_limits(min_wall, kerf, None)
    rules = opened.rules(**given)
    found = opened.inspected(rules, fits=False)
    report = found.report
    if saved:
        design = saved.design.held_to(**given)
    else:
        cell = tab_unit(puzzle)
        gap = math.floor(990 * min(found.grip, cell / 10)) / 1000
        design = Design(Recipe(**given), Output(), replace(rules, gap=gap), puzzle.size, cell)
    if picture is not None:
        from jigsaw.inputs.crop import crop_to_fit
        from jigsaw.inputs.picture import load_picture

        image, cropped = crop_to_fit(
            load_picture(Path(picture) if isinstance(picture, PathLike) else picture), *puzzle.size, advise=False
        )
        design = replace(design, picture=Picture(image))
        report = replace(report, notes=(*report.notes, *filter(None, [cropped])))
    if opened.rebuilt:
        from jigsaw.cut.order import in_cutting_order
        from jigsaw.verify.tally import Tally

        puzzle = in_cutting_order(puzzle)
        # What is written from here has each cut once, in a new order.
        ours = Tally.of(puzzle).report(puzzle.size, puzzle.grid, rules)
        report = replace(report, cut_length_mm=ours.cut_length_mm, double_cut_mm=0.0, travel_mm=ours.travel_mm)
    pictures = [Path(expanduser(picture))] if isinstance(picture, str | PathLike) else []
    passed = saved.design.rules if saved and not saved.design.is_forced else None
    return Jigsaw(design, Built(puzzle, report), report, [*opened.paths, *pictures], passed)
