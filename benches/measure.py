"""Timing that is fair to both sides, and commands measured from outside."""

import gc
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

# A child's peak memory starts from its parent's, so a small process stands between.
_LAUNCHER = """
import json, os, subprocess, sys, time
started = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
printed = child.stdout.read()
_, status, usage = os.wait4(child.pid, 0)
peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(json.dumps([status, time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak / 1e6, printed]))
"""


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    peak_mb: float | None = None  # of the largest process


def timed(work: Callable[[], object]) -> Cost:
    gc.collect()
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return Cost(time.perf_counter() - wall, time.process_time() - cpu)


def interleaved(rounds: int, *contenders: Callable[[], Cost]) -> list[Cost]:
    """Each one's medians, taking turns so that a slow spell of the machine hits all alike."""
    results = [[contender() for contender in contenders] for _ in range(rounds)]
    return [
        Cost(median(c.wall for c in costs), median(c.cpu for c in costs), costs[-1].peak_mb)
        for costs in zip(*results, strict=True)
    ]


def command(*arguments: str | Path, exits: tuple[int, ...] = (0,)) -> tuple[Cost, str]:
    """A Python command line in a fresh process, and what it printed."""
    launch: Sequence[str | Path] = [sys.executable, "-c", _LAUNCHER, sys.executable, *arguments]
    status, wall, cpu, peak, printed = json.loads(subprocess.run(launch, capture_output=True, check=True).stdout)
    expect(os.waitstatus_to_exitcode(status) in exits, f"{' '.join(map(str, arguments))} failed")
    return Cost(wall, cpu, peak), printed


def make_command(*arguments: str | Path) -> tuple[Cost, dict[str, Any]]:
    cost, printed = command("-m", "jigsaw", "make", "--seed", "7", "--fits", "varied", "--json", *arguments)
    report: dict[str, Any] = json.loads(printed)
    # With nothing to write, a huge grid is only classed, and its soundness is null.
    is_sound = report["sound"] or (report["sound"] is None and not report["files"])
    expect(is_sound and report["border"] == report["expected_border"], "a puzzle is not sound")
    return cost, report


def expect(holds: object, fault: str) -> None:
    """A time means nothing unless the result is right."""
    if not holds:
        raise AssertionError(fault)


def table(rows: Sequence[dict[str, object]]) -> str:
    """As Markdown."""
    lines = [list(rows[0]), ["---"] * len(rows[0]), *([_cell(value) for value in row.values()] for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return "" if value is None else f"{value:,}" if isinstance(value, int) else str(value)
