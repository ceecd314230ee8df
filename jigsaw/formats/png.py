"""A preview, as PNG or JPEG: the picture with the cuts pressed into it."""

from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from jigsaw.errors import JigsawError
from jigsaw.formats.job import Job, Writer
from jigsaw.geometry.chance import Dice
from jigsaw.geometry.outlines import Outlines
from jigsaw.geometry.polylines import as_arrays
from jigsaw.puzzle import WHIMSY, Puzzle

_PIXELS_A_PIECE = 56
_LONGER_SIDE = (1400, 4000)
_OVERSAMPLING = 3
_ID_SHARE = 0.27  # of a piece's width, at which four digits still fit on it
_ID_HEIGHT = (11, 48)  # pixels
_MOST_IDS = 10_000  # with more pieces, the largest preview has no room for the least height
_WOOD = np.array([[236, 208, 164], [214, 174, 122]])
_WHIMSY_WOOD = (176, 98, 66)


def prepare(job: Job, target: Path) -> Writer:
    file, output = job.files.file(target, 1 << 20), job.output
    if output.ids and job.piece_count > _MOST_IDS:
        raise JigsawError(f"--ids cannot be read on a preview of over {_MOST_IDS:,} pieces: leave it out", "ids")
    picture, save = shown_picture(job), _save_png if target.suffix.lower() == ".png" else _save_jpeg
    return lambda puzzle: save(preview(puzzle, picture, output.preview_size, output.ids), file)


def shown_picture(job: Job) -> Image.Image | None:
    """Return the picture as the pieces will show it: with --colors, in the filaments that print it."""
    if job.design.recipe.model and not job.design.picture:
        from jigsaw.solid.model import ModelOnBoard

        return ModelOnBoard(job.design.recipe.model, job.design.size).shaded()
    if not (job.design.picture and job.output.colors):
        return job.design.picture.image if job.design.picture else None
    from jigsaw.formats.workshop.parts import color_map

    return job.once(color_map).picture()


def _save_png(image: Image.Image, file: BinaryIO) -> None:
    image.save(file, "PNG", compress_level=3)


def _save_jpeg(image: Image.Image, file: BinaryIO) -> None:
    on_white = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)
    on_white.convert("RGB").save(file, "JPEG", quality=90, subsampling=0)


def preview(
    puzzle: Puzzle, picture: Image.Image | None = None, longer_side: int | None = None, ids: bool = False
) -> Image.Image:
    """RGBA, transparent where there is no piece. With no picture, the pieces are plain wood."""
    rough = puzzle.flatten()
    piece = float(np.sqrt(rough.areas().mean()))
    origin = rough.points.min(axis=0).clip(min=0)
    extent = rough.points.max(axis=0) - origin
    scale = (longer_side or np.clip(_PIXELS_A_PIECE * extent.max() / piece, *_LONGER_SIDE)) / extent.max()
    width, height = np.maximum(np.rint(extent * scale), 1).astype(int).tolist()
    fine, canvas = scale * _OVERSAMPLING, (width * _OVERSAMPLING, height * _OVERSAMPLING)
    flat = puzzle.flatten(0.3 / scale)
    outlines = Outlines((flat.points - origin) * fine - 0.5, flat.ring_offsets, flat.piece_offsets)

    # Each piece is filled with its shade of wood, which also says where there are pieces at all.
    shades = np.where(puzzle.role == WHIMSY, 255, 1 + 250 * Dice(0, puzzle.piece_id).uniform("wood")).astype(int)
    filled = _fill(outlines, shades.tolist(), canvas)
    if picture is None:
        palette = _WOOD[0] + np.arange(256)[:, None] / 255 * (_WOOD[1] - _WOOD[0])
        palette[255] = _WHIMSY_WOOD
        colors = palette.astype(np.float32)[np.asarray(filled.resize((width, height), Image.Resampling.NEAREST))]
    else:
        box = np.concatenate([origin, origin + extent]) * np.tile(np.divide(picture.size, puzzle.size), 2)
        left, top, right, bottom = np.minimum(box, np.tile(picture.size, 2)).tolist()
        colors = np.asarray(picture.resize((width, height), Image.Resampling.LANCZOS, (left, top, right, bottom)))

    line = float(np.clip(piece * scale / 60, 0.6, 2.5))
    grooves = Image.new("L", canvas)
    pen = ImageDraw.Draw(grooves)
    for curves, depth in (*((lines, 130) for lines in puzzle.engraving.values()), (puzzle.curves, 255)):
        for points in as_arrays(curves.flatten_within(0.3 / scale)):
            pen.line(((points - origin) * fine - 0.5).ravel().tolist(), depth, round(line * _OVERSAMPLING))
    grooves = grooves.reduce(_OVERSAMPLING)
    slope = np.pad(np.asarray(grooves.filter(ImageFilter.GaussianBlur(1.1 * line)), dtype=np.float32), 1, "edge")
    light = ((slope[:-2, :-2] - slope[2:, 2:]) * (line / 190))[..., None]
    lit = colors + light * np.where(light > 0, 255 - colors, colors)
    lit *= 1 - np.asarray(grooves, dtype=np.float32)[..., None] * (0.7 / 255)
    image = Image.fromarray(lit.clip(0, 255).astype(np.uint8))
    image.putalpha(filled.point([0] + [255] * 255).reduce(_OVERSAMPLING))
    if ids:
        _write_ids(
            image, replace(rough, points=(rough.points - origin) * scale), puzzle.piece_id.tolist(), piece * scale
        )
    return image


def _write_ids(image: Image.Image, outlines: Outlines, ids: list[int], cell: float) -> None:
    """Each id where its piece has most room, white with a dark edge so that it shows on any picture. In pixels."""
    import shapely

    size = float(np.clip(_ID_SHARE * cell, *_ID_HEIGHT))
    font, pen = ImageFont.load_default(size), ImageDraw.Draw(image)
    centers = shapely.get_coordinates(shapely.maximum_inscribed_circle(outlines.to_shapely(), cell / 50))[::2]
    for number, (x, y) in zip(ids, centers.tolist(), strict=True):
        pen.text((x, y), str(number), "white", font, "mm", stroke_width=max(round(size / 9), 2), stroke_fill="#16110c")


def _fill(outlines: Outlines, values: list[int], size: tuple[int, int]) -> Image.Image:
    image = Image.new("L", size)
    pen = ImageDraw.Draw(image)
    rings = np.split(outlines.points, outlines.ring_offsets[1:-1])
    low, high = outlines.bounds()
    # Widest first, so that a hole is cleared before the piece inside it is drawn.
    for piece in np.argsort(low[:, 0] - high[:, 0], kind="stable").tolist():
        for number, ring in enumerate(rings[slice(*outlines.piece_offsets[piece : piece + 2])]):
            pen.polygon(ring.ravel().tolist(), 0 if number else values[piece])
    return image
