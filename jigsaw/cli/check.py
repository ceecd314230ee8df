import json
from collections import Counter
from dataclasses import replace
from typing import Any

import click

import jigsaw
from edgecheck.failures import FINDING
from edgecheck.words import plural
from jigsaw.cli import flags
from jigsaw.cli.show import progress_bar, show_notes, show_report, show_rows
from jigsaw.verify.classify import SILHOUETTES
from jigsaw.verify.meshes import MeshReport
from jigsaw.verify.report import Report

_MOST_FAULTS, _MOST_PATTERNS = 12, 24  # that are listed


@click.command("check")
@click.argument("file", type=flags.FILE)
@flags.as_json
@flags.one_output("output", "MARKED.svg", "Draw the puzzle with each fault marked.")
@flags.min_wall
@flags.kerf
@flags.cut_file
@click.option(
    "--fit-tolerance", metavar="MM", help="Joints that differ by no more are a false fit (default as saved, or 0.3)."
)
def command(file: str, as_json: bool, **options: Any) -> int:
    """Inspect anyone's cut file or mesh, or a saved puzzle.

    It reads SVG, DXF, STL, GLB, OBJ and 3MF, and exits 1 if the puzzle is not sound.

    \b
    jigsaw check theirs.svg --min-wall 2 --kerf 0.2 -o marked.svg
    """
    with progress_bar():
        verdict = jigsaw.check(file, **options)
    report = verdict.report
    show_notes(report.notes)
    if as_json:
        click.echo(json.dumps(verdict.to_dict()))
    elif isinstance(report, Report):
        show_report(replace(report, notes=(), files=()), as_json=False)
        show_rows("shapes", _silhouettes(report.silhouettes or {}))
        show_rows("wrote", list(report.files))
    else:
        _show_meshes(report)
    return 0 if verdict.sound else FINDING


def _silhouettes(counts: dict[str, int]) -> list[str]:
    listed = Counter(counts).most_common()
    width = len(f"{listed[0][1]:,}") if listed else 0
    lines = [f"{count:>{width},} {pattern}  {_in_words(pattern)}" for pattern, count in listed[:_MOST_PATTERNS]]
    rest = listed[_MOST_PATTERNS:]
    if rest:
        lines.append(f"{sum(count for _, count in rest):,} in {len(rest):,} other patterns: see --json")
    return lines


def _in_words(pattern: str) -> str:
    names = {"F": "outer side", "T": "tab", "B": "blank", "P": "plain side"}
    counts = {name: pattern.count(letter) for letter, name in names.items()}
    return SILHOUETTES.get(pattern) or ", ".join(plural(n, name) for name, n in counts.items() if n)


def _show_meshes(report: MeshReport) -> None:
    click.secho(f"{plural(report.pieces, 'piece')}: {report.solids:,} solid, {len(report.faults):,} faulty", bold=True)
    size = " x ".join(f"{side:,.7g}" for side in (*report.size_mm, report.thickness_mm))
    show_rows("mesh", [f"{size} mm, {report.triangles:,} triangles, {report.volume_mm3 / 1000:,.2f} cm3"])
    faults = [f"{name}: {fault}" for name, fault in report.faults.items()]
    more = [f"and {len(faults) - _MOST_FAULTS:,} more: see --json"] if len(faults) > _MOST_FAULTS else []
    if faults:
        show_rows("NOT SOUND", faults[:_MOST_FAULTS] + more)
    else:
        show_rows("sound", ["every piece is closed, consistently wound and right side out"])
