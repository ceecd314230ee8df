"""The `edgecheck` commands: parse, call, show. Each imports only what it needs."""

import click

from edgecheck.cli.grids import box, grid, layout
from edgecheck.cli.piles import history, piles
from edgecheck.cli.scan import scan
from edgecheck.failures import Commands


@click.group(
    cls=Commands,
    commands=[box, grid, history, layout, piles, scan],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="jigsawkit")
def main() -> None:
    """Check a jigsaw's border pile against its grid, or count and assemble its pieces from photos.

    Exit 0: all agrees. Exit 1: something is up for review. Exit 2: bad input, or a failure.
    """
