"""From a picture file's bytes to a Pillow image, or to a message that says what else the file is."""

import io
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import ExifTags, Image, ImageChops, PngImagePlugin, TiffImagePlugin, UnidentifiedImageError

from jigsaw.errors import JigsawError

MAX_PIXELS = 300_000_000
MAX_METADATA_BYTES = 256_000_000  # unpacked; an editor's history can swell a PNG's XMP to tens of megabytes

# Pillow knows more, but some of the others (EPS) start an outside program.
_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "AVIF", "GIF", "BMP", "JPEG2000", "PPM")
_HEIC_BRANDS = (b"heic", b"heix", b"hevc", b"hevx", b"heim", b"heis", b"mif1", b"msf1")
# The offset and the bytes that mark Canon's CR2, CR3 and CRW, Fujifilm's RAF, Olympus's ORF, Panasonic's RW2
# and Sigma's X3F. DNG, NEF and ARW files are TIFFs, and are known by their tags.
_RAW_MARKS = (
    (0, b"II*\0\x10\0\0\0CR"),
    (4, b"ftypcrx "),
    (6, b"HEAPCCDR"),
    (0, b"FUJIFILMCCD-RAW"),
    (0, b"IIRO"),
    (0, b"IIRS"),
    (0, b"MMOR"),
    (0, b"IIU\0"),
    (0, b"FOVb"),
)
_IS_RAW = "is a camera raw file, which must be developed first; export it as JPEG or TIFF"
_JPEG_END = b"\xff\xd9"
_PILLOW_SETTINGS = threading.RLock()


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


def decode(data: bytes, name: str) -> Image.Image:
    """The main picture of a file. Call it within `our_limits`. A damaged file raises what its decoder raises."""
    if any(data.startswith(mark, offset) for offset, mark in _RAW_MARKS):
        raise JigsawError(f"{name} {_IS_RAW}")
    image = _open(data, name)
    if isinstance(image, TiffImagePlugin.TiffImageFile):
        _seek_past_thumbnails(image, name)
    if image.width * image.height > MAX_PIXELS:
        raise Image.DecompressionBombError
    try:
        image.load()
    except OSError:
        if image.format != "JPEG" or (whole := _jpeg_without_its_end(data, name)) is None:
            raise
        return whole
    return image


def _open(data: bytes, name: str) -> Image.Image:
    Image.init()
    try:
        return Image.open(io.BytesIO(data), formats=[known for known in _FORMATS if known in Image.OPEN])
    except UnidentifiedImageError:
        if data[4:8] != b"ftyp" or data[8:12] not in _HEIC_BRANDS:
            raise JigsawError(f"{name} {_what_it_is(data[:2000])}") from None
    from pi_heif import HeifImageFile

    # The decoder turns the picture upright and resets its EXIF orientation.
    photo: Image.Image = HeifImageFile(io.BytesIO(data))
    return photo


def _seek_past_thumbnails(image: TiffImagePlugin.TiffImageFile, name: str) -> None:
    """A raw file opens as its thumbnail, with the sensor's data in a directory below. Scans may start with one too."""
    tags = ExifTags.Base

    def is_thumbnail() -> bool:
        return bool(image.tag_v2.get(tags.NewSubfileType, 0) & 1)

    if tags.DNGVersion in image.tag_v2 or (is_thumbnail() and tags.SubIFDs in image.tag_v2):
        raise JigsawError(f"{name} {_IS_RAW}")
    while is_thumbnail() and image.tell() + 1 < image.n_frames:
        image.seek(image.tell() + 1)


def _jpeg_without_its_end(data: bytes, name: str) -> Image.Image | None:
    """The picture, if only the end marker is missing. Then no filler before that marker can change a pixel."""
    plain, *filled = (_open(data + filler + _JPEG_END, name) for filler in (b"", b"\x55" * 64, b"\xca" * 64))
    return None if any(ImageChops.difference(plain, other).getbbox() for other in filled) else plain


def _what_it_is(head: bytes) -> str:
    if head.startswith((b"%PDF", b"%!PS")) or b"<svg" in head:
        return "is a drawing or a document, not a picture made of pixels; export it as PNG"
    if head.startswith((b"II*\0", b"MM\0*")):
        return "is a damaged TIFF, or a kind that cannot be read (camera raw, float color); export it as PNG"
    if head.startswith((b"\xff\xd8", b"\x89PNG")):
        return "is damaged or cut short; copy or save it again"
    return "is not a picture that can be read; use JPEG, PNG, WebP, HEIC or TIFF"
