"""The picture, already cropped to the board, and its bytes for files that embed it."""

from __future__ import annotations

import io
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL.Image import Image

CARDBOARD = (176, 150, 112)
BLANK = (238, 228, 205)
"""The color of a top face with no picture."""

_LARGEST_TEXTURE = 8192
_FEW_COLORS = 4096


@dataclass(eq=False)
class Picture:
    image: Image  # RGB
    _encoded: bytes | None = None
    file_size: int | None = None  # bytes of the file that it came from, which a playable page must not outgrow

    def encoded(self) -> bytes:
        """JPEG for a photo, PNG for flat colors."""
        if self._encoded is None:
            self._encoded = _encode(self.image)
        return self._encoded

    def texture(self) -> tuple[bytes, str]:
        """Bytes that any graphics card takes, and "jpeg" or "png"."""
        image = self.fitted()
        data = self.encoded() if image is self.image else _encode(image)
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
