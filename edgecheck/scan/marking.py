"""Draw the marked picture: every picture under a caption, with its shapes outlined and numbered."""

import io
import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from edgecheck.scan.masks import Array
from edgecheck.scan.result import Kind, ScannedPicture

Color = tuple[int, int, int]
Font = ImageFont.FreeTypeFont | ImageFont.ImageFont

# These differ in lightness as well as hue, so that they stay apart for color-blind eyes.
COLORS: dict[Kind, Color] = {
    "corner": (255, 214, 0),
    "edge": (0, 200, 150),
    "interior": (70, 130, 255),
    "piece": (190, 120, 255),
    "ignored": (150, 150, 150),
    "doubtful": (240, 40, 60),
}
_TINTS: dict[Kind, int] = {"corner": 120, "edge": 110, "doubtful": 90}  # so border pieces stand out
INK, PAPER = (24, 26, 30), (255, 255, 255)
_SHEET_PIXELS = 60_000_000
_TILE_WIDTHS = (1200, 2400)  # the least that has room for a caption, and the most that a preview fills


def marked_picture(pictures: Sequence[ScannedPicture], form: str) -> bytes:
    """Lay the pictures out in rows, as one file in the format that Pillow knows as `form`."""
    across = math.ceil(math.sqrt(len(pictures)))
    widest = max(picture.size[0] * min(1, _TILE_WIDTHS[1] / max(picture.size)) for picture in pictures)
    room = math.sqrt(_SHEET_PIXELS / len(pictures))
    width = round(min(max(widest, _TILE_WIDTHS[0]), room))
    tallest = round(min(_TILE_WIDTHS[1], 1.5 * room))
    tiles = [_tile(picture, width, tallest) for picture in pictures]
    rows = [tiles[start : start + across] for start in range(0, len(tiles), across)]
    heights = [max(tile.height for tile in row) for row in rows]
    gutter = width // 100
    sheet = Image.new("RGB", (across * (width + gutter) - gutter, sum(heights)), PAPER)
    for index, row in enumerate(rows):
        for column, tile in enumerate(row):
            sheet.paste(tile, (column * (width + gutter), sum(heights[:index])))
    sheet.save(content := io.BytesIO(), form, quality=90, subsampling=0)
    return content.getvalue()


def _tile(picture: ScannedPicture, width: int, tallest: int) -> Image.Image:
    scale = min(width / picture.size[0], tallest / picture.size[1])
    size = max(1, round(picture.size[0] * scale)), max(1, round(picture.size[1] * scale))
    photo = Image.open(io.BytesIO(picture.preview)).resize(size)
    _draw_shapes(photo, picture, scale)
    caption = _caption(picture, width)
    tile = Image.new("RGB", (width, caption.height + photo.height), PAPER)
    tile.paste(caption)
    tile.paste(photo, ((width - photo.width) // 2, caption.height))
    return tile


def _draw_shapes(photo: Image.Image, picture: ScannedPicture, scale: float) -> None:
    draw = ImageDraw.Draw(photo, "RGBA")
    outlines = [np.array(shape.outline) * scale for shape in picture.shapes]
    span = float(np.median([np.ptp(outline, axis=0).min() for outline in outlines]))
    for shape, outline in zip(picture.shapes, outlines, strict=True):
        points = [*outline.ravel().tolist(), *outline[:2].ravel().tolist()]
        draw.polygon(points, (*COLORS[shape.kind], _TINTS.get(shape.kind, 0)))
        draw.line(points, COLORS[shape.kind], round(min(max(span / 35, 2), 7)), joint="curve")
    size = min(max(span / 5.5, 11), 44)
    font = ImageFont.load_default(size)
    for shape in picture.shapes:
        label = f"{shape.number}?" if shape.doubt else str(shape.number)
        draw_label(
            draw,
            np.clip(np.array(shape.center) * scale, 1.3 * size, np.array(photo.size) - 1.3 * size),
            label,
            font,
            COLORS[shape.kind],
        )


def draw_label(draw: ImageDraw.ImageDraw, middle: Array, label: str, font: Font, rim: Color) -> None:
    size = getattr(font, "size", 11)
    half = np.array([max(font.getlength(label) / 2 + 0.3 * size, 0.65 * size), 0.65 * size])
    draw.rounded_rectangle([*(middle - half), *(middle + half)], 0.65 * size, INK, rim, 2 if size > 14 else 1)
    draw.text((middle[0], middle[1]), label, PAPER, font, anchor="mm")


def _caption(picture: ScannedPicture, width: int) -> Image.Image:
    """The picture's name at the left, and a key to the colors with their counts at the right."""
    size = width / 50
    caption = Image.new("RGB", (width, round(2.2 * size)), PAPER)
    draw, font = ImageDraw.Draw(caption), ImageFont.load_default(size)
    counts = Counter(shape.kind for shape in picture.shapes)
    right, middle = width - 0.7 * size, caption.height / 2
    for kind, color in reversed(COLORS.items()):
        if kind in ("piece", "ignored") and not counts[kind]:
            continue
        label = f"{counts[kind]:,} {kind}"
        draw.text((right, middle), label, INK, font, anchor="rm")
        right -= font.getlength(label) + 0.35 * size
        draw.ellipse([right - 0.8 * size, middle - 0.4 * size, right, middle + 0.4 * size], color)
        right -= 1.8 * size
    name = picture.name[-100:]
    while font.getlength(name) > right - 0.7 * size and len(name) > 4:
        name = "..." + name[4:]
    draw.text((0.7 * size, middle), name, INK, font, anchor="lm")
    return caption
