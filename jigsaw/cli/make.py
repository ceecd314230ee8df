import glob
import json
import os
from typing import Any

import click

import jigsaw
from edgecheck.failures import FAILED
from edgecheck.words import printable
from jigsaw.cli import flags
from jigsaw.cli.show import progress_bar, show_notes, show_report
from jigsaw.formats import FORMATS, PICTURES
from jigsaw.options import Output, Recipe

_COMMON = ("pieces", "size", "cut", "style", "outline", "whimsy", "whimsies", "keep", "seed", "print", "sheet")

_MOST_JOBS = 8
"""By default. Each job holds a band of the grid, some 400 MB."""


@click.command("make", cls=flags.Grouped, tables=[Recipe, Output], common=_COMMON)
@click.argument("picture", nargs=-1, type=flags.FILE)
@flags.outputs
@flags.preset
@flags.as_json
@flags.timings
def command(picture: tuple[str, ...], outputs: tuple[str, ...], as_json: bool, timings: bool, **options: Any) -> int:
    """Make a puzzle, prove it sound, and write it.

    \b
    jigsaw make photo.jpg --pieces 100 --size 28x20cm --preset laser -o cut.svg -o preview.png
    jigsaw make photo.jpg --pieces 150 --cut random --whimsies 6 --keep faces -o puzzle.json
    jigsaw make photo.jpg --pieces 48 -o gift.html
    jigsaw make puzzle.json --seed 2 -o another.svg
    jigsaw make photos/*.jpg --pieces 100 -o "out/{name}.svg"
    """
    picture = tuple(match for name in picture for match in _matches(name))
    for name in picture:
        if not os.path.exists(name) and name.lower().endswith(tuple(FORMATS.keys() - set(PICTURES))):
            raise click.UsageError(f"there is no file {name!r}: to write it, put -o before it")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    options["jobs"] = options["jobs"] or min(cores, _MOST_JOBS)
    if len(picture) > 1 or (picture and any("{name}" in str(value) for value in (*outputs, *options.values()))):
        return _make_each(picture, outputs, options, as_json, timings)
    with progress_bar() as progress:
        made = jigsaw.make(*picture, outputs=outputs, progress=progress, **options)
    show_report(made.report, as_json, timings)
    if not (made.report.files or as_json or made.report.crossings is None):
        show_notes(["Nothing was written. Add -o cut.svg, or any other format."])
    return 0


def _matches(name: str) -> list[str]:
    """The files that a wildcard names, since the shells of Windows leave that to us. Else the name itself."""
    # Brackets are no wildcards there, and are common in the names of folders.
    return [name] if os.path.exists(name) else sorted(glob.glob(name.replace("[", "[[]"))) or [name]


def _make_each(
    pictures: tuple[str, ...], outputs: tuple[str, ...], options: dict[str, Any], as_json: bool, timings: bool
) -> int:
    """Return the exit status, which is 2 if any picture failed."""
    from jigsaw.jobs.batch import outcomes

    done = []
    for outcome in outcomes(pictures, outputs, options):
        done.append(outcome)
        if outcome.report is None:
            click.echo(f"jigsaw: {printable(f'{outcome.picture}: {outcome.error}')}", err=True)
        elif not as_json:
            click.secho(printable(outcome.picture), underline=True)
            show_report(outcome.report, False, timings)
    failed = sum(outcome.report is None for outcome in done)
    if as_json:
        click.echo(json.dumps({"puzzles": [outcome.to_dict() for outcome in done], "failed": failed}))
    elif failed:
        click.echo(f"jigsaw: made {len(done) - failed} of {len(done)} puzzles", err=True)
    return FAILED if failed else 0
