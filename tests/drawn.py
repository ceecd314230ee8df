"""Cut files drawn without jigsaw, for the tests of the importer and the solver."""

import io
import json
import zipfile
from contextlib import redirect_stderr, redirect_stdout

import numpy as np
import pytest

from jigsaw.cli import main

# One side of a 20 mm cell, with a tab 5 mm high on a neck about 3.5 mm wide.
TAB = np.array([0, 5, 10.5 - 1.2j, 8 + 2j, 5 + 6j, 15 + 6j, 12 + 2j, 9.5 - 1.2j, 15, 20])
PLAIN = np.linspace(0, 20, 10) + 0j


def cubics(points):
    return "".join(
        f"{' C' if n % 3 == 1 else ' ' if n else 'M'}{z.real:.3f},{z.imag:.3f}" for n, z in enumerate(points)
    )


class Board:
    """A grid drawn without jigsaw. A side is named by its first corner and "h" or "v"."""

    def __init__(self, columns=4, rows=3, seed=0, alike=False):
        self.columns, self.rows, self.sides = columns, rows, {}
        random = np.random.RandomState(seed)
        for column in range(columns + 1):
            for row in range(rows + 1):
                for way, exists, outer in (("h", column < columns, row % rows), ("v", row < rows, column % columns)):
                    tab = TAB.copy()
                    if not alike:
                        tab[2:8] += random.uniform(-1, 1) + 1j * random.uniform(-0.8, 0.2)
                    if exists:
                        self.set(column, row, way, (tab if random.rand() < 0.5 else tab.conj()) if outer else PLAIN)

    def set(self, column, row, way, shape):
        self.sides[column, row, way] = 20 * complex(column, row) + shape * (1 if way == "h" else 1j)

    def joints(self):
        limits = {"h": (1, self.rows), "v": (0, self.columns)}
        return [points for key, points in self.sides.items() if key[limits[key[2]][0]] % limits[key[2]][1]]

    def frame(self):
        return f"M0,0 H{20 * self.columns} V{20 * self.rows} H0 Z"

    def short_lines(self):
        return [*map(cubics, self.joints()), self.frame()]

    def long_lines(self):
        across = [[self.sides[c, r, "h"] for c in range(self.columns)] for r in range(1, self.rows)]
        down = [[self.sides[c, r, "v"] for r in range(self.rows)] for c in range(1, self.columns)]
        return [np.concatenate([line[0][:1], *(side[1:] for side in line)]) for line in across + down]

    def outlines(self):
        for row in range(self.rows):
            for column in range(self.columns):
                top, right = self.sides[column, row, "h"], self.sides[column + 1, row, "v"]
                bottom, left = self.sides[column, row + 1, "h"][::-1], self.sides[column, row, "v"][::-1]
                yield np.concatenate([top, right[1:], bottom[1:], left[1:]])


def svg(paths, before="", group=""):
    body = "".join(f'<path d="{data}"/>' for data in paths)
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" width="400mm" height="400mm" viewBox="-100 -100 400 400">'
        f'{before}<g fill="none" stroke="black" {group}>{body}</g></svg>'
    ).encode()


TETRAHEDRON = (
    '<object id="1"><mesh><vertices><vertex x="0" y="0" z="0"/><vertex x="1" y="0" z="0"/><vertex x="0" y="1" z="0"/>'
    '<vertex x="0" y="0" z="1"/></vertices><triangles><triangle v1="0" v2="2" v3="1"/><triangle v1="0" v2="1" v3="3"/>'
    '<triangle v1="1" v2="2" v3="3"/><triangle v1="0" v2="3" v3="2"/></triangles></mesh></object>'
)


def zipped_model(text):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package:
        package.writestr("3D/3dmodel.model", text)
    return file.getvalue()


def model(objects="", items='<item objectid="1"/>', unit="millimeter"):
    """The text of a 3MF model, whose object 1 is a tetrahedron."""
    return f'<model unit="{unit}"><resources>{TETRAHEDRON}{objects}</resources><build>{items}</build></model>'


def threemf(*parts, **options):
    return zipped_model(model(*parts, **options))


def flattened(points, steps):
    t = np.linspace(0, 1, steps + 1)[1:, None]
    weights = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t * t * (1 - t), t**3])
    return np.concatenate([points[:1], *(weights @ points[n : n + 4] for n in range(0, len(points) - 1, 3))])


def polyline(points):
    return "M" + " ".join(f"{z.real:.3f},{z.imag:.3f}" for z in points)


def run(*arguments):
    """Run the command in this process. Returns its exit status, its output (parsed, with --json) and its errors."""
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as stop:
        main([str(argument) for argument in arguments])
    return stop.value.code, json.loads(out.getvalue()) if "--json" in arguments else out.getvalue(), err.getvalue()
