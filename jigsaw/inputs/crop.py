"""Choosing the part of a picture that goes on the puzzle."""

import math
from typing import NamedTuple

from PIL import Image

from edgecheck.pictures import our_limits
from jigsaw.errors import JigsawError

_ROUNDING = 0.005  # a box typed with two decimals may stick out of the picture by this much


class Box(NamedTuple):
    """A part of the upright picture, in fractions of its width and height, from its top left."""

    x: float
    y: float
    width: float
    height: float


WHOLE = Box(0.0, 0.0, 1.0, 1.0)


class Cropped(NamedTuple):
    image: Image.Image
    kept: Box
    note: str | None  # says what was lost to the puzzle's proportions, if anything was


def crop_to_fit(
    image: Image.Image, width_mm: float, height_mm: float, advise: bool = True
) -> tuple[Image.Image, str | None]:
    """The largest middle part with the puzzle's proportions, and a note if 1% or more was cropped.

    `advise` names a size that would keep more, which is no use where the proportions are fixed.
    """
    cropped = crop_picture(image, (width_mm, height_mm), advise=advise)
    return cropped.image, cropped.note


def crop_picture(
    image: Image.Image,
    size_mm: tuple[float, float],
    *,
    focus: tuple[float, float] | None = None,
    crop: tuple[float, float, float, float] | None = None,
    advise: bool = True,
) -> Cropped:
    """The largest part of `crop` that has the puzzle's proportions, as nearly centered on `focus` as it can be.

    Both are fractions of the whole upright picture. They default to all of it, and to the middle of the crop.
    """
    if not all(math.isfinite(side) and side > 0 for side in size_mm):
        raise JigsawError(f"the size must be positive, not {size_mm[0]:g}x{size_mm[1]:g} mm", "size")
    left, top, full_width, full_height = pixel_box(image, crop)
    width = max(1, round(min(full_width, full_height * size_mm[0] / size_mm[1])))
    height = max(1, round(min(full_height, full_width * size_mm[1] / size_mm[0])))
    spare_x, spare_y = full_width - width, full_height - height
    if focus is None:
        skip_x, skip_y = spare_x // 2, spare_y // 2
    else:
        _check_focus(focus, Box(*crop) if crop else WHOLE)
        skip_x = round(_clamp(focus[0] * image.width - width / 2 - left, 0, spare_x))
        skip_y = round(_clamp(focus[1] * image.height - height / 2 - top, 0, spare_y))
    left, top = left + skip_x, top + skip_y
    kept = Box(left / image.width, top / image.height, width / image.width, height / image.height)
    if (width, height) != image.size:
        with our_limits():
            image = image.crop((left, top, left + width, top + height))
    lost = 1 - width * height / (full_width * full_height)
    if lost < 0.01:
        return Cropped(image, kept, None)
    sides = _sides("left", "right", skip_x, spare_x) if spare_x else _sides("top", "bottom", skip_y, spare_y)
    note = (
        f"cropped {lost:.0%} of the {'--crop box' if crop else 'picture'}, at the {sides}, to fit {_size(*size_mm)} mm"
    )
    if advise:
        note += f"; {_advice(size_mm, full_width / full_height)}"
    return Cropped(image, kept, note)


def cropped_aspect(image: Image.Image, crop: tuple[float, float, float, float] | None = None) -> float:
    """The width over the height of the part that `crop` chooses."""
    _, _, width, height = pixel_box(image, crop)
    return width / height


def turned_to_suit(size_mm: tuple[float, float], aspect: float) -> tuple[float, float]:
    """The size, with its sides swapped if that keeps more of a picture whose width over height is `aspect`."""
    width, height = size_mm
    return (height, width) if (width - height) * (aspect - 1) < 0 else (width, height)


def pixel_box(image: Image.Image, crop: tuple[float, float, float, float] | None) -> tuple[int, int, int, int]:
    """The left, top, width and height of a crop, in pixels."""
    if crop is None:
        return 0, 0, image.width, image.height
    box = Box(*crop)
    if not all(map(math.isfinite, box)) or min(box.width, box.height) <= 0:
        raise JigsawError(
            f"--crop {_listed(*box)} has no area: give X,Y,WIDTH,HEIGHT, such as 0.1,0.1,0.8,0.8 for the middle", "crop"
        )
    if min(box.x, box.y) < 0 or max(box.x + box.width, box.y + box.height) > 1 + _ROUNDING or max(box[:2]) >= 1:
        raise JigsawError(
            f"--crop {_listed(*box)} reaches outside the picture: X,Y,WIDTH,HEIGHT are fractions of it, "
            f"so try {_listed(*_box_that_works(box, image))}",
            "crop",
        )
    left, top = min(round(box.x * image.width), image.width - 1), min(round(box.y * image.height), image.height - 1)
    right, bottom = round(min(box.x + box.width, 1) * image.width), round(min(box.y + box.height, 1) * image.height)
    return left, top, max(right - left, 1), max(bottom - top, 1)


def _box_that_works(box: Box, image: Image.Image) -> Box:
    """The box moved into the picture. Large numbers are taken for pixels."""
    if min(box.width, box.height) > 2:
        box = Box(*(value / side for value, side in zip(box, image.size * 2, strict=True)))
    width, height = (round(_clamp(side, 0.01, 1), 2) for side in (box.width, box.height))
    return Box(round(_clamp(box.x, 0, 1 - width), 2), round(_clamp(box.y, 0, 1 - height), 2), width, height)


def _check_focus(focus: tuple[float, float], box: Box) -> None:
    x, y = focus
    nearest = _clamp(x, box.x, box.x + box.width), _clamp(y, box.y, box.y + box.height)
    if math.dist(focus, nearest) <= _ROUNDING:
        return
    if not math.isfinite(x + y) or max(x, y) > 2:  # not fractions at all, so the nearest edge is no use
        nearest = box.x + box.width / 2, box.y + box.height / 2
    raise JigsawError(
        f"--focus {_listed(x, y)} is outside the {'picture' if box == WHOLE else '--crop box'}: X,Y are fractions "
        f"of the picture from its top left, so try {_listed(round(nearest[0], 3), round(nearest[1], 3))}",
        "focus",
    )


def _sides(near: str, far: str, skipped: int, spare: int) -> str:
    return far if not skipped else near if skipped == spare else f"{near} and {far}"


def _advice(size_mm: tuple[float, float], aspect: float) -> str:
    """Sizes that would keep more of a picture of these proportions."""

    def share_kept(width: float, height: float) -> float:
        return min(aspect * height / width, width / height / aspect)

    width, height = size_mm
    advice = f"a size of {_size(width, width / aspect)} would keep all of it"
    if (turned := share_kept(height, width)) <= share_kept(width, height) + 0.01:
        return advice
    if turned > 0.995:
        return f"turned, a size of {_size(height, width)} would keep all of it"
    return f"turned, {_size(height, width)} would keep {turned:.0%}, and {advice}"


def _clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


def _listed(*values: float) -> str:
    return ",".join(f"{value:g}" for value in values)


def _size(width: float, height: float) -> str:
    return f"{round(width, 1):.8g}x{round(height, 1):.8g}"
