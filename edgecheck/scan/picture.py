"""Open a photo or a scan as upright RGB pixels."""

import io
import warnings
from collections.abc import Iterator

import numpy as np
from pi_heif import register_heif_opener
from PIL import Image, ImageOps, PngImagePlugin, UnidentifiedImageError

from edgecheck.errors import EdgecheckError
from edgecheck.scan.masks import Array
from edgecheck.scan.result import PictureSource

MAX_PIXELS = 150_000_000
MAX_PAGES = 200
_FORMATS = ("JPEG", "PNG", "TIFF", "HEIF", "WEBP", "BMP")
# Tags of a TIFF whose first image is only a thumbnail of raw sensor data.
_DNG_VERSION, _SUB_IMAGES, _SUBFILE_TYPE = 50706, 330, 254
_ORIENTATION = 274
_BEHIND_TRANSPARENCY = (255, 0, 255)  # a color that few pieces have


def read_pages(source: PictureSource, name: str) -> Iterator[Array]:
    """Yield the file's picture, or every page of a scanner's TIFF."""
    register_heif_opener()
    PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY  # photo editors store their whole history in one
    too_large = f"{name} is over the limit of {MAX_PIXELS // 10**6} megapixels; save it smaller"
    try:
        with warnings.catch_warnings(action="ignore"):  # about damaged metadata, and Pillow's own lower limit
            image = Image.open(io.BytesIO(source) if isinstance(source, bytes) else source, formats=_FORMATS)
        with image:
            for page in _pages(image, name):
                image.seek(page)
                if image.width * image.height > MAX_PIXELS:
                    raise EdgecheckError(too_large)
                with warnings.catch_warnings(action="ignore"):
                    pixels = np.asarray(_as_rgb(_upright(image)))
                yield pixels
    except (EdgecheckError, MemoryError):
        raise
    except Image.DecompressionBombError:
        raise EdgecheckError(too_large) from None
    except UnidentifiedImageError:
        raise EdgecheckError(f"{name} is not a JPEG, PNG, TIFF or HEIC picture, or it is damaged") from None
    except Exception as error:  # each decoder raises errors of its own kinds
        if isinstance(error, OSError) and error.strerror:
            raise EdgecheckError(f"cannot read {name}: {error.strerror}") from None
        raise EdgecheckError(f"{name} is damaged or cut short; copy or save it again") from None


def _pages(image: Image.Image, name: str) -> list[int]:
    """The frames to read. In formats other than TIFF, further frames are previews or depth maps."""
    if image.format != "TIFF":
        return [image.tell()]
    pages = []
    for page in range(getattr(image, "n_frames", 1)):
        image.seek(page)
        tags = image.getexif()
        is_thumbnail = tags.get(_SUBFILE_TYPE, 0) & 1
        if _DNG_VERSION in tags or (is_thumbnail and _SUB_IMAGES in tags):
            raise EdgecheckError(f"{name} is a camera raw file; export it as JPEG")
        if not is_thumbnail:
            pages.append(page)
        if len(pages) > MAX_PAGES:
            raise EdgecheckError(f"{name} is over the limit of {MAX_PAGES} pages; split it")
    return pages or [0]


def _upright(image: Image.Image) -> Image.Image:
    """Pillow's own call would copy a picture that is upright already."""
    return ImageOps.exif_transpose(image) if image.getexif().get(_ORIENTATION, 1) != 1 else image


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):  # Pillow's own conversion would clip deep gray to white
        levels = np.asarray(image, np.float32)
        image = Image.fromarray((levels.clip(0) * (255 / max(float(levels.max()), 1e-6))).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, _BEHIND_TRANSPARENCY), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")
