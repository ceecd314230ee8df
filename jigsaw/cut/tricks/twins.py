"""Choose groups of pieces that are nearly one shape, and make them exactly so, joints and all.

Twins never share a joint, and the other pieces stay tied together without them. So those go together in one
way only, and leave holes that each group fills in any order.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from jigsaw.cut.joints.spec import JointSpec
from jigsaw.cut.layout import TAB, Layout, ordinary_joints
from jigsaw.cut.moving import distortions, fitted, laid_between, meeting, moved, nodes_of, pinned_nodes, settled_cuts
from jigsaw.geometry import ragged
from jigsaw.geometry.chance import Dice
from jigsaw.geometry.curves import RESOLUTION, Curves
from jigsaw.geometry.graphs import components
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.geometry.vectors import dot, length, turned, unit
from jigsaw.puzzle import ORDINARY, OUTSIDE, Puzzle
from jigsaw.verify.fits import aligned

_CONSIDERED = 200  # pieces; more would only find a slightly closer pair
_CHOICES = 300
_ALIKE_COLOR = 40.0  # in RGB: twins this near in color cannot be told apart by the picture


@dataclass(frozen=True, eq=False)
class _Family:
    """Pieces with the same number of sides, and the same of them on the rim."""

    pieces: Ints
    darts: Ints  # (pieces, sides), starting with those on the rim
    rim: int
    misfit: Floats  # (pieces, pieces) how far corners must move, in cells
    turn: Ints  # (pieces, pieces) the side of the second that goes with the first side of the first


@dataclass(frozen=True, eq=False)
class Group:
    pieces: Ints
    darts: Ints  # (pieces, sides): each column is to be one joint
    rim: int  # leading columns that are on the rim instead


def twinned(
    layout: Layout, joints: JointSpec, sizes: tuple[int, ...], penalty: Floats, colors: Floats | None
) -> Iterator[tuple[Layout, list[Group]]]:
    """Layouts that have groups of these sizes, best first. Each piece has a `penalty`, and perhaps a color."""
    families = list(_families(layout, joints, penalty, colors))
    for choice in range(_CHOICES):
        groups = _choose(layout.base, families, sizes, joints.seed, choice)
        if groups and (shaped := _shaped(layout, groups, joints)):
            yield shaped, groups


def _families(layout: Layout, joints: JointSpec, penalty: Floats, colors: Floats | None) -> Iterator[_Family]:
    puzzle, curves, settled = layout.base, layout.base.curves, settled_cuts(layout)
    straight_rim = (puzzle.sides == OUTSIDE).any(axis=1) & (curves.counts == 1) & curves.straight[curves.offsets[:-1]]
    stuck = pinned_nodes(layout) & nodes_of(puzzle, ~settled)
    # Where only two cuts meet, they are later fused into one joint, so their separate copies on a twin would not match.
    meet_alone = (puzzle.degrees() == 2) & ~nodes_of(puzzle, settled)
    barred = (settled & ~straight_rim) | (stuck | meet_alone)[puzzle.ends].any(axis=1)
    usable = np.flatnonzero(~puzzle.pieces_at(barred) & (np.diff(puzzle.piece_offsets) == 1))
    lot = penalty[usable] + Dice(joints.seed, usable).uniform("considered")
    on_rim, tail = nodes_of(puzzle, settled), puzzle.ends.ravel()
    sorted_out: dict[tuple[int, int, float], list[tuple[int, Ints]]] = {}
    for piece in np.sort(usable[np.argsort(lot, kind="stable")[:_CONSIDERED]]).tolist():
        darts = puzzle.darts[puzzle.dart_offsets[piece] : puzzle.dart_offsets[piece + 1]]
        outer = straight_rim[darts >> 1]
        rim = int(outer.sum())
        darts = np.roll(darts, -int((outer & ~np.roll(outer, 1)).argmax()))
        if rim <= 2 and len(darts) - rim >= 2 and on_rim[tail[darts]].sum() == rim + (rim > 0):
            a, b = unit(np.diff(puzzle.nodes[tail[darts[:3]]], axis=0))
            sorted_out.setdefault((len(darts), rim, round(float(dot(a, b)), 3) * (rim == 2)), []).append((piece, darts))

    for (sides, rim, _), members in sorted_out.items():
        pieces, darts = np.array([piece for piece, _ in members]), np.array([darts for _, darts in members])
        corners = puzzle.nodes[tail[darts]]
        if rim:
            corners = _in_rim_frame(corners, rim)[0]
            ways = corners[None, :, None]
        else:
            ways = fitted(
                np.stack([np.roll(corners, -turn, axis=1) for turn in range(sides)], 1), corners[:, None, None]
            )
        gaps = length(ways - corners[:, None, None]).max(axis=-1) / joints.cell
        misfit = gaps.min(axis=-1) + (penalty[pieces] + penalty[pieces, None]) / 2 + 0.1 * rim
        if colors is not None:
            contrast = np.linalg.norm(colors[pieces] - colors[pieces, None], axis=-1)
            misfit += 0.25 * (1 - contrast / _ALIKE_COLOR).clip(min=0)
        yield _Family(pieces, darts, rim, misfit, gaps.argmin(axis=-1))


def _in_rim_frame(corners: Floats, rim: int) -> tuple[Floats, Floats, Floats]:
    """Corners as seen along the rim, from the puzzle's corner or mid-side; and that origin and heading."""
    origin = corners[:, 1:2] if rim == 2 else corners[:, :2].mean(axis=1, keepdims=True)
    heading = unit(corners[:, 1:2] - corners[:, :1])
    return turned(corners - origin, heading * [1, -1]), origin, heading


def _choose(
    puzzle: Puzzle, families: list[_Family], sizes: tuple[int, ...], seed: int, choice: int
) -> list[Group] | None:
    """Return groups of these sizes, or None. A later `choice` puts room before likeness, and lets twins touch."""
    pairs = np.searchsorted(puzzle.piece_id, puzzle.sides[puzzle.joints])
    available, twin = np.zeros((2, len(puzzle)), dtype=bool)
    for family in families:
        available[family.pieces] = True
    if available.sum() < sum(sizes):
        return None
    noise = min(choice / 20, 0.45) * Dice(seed, np.arange(len(puzzle)), choice).uniform("twin")
    groups = []

    def take(piece: int) -> None:
        twin[piece] = True
        sides = puzzle.cuts_of(np.arange(len(puzzle)) == piece)
        touching = sides if choice > _CHOICES // 3 and choice % 2 else meeting(puzzle, sides)
        available[puzzle.pieces_at(touching)] = False

    def costs() -> Floats:
        blocked = np.bincount(pairs.ravel(), available[pairs[:, ::-1].ravel()], len(puzzle))
        return np.where(available, noise + min(choice / 60, 0.15) * blocked, np.inf)

    for size in sizes:
        cost, options = costs(), []
        for family in (family for family in families if len(family.pieces) >= size):
            table = family.misfit + cost[family.pieces] + np.diag(np.full(len(family.pieces), np.inf))
            totals = np.sort(table, axis=1)[:, : size - 1].sum(axis=1) + cost[family.pieces]
            options.append((float(totals.min()), int(totals.argmin()), family))
        total, first, family = min(options, key=lambda option: option[0], default=(np.inf, 0, families[0]))
        if total == np.inf:
            return None
        members = [first]
        take(family.pieces[first])
        while len(members) < size:
            row = family.misfit[first] + costs()[family.pieces]
            if row.min() == np.inf:
                return None
            members.append(int(row.argmin()))
            take(family.pieces[members[-1]])
        darts = np.array([np.roll(family.darts[member], -family.turn[first, member]) for member in members])
        groups.append(Group(family.pieces[members], darts, family.rim))
    return groups if ties_the_rest(puzzle, ordinary_joints(puzzle), twin) else None


def ties_the_rest(puzzle: Puzzle, links: Bools, twin: Bools) -> bool:
    """Whether these joints tie all the ordinary pieces but the twins together."""
    pairs = np.searchsorted(puzzle.piece_id, puzzle.sides[puzzle.joints[links[puzzle.joints]]])
    group = components(len(puzzle), pairs[~twin[pairs].any(axis=1)])
    return len(ragged.distinct(group[~twin & (puzzle.role == ORDINARY)])) == 1


def _shaped(layout: Layout, groups: list[Group], joints: JointSpec) -> Layout | None:
    """Return the layout with each group's pieces given their mean shape, still without tabs."""
    before, tail = layout.base, layout.base.ends.ravel()
    nodes = before.nodes.copy()
    corners = np.concatenate([tail[group.darts].ravel() for group in groups])
    shares = np.bincount(corners)[corners, None]
    # One round is enough unless twins meet at a point, which they then pull to and fro.
    for _ in range(300):
        wanted = np.concatenate([_congruent(nodes[tail[group.darts]], group.rim).reshape(-1, 2) for group in groups])
        if np.abs(wanted - nodes[corners]).max() < RESOLUTION / 4:
            break
        nodes[corners] = 0
        np.add.at(nodes, corners, wanted / shares)
    else:
        return None
    puzzle, copy_of = moved(before, nodes), layout.copy_of.copy()
    if np.abs(puzzle.nodes - nodes).max() > 4 * RESOLUTION:
        return None  # a junction on the rim could not slide that far
    for group in groups:
        darts = group.darts[:, group.rim :]
        sides = aligned(before.curves.take(darts.ravel() >> 1, darts.ravel() & 1 == 1))
        headings = unit(sides.end_headings().reshape(*darts.shape, 2, 2).mean(axis=0))
        tips = np.broadcast_to([[0.0, 0.0], [3.0, 0.0]], headings.shape)
        mean = np.stack([tips[:, 0], tips[:, 0] + headings[:, 0], tips[:, 1] + headings[:, 1], tips[:, 1]], axis=1)
        puzzle = _copied(puzzle, darts, Curves.regular(mean[:, None]))
        copy_of[darts >> 1] = darts[0] ^ (darts & 1)
    claimed = np.zeros(len(copy_of), dtype=bool)
    claimed[np.concatenate([group.darts.ravel() >> 1 for group in groups])] = True
    if distortions(before, puzzle, joints.rules.width, claimed).any():
        return None
    treatment = np.where(claimed & ordinary_joints(puzzle), TAB, layout.treatment)
    return replace(layout.reshaped(puzzle), treatment=treatment, copy_of=copy_of, pinned=layout.pinned | claimed)


def _congruent(corners: Floats, rim: int) -> Floats:
    if rim:
        local, origin, heading = _in_rim_frame(corners, rim)
        return np.asarray(origin + turned(local.mean(axis=0), heading))
    return fitted(fitted(corners, corners[0]).mean(axis=0), corners)


def _copied(puzzle: Puzzle, darts: Ints, joints: Curves) -> Puzzle:
    """Return the puzzle with each joint laid along every dart in its column."""
    copies = joints.take(np.tile(np.arange(len(joints)), len(darts)), darts.ravel() & 1 == 1)
    cuts = darts.ravel() >> 1
    return puzzle.with_cuts(cuts, laid_between(copies, puzzle.nodes[puzzle.ends[cuts]]))
