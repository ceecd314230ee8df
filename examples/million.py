"""Time a huge grid: a million pieces, checked and streamed to SVG on two cores.

Run: python examples/million.py [FOLDER [SIDE]]
"""

import sys
import time
from pathlib import Path

import jigsaw

if __name__ == "__main__":
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else "out")
    folder.mkdir(parents=True, exist_ok=True)
    side = int(sys.argv[2]) if len(sys.argv) > 2 else 1000
    started = time.perf_counter()
    report = jigsaw.make(grid=(side, side), seed=7, fits="varied", jobs=2, outputs=folder / "million.svg").report
    seconds = time.perf_counter() - started
    print(report.border_check)
    print(f"{report.crossings} crossings, {report.weak_pieces} weak pieces, {report.loose_joints} loose joints")
    print(f"{seconds:.1f} s, or {1e6 * seconds / report.pieces:.1f} microseconds a piece")
