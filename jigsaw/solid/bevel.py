"""Take the edge off the top face."""

import math
from dataclasses import replace

import numpy as np

from jigsaw.errors import JigsawError
from jigsaw.geometry import ragged
from jigsaw.geometry.outlines import Outlines
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.solid.extrude import Solids, in_pitches, on_grid
from jigsaw.solid.inset import as_points, as_rows, folded, miters, steps_along
from jigsaw.solid.triangles import Triangles
from jigsaw.solid.triangulate import mend

_SMOOTHING_ROUNDS = 12
_NARROWING = 0.7  # of its width, each time that a piece has no room for its bevel


def bevel(solids: Solids, width: float, segments: int = 1) -> Solids:
    """A chamfer, or with more segments a fillet. It narrows where a piece has no room for its full width."""
    if not isinstance(solids, Solids):
        raise JigsawError(f"bevel takes the solids that extrude returns, not {type(solids).__name__}")
    thickness = solids.thickness
    if not 0 <= width < thickness:
        raise JigsawError(f"a bevel of {width:g} mm does not fit a thickness of {thickness:g} mm", "bevel")
    if segments < 1:
        raise JigsawError(f"a bevel has 1 segment or more, not {segments}", "bevel_segments")
    if width < 8 * solids.pitch:
        return solids
    outer = solids.outlines.points
    inner, top = _top_face(solids.outlines, solids.top, width, solids.pitch)
    angles = [math.pi / 2 * step / segments for step in range(1, segments)]
    between = [on_grid(outer + round(1 - math.cos(angle), 6) * (inner - outer), solids.pitch) for angle in angles]
    heights = [thickness - width * (1 - round(math.sin(angle), 6)) for angle in (0, *angles)]
    return replace(solids, rings=(outer, outer, *between, inner), heights=(0.0, *heights, thickness), top=top)


def _top_face(outlines: Outlines, guess: Triangles, width: float, pitch: float) -> tuple[Floats, Triangles]:
    """The inner ring of the bevel, and the triangles within it.

    If the strip is nowhere folded and the face inside it can be triangulated, neither overlaps itself.
    """
    if width < pitch:
        return outlines.points, guess
    inner, failed = _inner_ring(outlines, width, pitch)
    hopeless = ragged.take(outlines.point_offsets, np.flatnonzero(failed))[0]
    inner[hopeless] = outlines.points[hopeless]
    top, tangled = mend(in_pitches(replace(outlines, points=inner), pitch), guess)
    pieces = np.flatnonzero(failed | tangled)
    if not len(pieces):
        return inner, top
    narrower, faces = _top_face(outlines.take(pieces), guess.take(pieces), _NARROWING * width, pitch)
    inner[ragged.take(outlines.point_offsets, pieces)[0]] = narrower
    return inner, top.replaced(pieces, faces)


def _inner_ring(outlines: Outlines, width: float, pitch: float) -> tuple[Floats, Bools]:
    """Each point moved in by `width`, and for each piece whether a fold is left."""
    outer, offsets = as_rows(outlines.points), outlines.ring_offsets
    steps = steps_along(outer, offsets)
    moves = on_grid(miters(steps, offsets, width), pitch)
    folds: Ints = np.flatnonzero(folded(steps, moves, ragged.ahead(moves, offsets), pitch))
    if len(folds):
        folds = _unfold(steps, moves, offsets, folds, pitch)
    failed = ragged.marked(len(outlines), np.searchsorted(outlines.point_offsets, folds, side="right") - 1)
    return as_points(outer + moves), failed


def _unfold(steps: Floats, moves: Floats, offsets: Ints, folds: Ints, pitch: float) -> Ints:
    """Change `moves` around the folded segments, and return the segments that are still folded.

    A fold comes where a lip is rounder than the bevel is wide. Its inner points are drawn toward the line between
    their neighbors, which blunts the top face there.
    """
    before, after = ragged.preceding(offsets), ragged.following(offsets)
    for _ in range(_SMOOTHING_ROUNDS):
        points = ragged.distinct(np.concatenate([folds, after[folds]]))
        previous = before[points]
        arriving, leaving = steps.take(previous, axis=1), steps.take(points, axis=1)
        back, on = np.hypot(*arriving), np.hypot(*leaving)
        between = (
            (moves.take(previous, axis=1) - arriving) * on + (moves.take(after[points], axis=1) + leaving) * back
        ) / (back + on)
        moves[:, points] = on_grid((moves.take(points, axis=1) + between) / 2, pitch)
        near = np.concatenate([points, previous])
        at_starts, at_ends = moves.take(near, axis=1), moves.take(after[near], axis=1)
        folds = near[folded(steps.take(near, axis=1), at_starts, at_ends, pitch)]
        if not len(folds):
            break
    return folds
