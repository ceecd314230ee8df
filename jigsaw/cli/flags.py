"""Command-line flags, made from the tables of options. Values stay text: the library parses them."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import click

from jigsaw.options import PRESETS, specs
from jigsaw.options.table import Spec, flag

_TOPICS = (
    "layout",
    "connectors",
    "guarantees",
    "picture",
    "shapes",
    "tricks",
    "output",
    "laser",
    "paper",
    "solids",
    "game",
)
_HELP_COLUMN = 24


class _Text(click.types.StringParamType):
    """Text that the library parses. A shell may offer the names that it can be, and else files if it can be one."""

    def __init__(self, names: Callable[[], Iterable[str]] = tuple, takes_path: bool = False) -> None:
        self._names, self._takes_path = names, takes_path

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> list[Any]:
        from click.shell_completion import CompletionItem

        names = [CompletionItem(name) for name in self._names() if name.startswith(incomplete)]
        return [CompletionItem(incomplete, "file")] if self._takes_path and not names else names


FILE = _Text(takes_path=True)


def _names_for(option: str, spec: Spec) -> Iterable[str]:
    from jigsaw.cut.joints.styles import STYLES
    from jigsaw.cut.tilings import TILINGS
    from jigsaw.figures.load import OUTLINES, WHIMSIES

    known = {"cut": TILINGS, "style": STYLES, "outline": (*OUTLINES, "picture"), "whimsy": WHIMSIES, "void": WHIMSIES}
    return known.get(option) or [word for word in spec.metavar.split("|") if word.islower()]


class _UnderTopic(click.Option):
    """A command's own option that is listed with those of a topic, rather than in the short help."""

    def __init__(self, *arguments: Any, topic: str, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.topic = topic


class Grouped(click.Command):
    """A command that takes the options of some tables. With `common` ones, its help leaves the rest to --help-on."""

    def __init__(
        self,
        *arguments: Any,
        tables: Iterable[type],
        only: Iterable[str] = (),
        common: Iterable[str] | None = None,
        **settings: Any,
    ) -> None:
        super().__init__(*arguments, **settings)
        self._topics = {each.name or "": each.topic for each in self.params if isinstance(each, _UnderTopic)}
        self._common = None if common is None else list(common)
        for table in tables:
            for name, spec in specs(table).items():
                if not only or name in only:
                    self.params.append(_as_option(name, spec))
                    self._topics[name] = spec.group
        if common is not None:
            topics = [*(topic for topic in _TOPICS if topic in self._topics.values()), "all"]
            text = f"List the options for one topic: {', '.join(topics)}."
            asking: dict[str, Any] = {"callback": self._show_topic, "is_eager": True, "expose_value": False}
            self.params.append(
                click.Option(["--help-on"], type=click.Choice(topics), metavar="TOPIC", help=text, **asking)
            )

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        names = [each.name or "" for each in self.get_params(ctx) if isinstance(each, click.Option)]
        own = [name for name in names if name not in self._topics]
        self._write_section(ctx, formatter, "Options", [*(self._common or ()), *own])
        if self._common is None:
            self._write_topics(ctx, formatter, _TOPICS)

    def _show_topic(self, ctx: click.Context, _: click.Parameter, topic: str | None) -> None:
        if topic and not ctx.resilient_parsing:
            formatter = ctx.make_formatter()
            self._write_topics(ctx, formatter, _TOPICS if topic == "all" else [topic])
            click.echo(formatter.getvalue(), nl=False)
            ctx.exit()

    def _write_topics(self, ctx: click.Context, formatter: click.HelpFormatter, topics: Iterable[str]) -> None:
        for topic in topics:
            names = [name for name in self._topics if self._topics[name] == topic]
            self._write_section(ctx, formatter, topic.capitalize(), names)

    def _write_section(self, ctx: click.Context, formatter: click.HelpFormatter, title: str, names: list[str]) -> None:
        records = {parameter.name: parameter.get_help_record(ctx) for parameter in self.get_params(ctx)}
        if listed := [record for name in names if (record := records[name])]:
            with formatter.section(title):
                formatter.write_dl(listed, col_max=_HELP_COLUMN)


class _Switch(click.Option):
    """A flag whose --no- form, which only undoes a saved puzzle's option, is left out of the help."""

    def get_help_record(self, ctx: click.Context) -> tuple[str, str]:
        return self.opts[0], self.help or ""


def _as_option(name: str, spec: Spec) -> click.Option:
    default = f"{spec.default:g}" if isinstance(spec.default, float) else spec.default
    is_shown = spec.default not in (None, (), False) and name != "jobs"  # the command has its own default for jobs
    text = f"{spec.help.removesuffix('.')} (default {default})." if is_shown else spec.help
    if not spec.metavar:
        return _Switch([f"{flag(name)}/--no-{flag(name)[2:]}", name], help=text, default=None)
    kind = _Text(partial(_names_for, name, spec), spec.takes_path)
    return click.Option([flag(name), name], help=text, metavar=spec.metavar, multiple=spec.repeatable, type=kind)


def one_output(name: str, metavar: str, help: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """An -o that is refused a second time, since other commands would write both."""

    def only(_: click.Context, __: click.Parameter, paths: tuple[str, ...]) -> str | None:
        if len(paths) > 1:
            raise click.UsageError("this command writes one file: give -o once")
        return paths[0] if paths else None

    return click.option("-o", "--output", name, multiple=True, callback=only, type=FILE, metavar=metavar, help=help)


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
    type=FILE,
    help="A file to write: .svg .dxf .pdf .png .jpg .html .stl .3mf .glb .obj, or .json to save it. Repeatable.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")
preset = click.option(
    "--preset",
    multiple=True,
    metavar="NAME",
    type=_Text(PRESETS.keys),
    help=f"Settings for one use: {', '.join(PRESETS)}. An explicit option wins. Repeatable.",
)
min_wall = click.option("--min-wall", metavar="MM", help="Least wall allowed (default as saved, or a tenth of a cell).")
kerf = click.option("--kerf", metavar="MM", help="Width that the cutter removes (default as saved, or 0).")
timings = click.option(
    "--timings", cls=_UnderTopic, topic="output", is_flag=True, help="Show the time of each stage, and peak memory."
)
