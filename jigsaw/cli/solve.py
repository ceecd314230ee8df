import json
from typing import Any

import click

import jigsaw
from jigsaw.cli import flags
from jigsaw.cli.show import progress_bar, show_notes, show_rows
from jigsaw.jobs.solve import DRAWN, LIMIT, SECONDS


@click.command("solve")
@click.argument("file", type=flags.FILE)
@flags.as_json
@flags.cut_file
@click.option("--fit-tolerance", metavar="MM", help="Sides that differ by no more fit (default as saved, or 0.3).")
@click.option("--limit", metavar="N", default=str(LIMIT), help=f"Stop counting past this many (default {LIMIT}).")
@click.option("--seconds", metavar="S", default=str(SECONDS), help=f"Stop after this long (default {SECONDS:g}).")
@flags.one_output("output", "FILE.svg", "Draw the assemblies.")
@click.option("--draw", metavar="N", default=str(DRAWN), help=f"Draw at most this many (default {DRAWN}).")
def command(file: str, as_json: bool, **options: Any) -> int:
    """Count the ways that a puzzle goes together by shape alone.

    \b
    jigsaw solve cut.svg -o assemblies.svg
    """
    with progress_bar():
        solution = jigsaw.solve(file, **options)
    show_notes(solution.notes)
    if as_json:
        click.echo(json.dumps(solution.to_dict()))
        return 0
    search = {
        None: "complete",
        "limit": f"stopped past {solution.limit:,}; raise --limit to count on",
        "time": f"stopped after {solution.seconds:g} s; raise --seconds to count on",
        "shape": "not complete: the solver cannot follow these shapes, so there may be more",
    }[solution.stopped_by]
    click.secho(solution.summary, bold=True)
    if solution.assemblies > 1:
        count = f"{'' if solution.complete else 'at least '}{solution.distinct_assemblies:,}"
        show_rows("distinct", [f"{count}, not counting swaps of congruent pieces or turns of symmetric ones"])
    show_rows("pieces", [f"{solution.pieces:,}, fitted within {solution.fit_tolerance_mm:g} mm"])
    show_rows("search", [search])
    show_rows("wrote", solution.files)
    return 0
