import json
from dataclasses import asdict

import click

import jigsaw
from jigsaw.cli import flags


@click.command("styles")
@flags.one_output("sheet", "SHEET.svg", "Draw the specimen sheet.")
@flags.as_json
def command(sheet: str | None, as_json: bool) -> None:
    """List the connector styles."""
    found = jigsaw.styles(sheet)
    if as_json:
        click.echo(json.dumps({"styles": [asdict(style) for style in found]}))
        return
    from rich.console import Console
    from rich.table import Table

    table = Table("style", "locks", "tab size", "neck", "head", "", box=None)
    for style in found:
        sizes = (f"{size:.2f}" for size in (style.tab_size, style.neck, style.head))
        table.add_row(style.name, "yes" if style.locks else "no", *sizes, style.description)
    Console().print(table)
