"""`edgecheck scan` on 12-megapixel photos of 100 pieces, against only decoding and labeling them."""

import json
from pathlib import Path

import numpy as np
from PIL import Image
from skimage.measure import label

import edgecheck
from benches.measure import command, expect, interleaved, timed
from benches.photos import Scene, cut_pieces, photograph

_TARGET = 10.0  # at most this many times the baseline's time


def run(quick: bool, folder: Path) -> list[dict[str, object]]:
    """CPU seconds for one photo and for several different ones, and the command's peak memory."""
    paths = [folder / f"photo-{seed}.jpg" for seed in range(2 if quick else 8)]
    scene = Scene(cell_pixels=50 if quick else 160, blur_pixels=0.8 if quick else 2.0)
    for seed, path in enumerate(paths):
        path.write_bytes(photograph(cut_pieces(10, 10, seed), scene, seed)[0])
    return [_measure(paths[:count], quick) for count in ((1, 2) if quick else (1, 4, 8))]


def _decode_and_label(paths: list[Path]) -> None:
    for path in paths:
        with Image.open(path) as image:
            label(np.asarray(image.convert("L")) > 90)  # type: ignore[no-untyped-call]


def _measure(paths: list[Path], quick: bool) -> dict[str, object]:
    process, printed = command("-m", "edgecheck", "scan", "--json", *paths)
    found = json.loads(printed)
    right = {"corner": 4, "edge": 32, "interior": 64, "tabs": 180, "blanks": 180, "doubtful": 0}
    expect(all(found[key] == count * len(paths) for key, count in right.items()), "a photo was miscounted")
    edgecheck.scan_pictures(paths[0])  # so that no import is timed
    ours, theirs = interleaved(
        1 if quick else 3,
        lambda: timed(lambda: edgecheck.scan_pictures(paths)),
        lambda: timed(lambda: _decode_and_label(paths)),
    )
    width, height = found["pictures"][0]["size"]
    return {
        "photos": len(paths),
        "megapixels": width * height / 1e6,
        "seconds_a_photo": ours.cpu / len(paths),
        "baseline_seconds_a_photo": theirs.cpu / len(paths),
        "ratio": ours.cpu / theirs.cpu,
        "target": None if quick else _TARGET,
        "command_seconds": process.cpu,
        "peak_mb": process.peak_mb,
    }
