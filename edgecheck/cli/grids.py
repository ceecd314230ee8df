"""`edgecheck grid`, `edgecheck box` and `edgecheck layout`."""

import json
import sys
from dataclasses import asdict

import click

from edgecheck.box import BOX_CAUTION, Scenario, box_scenarios
from edgecheck.cli.options import NumbersCommand, count_value, json_option
from edgecheck.cli.show import print_table, say
from edgecheck.errors import EdgecheckError
from edgecheck.failures import FINDING
from edgecheck.formula import grid_counts
from edgecheck.layout import check_layout, describe
from edgecheck.reading import MODEL_LIMITS, Pile, Reading
from edgecheck.typed import parse_grid, parse_size
from edgecheck.words import plural, signed

_FAULTS_SHOWN = 50
_SMALLEST_PIECE_MM = 5


@click.command(cls=NumbersCommand)
@click.argument("size", metavar="COLUMNSxROWS", nargs=-1, required=True)
@click.option("--counted", metavar="N", callback=count_value, help="Pieces in your border pile, corners included.")
@click.option("--mark", metavar="N", default="0", callback=count_value, help="Review a gap above N pieces.")
@json_option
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
        gap = f"Counted {counted:,}: gap {signed(pile.gap)}"
        lines += [f"{gap}, {verdict}" if pile.gap else gap, pile.advice]
    if as_json:
        click.echo(json.dumps(facts))
    else:
        say(*lines, "", MODEL_LIMITS)
    sys.exit(FINDING if facts.get("review") else 0)


@click.command(cls=NumbersCommand)
@click.argument("total", metavar="N", callback=count_value)
@click.option("--size", metavar="WxH", help="The finished size on the box: 700x500, 70x50cm or 27x20in.")
@click.option("--counted", metavar="K", callback=count_value, help="Pieces in your border pile, corners included.")
@json_option
def box(total: int, size: str | None, counted: int | None, as_json: bool) -> None:
    """List the grids that a box labeled N pieces may hold, and a pile's gap for each."""
    size_mm = None if size is None else parse_size(size)
    scenarios = box_scenarios(total, size_mm)
    if not scenarios:
        fix = "check --size, or leave it out" if size else "count the pieces along two sides"
        raise EdgecheckError(f"no grid of about {plural(total, 'piece')} has near-square pieces; {fix}")
    if size_mm and scenarios[0].piece_mm and (side := max(scenarios[0].piece_mm)) < _SMALLEST_PIECE_MM:
        typed = "{:g}x{:g}".format(*size_mm)
        click.echo(f"Note: pieces would be only {side:g} mm across. Did you mean {typed}cm or {typed}in?", err=True)
    if counted is not None and counted > max(scenario.total for scenario in scenarios):
        raise EdgecheckError(f"the count {counted:,} is above all the pieces in a box of {total:,}; recheck both")
    if as_json:
        listed = [asdict(scenario) for scenario in scenarios]
        facts: dict[str, object] = {"box_total": total, "size_mm": size_mm, "scenarios": listed, "note": BOX_CAUTION}
        if counted is not None:
            gaps = [scenario.gap(counted) for scenario in scenarios]
            listed = [entry | {"gap": gap} for entry, gap in zip(listed, gaps, strict=True)]
            facts |= {"scenarios": listed, "counted": counted, "gap_range": [min(gaps), max(gaps)]}
        click.echo(json.dumps(facts))
        return
    rows = [_scenario_row(scenario, total, counted) for scenario in scenarios]
    print_table(list(rows[0]), [list(row.values()) for row in rows])
    say("", BOX_CAUTION, *([] if size else ["The size on the box narrows the list: --size 70x50cm"]))
    least, most = (extreme(scenario.border for scenario in scenarios) for extreme in (min, max))
    borders = f"{least:,} to {plural(most, 'piece')}" if least < most else plural(most, "piece")
    say("", f"In the grids listed, the border is {borders}.")
    if counted is not None:
        say(*_gap_lines(scenarios, counted))


def _scenario_row(scenario: Scenario, box_total: int, counted: int | None) -> dict[str, str]:
    """One row of the table, by its headings."""
    row = {
        f"Box of {box_total:,}": scenario.label,
        "Grid": f"{scenario.columns}x{scenario.rows}",
        "Pieces": f"{scenario.total:,}",
        "Off by": signed(scenario.total - box_total) if scenario.total != box_total else "exact",
        "Border": f"{scenario.border:,}",
    }
    if counted is not None:
        row["Gap"] = signed(scenario.gap(counted))
    if scenario.piece_mm:
        row["Piece, mm"] = "{} x {}".format(*scenario.piece_mm)
    else:
        row["Shape"] = f"{scenario.columns / scenario.rows:.2f}"
    return row | {"Common": "yes" if scenario.is_common else ""}


def _gap_lines(scenarios: list[Scenario], counted: int) -> list[str]:
    def span(gaps: list[int]) -> str:
        return signed(gaps[0]) if min(gaps) == max(gaps) else f"{signed(min(gaps))} to {signed(max(gaps))}"

    gaps = [scenario.gap(counted) for scenario in scenarios]
    common = [scenario.gap(counted) for scenario in scenarios if scenario.is_common]
    among_common = f", and {span(common)} in the common grids" if 0 < len(common) < len(gaps) else ""
    if min(gaps) > 0:
        advice = "The pile is short for each of them. Look in the other piles first."
    elif max(gaps) < 0:
        advice = "The pile has an excess for each of them. Recheck the sorting or the box total."
    elif any(gaps):
        advice = "Whether the pile is short depends on the grid."
    else:
        advice = "The count matches."
    return [f"With {counted:,} counted, the gap is {span(gaps)}{among_common}.", advice]


@click.command()
@click.argument("puzzle", metavar="PUZZLE.json")
@click.option("--grid", "size", metavar="CxR", help="Compare with this grid, not the file's own.")
@json_option
def layout(puzzle: str, size: str | None, as_json: bool) -> None:
    """Recount a saved puzzle and compare it with the formula."""
    check = check_layout(puzzle, None if size is None else parse_grid(size))
    if as_json:
        click.echo(json.dumps(check.to_dict()))
    else:
        click.echo("\n  ".join([check.summary, *(fault.message for fault in check.faults[:_FAULTS_SHOWN])]))
        if len(check.faults) > _FAULTS_SHOWN:
            click.echo(f"  and {len(check.faults) - _FAULTS_SHOWN:,} more; --json lists them all")
    sys.exit(0 if check.ok else FINDING)
