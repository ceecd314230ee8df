"""From a picture file to upright 8-bit layers, for the scanner and the generator alike."""

import io
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image, ImageChops, ImageOps, PngImagePlugin, TiffImagePlugin, UnidentifiedImageError

from edgecheck.errors import EdgecheckError
from edgecheck.extras import require
from edgecheck.words import printable

MAX_PIXELS = 300_000_000
MAX_PAGES = 200
MAX_METADATA_BYTES = 256_000_000  # unpacked; an editor's history can swell a PNG's XMP to tens of megabytes

# Pillow knows more, but some of the others (EPS) start an outside program.
_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "AVIF", "GIF", "BMP", "JPEG2000", "PPM")
_JPEG_END = b"\xff\xd9"
_PILLOW_SETTINGS = threading.RLock()
_TAGS = ExifTags.Base


@contextmanager
def our_limits() -> Iterator[None]:
    """Raise Pillow's limits, which are globals, and are below what phones and editors write."""
    with _PILLOW_SETTINGS, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of size, and of odd metadata that we do not use
        before = Image.MAX_IMAGE_PIXELS, PngImagePlugin.MAX_TEXT_CHUNK, PngImagePlugin.MAX_TEXT_MEMORY
        Image.MAX_IMAGE_PIXELS = MAX_PIXELS
        PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY = MAX_METADATA_BYTES
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS, PngImagePlugin.MAX_TEXT_CHUNK, PngImagePlugin.MAX_TEXT_MEMORY = before


@contextmanager
def _decoding(name: str) -> Iterator[None]:
    """Work on a picture within our limits. Whatever a decoder raises becomes an `EdgecheckError` that names it."""
    try:
        with our_limits():
            yield
    except EdgecheckError:
        raise
    except (Image.DecompressionBombError, MemoryError):
        limit = f"{MAX_PIXELS // 10**6} megapixels, memory permitting"
        raise EdgecheckError(f"{name} is too large: the limit is {limit}; save a smaller copy") from None
    except Exception as error:  # Pillow's decoders raise a dozen kinds
        cause = printable(str(error).strip()[:120])
        raise EdgecheckError(f"{name} is damaged or cut short ({cause}); copy or save it again") from error


def pages(file: BinaryIO, name: str) -> Iterator[Image.Image]:
    """Yield a file's picture, or each page of a TIFF. A page is valid until the next is asked for."""
    with _decoding(name):
        image = _open(file, name)
        # In other formats, further frames are previews, depth maps or an animation.
        frames = _tiff_pages(image, name) if isinstance(image, TiffImagePlugin.TiffImageFile) else [image.tell()]
    for frame in frames:
        with _decoding(name):
            image.seek(frame)
            page = _loaded(image, file, name)
        yield page


def upright_layers(image: Image.Image, name: str) -> tuple[Image.Image, Image.Image | None]:
    """Return new images, upright and without metadata: the colors, in mode L, RGB or CMYK, and any opacity."""
    with _decoding(name):
        _require_size(image, name)
        image.load()
        color, alpha = _split_alpha(image)
        orientation = 1
        with suppress(Exception):  # viewers show a photo with broken EXIF as it is stored
            orientation = int(image.getexif().get(_TAGS.Orientation, 1))
        for layer in (color,) if alpha is None else (color, alpha):
            layer.info = {}
            layer.getexif()[_TAGS.Orientation] = orientation
            ImageOps.exif_transpose(layer, in_place=True)
        return color, alpha


def _open(file: BinaryIO, name: str) -> Image.Image:
    Image.init()
    with suppress(UnidentifiedImageError):
        return Image.open(file, formats=[known for known in _FORMATS if known in Image.OPEN])
    others = "if it is a camera raw file, a PDF or a drawing, export it as PNG"
    heif = require("pillow_heif", "heic", f"{name} is not a JPEG, PNG, WebP or TIFF picture ({others}). Reading HEIC")
    heif.register_heif_opener()
    with suppress(UnidentifiedImageError):
        return Image.open(file, formats=["HEIF"])
    raise EdgecheckError(f"{name} is not a JPEG, PNG, WebP, HEIC or TIFF picture, or is damaged or cut short; {others}")


def _tiff_pages(image: TiffImagePlugin.TiffImageFile, name: str) -> list[int]:
    """The frames that are no thumbnails. A raw file opens as its thumbnail, with the sensor's data below it."""
    found = []
    for frame in range(2 * MAX_PAGES + 1):  # each page may have a thumbnail
        try:
            image.seek(frame)
        except EOFError:
            break
        is_thumbnail = image.tag_v2.get(_TAGS.NewSubfileType, 0) & 1
        if _TAGS.DNGVersion in image.tag_v2 or (is_thumbnail and _TAGS.SubIFDs in image.tag_v2):
            raise EdgecheckError(f"{name} is a camera raw file, which must be developed first; export it as JPEG")
        if not is_thumbnail:
            found.append(frame)
    if len(found) > MAX_PAGES or frame == 2 * MAX_PAGES:
        raise EdgecheckError(f"{name} is over the limit of {MAX_PAGES} pages; split it")
    return found or [0]


def _require_size(image: Image.Image, name: str) -> None:
    if image.width * image.height > MAX_PIXELS:
        raise Image.DecompressionBombError
    if not image.width or not image.height:
        raise EdgecheckError(f"{name} has no pixels")


def _loaded(image: Image.Image, file: BinaryIO, name: str) -> Image.Image:
    _require_size(image, name)
    try:
        image.load()
    except OSError:
        if image.format != "JPEG" or (whole := _jpeg_without_its_end(file)) is None:
            raise
        return whole
    return image


def _jpeg_without_its_end(file: BinaryIO) -> Image.Image | None:
    """The picture, if only the end marker is missing. Then no filler before that marker can change a pixel."""
    file.seek(0)
    data = file.read()
    plain, *filled = (Image.open(io.BytesIO(data + filler + _JPEG_END)) for filler in (b"", b"\x55" * 64, b"\xca" * 64))
    return None if any(ImageChops.difference(plain, other).getbbox() for other in filled) else plain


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
        white = 2.0 ** tags.get(_TAGS.BitsPerSample, (16,))[0] - 1
    else:
        # These modes state no range. Take the usual one that fits, letting float highlights overshoot.
        peak = float(values.max())
        white = 1.0 if image.mode == "F" and peak <= 4 else 255.0 if peak <= 255 else max(peak, 65535.0)
    gray = np.rint(np.clip(values * (255 / white), 0, 255)).astype(np.uint8)
    if tags.get(_TAGS.PhotometricInterpretation) == 0:  # white is zero
        gray = 255 - gray
    key = image.info.get("transparency")
    alpha = None if key is None else Image.fromarray(np.where(values == key, 0, 255).astype(np.uint8))
    return Image.fromarray(gray), alpha
