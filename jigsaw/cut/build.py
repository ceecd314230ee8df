"""The stages in a row: lay out, play tricks, repair."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from edgecheck.words import plural
from jigsaw.cut.board import Board
from jigsaw.cut.effort import FULL, ROWS, Effort
from jigsaw.cut.layout import FIXED
from jigsaw.cut.plan import MOST_AUTO_UNIQUE, Plan
from jigsaw.cut.repair import PATIENCE, ROUNDS, Repaired, repair, unwanted_fits
from jigsaw.cut.tilings.lattice import lay_rows
from jigsaw.errors import Unmet
from jigsaw.geometry.ragged import Bools, Ints, marked
from jigsaw.puzzle import ORDINARY, OUTSIDE, Puzzle
from jigsaw.verify.faults import Faults, find_faults, is_sound_as_cut_file, with_false_fits
from jigsaw.verify.holding import locked_groups
from jigsaw.verify.report import TrickFigures

if TYPE_CHECKING:
    from PIL.Image import Image

_MARGIN = 21
"""Rows. Each hand of cards and each round in which neighbors give way reaches one further, which comes to about 17."""

_FEW_FITS = 6
"""With no more false fits than this left over, another layout may leave none."""

_PIECES_TO_TRY = 500
"""A board that cannot be mended is laid out again until about this many pieces have been tried."""

_MAP_LAYOUTS = 2

_LONG_SIDE = 0.6
"""In cells: if a tab needs a side this long, the walls are to blame for a failed layout, and not the shape."""

_OVERSIZE = 4
"""A piece of over this many times the usual area gets a note."""


@dataclass(frozen=True, eq=False)
class Cut:
    """A sound puzzle, or some rows of one, and what there is to say about it."""

    puzzle: Puzzle
    faults: Faults
    fits: str  # what was reached
    directions: Ints | None = None  # of the tabs, if they are known
    notes: list[str] = field(default_factory=list)
    tricks: TrickFigures = field(default_factory=TrickFigures)


def build(plan: Plan, picture: Image | None = None, effort: Effort = FULL) -> Cut:
    """The whole board, proven. Raises Unmet, or JigsawError where the user's own figures are at fault."""
    if plan.joints.cell < plan.tiling.least_cell * plan.rules.width and plan.piece_count > 1:
        walls = f"walls of {plan.rules.min_wall:g} mm"
        raise Unmet("size", f"pieces of {plan.piece_width:.3g} mm are too small for this cut with {walls}")
    notes: list[str] = []
    board = Board.of(plan, notes)
    unmet = Unmet("shape")
    for attempt in range(_layouts_to_try(plan, effort)):
        try:
            cut = _attempted(board, picture, attempt, effort)
        except Unmet as error:
            unmet = error
            if error.is_final:
                break
        else:
            return replace(cut, notes=notes + cut.notes + _notes(plan, cut.puzzle))
    raise unmet


def _layouts_to_try(plan: Plan, effort: Effort) -> int:
    """Another layout changes nothing on a grid, and little on a map. A small board is quick to lay out often."""
    if plan.is_lattice:
        return 1
    most = _MAP_LAYOUTS if plan.tiling.board else effort.most_layouts
    return min(max(_PIECES_TO_TRY // plan.piece_count, effort.least_layouts), most)


def _attempted(board: Board, picture: Image | None, attempt: int, effort: Effort) -> Cut:
    """Return the cut that one layout leads to, or raise Unmet."""
    plan, joints = board.plan, board.joints
    layout = board.lay_out(attempt)
    if layout is None:
        raise Unmet("walls" if joints.locks and joints.shortest_side > _LONG_SIDE * joints.cell else "shape")
    tricks = None
    if plan.recipe.plays_tricks:
        from jigsaw.cut.tricks import play_tricks

        tricks = play_tricks(layout, plan.recipe, joints, picture, attempt)
        layout = tricks.layout
    finished = repair(layout, joints, plan.tiling.sides, effort)
    layout, faults, puzzle = finished.layout, finished.faults, finished.layout.puzzle

    if not layout.is_ordered:
        from jigsaw.cut.order import in_cutting_order
        from jigsaw.trace import fused

        whole = in_cutting_order(fused(puzzle))
        proven = faults.proven.carried(puzzle, whole)
        if len(whole.ends) == len(puzzle.ends):
            faults = replace(faults, proven=proven)
        else:
            faults = find_faults(whole, joints.rules, fits=False, must_lock=joints.locks, proven=proven)
        if not faults.sound:
            raise Unmet("locks")
        puzzle = whole
    if board.enters_a_zone(puzzle) or not is_sound_as_cut_file(puzzle, joints.rules):
        raise Unmet("shape")
    if effort.minds_fits and (joints.fits != "varied" or len(puzzle) <= MOST_AUTO_UNIQUE):
        faults = with_false_fits(faults, puzzle, joints.rules)
    unwanted = unwanted_fits(layout, faults)
    fits = "varied" if joints.fits == "unique" and unwanted != 0 else joints.fits
    if fits != joints.fits and joints.requires_unique:
        raise Unmet("fits", is_final=unwanted > _FEW_FITS)
    figures, notes = tricks.judged(layout) if tricks else (TrickFigures(), [])
    if board.inlays:
        from jigsaw.cut.carve.stamps import with_figures

        puzzle = with_figures(puzzle, board.inlays)
    return Cut(puzzle, faults, fits, finished.directions if layout.is_ordered else None, notes, figures)


def build_rows(plan: Plan, rows: range) -> Cut:
    """These rows of a plain grid, proven, just as they are in the whole board. Raises Unmet.

    They are built with a margin of rows, which doubles in the rare case that repairs chain right across it.
    """
    assert plan.tiling.lattice, "only a lattice has rows"
    lattice, joints, margin = plan.tiling.lattice(plan.grid), plan.joints, _MARGIN
    while True:
        wider = range(max(rows.start - margin, 0), min(rows.stop + margin, lattice.rows))
        repaired = repair(lay_rows(lattice, plan.tiling_params, wider), joints, None, ROWS)
        core = np.arange(rows.start - wider.start, rows.stop - wider.start)[:, None] * lattice.columns + np.arange(
            lattice.columns
        )
        if not _exposed(repaired)[core].any():
            break
        margin *= 2
    window = repaired.layout.puzzle
    puzzle = window.select(core.ravel())
    cuts = np.searchsorted(window.edge_key, puzzle.edge_key)
    proven = repaired.faults.proven.of_some(core.ravel(), cuts)
    faults = find_faults(puzzle, joints.rules, fits=False, must_lock=joints.locks, proven=proven)
    if not faults.sound:
        raise Unmet("walls")
    if joints.locks and not joints.may_go_bare and len(faults.loose_joints):
        raise Unmet("locks")
    if (
        joints.locks
        and len(faults.loose_joints)
        and locked_groups(puzzle, ~marked(len(cuts), faults.loose_joints)).any()
    ):
        raise Unmet("locks")
    # A joint between two windows is counted in the later one.
    faults = replace(faults, loose_joints=faults.loose_joints[puzzle.owned[faults.loose_joints]])
    return Cut(puzzle, faults, joints.fits, repaired.directions[cuts])


def _exposed(repaired: Repaired) -> Bools:
    """Return the pieces of some rows whose joints could depend on the rows beyond them.

    That passes from a piece to its neighbor only through a joint that is being dealt at the time.
    """
    base, trail = repaired.layout.base, repaired.trail
    exposed = base.pieces_at((repaired.layout.treatment != FIXED) & (base.sides == OUTSIDE).any(axis=1))
    # The whole board may need rounds that these rows did not.
    for cuts in [*trail, *[None] * (ROUNDS // PATIENCE - sum(step is None for step in trail))]:
        reached = base.cuts_of(exposed)
        exposed[base.pieces_beside(np.flatnonzero(reached) if cuts is None else cuts[reached[cuts]])] = True
    return exposed


def _notes(plan: Plan, puzzle: Puzzle) -> list[str]:
    recipe, notes = plan.recipe, list[str]()
    if plan.is_lattice:
        return notes
    if recipe.pieces and recipe.pieces > 1 and len(puzzle) != recipe.pieces:
        exact = "" if plan.tiling.exact or plan.tiling.board else " --cut random is exact."
        notes.append(f"This cut has {len(puzzle):,} pieces, the nearest to {recipe.pieces:,} that it can.{exact}")
    if plan.tiling.board and not recipe.carves and (lost := plan.piece_count - len(puzzle)) > 0:
        notes.append(f"Merged {plural(lost, 'piece')} with no room for tabs into a neighbor.")
    if recipe.size and max(np.subtract(recipe.size, plan.size)) > 0.5:
        notes.append(f"The outline keeps its proportions, so it measures {plan.size[0]:.1f} x {plan.size[1]:.1f} mm.")
    areas = np.sort(puzzle.areas()[puzzle.role == ORDINARY])
    if plan.tiling.sides.even and not recipe.keep and (excess := areas[-1] / areas[len(areas) // 2]) > _OVERSIZE:
        notes.append(f"One piece is {excess:.0f} times the usual size, where the shape is too narrow for a tab.")
    return notes
