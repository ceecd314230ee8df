"""The picture, already cropped to the board, and its bytes for files that embed it."""

from __future__ import annotations

import io
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL.Image import Image

CARDBOARD = (176, 150, 112)
BLANK = (238, 228, 205)
"""The color of a top face with no picture."""

_LARGEST_TEXTURE = 8192
_FEW_COLORS = 4096

_MOST_LOSSLESS = 13_000_000
"""Pixels, which covers a phone's usual photo. A larger photo would make a saved puzzle of 30 MB or more."""


@dataclass(eq=False)
class Picture:
    """`image` is always just what `stored` decodes to, so a saved puzzle gives the files that its first run gave."""

    source: Image  # RGB
    saved_as: bytes | None = None  # the PNG or JPEG that `source` was read from, if that was in a saved puzzle
    file_size: int | None = None  # bytes of the file that it came from, which a playable page must not outgrow

    @property
    def _is_kept_exactly(self) -> bool:
        return self.saved_as is not None or self.source.width * self.source.height <= _MOST_LOSSLESS

    @cached_property
    def image(self) -> Image:
        from jigsaw.inputs.picture import load_picture

        return self.source if self._is_kept_exactly else load_picture(self.stored)

    @cached_property
    def stored(self) -> bytes:
        """What a saved puzzle holds."""
        if self.saved_as or not self._is_kept_exactly:
            return self.saved_as or _encode(self.source)
        data = io.BytesIO()
        self.source.save(data, "PNG", compress_level=1, icc_profile=None)
        return data.getvalue()

    @cached_property
    def compressed(self) -> bytes:
        """JPEG for a photo, PNG for flat colors."""
        is_jpeg = (self.saved_as or not self._is_kept_exactly) and format_of(self.stored) == "jpeg"
        return self.stored if is_jpeg else _encode(self.image)

    def texture(self) -> tuple[bytes, str]:
        """Bytes that any graphics card takes, and "jpeg" or "png"."""
        image = self.fitted()
        data = self.compressed if image is self.image else _encode(image)
        return data, format_of(data)

    def fitted(self, stretch: float = 1) -> Image:
        """The picture, scaled down if it would not fit a texture once its height grows by the factor `stretch`."""
        scale = _LARGEST_TEXTURE / max(self.image.width, self.image.height * stretch)
        if scale >= 1:
            return self.image
        width, height = (max(round(side * scale - 0.25), 1) for side in self.image.size)
        return self.image.resize((width, height), reducing_gap=2)


def format_of(encoded: bytes) -> str:
    return "png" if encoded.startswith(b"\x89PNG") else "jpeg"


def _encode(image: Image) -> bytes:
    data = io.BytesIO()
    if image.getcolors(_FEW_COLORS) or max(image.size) > 65_000:
        image.save(data, "PNG", icc_profile=None)
    else:
        image.save(data, "JPEG", quality=92, subsampling=0)
    return data.getvalue()
