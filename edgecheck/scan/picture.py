"""Open a photo or a scan as upright RGB pixels."""

import io
import os
from collections.abc import Iterator
from contextlib import nullcontext

import numpy as np
from PIL import Image

from edgecheck.errors import EdgecheckError
from edgecheck.pictures import pages, upright_layers
from edgecheck.scan.masks import Array
from edgecheck.scan.result import PictureSource

_BEHIND_TRANSPARENCY = (255, 0, 255)  # a color that few pieces have


def read_pages(source: PictureSource, name: str) -> Iterator[Array]:
    """Yield the file's picture, or every page of a scanner's TIFF. Only shapes matter, so no profile is applied."""
    source = io.BytesIO(source) if isinstance(source, bytes) else source
    try:
        with open(source, "rb") if isinstance(source, str | os.PathLike) else nullcontext(source) as file:
            for page in pages(file, name):
                yield _pixels(*upright_layers(page, name))
    except OSError as error:
        raise EdgecheckError(f"cannot read {name}: {error.strerror}") from None


def _pixels(color: Image.Image, alpha: Image.Image | None) -> Array:
    color = color if color.mode == "RGB" else color.convert("RGB")
    if alpha is not None:
        color = Image.composite(color, Image.new("RGB", color.size, _BEHIND_TRANSPARENCY), alpha)
    return np.asarray(color)
