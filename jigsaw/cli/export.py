from typing import Any

import click

import jigsaw
from jigsaw.cli import flags
from jigsaw.cli.show import progress_bar, show_export, show_report
from jigsaw.options import Output


@click.command("export", cls=flags.Grouped, tables=[Output], common=("print", "sheet", "layout", "ids"))
@click.argument("file", type=flags.FILE)
@flags.outputs
@click.option(
    "--piece",
    "pieces",
    multiple=True,
    metavar="ID",
    help="Only this piece: its id, which --ids shows, or on a plain grid COLUMN,ROW. Repeatable.",
)
@click.option("--picture", metavar="FILE", help="Use this picture instead of the saved one.")
@click.option("--force", is_flag=True, help="Write a puzzle that is not sound, with a warning.")
@flags.min_wall
@flags.kerf
@flags.cut_file
@flags.preset
@flags.as_json
def command(
    file: str,
    outputs: tuple[str, ...],
    pieces: tuple[str, ...],
    picture: str | None,
    force: bool,
    min_wall: str | None,
    kerf: str | None,
    size: str | None,
    cut_color: tuple[str, ...],
    cut_layer: tuple[str, ...],
    as_json: bool,
    **options: Any,
) -> None:
    """Write a saved puzzle or cut file again, or one lost piece.

    \b
    jigsaw export puzzle.json -o pieces.glb
    jigsaw export puzzle.json --ids -o ids.png
    jigsaw export puzzle.json --piece 17 -o lost.svg --print lost.pdf
    """
    with progress_bar() as progress:
        loaded = jigsaw.load(
            file, picture=picture, min_wall=min_wall, kerf=kerf, size=size, cut_color=cut_color, cut_layer=cut_layer
        )
        report = loaded.write(*outputs, pieces=pieces or None, progress=progress, force=force, **options)
    if not report.files:
        raise click.UsageError("say what to write, such as -o pieces.glb")
    if as_json:
        show_report(report, as_json)
    else:
        show_export(report, is_whole=not pieces)
