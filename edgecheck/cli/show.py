"""Paragraphs and tables that fit the terminal."""

import shutil
import textwrap
from collections.abc import Iterable, Sequence

import click

from edgecheck.words import printable


def text_width() -> int:
    return max(30, min(shutil.get_terminal_size().columns, 110))


def say(*paragraphs: str) -> None:
    click.echo("\n".join(textwrap.fill(paragraph, text_width()) for paragraph in paragraphs))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    from rich.box import SIMPLE_HEAD
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    numbers = [Column(heading, justify="right", no_wrap=True) for heading in headings[1:]]
    table = Table(Column(headings[0], overflow="fold"), *numbers, box=SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))  # Text is never read as markup
    console = Console()
    with console.capture() as captured:  # rich would exit with 1 on a closed pipe
        console.print(table)
    click.echo(captured.get(), nl=False)
