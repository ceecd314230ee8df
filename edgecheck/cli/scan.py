"""`edgecheck scan`."""

import json
import sys
from pathlib import Path
from typing import Literal

import click

from edgecheck.cli.options import json_option
from edgecheck.cli.show import say
from edgecheck.errors import EdgecheckError
from edgecheck.typed import parse_grid
from edgecheck.words import printable

_FORMS: dict[str, Literal["jpeg", "png"]] = {".jpg": "jpeg", ".jpeg": "jpeg", ".png": "png"}
_TITLES = {"border": "Border", "total": "Total", "tabs": "Tabs against blanks"}


@click.command()
@click.argument("pictures", metavar="PICTURE...", nargs=-1, required=True)
@click.option("--grid", "size", metavar="CxR", help="The puzzle's grid. Without it, the counts suggest one.")
@click.option(
    "--piece", "pieces", metavar="N[=CLASS]", multiple=True, help="Count shape N: 12, 12=edge, 12=edge+interior."
)
@click.option("--not-piece", "others", metavar="N", multiple=True, help="Do not count shape N. Several: 3,7.")
@click.option("-o", "--output", type=Path, metavar="MARKED.jpg", help="Write the pictures with each piece marked.")
@json_option
def scan(
    pictures: tuple[str, ...],
    size: str | None,
    pieces: tuple[str, ...],
    others: tuple[str, ...],
    output: Path | None,
    as_json: bool,
) -> None:
    """Count and class the pieces in photos or scans.

    Lay the pieces face down and apart on a plain background that contrasts, such as a dark cloth. Show each
    piece in one picture only. A picture is JPEG, PNG, TIFF or HEIC.
    """
    from edgecheck.scan import scan_pictures
    from edgecheck.scan.settled import parse_settled
    from edgecheck.staging import Staging

    grid = None if size is None else parse_grid(size)
    said = parse_settled(pieces, others)
    if output and output.suffix.lower() not in _FORMS:
        raise EdgecheckError("end the marked picture's name with .jpg or .png")
    with Staging(pictures) as files:
        marked = files.file(output) if output else None
        result = scan_pictures(pictures, grid)
        for number, kinds in said.items():
            result = result.with_piece(number, *kinds) if kinds is not None else result.without_piece(number)
        for note in result.notes:
            click.echo(f"Note: {note}", err=True)
        if output and marked:
            marked.write(result.marked_picture(_FORMS[output.suffix.lower()]))
    if output:
        click.echo(f"Wrote {printable(str(output))}", err=True)
    if as_json:
        click.echo(json.dumps(result.to_dict()))
    else:
        click.echo(result.summary)
        for check in result.checks:
            click.echo(f"  {_TITLES[check.name]:<21}{check.status:<13}{check.message}")
        if result.advice:
            say("", *result.advice)
        if result.doubtful:
            number = next(shape.number for shape in result.shapes if shape.doubt)
            see = "" if output else "To see the marks, add -o marked.jpg. "
            say(f"{see}To settle a shape yourself, add --piece {number} or --not-piece {number}.")
    is_open = result.doubtful or (result.skipped and not result.agrees)
    sys.exit(int(bool(is_open or result.differs)))
