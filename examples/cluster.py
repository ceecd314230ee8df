"""Spread a large grid over a Dask cluster. Any concurrent.futures executor serves, and gives the same bytes.

Run: python examples/cluster.py [FOLDER]    (needs: pip install "dask[distributed]")
"""

import sys
from pathlib import Path

from distributed import Client

import jigsaw

if __name__ == "__main__":
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else "out")
    folder.mkdir(parents=True, exist_ok=True)
    # Give Client a scheduler's address to use a real cluster, and set `jobs` to its number of workers.
    with Client(n_workers=2, threads_per_worker=1, dashboard_address=None, host="127.0.0.1") as client:  # type: ignore[no-untyped-call]
        executor = client.get_executor()
        made = jigsaw.make(grid="400x400", seed=7, jobs=2, executor=executor, outputs=folder / "cluster.svg")
    print(made.report.border_check)
