"""`edgecheck scan`."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from edgecheck.cli.options import json_option
from edgecheck.cli.show import say
from edgecheck.errors import EdgecheckError
from edgecheck.failures import FINDING
from edgecheck.typed import parse_grid
from edgecheck.words import printable

if TYPE_CHECKING:
    from edgecheck.assembly import Assembly
    from edgecheck.scan import Scan

_FORMS: dict[str, Literal["jpeg", "png"]] = {".jpg": "jpeg", ".jpeg": "jpeg", ".png": "png"}
_TITLES = {"border": "Border", "total": "Total", "tabs": "Tabs against blanks"}


@click.command()
@click.argument("pictures", metavar="PICTURE...", nargs=-1, required=True)
@click.option("--grid", "size", metavar="CxR", help="The puzzle's grid. Without it, the counts suggest one.")
@click.option("--assemble", "assembles", is_flag=True, help="Put the pieces together, and name each hole.")
@click.option(
    "--piece", "pieces", metavar="N[=CLASS]", multiple=True, help="Count shape N: 12, 12=edge, 12=edge+interior."
)
@click.option("--not-piece", "others", metavar="N", multiple=True, help="Do not count shape N. Several: 3,7.")
@click.option(
    "-o", "--output", type=Path, metavar="FILE.jpg", help="Write the marked pictures, or with --assemble the map."
)
@click.option("--marked", type=Path, metavar="FILE.jpg", help="Write the marked pictures, also with --assemble.")
@json_option
def scan(
    pictures: tuple[str, ...],
    size: str | None,
    assembles: bool,
    pieces: tuple[str, ...],
    others: tuple[str, ...],
    output: Path | None,
    marked: Path | None,
    as_json: bool,
) -> None:
    """Count and class the pieces in photos or scans, and put them together.

    Lay the pieces face down and apart on a plain background that contrasts, such as a dark cloth. Show each
    piece in one picture only. A picture is JPEG, PNG, TIFF or HEIC.
    """
    from edgecheck.assembly import assemble
    from edgecheck.scan import scan_pictures
    from edgecheck.scan.settled import parse_settled
    from edgecheck.staging import Staging

    grid = None if size is None else parse_grid(size)
    said = parse_settled(pieces, others)
    paths = [path for path in (output, marked) if path]
    if any(path.suffix.lower() not in _FORMS for path in paths):
        raise EdgecheckError("end the name of the marked picture or the map with .jpg or .png")
    with Staging(pictures) as files:
        drafts = [files.file(path) for path in paths]
        result = scan_pictures(pictures, grid).with_settled(said)
        assembly = assemble(result) if assembles else None
        result = assembly.scan if assembly else result
        for note in result.notes:
            click.echo(f"Note: {note}", err=True)
        for path, draft in zip(paths, drafts, strict=True):
            draw = assembly.map_picture if assembly and path is output else result.marked_picture
            draft.write(draw(_FORMS[path.suffix.lower()]))
    for path in paths:
        click.echo(f"Wrote {printable(str(path))}", err=True)
    if as_json:
        click.echo(json.dumps((assembly or result).to_dict()))
    else:
        _show(result, assembly, is_marked=bool(marked or (output and not assembly)))
    is_undecided = result.doubtful or (result.skipped and not result.agrees)
    sys.exit(FINDING if is_undecided or result.differs else 0)


def _show(result: "Scan", assembly: "Assembly | None", is_marked: bool) -> None:
    click.echo(result.summary)
    for check in result.checks:
        click.echo(f"  {_TITLES[check.name]:<21}{check.status:<13}{check.message}")
    holes_say_it_better = assembly and assembly.grid and not result.doubtful
    if result.advice and not holes_say_it_better:
        say("", *result.advice)
    if result.scenarios and not assembly:
        say("To let the pieces show the grid and its holes, add --assemble.")
    if result.doubtful:
        number = next(shape.number for shape in result.shapes if shape.doubt)
        see = "" if is_marked else f"To see the marks, add {'--marked' if assembly else '-o'} marked.jpg. "
        say(f"{see}To settle a shape yourself, add --piece {number} or --not-piece {number}.")
    if assembly:
        say("", assembly.summary, *assembly.advice)
