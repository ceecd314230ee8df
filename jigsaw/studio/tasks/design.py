"""The puzzle that an order means: a quick draft of it, the proven thing, and what lies under the pointer."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import shapely

from jigsaw.cut.advice import unit_hints
from jigsaw.cut.board import Board
from jigsaw.cut.joints.draw import Dealer
from jigsaw.cut.joints.stock import Stock
from jigsaw.cut.layout import TAB, cuts_between, ordinary_joints
from jigsaw.cut.plan import plan_for
from jigsaw.errors import JigsawError
from jigsaw.formats.illustration import path_data, piece_data
from jigsaw.geometry.curves import Curves
from jigsaw.geometry.polylines import as_linestrings
from jigsaw.geometry.ragged import Floats
from jigsaw.inputs.crop import WHOLE
from jigsaw.jobs.framing import Framed, frame
from jigsaw.options import read_options
from jigsaw.options.table import parsed
from jigsaw.options.values import fields_of, length
from jigsaw.studio.as_text import as_typed
from jigsaw.studio.order import Order
from jigsaw.studio.tasks import pictures
from jigsaw.studio.tasks.drawing import board, figures, preview
from jigsaw.studio.tasks.saved import options_as_text, with_artwork
from jigsaw.studio.tasks.shown import CLOSE_ENOUGH, LEFT_OUT, Shown, editing, shown, unedited
from jigsaw.verify.classify import KINDS, classify

_FARTHEST = 10_000_000.0  # mm
_SET_BY_EDITS = ("whimsy", "whimsies", "theme", "inscribe", "engrave_names", "assemblies")


def framed(order: Order) -> Framed:
    """Return the plan and the crop, as `jigsaw make` works them out."""
    recipe, output = read_options(with_artwork(order.options))
    return frame(pictures.source(order), recipe, output.gap)


def proof(order: Order) -> dict[str, Any]:
    """Return the preview and the report, the `cut` to keep, and the `options` that now describe it better."""
    design = shown(order)
    options, titles = options_as_text(_changed_options(order, design), design.saved)
    return preview(design.puzzle) | {
        "report": design.report.to_dict(),
        "figures": figures(design.puzzle, design.report),
        "inscriptions": [words.to_dict() for words in design.puzzle.inscriptions],
        "picture": design.picture_address(order),
        "kept": design.kept,
        "sides": design.puzzle.sides[design.puzzle.joints].tolist(),  # of each joint
        "left_out": [note for note in design.report.notes if note.startswith(LEFT_OUT)],
        "doubt": _doubt(order, design),
        "cut": {"saved": design.saved, "stands": not design.follows_options},
        "options": options,
        "titles": titles,
    }


def _changed_options(order: Order, design: Shown) -> dict[str, Any]:
    """Return what the edits changed, so that the next cut has it too."""
    before, after = unedited(order).made.design.recipe, design.made.design.recipe
    changed = {name: getattr(after, name) for name in _SET_BY_EDITS if getattr(after, name) != getattr(before, name)}
    if order.is_from_first_release and order.cut:  # it opened saved puzzles without their artwork
        changed |= {name: getattr(after, name) for name in ("outline", "whimsy", "style")}
    return {name: None if value == 0 else value for name, value in changed.items()}


def _doubt(order: Order, design: Shown) -> dict[str, Any] | None:
    """Return a question about a size that was likely meant in other units, with the answers as advice."""
    size = design.made.design.recipe.size
    if not (design.follows_options and size):
        return None
    for hint in unit_hints(plan_for(design.made.design.recipe, None, None)):
        advice = [{"changes": {"size": as_typed("size", size) + unit}} for unit in ("cm", "in")]
        return {"message": hint.strip("()"), "option": "size", "advice": advice}
    return None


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
    spec = replace(planned.joints, fits=framing.plan.joints.fits)
    joints = Dealer(layout, spec, Stock(spec), 0).offers(sides, np.zeros_like(sides)).joints
    return preview(layout.base.with_cuts(sides, joints)) | {"picture": pictures.address(order, framing.kept or WHOLE)}


def pick(order: Order, place: str, reach: str) -> dict[str, Any] | None:
    """Return the joint within `reach` of the place X,Y, or else the whimsy or piece there, as `ids` and a `path`."""
    millimeters = length(-_FARTHEST, _FARTHEST)
    x, y = parsed("place", lambda text: [millimeters(field) for field in fields_of(text)], place)
    design, point = shown(order), shapely.Point(x, y)
    puzzle, found = design.puzzle, np.flatnonzero(shapely.contains(design.polygons, point))
    if not len(found):
        return None
    # An edit is likely to follow, so the puzzle is made ready for it while the user chooses one.
    editing(order, len(order.edits))
    piece = int(puzzle.piece_id[found[0]])
    cuts = np.flatnonzero(ordinary_joints(puzzle) & (puzzle.sides == piece).any(axis=1))
    if len(cuts) and (gaps := _distances(puzzle.curves.take(cuts), point)).min() < parsed("reach", millimeters, reach):
        ids = sorted(puzzle.sides[cuts[np.argmin(gaps)]].tolist())
        shared = np.flatnonzero(cuts_between(puzzle, *ids))
        return {"kind": "joint", "ids": ids, "path": "".join(path_data(puzzle.curves.take(shared)))}
    whimsy = next((figure.pieces for figure in puzzle.figures if piece in figure.pieces), None)
    path = "".join(piece_data(puzzle.select(np.flatnonzero(np.isin(puzzle.piece_id, whimsy or piece)))))
    return {"kind": "whimsy" if whimsy else "piece", "ids": [min(whimsy or [piece])], "path": path}


def _distances(curves: Curves, point: shapely.Point) -> Floats:
    lines = curves.flatten_within(CLOSE_ENOUGH)
    return np.asarray(shapely.distance(as_linestrings(lines.points, lines.offsets), point))


def steps(order: Order) -> dict[str, Any]:
    """For each piece in turn, the cuts that earlier pieces drew, those that it draws, and its part of the border."""
    puzzle = shown(order).puzzle
    listed = []
    for piece, (path, kind) in enumerate(zip(piece_data(puzzle), classify(puzzle).tolist(), strict=True)):
        own = slice(*puzzle.dart_offsets[piece : piece + 2])
        cuts, across, number = puzzle.darts[own] >> 1, puzzle.across[own], puzzle.piece_id[piece]
        groups = {"inherited": (across >= 0) & (across < number), "new": across > number, "border": across < 0}
        step = {"id": int(number), "path": path, "kind": KINDS[kind]}
        listed.append(step | {name: cuts[of].tolist() for name, of in groups.items()})
    chords = "".join("M{} {}L{} {}".format(*ends) for ends in puzzle.nodes[puzzle.ends].reshape(-1, 4).tolist())
    return board(puzzle) | {"cuts": path_data(puzzle.curves), "chords": chords, "steps": listed}
