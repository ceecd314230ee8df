"""Tabs beside a boundary: of many draws, the sound one that keeps the most boundary under the cut."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from jigsaw.cut.plan import Plan
from jigsaw.cut.tabs import draw_joints
from jigsaw.cut.tricks.boundaries import NEAR, Boundaries, tree
from jigsaw.cut.tricks.draft import conflicts, without_faults
from jigsaw.cut.unique import Registry
from jigsaw.geometry import ragged
from jigsaw.geometry.curves import Curves, Polylines
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.geometry.vectors import dot, unit
from jigsaw.puzzle import OPEN, Puzzle
from jigsaw.verify.locks import holds

_DRAWS = 20
_STRAY = 0.17  # of a side: how far from its middle a tab may go to get out of the way
_BATCH = 100  # sides


@dataclass(frozen=True, eq=False)
class Stitches:
    edges: Ints  # the open sides that are near enough to a boundary for their tabs to matter
    joints: Curves  # _DRAWS for each, best first
    styles: Ints  # of each joint, among the plan's connectors
    scores: Floats  # (sides, _DRAWS) the weighted length of boundary that each gains, mm; -inf if it does not lock
    followed: Floats  # likewise, by each side as it is

    def losses(self, edge_count: int, plan: Plan) -> Floats:
        """For each cut, what its best tab gives up. A wave that locks nothing is not worth leaving a line for."""
        result = np.zeros(edge_count)
        result[self.edges] = -self.scores[:, 0] if plan.locks else self.followed - 0.3 * plan.tab_unit
        return result

    def sewn(self, puzzle: Puzzle, wanted: Bools, plan: Plan) -> Puzzle:
        """With the best tab that has room on each of the `wanted` sides. The others stay as they are."""
        sides, style = puzzle.curves, puzzle.edge_style.copy()
        registry = Registry(plan, puzzle) if plan.fits == "unique" else None
        tabbed, rows = puzzle, np.flatnonzero(wanted[self.edges])
        for draw in range(_DRAWS):
            rows = rows[np.isfinite(self.scores[rows, draw])]
            if not len(rows):
                break
            edges, joints = self.edges[rows], self.joints.take(rows * _DRAWS + draw)
            trial = replace(tabbed, curves=tabbed.curves.replaced(edges, joints))
            # Of two new tabs that clash, the one with less to lose gives way.
            haste = np.full(len(style), np.inf)
            haste[edges] = self.scores[rows, draw] - self.scores[rows, min(draw + 2, _DRAWS - 1)].clip(min=-1e6)
            pairs = conflicts(trial, 1.02 * plan.limits.width, np.isfinite(haste))
            rejected = np.isin(edges, pairs[np.arange(len(pairs)), haste[pairs].argmin(axis=1)])
            if registry:
                sound = np.flatnonzero(~rejected)
                rejected[sound] = registry.admit(puzzle.edge_key[edges[sound]], joints.take(sound))
            taken = np.flatnonzero(~rejected)
            tabbed = replace(tabbed, curves=tabbed.curves.replaced(edges[taken], joints.take(taken)))
            style[edges[taken]] = len(puzzle.styles) - len(plan.connectors) + self.styles[rows[taken] * _DRAWS + draw]
            rows = rows[rejected]
        tabbed, kept = without_faults(tabbed, sides, style != puzzle.edge_style, plan.limits.width)
        return replace(tabbed, edge_style=np.where(kept, style, puzzle.edge_style))


def draw_stitches(puzzle: Puzzle, free: Bools, lines: Boundaries, plan: Plan) -> Stitches | None:
    """For those of the `free` sides that are open and near a boundary, if any are."""
    points = np.stack([lines.x, lines.y], axis=1)
    point, side = _stakes(puzzle, points, plan)
    worth = (lines.lengths * lines.weights)[point]
    near = (np.bincount(side, worth, len(free)) > 0.1 * plan.tab_unit) & free & (puzzle.edge_style == OPEN)
    edges = np.flatnonzero(near)
    if not len(edges):
        return None
    given = plan.recipe.tab_offset
    roaming = replace(plan, recipe=replace(plan.recipe, tab_offset=_STRAY if given is None else given))
    order, offsets = np.argsort(side, kind="stable"), ragged.offsets_of(np.bincount(side, minlength=len(free)))
    parts = []
    for batch in np.array_split(edges, len(edges) // _BATCH + 1):
        index, stakes = ragged.take(offsets, batch)
        parts.append(_ranked(puzzle, batch, points[point[order[index]]], worth[order[index]], stakes, roaming))
    joints, *rest = zip(*parts, strict=True)
    return Stitches(edges, Curves.concatenate(joints), *map(np.concatenate, rest))


def _stakes(puzzle: Puzzle, points: Floats, plan: Plan) -> tuple[Ints, Ints]:
    """Pairs of a point and a side: the side that follows it and may lose it, or else those whose tabs may win it."""
    cuts = _sampled(puzzle.curves, plan)
    distance, nearest = tree(cuts.points).query(points, distance_upper_bound=2 * _near(plan))
    followed, loose = np.flatnonzero(distance <= _near(plan)), np.flatnonzero(distance > _near(plan))
    reach, near = tree((puzzle.curves.starts + puzzle.curves.stops) / 2).query(points[loose], k=2)
    within = reach < 0.5 * plan.tab_unit
    point = np.concatenate([followed, np.repeat(loose, within.sum(axis=1))])
    return point, np.concatenate([ragged.owners(cuts.offsets)[nearest[followed]], near[within]])


def _ranked(
    puzzle: Puzzle, edges: Ints, points: Floats, worth: Floats, offsets: Ints, plan: Plan
) -> tuple[Curves, Ints, Floats, Floats]:
    """The fields of `Stitches` for these sides, each of which has a row of points."""
    row = np.repeat(np.arange(len(edges)), _DRAWS)
    sides = puzzle.curves.take(edges)
    joints, styles = draw_joints(sides.take(row), edges[row] * _DRAWS + np.arange(len(row)) % _DRAWS, plan, 0)
    cuts, bare = _sampled(joints, plan), _sampled(sides, plan)
    scores = _covered(cuts, row, points, worth, offsets, _near(plan)).reshape(-1, _DRAWS)
    followed = _covered(bare, np.arange(len(edges)), points, worth, offsets, _near(plan))
    scores -= followed[:, None]

    # A tab that stands on a bend gets a pointed lip.
    step = unit(np.diff(cuts.points, axis=0, append=cuts.points[-1:]))
    bend = 1 - dot(step, np.roll(step, -1, axis=0))
    bend[cuts.offsets[1:] - 1] = bend[cuts.offsets[1:] - 2] = 0
    bend = np.sqrt(2 * ragged.reduce(np.maximum, bend, cuts.offsets)).reshape(-1, _DRAWS)
    scores -= 0.5 * plan.tab_unit * (bend - bend.min(axis=1, keepdims=True) - 0.15).clip(min=0)

    locks = np.array([connector.locks for connector in plan.connectors])[styles]
    loose = locks & ~holds(joints.flatten_within(plan.tab_unit / 200), np.arange(len(row)), 1.15 * plan.grip)
    scores = np.where(loose.reshape(-1, _DRAWS), -np.inf, scores.round(3))
    order = (np.argsort(-scores, axis=1, kind="stable") + row[::_DRAWS, None] * _DRAWS).ravel()
    return joints.take(order), styles[order], scores.ravel()[order].reshape(-1, _DRAWS), followed


def _covered(cuts: Polylines, row: Ints, points: Floats, worth: Floats, offsets: Ints, near: float) -> Floats:
    """For each cut, the worth of the points in its row that lie by it."""
    result = np.zeros(len(cuts))
    counts = np.diff(offsets)[row]
    for rows, width in ragged.batches(counts, 1 << 11):
        samples = int(np.diff(cuts.offsets)[rows].max())
        index = ragged.padded(offsets, row[rows], width)
        x, y = cuts.points.take(ragged.padded(cuts.offsets, rows, samples), axis=0).astype("f").transpose(2, 0, 1)
        px, py = points.take(index, axis=0).transpose(2, 0, 1)
        distance = np.sqrt((np.square(x[:, None] - px) + np.square(y[:, None] - py)).min(axis=0))
        real = np.arange(width)[:, None] < counts[rows]
        result[rows] = (real * worth[index] * (2.75 - 2.5 * distance / near).clip(0, 1)).sum(axis=0)
    return result


def _near(plan: Plan) -> float:
    """On large pieces, no finer than the samples."""
    return max(NEAR, plan.tab_unit / 40)


def _sampled(curves: Curves, plan: Plan) -> Polylines:
    return curves.flatten(np.ceil(curves.cubic_lengths() * 28 / plan.tab_unit).astype(np.int64).clip(min=1))
