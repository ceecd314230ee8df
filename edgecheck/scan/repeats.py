"""Find pieces that two pictures both show, lying as they lay: a copy, a second shot, or an overlap."""

from dataclasses import dataclass

import cv2
import numpy as np

from edgecheck.scan.masks import Array, as_complex, as_points
from edgecheck.scan.sides import SIDE_POINTS, Fit

_SAMPLES = np.arange(4, SIDE_POINTS - 1, 5)
_UNIT_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
# Both are fractions of a piece's side.
_SAME_SHAPE = 0.035
_SAME_PLACE = 0.07
# A lone piece has no neighbor to bear it out. So its shape must be nearer than `_CLEARLY` times the next best
# match's distance, with that limit kept between `_LONE_LIMITS`.
_LONE_LIMITS = (0.012, 0.025)
_CLEARLY = 0.7
_MANY_SHARED = 3  # fewer alike pieces may lie alike by chance, so the rest of the overlap must agree too
_PAIRS_TRIED = 40


@dataclass(frozen=True)
class Arrangement:
    """A picture's pieces. `corners` and `profiles` are indexed by piece, then by the corner from which it is read."""

    corners: Array
    profiles: Array  # the outline with its corners mapped to the unit square, which undoes angle, scale and slant
    size: tuple[int, int]
    doubts: list[Array]  # outlines

    @classmethod
    def of(cls, pieces: list[Fit], doubts: list[Array], size: tuple[int, int]) -> "Arrangement":
        corners = np.zeros((len(pieces), 4, 4, 2), np.float32)
        profiles = np.zeros((len(pieces), 4, 4 * len(_SAMPLES) * 2), np.float32)
        for index, fit in enumerate(pieces):
            sides = as_points(fit.side_lines)
            for first in range(4):
                turned = sides[np.arange(first, first + 4) % 4]
                corners[index, first] = turned[:, 0]
                to_square = cv2.getPerspectiveTransform(corners[index, first], _UNIT_SQUARE)
                profiles[index, first] = cv2.perspectiveTransform(turned[:, _SAMPLES], to_square).ravel()
        return cls(corners, profiles, size, doubts)

    @property
    def middles(self) -> Array:
        return as_complex(self.corners[:, 0].mean(axis=1))

    @property
    def side(self) -> float:
        return float(np.median(np.linalg.norm(self.corners[:, :, 0] - self.corners[:, :, 1], axis=2)))

    def shared_with(self, other: "Arrangement") -> set[int]:
        """The indices of our pieces that one change of viewpoint maps onto pieces of the same shape in `other`."""
        if not len(self.corners) or not len(other.corners):
            return set()
        ours, theirs = self.profiles[:, 0], other.profiles.reshape(-1, self.profiles.shape[-1])
        squares = (ours**2).sum(axis=1)[:, None] + (theirs**2).sum(axis=1) - 2 * ours @ theirs.T
        unlikeness = np.sqrt(squares.clip(0) / (4 * len(_SAMPLES)))
        return self._many_shared(other, unlikeness) or self._few_shared(other, unlikeness)

    def _few_shared(self, other: "Arrangement", unlikeness: Array) -> set[int]:
        """Lay one picture on the other by a single piece, and see whether all that both then show is the same."""
        ours, theirs = as_complex(self.corners[:, 0]), as_complex(other.corners.reshape(-1, 4, 2))
        alike = np.argwhere(unlikeness < _SAME_SHAPE)
        for piece, reading in alike[np.argsort(unlikeness[*alike.T])[:_PAIRS_TRIED]]:
            source, target = ours[piece] - ours[piece].mean(), theirs[reading] - theirs[reading].mean()
            turn = np.vdot(source, target) / np.vdot(source, source)
            shift = theirs[reading].mean() - turn * ours[piece].mean()
            our_pieces = self._seen_in(other, turn * self.middles + shift)
            their_pieces = other._seen_in(self, (other.middles - shift) / turn)
            if not 0 < len(our_pieces) == len(their_pieces) <= 2 * _MANY_SHARED:
                continue
            # One piece fixes the viewpoint less exactly the farther away another lies.
            slack = _SAME_PLACE * (2 * other.side + np.abs(turn * (self.middles[our_pieces] - self.middles[piece])))
            misplacement = np.abs(turn * ours[our_pieces, None] + shift - theirs).mean(axis=2)
            runner_up = np.partition(unlikeness[piece], 1)[1]
            limit = _SAME_SHAPE if len(our_pieces) > 1 else np.clip(_CLEARLY * runner_up, *_LONE_LIMITS)
            if ((misplacement < slack[:, None]) & (unlikeness[our_pieces] < limit)).any(axis=1).all():
                return set(our_pieces.tolist())
        return set()

    @staticmethod
    def _seen_in(other: "Arrangement", middles: Array) -> Array:
        """The indices of the places at which `other` would have counted a piece."""
        points, margin = as_points(middles), other.side / 3
        is_seen = ((points > margin) & (points < np.array(other.size) - margin)).all(axis=1)
        for outline in other.doubts:
            is_seen &= ((points < outline.min(axis=0) - margin) | (points > outline.max(axis=0) + margin)).any(axis=1)
        return np.flatnonzero(is_seen)

    def _many_shared(self, other: "Arrangement", unlikeness: Array) -> set[int]:
        alike = np.flatnonzero(unlikeness.min(axis=1) < _SAME_SHAPE)
        if len(alike) < _MANY_SHARED:
            return set()
        our_corners, their_corners = self.corners[:, 0], other.corners.reshape(-1, 4, 2)
        side = other.side
        sources, targets = our_corners[alike], their_corners[unlikeness[alike].argmin(axis=1)]
        viewpoint = _viewpoint(sources, targets, side)
        if viewpoint is None:
            return set()
        moved = cv2.perspectiveTransform(our_corners, viewpoint)
        apart = np.linalg.norm(moved.mean(axis=1)[:, None] - other.corners[:, 0].mean(axis=1), axis=2)
        covering = np.flatnonzero(apart.min(axis=1) < side)
        readings = 4 * apart[covering].argmin(axis=1)[:, None] + np.arange(4)
        misplacement = np.linalg.norm(their_corners[readings] - moved[covering, None], axis=3).mean(axis=2) / side
        is_same = (misplacement < 2 * _SAME_PLACE) & (unlikeness[covering[:, None], readings] < 2 * _SAME_SHAPE)
        shared = covering[is_same.any(axis=1)]
        # In a true overlap, nearly every piece that lands on another is that piece.
        return set(shared.tolist()) if len(shared) >= max(_MANY_SHARED, 0.8 * len(covering)) else set()


def _viewpoint(sources: Array, targets: Array, side: float) -> Array | None:
    """The perspective map that carries the most pieces' corners to their targets, if two or more agree on one."""
    ours, theirs = as_complex(sources), as_complex(targets)
    our_middles, their_middles = ours.mean(axis=1), theirs.mean(axis=1)
    # Each pair of pieces proposes a turn and a scale. Slant makes that less exact the farther away a piece lies.
    turn = ((theirs - their_middles[:, None]) / (ours - our_middles[:, None])).mean(axis=1)
    offsets = their_middles - their_middles[:, None]
    error = np.abs(turn[:, None] * (our_middles - our_middles[:, None]) - offsets)
    agrees = (error < 0.2 * np.abs(offsets) + _SAME_PLACE * side) & (np.abs(turn / turn[:, None] - 1) < 0.25)
    chosen = agrees[agrees.sum(axis=1).argmax()]
    if chosen.sum() < 2:
        return None
    points = sources[chosen].reshape(-1, 2), targets[chosen].reshape(-1, 2)
    viewpoint: Array | None = cv2.findHomography(*points, cv2.RANSAC, _SAME_PLACE * side, maxIters=200)[0]
    return viewpoint
