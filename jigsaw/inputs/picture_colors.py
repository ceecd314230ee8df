"""From any of Pillow's modes and any color profile to 8-bit sRGB."""

import io
from contextlib import suppress

import numpy as np
from PIL import ExifTags, Image, ImageCms


def split_alpha(image: Image.Image) -> tuple[Image.Image, Image.Image | None]:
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


def to_srgb(color: Image.Image, profile: bytes | None) -> Image.Image:
    """The colors in mode RGB, converted from the ICC profile if there is one."""
    if profile:
        # A profile that is broken, or is for another mode, is ignored, as browsers do.
        with suppress(OSError, TypeError, ImageCms.PyCMSError):
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            converted = ImageCms.profileToProfile(color, source, ImageCms.createProfile("sRGB"), outputMode="RGB")
            if converted is not None:
                return converted
    return color if color.mode == "RGB" else color.convert("RGB")
