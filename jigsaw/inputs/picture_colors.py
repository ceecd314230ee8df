"""From the colors that a picture states, by an ICC profile or by numbers, to 8-bit sRGB."""

import io
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageCms

from jigsaw.errors import JigsawError
from jigsaw.geometry.ragged import Floats
from jigsaw.inputs.color_codes import ColorCodes, color_codes

# The chromaticities (x, y) of white, red, green and blue, in the order of a PNG's cHRM chunk.
_D65, _ILLUMINANT_C = (0.3127, 0.3290), (0.310, 0.316)
_SRGB = (*_D65, 0.64, 0.33, 0.30, 0.60, 0.15, 0.06)
_ADOBE_RGB = (*_D65, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06)
_P3 = (0.68, 0.32, 0.265, 0.69, 0.15, 0.06)
_NTSC = (*_D65, 0.63, 0.34, 0.31, 0.595, 0.155, 0.07)
# By the numbers of ITU-T H.273. Those that are not listed, such as "unspecified", are shown as sRGB.
_PRIMARIES = {
    4: (*_ILLUMINANT_C, 0.67, 0.33, 0.21, 0.71, 0.14, 0.08),
    5: (*_D65, 0.64, 0.33, 0.29, 0.60, 0.15, 0.06),
    6: _NTSC,
    7: _NTSC,
    8: (*_ILLUMINANT_C, 0.681, 0.319, 0.243, 0.692, 0.145, 0.049),
    9: (*_D65, 0.708, 0.292, 0.170, 0.797, 0.131, 0.046),
    11: (0.314, 0.351, *_P3),
    12: (*_D65, *_P3),
    22: (*_D65, 0.63, 0.34, 0.295, 0.605, 0.155, 0.077),
}
_GAMMAS = {4: 2.2, 5: 2.8, 8: 1.0, 17: 2.6}
_HDR_CURVES = {9: "log", 10: "log", 16: "PQ", 18: "HLG"}

_USUAL_GAMMA = 2.2  # in a PNG, this is how programs that know no better say sRGB
_ADOBE_GAMMA = 563 / 256
_BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])
_LIGHT_STEPS = 2**14  # of the table from linear light to sRGB: fine enough for the darkest level
_PIXELS_A_STRIP = 2**18


class _Space(NamedTuple):
    chromaticities: tuple[float, ...] = _SRGB
    gamma: float | None = None  # None for the curve of sRGB
    levels: tuple[int, int] = (0, 255)  # of black and of white


def to_srgb(color: Image.Image, source: Image.Image, data: bytes, name: str) -> Image.Image:
    """Return `color` in mode RGB, converted from what `source` and its file's `data` say that the values mean."""
    codes = color_codes(source, data)
    if codes and codes.transfer in _HDR_CURVES:
        raise JigsawError(
            f"{name} is an HDR picture ({_HDR_CURVES[codes.transfer]}), brighter than a print or a texture can be; "
            "export it from your photo program as an SDR JPEG in sRGB"
        )
    # In a PNG the codes outrank a profile. Elsewhere they may stand beside one only to say how it was compressed.
    if (profile := source.info.get("icc_profile")) and not (codes and source.format == "PNG"):
        # A profile that is broken, or is for another mode, is ignored, as browsers do.
        with suppress(OSError, TypeError, ImageCms.PyCMSError):
            stated = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            converted = ImageCms.profileToProfile(color, stated, ImageCms.createProfile("sRGB"), outputMode="RGB")
            if converted is not None:
                return converted
    color = color if color.mode == "RGB" else color.convert("RGB")
    space = _stated_space(source, codes)
    return color if space == _Space() else _converted(color, space)


def _stated_space(source: Image.Image, codes: ColorCodes | None) -> _Space:
    if codes:
        levels = (16, 235) if codes.is_narrow else (0, 255)
        return _Space(_PRIMARIES.get(codes.primaries, _SRGB), _GAMMAS.get(codes.transfer), levels)
    with suppress(Exception):  # broken EXIF says nothing
        if source.getexif().get_ifd(ExifTags.IFD.Interop).get(ExifTags.Interop.InteropIndex) == "R03":
            return _Space(_ADOBE_RGB, _ADOBE_GAMMA)  # how cameras say it
    if source.format != "PNG" or "srgb" in source.info:
        return _Space()
    corners, exponent = source.info.get("chromaticity", ()), source.info.get("gamma")
    is_usual = not isinstance(exponent, float) or not 0.1 <= exponent <= 10 or abs(exponent * _USUAL_GAMMA - 1) < 0.02
    return _Space(corners if _is_another_gamut(corners) else _SRGB, None if is_usual else 1 / source.info["gamma"])


def _is_another_gamut(corners: tuple[float, ...]) -> bool:
    """Whether a PNG's chromaticities make sense, with white inside their triangle, and are not those of sRGB."""
    if len(corners) != len(_SRGB) or np.allclose(corners, _SRGB, atol=0.001):
        return False
    white, primaries = _white_and_primaries(corners)
    return bool(corners[1] and abs(np.linalg.det(primaries)) > 0.01 and (np.linalg.solve(primaries, white) > 0).all())


def _white_and_primaries(chromaticities: tuple[float, ...]) -> tuple[Floats, Floats]:
    """Return the xyz of white, and those of red, green and blue as columns."""
    x, y = np.reshape(chromaticities, (4, 2)).T
    xyz = np.array([x, y, 1 - x - y])
    return xyz[:, 0], xyz[:, 1:]


def _to_cones(chromaticities: tuple[float, ...]) -> Floats:
    """The matrix from linear RGB to the eye's cone responses, relative to white. So white stays white."""
    white, primaries = _white_and_primaries(chromaticities)
    return np.asarray(_BRADFORD @ (primaries * np.linalg.solve(primaries, white)) / (_BRADFORD @ white)[:, None])


def _converted(color: Image.Image, space: _Space) -> Image.Image:
    """Converts in place, a strip at a time. Colors beyond sRGB are clipped, as an ICC conversion clips them."""
    values = np.interp(np.arange(256), space.levels, (0, 1))
    srgb_light = np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)
    to_light = (srgb_light if space.gamma is None else values**space.gamma).astype(np.float32)
    matrix = (_LIGHT_STEPS * np.linalg.solve(_to_cones(_SRGB), _to_cones(space.chromaticities))).T.astype(np.float32)
    light = np.linspace(0, 1, _LIGHT_STEPS + 1)
    levels = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    to_level = np.rint(255 * levels).astype(np.uint8)
    rows = max(_PIXELS_A_STRIP // color.width, 1)
    for top in range(0, color.height, rows):
        strip = np.asarray(color.crop((0, top, color.width, min(top + rows, color.height))))
        steps = (to_light[strip] @ matrix + 0.5).astype(np.int32)
        color.paste(Image.fromarray(to_level.take(steps, mode="clip")), (0, top))
    return color
