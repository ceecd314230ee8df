"""How both commands fail: one message and no traceback, so that exit 1 only ever means a finding."""

import errno
import io
import json
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple, NoReturn, TextIO

import click

from edgecheck.errors import EdgecheckError
from edgecheck.words import printable

FINDING, FAILED, INTERRUPTED = 1, 2, 130
OWES_JSON = "edgecheck.json"  # a key of `Context.meta`: whether --json was given and its object is not yet printed
TRACEBACK = "JIGSAWKIT_TRACEBACK"  # the environment variable that lets a bug's traceback through


class Failure(NamedTuple):
    """An exit status, and the lines of its message. With no lines, the command ends quietly."""

    status: int
    lines: list[str]
    details: tuple[tuple[str, Any], ...] = ()  # more keys and values for --json


class _HangUp(KeyboardInterrupt):
    """The terminal was closed."""


class Commands(click.Group):
    """A group whose commands may return their exit status, and whose failures are reported by `describe`."""

    prefix = "Error"

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # Noted here, since a bad argument stops the command before it learns of the flag.
        ctx.meta[OWES_JSON] = "--json" in args
        if not args:
            return super().parse_args(ctx, args)  # click shows the help by raising a usage error
        with self._reporting_failures(ctx):  # --help and --version print from here
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        if sys.stdout is None:  # started with no console
            sys.stdout = open(os.devnull, "w")  # noqa: SIM115
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # the console may lack the letters of a name
        with self._reporting_failures(ctx), _signals_as_interrupts():
            ctx.exit(super().invoke(ctx) or 0)

    def describe(self, error: BaseException) -> Failure:
        """Return what to tell the user about an exception that ended a command."""
        match error:
            case EdgecheckError(problems=problems):
                heading = [f"{len(problems):,} problems, so nothing was summed:"] if len(problems) > 1 else []
                return Failure(FAILED, [*heading, *map(str, problems)])
            case click.ClickException():
                return Failure(FAILED, [error.format_message()])
            case _HangUp():
                return Failure(FAILED, ["the terminal hung up; no file was changed"])
            case KeyboardInterrupt() | click.Abort():
                return Failure(INTERRUPTED, ["interrupted; no file was changed"])
            case BrokenPipeError():
                return Failure(FAILED, [])  # the reader has all that it wants, as `head` does
            case OSError():
                return Failure(FAILED, [_system_cause(error)])
            case MemoryError():
                return Failure(FAILED, ["out of memory: use fewer pieces or a smaller picture"])
        if os.environ.get(TRACEBACK):
            raise error
        cause = f"{type(error).__name__}: {str(error).strip()}"
        return Failure(FAILED, [f"a bug in jigsawkit stopped the work ({cause}); {TRACEBACK}=1 shows where"])

    @contextmanager
    def _reporting_failures(self, ctx: click.Context) -> Iterator[None]:
        """Works inside click, which would end a closed pipe and an interrupt with exit 1."""
        try:
            yield
            return
        except click.exceptions.Exit:
            raise
        except (Exception, KeyboardInterrupt) as error:
            status, lines, details = self.describe(error)
        message = f"{self.prefix}: " + "\n  ".join(map(printable, lines)) + "\n"
        _say_last(message if lines else "", sys.stderr)
        result = json.dumps({"error": "\n".join(lines), **dict(details)})
        _say_last(result + "\n" if lines and ctx.meta[OWES_JSON] else "", sys.stdout)
        ctx.exit(status)


def _system_cause(error: OSError) -> str:
    cause = str(error.strerror or error)
    if error.filename:
        return f"{cause}: {str(error.filename)!r}"
    # Reading or writing a named file has its own errors, so a full disk here is standard output's.
    return f"cannot print the result: {cause}" if error.errno in (errno.ENOSPC, errno.EFBIG) else cause


def _say_last(text: str, stream: TextIO) -> None:
    """Write and flush. A stream that fails is pointed at nothing, or Python would complain of it again at exit."""
    try:
        click.echo(text, stream, nl=False)
    except OSError:
        with suppress(OSError), open(os.devnull, "wb") as nothing:
            os.dup2(nothing.fileno(), stream.fileno())


def _hang_up(number: int, frame: object) -> NoReturn:
    raise _HangUp


@contextmanager
def _signals_as_interrupts() -> Iterator[None]:
    """Make a polite kill or a closed terminal clean up as Ctrl-C does. Under nohup, a hangup stays ignored."""
    replaced = []
    if threading.current_thread() is threading.main_thread():
        for name, handler in {"SIGTERM": signal.default_int_handler, "SIGHUP": _hang_up}.items():
            number = getattr(signal, name, None)
            if number and signal.getsignal(number) == signal.SIG_DFL:
                signal.signal(number, handler)
                replaced.append(number)
    try:
        yield
    finally:
        for number in replaced:
            signal.signal(number, signal.SIG_DFL)
