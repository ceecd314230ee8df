"""Synthetic photos of puzzles that `jigsaw` cut, with the right answer for each piece."""

import io
import math
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np
import shapely
import shapely.affinity
from numpy.typing import NDArray
from PIL import Image

import jigsaw

Array = NDArray[Any]
Color = tuple[int, int, int]
_CELL_MM = 20
_CARD_MM, _CARD_RADIUS = (85.6, 53.98), 3.18
_FINER = 6
_CARD_ROOM = (4.5, 6)  # in cells


@dataclass(frozen=True)
class CutPiece:
    """An outline in cells, around the middle of the piece's own cell, and its true numbers of tabs and blanks."""

    outline: Array
    place: tuple[float, float]  # that middle, as fractions of the puzzle's width and height
    tabs: int
    blanks: int


@dataclass(frozen=True)
class Scene:
    """How pieces lie and how badly they are photographed. Lengths are in cells unless they say otherwise."""

    background: Color = (35, 36, 40)
    back: Color = (190, 175, 150)
    front: Image.Image | None = None  # with a picture, the pieces lie face up
    cell_pixels: int = 70
    spacing: float = 2.0
    blur_pixels: float = 1.0
    noise: float = 4.0
    shadow: float = 0.35  # the share of the light that a shadow takes
    uneven_light: float = 0.3
    slant: float = 0.08  # how much narrower the far side is
    specks: int = 40
    has_a_card: bool = False  # a bank card beside the pieces, for a puzzle of 20 mm cells


def cut_pieces(columns: int, rows: int, seed: int, **options: Any) -> list[CutPiece]:
    size = f"{columns * _CELL_MM}x{rows * _CELL_MM}"
    made = jigsaw.make(grid=(columns, rows), size=size, seed=seed, fits="varied", **options)
    polygons = made.to_shapely(0.03)
    pieces, tree = [], shapely.STRtree(polygons)
    for polygon in polygons:
        near = tree.geometries[tree.query(polygon)]
        neighbors = [other for other in near if other is not polygon and polygon.intersection(other).length > 0]
        tabs = sum(_has_the_tab(polygon, other) for other in neighbors)
        middle = np.floor(shapely.get_coordinates(polygon.centroid)[0] / _CELL_MM) + 0.5
        outline = shapely.get_coordinates(polygon.exterior) / _CELL_MM - middle
        pieces.append(CutPiece(outline, (middle[0] / columns, middle[1] / rows), tabs, len(neighbors) - tabs))
    return pieces


def _has_the_tab(piece: shapely.Polygon, neighbor: shapely.Polygon) -> bool:
    """Whether the middle of the shared cut, which is on the tab's head, lies on the neighbor's side of its chord.

    That holds at the usual variation. Near 1, a tiny tab far from the middle can be misjudged.
    """
    cut = shapely.line_merge(piece.intersection(neighbor))
    start, middle, end = shapely.get_coordinates(shapely.line_interpolate_point(cut, [0, 0.5, 1], normalized=True))
    normal = (end - start)[::-1] * (1, -1)
    return bool((middle - start) @ normal * ((shapely.get_coordinates(neighbor.centroid)[0] - start) @ normal) > 0)


def photograph(pieces: list[CutPiece], scene: Scene, seed: int) -> tuple[bytes, Array]:
    """Lay the pieces out in rows at any angle. Returns a JPEG, and the middle of each piece in it."""
    random = np.random.default_rng(seed)
    across = math.ceil(math.sqrt(len(pieces) * 4 / 3))
    cells = np.array([across, math.ceil(len(pieces) / across)]) * scene.spacing + 1
    if scene.has_a_card:
        cells = np.maximum(cells + np.array([_CARD_ROOM[0], 0]), _CARD_ROOM)
    width, height = (cells * scene.cell_pixels).astype(int).tolist()
    faces, cover = np.zeros((height, width, 3), np.uint8), np.zeros((height, width), np.uint8)
    middles = np.zeros((len(pieces), 2))
    for slot, index in enumerate(random.permutation(len(pieces))):
        place = (np.array([slot % across, slot // across]) + 0.5) * scene.spacing + 0.5
        middles[index] = (place + random.uniform(-0.06, 0.06, 2)) * scene.cell_pixels
        _lay(pieces[index], middles[index], random.uniform(0, 2 * math.pi), scene, faces, cover)

    opacity = cover.astype(np.float32)[..., None] / 255
    reach = max(1, round(0.045 * scene.cell_pixels))
    shadow = cv2.GaussianBlur(np.roll(opacity, (reach, reach), (0, 1)), (0, 0), reach / 2)[..., None]
    table = np.array(scene.background, np.float32) * (1 - scene.shadow * shadow)
    pixels: Array = faces * opacity + table * (1 - opacity)
    for x, y, gray in random.uniform(0, (width, height, 255), (scene.specks, 3)).astype(int).tolist():
        cv2.circle(pixels, (x, y), max(1, scene.cell_pixels // 50), (gray, gray, gray), -1)

    if scene.has_a_card:
        middle = np.array([width - _CARD_ROOM[0] / 2 * scene.cell_pixels, height / 2])
        draw_card(pixels, middle, random.uniform(80, 100), scene.cell_pixels / _CELL_MM)

    inset = scene.slant * width / 2
    frame = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    warp = cv2.getPerspectiveTransform(frame, frame + np.array([(inset, 0), (-inset, 0), (0, 0), (0, 0)], np.float32))
    pixels = cv2.warpPerspective(pixels, warp, (width, height), borderValue=scene.background)
    light = 1 - scene.uneven_light * random.uniform(0, 1, (3, 3)).astype(np.float32)
    pixels = pixels * cv2.resize(light, (width, height), interpolation=cv2.INTER_CUBIC)[..., None]
    pixels = cv2.GaussianBlur(pixels, (0, 0), scene.blur_pixels)
    pixels = pixels + scene.noise * random.standard_normal((height, width, 1), np.float32)
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(jpeg := io.BytesIO(), "JPEG", quality=85)
    return jpeg.getvalue(), cv2.perspectiveTransform(middles[None], warp)[0]


def photograph_box(
    pieces: list[CutPiece], count: int, scene: Scene, seed: int
) -> list[tuple[bytes, Array, list[CutPiece]]]:
    """Deal the pieces into photos from different distances. Each comes with its pieces' middles, and those pieces."""
    random = np.random.default_rng(seed)
    photos = []
    for indices in np.array_split(random.permutation(len(pieces)), count):
        own = [pieces[index] for index in indices]
        distance, slant = random.uniform(0.8, 1.25), random.uniform(0, 1.5)
        view = replace(scene, cell_pixels=round(scene.cell_pixels / distance), slant=scene.slant * slant)
        photos.append((*photograph(own, view, int(random.integers(2**31))), own))
    return photos


def draw_card(pixels: Array, middle: Array, degrees: float, per_mm: float) -> None:
    """Paint a blue bank card with a chip and a number, around a point in pixels."""
    width, height = (length / 2 - _CARD_RADIUS for length in _CARD_MM)
    card = shapely.affinity.rotate(shapely.box(-width, -height, width, height).buffer(_CARD_RADIUS), degrees)
    points = shapely.get_coordinates(card) * per_mm + middle
    low, high = points.min(axis=0).astype(int) - 1, points.max(axis=0).astype(int) + 2
    cover = coverage(points - low, high - low)[..., None]
    box = pixels[low[1] : high[1], low[0] : high[0]]
    box[:] = box * (1 - cover) + cover * np.array([40, 90, 190])
    cv2.circle(pixels, (middle - 9 * per_mm).astype(int).tolist(), round(5 * per_mm), (220, 190, 90), -1)
    start = middle + per_mm * np.array([-14, 9])
    cv2.putText(pixels, "1234", start.astype(int).tolist(), 0, per_mm / 3, (240, 240, 240), 2)


def coverage(outline: Array, size: Array) -> Array:
    """The share of each pixel that lies within an outline. OpenCV's own smooth edges would fatten it."""
    fine = np.zeros(size[::-1] * _FINER, np.uint8)
    cv2.fillPoly(fine, [((outline * _FINER - 0.5) * 16).round().astype(np.int32)], (255,), shift=4)
    return np.asarray(cv2.resize(fine, size.tolist(), interpolation=cv2.INTER_AREA) / np.float32(255))


def _lay(piece: CutPiece, middle: Array, angle: float, scene: Scene, faces: Array, cover: Array) -> None:
    """Paint one piece into `faces`, and its opacity into `cover`."""
    turn = scene.cell_pixels * np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
    outline = piece.outline @ turn.T + middle
    corner = np.maximum(outline.min(axis=0).astype(int) - 2, 0)
    right, bottom = outline.max(axis=0).astype(int) + 3
    box = slice(corner[1], bottom), slice(corner[0], right)
    mask = (255 * coverage(outline - corner + 0.5, np.array(cover[box].shape[::-1]))).round().astype(np.uint8)
    if scene.front is None:
        ribs = 1 + 0.08 * np.sin(np.arange(mask.shape[1]) * 60 / scene.cell_pixels)
        face = np.broadcast_to((ribs[:, None] * scene.back).clip(0, 255), (*mask.shape, 3))
    else:
        linear = turn / (scene.front.width / 8)  # a cell shows an eighth of the picture's width
        shift = middle - corner - linear @ (np.array(piece.place) * scene.front.size)
        matrix = np.column_stack([linear, shift])
        face = cv2.warpAffine(np.asarray(scene.front), matrix, mask.shape[::-1], borderMode=cv2.BORDER_REFLECT)
    faces[box][mask > 0] = face[mask > 0]
    cover[box] = np.maximum(cover[box], mask)
