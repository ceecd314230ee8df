"""Pictures as people have them, turned into upright 8-bit sRGB."""

import io
import math
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageCms, UnidentifiedImageError

from jigsaw.errors import JigsawError
from jigsaw.inputs.files import display_name, one_line, read_bytes

MAX_PIXELS = 300_000_000
MAX_BYTES = 2_000_000_000

# Pillow knows more, but some of the others (EPS) start an outside program.
_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "AVIF", "GIF", "BMP", "JPEG2000", "PPM")
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_HEIC_BRANDS = (b"heic", b"heix", b"hevc", b"heim", b"heis", b"mif1", b"msf1")
_PILLOW_SETTINGS = threading.RLock()


def load_picture(source: str | Path | bytes | Image.Image | NDArray[Any] | BinaryIO) -> Image.Image:
    """A new image: upright, sRGB, mode RGB, with anything transparent laid on white and no metadata."""
    color, alpha = load_with_alpha(_readable(source))
    if alpha is None:
        return color
    return Image.composite(color, Image.new("RGB", color.size, "white"), alpha)


def load_with_alpha(
    source: str | Path | bytes | Image.Image, name: str | None = None
) -> tuple[Image.Image, Image.Image | None]:
    """The upright sRGB colors, and the opacity (mode L) if the picture has any."""
    name = name or display_name(source, "the picture")
    with _our_pixel_limit():
        try:
            image = source if isinstance(source, Image.Image) else _open(source, name)
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            if not image.width or not image.height:
                raise JigsawError(f"{name} has no pixels")
            image.load()
            color, alpha = _split_alpha(image)
            color = _to_srgb(color, image.info.get("icc_profile"))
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


def crop_to_fit(
    image: Image.Image, width_mm: float, height_mm: float, advise: bool = True
) -> tuple[Image.Image, str | None]:
    """The largest middle part with the puzzle's proportions, and a note if anything was cropped.

    `advise` names a size that would keep more, which is no use where the proportions are fixed.
    """
    if not all(math.isfinite(side) and side > 0 for side in (width_mm, height_mm)):
        raise JigsawError(f"the size must be positive, not {width_mm:g}x{height_mm:g} mm", "size")
    width = max(1, round(min(image.width, image.height * width_mm / height_mm)))
    height = max(1, round(min(image.height, image.width * height_mm / width_mm)))
    if (width, height) == image.size:
        return image, None
    left, top = (image.width - width) // 2, (image.height - height) // 2
    with _our_pixel_limit():
        cropped = image.crop((left, top, left + width, top + height))
    lost = 1 - width * height / (image.width * image.height)
    share = f"{lost:.0%}" if lost >= 0.01 else "under 1%"
    sides = "left and right" if width < image.width else "top and bottom"
    note = f"cropped {share} of the picture, at the {sides}, to fit {_spelled(width_mm, height_mm)} mm"
    if not advise or lost < 0.01:
        return cropped, note
    advice = f"a size of {_spelled(width_mm, width_mm * image.height / image.width)} would keep all of it"
    ratio = image.width / image.height * width_mm / height_mm
    if (kept_turned := min(ratio, 1 / ratio)) > 1 - lost + 0.01:
        turned = _spelled(height_mm, width_mm)
        all_kept = f"turned, a size of {turned} would keep all of it"
        advice = all_kept if kept_turned > 0.995 else f"turned, {turned} would keep {kept_turned:.0%}, and {advice}"
    return cropped, f"{note}; {advice}"


def _spelled(width: float, height: float) -> str:
    return f"{round(width, 1):.8g}x{round(height, 1):.8g}"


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
    slack = 0.01 * (kind == "f")
    if kind not in "bfiu" or not -slack <= pixels.min() <= pixels.max() <= white + slack:
        raise JigsawError("a picture's array holds integers from 0 to 255, uint16, or floats from 0 to 1: scale it")
    if pixels.dtype != np.uint8:
        pixels = np.rint(np.clip(pixels.astype(np.float32) * (255 / white), 0, 255)).astype(np.uint8)
    return Image.fromarray(pixels)


@contextmanager
def _our_pixel_limit() -> Iterator[None]:
    """Pillow's own limit is a global, and is below what phones take."""
    with _PILLOW_SETTINGS, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of size, and of odd metadata that we do not use
        before, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, MAX_PIXELS
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = before


def _open(source: str | Path | bytes, name: str) -> Image.Image:
    data = read_bytes(source, name, MAX_BYTES)
    Image.init()
    try:
        return Image.open(io.BytesIO(data), formats=[known for known in _FORMATS if known in Image.OPEN])
    except UnidentifiedImageError:
        raise JigsawError(f"{name} {_what_it_is(data[:2000])}") from None


def _what_it_is(head: bytes) -> str:
    if head[4:8] == b"ftyp" and head[8:12] in _HEIC_BRANDS:
        return "is a HEIC photo, which cannot be read; export it as JPEG"
    if head.startswith((b"%PDF", b"%!PS")) or b"<svg" in head:
        return "is a drawing or a document, not a picture made of pixels; export it as PNG"
    if head.startswith((b"II*\0", b"MM\0*")):
        return "is a damaged TIFF, or a kind that cannot be read (camera raw, float color); export it as PNG"
    if head.startswith((b"\xff\xd8", b"\x89PNG")):
        return "is damaged or cut short; copy or save it again"
    return "is not a picture that can be read; use JPEG, PNG, WebP or TIFF"


def _orientation(image: Image.Image) -> int:
    with suppress(Exception):  # viewers show a photo with broken EXIF as it is stored
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    return 1


def _split_alpha(image: Image.Image) -> tuple[Image.Image, Image.Image | None]:
    """Colors in mode L, RGB or CMYK, which are what profiles describe, and the opacity."""
    if image.mode == "F" or image.mode.startswith("I"):
        return _deep_gray(image)
    gray = image.mode in ("1", "L", "LA", "La")
    if image.has_transparency_data:
        both = image.convert("LA" if gray else "RGBA")
        return both.convert("L" if gray else "RGB"), both.getchannel("A")
    return image.convert("L" if gray else "CMYK" if image.mode == "CMYK" else "RGB"), None


def _deep_gray(image: Image.Image) -> tuple[Image.Image, Image.Image | None]:
    """Scale 16-bit, 32-bit or float gray to 8 bits; Pillow's own conversion clips it to white."""
    values = np.nan_to_num(np.asarray(image).astype(np.float32), posinf=0, neginf=0)
    tags = getattr(image, "tag_v2", {})
    if image.mode.startswith("I;16"):
        white = 2.0 ** tags.get(ExifTags.Base.BitsPerSample, (16,))[0] - 1
    else:
        # These modes state no range. Take the usual one that fits, letting float highlights overshoot.
        peak = float(values.max())
        white = 1.0 if image.mode == "F" and peak <= 4 else 255.0 if peak <= 255 else max(peak, 65535.0)
    gray = np.rint(np.clip(values * (255 / white), 0, 255)).astype(np.uint8)
    if tags.get(ExifTags.Base.PhotometricInterpretation) == 0:  # white is zero
        gray = 255 - gray
    key = image.info.get("transparency")
    alpha = None if key is None else Image.fromarray(np.where(values == key, 0, 255).astype(np.uint8))
    return Image.fromarray(gray), alpha


def _to_srgb(color: Image.Image, profile: bytes | None) -> Image.Image:
    if profile:
        # A profile that is broken, or is for another mode, is ignored, as browsers do.
        with suppress(OSError, TypeError, ImageCms.PyCMSError):
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            converted = ImageCms.profileToProfile(color, source, ImageCms.createProfile("sRGB"), outputMode="RGB")
            if converted is not None:
                return converted
    return color if color.mode == "RGB" else color.convert("RGB")
