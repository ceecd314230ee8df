"""Read a scan's resolution. A camera or a screen states one too, but that says nothing about what it shows."""

import io

from PIL import ExifTags, Image, ImageSequence

from edgecheck.pictures import our_limits
from edgecheck.scan.result import PictureSource

_LEAST_DPI = 100  # 72 and 96 are what programs write when they do not know
_CAMERA_TAGS = {ExifTags.Base.ExposureTime, ExifTags.Base.FNumber, ExifTags.Base.FocalLength}
_SIDEWAYS = (5, 6, 7, 8)  # values of the orientation tag


def scanned_resolution(source: PictureSource) -> tuple[float, float] | None:
    """The dots per inch across and down the upright picture, if all its pages state the same."""
    try:
        with our_limits(), Image.open(io.BytesIO(source) if isinstance(source, bytes) else source) as image:
            pages = ImageSequence.Iterator(image) if image.format == "TIFF" else [image]
            stated = {tuple(map(float, page.info.get("dpi", (0, 0)))) for page in pages}
            exif = image.getexif()
            tags = {*exif, *exif.get_ifd(ExifTags.IFD.Exif)}
    except Exception:  # the pixels were read, so only the metadata is broken
        return None
    across, down = min(stated)
    if len(stated) > 1 or tags & _CAMERA_TAGS or not min(across, down) >= _LEAST_DPI - 0.5:
        return None
    return (down, across) if exif.get(ExifTags.Base.Orientation) in _SIDEWAYS else (across, down)
