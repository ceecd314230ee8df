"""Straighten lines that hook across each other just as they leave their junction.

Regions are traced by the order in which lines leave each junction. A crossing that is too near the junction to get a
vertex of its own puts a line out of turn, and the regions on its two sides would be traced as one.
"""

import numpy as np

from jigsaw.geometry import ragged
from jigsaw.geometry.cubics import nearest_parameter, point_at
from jigsaw.geometry.curves import Curves, leaving, lines, split
from jigsaw.geometry.polylines import angle_between
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.geometry.vectors import length
from jigsaw.inputs.rebuild.ends import chain_segments
from jigsaw.inputs.rebuild.segments import Segments

_TRACING_TOLERANCE = 0.01  # mm; `trace` takes a line's heading from its first chord at this tolerance
_SHARE_OF_A_SHORT_LINE = 0.45  # so that it can be straightened at both ends
_CURL = 0.8  # radians; a line that turns further so soon may cross itself, or another line twice
_BISECTIONS = 20


def straighten_hooks(segments: Segments, radius: float) -> Segments:
    """Make the first `radius` mm of all lines at a junction straight, if one curls or their order changes there."""
    if segments.degrees.max(initial=0) < 3:
        return segments
    chains = chain_segments(segments)
    darts = np.flatnonzero(segments.degrees[chains.ends.ravel()] > 2)
    outward, junction = chains.curves.along(darts), chains.ends.ravel()[darts]
    flat = outward.flatten_within(segments.error / 2)
    line = ragged.owners(flat.offsets)
    distance = length(flat.points - outward.starts[line])
    radii = np.full(len(segments.degrees), radius)
    np.minimum.at(radii, junction, _SHARE_OF_A_SHORT_LINE * ragged.reduce(np.maximum, distance, flat.offsets))

    # Find where each line first leaves the circle around its junction.
    is_outside = distance >= radii[junction][line]
    before = ragged.reduce(np.minimum, np.where(is_outside, np.arange(len(line)), len(line)), flat.offsets) - 1
    cubic_of_point = ragged.owners(flat.cubic_offsets)
    cubic, low = cubic_of_point[before], flat.t[before]
    high = np.where(cubic_of_point[before + 1] == cubic, flat.t[before + 1], 1)
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        rest = split(outward.cubics[cubic], middle)[1]
        is_inside = length(rest[:, 0] - outward.starts) < radii[junction]
        low, high = np.where(is_inside, middle, low), np.where(is_inside, high, middle)
    exits = rest[:, 0]

    traced = outward.flatten_within(_TRACING_TOLERANCE)
    first_chords = traced.points[traced.offsets[:-1] + 1] - outward.starts
    swapped = _next_around(junction, first_chords) != _next_around(junction, exits - outward.starts)
    curled = np.abs(angle_between(leaving(outward.cubics[outward.offsets[:-1]]), exits - outward.starts)) > _CURL
    hooked = np.flatnonzero(np.isin(junction, junction[swapped | curled]))
    if not len(hooked):
        return segments
    result = [chains.curves[chain] for chain in range(len(chains.curves))]
    for dart, stop in zip(darts[hooked].tolist(), exits[hooked], strict=True):
        way = -1 if dart & 1 else 1
        result[dart >> 1] = _straight_to(result[dart >> 1][::way, ::way], stop)[::way, ::way]
    curves = Curves.of(result)
    roles = segments.role[chains.segment[chains.curves.offsets[:-1]]]
    return Segments(curves.cubics, np.repeat(roles, curves.counts), segments.error)


def _next_around(junction: Ints, headings: Floats) -> Ints:
    """Return, for each line, the one that follows it around its junction."""
    order = np.lexsort((np.arctan2(headings[:, 1], headings[:, 0]), junction))
    counts = np.bincount(junction)
    following = np.empty(len(order), dtype=np.int64)
    following[order] = order[ragged.following(ragged.offsets_of(counts[counts > 0]))]
    return following


def _straight_to(chain: Floats, stop: Floats) -> Floats:
    """Replace the beginning of a chain of cubics, as far as its point `stop`, with a line."""
    t = nearest_parameter(chain, np.tile(stop, (len(chain), 1)))
    host = int(length(point_at(chain, t) - stop).argmin())
    rest = split(chain[host], min(float(t[host]), 1 - 1e-6))[1]
    rest[3] = chain[host, 3]
    return np.concatenate([[lines(chain[0, 0], rest[0]), rest], chain[host + 1 :]])
