"""Triangles for many pieces, stored once for all the pieces that have the same ones."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count, pairwise

import numpy as np

from jigsaw.geometry import ragged
from jigsaw.geometry.ragged import Ints


@dataclass(frozen=True, eq=False)
class Triangles:
    """`triangles[piece]` is a read-only (T, 3) array of positions among that piece's own points."""

    stencils: list[Ints]
    stencil_of: Ints  # for each piece

    def __post_init__(self) -> None:
        for stencil in self.stencils:
            stencil.setflags(write=False)

    @staticmethod
    def split(corners: Ints, offsets: Ints, stencil_of: Ints) -> Triangles:
        return Triangles([corners[start:stop] for start, stop in pairwise(offsets.tolist())], stencil_of)

    def __repr__(self) -> str:
        return f"<Triangles: {self.offsets[-1]:,} in {len(self):,} outlines>"

    def __len__(self) -> int:
        return len(self.stencil_of)

    def __getitem__(self, piece: int) -> Ints:
        return self.stencils[int(self.stencil_of[piece])]

    def __iter__(self) -> Iterator[Ints]:
        return map(self.stencils.__getitem__, self.stencil_of.tolist())

    @cached_property
    def corners(self) -> Ints:
        """Those of all pieces, copied into one array."""
        return np.concatenate(list(self))

    @cached_property
    def offsets(self) -> Ints:
        """Where each piece's rows of `corners` begin."""
        return ragged.offsets_of(np.array(list(map(len, self.stencils)))[self.stencil_of])

    def among_all(self, point_offsets: Ints) -> Ints:
        """`corners` as positions among the points of all pieces."""
        corners = np.concatenate(list(self), dtype=np.intp)
        corners += point_offsets[:-1].repeat(3 * np.diff(self.offsets)).reshape(-1, 3)
        return corners

    def take(self, pieces: Ints) -> Triangles:
        chosen = self.stencil_of[pieces]
        used = ragged.distinct(chosen)
        return Triangles([self.stencils[number] for number in used.tolist()], np.searchsorted(used, chosen))

    def renumbered(self, numbers: list[Ints]) -> Triangles:
        """With corner i of each piece replaced by item i of that piece's `numbers`."""
        return Triangles([own[corners] for own, corners in zip(numbers, self, strict=True)], np.arange(len(self)))

    def replaced(self, pieces: Ints, others: Triangles) -> Triangles:
        stencil_of = self.stencil_of.copy()
        stencil_of[pieces] = len(self.stencils) + others.stencil_of
        return Triangles(self.stencils + others.stencils, stencil_of)


def alike(keys: Iterable[Hashable]) -> tuple[Ints, Ints]:
    """The first piece of each kind, and the kind of each piece. Pieces with equal keys are of one kind."""
    firsts: dict[Hashable, int] = {}
    first_of = np.fromiter(map(firsts.setdefault, keys, count()), dtype=np.int64)
    examples = np.array(list(firsts.values()))
    return examples, np.searchsorted(examples, first_of)
