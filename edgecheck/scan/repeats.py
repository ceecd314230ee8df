"""Find pieces that two pictures both show, lying as they lay: a copy, a second shot, or an overlap."""

from dataclasses import dataclass

import cv2
import numpy as np

from edgecheck.scan.masks import Array
from edgecheck.scan.sides import Fit, resampled

_SIDE_POINTS = 12
_UNIT_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
# Both are fractions of a piece's side.
_SAME_SHAPE = 0.035
_SAME_PLACE = 0.07
_FEWEST_SHARED = 3  # fewer alike pieces may lie alike by chance


@dataclass(frozen=True)
class Arrangement:
    """A picture's pieces. Both arrays are indexed by piece, then by the corner from which it is read."""

    corners: Array
    profiles: Array  # the outline with its corners mapped to the unit square, which undoes angle, scale and slant

    @classmethod
    def of(cls, pieces: list[Fit]) -> "Arrangement":
        corners = np.zeros((len(pieces), 4, 4, 2), np.float32)
        profiles = np.zeros((len(pieces), 4, 4 * _SIDE_POINTS * 2), np.float32)
        for index, fit in enumerate(pieces):
            sides = np.array([resampled(fit.side_points(side), _SIDE_POINTS + 2)[1:-1] for side in range(4)])
            for first in range(4):
                corners[index, first] = np.roll(fit.corner_points, -first, axis=0)
                to_square = cv2.getPerspectiveTransform(corners[index, first], _UNIT_SQUARE)
                profiles[index, first] = cv2.perspectiveTransform(np.roll(sides, -first, axis=0), to_square).ravel()
        return cls(corners, profiles)

    def shared_with(self, other: "Arrangement") -> set[int]:
        """The indices of our pieces that one change of viewpoint maps onto pieces of the same shape in `other`."""
        if not len(self.corners) or not len(other.corners):
            return set()
        ours, theirs = self.profiles[:, 0], other.profiles.reshape(-1, self.profiles.shape[-1])
        squares = (ours**2).sum(axis=1)[:, None] + (theirs**2).sum(axis=1) - 2 * ours @ theirs.T
        unlikeness = np.sqrt(squares.clip(0) / (4 * _SIDE_POINTS))
        alike = np.flatnonzero(unlikeness.min(axis=1) < _SAME_SHAPE)
        fewest = max(2, min(_FEWEST_SHARED, len(ours), len(other.corners)))
        if len(alike) < fewest:
            return set()

        our_corners, their_corners = self.corners[:, 0], other.corners.reshape(-1, 4, 2)
        side = float(np.median(np.hypot(*(their_corners[:, 0] - their_corners[:, 1]).T)))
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
        return set(shared.tolist()) if len(shared) >= max(fewest, 0.8 * len(covering)) else set()


def _viewpoint(sources: Array, targets: Array, side: float) -> Array | None:
    """The perspective map that carries the most pieces' corners to their targets, if two or more agree on one."""
    ours, theirs = (corners[..., 0] + 1j * corners[..., 1] for corners in (sources, targets))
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
