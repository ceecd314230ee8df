"""Synthetic phone photos of a finished puzzle with holes, and of a bank card beside it."""

import io
from collections.abc import Collection

import cv2
import numpy as np
import shapely
from PIL import Image

from benches.photos import Array, Color, draw_card

_MARGIN_MM = 14


def _fine(points: Array) -> Array:
    return np.asarray(((points - 0.5) * 16).round(), np.int32)


def photograph_holes(
    polygons: Array,
    absent: Collection[int],
    front: Image.Image | None,
    seed: int,
    *,
    paper: Color = (240, 240, 235),
    has_a_card: bool = True,
    per_mm: float = 6.0,
    slant: float = 0.08,
) -> bytes:
    """A JPEG of the pieces, which are polygons in mm, laid on paper. With no `front` their backs show."""
    random = np.random.default_rng(seed)
    size = shapely.total_bounds(polygons)[2:]
    scene = np.maximum(np.add(size, (75 * has_a_card, 0)), (0, 100 * has_a_card)) + 2 * _MARGIN_MM
    fine = 2 * per_mm  # drawn larger, so that edges lie where they should to a fraction of a pixel
    width, height = (scene * fine).astype(int).tolist()
    outlines = [_fine((shapely.get_coordinates(polygon.exterior) + _MARGIN_MM) * fine) for polygon in polygons]
    outlines = [outline for index, outline in enumerate(outlines) if index not in absent]
    cover = np.zeros((height, width), np.uint8)
    for outline in outlines:
        cv2.fillPoly(cover, [outline], (255,), shift=4)
    faces = np.full((height, width, 3), (170, 150, 120), np.uint8)
    if front:
        scale = size * fine / front.size
        placing = np.column_stack([np.diag(scale), _MARGIN_MM * fine + (scale - 1) / 2])
        faces = cv2.warpAffine(np.asarray(front), placing, (width, height), borderMode=cv2.BORDER_REPLICATE)
    seams = cv2.polylines(np.zeros_like(cover), outlines, True, (255,), 2, shift=4)
    faces[seams > 0] = faces[seams > 0] * 0.5
    reach = round(0.9 * fine)
    shadow = cv2.GaussianBlur(np.roll(cover, (reach, reach // 2), (0, 1)), (0, 0), reach / 2) / np.float32(255)
    pixels = np.where(
        cover[..., None] > 0, faces, (np.array(paper, np.float32) * (1 - 0.35 * shadow[..., None])).astype(np.uint8)
    )
    if has_a_card:
        draw_card(pixels, np.array([size[0] + _MARGIN_MM + 42, scene[1] / 2]) * fine, random.uniform(80, 100), fine)

    pixels = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    frame = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * pixels.shape[1::-1]
    moved = frame + (frame.mean(axis=0) - frame) * random.uniform(0, slant, (4, 2))
    warp = cv2.getPerspectiveTransform(frame.astype(np.float32), moved.astype(np.float32))
    pixels = cv2.warpPerspective(pixels, warp, pixels.shape[1::-1], borderValue=paper)
    light = cv2.resize(
        1 - 0.2 * random.uniform(0, 1, (3, 3)).astype(np.float32), pixels.shape[1::-1], interpolation=cv2.INTER_CUBIC
    )
    noisy = cv2.GaussianBlur(pixels * light[..., None], (0, 0), 0.8) + 3 * random.standard_normal(
        (*light.shape, 1), np.float32
    )
    Image.fromarray(noisy.clip(0, 255).astype(np.uint8)).save(jpeg := io.BytesIO(), "JPEG", quality=88)
    return jpeg.getvalue()
