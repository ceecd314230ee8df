"""Change a few cuts of a puzzle and keep the rest."""

from __future__ import annotations

import copy
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from jigsaw.cut.edit import Editor
from jigsaw.cut.joints.styles import STYLES
from jigsaw.cut.plan import MOST_AUTO_UNIQUE, joint_spec
from jigsaw.cut.tilings import TILINGS, tiling_named
from jigsaw.errors import JigsawError
from jigsaw.jobs.board import Built
from jigsaw.jobs.load import load
from jigsaw.jobs.result import Jigsaw, PathLike, as_paths
from jigsaw.jobs.source import FileLike
from jigsaw.options import Recipe
from jigsaw.options.shapes import Placed
from jigsaw.options.table import flag
from jigsaw.puzzle import ORDINARY, Puzzle
from jigsaw.verify.faults import find_faults
from jigsaw.verify.inspection import report_on

CHANGES = ("redraw", "flip", "merge", "split", "whimsy", "move", "remove")

_JOINT_OPTIONS = ("seed", "tab_size", "neck", "head", "concavity", "tab_offset", "wave", "variation", "fits", "growth")
_EXAMPLES = {2: "the ids of two pieces, such as 3:4", 1: "the id of a piece, such as 12"}


def edit(
    source: FileLike | Jigsaw | Puzzle,
    *changes: str | tuple[str, Any],
    outputs: PathLike | Iterable[PathLike] = (),
    font: PathLike | None = None,
    **more: Any,
) -> Jigsaw:
    """Make some changes in order, prove the result, and write `outputs`. The source is left as it is.

    A change is a name and its value, as in `"redraw 3:4"`, `("move", "12@80,60")` or the keyword `flip=(3, 4)`. The
    names are redraw, flip and merge, for a joint; split and remove, for a piece; whimsy, for a figure as `make`
    takes it; and move, for ID@X,Y[,SIZE[,ANGLE]]. Raises JigsawError if one cannot be made sound.
    """
    wanted = [_named(change) for change in changes]
    wanted += [
        _named((name, each)) for name, value in more.items() for each in (value if isinstance(value, list) else [value])
    ]
    editing = Editing.of(source if isinstance(source, Jigsaw) else load(source), font)
    for name, value in wanted:
        editing = editing.changed(name, value)
    edited = editing.proven()
    if paths := as_paths(outputs or ()):
        edited.report = replace(edited.write(paths), seed=edited.report.seed)
    return edited


@dataclass(frozen=True, eq=False)
class Editing:
    """A puzzle after some changes. It never changes itself, so the studio can keep each step and go on from any."""

    before: Jigsaw
    editor: Editor

    @staticmethod
    def of(before: Jigsaw, font: PathLike | None = None) -> Editing:
        if not before.puzzle.is_whole:
            raise JigsawError("this file holds only some pieces of a puzzle: edit the whole one")
        return Editing(before, _editor(before, font))

    def changed(self, name: str, value: Any) -> Editing:
        """Return the next step. Raises JigsawError, which names the change."""
        editor = copy.copy(self.editor)
        editor.notes = list(editor.notes)
        try:
            _apply(editor, name, value)
        except JigsawError as error:
            typed = ":".join(map(str, value)) if isinstance(value, tuple) else getattr(value, "name", value)
            is_named = str(error).startswith(flag(name))
            raise JigsawError(str(error) if is_named else f"{flag(name)} {typed}: {error}", name) from None
        return Editing(self.before, editor)

    def proven(self) -> Jigsaw:
        """Return the puzzle as it is now, with its report."""
        before, puzzle, notes = self.before, self.editor.puzzle, list(self.editor.notes)
        info = replace(before._info, piece_count=len(puzzle))
        if puzzle is not before.puzzle and info.options.get("assemblies"):
            info = replace(info, options=info.options | {"assemblies": None})
            notes.append("The number of assemblies may have changed: jigsaw solve counts them.")
        faults = self.editor.faults or find_faults(puzzle, info.limits, fits=len(puzzle) <= MOST_AUTO_UNIQUE)
        report = report_on(puzzle, info.limits, faults)
        report = replace(report, notes=tuple(notes), fits="unique" if report.false_fits == 0 else "varied")
        # A saved puzzle may be replaced by its own edited version, but no other input may be written over.
        inputs = [path for path in before._inputs if path.suffix.lower() != ".json"]
        return Jigsaw(Built(puzzle, report), info, report, inputs, before._saved)


def _named(change: str | tuple[str, Any]) -> tuple[str, Any]:
    parts = change.strip().removeprefix("--").split(None, 1) if isinstance(change, str) else change
    if not isinstance(parts, tuple | list) or len(parts) != 2 or parts[0] not in CHANGES:
        raise JigsawError(
            f"{change!r} is not a change: give one of {', '.join(CHANGES)} and its value, as in 'redraw 3:4'"
        )
    return parts[0], parts[1]


def _apply(editor: Editor, name: str, value: Any) -> None:
    if name == "whimsy":
        editor.add(Placed.of(value))
    elif name == "move":
        to = Placed(*value) if isinstance(value, tuple) else Placed.of(value)
        if to.x is None and to.size is None and to.angle is None:
            raise JigsawError("say where to, such as 12@80,60 or 12@80,60,40,15")
        editor.move(_ids(to.figure, 1)[0], to)
    else:
        getattr(editor, name)(*_ids(value, 1 if name in ("split", "remove") else 2))


def _ids(value: Any, count: int) -> list[int]:
    words = [str(each) for each in value] if isinstance(value, tuple) else str(value).split(":")
    if len(words) != count or not all(re.fullmatch(r"\s*[0-9]{1,9}\s*", word) for word in words):
        raise JigsawError(f"give {_EXAMPLES[count]}")
    return [int(word) for word in words]


def _editor(before: Jigsaw, font: PathLike | None) -> Editor:
    """With new joints drawn as the puzzle's own were, as far as its options say how."""
    puzzle, info = before.puzzle, before._info
    options, notes = info.options, []
    styles = [name for name in puzzle.styles if name in STYLES]
    if set(puzzle.styles) - {*STYLES, "plain", "open", "grown"}:
        notes.append(
            f"This puzzle's own style of tab is not saved with it, so new joints are {(styles or ['classic'])[0]}."
        )
    recipe = Recipe(style=tuple(styles), **{name: options.get(name) for name in _JOINT_OPTIONS})  # type: ignore[arg-type]
    cut = str(options.get("cut")).lower()
    tiling = tiling_named("grown" if "grown" in puzzle.styles else cut if cut in TILINGS else "ribbon")
    areas = puzzle.areas()[puzzle.role == ORDINARY]
    cell = info.cell if puzzle.grid or not len(areas) else tiling.tab_cell * float(np.sqrt(np.median(areas)))
    joints = joint_spec(recipe, tiling, len(puzzle), cell, cell, 0.0)
    fits = "varied" if joints.fits == "identical" else joints.fits
    joints = replace(
        joints,
        limits=info.limits,
        grip=max(info.grip, info.limits.kerf),
        fits=fits,
        shrinks_early=False,
        may_go_bare=True,
    )
    return Editor(puzzle, joints, tiling, font, notes)
