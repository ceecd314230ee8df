"""Refuse lines that lie all over each other, before an overlay spends time and memory on every crossing."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import shapely

from jigsaw.errors import JigsawError
from jigsaw.geometry.curves import Curves
from jigsaw.geometry.ragged import Bools, Floats
from jigsaw.geometry.vectors import cross
from jigsaw.inputs.files import one_line
from jigsaw.inputs.shapes import Shape, UnreadableError

MOST_CROSSINGS = 50_000
"""Beyond one for each stretch of line, which a map has if each border was drawn twice."""

_MOST_NEAR_PAIRS = 4_000_000  # of stretches whose boxes overlap...
_USUAL_NEIGHBORS = 20  # ...beyond this many for each stretch
_STRETCHES_A_CURVE = 4
_FEW = 300  # stretches, which cannot cross too often
_PAIRS_AT_ONCE = 500_000


@contextmanager
def unreadable_if_geos_fails() -> Iterator[None]:
    try:
        yield
    except shapely.errors.ShapelyError as error:
        advice = "unite or simplify them in a drawing program"
        raise UnreadableError(f"has shapes that cannot be combined ({one_line(error)}): {advice}") from error


@contextmanager
def overlaying(name: str) -> Iterator[None]:
    """Work on a drawing's geometry. A refusal, or a failure in GEOS, becomes a `JigsawError` that names the file."""
    try:
        with unreadable_if_geos_fails():
            yield
    except UnreadableError as error:
        raise JigsawError(f"{name} {error}") from error.__cause__


def require_untangled(shapes: Sequence[Shape]) -> None:
    """Raises UnreadableError if the shapes' lines cross, or their strokes overlap, too many times."""
    if _STRETCHES_A_CURVE * sum(len(cubics) for shape in shapes for cubics, _ in shape.subpaths) < _FEW:
        return
    stretches, reach = _stretches(shapes)
    low, high = stretches.min(axis=1) - reach[:, None], stretches.max(axis=1) + reach[:, None]
    boxes = shapely.box(*low.T, *high.T)
    tree, count = shapely.STRtree(boxes), len(boxes)
    pairs_left, crossings_left = _MOST_NEAR_PAIRS + _USUAL_NEIGHBORS * count, MOST_CROSSINGS + count
    step = max(_PAIRS_AT_ONCE // count, 16)
    for start in range(0, count, step):
        one, other = tree.query(boxes[start : start + step]) + np.array([[start], [0]])
        first, second = stretches[one[one < other]], stretches[other[one < other]]
        pairs_left -= len(first)
        crossings_left -= int((_straddles(first, second) & _straddles(second, first)).sum())
        if min(pairs_left, crossings_left) < 0:
            raise UnreadableError(
                f"has lines that lie all over each other, past the limit of {MOST_CROSSINGS:,} crossings: "
                "unite its shapes in a drawing program"
            )


def _stretches(shapes: Sequence[Shape]) -> tuple[Floats, Floats]:
    """Return the shapes' outlines, roughly, as (n, 2, 2) straight stretches, and half the stroke width of each."""
    paths = Curves.of([cubics for shape in shapes for cubics, _ in shape.subpaths])
    steps = np.where(paths.straight, 1, _STRETCHES_A_CURVE)
    flat = paths.flatten(steps)
    stretches = np.delete(np.stack([flat.points[:-1], flat.points[1:]], axis=1), flat.offsets[1:-1] - 1, axis=0)
    widths = np.repeat([shape.stroke_width for shape in shapes], [len(shape.subpaths) for shape in shapes])
    # A stroke that is wider than its own stretches overlaps its neighbors along the line, which costs nothing.
    lengths = np.abs(stretches[:, 1] - stretches[:, 0]).max(axis=1)
    reach = np.minimum(np.repeat(widths, np.diff(flat.offsets) - 1) / 2, lengths)
    # A fill closes each open subpath with a straight line.
    is_filled = np.repeat([bool(shape.fill) for shape in shapes], [len(shape.subpaths) for shape in shapes])
    closings = np.stack([paths.stops, paths.starts], axis=1)[is_filled & (paths.stops != paths.starts).any(axis=1)]
    return np.concatenate([stretches, closings]), np.concatenate([reach, np.zeros(len(closings))])


def _straddles(lines: Floats, others: Floats) -> Bools:
    """Whether the ends of each of `others` lie on opposite sides of its line."""
    sides = cross((lines[:, 1] - lines[:, 0])[:, None], others - lines[:, :1])
    return np.asarray(sides[:, 0] * sides[:, 1] < 0)
