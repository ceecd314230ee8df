"""Pieces for the empty places of an assembly, each outlined by its neighbors."""

import math
from collections.abc import Collection, Sequence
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
from edgecheck.missing.result import MissingPiece, MissingPieces, View, chosen_labels
from edgecheck.missing.scale import NO_SCALE, OTHER_PROPORTIONS, require_a_likely_size, ruler_for
from edgecheck.scan import ScannedPicture
from edgecheck.scan.masks import Array, as_complex, as_points
from edgecheck.words import listed

_OTHER_SCALE = 1.12  # pieces of one die, in pictures of one resolution, differ in size by less
_NEAR_A_CARD = 3  # in piece widths: farther away, the slant that a card shows is less exact
_RENDERED_PIXELS = 2000
_BLURRED_RADIUS = 0.07  # of a piece's width: blur alone rounds a corner nearly so much


def from_neighbors(
    assembly: Assembly, wanted: Collection[str], face_down: bool, dpi: float | None, size_mm: tuple[float, float] | None
) -> MissingPieces:
    board = assembly.board
    if board is None:
        raise EdgecheckError(
            "the pieces could not be put together; lay the puzzle, and take a photo of the hole instead"
        )
    sure = _sure_holes(assembly)
    holes = [sure[label] for label in chosen_labels(list(sure), wanted)]
    unsure = [] if wanted else [hole.label for hole in assembly.holes if hole.label not in sure]
    notes = _notes_on(assembly, holes, unsure)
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
        description = f"seen from the back, {hole.description}" if face_down else hole.description
        pieces.append(MissingPiece(hole.label, description, _closed(sides, hole.sides, radius), view))
    return MissingPieces(tuple(pieces), source, (*assembly.scan.notes, *notes), assembly)


def _sure_holes(assembly: Assembly) -> dict[str, Hole]:
    """Return the holes by label, but for those that a piece in the pictures may fill, and all that adjoin those."""
    free = {hole.place for hole in assembly.holes}
    unsure = [hole.place for hole in assembly.holes if hole.candidates]
    while unsure:
        column, row = place = unsure.pop()
        if place in free:
            free.remove(place)
            unsure += [(column + 1, row), (column - 1, row), (column, row + 1), (column, row - 1)]
    holes = {hole.label: hole for hole in assembly.holes if hole.place in free}
    if assembly.is_whole:
        raise EdgecheckError(f"the pieces make a whole puzzle of {assembly.placed:,}, so there is no hole to fill")
    if not holes or len(assembly.unplaced) > assembly.placed:
        raise EdgecheckError(
            f"no hole is sure: {assembly.placed:,} of {assembly.scan.pieces:,} pieces could be placed. See them with "
            "edgecheck scan --assemble, or lay the puzzle and take a photo of the hole instead"
        )
    return holes


def _notes_on(assembly: Assembly, holes: list[Hole], unsure: list[str]) -> list[str]:
    """What to know about the pieces for these holes, and about the `unsure` ones, which get none."""
    notes = []
    if unsure:
        notes.append(f"No piece was made for {listed(unsure)}: a piece in the pictures may go there or beside it.")
    if shared := [hole.label for hole in holes if None in hole.sides]:
        notes.append(f"Another hole lies beside {listed(shared)}. That joint is made up, and fits only its new piece.")
    if assembly.grid is None:
        notes.append("The pictures do not show the whole border. See first that every piece is in one of them.")
    if assembly.scan.doubtful or assembly.scan.skipped or assembly.strays:
        notes.append("Not all that the pictures show could be placed. See first whether some of it fills a hole.")
    return notes


def _corner_radius(board: Board) -> float:
    """How round the puzzle's other corners are, in piece widths."""
    radii = []
    for piece in board.main.pieces:
        flats = [side for side in range(4 * piece, 4 * piece + 4) if board.pieces.is_flat[side]]
        if len(flats) == 2 and (fit := board.pieces.shapes[piece].reading):
            outline = mapped(board.matrix(piece), as_complex(fit.points))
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
    if scales.max() > OTHER_PROPORTIONS * scales.min():
        proportions = max(lengths[:2]) / min(lengths[:2])
        raise EdgecheckError(
            f"--size does not suit these pieces, whose puzzle is {proportions:.2f} times as long as wide"
        )
    scale = math.sqrt(scales.prod())
    return np.diag([scale, scale, 1]), "the puzzle's size"


def _by_rulers(board: Board, pictures: Sequence[ScannedPicture], dpi: float | None) -> tuple[Array, str]:
    """Return the stretch from the board to mm that the pieces agree on, and its source. A card beats a resolution."""
    placed = np.array(board.main.pieces)
    corners = board.pieces.seen[:, 0].reshape(-1, 4)
    measured = []  # each picture's ruler, its placed pieces and their width in pixels
    for index, picture in enumerate(pictures):
        if (own := placed[board.pieces.pictures[4 * placed] == index]).size:
            width = float(np.median(np.abs(corners[own, 2] - corners[own, 0]))) / math.sqrt(2)
            preview = picture.preview_pixels()
            reduction = preview.shape[1] / picture.size[0]
            if ruler := ruler_for(preview, corners[own].mean(axis=1), width, dpi, picture.dpi, reduction):
                measured.append((ruler, own.tolist(), width))
    if not measured:
        raise EdgecheckError(NO_SCALE)
    by_card = [entry for entry in measured if entry[0].middle is not None]
    metrics, weights = [], []
    for ruler, own, width in by_card or measured:
        for piece in own:
            to_mm = ruler.matrix @ np.linalg.inv(board.matrix(piece))
            arms = mapped(to_mm, board.laid[4 * piece : 4 * piece + 4, 0].mean() + np.array([0.5, 0.5j, -0.5, -0.5j]))
            stretch = as_points(arms[:2] - arms[2:])
            metrics.append(stretch @ stretch.T)
            widths_away = 0 if ruler.middle is None else abs(corners[piece].mean() - ruler.middle) / width
            weights.append(1 / (1 + (widths_away / _NEAR_A_CARD) ** 4))
    sizes = np.linalg.det(np.array(metrics)) ** 0.25
    if not by_card and sizes.max() > _OTHER_SCALE * sizes.min():
        raise EdgecheckError(
            "the pictures differ in scale, so that resolution cannot hold for all; use a card or --size"
        )
    values, axes = np.linalg.eigh(np.average(metrics, axis=0, weights=weights))
    matrix = np.eye(3)
    matrix[:2, :2] = axes @ np.diag(np.sqrt(values)) @ axes.T
    return matrix, (by_card or measured)[0][0].source


def _rendered(board: Board, pictures: Sequence[ScannedPicture], to_mm: Array) -> tuple[Array, Array]:
    placed = board.main.pieces
    points = as_points(board.laid.reshape(len(board.pieces), -1)[placed].ravel())
    low, span = points.min(axis=0) - 0.1, np.ptp(points, axis=0) + 0.2
    unit = min(_RENDERED_PIXELS / span.max(), 150)
    pixels = np.full((*np.ceil(span[::-1] * unit).astype(int), 3), 128, np.uint8)
    paint_pieces(pixels, board, pictures, dict.fromkeys(placed, -complex(*low)), unit)
    return pixels, np.array([[unit, 0, -unit * low[0]], [0, unit, -unit * low[1]], [0, 0, 1]]) @ np.linalg.inv(to_mm)
