"""Give a draft its tabs, and see that every piece is held, none is tiny, and plain joints differ too."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from jigsaw.cut.connect import connect
from jigsaw.cut.plan import Plan
from jigsaw.cut.tricks.draft import Draft, areas, edges_of, look_alikes, unbent, usual_area, without_faults
from jigsaw.cut.tricks.stitches import Stitches
from jigsaw.errors import Unmet
from jigsaw.geometry import ragged
from jigsaw.geometry.chance import Dice
from jigsaw.geometry.curves import Curves, snap, split
from jigsaw.geometry.graphs import components
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.geometry.vectors import perpendicular, unit
from jigsaw.puzzle import OPEN, ORDINARY, PLAIN, Puzzle
from jigsaw.verify.locks import holds, locked_groups, locked_sides
from jigsaw.verify.survey import Survey

_SLIGHT = 0.05  # cells of boundary that a tab may cost anywhere
_MENDS = 6
_RIPPLES = 24
_SMALLEST = 0.345  # of the usual area


@dataclass(frozen=True, eq=False)
class Finished:
    survey: Survey
    failing: Bools  # cuts at a piece that is loose or too small, or between parts that nothing ties
    alike: Ints  # (n, 2) false fits that could not be helped


def finish(draft: Draft, stitches: Stitches | None, plan: Plan) -> Finished:
    """Raises Unmet."""
    sides = draft.puzzle
    puzzle = _stitched(draft, stitches, plan) if stitches else sides
    survey = _connected(puzzle, sides, puzzle.edge_style == OPEN, plan)
    failing, free = _failing(survey.puzzle, plan), ~draft.settled | (sides.edge_style == OPEN)
    for mend in range(1, _MENDS + 1):
        if not (failing & free).any() or (mend > 1 and failing[sides.joints].mean() > 0.8):
            break
        if mend == _MENDS // 2:
            sides = unbent(sides, np.flatnonzero(~draft.settled))
        with suppress(Unmet):
            survey = _connected(survey.puzzle, sides, failing & free, replace(plan, seed=plan.seed + mend))
            failing = _failing(survey.puzzle, plan)
    alike: Ints = np.empty((0, 2), dtype=np.int64)
    if plan.fits == "unique" and not failing.any():
        puzzle, alike = _distinguished(replace(draft, puzzle=survey.puzzle), plan)
        if puzzle is not survey.puzzle:
            survey = _connected(puzzle, puzzle, np.zeros_like(free), replace(plan, fits="varied"))
            failing = _failing(survey.puzzle, plan)
    return Finished(survey, failing, alike)


def _connected(puzzle: Puzzle, sides: Puzzle, redrawn: Bools, plan: Plan) -> Survey:
    """With new tabs on these of the untabbed `sides`, and all else as it is."""
    edges = np.flatnonzero(redrawn)
    curves = puzzle.curves.replaced(edges, sides.curves.take(edges))
    survey = connect(replace(puzzle, curves=curves, edge_style=np.where(redrawn, OPEN, puzzle.edge_style)), plan)
    assert survey is not None, "a whole board depends on nothing beyond it"
    # The draft already lists the connectors, which `connect` has listed once more.
    style, count = survey.puzzle.edge_style, len(puzzle.styles)
    style = np.where(style >= count, style - len(plan.connectors), style)
    return replace(survey, puzzle=replace(survey.puzzle, edge_style=style, styles=puzzle.styles))


def _stitched(draft: Draft, stitches: Stitches, plan: Plan) -> Puzzle:
    """With every side that is near a boundary either tabbed or plain."""
    puzzle = draft.puzzle
    losses, near = stitches.losses(len(puzzle.ends), plan), np.isin(np.arange(len(puzzle.ends)), stitches.edges)
    spared = _spared(draft, losses, plan)
    wanted, puzzle = near & ~spared, replace(puzzle, edge_style=np.where(near, PLAIN, puzzle.edge_style))
    # Where a tab finds no room, a side that was spared may have to take its place.
    for _ in range(3):
        needed = _needed(puzzle, wanted, spared, losses, plan)
        if (wanted | needed).any():
            puzzle = stitches.sewn(puzzle, wanted | needed, plan)
        wanted, spared = np.zeros_like(wanted), spared & ~needed
    return puzzle


def _spared(draft: Draft, losses: Floats, plan: Plan) -> Bools:
    """The sides that follow a boundary and can do without a tab. Some keep theirs, to stitch the colors together."""
    puzzle = draft.puzzle
    lot = Dice(plan.seed, puzzle.edge_key).uniform("stitch")
    spared = (losses > _SLIGHT * plan.tab_unit) & (lot < 1.1 * plan.recipe.pull)
    if plan.fits == "unique":
        # A tab tells two like sides apart better than a ripple does, but some are left for the line's sake.
        pairs = look_alikes(draft, plan.limits.fit_tolerance, spared)
        repeats = np.zeros_like(spared)
        for one, other in pairs.tolist():
            repeats[other] |= not repeats[one]
        spared &= ~(repeats & (lot > 2 * plan.recipe.pull - 1.1))
    return spared


def _needed(puzzle: Puzzle, promised: Bools, spared: Bools, losses: Floats, plan: Plan) -> Bools:
    """The cheapest of the spared sides whose tabs would hold every piece twice and tie all the parts together."""
    needed = np.zeros_like(spared)
    if not (plan.locks and spared.any()):
        return needed
    locked = (puzzle.edge_style == OPEN) | promised | _locked(puzzle, plan)
    sides = np.searchsorted(puzzle.piece_id, puzzle.sides).tolist()
    count, above = locked_sides(puzzle, locked).tolist(), locked_groups(puzzle, locked).tolist()

    def root(piece: int) -> int:
        while above[piece] != piece:
            above[piece] = above[above[piece]]
            piece = above[piece]
        return int(piece)

    candidates = np.flatnonzero(spared)
    for edge in candidates[np.argsort(losses[candidates], kind="stable")].tolist():
        a, b = sides[edge]
        if min(count[a], count[b]) < 2 or root(a) != root(b):
            needed[edge], above[root(a)] = True, root(b)
            count[a], count[b] = count[a] + 1, count[b] + 1
    return needed


def _locked(puzzle: Puzzle, plan: Plan) -> Bools:
    locked = np.zeros(len(puzzle.ends), dtype=bool)
    locked[puzzle.joints] = holds(puzzle.flatten_cuts(), puzzle.joints, plan.grip)
    return locked


def _failing(puzzle: Puzzle, plan: Plan) -> Bools:
    ordinary = puzzle.role == ORDINARY
    failing = edges_of(puzzle, ordinary & (areas(puzzle) < _SMALLEST * usual_area(puzzle)))
    if plan.locks:
        locked = _locked(puzzle, plan)
        joints = puzzle.joints[(~edges_of(puzzle, ~ordinary))[puzzle.joints]]
        pairs = np.searchsorted(puzzle.piece_id, puzzle.sides[joints])
        possible = np.bincount(pairs.ravel(), minlength=len(puzzle)).clip(max=2)
        failing |= edges_of(puzzle, locked_sides(puzzle, locked) < possible)
        group = components(len(puzzle), pairs[locked[joints]])
        failing[joints[group[pairs[:, 0]] != group[pairs[:, 1]]]] = True
    return failing


def _distinguished(draft: Draft, plan: Plan) -> tuple[Puzzle, Ints]:
    """With a slight ripple in each plain joint that would fit another, and the pairs that still fit."""
    smooth = puzzle = draft.puzzle
    tolerance = plan.limits.fit_tolerance
    free = (puzzle.edge_style == PLAIN) & ~draft.settled
    # A tab that locks is like no plain joint, and tabs were kept apart as they were drawn.
    compared = (puzzle.edge_style == PLAIN) | (not all(connector.locks for connector in plan.connectors))
    figures = edges_of(puzzle, puzzle.role != ORDINARY)
    for attempt in range(_RIPPLES + 1):
        pairs = look_alikes(replace(draft, puzzle=puzzle), tolerance, compared)
        pairs = pairs[(puzzle.edge_style[pairs] == PLAIN).any(axis=1) & ~figures[pairs].all(axis=1)]
        changed = np.zeros_like(free)
        # The two take turns, as one may be hemmed in by tabs.
        one, other = pairs.T[:: 1 if attempt // 3 % 2 else -1]
        changed[np.where(free[one], one, other)] = True
        changed &= free
        if attempt == _RIPPLES or not changed.any():
            break
        edges = np.flatnonzero(changed)
        height = tolerance * min(1.6 + attempt / 8, 3.2)
        ripples = _rippled(smooth.curves.take(edges), height, Dice(plan.seed, puzzle.edge_key[edges], attempt))
        trial = replace(puzzle, curves=puzzle.curves.replaced(edges, ripples))
        puzzle = without_faults(trial, puzzle.curves, changed, plan.limits.width)[0]
    return puzzle, pairs


def _rippled(curves: Curves, height: float, dice: Dice) -> Curves:
    """Each chain in four cubics or more, whose joins move sideways by up to `height` mm and stay smooth."""
    while (few := curves.counts < 4).any():
        rows = np.flatnonzero(few)
        part = curves.take(rows)
        curves = curves.replaced(rows, Curves(np.stack(split(part.cubics, 0.5), 1).reshape(-1, 4, 2), 2 * part.offsets))
    owner, rank = ragged.owners(curves.offsets), ragged.ranks(curves.offsets)
    draws = np.stack([dice.signed(f"ripple{number}") for number in range(3)])
    rise = np.vstack([np.zeros(len(curves)), draws, np.zeros(len(curves))]) * np.minimum(height, curves.lengths() / 12)
    step, part_way = np.divmod(4 * rank / curves.counts[owner], 1)
    step = step.astype(np.int64)
    shift = rise[step, owner] + part_way * (rise[step + 1, owner] - rise[step, owner])
    shift = shift[:, None] * perpendicular(unit(curves.stops - curves.starts))[owner]
    shifts = np.stack([shift, shift, *[shift[ragged.following(curves.offsets)]] * 2], axis=1)
    return Curves(snap(curves.cubics + shifts), curves.offsets)
