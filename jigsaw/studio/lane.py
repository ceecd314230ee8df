"""A worker process that takes one task at a time.

Library calls cannot be interrupted, but a process can be ended. So a puzzle that nobody waits for any more, one
that takes too long, or a file that exhausts memory costs a worker, and never the server.
"""

import importlib
import multiprocessing
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, TypeVar, cast

from jigsaw.errors import JigsawError
from jigsaw.inputs.files import one_line

T = TypeVar("T")

_GLANCE = 0.05  # seconds between looks at whether the caller still waits
_GRACE = 0.7
"""Seconds that an abandoned task gets to finish, which is about what a new worker costs."""


class Abandoned(Exception):
    """The caller stopped waiting."""


class TaskFailed(Exception):
    """A task ended in a way that says nothing about its input."""


class Lane:
    def __init__(self, seconds: float) -> None:
        self._seconds, self._turn, self._closed = seconds, threading.Lock(), False
        self._start()

    def run(self, task: Callable[..., T], *arguments: Any, wanted: Callable[[], bool] = lambda: True) -> T:
        """The task's result. `wanted` is asked now and then whether the caller still waits."""
        while not self._turn.acquire(timeout=_GLANCE):
            if not wanted():
                raise Abandoned
        try:
            if not wanted():
                raise Abandoned
            if not self._process.is_alive():
                self._restart()
            outcome = self._await(task, arguments, wanted)
        finally:
            self._turn.release()
        if isinstance(outcome, Exception):
            raise outcome
        return cast(T, outcome)

    def close(self) -> None:
        self._closed = True
        self._stop()

    def _await(self, task: Callable[..., Any], arguments: tuple[Any, ...], wanted: Callable[[], bool]) -> Any:
        started = last_wanted = time.monotonic()
        failure: Exception | None = None
        try:
            self._pipe.send((task, arguments))
            while failure is None:
                if self._pipe.poll(_GLANCE):
                    return self._pipe.recv()
                now = time.monotonic()
                if wanted():
                    last_wanted = now
                if now - last_wanted > _GRACE:
                    failure = Abandoned()
                elif now - started > self._seconds:
                    failure = JigsawError(
                        f"stopped after {self._seconds:g} seconds: use fewer pieces, or the command line, which waits"
                    )
        except (EOFError, OSError):
            failure = TaskFailed("the work was cut off, perhaps for lack of memory: try something smaller")
        self._restart()
        return failure

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_work, args=[theirs], daemon=True)
        self._process.start()
        theirs.close()

    def _stop(self) -> None:
        self._process.kill()
        self._process.join()

    def _restart(self) -> None:
        self._stop()
        self._pipe.close()
        if not self._closed:
            self._start()


def _work(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which then ends its workers
    importlib.import_module("jigsaw.studio.tasks.design")
    with suppress(EOFError, OSError):
        while True:
            pipe.send(_attempt(*pipe.recv()))


def _attempt(task: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    try:
        return task(*arguments)
    except JigsawError as error:
        return JigsawError(str(error), error.option, advice=error.advice)
    except MemoryError:
        return JigsawError("out of memory: use fewer pieces or a smaller picture")
    except Exception as error:
        return TaskFailed(f"that failed unexpectedly ({type(error).__name__}: {one_line(error)})")
