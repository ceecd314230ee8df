"""Grow closed outlines by half a kerf, and keep them true curves."""

import numpy as np
import shapely

from jigsaw.geometry import ragged
from jigsaw.geometry.cubics import point_at
from jigsaw.geometry.curves import Curves, arriving, leaving, lines, split
from jigsaw.geometry.outlines import Outlines
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.geometry.vectors import cross, dot, length, perpendicular

_ACCURACY = 0.003  # mm by which a parallel curve may stray
_MOST_HALVINGS = 4
_FLATNESS = 0.004  # mm
_SMOOTH_JOIN = 0.95  # the cosine of the sharpest turn that needs no arc


def grown(rings: Curves, piece_offsets: Ints, distance: float) -> tuple[Curves, Ints]:
    """Each piece's rings moved out by `distance`, and the new offsets of pieces into rings.

    A piece with a nook too tight for parallel curves gets an exact offset in straight steps instead.
    """
    if not distance:
        return rings, piece_offsets
    moved = _joined(_halved(rings, distance), distance)
    before, after = (_polygons(curves, piece_offsets) for curves in (rings, moved))
    edges = shapely.boundary(before)
    shapely.prepare(edges)
    right = shapely.is_valid(after) & ~shapely.dwithin(edges, shapely.boundary(after), abs(distance) - 3 * _FLATNESS)
    wrong = np.flatnonzero(~right)
    if not len(wrong):
        return moved, piece_offsets
    parts, owner = shapely.get_parts(shapely.buffer(before[wrong], distance), return_index=True)
    exact = Outlines.from_shapely(parts)
    kept = np.flatnonzero(right[ragged.owners(piece_offsets)])
    piece = np.concatenate([ragged.owners(piece_offsets)[kept], wrong[owner][ragged.owners(exact.piece_offsets)]])
    both = Curves.concatenate([moved.take(kept), as_curves(exact)])
    return both.take(np.argsort(piece, kind="stable")), ragged.offsets_of(np.bincount(piece, minlength=len(right)))


def as_curves(outlines: Outlines) -> Curves:
    """A closed chain of lines for each ring."""
    return Curves(lines(outlines.points, outlines.points[outlines.following]), outlines.ring_offsets)


def _polygons(rings: Curves, piece_offsets: Ints) -> Floats:
    flat = rings.flatten_within(_FLATNESS)
    return Outlines(flat.points, flat.offsets, piece_offsets).to_shapely()


def _parallel(cubics: Floats, distance: float) -> Floats:
    """Ends move along their normals, and handles scale with the chord."""
    start = cubics[:, 0] - distance * perpendicular(leaving(cubics))
    stop = cubics[:, 3] - distance * perpendicular(arriving(cubics))
    scale = (length(stop - start) / np.maximum(length(cubics[:, 3] - cubics[:, 0]), 1e-9)).clip(max=20)[:, None]
    first, second = cubics[:, 1] - cubics[:, 0], cubics[:, 2] - cubics[:, 3]
    return np.stack([start, start + scale * first, stop + scale * second, stop], axis=1)


def _halved(rings: Curves, distance: float) -> Curves:
    """Split until every cubic's parallel is accurate."""
    for _ in range(_MOST_HALVINGS):
        cubics, moved = rings.cubics, _parallel(rings.cubics, distance)
        rough = np.zeros(len(cubics), dtype=bool)
        for t in (0.25, 0.5, 0.75):
            rest = split(cubics, t)[1]
            step = point_at(moved, t) - rest[:, 0]
            rough |= np.abs(cross(step, leaving(rest)) - distance) > _ACCURACY
        if not rough.any():
            break
        starts = ragged.offsets_of(1 + rough)
        halves, first = np.repeat(cubics, 1 + rough, axis=0), starts[:-1][rough]
        halves[first], halves[first + 1] = split(cubics[rough], 0.5)
        rings = Curves(halves, starts[rings.offsets])
    return rings


def _joined(rings: Curves, distance: float) -> Curves:
    """Parallels that part at a corner get an arc between them; those that cross are trimmed."""
    cubics, after, before = rings.cubics, ragged.following(rings.offsets), ragged.preceding(rings.offsets)
    into, out = arriving(cubics), leaving(cubics)[after]
    sine, cosine = cross(into, out), dot(into, out)
    half_tangent = np.abs(sine) / np.maximum(1 + cosine, 1e-3)
    parting = sine * distance > 0
    rounded = parting & (cosine < _SMOOTH_JOIN)

    moved = _parallel(cubics, distance)
    trim = np.where(parting, 0, abs(distance) * half_tangent)
    moved = _trimmed(_trimmed(moved, trim[before])[:, ::-1], trim)[:, ::-1].copy()
    meeting = (moved[:, 3] + moved[after, 0]) / 2
    moved[~rounded, 2:] += (meeting - moved[:, 3])[~rounded, None]
    moved[after[~rounded], :2] += (meeting - moved[after, 0])[~rounded, None]
    moved[after[~rounded], 0] = moved[~rounded, 3]

    start, stop = moved[:, 3], moved[after, 0]
    handle = (4 / 3 * abs(distance) * half_tangent / (1 + np.sqrt(1 + half_tangent**2)))[:, None]
    arcs = np.stack([start, start + handle * into, stop - handle * out, stop], axis=1)
    kept = np.stack([np.ones_like(rounded), rounded], axis=1)
    return Curves(np.stack([moved, arcs], axis=1)[kept], ragged.offsets_of(1 + rounded)[rings.offsets])


def _trimmed(cubics: Floats, distance: Floats) -> Floats:
    """Return the cubics without about the first `distance` mm of each."""
    t = distance / np.maximum(length(cubics[:, 3] - cubics[:, 0]), 1e-9)
    for _ in range(2):
        t = t.clip(0, 0.9)
        t *= distance / np.maximum(length(point_at(cubics, t) - cubics[:, 0]), 1e-9)
    return split(cubics, t.clip(0, 0.9))[1]
