"""Checks that share no code with jigsaw: shapely on a written SVG, and outside programs on written meshes."""

import json
import os
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import shapely


def program(name):
    path = shutil.which(name)
    if not path:
        pytest.skip(f"{name} is not installed")
    return path


def node_package(name):
    """The folder of an npm package that `.ci/run` installs under tests/node_modules."""
    folder = Path(__file__).parent / "node_modules" / name
    if not folder.is_dir():
        pytest.skip(f"the npm package {name} is not installed: run npm install in tests/")
    return folder


def khronos(path):
    """The glTF validator's errors and warnings."""
    script = (
        "require(process.argv[1]).validateBytes(new Uint8Array(require('fs').readFileSync(process.argv[2])))"
        ".then(report => console.log(JSON.stringify(report.issues.messages.filter(m => m.severity < 2))))"
    )
    command = [program("node"), "-e", script, node_package("gltf-validator"), path]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def admesh(path):
    """Parts, volume, and the sum of everything that admesh had to repair."""
    command = [program("admesh"), path]
    text = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"LC_ALL": "C"}).stdout

    def figure(label):
        return float(re.search(rf"{label}\s*:\s*([-\d.]+)", text)[1])

    repairs = ["Total disconnected facets", "Degenerate facets", "Facets added", "Facets reversed", "Backwards edges"]
    return int(figure("Number of parts")), figure("Volume"), sum(map(figure, repairs))


@cache
def _bernstein(steps):
    t = np.linspace(0, 1, steps + 1)[1:, None]
    return np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t * t * (1 - t), t**3])


def svg_strokes(path, steps=24):
    """The points of each stroke of an SVG made of absolute M, L, C and Z."""
    strokes = []
    for element in ElementTree.parse(path).iterfind(".//{*}path"):
        for command, text in re.findall(r"([A-Za-z])([^A-Za-z]*)", element.get("d")):
            points = np.array(text.split(), dtype=float).reshape(-1, 2)
            if command == "M":
                strokes.append([points])
            elif command == "C":
                strokes[-1].append(_bernstein(steps) @ np.vstack([strokes[-1][-1][-1], points]))
            else:
                strokes[-1].append({"L": points, "Z": strokes[-1][0]}[command])
    return [np.vstack(stroke) for stroke in strokes]


def svg_regions(path):
    """Every region that the cuts enclose. Cuts that cross make extra ones."""
    lines = shapely.union_all([shapely.LineString(points) for points in svg_strokes(path)])
    return shapely.get_parts(shapely.polygonize(shapely.get_parts(lines)))


def weak(pieces, width):
    """The pieces that fall apart or vanish when width / 2 is shaved off all round, or that have a long spike."""
    cores = shapely.buffer(pieces, -width / 2)
    broken = (shapely.get_num_geometries(cores) != 1) | shapely.is_empty(cores)
    rim, piece = shapely.get_coordinates(pieces, return_index=True)
    shapely.prepare(cores)
    broken[piece[~shapely.dwithin(cores[piece], shapely.points(rim), 2.2 * width)]] = True
    return np.flatnonzero(broken)


def joints(pieces):
    """(one piece, the other, their shared line) for each joint."""
    found = []
    for a, b in shapely.STRtree(pieces).query(pieces, predicate="intersects").T:
        if a < b:
            shared = shapely.line_merge(shapely.intersection(pieces[a].boundary, pieces[b].boundary))
            found += [(a, b, line) for line in shapely.get_parts(shared) if line.length > 0]
    return found


def slides_apart(line, kerf, directions=90):
    """Whether the two banks of a cut, kerf apart, can be pulled apart in some direction."""
    points = shapely.get_coordinates(line)
    angles = np.linspace(0, 2 * np.pi, 2 * directions, endpoint=False)
    along = points @ np.array([np.cos(angles), np.sin(angles)])
    return bool(((np.maximum.accumulate(along) - along).max(axis=0) <= kerf + 1e-9).any())


def false_fits(lines, tolerance):
    """The pairs of joints that fit, by comparing every pair whose bounds allow it."""
    laid = []
    for line in lines:
        z = shapely.get_coordinates(line) @ [1, 1j]
        z = (z - (z[0] + z[-1]) / 2) * np.exp(-1j * np.angle(z[-1] - z[0]))
        laid += [shapely.LineString(np.column_stack([w.real, w.imag])) for w in (z, -z)]
    laid = np.array(laid)
    bounds, pairs = shapely.bounds(laid), set()
    for one in range(0, len(laid), 2):
        near = one + 2 + np.flatnonzero(np.abs(bounds[one + 2 :] - bounds[one]).max(axis=1) <= tolerance)
        for share in (0.5, 0.35, 0.65, 0.2, 0.8):
            near = near[shapely.dwithin(laid[one].interpolate(share, normalized=True), laid[near], tolerance)]
        near = near[shapely.hausdorff_distance(laid[one], laid[near]) <= tolerance]
        pairs |= {(one // 2, other // 2) for other in near}
    return pairs
