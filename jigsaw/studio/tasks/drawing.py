"""A puzzle as SVG path data, in mm, for the page to show."""

import math
from collections import defaultdict
from itertools import pairwise
from typing import Any

import numpy as np

from jigsaw.formats.svg import number, spell_curves
from jigsaw.geometry import ragged
from jigsaw.geometry.curves import Curves
from jigsaw.puzzle import Puzzle


def paths(chains: Curves, end: str = "") -> list[str]:
    if not len(chains):
        return []
    texts = spell_curves(chains, np.arange(len(chains) + 1))[0]
    return [
        f"M{number(x)} {number(y)}{text.decode()}{end}"
        for (x, y), text in zip(chains.starts.tolist(), texts, strict=True)
    ]


def piece_paths(puzzle: Puzzle) -> list[str]:
    rings = paths(puzzle.ring_curves(), "Z")
    return ["".join(rings[start:stop]) for start, stop in pairwise(puzzle.piece_offsets.tolist())]


def board(puzzle: Puzzle) -> dict[str, Any]:
    """What every view needs: the size, a usual piece's size, and the area that the pieces cover."""
    cell = math.sqrt(puzzle.size[0] * puzzle.size[1] / len(puzzle))
    return {"size": puzzle.size, "cell": cell, "outline": _outline(puzzle)}


def _outline(puzzle: Puzzle) -> str:
    """The cuts that have a piece on one side only, joined into loops."""
    tails = puzzle.ends.ravel()
    leaving = defaultdict(list)
    for dart in puzzle.darts[puzzle.across < 0].tolist():
        leaving[tails[dart]].append(dart)
    loops = []
    for node in list(leaving):
        loop = []
        while leaving[node]:
            loop.append(leaving[node].pop())
            node = tails[loop[-1] ^ 1]
        loops += [loop] if loop else []
    darts = np.concatenate(loops)
    sides = puzzle.curves.take(darts >> 1, darts & 1 == 1)
    return "".join(paths(Curves(sides.cubics, sides.offsets[ragged.offsets_of([len(loop) for loop in loops])]), "Z"))
