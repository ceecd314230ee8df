"""The `edgecheck` commands: parse, call, show. Each imports only what it needs."""

import io
import json
import os
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from edgecheck.errors import EdgecheckError
from edgecheck.formula import grid_counts
from edgecheck.layout import check_layout, describe
from edgecheck.reading import MODEL_LIMITS, Pile, Reading
from edgecheck.typed import parse_count, parse_grid, parse_size
from edgecheck.words import plural, printable, signed

_SUFFIXES = {".txt": "text", ".json": "json", ".csv": "csv", ".html": "html", ".htm": "html"}
_FAULTS_SHOWN = 50
_SMALLEST_PIECE_MM = 5
_json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
_NEGATIVE_ARGUMENTS = {"ignore_unknown_options": True}  # so -3x5 gets our message, not "no such option"


class _Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # Noted here, since a bad argument stops the command before it learns of the flag.
        ctx.meta["edgecheck.json"] = "--json" in args
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # a label may not fit the console's encoding
        try:
            return super().invoke(ctx)
        except EdgecheckError as error:
            lines = [str(problem) for problem in error.problems]
            if len(lines) > 1:
                lines.insert(0, f"{len(lines):,} problems, so nothing was summed:")
        except click.UsageError as error:
            lines = [printable(error.format_message())]
        except BrokenPipeError:
            raise
        except OSError as error:
            lines = [f"cannot write the output: {error.strerror}"]
            sys.stdout = io.StringIO()  # or Python would try the same write again as it exits
        click.echo("Error: " + "\n  ".join(lines), err=True)
        if ctx.meta["edgecheck.json"]:
            click.echo(json.dumps({"error": "\n".join(lines)}))
        ctx.exit(2)


def _count(_: click.Context, parameter: click.Parameter, text: str | None) -> int | None:
    try:
        return None if text is None else parse_count(text)
    except EdgecheckError as error:
        raise EdgecheckError(f"{parameter.opts[0]}: {error}") from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="jigsawkit")
def main() -> None:
    """Check a jigsaw's sorted border pile against its grid.

    Exit 0: all agrees. Exit 1: something is up for review. Exit 2: bad input.
    """


@main.command()
@click.argument("file", required=False)
@click.option("--mark", metavar="N", callback=_count, help="Review gaps above N pieces. [default: the file's, or 0]")
@click.option("--format", "form", type=click.Choice(["text", "json", "csv", "html"], case_sensitive=False))
@_json_option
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
    from edgecheck.files import write_whole
    from edgecheck.history import save as save_summary
    from edgecheck.read import read_piles

    if as_json and form not in (None, "json"):
        raise EdgecheckError(f"--json and --format {form} ask for different things; give one")
    form = "json" if as_json else form
    forms = {output: _output_form(output, form, file) for output in outputs}
    if file is None and sys.stdin.isatty():
        raise EdgecheckError("give a file, or - to type rows; for one puzzle: edgecheck grid 30x20 --counted 92")
    source = sys.stdin.buffer if file is None or file == "-" else file
    reading = read_piles(source, mark=mark, sheet=sheet, set_aside=set_aside)
    for note in reading.notes:
        click.echo(f"Note: {note}", err=True)
    try:
        write_whole({output: _parts(reading, file_form) for output, file_form in forms.items()})
        for output in forms:
            click.echo(f"Wrote {printable(str(output))}", err=True)
        _print_reading(reading, form if form and (as_json or not outputs) else "text")
        click.get_current_context().meta["edgecheck.json"] = False  # its one object is out
    finally:  # neither a closed pipe nor a broken history may cost the other
        if save:
            save_summary(reading)
    sys.exit(int(reading.review_count > 0))


def _output_form(output: Path, form: str | None, file: str | None) -> str:
    if file and os.path.exists(file) and os.path.exists(output) and os.path.samefile(file, output):
        raise EdgecheckError("the output would replace the input file; give it another name")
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
        sys.stdout.writelines(text_parts(reading, _width(), color))
    else:
        sys.stdout.buffer.writelines(part.encode() for part in _parts(reading, form))
    sys.stdout.flush()


@main.command(context_settings=_NEGATIVE_ARGUMENTS)
@click.argument("size", metavar="COLUMNSxROWS", nargs=-1, required=True)
@click.option("--counted", metavar="N", callback=_count, help="Pieces in your border pile, corners included.")
@click.option("--mark", metavar="N", default="0", callback=_count, help="Review a gap above N pieces.")
@_json_option
def grid(size: tuple[str, ...], counted: int | None, mark: int, as_json: bool) -> None:
    """Count one grid's pieces, and check a pile against it."""
    columns, rows = parse_grid(" ".join(size))
    counts = grid_counts(columns, rows)
    facts = {"columns": columns, "rows": rows, **asdict(counts), "expected": counts.border}
    lines = [f"{columns}x{rows} has {describe(counts.corner, counts.edge, counts.interior)}"]
    lines.append(f"Shared cuts: {counts.shared_cuts:,}")
    if counted is not None:
        pile = Pile(f"{columns}x{rows}", columns, rows, counted)
        facts |= Reading((pile,), mark).row(pile) | {"mark": mark}
        verdict = "up for review" if facts["review"] else f"within the review mark of {mark:,}"
        lines += [
            f"Counted {counted:,}: gap {signed(pile.gap)}" + f", {verdict}" * bool(pile.gap),
            pile.advice,
        ]
    if as_json:
        click.echo(json.dumps(facts))
    else:
        _say(*lines, "", MODEL_LIMITS)
    sys.exit(int(facts.get("review", False)))


@main.command(context_settings=_NEGATIVE_ARGUMENTS)
@click.argument("total", metavar="N", callback=_count)
@click.option("--size", metavar="WxH", help="The finished size on the box: 700x500, 70x50cm or 27x20in.")
@_json_option
def box(total: int, size: str | None, as_json: bool) -> None:
    """List the grids that a box labeled N pieces may hold."""
    from edgecheck.box import BOX_CAUTION, box_scenarios

    size_mm = None if size is None else parse_size(size)
    scenarios = box_scenarios(total, size_mm)
    if not scenarios:
        fix = "check --size, or leave it out" if size else "count the pieces along two sides"
        raise EdgecheckError(f"no grid of about {plural(total, 'piece')} has near-square pieces; {fix}")
    if size_mm and scenarios[0].piece_mm and (side := max(scenarios[0].piece_mm)) < _SMALLEST_PIECE_MM:
        typed = "{:g}x{:g}".format(*size_mm)
        click.echo(f"Note: pieces would be only {side:g} mm across. Did you mean {typed}cm or {typed}in?", err=True)
    if as_json:
        listed = [asdict(scenario) for scenario in scenarios]
        click.echo(json.dumps({"box_total": total, "size_mm": size_mm, "scenarios": listed, "note": BOX_CAUTION}))
        return
    rows = [
        [
            scenario.label,
            f"{scenario.columns}x{scenario.rows}",
            f"{scenario.total:,}",
            signed(scenario.total - total) if scenario.total != total else "exact",
            f"{scenario.border:,}",
            "{} x {}".format(*scenario.piece_mm) if scenario.piece_mm else f"{scenario.columns / scenario.rows:.2f}",
        ]
        for scenario in scenarios
    ]
    _table([f"Box of {total:,}", "Grid", "Pieces", "Off by", "Border", "Piece, mm" if size else "Shape"], rows)
    least, most = (extreme(scenario.border for scenario in scenarios) for extreme in (min, max))
    borders = f"{least:,} to " * (least < most) + plural(most, "piece")
    _say("", BOX_CAUTION, *([] if size else ["The size on the box narrows the list: --size 70x50cm"]))
    _say("", f"In the grids listed, the border is {borders}.")


@main.command()
@click.argument("puzzle", metavar="PUZZLE.json")
@click.option("--grid", "size", metavar="CxR", help="Compare with this grid, not the file's own.")
@_json_option
def layout(puzzle: str, size: str | None, as_json: bool) -> None:
    """Recount a saved puzzle and compare it with the formula."""
    check = check_layout(puzzle, None if size is None else parse_grid(size))
    if as_json:
        click.echo(json.dumps(check.to_dict()))
    else:
        click.echo("\n  ".join([check.summary, *(fault.message for fault in check.faults[:_FAULTS_SHOWN])]))
        if len(check.faults) > _FAULTS_SHOWN:
            click.echo(f"  and {len(check.faults) - _FAULTS_SHOWN:,} more; --json lists them all")
    sys.exit(int(not check.ok))


@main.command()
@click.option("--clear", is_flag=True, help="Delete the saved summaries.")
@_json_option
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
                ", ".join(summary.labels) + ", ..." * (summary.puzzles > len(summary.labels)),
                summary.saved_at[:16].replace("T", " "),
                f"{summary.to_review:,} of {summary.puzzles:,}",
                f"{summary.mark:,}",
                f"{summary.total_discrepancy:,}",
            ]
            for summary in saved.summaries
        ]
        _table(["Puzzles", "Saved", "To review", "Mark", "Sum of gaps"], rows)


def _width() -> int:
    return max(30, min(shutil.get_terminal_size().columns, 110))


def _say(*paragraphs: str) -> None:
    click.echo("\n".join(textwrap.fill(paragraph, _width()) for paragraph in paragraphs))


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    from rich.box import SIMPLE_HEAD
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    numbers = [Column(heading, justify="right", no_wrap=True) for heading in headings[1:]]
    table = Table(Column(headings[0], overflow="fold"), *numbers, box=SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))  # Text is never read as markup
    Console().print(table)
