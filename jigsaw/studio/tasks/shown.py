"""The puzzle that an order means. Every view and every download asks here, so they all get the same one."""

from __future__ import annotations

import base64
import copy
import io
import re
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar, cast

import jigsaw
from jigsaw.cut.carve.stamps import placed_again
from jigsaw.errors import JigsawError, list_faults
from jigsaw.inputs.crop import WHOLE, Box
from jigsaw.jobs.edit import Editing
from jigsaw.options import preset_names, read_options
from jigsaw.options.shapes import Placed
from jigsaw.options.table import parsed
from jigsaw.puzzle import Puzzle
from jigsaw.solid.model import ModelOnBoard
from jigsaw.studio.order import ADJUST, KeptCut, Order, holds_artwork
from jigsaw.studio.tasks import pictures
from jigsaw.studio.tasks.saved import kept_cut, with_artwork
from jigsaw.studio.uploads import key_of
from jigsaw.verify.report import Report

T = TypeVar("T")

CLOSE_ENOUGH = 0.05  # mm, for finding what was clicked

LEFT_OUT = "An edit does not fit the new cut, and was left out"

_REMEMBERED = 16

_results: OrderedDict[object, Any] = OrderedDict()


@dataclass(frozen=True, eq=False)
class Shown:
    made: jigsaw.Jigsaw
    kept: Box  # the part of the picture that is on the board
    follows_options: bool = False  # whether `jigsaw make` gives this cut for the order's options

    @property
    def puzzle(self) -> Puzzle:
        return self.made.puzzle

    @property
    def report(self) -> Report:
        return self.made.report

    @cached_property
    def polygons(self) -> Any:
        return self.made.to_shapely(CLOSE_ENOUGH)

    def picture_address(self, order: Order) -> str | None:
        """Return where the page finds what lies on the board: the picture, or else a model from above."""
        return pictures.address(order, self.kept) or self._model_from_above

    @cached_property
    def _model_from_above(self) -> str | None:
        design, data = self.made.design, io.BytesIO()
        if not design.recipe.model:
            return None
        ModelOnBoard(design.recipe.model, design.size).shaded().save(data, "JPEG", quality=90)
        return "data:image/jpeg;base64," + base64.b64encode(data.getvalue()).decode()

    @cached_property
    def saved(self) -> bytes:
        return kept_cut(self.made.design, self.puzzle)


def shown(order: Order) -> Shown:
    """Return the puzzle that the order's files will hold."""
    if not order.edits:
        return unedited(order)
    key = "edited", _cut_key(order), order.edits
    return _remembered(key, lambda: Shown(editing(order, len(order.edits)).proven(), unedited(order).kept))


def is_typed(order: Order) -> bool:
    """Whether a `jigsaw make` with the order's options writes its files."""
    is_plain = not order.is_edited and not any(map(holds_artwork, order.options.values()))
    return is_plain and (not order.cut or shown(order).follows_options)


def unedited(order: Order) -> Shown:
    """Return the kept cut, or else what `jigsaw make` makes of the order."""
    if order.cut is None:
        return _made(order)
    if not order.cut.stands:
        # A report of `make` says more than one of a file. Another release may cut these options otherwise, or refuse.
        with suppress(JigsawError):
            if key_of((made := _made(replace(order, cut=None))).saved) == order.cut.saved.key:
                return made
    cut = order.cut
    return _remembered(("kept", _cut_key(order)), lambda: _reopened(order, cut))


def editing(order: Order, count: int) -> Editing:
    """Return the puzzle after the first `count` edits. They start from its saved form, as `jigsaw edit` does."""

    def first() -> Editing:
        before = unedited(order)
        made = jigsaw.load(before.saved) if before.follows_options else before.made
        asked = read_options(with_artwork(order.cut_options))[0]
        recipe = replace(made.design.recipe, font=None, face=asked.face, strokes=asked.strokes)
        made = copy.copy(made)
        made.design = replace(made.design, recipe=recipe, picture=before.made.design.picture)
        return Editing.of(made, asked.font)

    def step() -> Editing:
        before, (name, value) = editing(order, count - 1), order.edits[count - 1]
        if name == ADJUST:
            return _adjusted(before, parsed("edits", Placed.of, value))
        try:
            return before.changed(name, _on_new_cut(before, name, value) if order.is_from_first_release else value)
        except JigsawError as error:
            if not order.is_from_first_release:
                raise
            notes = [*before.editor.notes, f"{LEFT_OUT}: {error}"]
            return replace(before, editor=replace(before.editor, notes=notes))

    return _remembered(("editing", _cut_key(order), order.edits[:count]), step if count else first)


def _adjusted(before: Editing, to: Placed) -> Editing:
    """Return the step in which the whimsy with the id `to.figure` is as `to` says.

    A move keeps a whimsy's pieces and mirroring, so for other ones it is removed and added again.
    """
    puzzle = before.editor.puzzle
    old = next((figure for figure in puzzle.figures if int(to.figure) in figure.pieces), None)
    if old is None or (len(old.pieces), old.mirrored) == (to.pieces, to.mirrored):
        return before.changed("move", replace(to, pieces=1, mirrored=False))
    return before.changed("remove", to.figure).changed("whimsy", replace(to, figure=placed_again(puzzle, old).figure))


def _on_new_cut(before: Editing, name: str, value: str) -> str:
    """Return an edit of a whimsy with the id that it has in this cut, if there is no other that could be meant."""
    whimsies = [figure.piece for figure in before.editor.puzzle.figures if figure.piece is not None]
    return re.sub(r"^\d+", str(whimsies[0]), value) if name in ("move", "remove") and len(whimsies) == 1 else value


def _made(order: Order) -> Shown:
    def make() -> Shown:
        made = jigsaw.make(pictures.source(order), **with_artwork(order.cut_options))
        if made.design.picture and order.picture:
            made.design.picture.file_size = order.picture.path.stat().st_size  # as if it had been read from there
        return Shown(made, made.crop or WHOLE, follows_options=True)

    return _remembered(("made", _cut_key(order)), make)


def _reopened(order: Order, cut: KeptCut) -> Shown:
    """Return the kept cut, proven for the order's wall and kerf. Raises JigsawError if it falls short of them."""
    recipe = read_options(with_artwork(order.cut_options))[0]
    made = jigsaw.load(cut.saved.path, min_wall=recipe.min_wall, kerf=recipe.kerf)
    warnings = _held(made)
    made.design = replace(
        made.design,
        recipe=replace(made.design.recipe, min_wall=recipe.min_wall, kerf=recipe.kerf),
        presets=tuple(preset_names(order.options.get("preset", ()))),
        picture=pictures.on_board(order, cut),
    )
    made = Editing.of(made).proven()  # which counts its false fits
    made.report = replace(made.report, notes=(*warnings, *made.report.notes))
    return Shown(made, cut.kept or WHOLE)


def _held(made: jigsaw.Jigsaw) -> tuple[str, ...]:
    """Return the warnings with which a loaded puzzle is written. Raises JigsawError if it is not."""
    try:
        return () if made.report.sound else made.write().notes
    except jigsaw.UnsoundError as error:
        report = error.report
        problem = (
            f"this cut's thinnest wall is {report.thinnest_wall_mm:g} mm, under the {report.min_wall_mm:g} mm asked for"
            if error.advice
            else f"this cut is not sound with a kerf of {report.kerf_mm:g} mm ({list_faults(report)})"
        )
        raise JigsawError(problem, "kept_cut", advice=error.advice) from None


def _remembered(key: object, work_out: Callable[[], T]) -> T:
    """The last few results are kept, since several views show the same puzzle."""
    if key not in _results:
        _results[key] = work_out()
        if len(_results) > _REMEMBERED:
            _results.popitem(last=False)
    _results.move_to_end(key)
    return cast(T, _results[key])


def _cut_key(order: Order) -> object:
    return order.picture, order.cut, order.is_from_first_release, tuple(sorted(order.cut_options.items()))
