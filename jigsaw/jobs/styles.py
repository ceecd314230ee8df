"""The catalog of connector styles, and its specimen sheet."""

from dataclasses import dataclass
from pathlib import Path

from jigsaw.cut.joints.styles import STYLES, style
from jigsaw.errors import JigsawError
from jigsaw.formats.specimens import specimen_sheet
from jigsaw.formats.staging import Staging
from jigsaw.jobs.make import make
from jigsaw.jobs.write import PathLike


@dataclass(frozen=True)
class Style:
    """A built-in style, with its default sizes as fractions of a cell."""

    name: str
    locks: bool
    description: str
    tab_size: float
    neck: float
    head: float
    concavity: float


def styles(sheet: PathLike | None = None) -> list[Style]:
    """The built-in styles. `sheet` names an SVG file to draw them in."""
    found = [
        Style(c.name, c.locks, c.description, *(round(size, 3) for size in (c.height, c.neck, c.head, c.concavity)))
        for c in map(style, STYLES)
    ]
    if sheet is not None:
        if Path(sheet).suffix.lower() != ".svg":
            raise JigsawError(f"the specimen sheet is an SVG: end {Path(sheet).name!r} in .svg")
        with Staging() as files:
            file = files.file(Path(sheet).expanduser())
            samples = [(s.name, s.description, make(grid=(3, 3), style=s.name, seed=11).puzzle) for s in found]
            file.write(specimen_sheet(samples).encode())
    return found
