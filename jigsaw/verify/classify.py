"""Corner, edge or interior, and the pattern of tabs and blanks."""

import numpy as np

from jigsaw.geometry import ragged
from jigsaw.geometry.curves import Chains
from jigsaw.geometry.ragged import Ints
from jigsaw.puzzle import OUTSIDE, Puzzle, Topology

KINDS = ("corner", "edge", "interior")
CORNER, EDGE, INTERIOR = range(3)

SILHOUETTES = {
    "TTTT": "four tabs",
    "TTTB": "three tabs",
    "TTBB": "two adjacent tabs",
    "TBTB": "two opposite tabs",
    "TBBB": "one tab",
    "BBBB": "four blanks",
}
_LETTERS = "BTPF"  # blank, tab, plain (no tab), flat (the outside); a pattern starts at its greatest
_LONGEST_CODE = 26


def classify(pieces: Topology) -> Ints:
    """Each piece's index in KINDS, from the darts alone: a corner has two outer sides in a row."""
    outer = pieces.across == OUTSIDE
    following = ragged.following(pieces.ring_offsets)
    turns = outer & outer[following] & (following != np.arange(len(outer)))
    score = ragged.reduce(np.maximum, outer.view(np.int8) + turns.view(np.int8), pieces.dart_offsets)
    return np.asarray(INTERIOR - score)


def tab_directions(cuts: Chains) -> Ints:
    """1 where a cut's tab belongs to the piece on its forward side, -1 where to the other, 0 if it has none.

    A head is where a cut turns through more than a half circle, and it turns toward the piece that owns it.
    """
    toward, away = longest_turns(cuts)
    return np.where(np.maximum(toward, away) > np.pi, np.sign(toward - away), 0).astype(np.int64)


def longest_turns(cuts: Chains) -> ragged.Floats:
    """Return (2, n): the most radians through which each cut turns toward its forward side, and away from it."""
    result = np.zeros((2, len(cuts)))
    x, y = cuts.points.T
    for rows, width in ragged.batches(np.diff(cuts.offsets) - 1, 1 << 16):
        index = np.minimum(cuts.offsets[rows] + np.arange(width)[:, None], cuts.offsets[rows + 1] - 2)
        dx, dy = ((axis[index + 1] - axis[index]).astype(np.float32) for axis in (x, y))
        heading = unwrapped(np.arctan2(dy, dx))
        toward = (heading - ragged.running(np.minimum, heading)).max(axis=0)
        away = (ragged.running(np.maximum, heading) - heading).max(axis=0)
        result[:, rows] = toward, away
    return result


def unwrapped(angles: ragged.Floats) -> ragged.Floats:
    """Angles along the first axis, with whole turns added so that each is nearest the one before."""
    turn = np.float32(2 * np.pi)
    angles[1:] -= turn * ragged.running(np.add, np.rint((angles[1:] - angles[:-1]) / turn))
    return angles


def patterns(puzzle: Puzzle, directions: Ints | None = None) -> tuple[list[str], Ints]:
    """The distinct patterns, and each piece's index among them.

    A pattern has a letter for each side, clockwise: T tab, B blank, P plain, F flat to the outside.
    Pieces that differ only by a turn share one. `directions` are the puzzle's `tab_directions`, if known.
    """
    if directions is None:
        directions = tab_directions(puzzle.flatten_cuts())
    outward = directions[puzzle.darts >> 1] * (1 - 2 * (puzzle.darts & 1))
    letter = np.where(puzzle.across == OUTSIDE, 3, np.array([2, 1, 0])[outward])
    offsets = puzzle.dart_offsets
    place = np.minimum(ragged.ranks(offsets), _LONGEST_CODE)
    code = ragged.reduce(np.add, (letter + 1) * 5**place * (place < _LONGEST_CODE), offsets)
    code = np.where(np.diff(offsets) > _LONGEST_CODE, -1 - np.arange(len(code)), code)
    codes = ragged.distinct(code)
    code_of_piece = np.searchsorted(codes, code)
    example = np.empty(len(codes), dtype=np.int64)
    example[code_of_piece] = np.arange(len(code))
    spelled = [_canonical(letter[offsets[piece] : offsets[piece + 1]].tolist()) for piece in example.tolist()]
    position = {name: number for number, name in enumerate(sorted(set(spelled)))}
    return list(position), np.array([position[name] for name in spelled])[code_of_piece]


def _canonical(letters: list[int]) -> str:
    turns = (letters[start:] + letters[:start] for start in range(len(letters)))
    return "".join(_LETTERS[letter] for letter in max(turns))
