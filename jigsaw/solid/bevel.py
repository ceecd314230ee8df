"""Take the edge off the top face."""

import math
from dataclasses import replace

import numpy as np

from jigsaw.errors import JigsawError
from jigsaw.geometry import ragged
from jigsaw.geometry.outlines import Outlines
from jigsaw.geometry.ragged import Floats
from jigsaw.solid.extrude import Solids, on_grid
from jigsaw.solid.inset import folded, miters
from jigsaw.solid.triangles import Triangles
from jigsaw.solid.triangulate import mend

_SMOOTHING_ROUNDS = 12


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
    """If the strip is nowhere folded and the face inside it can be triangulated, neither overlaps itself."""
    if width < pitch:
        return outlines.points, guess
    moves = width * miters(outlines)
    inner = on_grid(outlines.points + moves, pitch)
    failed = ragged.reduce(np.logical_or, folded(outlines, inner), outlines.point_offsets)
    if failed.any():
        pieces = np.flatnonzero(failed)
        index, some = ragged.take(outlines.point_offsets, pieces)[0], outlines.take(pieces)
        inner[index] = on_grid(some.points + _unfolded(some, moves[index]), pitch)
        failed[pieces] = ragged.reduce(np.logical_or, folded(some, inner[index]), some.point_offsets)
        hopeless = ragged.take(outlines.point_offsets, np.flatnonzero(failed))[0]
        inner[hopeless] = outlines.points[hopeless]
    top, tangled = mend(replace(outlines, points=inner), guess)
    pieces = np.flatnonzero(failed | tangled)
    if not len(pieces):
        return inner, top
    narrower, faces = _top_face(outlines.take(pieces), guess.take(pieces), 0.7 * width, pitch)
    inner[ragged.take(outlines.point_offsets, pieces)[0]] = narrower
    return inner, top.replaced(pieces, faces)


def _unfolded(outlines: Outlines, moves: Floats) -> Floats:
    """Around a fold, blend each move with its neighbors', so that they fan out and shorten."""
    before, after = ragged.preceding(outlines.ring_offsets), outlines.following
    for _ in range(_SMOOTHING_ROUNDS):
        near = folded(outlines, outlines.points + 1.1 * moves)
        if not near.any():
            break
        index = np.flatnonzero(near | near[before])
        moves[index] = 0.4 * moves[index] + 0.21 * (moves[before[index]] + moves[after[index]])
    return moves
