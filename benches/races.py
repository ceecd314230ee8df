"""jigsawkit against other libraries and generators, at the same work."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import manifold3d
import numpy as np
import trimesh

import jigsaw
from benches import peers, piles, sprites
from benches.measure import Cost, command, expect, interleaved, make_command, timed
from jigsaw.cut.joints.styles import STYLES

Row = dict[str, object]


def run(quick: bool, folder: Path) -> list[Row]:
    grid, rounds = ((12, 10), 1) if quick else ((100, 100), 5)
    _make((3, 3), *(folder / f"imports.{suffix}" for suffix in ("svg", "glb", "stl")))
    rows = [*_solids((12, 10) if quick else (38, 27), rounds, 20, None), *_solids(grid, rounds, 80, 30)]
    rows += [*_mesh_files(grid, min(rounds, 3), folder), *_cut_lines(grid, rounds, folder), _start_up(quick, folder)]
    for row in (*sprites.run(quick), *piles.run(quick)):
        ours, theirs, target = (float(str(row[key] or 0)) for key in ("ours_s", "theirs_s", "target"))
        rows.append(_row(f"{row['work']} (CPU)", str(row["against"]), Cost(ours, ours), Cost(theirs, theirs), target))
    return [row | {"target": ""} for row in rows] if quick else rows


def _row(work: str, against: str, ours: Cost, theirs: Cost, target: float) -> Row:
    ratio = theirs.wall / ours.wall
    verdict = f"{target:g}x" + ("" if ratio >= target else ", missed") if target else ""
    times = {"ours, s": ours.wall, "ours, CPU s": ours.cpu, "theirs, s": theirs.wall}
    return {"work": work, "against": against, **times, "faster by": f"{ratio:.1f}x", "target": verdict}


def _make(grid: tuple[int, int], *outputs: Path, compact: bool = False) -> jigsaw.Jigsaw:
    for path in outputs:
        path.unlink(missing_ok=True)
    return jigsaw.make(grid=grid, seed=7, fits="varied", compact=compact, outputs=outputs)


def _trimesh_loop(polygons: Any) -> list[trimesh.Trimesh]:
    return [trimesh.creation.extrude_polygon(polygon, 3.0) for polygon in polygons]


def _solids(grid: tuple[int, int], rounds: int, over_trimesh: float, over_manifold: float | None) -> list[Row]:
    """From the same outlines to each piece's vertices and faces."""
    outlines = _make(grid).puzzle.flatten()
    polygons, rings = outlines.to_shapely(), np.split(outlines.points, outlines.ring_offsets[1:-1])
    contenders: list[Callable[[], Any]] = [
        lambda: list(jigsaw.extrude(outlines, 3.0).meshes()),
        lambda: _trimesh_loop(polygons),
        lambda: [manifold3d.CrossSection([ring]).extrude(3.0).to_mesh() for ring in rings],
        lambda: jigsaw.extrude(outlines, 3.0).meshes().faces,
    ]
    meshes = jigsaw.extrude(outlines, 3.0).meshes().to_trimesh(0)[:: 1 + len(outlines) // 200]
    volumes = [mesh.volume for mesh in _trimesh_loop(polygons[:: 1 + len(outlines) // 200])]
    expect(all(mesh.is_volume for mesh in meshes), "a solid is not closed")
    expect(np.allclose([mesh.volume for mesh in meshes], volumes, rtol=1e-4), "the volumes differ from trimesh's")
    costs = interleaved(rounds, *(partial(timed, work) for work in contenders[: 4 if over_manifold else 2]))
    work = f"outlines to solids, {len(outlines):,} pieces"
    rows = [_row(work, "a loop of trimesh's `extrude_polygon`", costs[0], costs[1], over_trimesh)]
    if over_manifold:
        rows.append(_row(work, "a loop of manifold3d's `extrude`", costs[0], costs[2], over_manifold))
        rows.append(_row("the same, with faces copied for each piece", "the trimesh loop", costs[3], costs[1], 0))
    return rows


def _mesh_files(grid: tuple[int, int], rounds: int, folder: Path) -> list[Row]:
    """trimesh is handed finished outlines, and makes no bevel, gap, normals or UVs."""
    polygons = _make(grid).puzzle.flatten().to_shapely()

    def theirs(suffix: str) -> None:
        (folder / f"theirs.{suffix}").unlink(missing_ok=True)
        trimesh.Scene(_trimesh_loop(polygons)).export(folder / f"theirs.{suffix}")  # type: ignore[no-untyped-call]

    rows = []
    works = {
        "glb": [("beveled GLB with UVs and normals", False, 30), ("beveled GLB with `--compact`", True, 30)],
        "stl": [("STL", False, 25)],
    }
    for suffix, kinds in works.items():
        paths = [folder / f"ours-{number}.{suffix}" for number in range(len(kinds))]
        ours = [partial(_make, grid, path, compact=kind[1]) for path, kind in zip(paths, kinds, strict=True)]
        contenders: list[Callable[[], object]] = [*ours, partial(theirs, suffix)]
        *costs, others = interleaved(rounds, *(partial(timed, work) for work in contenders))
        against = f"that trimesh loop and its {suffix.upper()} export"
        for path, (work, _, target), cost in zip(paths, kinds, costs, strict=True):
            expect(_holds_all(path, len(polygons)), f"{path.name} is incomplete")
            rows.append(_row(f"seed to a checked {work}, {len(polygons):,} pieces", against, cost, others, target))
    return rows


def _holds_all(path: Path, count: int) -> bool:
    with path.open("rb") as file:
        head = file.read(20)
        if path.suffix == ".glb":
            return len(json.loads(file.read(int.from_bytes(head[12:16], "little")))["nodes"]) == count
        facets = int.from_bytes(file.read(64)[-4:], "little")
    return facets > 300 * count and path.stat().st_size == 84 + 50 * facets


def _cut_lines(grid: tuple[int, int], rounds: int, folder: Path) -> list[Row]:
    """The peers check nothing and write no file."""

    def peer(work: Callable[[int, int], float]) -> Cost:
        return Cost(seconds := work(*grid), seconds)

    path = folder / "ours.svg"
    ours, piecemaker, pyjigsaw = interleaved(
        rounds,
        partial(timed, partial(_make, grid, path)),
        partial(peer, peers.piecemaker_cut_lines),
        partial(peer, peers.pyjigsaw_cut),
    )
    expect(path.read_text().count("C") == 3 * (2 * grid[0] * grid[1] - sum(grid)), "the SVG lacks curves")
    work = f"seed to a checked SVG, {grid[0] * grid[1]:,} pieces"
    return [
        _row(work, "piecemaker's cut lines", ours, piecemaker, 15),
        _row(work, "pyjigsaw's `Cut`", ours, pyjigsaw, 2.5),
    ]


def generators(quick: bool, folder: Path) -> list[Row]:
    """From a seed to a checked SVG of 40,000 pieces, for hex and every style, against pyjigsaw's unchecked classic."""
    grid, path = (12, 10) if quick else (200, 200), folder / "ours.svg"
    kinds = {f"--style {name}": {"style": name} for name in list(STYLES)[: 1 if quick else None]}
    kinds["--cut hex"] = {"cut": "hex"}

    def ours(options: dict[str, Any]) -> None:
        path.unlink(missing_ok=True)
        expect(jigsaw.make(grid=grid, seed=7, fits="varied", outputs=path, **options).report.sound, "it is not sound")

    def theirs() -> Cost:
        return Cost(seconds := peers.pyjigsaw_cut(*grid), seconds)

    others, *costs = interleaved(
        1 if quick else 3, theirs, *(partial(timed, partial(ours, kind)) for kind in kinds.values())
    )
    return [
        _row(
            f"{work} (CPU)",
            "pyjigsaw's `Cut`",
            Cost(cost.cpu, cost.cpu),
            others,
            0 if quick else 4 if "classic" in work else 2,
        )
        for work, cost in zip(kinds, costs, strict=True)
    ]


def _start_up(quick: bool, folder: Path) -> Row:
    ours, numpy = interleaved(
        1 if quick else 15,
        lambda: make_command("--grid", "38x27", "-o", folder / "start.svg")[0],
        lambda: command("-c", "import numpy")[0],
    )
    ratio = ours.wall / numpy.wall
    row = _row("the whole command, 1,026 pieces to SVG", '`python -c "import numpy"`', ours, numpy, 0)
    return row | {"faster by": f"{ratio:.1f}x as long", "target": "within 3x" + ("" if ratio <= 3 else ", missed")}
