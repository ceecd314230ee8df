"""Every command and Python call, on every tiling, style and format, at a usual size and at ten times that.

Each runs in a fresh process, start-up included, and the slowest comes first. The baseline T is a trimesh extrusion
loop and its GLB export for 1,000 pieces.
"""

from collections.abc import Iterator
from pathlib import Path

import trimesh

import jigsaw
from benches.measure import Cost, command, timed
from jigsaw.cut.joints.styles import STYLES
from jigsaw.cut.tilings import TILINGS
from jigsaw.formats import FORMATS

_PHOTO = Path(__file__).resolve().parent.parent / "examples" / "harbor.jpg"
_USUAL_PIECES, _QUICK_PIECES = 300, 12
_SEED = "2027"
_CALLS = {
    "make": "jigsaw.make(pieces=int(sys.argv[2]), seed=1)",
    "load and to_shapely": "jigsaw.load(sys.argv[1]).to_shapely()",
    "to_bytes": "jigsaw.load(sys.argv[1]).to_bytes('svg')",
    "extrude": "jigsaw.extrude(jigsaw.load(sys.argv[1]).puzzle.flatten(), 3.0).meshes()",
    "edit": "jigsaw.edit(jigsaw.load(sys.argv[1]), 'redraw 0:1')",
    "check": "jigsaw.check(sys.argv[1])",
}


def run(quick: bool, folder: Path) -> list[dict[str, object]]:
    baseline, usual = _baseline(_QUICK_PIECES if quick else 1000), _QUICK_PIECES if quick else _USUAL_PIECES
    costs: dict[str, list[Cost]] = {}
    for pieces in (usual, 2 * usual if quick else 10 * usual):
        (own := folder / str(pieces)).mkdir()
        works = list(_works(pieces, own))
        for work, arguments in [works[0], works[-1]] if quick else works:
            costs.setdefault(work, []).append(command(*arguments)[0])
    return [
        {
            "work": work,
            f"{usual:,} pieces, T": small.cpu / baseline,
            "MB": small.peak_mb,
            "more pieces, T": large.cpu / baseline,
            "more pieces, MB": large.peak_mb,
        }
        for work, (small, large) in sorted(costs.items(), key=lambda item: -item[1][1].cpu)
    ]


def _baseline(pieces: int) -> float:
    """Return T, in CPU seconds."""
    polygons = jigsaw.make(pieces=pieces, seed=1, fits="varied").puzzle.flatten().to_shapely()

    def theirs() -> object:
        scene = trimesh.Scene([trimesh.creation.extrude_polygon(polygon, 3.0) for polygon in polygons])
        return scene.export(file_type="glb")  # type: ignore[no-untyped-call]

    return min(timed(theirs).cpu for _ in range(3))


def _works(pieces: int, folder: Path) -> Iterator[tuple[str, list[str | Path]]]:
    """Yield the name and the Python arguments of each work. Later ones read what earlier ones write."""
    saved, jigsaw_command = folder / "saved.json", ["-m", "jigsaw"]
    make = [*jigsaw_command, "make", "--pieces", str(pieces), "--cell", "25", "--seed", _SEED]
    yield "make, with a picture, to JSON", [*make, _PHOTO, "-o", saved]
    for option, names in (("--cut", TILINGS), ("--style", STYLES)):
        for name in names:
            yield f"make {option} {name}", [*make, option, name, "-o", folder / f"{name}.svg"]
    for suffix in FORMATS:
        yield f"export to {suffix}", [*jigsaw_command, "export", saved, "-o", folder / f"exported{suffix}"]
    for suffix in (".json", ".svg", ".dxf", ".stl", ".3mf"):
        yield f"check {suffix}", [*jigsaw_command, "check", folder / f"exported{suffix}"]
    yield "edit --split", [*jigsaw_command, "edit", saved, "--split", "1", "-o", folder / "edited.json"]
    yield "solve --seconds 2", [*jigsaw_command, "solve", saved, "--seconds", "2"]
    for name, call in _CALLS.items():
        yield f"Python: {name}", ["-c", f"import sys, jigsaw; {call}", saved, str(pieces)]
    yield "edgecheck layout", ["-m", "edgecheck", "layout", saved]
