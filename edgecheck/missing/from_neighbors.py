"""Pieces for the empty places of an assembly, each outlined by its neighbors."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
import shapely

from edgecheck.assembly import Assembly, Hole
from edgecheck.assembly.board import Board
from edgecheck.assembly.drawing import paint_pieces
from edgecheck.assembly.outlines import Outlines
from edgecheck.assembly.views import mapped
from edgecheck.errors import EdgecheckError
from edgecheck.missing.rectangles import crossing, fitted_line
from edgecheck.missing.result import MissingPiece, MissingPieces, View
from edgecheck.missing.scale import NO_SCALE, require_a_likely_size, ruler_for
from edgecheck.scan import ScannedPicture
from edgecheck.scan.masks import Array, as_complex, as_points
from edgecheck.words import listed

_OTHER_PROPORTIONS = 1.12  # a box rounds the size that it states, but not by this much
_RENDERED_PIXELS = 2000
_BLURRED_RADIUS = 0.07  # of a piece's width: blur alone rounds a corner nearly so much


def from_neighbors(
    assembly: Assembly, face_down: bool, dpi: float | None, size_mm: tuple[float, float] | None
) -> MissingPieces:
    board = assembly.board
    if board is None:
        raise EdgecheckError(
            "the pieces could not be put together; lay the puzzle, and take a photo of the hole instead"
        )
    holes, notes = _holes_to_fill(assembly)
    outlines = Outlines(board)
    to_mm, source = _by_size(board, outlines, size_mm) if size_mm else _by_rulers(board, assembly.scan.pictures, dpi)
    scale = math.sqrt(np.linalg.det(to_mm))
    require_a_likely_size(scale**2, source)
    frame = as_points(mapped(to_mm, outlines.frame())) if board.grid else None
    if face_down:
        to_mm = np.diag([-1, 1, 1]) @ to_mm
        frame = None if frame is None else frame[[1, 0, 3, 2]] * (-1, 1)
    elif not board.pieces.show_print:
        notes.append("The pieces show no print, but were taken to lie picture side up. For backs, add --face-down.")
    has_print = board.pieces.show_print and not face_down
    view = View(partial(_rendered, board, assembly.scan.pictures, to_mm) if has_print else None, frame)
    pieces = []
    for hole in holes:
        sides = mapped(to_mm, outlines.of(complex(*hole.place)))
        radius = _corner_radius(board) * scale if hole.kind == "corner" else 0
        pieces.append(MissingPiece(hole.label, hole.description, _closed(sides, hole.sides, radius), view))
    return MissingPieces(tuple(pieces), source, (*assembly.scan.notes, *notes), assembly)


def _holes_to_fill(assembly: Assembly) -> tuple[list[Hole], list[str]]:
    """Leave out the holes that a piece in the pictures may fill, and all that adjoin those."""
    free = {hole.place for hole in assembly.holes}
    unsure = [hole.place for hole in assembly.holes if hole.candidates]
    while unsure:
        column, row = place = unsure.pop()
        if place in free:
            free.remove(place)
            unsure += [(column + 1, row), (column - 1, row), (column, row + 1), (column, row - 1)]
    holes = [hole for hole in assembly.holes if hole.place in free]
    if assembly.is_whole:
        raise EdgecheckError(f"the pieces make a whole puzzle of {assembly.placed:,}, so there is no hole to fill")
    if not holes or len(assembly.unplaced) > assembly.placed:
        raise EdgecheckError(
            f"no hole is sure: {assembly.placed:,} of {assembly.scan.pieces:,} pieces could be placed. See them with "
            "edgecheck scan --assemble, or lay the puzzle and take a photo of the hole instead"
        )
    notes = []
    if open_holes := [hole.label for hole in assembly.holes if hole not in holes]:
        notes.append(
            f"No piece was made for {listed(open_holes)}, since a piece in the pictures may go there or beside it."
        )
    if shared := [hole.label for hole in holes if None in hole.sides]:
        notes.append(f"The joints between {listed(shared)} show in no picture. They are new, and fit each other only.")
    if assembly.grid is None:
        notes.append("The pictures do not show the whole border. See first that every piece is in one of them.")
    if assembly.scan.doubtful or assembly.scan.skipped or assembly.strays:
        notes.append("Not all that the pictures show could be placed. See first whether some of it fills a hole.")
    return holes, notes


def _corner_radius(board: Board) -> float:
    """How round the puzzle's other corners are, in piece widths."""
    radii = []
    for top in board.main.tops.values():
        flats = [side for side in range(top - top % 4, top - top % 4 + 4) if board.pieces.is_flat[side]]
        if len(flats) == 2 and (fit := board.pieces.shapes[top // 4].reading):
            outline = mapped(board.matrix(top // 4), as_complex(fit.points))
            tip = crossing(*(each for side in flats for each in fitted_line(board.laid[side, 12:-12])))
            radii.append(np.abs(outline - tip).min() / (math.sqrt(2) - 1))
    return float(np.median(radii)) if radii and np.median(radii) > _BLURRED_RADIUS else 0.0


def _closed(sides: Array, kinds: Sequence[str | None], radius: float) -> Array:
    """One clockwise outline from four sides whose ends nearly meet. Two flat sides meet with the `radius`."""
    corners = (sides[:, 0] + np.roll(sides[:, -1], 1)) / 2
    fading = np.linspace(1, -3, sides.shape[1]).clip(0)  # each end is drawn to its corner, and the tab stays
    sides = (
        sides + np.outer(corners - sides[:, 0], fading) + np.outer(np.roll(corners, -1) - sides[:, -1], fading[::-1])
    )
    shape: shapely.geometry.base.BaseGeometry = shapely.Polygon(as_points(sides[:, :-1].ravel())).buffer(0)
    for index in (index for index in range(4) if radius and kinds[index] == kinds[index - 1] == "flat"):
        tip = shapely.Point(as_points(corners[index])).buffer(1.2 * radius)
        shape = (shape - tip) | shape.buffer(-radius).buffer(radius)
    largest = max(shapely.get_parts(shape), key=shapely.area)
    return np.asarray(shapely.get_coordinates(shapely.orient_polygons(largest).exterior)[:-1])


def _by_size(board: Board, outlines: Outlines, size_mm: tuple[float, float]) -> tuple[Array, str]:
    if board.grid is None:
        raise EdgecheckError(
            "--size needs the grid, which the pieces do not show; give --grid too, or use a card or --dpi"
        )
    frame = outlines.frame()
    lengths = np.abs(np.roll(frame, -1) - frame)
    scales = np.sort(size_mm) / np.sort([lengths[::2].mean(), lengths[1::2].mean()])
    if scales.max() > _OTHER_PROPORTIONS * scales.min():
        proportions = max(lengths[:2]) / min(lengths[:2])
        raise EdgecheckError(
            f"--size does not suit these pieces, whose puzzle is {proportions:.2f} times as long as wide"
        )
    scale = math.sqrt(scales.prod())
    return np.diag([scale, scale, 1]), "the puzzle's size"


def _by_rulers(board: Board, pictures: Sequence[ScannedPicture], dpi: float | None) -> tuple[Array, str]:
    """The stretch from the board to mm that the pieces in pictures with a known scale agree on."""
    placed = np.array(list(board.main.tops.values())) // 4
    metrics, weights, sources = [], [], []
    for index, picture in enumerate(pictures):
        own = placed[board.pieces.pictures[4 * placed] == index].tolist()
        if not own:
            continue
        pixels = picture.preview_pixels()
        share = pixels.shape[1] / picture.size[0]
        corners = board.pieces.seen[:, 0].reshape(-1, 4)[own] * share
        stated = picture.dpi and (picture.dpi[0] * share, picture.dpi[1] * share)
        width = float(np.median(np.abs(corners[:, 2] - corners[:, 0]))) / math.sqrt(2)
        if not (ruler := ruler_for(pixels, corners.mean(axis=1), width, dpi and dpi * share, stated)):
            continue
        is_card = ruler.middle is not None
        sources.append(
            ruler.source if is_card else f"{dpi:g} dpi" if dpi else f"the scans' own {(picture.dpi or [0])[0]:.0f} dpi"
        )
        for piece, middle in zip(own, corners.mean(axis=1), strict=True):
            to_mm = ruler.matrix @ np.diag([share, share, 1]) @ np.linalg.inv(board.matrix(piece))
            arms = mapped(to_mm, board.laid[4 * piece : 4 * piece + 4, 0].mean() + np.array([0.5, 0.5j, -0.5, -0.5j]))
            stretch = as_points(arms[:2] - arms[2:])
            metrics.append(stretch @ stretch.T)
            weights.append((is_card, 1 / (1 + (abs(middle - ruler.middle) / (3 * width)) ** 4) if is_card else 1))
    if not metrics:
        raise EdgecheckError(NO_SCALE)
    by_card, nearness = np.array(weights).T
    sizes = np.linalg.det(np.array(metrics)) ** 0.25
    if not by_card.any() and sizes.max() > _OTHER_PROPORTIONS * sizes.min():
        raise EdgecheckError(
            "the pictures differ in scale, so that resolution cannot hold for all; use a card or --size"
        )
    values, axes = np.linalg.eigh(np.average(metrics, axis=0, weights=nearness * (by_card == by_card.max())))
    matrix = np.eye(3)
    matrix[:2, :2] = axes @ np.diag(np.sqrt(values)) @ axes.T
    return matrix, next(source for source in sources if "card" in source or not by_card.any())


def _rendered(board: Board, pictures: Sequence[ScannedPicture], to_mm: Array) -> tuple[Array, Array]:
    placed = [top // 4 for top in board.main.tops.values()]
    points = as_points(board.laid.reshape(len(board.pieces), -1)[placed].ravel())
    low, span = points.min(axis=0) - 0.1, np.ptp(points, axis=0) + 0.2
    unit = min(_RENDERED_PIXELS / span.max(), 150)
    pixels = np.full((*np.ceil(span[::-1] * unit).astype(int), 3), 128, np.uint8)
    paint_pieces(pixels, board, pictures, dict.fromkeys(placed, -complex(*low)), unit)
    return pixels, np.array([[unit, 0, -unit * low[0]], [0, unit, -unit * low[1]], [0, 0, 1]]) @ np.linalg.inv(to_mm)
