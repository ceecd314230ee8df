"""Change a few cuts of a puzzle and keep the rest."""

from __future__ import annotations

import copy
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import shapely

from jigsaw.cut.edit import Editor
from jigsaw.cut.joints.spec import MANY_SLOTS
from jigsaw.cut.plan import MOST_AUTO_UNIQUE, joint_spec
from jigsaw.cut.tilings import tiling_named
from jigsaw.cut.tilings.tiling import SideStyle
from jigsaw.design import Design
from jigsaw.design.artwork import font_file, with_figures_of, with_inscriptions_of
from jigsaw.design.regions import with_region_names
from jigsaw.errors import JigsawError
from jigsaw.figures.zones import zones_of
from jigsaw.inputs.files import one_line
from jigsaw.jobs.board import Built
from jigsaw.jobs.framing import zones_found
from jigsaw.jobs.load import load
from jigsaw.jobs.result import Jigsaw
from jigsaw.jobs.source import FileLike
from jigsaw.jobs.write import PathLike
from jigsaw.options.shapes import Inscription, Placed
from jigsaw.options.table import flag
from jigsaw.puzzle import ORDINARY, Puzzle
from jigsaw.verify.faults import find_faults, with_false_fits
from jigsaw.verify.inspection import report_on

CHANGES = ("redraw", "flip", "merge", "split", "whimsy", "move", "remove", "inscribe", "reword", "erase")

_EXAMPLES = {2: "the ids of two pieces, such as 3:4", 1: "the id of a piece, such as 12"}
_HOW_TO_MOVE = "say where to, such as 12@80,60 or 12@80,60,40,15"


def edit(
    source: FileLike | Jigsaw | Puzzle,
    *changes: str | tuple[str, Any],
    outputs: PathLike | Iterable[PathLike] = (),
    font: PathLike | None = None,
    **more: Any,
) -> Jigsaw:
    """Make some changes in order, prove the result, and write `outputs`. The source is left as it is.

    A change is a name and its value, as in `"redraw 3:4"`, `("move", "12@80,60")` or the keyword `flip=(3, 4)`. The
    names are redraw, flip and merge, for a joint; split and remove, for a piece; whimsy and inscribe, as `make` takes
    them; move, for ID@X,Y[,SIZE[,ANGLE]]; erase, for an inscription's words or its number from 1; and reword, for
    either of those, = and the new inscription. Raises JigsawError if one cannot be made sound, or is aimed at a zone.
    """
    wanted = [_named(change) for change in changes]
    wanted += [
        _named((name, each)) for name, value in more.items() for each in (value if isinstance(value, list) else [value])
    ]
    editing = Editing.of(source if isinstance(source, Jigsaw) else load(source), font)
    for name, value in wanted:
        editing = editing.changed(name, value)
    edited = editing.proven()
    if outputs:
        edited.report = edited.write(outputs)
    return edited


@dataclass(frozen=True, eq=False)
class Editing:
    """A puzzle after some changes. It never changes itself, so the studio can keep each step and go on from any."""

    before: Jigsaw
    design: Design  # as it was before the changes, but for the font and for faces that were still to be found
    editor: Editor

    @staticmethod
    def of(before: Jigsaw, font: PathLike | None = None) -> Editing:
        if not before.puzzle.is_whole:
            raise JigsawError("this file holds only some pieces of a puzzle: edit the whole one")
        design, notes = before.design, list[str]()
        recipe = zones_found(design.recipe, before.picture, design.size, None, notes)
        design = replace(design, recipe=replace(recipe, font=font_file(font) or recipe.font))
        for name in sorted({"keep", "avoid", "style"} & set(design.lost)):
            notes.append(f"This puzzle was saved without the file of its {flag(name)}, so edits cannot follow that.")
        return Editing(before, design, _editor(design, before.puzzle, notes, before.report.false_fits == 0))

    def changed(self, name: str, value: Any) -> Editing:
        """Return the next step. Raises JigsawError, which names the change."""
        editor = copy.copy(self.editor)
        editor.notes = list(editor.notes)
        try:
            _apply(editor, name, value)
        except JigsawError as error:
            typed = ":".join(map(str, value)) if isinstance(value, tuple) else getattr(value, "name", value)
            message = str(error) if str(error).startswith(flag(name)) else f"{flag(name)} {typed}: {error}"
            # Advice on where a new whimsy or inscription fits would add a second one, if it were taken for a move.
            raise JigsawError(message, name, advice=[each for each in error.advice if each.option == name]) from None
        return replace(self, editor=editor)

    def proven(self) -> Jigsaw:
        """Return the puzzle as it is now, with its design and its report."""
        before, puzzle, notes, rules = self.before, self.editor.puzzle, list(self.editor.notes), self.design.rules
        recipe, old = self.design.recipe, before.puzzle
        puzzle = with_region_names(puzzle, recipe.cut)
        if puzzle.figures != old.figures:
            recipe = with_figures_of(recipe, puzzle)
        if puzzle.inscriptions != old.inscriptions:
            recipe = with_inscriptions_of(recipe, puzzle, old)
        if puzzle.curves is not old.curves and recipe.assemblies:
            recipe = replace(recipe, assemblies=None)
            notes.append("The number of assemblies may have changed: jigsaw solve counts them.")
        faults = self.editor.faults
        if not faults.sound:
            # An old puzzle's faults are reported as `check` finds them, which asks less of its locks than an edit does.
            faults = find_faults(puzzle, rules, fits=False)
        if len(puzzle) <= MOST_AUTO_UNIQUE:
            faults = with_false_fits(faults, puzzle, rules)
        report = report_on(puzzle, rules, faults)
        report = replace(report, notes=tuple(notes), fits="unique" if report.false_fits == 0 else "varied")
        # A saved puzzle may be replaced by its own edited version, but no other input may be written over.
        inputs = [path for path in before._inputs if path.suffix.lower() != ".json"]
        design = replace(self.design, recipe=recipe)
        return Jigsaw(design, Built(puzzle, report), report, inputs, before._passed, before.crop)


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
        to = _destination(value)
        editor.move(_ids(to.figure, 1)[0], to)
    elif name == "inscribe":
        editor.inscribe(Inscription.of(value))
    elif name == "erase":
        editor.erase(_inscription_number(editor.puzzle, value))
    elif name == "reword":
        old, new = _parted(editor.puzzle, value)
        editor.reword(old, Inscription.of(new))
    else:
        getattr(editor, name)(*_ids(value, 1 if name in ("split", "remove") else 2))


def _destination(value: Any) -> Placed:
    """Return what ID@X,Y[,SIZE[,ANGLE]], or a tuple of those, says. Its `figure` is the id."""
    is_tuple = isinstance(value, tuple)
    if is_tuple and not 1 <= len(value) <= 5:
        raise JigsawError(_HOW_TO_MOVE)
    to = Placed(*value) if is_tuple else Placed.of(value)
    if to.pieces > 1 or to.mirrored:
        raise JigsawError("a move can neither divide a whimsy nor mirror it: remove it, and add it again")
    if to.x is None and to.size is None and to.angle is None:
        raise JigsawError(_HOW_TO_MOVE)
    return to


def _inscription_number(puzzle: Puzzle, name: Any) -> int:
    """Return the position of the inscription with these words, or with this number from 1."""
    texts, name = [_as_typed(words.text) for words in puzzle.inscriptions], _as_typed(str(name).strip())
    numbers = [str(number) for number in range(1, len(texts) + 1)]
    for names in (texts, numbers):
        if name in names:
            return names.index(name)
    listed = ", ".join(f'{number} ("{one_line(text, 40)}")' for number, text in zip(numbers, texts, strict=True))
    raise JigsawError("there is no such inscription: " + (f"choose from {listed}" if texts else "this puzzle has none"))


def _as_typed(text: str) -> str:
    r"""Return the text with \n for each line break, since the two mean the same."""
    return text.replace("\n", "\\n")


def _parted(puzzle: Puzzle, value: Any) -> tuple[int, Any]:
    """Return the inscription that OLD=NEW or a pair names, and the new one. The old words may hold an = too."""
    if isinstance(value, tuple) and len(value) == 2:
        return _inscription_number(puzzle, value[0]), value[1]
    text = str(value)
    old = next(
        (words.text for words in puzzle.inscriptions if text.startswith(f"{words.text}=")), text.partition("=")[0]
    )
    if old == text:
        raise JigsawError('give the old words or their number, = and the new ones, such as "1=Anna & Tom"')
    return _inscription_number(puzzle, old), text[len(old) + 1 :]


def _ids(value: Any, count: int) -> list[int]:
    words = [str(each) for each in value] if isinstance(value, tuple) else str(value).split(":")
    if len(words) != count or not all(re.fullmatch(r"\s*[0-9]{1,9}\s*", word) for word in words):
        raise JigsawError(f"give {_EXAMPLES[count]}")
    return [int(word) for word in words]


def _editor(design: Design, puzzle: Puzzle, notes: list[str], has_no_false_fits: bool) -> Editor:
    """Return an editor that draws new joints as the design's own were drawn, and keeps off its zones."""
    recipe = design.recipe
    tiling = tiling_named(
        "grown" if "grown" in puzzle.styles else recipe.cut if isinstance(recipe.cut, str) else "ribbon"
    )
    if puzzle.regions:
        tiling = replace(tiling, sides=SideStyle(even=False))
    areas = puzzle.areas()[puzzle.role == ORDINARY]
    # Figures and zones change the size of the other pieces, so that is measured unless they are a grid's or a map's.
    is_planned = puzzle.grid or puzzle.regions or not len(areas)
    cell = design.cell if is_planned else tiling.tab_cell * float(np.sqrt(np.median(areas)))
    joints = joint_spec(replace(recipe, assemblies=None), tiling, len(puzzle), cell, cell, None)
    joints = replace(
        joints,
        rules=replace(design.rules, gap=max(design.rules.gap, design.rules.kerf)),
        fits="varied" if joints.fits == "identical" else joints.fits,
        slots=MANY_SLOTS,
        may_go_bare=True,
    )
    kept, avoided = zones_of(recipe, shapely.box(0, 0, *puzzle.size), puzzle.size).values()
    return Editor(puzzle, joints, tiling, recipe.lettering, kept, avoided, notes, has_no_false_fits)
