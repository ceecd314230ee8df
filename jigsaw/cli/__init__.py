"""The `jigsaw` command: parse, call the library, show."""

import atexit
import errno
import gc
import importlib
import io
import json
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NoReturn, TextIO

import click

import jigsaw
from jigsaw.cli.show import printable
from jigsaw.errors import JigsawError, UnsoundError

# Each is a module here with a click command named `command`, imported only when it is needed.
COMMANDS = ["make", "edit", "export", "check", "solve", "styles", "coupon", "studio", "completion"]

_INTERRUPTED = "interrupted; no file was changed"


class _HangUp(KeyboardInterrupt):
    """The terminal was closed."""


class _Stopped(Exception):
    def __init__(self, status: int, message: str) -> None:
        self.status, self.message = status, message


@contextmanager
def _hidden_from_click() -> Iterator[None]:
    """click would end a closed pipe with exit 1, which means a fault here, and print a blank line on an interrupt."""
    try:
        yield
    except _HangUp:
        raise _Stopped(2, "the terminal hung up; no file was changed") from None
    except KeyboardInterrupt:
        raise _Stopped(130, _INTERRUPTED) from None
    except OSError as error:
        cause = str(error.strerror or error)
        if error.filename:
            raise _Stopped(2, f"{cause}: {str(error.filename)!r}") from None
        # Files that are read or written raise JigsawError, so these come from standard output.
        is_stream = error.errno in (errno.EPIPE, errno.ENOSPC, errno.EFBIG)
        raise _Stopped(2, f"cannot print the result: {cause}" if is_stream else cause) from None


class _Commands(click.Group):
    def make_context(self, *arguments: Any, **settings: Any) -> click.Context:
        with _hidden_from_click():
            return super().make_context(*arguments, **settings)

    def invoke(self, ctx: click.Context) -> Any:
        with _hidden_from_click():
            return super().invoke(ctx)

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


def _hang_up(number: int, frame: object) -> NoReturn:
    raise _HangUp


@contextmanager
def _signals_as_interrupts() -> Iterator[None]:
    """Make a polite kill or a closed terminal clean up as Ctrl-C does. Under nohup, a hangup stays ignored."""
    previous = {signal.SIGTERM: signal.signal(signal.SIGTERM, signal.default_int_handler)}
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
        previous[signal.SIGHUP] = signal.signal(signal.SIGHUP, _hang_up)
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def _say_last(text: str, stream: TextIO) -> None:
    """Write and flush. A stream that fails is pointed at nothing, or Python would complain of it again at exit."""
    try:
        click.echo(text, stream, nl=False)
    except OSError:
        with suppress(OSError), open(os.devnull, "wb") as nothing:
            os.dup2(nothing.fileno(), stream.fileno())


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    if arguments is None:
        _start_quickly()
    arguments = sys.argv[1:] if arguments is None else list(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # the console may lack the letters of a file name
    try:
        with _signals_as_interrupts():
            sys.exit(cli.main(arguments or ["--help"], "jigsaw", standalone_mode=False) or 0)
    except _Stopped as stopped:
        status, message = stopped.status, stopped.message
    except click.ClickException as error:
        status, message = 2, error.format_message()
    except JigsawError as error:
        status, message = 1 if isinstance(error, UnsoundError) else 2, str(error)
    except MemoryError:
        status, message = 2, "out of memory: use fewer pieces or a smaller picture"
    except (click.Abort, KeyboardInterrupt):
        status, message = 130, _INTERRUPTED
    _say_last(f"jigsaw: {printable(message)}\n", sys.stderr)
    _say_last(json.dumps({"error": message}) + "\n" if "--json" in arguments else "", sys.stdout)
    sys.exit(status)
