"""The seeded recipes of tests/sweep.py, each held to the whole promise: far more of them than the tests run."""

import json
import os
import subprocess
import sys
from pathlib import Path

from benches.measure import expect

_SWEEP = Path(__file__).resolve().parent.parent / "tests" / "sweep.py"


def run(quick: bool, folder: Path) -> list[dict[str, object]]:
    """A row for each tiling, and one for all. A refused recipe counts as proven once its advice has been followed."""
    count, cores = 2 if quick else 1000, os.cpu_count() or 1
    logs = [folder / f"{core}.jsonl" for core in range(cores)]
    processes = []
    for core, log in enumerate(logs):
        with log.open("w") as file:
            arguments = [sys.executable, str(_SWEEP), str(1 + core), str(1 + count), str(cores)]
            processes.append(subprocess.Popen(arguments, stdout=file, env=os.environ | {"OMP_NUM_THREADS": "1"}))
    expect([process.wait() for process in processes] == [0] * cores, "the sweep stopped")
    outcomes = [json.loads(line) for log in logs for line in log.read_text().splitlines()]
    failures = [outcome for outcome in outcomes if "failure" in outcome]
    expect(not failures, f"recipes broke the promise: {failures}")
    rows: list[dict[str, object]] = []
    for cut in (*sorted({outcome["cut"] for outcome in outcomes}), "all"):
        some = [outcome for outcome in outcomes if cut in (outcome["cut"], "all")]
        slowest = max(some, key=lambda outcome: outcome["seconds"])
        rows.append(
            {
                "cut": cut,
                "recipes": len(some),
                "refused": sum(bool(outcome["refusal"]) for outcome in some),
                "no false fit": sum(outcome["fits"] == "unique" for outcome in some),
                "slowest, CPU s": slowest["seconds"],
                "its number": slowest["number"],
            }
        )
    return rows
