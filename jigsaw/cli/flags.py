"""Command-line flags, made from the tables of options. Values stay text: the library parses them."""

from collections.abc import Callable, Iterable
from typing import Any

import click

from jigsaw.options import PRESETS, specs
from jigsaw.options.table import flag

_FIRST_GROUPS = ("options", "layout", "connectors", "guarantees", "craft", "solids", "output")


class Grouped(click.Command):
    """A command that takes the options of some tables, and lists them by group."""

    def __init__(self, *arguments: Any, tables: Iterable[type], only: Iterable[str] = (), **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self._groups: dict[str, str] = {}
        for table in tables:
            for name, spec in specs(table).items():
                if only and name not in only:
                    continue
                shown = spec.default not in (None, (), False)
                default = f"{spec.default:g}" if isinstance(spec.default, float) else spec.default
                text = f"{spec.help.removesuffix('.')} (default {default})." if shown else spec.help
                kind: dict[str, Any] = {"metavar": spec.metavar, "multiple": spec.repeatable}
                kind = kind if spec.metavar else {"is_flag": True, "default": None}
                self.params.append(click.Option([flag(name), name], help=text, **kind))
                self._groups[name] = spec.group

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {title: [] for title in _FIRST_GROUPS}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                sections.setdefault(self._groups.get(parameter.name or "", "options"), []).append(record)
        for title, records in sections.items():
            if records:
                with formatter.section(title.capitalize()):
                    formatter.write_dl(records)


def one_output(name: str, metavar: str, help: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """An -o that is refused a second time, since other commands would write both."""

    def only(_: click.Context, __: click.Parameter, paths: tuple[str, ...]) -> str | None:
        if len(paths) > 1:
            raise click.UsageError("this command writes one file: give -o once")
        return paths[0] if paths else None

    return click.option("-o", "--output", name, multiple=True, callback=only, metavar=metavar, help=help)


def cut_file(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options that say how to read an SVG or DXF."""
    for name, metavar, text in (
        ("--cut-layer", "NAME", "Only lines on this layer or in this group are cuts. Repeatable."),
        ("--cut-color", "COLOR", "Only lines of this color are cuts: a name, or #rrggbb. Repeatable."),
    ):
        command = click.option(name, multiple=True, metavar=metavar, help=text)(command)
    return click.option("--size", metavar="WxH", help="The true size of the puzzle in a cut file.")(command)


outputs = click.option(
    "-o",
    "--output",
    "outputs",
    multiple=True,
    metavar="FILE",
    help="A file to write; its suffix picks the format. Repeatable.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")
preset = click.option(
    "--preset",
    multiple=True,
    metavar="|".join(PRESETS),
    help="Settings for one use; an explicit option wins. Repeatable.",
)
min_wall = click.option("--min-wall", metavar="MM", help="Least wall allowed (default as saved, or a tenth of a cell).")
kerf = click.option("--kerf", metavar="MM", help="Width that the cutter removes (default as saved, or 0).")
timings = click.option("--timings", is_flag=True, help="Show the time of each stage, and peak memory.")
