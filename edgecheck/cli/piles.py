"""`edgecheck piles` and `edgecheck history`."""

import json
import sys
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path

import click

from edgecheck.cli.options import count_value, json_option
from edgecheck.cli.show import print_table, text_width
from edgecheck.errors import EdgecheckError
from edgecheck.failures import FINDING, OWES_JSON
from edgecheck.reading import Reading
from edgecheck.words import plural, printable

_SUFFIXES = {".txt": "text", ".json": "json", ".csv": "csv", ".html": "html", ".htm": "html"}


@click.command()
@click.argument("file", required=False)
@click.option(
    "--mark", metavar="N", callback=count_value, help="Review gaps above N pieces. [default: the file's, or 0]"
)
@click.option("--format", "form", type=click.Choice(["text", "json", "csv", "html"], case_sensitive=False))
@json_option
@click.option(
    "-o",
    "--output",
    "outputs",
    type=Path,
    multiple=True,
    metavar="FILE",
    help="Write a .txt, .json, .csv or .html file. Repeatable.",
)
@click.option("--sheet", metavar="NAME", help="The sheet to read, if a workbook has several tables.")
@click.option("--set-aside", is_flag=True, help="List rows with only a box total as not checked, and go on.")
@click.option("--save", is_flag=True, help="Keep the summary for `edgecheck history`.")
def piles(
    file: str | None,
    mark: int | None,
    form: str | None,
    as_json: bool,
    outputs: tuple[Path, ...],
    sheet: str | None,
    set_aside: bool,
    save: bool,
) -> None:
    """Check the piles in a file, or on standard input.

    FILE is text, CSV, Markdown, xlsx or JSON. A row gives the puzzle, its columns, its rows and the
    sorted border count, corners included:

        Harbor puzzle | 30 | 20 | 92
    """
    from edgecheck.history import save as save_summary
    from edgecheck.read import read_piles
    from edgecheck.staging import Staging

    if as_json and form not in (None, "json"):
        raise EdgecheckError(f"--json and --format {form} ask for different things; give one")
    form = "json" if as_json else form
    forms = {output: _output_form(output, form) for output in outputs}
    if file is None and sys.stdin.isatty():
        raise EdgecheckError("give a file, or - to type rows; for one puzzle: edgecheck grid 30x20 --counted 92")
    source = sys.stdin.buffer if file is None or file == "-" else file
    with ExitStack() as at_the_end:
        with Staging([source if isinstance(source, str) else "/dev/stdin"]) as files:
            opened = {output: files.file(output) for output in forms}
            reading = read_piles(source, mark=mark, sheet=sheet, set_aside=set_aside)
            if save:  # last, so that a broken history does not stop the result, and even if printing it fails
                at_the_end.callback(save_summary, reading)
            for note in reading.notes:
                click.echo(f"Note: {note}", err=True)
            for output, staged in opened.items():
                staged.writelines(part.encode() for part in _parts(reading, forms[output]))
        for output in forms:
            click.echo(f"Wrote {printable(str(output))}", err=True)
        _print_reading(reading, form if form and (as_json or not outputs) else "text")
        click.get_current_context().meta[OWES_JSON] = False  # its one object is out
    sys.exit(FINDING if reading.review_count else 0)


def _output_form(output: Path, form: str | None) -> str:
    if form := _SUFFIXES.get(output.suffix.lower(), form):
        return form
    raise EdgecheckError(f"end the output's name with one of {', '.join(_SUFFIXES)}, or give --format")


def _parts(reading: Reading, form: str) -> Iterable[str]:
    from edgecheck.write import json_text, spreadsheet, stubs, terminal

    if form == "text":
        return terminal.text_parts(reading)
    return {"json": json_text.json_parts, "csv": spreadsheet.csv_parts, "html": stubs.html_parts}[form](reading)


def _print_reading(reading: Reading, form: str) -> None:
    if form == "text":
        from rich.console import Console

        from edgecheck.write.terminal import text_parts

        console = Console()
        color = console.color_system is not None and not (console.no_color or console.legacy_windows)
        sys.stdout.writelines(text_parts(reading, text_width(), color))
    else:
        sys.stdout.buffer.writelines(part.encode() for part in _parts(reading, form))
    sys.stdout.flush()


@click.command()
@click.option("--clear", is_flag=True, help="Delete the saved summaries.")
@json_option
def history(clear: bool, as_json: bool) -> None:
    """Show the last five summaries kept by `piles --save`."""
    from edgecheck import history as store

    if clear:
        count = store.clear()
        click.echo(json.dumps({"cleared": count}) if as_json else f"Deleted {plural(count, 'saved reading')}.")
        return
    saved = store.load()
    for path in saved.unreadable:
        click.echo(f"Note: skipped {printable(str(path))}, which is damaged or from a later release.", err=True)
    if as_json:
        click.echo(json.dumps({"readings": [asdict(summary) for summary in saved.summaries]}))
    elif not saved.summaries:
        click.echo("No saved readings. `edgecheck piles FILE --save` keeps one.")
    else:
        rows = [
            [
                ", ".join([*summary.labels, "..."] if summary.puzzles > len(summary.labels) else summary.labels),
                summary.saved_at[:16].replace("T", " "),
                f"{summary.to_review:,} of {summary.puzzles:,}",
                f"{summary.mark:,}",
                f"{summary.total_discrepancy:,}",
            ]
            for summary in saved.summaries
        ]
        print_table(["Puzzles", "Saved", "To review", "Mark", "Sum of gaps"], rows)
