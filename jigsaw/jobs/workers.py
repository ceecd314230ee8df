"""Ordered maps over any executor, with only a few results in flight."""

from __future__ import annotations

import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Workers:
    executor: Executor | None = None
    count: int = 1

    def each(self, work: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
        if self.executor is None:
            yield from map(work, items)
            return
        running: deque[Future[_Result]] = deque()
        try:
            for item in items:
                running.append(self.executor.submit(work, item))
                if len(running) > self.count:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            for future in running:
                future.cancel()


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

        others = set(multiprocessing.active_children())
        ignoring: Any = (signal.SIGINT, signal.SIG_IGN)
        with ProcessPoolExecutor(jobs, initializer=signal.signal, initargs=ignoring) as pool:
            try:
                yield Workers(pool, jobs)
            except BaseException:
                for process in set(multiprocessing.active_children()) - others:
                    process.kill()
                raise
