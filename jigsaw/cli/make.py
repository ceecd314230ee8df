import os
from typing import Any

import click

import jigsaw
from jigsaw.cli import flags
from jigsaw.cli.show import progress_bar, show_report
from jigsaw.formats import FORMATS
from jigsaw.options import Output, Recipe


@click.command("make", cls=flags.Grouped, tables=[Recipe, Output])
@click.argument("picture", required=False)
@flags.outputs
@flags.preset
@flags.as_json
@flags.timings
def command(picture: str | None, as_json: bool, timings: bool, **options: Any) -> None:
    """Make a puzzle, prove it sound, and write it.

    \b
    jigsaw make photo.jpg --pieces 500 --size 50x35cm -o cut.svg -o preview.png -o puzzle.json
    """
    if picture and not os.path.exists(picture) and picture.lower().endswith(tuple(FORMATS.keys() - {".png"})):
        raise click.UsageError(f"{picture!r} is not a picture: to write it, put -o before it")
    with progress_bar() as progress:
        made = jigsaw.make(picture, progress=progress, **options)
    show_report(made.report, as_json, timings)
    if not (made.report.files or as_json or made.report.crossings is None):
        click.echo("note: Nothing was written. Add -o cut.svg, or any other format.", err=True)
