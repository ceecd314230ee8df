"""Find rectangles of a known size in a photo: a bank card, or the finished puzzle. Their corners undo its slant."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from edgecheck.scan.edges import colors_at, steepness_of
from edgecheck.scan.masks import Array, area_of, as_complex, as_points, filled, grown, opened, reduced, shrunk

CARD_MM = (85.6, 53.98)  # ISO/IEC 7810, ID-1
_SEARCH_PIXELS = 1_500_000
_LEAST_SIDE = 36  # pixels, in the search
_EDGE_LEVELS = (2.5, 5, 10, 20)  # multiples of the picture's usual steepness
_WORST_ANGLE = math.radians(16)
_CARD_SHAPES = (0.92, 1.085)  # its proportions over a card's, at a slant of up to 23 degrees; a playing card has 0.88
_SQUARE_CARD_SHAPES = (0.95, 1.05)
_CARD_ROUNDING = (0.008, 0.03)  # of its length: how far a corner is cut back, which is 0.015 on a true card
_CARD_LENGTHS = (1.1, 12)  # in piece widths
_PUZZLE_SHAPES = (0.85, 1.18)


@dataclass(frozen=True)
class Rectangle:
    """`corners` are complex and clockwise, from the start of a longer side."""

    corners: Array
    fullness: float  # the share of it that the thing covers
    rounding: float
    is_plain: bool  # whether it, or else the ground around it, has no edges

    @property
    def sides(self) -> tuple[float, float]:
        lengths = np.abs(np.roll(self.corners, -1) - self.corners)
        return float(lengths[::2].mean()), float(lengths[1::2].mean())

    @property
    def is_rounded(self) -> bool:
        """Whether its corners are about as round as a bank card's."""
        return _CARD_ROUNDING[0] < self.rounding < _CARD_ROUNDING[1]

    def holds_any(self, places: Array) -> bool:
        along = np.roll(self.corners, -1) - self.corners
        return bool((((places[:, None] - self.corners) / along).imag > 0).all(axis=1).any())

    def to_mm(self, size: tuple[float, float]) -> Array:
        """The matrix from pixels to mm, which leaves the picture about the way up that it is."""
        true = max(size) * np.array([0, 1, 1, 0]) + 1j * min(size) * np.array([0, 0, 1, 1])
        turn = np.exp(1j * np.angle(self.corners[1] - self.corners[0] + self.corners[2] - self.corners[3]))
        source, target = (as_points(each).astype(np.float32) for each in (self.corners, true * turn))
        return np.asarray(cv2.getPerspectiveTransform(source, target))


def find_card(pixels: Array, pieces: Array, width: float) -> Rectangle | None:
    """The card among pieces or holes that lie at these complex places, and are about so many pixels wide."""
    cards = []
    for found in _rectangles(pixels):
        long, short = found.sides
        shape = long / short * CARD_MM[1] / CARD_MM[0]
        is_round = found.is_rounded
        least, most = _CARD_SHAPES if is_round else _SQUARE_CARD_SHAPES
        is_like_a_card = found.fullness > 0.96 and least < shape < most and (is_round or found.is_plain)
        if is_like_a_card and _CARD_LENGTHS[0] < long / width < _CARD_LENGTHS[1] and not found.holds_any(pieces):
            cards.append((is_round, -abs(math.log(shape)), found))
    return _first_sharp(pixels, [card[2] for card in sorted(cards, key=lambda card: card[:2], reverse=True)], 0.8)


def find_puzzle(pixels: Array, holes: Array, width: float, size: tuple[float, float]) -> Rectangle | None:
    """The smallest rectangle of these proportions around the holes; a larger one is the paper or the table."""
    around = [
        found
        for found in _rectangles(pixels)
        if found.fullness > 0.6
        and math.prod(found.sides) > 3 * width**2
        and all(found.holds_any(holes[[index]]) for index in range(len(holes)))
        and _PUZZLE_SHAPES[0] < found.sides[0] / found.sides[1] * min(size) / max(size) < _PUZZLE_SHAPES[1]
    ]
    return _first_sharp(pixels, sorted(around, key=lambda found: math.prod(found.sides)), 0.45)


def _first_sharp(pixels: Array, likely: list[Rectangle], least: float) -> Rectangle | None:
    """The first with an edge along at least this share of each side."""
    return next((found for found, share in (_sharpened(pixels, each) for each in likely) if share >= least), None)


def _rectangles(pixels: Array) -> Iterator[Rectangle]:
    small = reduced(pixels, _SEARCH_PIXELS)
    steepness, scale = steepness_of(small), pixels.shape[1] / small.shape[1]
    grain = max(float(np.percentile(steepness[::3, ::3], 15)), 0.3)
    is_edge = steepness > _EDGE_LEVELS[1] * grain
    for level in _EDGE_LEVELS:
        edges = (steepness > level * grain).astype(np.uint8)
        # A thing on a plain ground is outlined from without. One on the puzzle shows as an even patch.
        for mask in shrunk(grown(edges, 2), 3), grown(opened(1 - edges, 2), 1):
            for contour in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
                if (
                    cv2.contourArea(contour) > _LEAST_SIDE**2
                    and (corners := _corners_of(contour, small.shape)) is not None
                ):
                    hull = cv2.convexHull(contour)
                    cut_back = np.median(
                        [-cv2.pointPolygonTest(hull, (z.real, z.imag), True) for z in corners.tolist()]
                    )
                    box = filled([as_points(corners)], small.shape)
                    inner, ring = shrunk(box, 6) > 0, grown(box, 14) > grown(box, 7)
                    yield Rectangle(
                        (corners + 0.5 + 0.5j) * scale - (0.5 + 0.5j),
                        cv2.contourArea(contour) / area_of(as_points(corners)),
                        float(cut_back - 0.4) / abs(corners[1] - corners[0]),
                        bool(min(is_edge[inner].mean(), is_edge[ring].mean()) < 0.02),
                    )


def _corners_of(contour: Array, shape: tuple[int, ...]) -> Array | None:
    """Where the four longest sides of the contour's hull meet, if that is nearly a rectangle within the picture."""
    hull = cv2.convexHull(contour)
    polygon = as_complex(cv2.approxPolyDP(hull, max(1.5, 0.002 * cv2.arcLength(hull, True)), True)[:, 0].astype(float))
    along = np.roll(polygon, -1) - polygon
    if len(polygon) < 4:
        return None
    quarters = np.round(np.angle(along / along[np.abs(along).argmax()]) / (np.pi / 2)) % 4
    longest = [int((np.abs(along) * (quarters == quarter)).argmax()) for quarter in range(4)]
    starts, along = polygon[longest], along[longest]
    if (np.abs(np.angle(np.roll(along, -1) / along / 1j)) > _WORST_ANGLE).any():
        return None
    corners = _crossings(starts, along)
    lengths, points = np.abs(np.roll(corners, -1) - corners), as_points(corners)
    is_inside = ((points > 2) & (points < np.array(shape[1::-1]) - 3)).all()
    if not is_inside or lengths.min() < _LEAST_SIDE or (np.abs(along) < 0.4 * lengths).any():
        return None
    lines = []
    for start, side in zip(corners, np.roll(corners, -1) - corners, strict=True):
        near = (as_complex(contour[:, 0]) - start) / side
        near = np.sort(near[(np.abs(near.real - 0.5) < 0.4) & (np.abs(near.imag * side) < 2 + 0.04 * lengths.min())])
        if len(near) < abs(side) / 4:
            return None
        lines.append(fitted_line(start + near * side))
    corners = _crossings(*np.array(lines).T)
    return corners if lengths[::2].sum() >= lengths[1::2].sum() else np.roll(corners, -1)


def crossing(start: Array, along: Array, other_start: Array, other_along: Array) -> Array:
    """Where two lines meet."""
    return np.asarray(start + along * ((other_start - start) / other_along).imag / (along / other_along).imag)


def _crossings(starts: Array, along: Array) -> Array:
    return crossing(starts, along, np.roll(starts, 1), np.roll(along, 1))


def fitted_line(places: Array) -> tuple[Array, Array]:
    """A point on the line that most of the complex places follow, and its direction from the first to the last."""
    x, y, start_x, start_y = (
        cv2.fitLine(as_points(places).astype(np.float32), cv2.DIST_WELSCH, 1, 1e-4, 1e-5).ravel().tolist()
    )
    along = complex(x, y)
    return np.asarray(complex(start_x, start_y)), np.asarray(along * np.sign(((places[-1] - places[0]) / along).real))


def _sharpened(pixels: Array, found: Rectangle) -> tuple[Rectangle, float]:
    """The rectangle with each side on the steepest change near it, and the least share of a side that lies on it."""
    corners, scale = found.corners, max(1.0, math.sqrt(pixels[..., 0].size / _SEARCH_PIXELS))
    for reach in 4 * scale + 0.01 * found.sides[1], 3 * scale:
        along = np.roll(corners, -1) - corners
        outward, steps = -1j * along / np.abs(along), np.linspace(-reach, reach, 33)
        places = corners[:, None] + along[:, None] * np.linspace(0.08, 0.92, 200)
        colors = (
            colors_at(pixels, places[..., None] + outward[:, None, None] * steps).reshape(4, 50, 4, 33, 3).mean(axis=2)
        )
        rises = np.linalg.norm(colors[:, :, 4:] - colors[:, :, :-4], axis=3)
        weights = (rises - 0.7 * rises.max(axis=2, keepdims=True)).clip(0) + 1e-9
        edges = places.reshape(4, 50, 4).mean(axis=2) + outward[:, None] * (weights @ steps[2:-2]) / weights.sum(axis=2)
        corners = _crossings(*np.array([fitted_line(edge) for edge in edges]).T)
    along = np.roll(corners, -1) - corners
    astray = np.abs(((edges - corners[:, None]) / along[:, None]).imag * along[:, None])
    return replace(found, corners=corners), float((astray < 0.6 * scale).mean(axis=1).min())
