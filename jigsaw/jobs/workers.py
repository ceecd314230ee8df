"""Ordered maps over any executor, with only a few results in flight."""

from __future__ import annotations

import os
import pickle
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from jigsaw.errors import JigsawError

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_MOST_ON_WINDOWS = 61  # workers; a process pool refuses more there
_UNGUARDED = (
    "the worker processes could not start, because each one runs your script again: "
    'put its work under `if __name__ == "__main__":`, or use jobs=1'
)


@dataclass(frozen=True)
class Workers:
    executor: Executor | None = None
    count: int = 1
    mailbox: str | None = None  # a folder that the workers share with us

    def each(self, work: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
        if self.executor is None:
            yield from map(work, items)
        elif self.mailbox is None:
            yield from self._submitted(self.executor, work, items)
        else:
            # A pipe moves megabytes in small bites, which would cost as much as making them.
            for path in self._submitted(self.executor, partial(_posted, self.mailbox, work), items):
                yield _collected(path)

    def _submitted(self, executor: Executor, work: Callable[[_Item], Any], items: Iterable[_Item]) -> Iterator[Any]:
        running: deque[Future[Any]] = deque()
        try:
            for item in items:
                running.append(executor.submit(work, item))
                if len(running) > self.count + (self.mailbox is not None):
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            for future in running:
                future.cancel()


def _posted(folder: str, work: Callable[[_Item], object], item: _Item) -> str:
    """Do the work in a worker, and return the path of a file in `folder` that holds its result."""
    path, result = os.path.join(folder, os.urandom(8).hex()), work(item)
    try:
        with open(path, "wb") as file:
            pickle.dump(result, file, pickle.HIGHEST_PROTOCOL)
    except OSError as error:
        raise _no_temporary_space(os.path.dirname(folder), error) from None
    return path


def _no_temporary_space(folder: str, error: OSError) -> JigsawError:
    return JigsawError(
        f"cannot write to the temporary folder {folder!r}: {error.strerror}; "
        "free some space there, set TMPDIR to another folder, or use --jobs 1"
    )


def _collected(path: str) -> Any:
    with open(path, "rb") as file:
        result = pickle.load(file)
    os.remove(path)
    return result


@contextmanager
def in_background(consume: Callable[[_Item], None], worthwhile: bool) -> Iterator[Callable[[_Item], None]]:
    """`consume` on a thread, one item behind, so that the disk is written while the next item is computed."""
    if not worthwhile:
        yield consume
        return
    from concurrent.futures import ThreadPoolExecutor

    running: list[Future[None]] = []

    def hand_over(item: _Item) -> None:
        while running:
            running.pop().result()
        running.append(thread.submit(consume, item))

    with ThreadPoolExecutor(1) as thread:
        yield hand_over
        while running:
            running.pop().result()


@contextmanager
def workers(executor: Executor | None, jobs: int) -> Iterator[Workers]:
    """Yield the caller's executor, kept busy with `jobs` tasks if that is set; or else processes of our own.

    Raises JigsawError if a worker dies.
    """
    if executor is None and jobs == 1:
        yield Workers()
        return
    from concurrent.futures import BrokenExecutor

    try:
        if executor is not None:
            yield Workers(executor, jobs if jobs > 1 else os.cpu_count() or 2)
        else:
            with _own_processes(min(jobs, _MOST_ON_WINDOWS) if sys.platform == "win32" else jobs) as pool:
                yield pool
    except BrokenExecutor:
        raise JigsawError("a worker process was killed, perhaps for lack of memory: use fewer --jobs") from None


@contextmanager
def _own_processes(jobs: int) -> Iterator[Workers]:
    import multiprocessing
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from tempfile import TemporaryDirectory

    if getattr(multiprocessing.current_process(), "_inheriting", False):
        # This is a worker that is importing a script with no main guard. Its parent will say so, once.
        raise SystemExit(2)
    try:
        mailbox = TemporaryDirectory(prefix="jigsaw-", ignore_cleanup_errors=True)
    except OSError as error:
        raise _no_temporary_space(os.path.dirname(error.filename or "") or "TMPDIR", error) from None
    others = set(multiprocessing.active_children())
    with mailbox as folder, ProcessPoolExecutor(jobs, initializer=_start_worker, initargs=(folder,)) as pool:
        try:
            try:
                pool.submit(int).result()
            except (BrokenExecutor, EOFError, ConnectionError):
                if multiprocessing.get_start_method() == "fork":
                    raise
                raise JigsawError(_UNGUARDED, "jobs") from None
            yield Workers(pool, jobs, folder)
        except BaseException:
            for process in set(multiprocessing.active_children()) - others:
                process.kill()
            raise


def _start_worker(mailbox: str) -> None:
    """Leave the terminal's signals to the parent, which ends its workers; and do not outlive it if it is killed."""
    import multiprocessing
    import shutil
    import threading

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if hasattr(signal, "SIGHUP"):
        signal.signal(signal.SIGHUP, signal.SIG_IGN)

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            shutil.rmtree(mailbox, ignore_errors=True)
            os._exit(2)

    threading.Thread(target=end_with_parent, daemon=True).start()
