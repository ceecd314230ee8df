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

_Item, _Result = TypeVar("_Item"), TypeVar("_Result")


@dataclass(frozen=True)
class Workers:
    executor: Executor | None = None
    count: int = 1

    def map(self, work: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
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
