"""Undo each picture's distance and slant, and the width that blur or shadow adds to its outlines.

No ruler is needed: the two sides of a joint have one shape, so the views are adjusted until they do.
"""

from dataclasses import dataclass

import numpy as np

from edgecheck.assembly.fitting import Contact, normals_of
from edgecheck.scan.masks import Array
from edgecheck.scan.sides import resampled_lines

LINE_POINTS = 37
# How far a first guess may be off: in scale, in stretch (two), in scale from the middle to the rim (two),
# and in the outline's width (four).
_SPREADS = np.array([0.05, 0.03, 0.03, 0.05, 0.05, 0.02, 0.005, 0.005, 0.002])
_LEAST_RADIUS = 5.0  # of a picture, in piece widths
_POINTS_ALIKE = 8  # neighboring points of a side err together, so they are worth only one
_PIECE_SPREAD = 0.06  # how much the pieces of one die differ in width


def mapped(matrices: Array, places: Array) -> Array:
    """Apply perspective matrices to complex places. Any first axis of the matrices is the places' first too."""
    entries = matrices.reshape(*matrices.shape[:-2], *[1] * (places.ndim - matrices.ndim + 2), 3, 3)
    x, y, w = (
        entries[..., row, 0] * places.real + entries[..., row, 1] * places.imag + entries[..., row, 2]
        for row in range(3)
    )
    return np.asarray((x + 1j * y) / w)


@dataclass(frozen=True)
class Views:
    """For each picture, the matrix from its pixels to piece widths, and how far its outlines lie inside the cuts.

    An inset has four terms: one for all directions, two for light that comes from one side, and one for the
    cardboard's wall, which shows ever more toward the rim of a photo.
    """

    matrices: Array
    changes: Array  # since the first guess, in the order of `_SPREADS`

    @property
    def insets(self) -> Array:
        return self.changes[:, 5:]

    def lines(self, seen: Array, pictures: Array, points: int = LINE_POINTS) -> Array:
        """The middle of the cut along each side, from its line in the pixels of its picture."""
        lines = mapped(self.matrices[pictures], seen)
        moves = (self.insets[pictures, :, None] * _inset_moves(lines)).sum(axis=1)
        return resampled_lines(lines + moves, points).astype(np.complex64)


def _inset_moves(lines: Array) -> Array:
    normals = normals_of(lines)
    facing_the_middle = (-lines * normals.conj()).real.clip(0)
    moves = normals[:, None] * np.stack(
        [np.ones(lines.shape), (normals**2).real, (normals**2).imag, facing_the_middle], axis=1
    )
    moves[..., [0, -1]] *= [1 - 1j, 1 + 1j]  # a corner moves with both of its sides
    return np.asarray(moves)


def first_views(seen: Array, pictures: Array, count: int) -> Views:
    """Scale each picture so that its usual piece is one wide."""
    matrices = np.tile(np.eye(3), (count, 1, 1))
    corners = seen[:, 0].reshape(-1, 4)
    widths = np.log(np.abs(((corners[:, 2] - corners[:, 0]).conj() * (corners[:, 3] - corners[:, 1])).imag) / 2) / 2
    for picture in np.unique(pictures):
        own = pictures[::4] == picture
        width, middle = np.median(widths[own]), corners[own].mean()
        if abs(width - np.median(widths)) < 2 * _PIECE_SPREAD / np.sqrt(own.sum()):  # most likely the same distance
            width = np.median(widths)
        matrices[picture] = np.array([[1, 0, -middle.real], [0, 1, -middle.imag], [0, 0, np.exp(width)]])
    return Views(matrices, np.zeros((count, len(_SPREADS))))


def adjusted(views: Views, seen: Array, pictures: Array, joints: Array, steps: int = 2) -> Views:
    """Return views in which these joints close best. A few may be false."""
    count = len(views.matrices)
    shares = np.bincount(pictures, minlength=count) / len(pictures)
    spreads = np.tile(_SPREADS, (count, 1))
    radii = np.full(count, _LEAST_RADIUS)
    np.maximum.at(radii, pictures, np.abs(mapped(views.matrices[pictures], seen[:, 0])))
    spreads[:, 3:5] /= radii[:, None]
    for step in range(steps if len(joints) else 0):
        sides = joints.T.ravel()
        ours, theirs = np.split(views.lines(seen[sides], pictures[sides]), 2)
        contact = Contact(ours, theirs)
        # Both sides move as their mean line would. Otherwise squashing every piece would seem to close the gaps.
        our_moves = _view_moves(contact.middle + ours.mean(axis=1, keepdims=True))
        their_moves = _view_moves(contact.middle[:, ::-1] / contact.turn + theirs.mean(axis=1, keepdims=True))
        moves = np.concatenate([our_moves, -their_moves[..., ::-1] * contact.turn[:, None]], axis=1)
        effects = contact.left_of(np.stack([contact.across(moves[:, term]) for term in range(moves.shape[1])], axis=2))
        gaps = contact.gaps
        # Before the first step, a true joint may be wide only because its pictures differ in scale.
        squares = ((gaps if step else Contact(ours, theirs, free_scale=True).gaps) ** 2).mean(axis=1)
        usual = max(float(np.median(squares)), 1e-7)
        weights = 1 / (usual * _POINTS_ALIKE * (1 + (squares / (3 * usual)) ** 2))
        unknowns = (pictures[joints, None] * len(_SPREADS) + np.arange(len(_SPREADS))).reshape(len(joints), -1)
        normal = np.diag(spreads.ravel() ** -2)
        right = -(views.changes / spreads**2).ravel()
        weighted = effects.transpose(0, 2, 1) * weights[:, None, None]
        np.add.at(normal, (unknowns[:, :, None], unknowns[:, None]), weighted @ effects)
        np.add.at(right, unknowns, -(weighted @ gaps[..., None])[..., 0])
        scales = np.arange(count) * len(_SPREADS)
        normal[np.ix_(scales, scales)] += 1e10 * np.outer(shares, shares)  # the usual piece stays one wide
        change = np.linalg.solve(normal, right).reshape(count, -1)
        scale, stretch, shear, across, down = change[:, :5].T
        zero = np.zeros(count)
        matrices = [[1 + scale + stretch, shear, zero], [shear, 1 + scale - stretch, zero], [-across, -down, zero + 1]]
        views = Views(np.moveaxis(np.array(matrices), 2, 0) @ views.matrices, views.changes + change)
    return views


def _view_moves(lines: Array) -> Array:
    """How the points of each line move with each term of its view, in the order of `_SPREADS`."""
    moves = np.stack([lines, lines.conj(), 1j * lines.conj(), lines * lines.real, lines * lines.imag], axis=1)
    return np.concatenate([moves - moves.mean(axis=2, keepdims=True), _inset_moves(lines)], axis=1)
