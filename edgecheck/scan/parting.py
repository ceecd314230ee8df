"""Part pieces that touch. Cardboard is cut in smooth curves, so a sharp notch in a clump shows a contact."""

import cv2
import numpy as np

from edgecheck.scan.masks import Array, as_complex
from edgecheck.scan.sides import peaks, smoothed, turns

_LONGEST_CONTACT = 0.45  # of a piece's width
_LEAST_NOTCH = 65  # degrees of turn


def contact_lines(mask: Array, piece_width: float) -> Array:
    """Return a mask of short lines, each of which joins the notches at the two ends of a contact."""
    notches, directions = _notches(mask, piece_width)
    lines = np.zeros_like(mask)
    spans = notches[None, :] - notches[:, None]
    lengths = np.abs(spans)
    facing = (spans * directions[:, None].conj()).real / np.maximum(lengths, 1e-9)  # a cosine
    facing = np.minimum(facing, facing.T)
    pairs = np.argwhere(np.triu((lengths <= _LONGEST_CONTACT * piece_width) & (facing > 0.5), 1))
    used: set[int] = set()
    for first, second in sorted(pairs.tolist(), key=lambda pair: lengths[*pair] / facing[*pair] ** 2):
        if used.isdisjoint((first, second)):
            used |= {first, second}
            overshoot = 2 * spans[first, second] / lengths[first, second]  # smoothing moved each notch a little
            start, end = notches[first] - overshoot, notches[second] + overshoot
            cv2.line(lines, (round(start.real), round(start.imag)), (round(end.real), round(end.imag)), (1,), 2)
    return lines


def _notches(mask: Array, piece_width: float) -> tuple[Array, Array]:
    """The sharp concave points of all outlines, and the direction in which each points, as complex numbers."""
    arm = max(3, round(0.05 * piece_width))
    notches, directions = [np.empty(0, complex)], [np.empty(0, complex)]
    for contour in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
        if len(contour) >= 6 * arm:
            outline = smoothed(contour[::-1, 0], 0.7)
            places = as_complex(outline)
            found = peaks(-turns(outline, arm), arm, _LEAST_NOTCH)
            pointing = 2 * places[found] - places[found - arm] - places[(found + arm) % len(places)]
            notches.append(places[found])
            directions.append(pointing / np.maximum(np.abs(pointing), 1e-9))
    return np.concatenate(notches), np.concatenate(directions)
