"""Sprites from a photo at full resolution, against piecemaker, from the JPEG on disk to the files on disk.

piecemaker picks its own grid, with a few more pieces, and also writes masks and traced outlines, which it cannot
leave out. Its reduced copies are switched off.

Run: python -m benches.sprites [--quick]
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

import jigsaw
from benches import peers

_SAMPLE = Path(__file__).resolve().parent.parent / "examples" / "harbor.jpg"
_GRAIN = 4  # of 255


def run(quick: bool) -> list[dict[str, object]]:
    """CPU seconds, without imports."""
    (width, height), (columns, rows) = ((1000, 750), (10, 7)) if quick else ((4000, 3000), (38, 27))
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        photo = _photo(width, height, folder / "photo.jpg")
        jigsaw.make(Image.new("RGB", (64, 64)), grid="2x2", seed=1, sprites=folder / "imports")
        started = time.process_time()
        jigsaw.make(photo, grid=(columns, rows), seed=7, preset="game", sprites=folder / "ours")
        ours = time.process_time() - started
        _check(folder / "ours", photo, columns * rows)
        theirs, made = peers.piecemaker_sprites(photo, columns * rows, folder / "theirs")
        if made < columns * rows or len(list(folder.glob("theirs/size-100/raster/*/*.png"))) < made:
            raise AssertionError(f"piecemaker did not write {columns * rows} sprites at full size")
    return [
        {
            "work": f"{columns * rows:,} sprites from a {width}x{height} photo",
            "against": f"piecemaker ({made:,} pieces)",
            "ours_s": ours,
            "theirs_s": theirs,
            "target": None if quick else 10.0,
        }
    ]


def _photo(width: int, height: int, path: Path) -> Path:
    """The sample, with a camera's grain: without it, the PNGs would be too easy to compress."""
    smooth = np.asarray(Image.open(_SAMPLE).resize((width, height), Image.Resampling.LANCZOS))
    grain = _GRAIN * np.random.default_rng(0).standard_normal(smooth.shape, dtype=np.float32)
    Image.fromarray((smooth + grain).clip(0, 255).astype(np.uint8)).save(path, quality=92)
    return path


def _check(folder: Path, photo: Path, count: int) -> None:
    picture = np.asarray(Image.open(photo))
    pieces = json.loads((folder / "pieces.json").read_text())["pieces"]
    covered = np.zeros(picture.shape[:2], dtype=np.int16)
    for piece in pieces:
        sprite = np.asarray(Image.open(folder / piece["file"]))
        box = np.s_[piece["y"] : piece["y"] + sprite.shape[0], piece["x"] : piece["x"] + sprite.shape[1]]
        covered[box] += sprite[..., 3]
        if (sprite[..., :3] != picture[box])[sprite[..., 3] > 0].any():
            raise AssertionError(f"{piece['file']} is not its part of the photo")
    if len(pieces) != count or np.abs(covered - 255).max() > 2:
        raise AssertionError("the sprites do not cover the photo")


if __name__ == "__main__":
    print(*run("--quick" in sys.argv), sep="\n")
