"""Ordered maps over any executor, with only a few results in flight."""

from __future__ import annotations

import os
import pickle
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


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
    path = os.path.join(folder, os.urandom(8).hex())
    with open(path, "wb") as file:
        pickle.dump(work(item), file, pickle.HIGHEST_PROTOCOL)
    return path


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
    """The caller's executor, kept busy with `jobs` tasks if that is set; or else processes of our own."""
    if executor is not None:
        yield Workers(executor, jobs if jobs > 1 else os.cpu_count() or 2)
    elif jobs == 1:
        yield Workers()
    else:
        import multiprocessing
        from concurrent.futures import ProcessPoolExecutor
        from tempfile import TemporaryDirectory

        others = set(multiprocessing.active_children())
        ignoring: Any = (signal.SIGINT, signal.SIG_IGN)
        with (
            TemporaryDirectory(prefix="jigsaw-") as mailbox,
            ProcessPoolExecutor(jobs, initializer=signal.signal, initargs=ignoring) as pool,
        ):
            try:
                yield Workers(pool, jobs, mailbox)
            except BaseException:
                for process in set(multiprocessing.active_children()) - others:
                    process.kill()
                raise
