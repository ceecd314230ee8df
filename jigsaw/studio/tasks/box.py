"""A real box, from its photos: the count, the puzzle put together, and the piece for a hole."""

import base64
import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import shapely

import edgecheck
import jigsaw
from edgecheck.missing import shows_loose_pieces
from edgecheck.scan.result import DOUBTS, PieceKind, ScannedPicture
from edgecheck.typed import parse_grid
from edgecheck.words import printable
from jigsaw.errors import JigsawError
from jigsaw.options.table import parsed
from jigsaw.options.values import choice
from jigsaw.studio.uploads import SAMPLE, Upload, Uploads

MOST_PHOTOS = 40
FORMATS = ("svg", "dxf", "pdf", "stl", "3mf", "print")
SPARE_OPTIONS = ("hole", "format", "shown", "size", "dpi", "kerf", "thickness")

_SAID: dict[str, tuple[PieceKind, ...] | None] = {
    "piece": (),
    "two": ("piece", "piece"),
    "corner": ("corner",),
    "edge": ("edge",),
    "interior": ("interior",),
    "none": None,
}


@dataclass(frozen=True)
class RealBox:
    photos: tuple[Upload, ...]
    grid: str
    said: tuple[tuple[str, str], ...]  # a shape's id, and a key of _SAID


def read_box(body: dict[str, Any], uploads: Uploads) -> RealBox:
    """From {"photos": [key], "grid": text, "said": {a shape's id: what it is}}."""
    keys, said = body.get("photos"), body.get("said", {})
    if not isinstance(keys, list) or not 1 <= len(keys) <= MOST_PHOTOS:
        raise JigsawError(f"give from 1 to {MOST_PHOTOS} photos", "photos")
    if not isinstance(said, dict) or not all(isinstance(word, str) and word in _SAID for word in said.values()):
        raise JigsawError(f"a shape is one of: {', '.join(_SAID)}")
    if SAMPLE in keys:
        raise JigsawError("the sample shows no loose pieces", "photos")
    photos = tuple(uploads.get(str(key), "photos") for key in keys)
    return RealBox(photos, str(body.get("grid", "")).strip(), tuple(sorted(said.items())))


def count(box: RealBox) -> dict[str, Any]:
    """Return the verdict, and each picture with its address and its shapes."""
    return _described(box, _settled(box))


def assembled(box: RealBox) -> dict[str, Any]:
    """Return what `count` does, with all that putting the pieces together settles, and the `assembly`."""
    assembly = _assembly(box)
    described = {"summary": assembly.summary, "advice": assembly.advice, "placed": assembly.placed}
    if assembly.board:
        from edgecheck.assembly.drawing import draw_map

        drawn, data = draw_map(assembly, assembly.board), io.BytesIO()
        drawn.image.save(data, "JPEG", quality=88)
        described |= {
            "map": "data:image/jpeg;base64," + base64.b64encode(data.getvalue()).decode(),
            "size": drawn.image.size,
            "pieces": {number: _points(outline) for number, outline in drawn.pieces.items()},
            "holes": [
                {"label": hole.label, "description": hole.description, "points": _points(drawn.holes[hole.label])}
                for hole in assembly.holes
            ],
        }
    return _described(box, assembly.scan) | {"assembly": described}


def spare(box: RealBox, given: dict[str, str], picture: Upload | None, folder: Path) -> tuple[Path, dict[str, Any]]:
    """Write what `jigsaw replace` does. Return the file, and what the user should know about it."""
    kind = parsed("format", choice(*FORMATS), given["format"])
    made = jigsaw.replace(
        _loose_pieces(box) or _by_name(box.photos),
        face_down=parsed("shown", choice("backs", "fronts"), given["shown"]) == "backs",
        dpi=given["dpi"] or None,
        size=given["size"] or None,
        holes=given["hole"] or None,
        picture=picture.path if picture and kind == "print" else None,
    )
    path = folder / ("new-piece-print.pdf" if kind == "print" else f"new-piece.{kind}")
    options: dict[str, Any] = {name: given[name] for name in ("kerf", "thickness") if given[name]}
    written = made.write(print=path, **options) if kind == "print" else made.write(path, **options)
    sizes = ["Hole {}: {:.1f} x {:.1f} mm.".format(piece.label, *piece.size_mm) for piece in made.pieces]
    return path, {"notes": [f"Measured by {made.scale}.", *sizes[:6], *made.notes[:6], *written.notes[:6]]}


def _loose_pieces(box: RealBox) -> edgecheck.Assembly | None:
    try:
        assembly = _assembly(box)
    except JigsawError as error:
        if error.option != "photos":
            raise
        return None
    return assembly if shows_loose_pieces(assembly) else None


@contextmanager
def _blaming(field: str) -> Iterator[None]:
    try:
        yield
    except edgecheck.EdgecheckError as error:
        raise JigsawError(str(error), field) from None


def _by_name(photos: tuple[Upload, ...]) -> dict[str, Path]:
    named: dict[str, Path] = {}
    for number, photo in enumerate(photos, 1):
        named[f"{photo.name} ({number})" if photo.name in named else photo.name] = photo.path
    return named


@lru_cache(maxsize=2)
def _scanned(photos: tuple[Upload, ...]) -> tuple[edgecheck.Scan, list[tuple[Upload, int]]]:
    """Return the scan, and the upload and page of each of its pictures, whose previews are left for the page."""
    named = _by_name(photos)
    with _blaming("photos"):
        scan = edgecheck.scan_pictures(named)
    uploads = {printable(name): photo for name, photo in zip(named, photos, strict=True)}
    sources = []
    for picture in scan.pictures:
        name, _, page = (picture.name, "", "1") if picture.name in uploads else picture.name.rpartition(", page ")
        sources.append((uploads[name], int(page)))
    return scan, sources


def _ids(box: RealBox) -> list[list[str]]:
    """Return an id for each shape of each picture. Unlike its number, that stays when another photo is removed."""
    scan, sources = _scanned(box.photos)
    return [
        [f"{photo.key}:{page}:{index}" for index in range(len(picture.shapes))]
        for picture, (photo, page) in zip(scan.pictures, sources, strict=True)
    ]


def _settled(box: RealBox) -> edgecheck.Scan:
    scan = _scanned(box.photos)[0]
    with _blaming("grid"):
        grid = parse_grid(box.grid) if box.grid else None
    numbers = dict(zip(chain(*_ids(box)), (shape.number for shape in scan.shapes), strict=True))
    said = {numbers[name]: _SAID[word] for name, word in box.said if name in numbers}
    return replace(scan, given_grid=grid).with_settled(said)


@lru_cache(maxsize=2)
def _assembly(box: RealBox) -> edgecheck.Assembly:
    with _blaming("assembly"):
        return edgecheck.assemble(_settled(box))


def _described(box: RealBox, scan: edgecheck.Scan) -> dict[str, Any]:
    pictures = []
    for picture, (photo, page), ids in zip(scan.pictures, _scanned(box.photos)[1], _ids(box), strict=True):
        if not photo.preview_of(page).exists():
            photo.preview_of(page).write_bytes(picture.preview)
        pictures.append(_picture(picture, ids) | {"key": photo.key, "address": f"/pictures/{photo.key}?page={page}"})
    verdict = {name: value for name, value in scan.to_dict().items() if name != "pictures"}
    return verdict | {"differs": scan.differs, "pictures": pictures}


def _picture(picture: ScannedPicture, ids: list[str]) -> dict[str, Any]:
    shapes = [
        {"id": name, "number": shape.number, "kind": shape.kind, "center": shape.center, "most": shape.most}
        | {"doubt": shape.doubt and DOUBTS[shape.doubt][0], "points": _points(shape.outline)}
        for name, shape in zip(ids, picture.shapes, strict=True)
    ]
    return {"name": picture.name, "size": picture.size, "shapes": shapes}


def _points(outline: Any) -> str:
    """As an SVG polygon takes them."""
    simple = shapely.simplify(shapely.linestrings(outline), 1.0)
    return " ".join(map(str, np.rint(shapely.get_coordinates(simple)).astype(int).ravel().tolist()))
