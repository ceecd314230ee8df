"""Pictures as people have them, turned into upright 8-bit sRGB."""

import io
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from edgecheck.pictures import MAX_PIXELS, our_limits, pages, upright_layers
from jigsaw.errors import JigsawError, as_jigsaw_errors
from jigsaw.inputs.files import display_name, one_line, read_bytes
from jigsaw.inputs.picture_colors import to_srgb

__all__ = ["MAX_BYTES", "MAX_PIXELS", "PictureSource", "load_picture", "load_with_alpha"]

MAX_BYTES = 2_000_000_000

PictureSource: TypeAlias = str | Path | bytes | Image.Image | NDArray[Any] | BinaryIO


def load_picture(source: PictureSource) -> Image.Image:
    """A new image: upright, sRGB, mode RGB, with anything transparent laid on white and no metadata."""
    color, alpha = load_with_alpha(source)
    if alpha is None:
        return color
    return Image.composite(color, Image.new("RGB", color.size, "white"), alpha)


def load_with_alpha(source: PictureSource, name: str | None = None) -> tuple[Image.Image, Image.Image | None]:
    """The upright sRGB colors, and the opacity (mode L) if the picture has any."""
    name = name or display_name(source, "the picture")
    source = _readable(source)
    data = b"" if isinstance(source, Image.Image) else read_bytes(source, name, MAX_BYTES)
    with as_jigsaw_errors(), our_limits():
        image = source if isinstance(source, Image.Image) else next(pages(io.BytesIO(data), name))
        color, alpha = upright_layers(image, name)
        color = to_srgb(color, image, data, name)
    color.info = {}
    return color, alpha


def _readable(source: object) -> str | Path | bytes | Image.Image:
    if isinstance(source, str | Path | bytes | Image.Image):
        return source
    if isinstance(source, bytearray | memoryview):
        return bytes(source)
    if isinstance(source, np.ndarray):
        return _from_array(source)
    if isinstance(source, io.TextIOBase):
        raise JigsawError('the picture was opened as text: open it with "rb", or give its path')
    if not hasattr(source, "read"):
        kinds = "a path, bytes, an open binary file, a Pillow image or a numpy array"
        count = f"; for a count, give pieces={source}" if isinstance(source, int) else ""
        raise JigsawError(f"a picture is {kinds}, not {type(source).__name__}{count}")
    # From the start, as Pillow reads: a buffer that was just saved to stands at its end.
    with suppress(AttributeError, OSError, ValueError):
        source.seek(0)  # type: ignore[attr-defined]
    try:
        return bytes(source.read())
    except (OSError, TypeError, ValueError) as error:
        raise JigsawError(f"cannot read the picture: {one_line(error)}") from error


def _from_array(pixels: NDArray[Any]) -> Image.Image:
    if pixels.ndim == 3 and pixels.shape[2] == 1:
        pixels = pixels[..., 0]
    if not pixels.size or not (pixels.ndim == 2 or (pixels.ndim == 3 and pixels.shape[2] in (3, 4))):
        raise JigsawError(f"a picture's array is (height, width), with 3 or 4 channels for color, not {pixels.shape}")
    kind = pixels.dtype.kind
    white = 1 if kind in "bf" else 65535 if kind == "u" and pixels.itemsize == 2 else 255
    # Floats may overshoot a little, as they do after resampling.
    slack = 0.01 if kind == "f" else 0.0
    if kind not in "bfiu" or not -slack <= pixels.min() <= pixels.max() <= white + slack:
        raise JigsawError("a picture's array holds integers from 0 to 255, uint16, or floats from 0 to 1: scale it")
    if pixels.dtype != np.uint8:
        pixels = np.rint(np.clip(pixels.astype(np.float32) * (255 / white), 0, 255)).astype(np.uint8)
    return Image.fromarray(pixels)
