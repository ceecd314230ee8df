"""From the cuts of a puzzle to a web: those that cross a new rim end on it, and what lies beyond it is dropped."""

from dataclasses import replace

import numpy as np
import shapely

from jigsaw.cut.carve.rims import Rims
from jigsaw.cut.carve.web import Origin, Web
from jigsaw.cut.layout import Layout, ordinary_joints
from jigsaw.geometry import ragged
from jigsaw.geometry.chance import mix
from jigsaw.geometry.graphs import components
from jigsaw.geometry.ragged import Bools, Floats, Ints, marked
from jigsaw.geometry.vectors import cross, dot, perpendicular, unit

_OVERSHOOT = 0.05
"""In cells: a cut that ended on a rim that is gone is drawn on so far, in case a new rim runs just there."""


def overlay(layout: Layout, rims: Rims, landings: dict[int, tuple[int, int]], first_new: int, node_patch: Ints) -> Web:
    """The web of the layout's ordinary joints among `rims`, of which those from `first_new` on are new.

    `landings` places the nodes that lie on the old rims. A node is free if `node_patch` gives it a patch, and each
    piece is in the patch of its nodes.
    """
    puzzle, origin = layout.base, Origin.of(layout.base, layout.pinned)
    cuts = np.flatnonzero(ordinary_joints(puzzle))
    curves = puzzle.curves.take(cuts)
    lines = curves.flatten(np.ceil(curves.cubic_lengths() * 4 / rims.cell).astype(np.int64) + 1)
    tips, headings = np.stack([lines.offsets[:-1], lines.offsets[1:] - 1], axis=1), origin.headings[cuts]
    on_old_rim = marked(len(puzzle.nodes), puzzle.ends[~ordinary_joints(puzzle)].ravel())[puzzle.ends[cuts]]
    if not landings:
        lines.points[tips[on_old_rim]] -= _OVERSHOOT * rims.cell * headings[on_old_rim]
    crossed_at, crossing_places = _crossings(lines.points, lines.offsets, rims, first_new)

    # Each end on an old rim becomes an anchor of its own. Those at one node are ordered by their headings.
    ends, anchored = puzzle.ends[cuts], on_old_rim & bool(landings)
    old_places = np.array([rims.place_of(*landings[node]) for node in ends[anchored].tolist()])
    old_places += 1e-4 * (1 - dot(headings[anchored], perpendicular(rims.normals[old_places.astype(np.int64)])))
    copied = np.append(np.arange(len(puzzle.nodes)), ends[anchored])
    ends[anchored] = np.arange(len(puzzle.nodes), len(copied))
    nodes = np.concatenate([puzzle.nodes[copied], rims.at(crossing_places)])
    place = np.concatenate([np.full(len(puzzle.nodes), -1.0), old_places, crossing_places])

    # A stop is an end of a cut or a crossing, and is known by its fractional index into the flattened points.
    stops = np.append(tips.ravel(), crossed_at)
    order = np.argsort(stops, kind="stable")
    stops, stop_nodes = stops[order], np.append(ends.ravel(), len(copied) + np.arange(len(crossed_at)))[order]
    stop_headings = np.concatenate([headings.reshape(-1, 2), np.ones((len(crossed_at), 2))])[order]
    strand = np.searchsorted(lines.offsets, stops, side="right") - 1
    first = np.flatnonzero(strand[:-1] == strand[1:])
    middle = (
        [
            np.interp((stops[first] + stops[first + 1]) / 2, np.arange(len(lines.points)), axis)
            for axis in lines.points.T
        ]
        if len(first)
        else [stops[:0]] * 2
    )
    was_crossed = np.bincount(strand, minlength=len(cuts)) > 2
    far_from_change = (
        ~was_crossed[strand[first]] & (node_patch[puzzle.ends[cuts]].max(axis=1) < 0)[strand[first]] & bool(landings)
    )
    first = first[far_from_change | shapely.contains_xy(rims.material, *middle)]
    pair, source = np.stack([first, first + 1], axis=1), cuts[strand[first]]

    pinned = marked(len(puzzle.nodes), puzzle.ends[layout.pinned].ravel())
    free = np.append(((node_patch >= 0) & ~pinned)[copied], np.ones(len(crossed_at), dtype=bool))
    x, y = np.rint(nodes * 1000).astype(np.int64).T
    key = (mix(((x << 32) + y).view(np.uint64)) >> np.uint64(2)).view(np.int64)
    web = Web(
        rims, nodes, place, free, free, key, stop_nodes[pair], 0 * pair, source, origin, np.zeros(1, dtype=np.int64)
    )

    former = puzzle.positions(source)
    whole = ~puzzle.pieces_at(marked(len(puzzle.ends), cuts[was_crossed]))
    sides = _faces(web, stop_headings[pair].reshape(-1, 2), former.ravel(), whole)
    patch = np.full(sides.max(initial=-1) + 1, -1)
    patch[sides] = piece_patches(layout, node_patch)[former]
    return replace(web, sides=sides, patch=patch).merged(np.empty(0, dtype=np.int64))


def piece_patches(layout: Layout, node_patch: Ints) -> Ints:
    """The patch of each piece of the layout, or -1."""
    puzzle = layout.base
    patches = ragged.reduce(np.maximum, node_patch[puzzle.ends.ravel()[puzzle.darts]], puzzle.dart_offsets)
    return np.asarray(patches)


def _faces(web: Web, headings: Floats, former: Ints, whole: Bools) -> Ints:
    """The piece on each side of each cut. All darts whose `former` piece is still `whole` share one, holes included."""
    darts = np.arange(web.ends.size)
    before = web.fan(unit(headings))[0] ^ 1
    before[web.spokes[web.next_spoke]] = web.spokes ^ 1
    example = np.zeros(len(whole), dtype=np.int64)
    example[former] = darts
    links = np.concatenate(
        [np.stack([darts, before], axis=1), np.stack([darts, example[former]], axis=1)[whole[former]]]
    )
    piece = components(len(darts), links)
    return np.searchsorted(ragged.distinct(piece), piece).reshape(-1, 2)


def _crossings(points: Floats, offsets: Ints, rims: Rims, first_new: int) -> tuple[Floats, Floats]:
    """Where polylines cross the new rims: as a fractional index into their points, and as a place on the rims."""
    is_new = np.array([number >= first_new and not rim.inside_whimsy for number, rim in enumerate(rims.each)])
    samples, starts = np.flatnonzero(is_new[rims.ring]), np.delete(np.arange(len(points)), offsets[1:] - 1)
    if not (len(samples) and len(starts)):
        return np.empty(0), np.empty(0)
    steps = rims.points[np.stack([samples, rims.following[samples]], axis=1)]
    segments = points[np.stack([starts, starts + 1], axis=1)]
    segment, step = shapely.STRtree(np.asarray(shapely.linestrings(steps))).query(
        np.asarray(shapely.linestrings(segments))
    )
    along, rim = segments[segment, 1] - segments[segment, 0], steps[step, 1] - steps[step, 0]
    offset = steps[step, 0] - segments[segment, 0]
    with np.errstate(divide="ignore", invalid="ignore"):
        share, part = cross(offset, rim) / cross(along, rim), cross(offset, along) / cross(along, rim)
    met = (share >= 0) & (share < 1) & (part >= 0) & (part < 1)
    return starts[segment[met]] + share[met].clip(1e-6, 1 - 1e-6), samples[step[met]] + np.minimum(part[met], 1 - 1e-6)
