"""The direction in which each cut leaves its nodes. Cuts run on through junctions, as a saw would."""

import numpy as np

from jigsaw.cut.carve.web import Web
from jigsaw.geometry.chance import Dice
from jigsaw.geometry.polylines import angle_between
from jigsaw.geometry.ragged import Floats, marked
from jigsaw.geometry.vectors import dot, turned, unit

_SETTLING = 8

# In radians.
_MOST_BEND = 0.6  # between a cut's end and its chord, as far as swirl is to blame
_MOST_SLANT = 0.3  # from square, where cuts meet each other or a rim


def headings(web: Web, swirl: float, smooth: bool, seed: int) -> Floats:
    """A unit vector for each dart. Junctions turn by up to `swirl` radians; without `smooth`, they stay Y-shaped."""
    tail, straight = web.ends.ravel(), unit(web.chords)
    bend = _through_junctions(web) if smooth else np.zeros(len(tail))
    least, most = np.full(len(web.nodes), np.inf), np.full(len(web.nodes), -np.inf)
    np.minimum.at(least, tail, bend)
    np.maximum.at(most, tail, bend)
    dice = Dice(seed, web.key)
    strength = swirl * (0.55 + 0.45 * dice.uniform("sway"))
    low = np.maximum(np.minimum(-_MOST_BEND - least, 0), -strength)
    high = np.minimum(np.maximum(_MOST_BEND - most, 0), strength)
    turn = (strength * dice.sign("swirl")).clip(low, high)
    # A cut whose ends turn opposite ways is one sweeping arc, which carries a tab better than an S does.
    for number in range(_SETTLING):
        twist = (bend + turn[tail]).reshape(-1, 2).sum(axis=1)
        settled = 1.5 * turn - np.bincount(tail, np.repeat(twist, 2), len(turn)) / np.maximum(web.degree, 1)
        turn = np.where(dice.uniform(f"turn{number}") < 0.6, settled.clip(low, high), turn)
    bend += turn[tail]

    spokes = web.spokes
    normal = web.rims.normals[web.landings.astype(np.int64)]
    square = angle_between(straight[spokes], normal)
    bend[spokes] = (0.5 * bend[spokes]).clip(square - _MOST_SLANT, square + _MOST_SLANT)
    flowing = turned(straight, np.stack([np.cos(bend), np.sin(bend)], axis=1))

    # Beside a cut that keeps its curve, the others leave as they did, so that the junction stays as it was.
    former = web.origin.headings[web.source].reshape(-1, 2)
    beside_kept = marked(len(web.nodes), web.ends[web.unchanged].ravel())[tail]
    as_before = web.unmoved.ravel() & beside_kept & (dot(former, straight) > np.cos(_MOST_BEND))
    return np.where((as_before | np.repeat(web.unchanged, 2))[:, None], former, flowing)


def _through_junctions(web: Web) -> Floats:
    """The turn from each dart's chord that makes a cross of four cuts, and a T of three."""
    after, angle = web.fan(web.chords)
    degree = web.degree[web.ends.ravel()]
    bend = np.zeros(len(after))

    four = np.flatnonzero(degree == 4)
    bend[four] = (angle[four] + angle[after[four]] - np.pi) / 2
    slant = angle[four] + bend[after[four]] - bend[four] - np.pi / 2
    bend[four] += (slant - slant.clip(-_MOST_SLANT, _MOST_SLANT)) / 2

    widest = (angle > angle[after]) & (angle >= angle[after[after]])
    first = np.flatnonzero((degree == 3) & widest)
    second, stem = after[first], after[after[first]]
    bend[first] = (angle[first] - np.pi) / 2
    bend[second] = -bend[first]
    slant = angle[second] - bend[second] - np.pi / 2
    bend[stem] = slant.clip(-_MOST_SLANT, _MOST_SLANT) - slant
    return bend
