"""The `jigsaw` command: parse, call the library, show."""

import atexit
import gc
import importlib
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

import click

import jigsaw
from edgecheck.failures import FAILED, FINDING, Commands, Failure
from jigsaw.errors import JigsawError, UnsoundError

# Each is a module here with a click command named `command`, imported only when it is needed.
COMMANDS = ["make", "edit", "export", "replace", "check", "solve", "styles", "coupon", "studio", "completion"]


class _Commands(Commands):
    prefix = "jigsaw"

    def describe(self, error: BaseException) -> Failure:
        if isinstance(error, JigsawError):
            advice = (("advice", [each.to_dict() for each in error.advice]),) if error.advice else ()
            return Failure(FINDING if isinstance(error, UnsoundError) else FAILED, [str(error)], advice)
        return super().describe(error)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return importlib.import_module(f"{__name__}.{cmd_name}").command if cmd_name in COMMANDS else None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(jigsaw.__version__, prog_name="jigsaw")
def cli() -> None:
    """Make jigsaw puzzles that are proven sound, and check anyone else's.

    Exit status: 0 done and sound; 1 a check found a fault; 2 bad input, a request that cannot be met,
    or a failure of the machine.
    """


def _start_quickly() -> None:
    """For a process of our own. Nothing here gains from BLAS threads, and little garbage is cyclic."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    if arguments is None:
        _start_quickly()
    arguments = sys.argv[1:] if arguments is None else list(arguments)
    cli.main(arguments or ["--help"], "jigsaw")
