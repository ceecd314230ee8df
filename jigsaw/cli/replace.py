import json
from typing import Any

import click

import jigsaw
from edgecheck.words import plural
from jigsaw.cli import flags
from jigsaw.cli.show import progress_bar, show_notes, show_rows
from jigsaw.options import Output


@click.command("replace", cls=flags.Grouped, tables=[Output], common=("thickness", "gap", "grow", "print"))
@click.argument("pictures", metavar="PICTURE...", nargs=-1, required=True, type=flags.FILE)
@click.option(
    "-o",
    "--output",
    "outputs",
    multiple=True,
    metavar="FILE",
    type=flags.FILE,
    help="A file to write: .svg .dxf .pdf .stl .3mf. Repeatable.",
)
@click.option("--face-down", is_flag=True, help="The pictures show backs. The new piece is still picture side up.")
@click.option("--dpi", metavar="N", help="The resolution of the scans, if they state none or a wrong one.")
@click.option("--size", metavar="WxH", help="The finished puzzle's size.")
@click.option("--grid", metavar="CxR", help="The puzzle's grid, if its loose pieces do not show it.")
@click.option("--hole", "holes", multiple=True, metavar="LETTER", help="Only this hole of the map. Repeatable.")
@click.option("--not-piece", "others", multiple=True, metavar="N", help="Leave out shape N of the marked picture.")
@click.option("--picture", metavar="FILE", type=flags.FILE, help="The picture on the box, for --print.")
@click.option("--kerf", metavar="MM", help="Width that the cutter removes (default 0).")
@flags.preset
@flags.as_json
def command(
    pictures: tuple[str, ...],
    outputs: tuple[str, ...],
    face_down: bool,
    dpi: str | None,
    size: str | None,
    grid: str | None,
    holes: tuple[str, ...],
    others: tuple[str, ...],
    picture: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Make the piece that a real puzzle lacks, at true size.

    The pictures show all the loose pieces, or the hole in the finished puzzle with plain paper under it. For the
    scale, lay a bank card in a photo, or use a scanner.
    """
    from edgecheck.scan.settled import parse_settled

    if not outputs and not options["print"]:
        raise click.UsageError("say what to write, such as -o lost.svg or -o lost.stl")
    settled = parse_settled((), others)
    with progress_bar():
        made = jigsaw.replace(
            pictures, face_down=face_down, dpi=dpi, size=size, grid=grid, holes=holes, picture=picture, settled=settled
        )
    written = made.write(*outputs, **options)
    notes = [*made.notes, *written.notes]
    show_notes(notes)
    if as_json:
        click.echo(json.dumps(made.to_dict() | {"notes": notes, "files": list(written.files)}))
        return
    click.secho(f"{plural(len(made.pieces), 'new piece')}, picture side up, measured by {made.scale}", bold=True)
    for piece in made.pieces:
        show_rows(f"hole {piece.label}", ["{:.1f} x {:.1f} mm, ".format(*piece.size_mm) + piece.description])
    show_rows("wrote", written.files)
