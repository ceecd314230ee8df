"""The puzzle that an order means: a quick draft of it, the proven thing, and what lies under the pointer."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar, cast

import numpy as np
import shapely

import jigsaw
from jigsaw.cut.board import Board
from jigsaw.cut.joints.draw import draw_joints
from jigsaw.cut.layout import TAB, cuts_between, ordinary_joints
from jigsaw.errors import JigsawError
from jigsaw.formats.illustration import path_data, piece_data
from jigsaw.geometry.curves import Curves
from jigsaw.geometry.polylines import as_linestrings
from jigsaw.geometry.ragged import Floats
from jigsaw.inputs.crop import WHOLE, Box
from jigsaw.jobs.edit import Editing
from jigsaw.jobs.framing import Framed, frame
from jigsaw.options import read_options
from jigsaw.options.table import parsed
from jigsaw.options.values import fields_of, length
from jigsaw.puzzle import WHIMSY, Puzzle
from jigsaw.studio.order import Order
from jigsaw.studio.tasks import pictures
from jigsaw.studio.tasks.drawing import board, figures, preview
from jigsaw.verify.classify import KINDS, classify
from jigsaw.verify.report import Report

T = TypeVar("T")

_REMEMBERED = 16
_CLOSE_ENOUGH = 0.05  # mm, for finding what was clicked
_FARTHEST = 10_000_000.0  # mm

_results: OrderedDict[object, Any] = OrderedDict()


@dataclass(frozen=True, eq=False)
class Design:
    made: jigsaw.Jigsaw
    kept: Box  # the part of the picture that is on the board

    @property
    def puzzle(self) -> Puzzle:
        return self.made.puzzle

    @property
    def report(self) -> Report:
        return self.made.report

    @cached_property
    def polygons(self) -> Any:
        return self.made.to_shapely(_CLOSE_ENOUGH)


def _remembered(key: object, work_out: Callable[[], T]) -> T:
    """The last few results are kept, since several views show the same puzzle and each edit builds on the last."""
    if key not in _results:
        _results[key] = work_out()
        if len(_results) > _REMEMBERED:
            _results.popitem(last=False)
    _results.move_to_end(key)
    return cast(T, _results[key])


def _cut_key(order: Order) -> object:
    recipe, output = read_options(order.options)
    return order.saved or (order.picture, recipe, output.gap, order.options.get("preset"))


def framed(order: Order) -> Framed:
    """Return the plan and the crop, as `jigsaw make` works them out."""
    recipe, output = read_options(order.options)
    return frame(pictures.source(order), recipe, output.gap)


def unedited(order: Order) -> Design:
    """Return what `jigsaw make` makes of the order, or else its saved puzzle."""

    def make() -> Design:
        if order.saved:
            return Design(jigsaw.load(order.saved.path), WHOLE)
        made = jigsaw.make(pictures.source(order), **order.cut_options)
        if made.design.picture and order.picture:
            made.design.picture.file_size = order.picture.path.stat().st_size  # as if it had been read from there
        return Design(made, made.crop or WHOLE)

    return _remembered(("made", _cut_key(order)), make)


def designed(order: Order) -> Design:
    """Return the puzzle that the order's files will hold."""
    if not order.is_edited:
        return unedited(order)
    key = "edited", _cut_key(order), order.edits
    return _remembered(key, lambda: Design(_editing(order, len(order.edits)).proven(), unedited(order).kept))


def _editing(order: Order, count: int) -> Editing:
    """Return the puzzle after the first `count` edits. They start from its saved form, as `jigsaw edit` does."""

    def step() -> Editing:
        if count:
            return _editing(order, count - 1).changed(*order.edits[count - 1])
        made = unedited(order).made
        return Editing.of(made if order.saved else jigsaw.load(made.to_bytes("json")), order.options.get("font"))

    return _remembered(("editing", _cut_key(order), order.edits[:count]), step)


def proof(order: Order) -> dict[str, Any]:
    design = designed(order)
    return preview(design.puzzle) | {
        "report": design.report.to_dict(),
        "figures": figures(design.puzzle, design.report),
        "picture": pictures.address(order, design.kept),
        "kept": design.kept,
        "sides": design.puzzle.sides[design.puzzle.joints].tolist(),  # of each joint
    }


def draft(order: Order) -> dict[str, Any] | None:
    """The tiling with a first try at each tab: nothing is checked or repaired. None leaves it to the proof."""
    if order.is_edited:
        return None
    framing = framed(order)
    try:
        # Unique fits would be worked out before the figures are cut in, which takes too long for a draft.
        planned = Board.of(replace(framing.plan, joints=replace(framing.plan.joints, fits="varied")), [])
        layout = planned.lay_out(0)
    except JigsawError:
        return None
    if layout is None:
        return None
    sides = np.flatnonzero(layout.treatment == TAB)
    joints, _ = draw_joints(
        layout, sides, replace(planned.joints, fits=framing.plan.joints.fits), 0, np.zeros_like(layout.key)
    )
    return preview(layout.base.with_cuts(sides, joints)) | {"picture": pictures.address(order, framing.kept or WHOLE)}


def pick(order: Order, place: str, reach: str) -> dict[str, Any] | None:
    """Return the joint within `reach` of the place X,Y, or else the piece there, with its `ids` and its `path`."""
    millimeters = length(-_FARTHEST, _FARTHEST)
    x, y = parsed("place", lambda text: [millimeters(field) for field in fields_of(text)], place)
    design, point = designed(order), shapely.Point(x, y)
    puzzle, found = design.puzzle, np.flatnonzero(shapely.contains(design.polygons, point))
    if not len(found):
        return None
    # An edit is likely to follow, so the puzzle is made ready for it while the user chooses one.
    _editing(order, len(order.edits))
    piece = int(puzzle.piece_id[found[0]])
    cuts = np.flatnonzero(ordinary_joints(puzzle) & (puzzle.sides == piece).any(axis=1))
    if len(cuts) and (gaps := _distances(puzzle.curves.take(cuts), point)).min() < parsed("reach", millimeters, reach):
        ids = sorted(puzzle.sides[cuts[np.argmin(gaps)]].tolist())
        shared = np.flatnonzero(cuts_between(puzzle, *ids))
        return {"kind": "joint", "ids": ids, "path": "".join(path_data(puzzle.curves.take(shared)))}
    kind = "whimsy" if puzzle.role[found[0]] == WHIMSY else "piece"
    return {"kind": kind, "ids": [piece], "path": piece_data(puzzle.select(found[:1]))[0]}


def _distances(curves: Curves, point: shapely.Point) -> Floats:
    lines = curves.flatten_within(_CLOSE_ENOUGH)
    return np.asarray(shapely.distance(as_linestrings(lines.points, lines.offsets), point))


def steps(order: Order) -> dict[str, Any]:
    """For each piece in turn, the cuts that earlier pieces drew, those that it draws, and its part of the border."""
    puzzle = designed(order).puzzle
    listed = []
    for piece, (path, kind) in enumerate(zip(piece_data(puzzle), classify(puzzle).tolist(), strict=True)):
        own = slice(*puzzle.dart_offsets[piece : piece + 2])
        cuts, across, number = puzzle.darts[own] >> 1, puzzle.across[own], puzzle.piece_id[piece]
        groups = {"inherited": (across >= 0) & (across < number), "new": across > number, "border": across < 0}
        listed.append({"path": path, "kind": KINDS[kind]} | {name: cuts[of].tolist() for name, of in groups.items()})
    chords = "".join("M{} {}L{} {}".format(*ends) for ends in puzzle.nodes[puzzle.ends].reshape(-1, 4).tolist())
    return board(puzzle) | {"cuts": path_data(puzzle.curves), "chords": chords, "steps": listed}
