"""Pictures as people have them, turned into upright 8-bit sRGB."""

import io
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image

from jigsaw.errors import JigsawError
from jigsaw.inputs.crop import crop_to_fit
from jigsaw.inputs.files import display_name, one_line, read_bytes
from jigsaw.inputs.picture_colors import split_alpha, to_srgb
from jigsaw.inputs.picture_formats import MAX_PIXELS, decode, our_limits

__all__ = ["MAX_BYTES", "MAX_PIXELS", "PictureSource", "crop_to_fit", "load_picture", "load_with_alpha"]

MAX_BYTES = 2_000_000_000

PictureSource: TypeAlias = str | Path | bytes | Image.Image | NDArray[Any] | BinaryIO

_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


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
    with our_limits():
        try:
            image = source if isinstance(source, Image.Image) else decode(read_bytes(source, name, MAX_BYTES), name)
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            if not image.width or not image.height:
                raise JigsawError(f"{name} has no pixels")
            image.load()
            color, alpha = split_alpha(image)
            color = to_srgb(color, image.info.get("icc_profile"))
        except JigsawError:
            raise
        except (Image.DecompressionBombError, MemoryError):
            raise JigsawError(
                f"{name} is too large: the limit is {MAX_PIXELS // 1_000_000} megapixels, memory permitting; "
                "save a smaller copy"
            ) from None
        except Exception as error:  # Pillow's decoders raise a dozen kinds
            raise JigsawError(f"{name} is damaged or cut short ({one_line(error)}); copy or save it again") from error
        turn = _UPRIGHT.get(_orientation(image))
    if turn is not None:
        color, alpha = color.transpose(turn), alpha and alpha.transpose(turn)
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


def _orientation(image: Image.Image) -> int:
    with suppress(Exception):  # viewers show a photo with broken EXIF as it is stored
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    return 1
