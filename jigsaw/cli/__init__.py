"""The `jigsaw` command: parse, call the library, show."""

import atexit
import gc
import importlib
import json
import os
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

import click

import jigsaw
from jigsaw.cli.show import printable
from jigsaw.errors import JigsawError, UnsoundError

# Each is a module here with a click command named `command`, imported only when it is needed.
COMMANDS = ["make", "export", "check", "solve", "styles", "coupon", "studio"]


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return importlib.import_module(f"{__name__}.{cmd_name}").command if cmd_name in COMMANDS else None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(jigsaw.__version__, prog_name="jigsaw")
def cli() -> None:
    """Make jigsaw puzzles that are proven sound, and check anyone else's.

    Exit status: 0 done and sound; 1 a check found a fault; 2 bad input, or a request that cannot be met.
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
    # A polite kill then cleans up as Ctrl-C does.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(cli.main(arguments or ["--help"], "jigsaw", standalone_mode=False) or 0)
    except click.ClickException as error:
        status, message = 2, error.format_message()
    except JigsawError as error:
        status, message = 1 if isinstance(error, UnsoundError) else 2, str(error)
    except MemoryError:
        status, message = 2, "out of memory: use fewer pieces or a smaller picture"
    except (click.Abort, KeyboardInterrupt):
        status, message = 130, "interrupted; no file was changed"
    except OSError as error:
        status, message = (
            2,
            f"{error.strerror or error}" + (f": {os.fspath(error.filename)!r}" if error.filename else ""),
        )
    finally:
        signal.signal(signal.SIGTERM, previous)
    click.echo(f"jigsaw: {printable(message)}", err=True)
    if "--json" in arguments:
        click.echo(json.dumps({"error": message}))
    sys.exit(status)
