"""Uploaded pictures: reading them as the library will, and the smaller copies that the page shows."""

import io
import zlib
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from PIL import Image

from edgecheck.pictures import our_limits
from jigsaw.design.picture import Picture
from jigsaw.errors import JigsawError
from jigsaw.figures.cutout import cut_out
from jigsaw.inputs.crop import WHOLE, Box, pixel_box
from jigsaw.inputs.picture import load_picture
from jigsaw.options import Recipe
from jigsaw.studio.order import KeptCut, Order
from jigsaw.studio.uploads import Upload

MOST_PIXELS = 120_000_000

_PREVIEW_SIDE = 2800


@lru_cache(maxsize=1)
def opened(path: Path) -> Image.Image:
    return load_picture(path)


def take_picture(upload: Upload) -> None:
    """Read an upload as the library will, and leave a preview that notes the true size."""
    pixels = 0
    with suppress(Exception), Image.open(upload.path) as header:  # `load_picture` explains what cannot be read
        pixels = header.width * header.height
    if pixels > MOST_PIXELS:
        raise JigsawError(f"the studio takes up to {MOST_PIXELS // 10**6} megapixels: save a smaller copy")
    image = opened(upload.path)
    shrink = min(_PREVIEW_SIDE / max(image.size), 1)
    smaller = image.resize((max(round(image.width * shrink), 1), max(round(image.height * shrink), 1)), reducing_gap=2)
    smaller.save(upload.preview, "JPEG", quality=90, comment=f"{image.width} {image.height}")


def true_size(picture: Upload) -> tuple[int, int]:
    """Return the width and height of the upright picture in pixels, as its preview notes them."""
    if not picture.preview.exists():
        raise JigsawError(f"{picture.name} was not uploaded as a picture", "picture")
    with Image.open(picture.preview) as shown:
        width, height = map(int, shown.info.get("comment", b"").split() or shown.size)
    return width, height


def source(order: Order) -> Image.Image | Path | None:
    """Return the picture to hand to the library. An outline may follow its transparency, which only the file has."""
    if order.picture is None:
        return None
    true_size(order.picture)
    return order.picture.path if "outline" in order.options else opened(order.picture.path)


def on_board(order: Order, cut: KeptCut) -> Picture | None:
    """Return the picture that a kept cut was made with."""
    if order.picture is None:
        return None
    true_size(order.picture)
    path, options = order.picture.path, order.options
    if cut.kept is None:
        data = path.read_bytes()
        return Picture(opened(path), data if data.startswith((b"\x89PNG", b"\xff\xd8")) else None, cut.picture_bytes)
    cutout = cut_out(path, options.get("outline"), Recipe(crop=options.get("crop")).crop)
    if cutout:
        return Picture(cutout.picture(cut.kept), file_size=path.stat().st_size)
    left, top, width, height = pixel_box(opened(path), cut.kept)
    with our_limits():
        return Picture(opened(path).crop((left, top, left + width, top + height)), file_size=path.stat().st_size)


def checksum(order: Order) -> str:
    """Return text that differs for another picture, and is the same for a file that is chosen again."""
    return f"{zlib.crc32(order.picture.preview.read_bytes()) if order.picture else 0:08x}"


def address(order: Order, kept: Box) -> str | None:
    """Return where the page finds the part of the picture that is on the board."""
    box = "" if kept == WHOLE else "?box=" + ",".join(f"{side:.5f}" for side in kept)
    return f"/pictures/{order.picture.key}{box}" if order.picture else None


def part_of_preview(picture: Upload, box: str) -> io.BytesIO:
    """Return a JPEG of the part X,Y,W,H, in fractions, of the preview."""
    data = io.BytesIO()
    with Image.open(picture.preview) as whole:
        left, top, width, height = pixel_box(whole, Recipe(crop=box).crop)  # type: ignore[arg-type]
        whole.crop((left, top, left + width, top + height)).save(data, "JPEG", quality=90)
    data.seek(0)
    return data
