import json
from dataclasses import asdict
from typing import Any

import click

import jigsaw
from edgecheck.words import printable
from jigsaw.cli import flags
from jigsaw.jobs.coupon import OPTIONS
from jigsaw.options import Output, Recipe


@click.command("coupon", cls=flags.Grouped, tables=[Recipe, Output], only=OPTIONS)
@flags.outputs
@click.option("--least", metavar="MM", help="The first kerf or gap (default 0.05 and 0.1).")
@click.option("--most", metavar="MM", help="The last kerf or gap (default 0.3 and 0.35).")
@click.option("--steps", metavar="N", help="How many pairs of pieces (default 6).")
@flags.preset
@flags.as_json
def command(outputs: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Write test pieces, to find your kerf or your printer's gap.

    SVG, DXF and PDF get one joint at a range of kerfs, and STL and 3MF at a range of gaps.

    \b
    jigsaw coupon -o coupon.svg
    """
    made = jigsaw.coupon(*outputs, **options)
    if as_json:
        click.echo(json.dumps(asdict(made)))
        return
    for name, widths in (("kerf", made.kerfs_mm), ("gap", made.gaps_mm)):
        if widths:
            listed = ", ".join(f"{width:g}" for width in widths)
            click.echo(f"Pairs for a {name} of {listed} mm: give the one that fits best to --{name}.")
    click.echo(f"wrote {printable(', '.join(made.files))}")
