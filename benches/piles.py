"""edgecheck's speed: the formula against a plain Python loop, and how a long file scales.

Run: python -m benches.piles [--quick]
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np

import edgecheck

_COUNTS = ("total", "interior", "border", "corner", "edge", "shared_cuts")
_ROUNDS = 3
# A fresh process for each size, so that one run's peak memory cannot hide another's.
_MEASURED_RUN = """
import json, resource, sys, time
from edgecheck.cli import main
started = time.process_time()
try:
    main(["piles", sys.argv[1], "--json"])
except SystemExit:
    seconds = time.process_time() - started
try:  # on Linux, ru_maxrss starts from the parent's peak
    peak = 1024 * int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
except OSError:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(json.dumps([seconds, peak]), file=sys.stderr)
"""


def _plain_loop(columns: list[int], rows: list[int]) -> list[list[int]]:
    totals, interiors, borders, corners, edges, shared_cuts = [], [], [], [], [], []
    for c, r in zip(columns, rows, strict=True):
        total = c * r
        interior = max(c - 2, 0) * max(r - 2, 0)
        corner = min(c, 2) * min(r, 2)
        totals.append(total)
        interiors.append(interior)
        borders.append(total - interior)
        corners.append(corner)
        edges.append(total - interior - corner)
        shared_cuts.append(2 * total - c - r)
    return [totals, interiors, borders, corners, edges, shared_cuts]


def run(quick: bool) -> list[dict[str, object]]:
    """All six counts of many grids, by `grid_counts` and by a loop over lists, in CPU seconds."""
    size = 200_000 if quick else 10_000_000
    columns, rows = np.random.default_rng(0).integers(1, 101, (2, size))
    column_list, row_list = columns.tolist(), rows.tolist()
    ours, theirs = [], []
    for _ in range(_ROUNDS):
        started = time.process_time()
        counts = edgecheck.grid_counts(columns, rows)
        ours.append(time.process_time() - started)
        started = time.process_time()
        looped = _plain_loop(column_list, row_list)
        theirs.append(time.process_time() - started)
        if not all(np.array_equal(getattr(counts, name), x) for name, x in zip(_COUNTS, looped, strict=True)):
            raise AssertionError("grid_counts and the loop disagree")
        del counts, looped
    return [
        {
            "work": f"border arithmetic, {size:,} grids",
            "against": "a plain Python loop",
            "ours_s": median(ours),
            "theirs_s": median(theirs),
            "target": None if quick else 30.0,
        }
    ]


def scaling(quick: bool) -> list[dict[str, object]]:
    """CPU time and peak memory of `edgecheck piles FILE --json` at two lengths, ten times apart.

    The figures for a row leave out what a one-row file costs. Growth is linear when they stay level.
    """
    sizes = (5_000, 50_000) if quick else (100_000, 1_000_000)
    base_seconds, base_bytes = _read_file(1)
    results: list[dict[str, object]] = []
    for size in sizes:
        seconds, peak = _read_file(size)
        results.append(
            {
                "rows": size,
                "seconds": seconds,
                "peak_mb": peak / 1e6,
                "microseconds_a_row": (seconds - base_seconds) / size * 1e6,
                "bytes_a_row": (peak - base_bytes) / size,
            }
        )
    return results


def _read_file(size: int) -> tuple[float, int]:
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "piles.txt"), Path(folder, "reading.json")
        with source.open("w") as file:
            for n in range(size):
                columns, rows = 10 + n % 40, 10 + n % 31
                file.write(f"Puzzle {n:07} | {columns} | {rows} | {2 * (columns + rows) - 4 - n % 3}\n")
        with result.open("w") as output:
            command = [sys.executable, "-c", _MEASURED_RUN, str(source)]
            done = subprocess.run(command, stdout=output, stderr=subprocess.PIPE, check=True)
        with result.open("rb") as output_bytes:
            output_bytes.seek(max(0, result.stat().st_size - 1000))
            if b'"total_discrepancy": %d,' % sum(n % 3 for n in range(size)) not in output_bytes.read():
                raise AssertionError("the reading's sum is wrong")
    seconds, peak = json.loads(done.stderr)
    return seconds, peak


if __name__ == "__main__":
    for measure in (run, scaling):
        for row in measure("--quick" in sys.argv):
            print(row)
