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


def svg_strokes(path, steps=24, without=None):
    """The points of each stroke of an SVG made of absolute M, L, C and Z, but for those of one group."""
    strokes, tree = [], ElementTree.parse(path)
    left_out = set(tree.iterfind(f".//{{*}}g[@id='{without}']/{{*}}path"))
    for element in (element for element in tree.iterfind(".//{*}path") if element not in left_out):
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
    lines = shapely.union_all([shapely.LineString(points) for points in svg_strokes(path, without="engraving")])
    return shapely.get_parts(shapely.polygonize(shapely.get_parts(lines)))


def weak(pieces, width):
    """The pieces that fall apart or vanish when width / 2 is shaved off all round, or that have a long spike."""
    cores = shapely.buffer(pieces, -width / 2, quad_segs=32)
    # GEOS now and then leaves a speck that has no area to speak of, or is nearer to the outline than a core can be.
    parts, owner = shapely.get_parts(cores, return_index=True)
    is_true = shapely.distance(shapely.point_on_surface(parts), shapely.boundary(pieces)[owner]) > 0.45 * width
    broken = np.bincount(owner[is_true & (shapely.area(parts) > 1e-6)], minlength=len(cores)) != 1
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


def _evenly(line, count):
    return shapely.get_coordinates(shapely.line_interpolate_point(line, np.linspace(0, 1, count), normalized=True)) @ [
        1,
        1j,
    ]


def _least_hausdorff(one, other, enough):
    """Between two rows of complex points that are nearly in place, searching shifts and turns until it is `enough`."""
    from scipy.optimize import minimize

    target, size = shapely.linestrings(other.real, other.imag), np.abs(one).max()

    def distance(motion):
        moved = one * np.exp(1j * motion[2] / size) + complex(*motion[:2])
        return max(shapely.hausdorff_distance(shapely.linestrings(moved.real, moved.imag), target), enough)

    start = np.zeros(3)
    for step in (enough, enough / 3):
        simplex = start + step * np.vstack([np.zeros(3), np.eye(3)])
        options = {"initial_simplex": simplex, "xatol": enough / 20, "fatol": enough / 200}
        best = minimize(distance, start, method="Nelder-Mead", options=options)
        start = best.x
        if not enough < best.fun < 1.2 * enough:
            break
    return best.fun


def false_fits(lines, tolerance):
    """The pairs of joints within `tolerance` after the best shift and turn.

    Pairs are laid on each other by least squares, and those that then come near are searched with Nelder-Mead.
    """
    points = np.array([_evenly(line, 70) for line in lines]).reshape(-1, 70)
    points -= points.mean(axis=1, keepdims=True)
    pairs = set()
    for one, shape in enumerate(points):
        for way in (shape, shape[::-1]):
            later = points[one + 1 :]
            laid = way * np.exp(1j * np.angle(later @ way.conj()))[:, None]
            misses = np.abs(laid - later)
            for other in np.flatnonzero(
                (misses[:, [0, -1]].max(axis=1) < 3 * tolerance) & (misses.mean(axis=1) < 2.5 * tolerance)
            ):
                a, b = (shapely.linestrings(z.real, z.imag) for z in (laid[other], later[other]))
                apart = shapely.hausdorff_distance(a, b)
                if apart <= tolerance or (
                    apart < 2.2 * tolerance and _least_hausdorff(laid[other], later[other], tolerance) <= tolerance
                ):
                    pairs.add((one, one + 1 + other))
    return pairs


def tip_angles(piece, back):
    """The angle in degrees at each convex point of a piece, between the points `back` mm along its outline."""
    angles = []
    for ring in shapely.get_rings(shapely.orient_polygons(piece)):
        z = shapely.get_coordinates(ring) @ [1, 1j]
        way = np.concatenate([[0], np.cumsum(np.abs(np.diff(z)))])
        before, after = (np.interp((way + step) % way[-1], way, z) - z for step in (-back, back))
        angles.append(np.degrees(np.angle(before / after)) % 360)
    return np.concatenate(angles)


def needles(pieces, wall):
    """The pieces with a convex tip under 30 degrees, between the points half a wall back along the outline."""
    return [number for number, piece in enumerate(pieces) if tip_angles(piece, wall / 2).min() < 30]


def looks(lines, piece_width):
    """For each line with one tab: its tightest bend in piece widths, and its head over its neck."""
    bends, heads = [], []
    for line in lines:
        points = shapely.get_coordinates(
            shapely.line_interpolate_point(line, np.arange(0, line.length, piece_width / 100))
        )
        z = points @ [1, 1j]
        along = ((z - z[0]) / (z[-1] - z[0])).real
        turns = along[np.flatnonzero(np.diff(np.sign(np.diff(along)))) + 1]
        if len(turns) == 4:
            bends.append(0.04 / np.abs(np.angle((z[8:] - z[4:-4]) / (z[4:-4] - z[:-8]))).max())
            heads.append((turns[2] - turns[1]) / max(turns[3] - turns[0], 1e-9))
    return bends, heads
