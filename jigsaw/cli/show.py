"""Reports and progress on a terminal. rich is slow to import, so it is loaded only when something is drawn."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from threading import Timer
from typing import TYPE_CHECKING

import click

from edgecheck.words import plural, printable

if TYPE_CHECKING:
    from jigsaw.verify.report import Report

_Row = tuple[str, str]  # a label and its text

_PATIENCE = 0.7  # seconds of work before a progress bar appears
_MOST_FILES = 8  # that are listed


def show_notes(notes: Iterable[str]) -> None:
    for note in notes:
        click.echo(f"note: {printable(note)}", err=True)


def show_rows(label: str, lines: Iterable[str]) -> None:
    for number, line in enumerate(lines):
        click.echo(f"  {'' if number else label:<11}{printable(line)}")


def show_report(report: Report, as_json: bool, timings: bool = False) -> None:
    show_notes(report.notes)
    if as_json:
        click.echo(json.dumps(report.to_dict() | ({"timings": report.timings} if timings else {})))
    else:
        click.secho(report.border_check, bold=True)
        _show_table(*_board_rows(report), *_fit_rows(report), *_design_rows(report), *_output_rows(report))
    if timings:
        _show_timings(report)


def show_export(report: Report, is_whole: bool) -> None:
    """Show what was written. The counts and the proof are those of the whole board, so single pieces go without."""
    show_notes(report.notes)
    if is_whole:
        click.secho(report.border_check, bold=True)
        _show_table(*_board_rows(report))
    _show_table(*_output_rows(report))


def _show_table(*rows: _Row) -> None:
    for label, text in rows:
        show_rows(label, [text])


def _count(number: int | None, noun: str) -> str:
    return f"{noun}s not measured" if number is None else plural(number, noun)


def _meters(mm: float) -> str:
    return f"{mm / 1000:,.2f} m"


def _duration(seconds: float) -> str:
    if seconds < 3599.5:
        return "{} min {} s".format(*divmod(round(seconds), 60))
    return "{} h {} min".format(*divmod(round(seconds / 60), 60))


def _has_tabs(report: Report) -> bool:
    """Whether most pieces have a tab or a blank."""
    patterns = (report.silhouettes or {}).items()
    return 2 * sum(count for pattern, count in patterns if {"T", "B"} & set(pattern)) > report.pieces


def _board_rows(report: Report) -> Iterator[_Row]:
    board = [f"{report.size_mm[0]:,.7g} x {report.size_mm[1]:,.7g} mm"]
    board += [f"grid {report.grid[0]}x{report.grid[1]}"] if report.grid else []
    yield "board", ", ".join(board + ([] if report.seed is None else [f"seed {report.seed}"]))
    if report.crossings is None:  # a huge grid, whose curves were not built
        return
    yield "sound" if report.sound else "NOT SOUND", ", ".join(_faults(report))
    kerf = f", after a kerf of {report.kerf_mm:g} mm" if report.kerf_mm else ""
    yield "walls", f"thinnest {report.thinnest_wall_mm:g} mm{kerf}; least allowed {report.min_wall_mm:g} mm"


def _faults(report: Report) -> Iterator[str]:
    yield _count(report.crossings, "crossing")
    yield _count(report.weak_pieces, "weak piece")
    # Such loose joints are the outlines of whimsies, or sides with no room for a tab. Their count would only alarm.
    are_harmless = report.loose_joints and report.unheld_pieces == 0 and _has_tabs(report)
    yield "every piece held" if are_harmless else _count(report.loose_joints, "loose joint")
    for count, noun in (
        (report.needles, "needle"),
        (report.unheld_pieces, "unheld piece"),
        (report.runts, "runt"),
        (report.tight_bends, "tight bend"),
    ):
        if count:
            yield plural(count, noun)
    if report.islands:
        yield f"{plural(report.islands, 'island')} not held"


def _fit_rows(report: Report) -> Iterator[_Row]:
    if report.crossings is None:
        return
    fits = _count(report.false_fits, "false fit")
    if report.false_fits is not None:
        fits += f" at {report.fit_tolerance_mm:g} mm"
    if (report.assemblies or 1) > 1 and report.fits == "unique":
        fits += ", all of them between the swappable pieces"
    yield "fits", f"{report.fits}: {fits}" if report.fits else fits


def _design_rows(report: Report) -> Iterator[_Row]:
    for label, figures in (("whimsies", report.whimsies), ("voids", report.voids)):
        if figures:
            yield label, ", ".join(figure["name"] for figure in figures)
    if report.regions:
        yield "regions", ", ".join(dict.fromkeys(each["name"] for each in report.regions))
    if report.inscriptions:
        yield "inscribed", ", ".join(f'"{words["text"]}"' for words in report.inscriptions)
    if report.color_line_share is not None:
        yield "color line", f"{report.color_line_share:.0%} of the picture's boundaries lie within 1 mm of a cut"
    if report.decoys is not None:
        yield "decoys", f"{_count(report.decoys, 'inner piece')} would fool a sort by flat sides"
    if report.assemblies is not None:
        picture = ", one of them with the right picture" if report.assemblies > 1 else ""
        yield "assemblies", f"{report.assemblies:,} by shape{picture}"


def _output_rows(report: Report) -> Iterator[_Row]:
    from jigsaw.formats.job import CUT

    is_cut = not report.files or report.cut_time_s or any(name.lower().endswith(CUT) for name in report.files)
    if report.cut_length_mm is not None and is_cut:
        twice = f", {_meters(report.double_cut_mm)} of it twice" if report.double_cut_mm else ""
        yield "cutting", f"{_meters(report.cut_length_mm)}{twice}, with {_meters(report.travel_mm or 0)} of travel"
    if report.score_length_mm:
        yield "scoring", _meters(report.score_length_mm)
    if report.cut_time_s is not None:
        yield "time", f"{_duration(report.cut_time_s)} at that feed rate"
    if report.thickness_mm is not None:
        gap = f"a gap of {report.gap_mm:g} mm" if report.gap_mm else "no gap"
        yield "solids", f"{report.thickness_mm:g} mm thick, with {gap}"
    if report.colors:
        yield "colors", ", ".join("{filament}: {color} ({share:.0%})".format(**each) for each in report.colors)
    if report.sheets is not None:
        yield "packed on", _count(report.sheets, "sheet" if is_cut else "plate")
    if report.files:
        more = len(report.files) - _MOST_FILES
        yield "wrote", ", ".join(report.files[:_MOST_FILES]) + (f" and {more:,} more" if more > 0 else "")


def _show_timings(report: Report) -> None:
    for stage, seconds in report.timings.items():
        click.echo(f"  {stage:<14}{seconds:9.3f} s {1e6 * seconds / report.pieces:9.2f} us a piece", err=True)
    if sys.platform != "win32":
        import resource

        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        click.echo(f"  {'peak memory':<14}{peak / 1e6:9.0f} MB", err=True)


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    """Draw a bar on a terminal if the work takes long. Yields a callback for the pieces done and the pieces in all.

    Until that is called, or if it never is, the bar shows only the time that has passed.
    """
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeElapsedColumn

    bar = Progress(
        "{task.description}",
        BarColumn(),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    task, timer = bar.add_task("working", total=None), Timer(_PATIENCE, bar.start)
    timer.start()
    try:
        yield lambda done, total: bar.update(task, completed=done, total=total, description=f"{total:,} pieces")
    finally:
        timer.cancel()
        timer.join()
        if bar.live.is_started:
            bar.stop()
