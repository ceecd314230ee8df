"""Draw the map: the pieces' own images put together, the holes in red, and below them whatever has no place."""

import io
import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from edgecheck.assembly.board import Board
from edgecheck.assembly.outlines import Outlines
from edgecheck.assembly.result import Assembly
from edgecheck.scan import ScannedPicture
from edgecheck.scan.marking import COLORS, INK, PAPER, draw_label
from edgecheck.scan.masks import Array, as_points

_PIECE_PIXELS = (64, 170)
_MAP_PIXELS = 2600  # across, if the pieces then keep their least size
_GAP = 0.4  # in piece widths, around each group
_FINE_BITS = 4  # OpenCV takes fractions of a pixel as so many further bits
_HOLE = (255, 214, 214)


class Map(NamedTuple):
    """The picture, and in its pixels the outline of each piece, by number, and of each hole, by label."""

    image: Image.Image
    pieces: dict[int, Array]
    holes: dict[str, Array]


def map_picture(assembly: Assembly, form: str) -> bytes:
    if assembly.board is None:
        return assembly.scan.marked_picture("png" if form == "png" else "jpeg")
    draw_map(assembly, assembly.board).image.save(content := io.BytesIO(), form, quality=90)
    return content.getvalue()


def draw_map(assembly: Assembly, board: Board) -> Map:
    outlines = Outlines(board)
    holes = {hole.label: outlines.of(complex(*hole.place)) for hole in assembly.holes}
    shown = {shape.number for shape in assembly.scan.shapes if shape.counted}
    groups = [group.pieces for group in board.solution.groups]
    groups = [group for group in groups if board.pieces.shapes[group[0]].number in shown or len(group) > 1]
    shifts, size = _shelved(board, groups, list(holes.values()))
    unit = float(np.clip(_MAP_PIXELS / size.real, *_PIECE_PIXELS))
    text = max(16, size.real * unit / 60)
    shifts = {piece: shift + 2j * text / unit for piece, shift in shifts.items()}
    pixels = np.full((math.ceil(size.imag * unit + 2 * text), math.ceil(size.real * unit), 3), PAPER, np.uint8)
    holes = {label: (sides + shifts[groups[0][0]]) * unit for label, sides in holes.items()}
    cv2.fillPoly(pixels, [as_points(sides.ravel()).round().astype(np.int32) for sides in holes.values()], _HOLE)
    laid = {piece: (board.laid[4 * piece : 4 * piece + 4] + shift) * unit for piece, shift in shifts.items()}
    paint_pieces(pixels, board, assembly.scan.pictures, shifts, unit)
    for sides in laid.values():
        cv2.polylines(pixels, [_fine(as_points(sides.ravel()))], True, INK, 1, cv2.LINE_AA, shift=_FINE_BITS)

    image = Image.fromarray(pixels)
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(max(unit / 6, 12))
    for hole in assembly.holes:
        for line, side in zip(holes[hole.label], hole.sides, strict=True):
            if side:
                draw.line(as_points(line).ravel().tolist(), COLORS["doubtful"], round(unit / 25), joint="curve")
        middle = as_points(holes[hole.label][:, 0].mean())
        draw.text(tuple(middle), hole.label, COLORS["doubtful"], ImageFont.load_default(unit / 3), anchor="mm")
    for piece, sides in laid.items():
        draw_label(draw, as_points(sides[:, 0].mean()), str(board.pieces.shapes[piece].number), font, PAPER)
    draw.text((_GAP * unit, 1.3 * text), assembly.summary, INK, ImageFont.load_default(text), anchor="lm")
    numbered = {board.pieces.shapes[piece].number: as_points(sides.ravel()) for piece, sides in laid.items()}
    return Map(image, numbered, {label: as_points(sides.ravel()) for label, sides in holes.items()})


def _shelved(board: Board, groups: list[list[int]], holes: list[Array]) -> tuple[dict[int, complex], complex]:
    """Each piece's shift, and the size of the map: the main group on top, and the others in rows below it."""
    shifts: dict[int, complex] = {}
    x = y = bottom = width = 0.0
    for index, group in enumerate(groups):
        points = as_points(
            np.concatenate([board.laid.reshape(len(board.pieces), -1)[group], *([] if index else holes)], axis=None)
        )
        low, span = points.min(axis=0) - _GAP / 2, np.ptp(points, axis=0) + _GAP
        if index == 1 or (index and x + span[0] > width):
            x, y = 0.0, bottom
        shifts |= dict.fromkeys(group, complex(x - low[0] + _GAP / 2, y - low[1]))
        x, bottom = x + span[0], max(bottom, y + span[1])
        width = max(width, x, math.sqrt(len(board.pieces)))
    return shifts, complex(width + _GAP, bottom + _GAP / 2)


def paint_pieces(
    pixels: Array, board: Board, pictures: Sequence[ScannedPicture], shifts: dict[int, complex], unit: float
) -> None:
    """Paint each piece's own image where it lies on the board, shifted and then enlarged to `unit` pixels a width."""
    for index, picture in enumerate(pictures):
        photo = picture.preview_pixels()
        enlarging = np.diag([picture.size[0] / photo.shape[1], picture.size[1] / photo.shape[0], 1])
        for piece in (piece for piece in shifts if board.pieces.pictures[4 * piece] == index):
            outline = as_points((board.laid[4 * piece : 4 * piece + 4].ravel() + shifts[piece]) * unit)
            x, y, width, height = cv2.boundingRect(outline.astype(np.float32))
            shift = unit * shifts[piece] - complex(x, y)
            onto_box = np.array([[unit, 0, shift.real], [0, unit, shift.imag], [0, 0, 1]])
            face = cv2.warpPerspective(photo, onto_box @ board.matrix(piece) @ enlarging, (width, height))
            mask = cv2.fillPoly(np.zeros((height, width), np.uint8), [_fine(outline - (x, y))], (1,), shift=_FINE_BITS)
            pixels[y : y + height, x : x + width][mask > 0] = face[mask > 0]


def _fine(points: Array) -> Array:
    return np.asarray((points * 2**_FINE_BITS).round(), np.int32)
