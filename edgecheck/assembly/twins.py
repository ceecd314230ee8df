"""Find pieces that no photo can tell apart: the die repeats their shape, or they are one piece shown twice."""

import numpy as np

from edgecheck.assembly.evidence import Evidence
from edgecheck.assembly.fitting import misfits
from edgecheck.assembly.groups import side_toward
from edgecheck.scan.masks import Array

_ALIKE = 1.5  # times the misfit of a usual joint
_NEAREST = 6
_SAME_PRINT = 0.45  # as `color_breaks` measures it
_SAME_OUTLINE = 0.014  # in piece widths, point by point
_CLEARLY_NEAREST = 0.55  # of the distance to the next nearest piece
_ROWS_AT_ONCE = 500


def twin_sides(evidence: Evidence) -> Array:
    """Label the sides so that those which correspond on twin pieces have the same label."""
    pieces, lines = evidence.pieces, evidence.lines
    around = np.column_stack([side_toward(np.arange(len(lines)), steps) for steps in range(4)])
    outlines = lines[around, :-1:4].reshape(len(lines), -1)  # each piece, starting from each of its sides
    outlines = outlines - outlines.mean(axis=1, keepdims=True)
    sizes, count = np.linalg.norm(outlines, axis=1) ** 2, min(_NEAREST, len(lines))
    limit = (0.01 + 4 * evidence.usual_misfit) ** 2 * outlines.shape[1]
    pairs = []
    for rows in np.split(around[::4, 0], range(_ROWS_AT_ONCE, len(pieces), _ROWS_AT_ONCE)):
        gaps = sizes[rows, None] + sizes - 2 * np.abs(outlines[rows] @ outlines.conj().T)
        nearest = np.argpartition(gaps, count - 1, axis=1)[:, :count]
        is_near = (np.take_along_axis(gaps, nearest, 1) < limit) & (nearest // 4 != rows[:, None] // 4)
        pairs.append(np.column_stack([rows.repeat(count), nearest.ravel()])[is_near.ravel()])
    sides = around[np.concatenate(pairs)].transpose(0, 2, 1).reshape(-1, 2)
    gaps = misfits(lines, lines[:, ::-1], sides).reshape(-1, 4)
    is_twin = (gaps.mean(axis=1) < _ALIKE * evidence.usual_misfit) & (
        gaps.max(axis=1) < 2 * _ALIKE * evidence.usual_misfit
    )
    is_twin &= (pieces.kinds[sides[:, 0]] == pieces.kinds[sides[:, 1]]).reshape(-1, 4).all(axis=1)
    if pieces.show_print:
        is_twin &= pieces.color_breaks(sides[:, 0], sides[:, 1], step=1).reshape(-1, 4).mean(axis=1) < _SAME_PRINT
    sides, labels = sides[is_twin.repeat(4)], np.arange(len(lines))
    while (labels[sides[:, 0]] != labels[sides[:, 1]]).any():
        np.minimum.at(labels, sides, labels[sides].min(axis=1, keepdims=True))
    return labels


def is_shown_elsewhere(piece: int, placed: Array, evidence: Evidence, twins: Array) -> bool:
    """Whether a placed piece in another picture has this one's outline.

    Any stretch is allowed for, since a picture that holds only repeats has no joints to correct its view by.
    """
    pieces, lines = evidence.pieces, evidence.lines
    tops = (4 * placed[:, None] + np.arange(4)).ravel()
    is_elsewhere = pieces.pictures[tops] != pieces.pictures[4 * piece]
    if (is_elsewhere & (twins[tops] == twins[4 * piece])).any():
        return True
    own = lines[4 * piece : 4 * piece + 4, :-1:2].ravel()
    around = np.column_stack([side_toward(tops, steps) for steps in range(4)])
    theirs = lines[around, :-1:2].reshape(len(tops), -1)
    stretches = np.linalg.qr(np.column_stack([np.ones(len(own)), own, own.conj()]))[0]
    gaps = np.abs(theirs - theirs @ stretches.conj() @ stretches.T).mean(axis=1)
    nearest, second = np.argsort(gaps)[:2]
    breaks = pieces.color_breaks(4 * piece + np.arange(4), around[nearest], step=1).mean() if pieces.show_print else 0
    is_same = gaps[nearest] < min(_SAME_OUTLINE + evidence.usual_misfit, _CLEARLY_NEAREST * gaps[second])
    return bool(is_elsewhere[nearest] and is_same and breaks < 2 * _SAME_PRINT)
