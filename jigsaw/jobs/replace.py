"""Make the pieces that a real puzzle lacks, from photos."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

import edgecheck
from edgecheck.typed import parse_grid
from edgecheck.words import listed, quoted
from jigsaw.errors import JigsawError
from jigsaw.formats.staging import Staging
from jigsaw.jobs.load import load
from jigsaw.jobs.source import Size
from jigsaw.jobs.spares import Spares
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
# Notes on the board that only holds the pieces.
_ABOUT_THE_STAND_IN = ("Wrote only", "This puzzle was made with no --kerf", "The pieces are cut apart")


@dataclass(frozen=True)
class Written:
    files: tuple[str, ...]
    notes: tuple[str, ...]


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

    def write(self, *outputs: PathLike, **options: Unpack[WriteOptions]) -> Written:
        """Write all of the files or none, with the options of `Jigsaw.write`. The pieces lie side by side."""
        given: dict[str, Any] = dict(options)
        patch = given.get("print")
        if patch and not self.picture:
            raise JigsawError("--print needs the picture on the box: give it with --picture", "picture")
        for path in outputs:
            if Path(path).suffix.lower() not in _SUFFIXES:
                raise JigsawError(
                    f"a new piece cannot be {quoted(Path(path).name)}: write one of {' '.join(_SUFFIXES)}"
                )
        is_open = any(len(places) > 1 for places in self.places)
        with Staging([*self.inputs, *map(Path, outputs)]) as files:
            notes: list[str] = []
            if patch and self.picture and is_open:
                everyway = [
                    (piece, place) for piece, places in zip(self.pieces, self.places, strict=True) for place in places
                ]
                spares = Spares.of([piece.outline for piece, _ in everyway])
                made = load(spares.puzzle, picture=spares.painted(self.picture, [place for _, place in everyway]))
                paper = {name: given.pop(name) for name in ("print", "page", "print_bleed") if name in given}
                del paper["print"]
                files.file(Path(patch).expanduser()).write(
                    made.to_bytes("print", pieces=spares.ids, force=True, **paper)
                )
                notes.append(
                    "The photos do not show which way up the picture goes, so the print has a patch for each way."
                )
            written = self._write(outputs, given, not is_open) if outputs or given.get("print") else Written((), ())
        return Written((*written.files, *map(str, files.written)), (*written.notes, *notes))

    def to_bytes(self, format: str, **options: Any) -> bytes:
        """The contents of one file, such as "svg", "stl" or "print"."""
        with TemporaryDirectory() as folder:
            path = Path(folder, "lost.pdf" if format == "print" else f"lost.{format}")
            self.write(**{"print": path, **options}) if format == "print" else self.write(path, **options)
            return path.read_bytes()

    def _write(self, outputs: Iterable[PathLike], options: dict[str, Any], has_art: bool) -> Written:
        spares = Spares.of([piece.outline for piece in self.pieces])
        art = spares.painted(self.picture, [places[0] for places in self.places]) if self.picture and has_art else None
        options = {name: value for name, value in options.items() if value is not None}
        options.setdefault("layout", "sheets" if "sheet" in options else "exploded")  # so that a kerf is made up for
        # The hole dictates the shape, so a thin wall is pointed out, and refused only if a limit was asked for.
        options.setdefault("force", options.get("min_wall") is None)
        report = load(spares.puzzle, picture=art).write(*outputs, pieces=spares.ids, **options)
        return Written(
            tuple(report.files), tuple(note for note in report.notes if not note.startswith(_ABOUT_THE_STAND_IN))
        )

    def to_dict(self) -> dict[str, Any]:
        return {"pieces": [piece.to_dict() for piece in self.pieces], "scale": self.scale, "notes": list(self.notes)}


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
    if isinstance(pictures, Iterator):
        pictures = list(pictures)
    try:
        found = edgecheck.missing_pieces(
            pictures,
            face_down=face_down,
            dpi=None if dpi is None else parsed("dpi", _resolution, dpi),
            size_mm=None if size is None else parsed("size", parse_size(10, 20_000), size),
            grid=parse_grid(grid) if isinstance(grid, str) else grid,
            settled=settled,
        )
    except edgecheck.EdgecheckError as error:
        raise JigsawError(str(error)) from None
    pieces = _picked(found.pieces, holes)
    sources = (
        pictures.values()
        if isinstance(pictures, Mapping)
        else pictures
        if isinstance(pictures, list | tuple)
        else [pictures]
    )
    inputs = tuple(Path(source) for source in (*sources, picture) if isinstance(source, str | os.PathLike))
    if picture is None:
        return Replacement(pieces, found.scale, found.notes, inputs=inputs)
    from jigsaw.inputs.picture import load_picture

    image = load_picture(Path(picture) if isinstance(picture, os.PathLike) else picture).convert("RGB")
    views = {id(piece.view): piece for piece in pieces}  # pieces of one picture lie in the box's picture alike
    places = {view: piece.places_in(np.asarray(image)) for view, piece in views.items()}
    if not all(places.values()):
        raise JigsawError(
            "the hole's place in the box's picture is not known. Take the photo picture side up with more of the "
            "puzzle in it, or show the whole puzzle and give its --size",
            "picture",
        )
    return Replacement(
        pieces, found.scale, found.notes, image, tuple(places[id(piece.view)] for piece in pieces), inputs
    )


def _resolution(value: Any) -> float:
    try:
        dpi = float(str(value).lower().removesuffix("dpi"))
    except ValueError:
        dpi = math.nan
    if not 10 <= dpi <= 20_000:
        raise ValueError("must be a number from 10 to 20,000, such as 300")
    return dpi


def _picked(
    pieces: tuple[edgecheck.MissingPiece, ...], holes: Iterable[str] | None
) -> tuple[edgecheck.MissingPiece, ...]:
    wanted = set(re.findall(r"[^\s,]+", ",".join([holes] if isinstance(holes, str) else holes or ()).upper()))
    labels = [piece.label for piece in pieces]
    if unknown := sorted(wanted - set(labels)):
        raise JigsawError(f"no piece can be made for hole {quoted(unknown[0])}: choose from {listed(labels)}", "hole")
    return tuple(piece for piece in pieces if piece.label in wanted or not wanted)
