"""Turn every failure into one message and exit 2, so that exit 1 only ever means a finding."""

import io
import json
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import click

from edgecheck.errors import EdgecheckError
from edgecheck.words import printable

OWES_JSON = "edgecheck.json"  # a key of `Context.meta`: whether --json was given and its object is not yet printed


class Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # Noted here, since a bad argument stops the command before it learns of the flag.
        ctx.meta[OWES_JSON] = "--json" in args
        if not args:
            return super().parse_args(ctx, args)  # click shows the help by raising a usage error
        with _reporting_failures(ctx):  # --help and --version print from here
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # a label may not fit the console's encoding
        with _reporting_failures(ctx), _cleaning_up_when_stopped():
            return super().invoke(ctx)


@contextmanager
def _reporting_failures(ctx: click.Context) -> Iterator[None]:
    try:
        if sys.stdout is None:
            raise OSError(0, "standard output is closed")
        yield
        return
    except EdgecheckError as error:
        lines = [str(problem) for problem in error.problems]
        if len(lines) > 1:
            lines.insert(0, f"{len(lines):,} problems, so nothing was summed:")
    except click.UsageError as error:
        lines = [printable(error.format_message())]
    except BrokenPipeError:
        lines = []  # the reader has all that it wants, as `head` does
    except OSError as error:
        lines = [f"cannot write the output: {error.strerror}"]
    except MemoryError:
        lines = ["there is not enough memory"]
    except KeyboardInterrupt:
        lines = ["stopped before the work was done"]
    if lines:
        with suppress(OSError):
            click.echo("Error: " + "\n  ".join(lines), err=True)
        with suppress(OSError):
            if ctx.meta[OWES_JSON]:
                click.echo(json.dumps({"error": "\n".join(lines)}))
    for name in ("stdout", "stderr"):
        try:
            getattr(sys, name).flush()
        except (OSError, AttributeError):
            setattr(sys, name, io.StringIO())  # or Python would try the same write again as it exits
    ctx.exit(2)


@contextmanager
def _cleaning_up_when_stopped() -> Iterator[None]:
    """Treat `kill` and a closed terminal as Ctrl-C, so that unfinished files are removed."""
    is_main = threading.current_thread() is threading.main_thread()
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if is_main and hasattr(signal, name)]
    numbers = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]  # nohup stays in force
    for number in numbers:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
