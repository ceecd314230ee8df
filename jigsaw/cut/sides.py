"""The sides of finished joints, as they were before they got their tabs, so that an edit can keep to them."""

import numpy as np

from jigsaw.cut.carve.draw import arcs_between
from jigsaw.cut.joints.grown import GROWN_STYLE
from jigsaw.cut.joints.spec import JointSpec
from jigsaw.cut.layout import ordinary_joints
from jigsaw.geometry import ragged
from jigsaw.geometry.curves import Curves
from jigsaw.geometry.polylines import way_along
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.geometry.vectors import dot, length, unit
from jigsaw.puzzle import Puzzle
from jigsaw.trace import parted

_MOST_SLANT = 0.3
"""The cosine of the most that a side's end may slant from its chord, for the slant to be the side's own."""

_WINDING = 1.2
"""A side may be this many times as long as its chord. Length beyond that is a *detour*, and a tab is the longest."""

_LIKE_A_TAB = 0.5
"""Of a joint's longest detour: another one this long is a tab too."""


def without_tabs(puzzle: Puzzle, joints: JointSpec) -> tuple[Curves, Ints]:
    """Return every cut with an arc in place of each tab, and the cubic of the puzzle that each cubic begins as.

    Most joints are all tab. One with more cubics than its style has follows something, such as a line in the picture.
    """
    curves, own = puzzle.curves, {each.name: each.cubic_count for each in joints.connectors}
    has_tab = np.array([name not in ("plain", GROWN_STYLE) for name in puzzle.styles])[puzzle.edge_style]
    has_tab &= ordinary_joints(puzzle)
    spans = np.array([own.get(name, 0) for name in puzzle.styles])[puzzle.edge_style]
    follows = has_tab & (spans > 0) & (curves.counts > spans + 1)
    whole = np.flatnonzero(has_tab & ~follows & (puzzle.ends[:, 0] != puzzle.ends[:, 1]))
    firsts, counts = [curves.offsets[whole]], [curves.counts[whole]]
    for cut in np.flatnonzero(follows).tolist():
        firsts.append(curves.offsets[cut] + _tab_starts(curves.span(cut, cut + 1), spans[cut]))
        counts.append(np.full(len(firsts[-1]), spans[cut]))
    first = np.concatenate(firsts)
    in_tabs, offsets = ragged.runs(first, np.concatenate(counts))
    cubics, is_kept = curves.cubics.copy(), ~ragged.marked(len(curves.cubics), in_tabs)
    cubics[first], is_kept[first] = _arcs_under(Curves(curves.cubics[in_tabs], offsets)), True
    return Curves(cubics[is_kept], ragged.offsets_of(is_kept)[curves.offsets]), np.flatnonzero(is_kept)


def in_stretches(puzzle: Puzzle, joints: JointSpec) -> tuple[Puzzle, Curves, Bools]:
    """Return a map with its borders parted into stretches of one tab each, its sides, and which are borders."""
    from jigsaw.cut.regions.borders import regions_under, stretch_marks, with_two_cubics

    beside = regions_under(puzzle)[puzzle.positions(np.arange(len(puzzle.ends)))]
    is_border = ordinary_joints(puzzle) & (beside[:, 0] != beside[:, 1])
    sides, origins = without_tabs(puzzle, joints)
    marks = [sides.offsets]
    for cut in np.flatnonzero(is_border).tolist():
        joins = np.vstack([sides[cut][:, 0], sides[cut][-1, 3]])
        way = way_along(joins)
        places = np.array(stretch_marks([0.0, way[-1]], joins, joints.cell))
        marks.append(sides.offsets[cut] + np.abs(way - places[:, None]).argmin(axis=1))
    offsets = ragged.distinct(np.concatenate(marks))
    is_border, sides = is_border[ragged.owners(sides.offsets)[offsets[:-1]]], Curves(sides.cubics, offsets)
    borders = np.flatnonzero(is_border)
    sides = sides.replaced(borders, Curves.of([with_two_cubics(sides[border]) for border in borders.tolist()]))
    return parted(puzzle, origins[offsets[:-1]]), sides, is_border


def _tab_starts(joint: Curves, span: int) -> Ints:
    """Return the cubics at which the tabs of one joint begin, given that each has `span` cubics."""
    way = np.cumulative_sum(joint.cubic_lengths(), include_initial=True)
    joins = np.vstack([joint.cubics[:, 0], joint.stops])
    detours = way[span:] - way[:-span] - _WINDING * length(joins[span:] - joins[:-span])
    starts = [int(detours.argmax())]
    for start in np.argsort(-detours, kind="stable").tolist():
        if detours[start] > _LIKE_A_TAB * abs(detours.max()) and min(abs(start - other) for other in starts) >= span:
            starts.append(start)
    return np.array(starts)


def _arcs_under(tabs: Curves) -> Floats:
    """Return a cubic for each tab, which leaves its two ends as the tab does."""
    tips, headings = np.stack([tabs.starts, tabs.stops], axis=1), tabs.end_headings()
    chords = unit(tips[:, ::-1] - tips)
    return arcs_between(tips, np.where((dot(headings, chords) > _MOST_SLANT)[..., None], headings, chords)).cubics
