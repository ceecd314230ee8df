"""Make the pieces that a real puzzle lacks, from photos."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

import edgecheck
from edgecheck.missing.result import NoSuchHole
from edgecheck.scan import named_pictures
from edgecheck.typed import parse_grid
from edgecheck.words import quoted
from jigsaw.errors import JigsawError
from jigsaw.formats.staging import Staging
from jigsaw.jobs.source import Size
from jigsaw.jobs.spares import Spares
from jigsaw.options import given_options, preset_options
from jigsaw.options.table import parsed
from jigsaw.options.values import size as parse_size

if TYPE_CHECKING:
    from PIL.Image import Image

    from edgecheck.scan.result import PictureSource, PieceKind
    from jigsaw.geometry.ragged import Floats
    from jigsaw.jobs.make import PictureLike
    from jigsaw.jobs.write import PathLike
    from jigsaw.options.typed import WriteOptions

_SUFFIXES = (".svg", ".dxf", ".pdf", ".stl", ".3mf", ".glb", ".obj")
_FOR_THE_PRINT = ("print", "page", "print_bleed")
_EVERY_WAY_UP = "The photos do not show which way up the picture goes, so the print has a patch for each way."


@dataclass(frozen=True)
class ReplacementFiles:
    """The files that were written, and what the user should know about them."""

    files: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Replacement:
    """New pieces for the holes of a real puzzle. `scale` says where their true size came from.

    `places` has, for each piece, the matrices from its mm to the box's `picture`: several if the way up is unknown.
    """

    pieces: tuple[edgecheck.MissingPiece, ...]
    scale: str
    notes: tuple[str, ...]
    picture: Image | None = None
    places: tuple[Sequence[Floats], ...] = ()
    inputs: tuple[Path, ...] = ()

    def write(self, *outputs: PathLike, **options: Unpack[WriteOptions]) -> ReplacementFiles:
        """Write all of the files or none, with the options of `Jigsaw.write`. The pieces lie side by side."""
        given = given_options(options)
        if "print" in given and not self.picture:
            raise JigsawError("--print needs the picture on the box: give it with --picture", "picture")
        for path in map(Path, outputs):
            if path.suffix.lower() not in _SUFFIXES:
                raise JigsawError(f"a new piece cannot be {quoted(path.name)}: write one of {' '.join(_SUFFIXES)}")
        if "print" not in given or self._knows_way_up:
            return self._write_pieces(outputs, given)
        # The print holds more patches than there are pieces, so it is a board of its own.
        paper = {name: given.pop(name) for name in _FOR_THE_PRINT if name in given}
        with Staging([*self.inputs, *map(Path, outputs)]) as files:
            files.file(Path(paper.pop("print")).expanduser()).write(self._patches_every_way_up(paper))
            cut = self._write_pieces(outputs, given) if outputs else ReplacementFiles()
        return ReplacementFiles((*cut.files, *map(str, files.written)), (*cut.notes, _EVERY_WAY_UP))

    def to_bytes(self, format: str, **options: Any) -> bytes:
        """The contents of one file, such as "svg", "stl" or "print"."""
        with TemporaryDirectory() as folder:
            if format == "print":
                self.write(print=(path := Path(folder, "art.pdf")), **options)
            else:
                self.write(path := Path(folder, f"lost.{format}"), **options)
            return path.read_bytes()

    def to_dict(self) -> dict[str, Any]:
        return {"pieces": [piece.to_dict() for piece in self.pieces], "scale": self.scale, "notes": list(self.notes)}

    @property
    def _knows_way_up(self) -> bool:
        return all(len(places) == 1 for places in self.places)

    def _write_pieces(self, outputs: Iterable[PathLike], options: dict[str, Any]) -> ReplacementFiles:
        spares = Spares.of([piece.outline for piece in self.pieces])
        art = None
        if self.picture and self._knows_way_up:
            art = spares.painted(self.picture, [place for (place,) in self.places])
        kerf = options.pop("kerf", preset_options(options.get("preset", ())).get("kerf", 0))
        min_wall, force = options.pop("min_wall", None), options.pop("force", False)
        board = spares.as_jigsaw(art, kerf, None if force else min_wall, self.inputs)
        options.setdefault("layout", "sheets" if "sheet" in options else "exploded")  # so that a kerf is made up for
        report = board.write(*outputs, **options)
        return ReplacementFiles(tuple(report.files), tuple(report.notes))

    def _patches_every_way_up(self, options: dict[str, Any]) -> bytes:
        assert self.picture, "write refuses a print with no picture"
        spares = Spares.of([piece.outline for piece, own in zip(self.pieces, self.places, strict=True) for _ in own])
        art = spares.painted(self.picture, [place for own in self.places for place in own])
        return spares.as_jigsaw(art).to_bytes("print", **options)


def replace(
    pictures: edgecheck.Assembly | PictureSource | Iterable[PictureSource] | Mapping[str, PictureSource],
    *,
    face_down: bool = False,
    dpi: float | str | None = None,
    size: Size = None,
    grid: tuple[int, int] | str | None = None,
    holes: Iterable[str] | None = None,
    picture: PictureLike | None = None,
    settled: Mapping[int, Sequence[PieceKind] | None] | None = None,
) -> Replacement:
    """Outline a piece for each hole, from pictures of all the loose pieces or of the hole in the finished puzzle.

    The true size comes from `dpi`, the finished puzzle's `size`, a bank card in a picture, or a scan's own
    resolution. `holes` picks some by their labels on the map. `picture` is the one on the box, for `print`.
    """
    named = {} if isinstance(pictures, edgecheck.Assembly) else dict(named_pictures(pictures))
    try:
        found = edgecheck.missing_pieces(
            pictures if isinstance(pictures, edgecheck.Assembly) else named,
            face_down=face_down,
            dpi=None if dpi is None else parsed("dpi", _resolution, dpi),
            size_mm=None if size is None else parsed("size", parse_size(10, 20_000), size),
            grid=parse_grid(grid) if isinstance(grid, str) else grid,
            settled=settled,
            holes=re.findall(r"[^\s,]+", holes if isinstance(holes, str) else ",".join(holes or ())),
        )
    except edgecheck.EdgecheckError as error:
        raise JigsawError(str(error), "hole" if isinstance(error, NoSuchHole) else None) from None
    pieces = found.pieces
    inputs = tuple(Path(source) for source in (*named.values(), picture) if isinstance(source, str | os.PathLike))
    if picture is None:
        return Replacement(pieces, found.scale, found.notes, inputs=inputs)
    from jigsaw.inputs.picture import load_picture

    image = load_picture(Path(picture) if isinstance(picture, os.PathLike) else picture).convert("RGB")
    one_of_each = {piece.view: piece for piece in pieces}  # pieces that share a view share its places
    places = {view: piece.places_in(np.asarray(image)) for view, piece in one_of_each.items()}
    if not all(places.values()):
        raise JigsawError(
            "the hole's place in the box's picture is not known. Take the photo picture side up with more of the "
            "puzzle in it, or show the whole puzzle and give its --size",
            "picture",
        )
    return Replacement(pieces, found.scale, found.notes, image, tuple(places[piece.view] for piece in pieces), inputs)


def _resolution(value: Any) -> float:
    try:
        dpi = float(str(value).lower().removesuffix("dpi"))
    except ValueError:
        dpi = math.nan
    if not 10 <= dpi <= 20_000:
        raise ValueError("must be a number from 10 to 20,000, such as 300")
    return dpi
