"""Sprites packed on pages, each a PNG with its TexturePacker JSON hash.

The first JSON leads to all pages: by `meta.related_multi_packs` for PixiJS, and by `textures` for Phaser.
"""

import json
import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from jigsaw.errors import JigsawError
from jigsaw.formats.companions import earlier_json, plain_stem
from jigsaw.formats.cutouts import MARGIN, Cutouts, Pixels, canvas_size, save_png
from jigsaw.formats.job import Job, Writer
from jigsaw.geometry.ragged import Ints
from jigsaw.puzzle import Puzzle

_APP = "jigsawkit"


@dataclass(frozen=True, eq=False)
class _Page:
    pieces: Ints  # positions in the puzzle, ascending
    corners: Ints  # (N, 2) top left of each, margin included
    size: tuple[int, int]


def prepare(job: Job, target: Path) -> Writer:
    if target.suffix.lower() != ".json":
        raise JigsawError(f"--atlas names a JSON file, such as {target.stem or 'atlas'}.json", "atlas")
    canvas_size(job)
    stem = plain_stem(target)
    earlier = _earlier_pages(target, stem)
    first = job.files.file(target), job.files.companion(target.with_name(f"{stem}.png"), stem in earlier)

    def write(puzzle: Puzzle) -> None:
        cutouts = Cutouts(job, puzzle)
        sizes = cutouts.boxes[:, 2:] - cutouts.boxes[:, :2]
        _check_fit(job, int(sizes.max()), cutouts.size[0])
        pages = _pack(sizes + 2 * MARGIN, job.output.atlas_page)
        stems = [stem, *(f"{stem}-{number}" for number in range(2, len(pages) + 1))]
        pieces = cutouts.manifest()
        sheets = [_describe(page, name, pieces, sizes, cutouts.size) for page, name in zip(pages, stems, strict=True)]
        if len(pages) > 1:
            sheets[0]["meta"]["related_multi_packs"] = [f"{name}.json" for name in stems[1:]]
        sheets[0]["textures"] = [_for_phaser(sheet) for sheet in sheets]
        for page, name, sheet in zip(pages, stems, sheets, strict=True):
            paths = (target.with_name(name + suffix) for suffix in (".json", ".png"))
            text, image = first if page is pages[0] else (job.files.companion(path, name in earlier) for path in paths)
            with text, image:
                text.write(json.dumps(sheet, separators=(",", ":")).encode())
                save_png(_draw(page, cutouts), image)
        for name in set(earlier) - set(stems):
            job.files.remove(target.with_name(f"{name}.json"))
            job.files.remove(target.with_name(f"{name}.png"))

    return write


def _check_fit(job: Job, longest: int, canvas_width: int) -> None:
    side, bleed = job.output.atlas_page, job.output.sprite_bleed
    if longest + 2 * MARGIN > side:
        # Rounding out to whole pixels can add one at either end.
        width = canvas_width * (side - 2 * (MARGIN + bleed + 1)) // longest
        advice = f"--sprite-width {width} or less" if width > 0 else "a larger --atlas-page"
        raise JigsawError(
            f"a piece {longest:,} pixels long does not fit an atlas page of {side:,}: use {advice}, or more pieces",
            "sprite_width",
        )


def _pack(sizes: Ints, side: int) -> list[_Page]:
    """Shelves, tallest pieces first. A page that will not be full is made about square."""
    order = np.lexsort((-sizes[:, 0], -sizes[:, 1]))
    pages = []
    while len(order):
        widths, heights = sizes[order].T
        width = min(max(math.ceil(math.sqrt(1.1 * (widths @ heights))), int(widths.max())), side)
        corners = _shelve(widths, heights, width, side)
        if len(corners) < len(order):
            corners = _shelve(widths, heights, side, side)
        placed, order = order[: len(corners)], order[len(corners) :]
        # Compressed textures are made of blocks of four pixels.
        right, bottom = np.minimum(-(-(corners + sizes[placed]).max(axis=0) // 4) * 4, side).tolist()
        pages.append(_Page(np.sort(placed), corners[np.argsort(placed)], (right, bottom)))
    return pages


def _shelve(widths: Ints, heights: Ints, page_width: int, page_height: int) -> Ints:
    """The corners of as many as fit, in order."""
    ends = np.cumsum(widths)
    starts, shelves, first, y = ends - widths, [], 0, 0
    while first < len(widths) and y + heights[first] <= page_height:
        last = int(np.searchsorted(ends, starts[first] + page_width, side="right"))
        shelves.append(np.stack([starts[first:last] - starts[first], np.full(last - first, y)], axis=1))
        first, y = last, y + heights[first]
    return np.concatenate(shelves)


def _draw(page: _Page, cutouts: Cutouts) -> Pixels:
    pixels = np.zeros((page.size[1], page.size[0], 4), dtype=np.uint8)
    for (x, y), sprite in zip(page.corners.tolist(), cutouts.render(page.pieces), strict=True):
        pixels[y : y + sprite.shape[0], x : x + sprite.shape[1]] = sprite
    return pixels


def _describe(
    page: _Page, name: str, pieces: list[dict[str, Any]], sizes: Ints, canvas: tuple[int, int]
) -> dict[str, Any]:
    frames = {}
    for place, (x, y) in zip(page.pieces.tolist(), (page.corners + MARGIN).tolist(), strict=True):
        piece, (w, h) = dict(pieces[place]), sizes[place].tolist()
        # An anchor on a whole pixel keeps a solved piece sharp in an engine that rounds positions.
        anchor = {"x": round(w // 2 / w, 8), "y": round(h // 2 / h, 8)}
        frames[piece.pop("file")] = {
            "frame": {"x": x, "y": y, "w": w, "h": h},
            "rotated": False,
            "trimmed": False,
            "spriteSourceSize": {"x": 0, "y": 0, "w": w, "h": h},
            "sourceSize": {"w": w, "h": h},
            "anchor": anchor,
            "pivot": anchor,
            "solved": {"x": piece["x"] + w // 2, "y": piece["y"] + h // 2},
        } | piece
    meta = {
        "app": _APP,
        "version": "1",
        "image": f"{name}.png",
        "format": "RGBA8888",
        "size": dict(zip("wh", page.size, strict=True)),
        "scale": "1",
        "puzzle": dict(zip(("width", "height"), canvas, strict=True)),
    }
    return {"frames": frames, "meta": meta}


def _for_phaser(sheet: dict[str, Any]) -> dict[str, Any]:
    frames = [{"filename": name} | frame for name, frame in sheet["frames"].items()]
    return {key: sheet["meta"][key] for key in ("image", "format", "size")} | {"scale": 1, "frames": frames}


def _earlier_pages(target: Path, stem: str) -> list[str]:
    """The stems of the pages of the atlas that is about to be replaced. No other file is ever replaced or deleted."""
    meta = earlier_json(target).get("meta")
    if not (isinstance(meta, dict) and meta.get("app") == _APP and meta.get("image") == f"{stem}.png"):
        return []
    names, ours = meta.get("related_multi_packs"), re.compile(rf"{re.escape(stem)}-\d+\.json")
    return [stem, *(name[:-5] for name in (names if isinstance(names, list) else []) if ours.fullmatch(str(name)))]
