"""One HTML file that holds the puzzle, its picture and the player, and asks for nothing else."""

import base64
import html
import io
import json
import math
import re
import zlib
from functools import partial
from pathlib import Path
from string import Template
from typing import BinaryIO

from PIL import Image

from jigsaw.design.picture import Picture
from jigsaw.errors import JigsawError
from jigsaw.formats.job import Job, Writer
from jigsaw.formats.playable import MOST_PIECES, STATIC
from jigsaw.formats.playable.board import playable_board
from jigsaw.puzzle import Puzzle

_SCRIPTS = (
    "shapes",
    "strides",
    "seats",
    "game",
    "progress",
    "camera",
    "painter",
    "hands",
    "controls",
    "player",
    "page",
)
"""Each comes after those that it imports."""

# A page is no larger than its picture's file and these.
_BYTES_A_PAGE, _BYTES_A_PIECE = 100_000, 1_000

_LEAST_BYTES = 20_000  # for the picture, however much the curves take
_LARGEST_SIDE = 4096  # pixels; phones refuse a canvas of more than this squared
_QUALITIES = (85, 75, 60)  # of WebP; below these, a smaller picture looks better
_SHRINK = 0.9  # a margin on the scale at which the picture is expected to fit


def prepare(job: Job, target: Path) -> Writer:
    if job.piece_count > MOST_PIECES:
        raise JigsawError(
            f"a playable page holds at most {MOST_PIECES:,} pieces, not {job.piece_count:,}: use fewer", "pieces"
        )
    title = job.output.title.replace("\\n", " ") if job.output.title else target.stem
    return partial(_write, job.files.file(target, _BYTES_A_PAGE), title, job.design.picture)


def _write(file: BinaryIO, title: str, picture: Picture | None, puzzle: Puzzle) -> None:
    board = json.dumps(playable_board(puzzle), separators=(",", ":")).encode()
    fill = partial(
        Template((STATIC / "page.html").read_text(encoding="utf-8")).substitute,
        title=html.escape(title),
        style=(STATIC / "player.css").read_text(encoding="utf-8"),
        script=_script(),
        board=base64.b64encode(zlib.compress(board, 9)).decode(),
    )
    address, data = "", b""
    if picture:
        allowed = (picture.file_size or len(picture.compressed)) + _BYTES_A_PAGE + _BYTES_A_PIECE * len(puzzle)
        prefix = "data:image/webp;base64,"
        spare = allowed - len(fill(picture=prefix, checksum="0" * 8).encode(errors="replace"))
        data = _webp(picture.image, max(spare // 4 * 3, _LEAST_BYTES))
        address = prefix + base64.b64encode(data).decode()
    file.write(fill(picture=address, checksum=f"{zlib.crc32(data):08x}").encode(errors="replace"))


def _script() -> str:
    """The modules as one, since a page that is opened from a file cannot import others."""
    modules = "\n".join((STATIC / f"{name}.js").read_text(encoding="utf-8") for name in _SCRIPTS)
    return re.sub(r"^(import [^;]*;\n|export )", "", modules, flags=re.MULTILINE)


def _webp(image: Image.Image, most_bytes: int) -> bytes:
    """The picture at the best quality, and then the largest size, that takes no more than `most_bytes`."""
    scale = min(_LARGEST_SIDE / max(image.size), 1)
    while True:
        width, height = (max(round(side * scale), 1) for side in image.size)
        smaller = image.resize((width, height), Image.Resampling.LANCZOS, reducing_gap=2)
        for quality in _QUALITIES:
            data = io.BytesIO()
            smaller.save(data, "WEBP", quality=quality, method=2)
            if data.tell() <= most_bytes:
                return data.getvalue()
        scale *= _SHRINK * math.sqrt(most_bytes / data.tell())
