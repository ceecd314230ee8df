"""Other Python jigsaw generators, timed in a virtual environment of their own.

Every function returns CPU seconds, without imports or start-up, and checks what the peer made.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

PEERS = ("piecemaker==0.8.1", "pyjigsaw==0.1.1")
_HOME = Path(__file__).resolve().parent.parent / ".venv-peers"

_TIMED = """
import contextlib, io, json, os, sys, time
{setup}
arguments = json.loads(sys.argv[1])
def cpu():
    return time.process_time() + sum(os.times()[2:4])  # with the programs that it starts
with contextlib.redirect_stdout(io.StringIO()):
    started = cpu()
    result = {work}
    seconds = cpu() - started
print(json.dumps([seconds, {summary}]))
"""


def python() -> Path:
    """The peers' interpreter. The first call installs them into `.venv-peers` in the checkout."""
    interpreter = _HOME / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    installed = _HOME / "installed.txt"
    if not installed.exists() or installed.read_text().split() != list(PEERS):
        subprocess.run([sys.executable, "-m", "venv", _HOME], check=True)
        done = subprocess.run([interpreter, "-m", "pip", "install", *PEERS], capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"cannot install {' and '.join(PEERS)}:\n{done.stderr}")
        installed.write_text("\n".join(PEERS))
    return interpreter


def piecemaker_cut_lines(columns: int, rows: int) -> float:
    """From nothing to the SVG text of a grid's cut lines."""
    seconds, summary = _timed(
        "from piecemaker.base import JigsawPieceClipsSVG as Clips",
        "(clips := Clips(*arguments, minimum_piece_size=0, maximum_piece_size=0)).svg()",
        "[clips.pieces, result.count('<path')]",
        [100 * columns, 100 * rows, columns * rows],
    )
    if summary != [columns * rows, columns + rows - 2]:
        raise AssertionError(f"piecemaker did not cut {columns}x{rows}: {summary}")
    return seconds


def pyjigsaw_cut(columns: int, rows: int) -> float:
    """`Cut`, which makes the SVG text of every piece's outline."""
    seconds, paths = _timed(
        "from pyjigsaw.jigsawfactory import Cut",
        "Cut(*arguments)",
        "result.svg_template.count('<path')",
        [rows, columns, 100 * rows, 100 * columns],
    )
    if paths != columns * rows:
        raise AssertionError(f"pyjigsaw made {paths} pieces of {columns}x{rows}")
    return seconds


def piecemaker_sprites(picture: Path, pieces: int, folder: Path) -> tuple[float, int]:
    """Its command, at the picture's full resolution, into a new `folder`. Also gives the pieces that it made."""
    if missing := [name for name in ("potrace", "rsvg-convert") if not shutil.which(name)]:
        raise RuntimeError(f"piecemaker needs {' and '.join(missing)} (on Debian: apt install potrace librsvg2-bin)")
    folder.mkdir()
    command = ["--dir", str(folder), "-n", str(pieces), "--use-max-size", "--distribution", "joined", "--random-seed=1"]
    # It would go on to make a second, reduced set, which is not part of the comparison.
    setup = """
from piecemaker import script
script.reduce_size = lambda **_: None
def run(arguments):
    sys.argv[1:] = arguments
    script.piecemaker()
"""
    seconds, _ = _timed(setup, "run(arguments)", "None", [*command, str(picture)])
    return seconds, int(json.loads((folder / "index.json").read_text())["piece_count"])


def _timed(setup: str, work: str, summary: str, arguments: list[Any]) -> tuple[float, Any]:
    script = _TIMED.format(setup=setup, work=work, summary=summary)
    done = subprocess.run([python(), "-c", script, json.dumps(arguments)], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"the peer failed:\n{done.stderr}")
    seconds, found = json.loads(done.stdout.splitlines()[-1])
    return seconds, found
