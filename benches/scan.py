"""`edgecheck scan` on 12-megapixel photos of 100 pieces, against only decoding and labeling them; and putting
1,000 pieces together from 15 photos, against counting them."""

import json
from pathlib import Path

import numpy as np
from PIL import Image
from skimage.measure import label

import edgecheck
import jigsaw
from benches.holes import photograph_holes
from benches.measure import command, expect, interleaved, timed
from benches.photos import Scene, cut_pieces, photograph, photograph_box

_TARGET = 10.0  # at most this many times the baseline's time
_ASSEMBLY_TARGET = 2.0


def run(quick: bool, folder: Path) -> list[dict[str, object]]:
    """CPU seconds for one photo and for several different ones, and the command's peak memory."""
    paths = [folder / f"photo-{seed}.jpg" for seed in range(2 if quick else 8)]
    scene = Scene(cell_pixels=50 if quick else 160, blur_pixels=0.8 if quick else 2.0)
    for seed, path in enumerate(paths):
        path.write_bytes(photograph(cut_pieces(10, 10, seed), scene, seed)[0])
    return [_measure(paths[:count], quick) for count in ((1, 2) if quick else (1, 4, 8))]


def run_assembly(quick: bool, folder: Path) -> list[dict[str, object]]:
    """A whole puzzle, and one that lacks a fifth."""
    return [_measure_assembly(folder, absent, quick) for absent in (0.0, 0.2)]


def run_tracing(quick: bool, folder: Path) -> list[dict[str, object]]:
    """`jigsaw replace` on a photo of a finished puzzle with one hole and a card."""
    polygons = jigsaw.make(grid=(6, 5), size="150x125", seed=1).to_shapely()
    front = Image.open(Path(__file__).parents[1] / "examples" / "harbor.jpg").convert("RGB")
    photo = folder / "hole.jpg"
    photo.write_bytes(photograph_holes(polygons, [14], front, 1, paper=(20, 20, 25), per_mm=4 if quick else 14))
    process, printed = command("-m", "jigsaw", "replace", "--json", photo, "-o", folder / "lost.svg")
    (piece,) = json.loads(printed)["pieces"]
    true = np.ptp(np.reshape(polygons[14].bounds, (2, 2)), axis=0)
    expect(bool(np.abs(piece["size_mm"] - true).max() < 1), "the new piece has another size")
    return [{"command_seconds": process.cpu, "peak_mb": process.peak_mb}]


def _measure_assembly(folder: Path, absent: float, quick: bool) -> dict[str, object]:
    """The time of counting and assembling over that of counting, with a share of the pieces absent."""
    grid, photos = ((10, 8), 2) if quick else ((40, 25), 15)
    pieces = cut_pieces(*grid, seed=1)
    pieces = [
        pieces[index] for index in np.random.default_rng(1).permutation(len(pieces))[round(absent * len(pieces)) :]
    ]
    box = photograph_box(pieces, photos, Scene(cell_pixels=90), seed=1)
    paths = [folder / f"box-{number}.jpg" for number in range(photos)]
    for path, (photo, _, _) in zip(paths, box, strict=True):
        path.write_bytes(photo)
    process, _ = command(
        "-m", "edgecheck", "scan", "--assemble", "--json", "-o", folder / "map.jpg", *paths, exits=(0, 1)
    )
    scan = edgecheck.scan_pictures(paths)
    assembly = edgecheck.assemble(scan)
    cells = {
        place: np.multiply(own[int(np.hypot(*(middles - shape.center).T).argmin())].place, grid)
        for picture, (_, middles, own) in zip(scan.pictures, box, strict=True)
        for shape in picture.shapes
        if (place := assembly.place_of(shape.number))
    }
    joints = [(cell, cells.get((x + dx, y + dy))) for (x, y), cell in cells.items() for dx, dy in ((1, 0), (0, 1))]
    expect(all(other is None or round(np.abs(cell - other).sum()) == 1 for cell, other in joints), "a joint is wrong")
    expect(assembly.placed >= (0.5 if absent else 0.98) * len(pieces), "too few pieces were placed")
    counting, assembling = interleaved(
        1 if quick else 2,
        lambda: timed(lambda: edgecheck.scan_pictures(paths)),
        lambda: timed(lambda: edgecheck.assemble(scan)),
    )
    return {
        "photos": photos,
        "pieces": len(pieces),
        "placed": assembly.placed,
        "counting_seconds": counting.cpu,
        "assembling_seconds": assembling.cpu,
        "ratio": 1 + assembling.cpu / counting.cpu,
        "target": None if quick else _ASSEMBLY_TARGET,
        "command_seconds": process.cpu,
        "peak_mb": process.peak_mb,
    }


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
