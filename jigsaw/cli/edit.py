from typing import Any

import click

import jigsaw
from jigsaw.cli import flags
from jigsaw.cli.show import progress_bar, show_notes, show_report
from jigsaw.options import Output

_CHANGES = {
    "redraw": ("A:B", "Give the joint between these two pieces another shape."),
    "flip": ("A:B", "Turn its tab the other way."),
    "merge": ("A:B", "Make the two pieces one, with the id A."),
    "split": ("ID", "Make this piece two."),
    "whimsy": ("NAME|FILE", "Add a whimsy, named and placed as for make."),
    "move": ("ID@X,Y[,SIZE[,ANGLE]]", "Move this whimsy."),
    "remove": ("ID", "Take this whimsy out."),
    "inscribe": ("TEXT@X,Y[,SIZE]", "Add words to engrave, as for make."),
    "reword": ("OLD=NEW[@X,Y[,SIZE]]", "Change an inscription, named by its words or its number from 1."),
    "erase": ("TEXT|N", "Take an inscription away."),
}


class _InOrder(flags.Grouped):
    """Notes the order of the changes, which click would otherwise sort by option."""

    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.params[1:1] = [
            click.Option([f"--{name}"], multiple=True, metavar=metavar, help=text)
            for name, (metavar, text) in _CHANGES.items()
        ]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        ctx.meta["changes"] = [parameter.name for parameter in given if parameter.name in _CHANGES]
        return super().parse_args(ctx, args)


@click.command("edit", cls=_InOrder, tables=[Output], common=("ids",))
@click.argument("file", type=flags.FILE)
@flags.outputs
@click.option("--font", metavar="FILE", help="A TTF or OTF font for new words (default as saved).")
@flags.preset
@flags.as_json
def command(file: str, outputs: tuple[str, ...], font: str | None, as_json: bool, **options: Any) -> None:
    """Change a few cuts of a saved puzzle, and keep the rest.

    Changes are made in the order given.

    \b
    jigsaw edit puzzle.json --ids -o ids.png
    jigsaw edit puzzle.json --redraw 3:4 --whimsy cat@80,60 -o edited.json -o cut.svg
    """
    values = {name: iter(options.pop(name)) for name in _CHANGES}
    changes = [(name, next(values[name])) for name in click.get_current_context().meta["changes"]]
    with progress_bar() as progress:
        report = jigsaw.edit(file, *changes, font=font).write(*outputs, progress=progress, **options)
    show_report(report, as_json)
    if not (report.files or as_json):
        show_notes(["Nothing was written. Add -o edited.json, or any other format."])
