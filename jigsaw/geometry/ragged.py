"""Rows of unequal length, held as one flat array and its offsets: row i is flat[offsets[i]:offsets[i+1]]."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]


def offsets_of(counts: ArrayLike) -> Ints:
    counts = np.asarray(counts, dtype=np.int64)
    offsets = np.empty(len(counts) + 1, dtype=np.int64)
    offsets[0] = 0
    np.add.accumulate(counts, out=offsets[1:])
    return offsets


def marked(count: int, chosen: Ints) -> Bools:
    """A mask of `count` items that is true at the `chosen` positions."""
    mask = np.zeros(count, dtype=bool)
    mask[chosen] = True
    return mask


def owners(offsets: Ints) -> Ints:
    """The row of each flat item."""
    return np.arange(len(offsets) - 1).repeat(offsets[1:] - offsets[:-1])


def ranks(offsets: Ints) -> Ints:
    """The position of each flat item within its row."""
    return np.arange(offsets[-1]) - offsets[:-1].repeat(offsets[1:] - offsets[:-1])


def runs(starts: Ints, counts: Ints, backwards: Bools | None = None) -> tuple[Ints, Ints]:
    """Index and offsets of the runs start, start + 1, ..., which count down instead where `backwards`."""
    offsets = offsets_of(counts)
    ramp = np.arange(offsets[-1])
    if backwards is None:
        return ramp + (starts - offsets[:-1]).repeat(counts), offsets
    step = np.where(backwards, -1, 1)
    return ramp * np.repeat(step, counts) + np.repeat(starts - step * offsets[:-1], counts), offsets


def take(offsets: Ints, rows: Ints) -> tuple[Ints, Ints]:
    """Flat index and new offsets of the chosen rows."""
    return runs(offsets[rows], offsets[rows + 1] - offsets[rows])


def replaced(
    flat: NDArray[Any], offsets: Ints, rows: Ints, others: NDArray[Any], other_offsets: Ints
) -> tuple[NDArray[Any], Ints]:
    """Flat items and offsets with the chosen rows swapped for those of `others`."""
    counts, is_kept = np.diff(offsets), ~marked(len(offsets) - 1, rows)
    kept = is_kept.repeat(counts)
    counts[rows] = np.diff(other_offsets)
    new_offsets = offsets_of(counts)
    joined = np.empty((new_offsets[-1], *flat.shape[1:]), dtype=flat.dtype)
    items = _as_items(joined)
    if len(flat) == len(joined) and np.array_equal(offsets, new_offsets):
        joined[:] = flat
    else:
        items[is_kept.repeat(counts)] = _as_items(flat)[kept]
    items[take(new_offsets, rows)[0]] = _as_items(others.astype(flat.dtype, copy=False))
    return joined, new_offsets


def _as_items(flat: NDArray[Any]) -> NDArray[Any]:
    """Return a view in which each item is one lump of bytes, which numpy copies several times faster."""
    width = math.prod(flat.shape[1:])
    return np.ascontiguousarray(flat).reshape(-1, width).view(f"V{width * flat.itemsize}")[:, 0]


def following(offsets: Ints) -> Ints:
    """The next item of each item, rows being closed loops."""
    index = np.arange(1, offsets[-1] + 1)
    index[offsets[1:] - 1] = offsets[:-1]
    return index


def preceding(offsets: Ints) -> Ints:
    """The item before each item, rows being closed loops."""
    index = np.arange(-1, offsets[-1] - 1)
    index[offsets[:-1]] = offsets[1:] - 1
    return index


def ahead(values: NDArray[Any], offsets: Ints) -> NDArray[Any]:
    """`values[..., following(offsets)]`, several times faster."""
    shifted = np.empty_like(values)
    shifted[..., :-1] = values[..., 1:]
    shifted[..., offsets[1:] - 1] = values[..., offsets[:-1]]
    return shifted


def behind(values: NDArray[Any], offsets: Ints) -> NDArray[Any]:
    """`values[..., preceding(offsets)]`, several times faster."""
    shifted = np.empty_like(values)
    shifted[..., 1:] = values[..., :-1]
    shifted[..., offsets[:-1]] = values[..., offsets[1:] - 1]
    return shifted


def reduce(operation: np.ufunc, values: NDArray[Any], offsets: Ints) -> NDArray[Any]:
    """One value a row, such as its sum with `np.add`. No row may be empty."""
    if len(offsets) == 1:
        return values[:0]
    return operation.reduceat(values, offsets[:-1], axis=0)


def running(operation: np.ufunc, values: NDArray[Any]) -> NDArray[Any]:
    """`operation.accumulate` down the first axis, which numpy does one item at a time rather than a row."""
    if values[0].size < 128:
        return operation.accumulate(values)
    result = np.empty_like(values)
    result[0] = values[0]
    for before, row, out in zip(result, values[1:], result[1:], strict=False):
        operation(before, row, out=out)
    return result


def padded(offsets: Ints, rows: Ints, width: int) -> Ints:
    """A (width, rows) index of the chosen rows, each padded by repeating its last item."""
    return np.asarray(np.minimum(offsets[rows] + np.arange(width)[:, None], offsets[rows + 1] - 1))


def batches(counts: Ints, budget: int) -> Iterator[tuple[Ints, int]]:
    """Rows of similar length and a width that holds them, about `budget` items at a time.

    A row's width depends on its own length alone, so no result depends on what it was batched with.
    """
    coarseness = np.maximum(np.frexp(counts)[1] - 3, 0)
    widths = -(-counts >> coarseness) << coarseness
    for width in np.flatnonzero(np.bincount(widths)).tolist():
        rows = np.flatnonzero(widths == width)
        step = max(budget // max(width, 1), 1)
        for start in range(0, len(rows), step):
            yield rows[start : start + step], width


def interleave(parts: Sequence[tuple[NDArray[Any], Ints]]) -> tuple[NDArray[Any], Ints]:
    """Join ragged (flat, offsets) arrays row by row: row 0 of each, then row 1 of each, and so on."""
    counts = np.stack([np.diff(offsets) for _, offsets in parts], axis=1)
    first, offsets = parts[0][0], offsets_of(counts.sum(axis=1))
    joined = np.empty((offsets[-1], *first.shape[1:]), dtype=first.dtype)
    if joined.nbytes > 256 * counts.size:
        # Long rows are quicker copied whole, as bytes, than picked out by a mask.
        width, target = joined[:1].nbytes, joined.data.cast("B")
        starts: Any = width * offsets_of(counts.ravel())[:-1].reshape(counts.shape)
        for (flat, bounds), places in zip(parts, starts.T.tolist(), strict=True):
            if len(flat):
                source = np.ascontiguousarray(flat, dtype=joined.dtype).data.cast("B")
                for (a, b), place in zip(pairwise((width * bounds).tolist()), places, strict=True):
                    target[place : place + b - a] = source[a:b]
    else:
        part_of = np.repeat(np.tile(np.arange(len(parts), dtype=np.uint8), len(counts)), counts.ravel())
        for number, (flat, _) in enumerate(parts):
            _as_items(joined)[part_of == number] = _as_items(flat.astype(joined.dtype, copy=False))
    return joined, offsets


def distinct(values: Ints) -> Ints:
    """Sorted distinct values. `np.unique` would import `numpy.ma`, which takes longer than a small puzzle."""
    ordered = np.sort(values, axis=None)
    return np.asarray(ordered[np.diff(ordered, prepend=ordered[:1] - 1) != 0])
