"""From loose pieces to groups: match the views, join what is sure, fill in the rest, and repeat, knowing more."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from edgecheck.assembly.evidence import Evidence
from edgecheck.assembly.filling import MOST_LOOSE, Filler, Filling, sure_part
from edgecheck.assembly.groups import Grid, Group, contacts, joints_in
from edgecheck.assembly.joining import Joining
from edgecheck.assembly.pieces import Pieces
from edgecheck.assembly.twins import twin_sides
from edgecheck.assembly.views import Views, adjusted
from edgecheck.formula import grid_counts
from edgecheck.scan.grids import Counts, grids_within
from edgecheck.scan.masks import Array

_FIRST_LOOKS = 2  # that only match the views of the pictures
_MOST_PASSES = 6
_FEW_MATES = 4  # measured closely for each side, in a first look
_MATES = (10, 24)  # the same later: more in a larger puzzle, where more come near by chance
_PIECES_A_MATE = 70
_GRIDS_TRIED = 5
_MOST_STRAYS = 4  # pieces of other puzzles that a grid may leave over
_MOST_ABSENT = 0.4  # the share of a grid that may be missing
_MOSTLY = 0.7  # if this share of a filling's joints is sure, the others are not learned from
_LONGEST_TRIED = 4  # a grid's long side over its short one
_SURE_FILLING = 8.0  # evidence, net of all its choices
_SNUG = 0.004  # of a piece's width: a layout with gaps this small can be laid, whether or not it is the only one
_USUAL_SURPRISE = -1.2  # true joints have about -0.6 on average


@dataclass(frozen=True)
class Solution:
    """`groups` run from the largest down to single pieces. `trades` are pairs of pieces that can change places."""

    groups: list[Group]
    views: Views
    evidence: Evidence
    twins: Array
    trades: list[tuple[int, int]] = field(default_factory=list)


def solve(pieces: Pieces, views: Views, grid: Grid | None) -> Solution:
    for look in range(_FIRST_LOOKS):
        lines = views.lines(pieces.seen, pieces.pictures)
        clearest = Evidence(pieces, lines, _FEW_MATES, None, free_scale=not look).clearest
        views = adjusted(views, pieces.seen, pieces.pictures, clearest)
    joints = np.empty((0, 2), int)
    mates = min(_MATES[0] + len(pieces) // _PIECES_A_MATE, _MATES[1])
    for _ in range(_MOST_PASSES):
        evidence = Evidence(pieces, views.lines(pieces.seen, pieces.pictures), mates, joints)
        solution, learned, are_mostly_true = _one_pass(views, evidence, grid)
        is_steady = len(set(map(tuple, learned.tolist())) - set(map(tuple, joints.tolist()))) <= len(learned) / 50
        joints = learned if len(learned) > len(evidence.clearest) / 4 else evidence.clearest
        views = adjusted(views, pieces.seen, pieces.pictures, joints if are_mostly_true else evidence.clearest)
        if is_steady or len(solution.groups) == 1 + pieces.is_repeat.sum():
            break
    return Solution(solution.groups, views, evidence, solution.twins, solution.trades)


class _Pass(NamedTuple):
    """`joints` teach the next pass how well joints close. The views learn from them only if `are_mostly_true`, since
    a view can be bent until false joints close."""

    solution: Solution
    joints: Array
    are_mostly_true: bool


def _one_pass(views: Views, evidence: Evidence, grid: Grid | None) -> _Pass:
    """Join what is sure, and then fill a grid with the rest if they are few enough."""
    pieces, twins = evidence.pieces, twin_sides(evidence)
    groups = Joining(evidence, twins).run()
    joined = _Pass(Solution(groups, views, evidence, twins), joints_in(*(group.tops for group in groups)), True)
    fixed = groups[0] if groups[0].has_a_corner and len(groups[0].tops) > 1 else None
    loose = np.count_nonzero(~pieces.is_repeat) - (len(fixed.tops) if fixed else 0)
    if not 0 < loose <= MOST_LOOSE or not (grids := _likely_grids(pieces, fixed, grid)):
        return joined
    filler = Filler(evidence, fixed)
    filling = _best_filling(filler, evidence, grids)
    if filling is None or len(filling.tops) < 2:
        return joined
    if _is_snug(filling, evidence):
        tops = filling.tops
    elif filling.evidence >= _SURE_FILLING * (1 + evidence.caution) or (fixed and len(fixed.tops) > loose):
        tops = sure_part(filling, evidence, fixed)
    else:
        tops = {}
    trades, unsure = filler.rivals(filling, tops) if tops else ([], set())
    # With a place left empty, two pieces that could trade places may both be wrong, unless they are twins.
    if len(tops) < filling.grid[0] * filling.grid[1]:
        kin = twins.reshape(-1, 4).min(axis=1)
        unsure |= {piece for pair in trades if kin[pair[0]] != kin[pair[1]] for piece in pair}
        trades = [pair for pair in trades if unsure.isdisjoint(pair)]
    if unsure:
        tops = sure_part(filling, evidence, fixed, unsure)
    solution = joined.solution
    if len(tops) >= len(groups[0].tops):
        solution = Solution(_regrouped(tops, groups, pieces), views, evidence, twins, trades)
    sure, likely = joints_in(*(group.tops for group in solution.groups)), joints_in(filling.tops)
    if len(sure) > _MOSTLY * len(likely):
        return _Pass(solution, sure, True)
    return _Pass(solution, likely, filling.evidence > 0)


def _regrouped(tops: dict[complex, int], groups: list[Group], pieces: Pieces) -> list[Group]:
    """Return `tops` as the main group, then the groups that share no piece with it, then every other piece alone."""
    is_flat = pieces.is_flat.tolist()
    main = Group.of(tops, is_flat)
    placed = set(main.pieces)
    apart = [group for group in groups if placed.isdisjoint(group.pieces)]
    placed.update(piece for group in apart for piece in group.pieces)
    return [main, *apart, *(Group.of({0j: 4 * piece}, is_flat) for piece in range(len(pieces)) if piece not in placed)]


def _best_filling(filler: Filler, evidence: Evidence, grids: list[Grid]) -> Filling | None:
    """The filling of the grid that the counts suggest, unless another grid is sure and better."""

    def best(grids: list[Grid], insist: bool = False) -> Filling | None:
        fillings = filter(None, (filler.fill(*grid, insist) for grid in grids))
        return max(fillings, key=lambda filling: filling.evidence, default=None)

    first = list(dict.fromkeys([grids[0], grids[0][::-1]]))  # each way up starts from other corners
    filling, count = best(first), int(np.count_nonzero(~evidence.pieces.is_repeat))
    if filling is None or (len(filling.tops) < count and filling.evidence > -count / 2):
        other = best([grid for grid in grids if grid not in first])
        if other and (filling is None or other.evidence > max(filling.evidence, 0)):
            filling = other
    cells = grids[0][0] * grids[0][1]
    if filling and filling.evidence < _SURE_FILLING and len(filling.tops) < min(cells, count):
        whole = best(first, insist=True)
        return whole if whole and (_is_snug(whole, evidence) or whole.evidence > -4 * count) else filling
    return filling


def _is_snug(filling: Filling, evidence: Evidence) -> bool:
    """Whether nearly every piece is in, and every joint closes as well as the photos can show."""
    count = np.count_nonzero(~evidence.pieces.is_repeat)
    is_full = len(filling.tops) == filling.grid[0] * filling.grid[1] >= count - _MOST_STRAYS
    if not is_full or evidence.usual_misfit > _SNUG:
        return False
    surprises = evidence.surprise(np.array(list(contacts(filling.tops, filling.tops))))
    return bool(surprises.mean() > _USUAL_SURPRISE and surprises.min() > 4 * _USUAL_SURPRISE)


def _likely_grids(pieces: Pieces, fixed: Group | None, given: Grid | None) -> list[Grid]:
    """The grids from which losing pieces at random would most likely leave these numbers of each class.

    A `given` grid comes first. It is easily miscounted, so a grid that the pieces would just fill may follow it.
    """
    flats = pieces.is_flat.reshape(-1, 4).sum(axis=1)[~pieces.is_repeat]
    interior, edge, corner = np.bincount(flats, minlength=3).tolist()
    if given:
        whole = [gaps.grid for gaps in grids_within(Counts(corner, edge, interior, 0, 0), 0, 0)]
        return [turned for grid in (given, *whole) for turned in (grid, grid[::-1])]
    most = int(len(flats) / (1 - _MOST_ABSENT)) + 1

    def cost(grid: Grid) -> float:
        full = grid_counts(*grid)
        classes = (interior, full.interior), (edge, full.edge), (corner, full.corner)
        absent, strays = (sum(max(sign * (cells - seen), 0) for seen, cells in classes) for sign in (1, -1))
        ways = sum(math.log(math.comb(cells, min(seen, cells))) for seen, cells in classes)
        return math.log(math.comb(full.total, absent)) - ways + math.log(1 + absent) + 3 * strays

    grids = [
        (columns, rows)
        for rows in range(2, math.isqrt(most * _LONGEST_TRIED) + 1)
        for columns in range(max(2, (len(flats) - _MOST_STRAYS) // rows), most // rows + 1)
        if columns <= _LONGEST_TRIED * rows <= _LONGEST_TRIED**2 * columns and (fixed or columns >= rows)
    ]
    grids = [grid for grid in grids if not fixed or fixed.corner_on(*grid) is not None]
    grids = [grid for grid in grids if edge + corner >= (1 - _MOST_ABSENT) * grid_counts(*grid).border]
    return sorted(grids, key=cost)[:_GRIDS_TRIED]
