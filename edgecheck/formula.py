"""The piece counts of a full rectangular grid, for one grid or for arrays of them."""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Integral
from typing import TYPE_CHECKING, Any, Generic, TypeVar, overload

from edgecheck.errors import EdgecheckError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

# The largest count, 2 * MAX_SIDE**2 shared cuts, is exact in int64, in a spreadsheet and in JavaScript.
MAX_SIDE = 1_000_000
_BLOCK = 8192  # grids at a time: every array of a block stays in the processor's cache

Count = TypeVar("Count")


@dataclass(frozen=True, slots=True)
class GridCounts(Generic[Count]):
    """Pieces by class, and the cuts that two pieces share. `border = corner + edge`."""

    total: Count
    interior: Count
    border: Count
    corner: Count
    edge: Count
    shared_cuts: Count


@overload
def grid_counts(columns: int, rows: int) -> GridCounts[int]: ...
@overload
def grid_counts(columns: ArrayLike, rows: ArrayLike) -> GridCounts[NDArray[np.int64]]: ...
def grid_counts(columns: Any, rows: Any) -> GridCounts[Any]:
    """Count a grid's pieces. Integers give integers; arrays broadcast and give int64 arrays.

    The border is the total less the interior, which also holds for one row or one column, where
    2 * columns + 2 * rows - 4 does not.
    """
    if not (is_integer(columns) and is_integer(rows)):
        return _array_counts(columns, rows)
    columns, rows = int(columns), int(rows)
    _require_sides(min(columns, rows), max(columns, rows))
    total = columns * rows
    interior = max(columns - 2, 0) * max(rows - 2, 0)
    corner = min(columns, 2) * min(rows, 2)
    border = total - interior
    return GridCounts(total, interior, border, corner, border - corner, 2 * total - columns - rows)


def is_integer(value: object) -> bool:
    """Whether this is a Python or numpy integer. True and False are not counts."""
    return type(value) is int or (isinstance(value, Integral) and not isinstance(value, bool))


def _require_sides(shortest: float, longest: float) -> None:
    if shortest < 1:
        raise EdgecheckError("a grid needs at least 1 column and 1 row")
    if longest > MAX_SIDE:
        raise EdgecheckError(f"a grid may have at most {MAX_SIDE:,} pieces a side")


def _side_array(values: ArrayLike) -> NDArray[Any]:
    import numpy as np

    sides = np.asarray(values)
    if sides.dtype.kind not in "iuf" or (sides.dtype.kind == "f" and (sides != np.floor(sides)).any()):
        raise EdgecheckError(f"columns and rows must be whole numbers from 1 to {MAX_SIDE:,}")
    if sides.size:
        _require_sides(sides.min().item(), sides.max().item())
    return sides


def _array_counts(columns: ArrayLike, rows: ArrayLike) -> GridCounts[NDArray[np.int64]]:
    import numpy as np

    across, down = _side_array(columns), _side_array(rows)
    try:
        shape = np.broadcast_shapes(across.shape, down.shape)
    except ValueError:
        raise EdgecheckError(f"columns {across.shape} and rows {down.shape} differ in shape") from None
    across, down = np.broadcast_to(across, shape).reshape(-1), np.broadcast_to(down, shape).reshape(-1)
    counts = [np.empty(across.size, np.int64) for _ in range(6)]
    for start in range(0, across.size, _BLOCK):
        block = slice(start, start + _BLOCK)
        c, r = across[block].astype(np.int64, copy=False), down[block].astype(np.int64, copy=False)
        total, interior, border, corner, edge, shared_cuts = (count[block] for count in counts)
        outer_columns, outer_rows = np.minimum(c, 2), np.minimum(r, 2)
        np.multiply(c, r, out=total)
        np.multiply(c - outer_columns, r - outer_rows, out=interior)
        np.subtract(total, interior, out=border)
        np.multiply(outer_columns, outer_rows, out=corner)
        np.subtract(border, corner, out=edge)
        np.add(total - c, total - r, out=shared_cuts)
    return GridCounts(*(count.reshape(shape) for count in counts))
