"""Assembled SVG, DXF and PDF."""

import os
import re
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import ezdxf
import numpy as np
import pytest
import shapely
from formats.workshop import readers
from PIL import Image

import jigsaw
from jigsaw import JigsawError


def puzzle_lines(layers):
    return readers.lines(stroke for name in ("cuts", "voids", "border") for stroke in layers.get(name, []))


def travel(strokes):
    return sum(np.hypot(*(b[0] - a[-1])) for a, b in pairwise(strokes))


def test_all_three_formats_hold_each_cut_once_at_true_size(board):
    board.write("a.svg", "a.dxf", "a.pdf")
    edges = shapely.union_all(shapely.boundary(board.to_shapely(0.003)))
    svg = readers.svg_layers("a.svg")
    dxf = {
        name.lower(): [points * [1, -1] + [0, board.puzzle.size[1]] for points in strokes]
        for name, strokes in readers.dxf_layers("a.dxf").items()
    }
    assert list(svg) == list(dxf) == [name for name in ("cuts", "voids", "border") if name in svg]
    for layers in (svg, dxf):
        assert readers.within(puzzle_lines(layers), edges, 0.04)
        assert puzzle_lines(layers).length == pytest.approx(edges.length, rel=0.003)
    shapely.prepare(edges)
    for picture in (readers.svg_picture("a.svg"), *readers.pdf_pages("a.pdf")):
        assert picture.shape[1::-1] == pytest.approx(np.multiply(board.puzzle.size, 10), abs=1.01)
        ink = readers.ink(picture)
        assert shapely.dwithin(edges, shapely.points(ink[::7]), 0.25).all()
        assert len(ink) > 7 * edges.length


def test_the_report_measures_the_file_that_was_written(carved):
    for options in ({}, {"feed": "600mm/min"}, {"layout": "exploded", "feed": 10}):
        report = carved.write("a.svg", **options)
        strokes = [stroke for layer in readers.svg_layers("a.svg").values() for stroke in layer]
        assert report.cut_length_mm == pytest.approx(readers.lines(strokes).length, rel=0.003)
        assert report.travel_mm == pytest.approx(travel(strokes), abs=0.05)
        if options:
            assert report.cut_time_s == pytest.approx((report.cut_length_mm + report.travel_mm) / 10, abs=0.06)


def test_travel_is_under_8_percent_and_no_piece_comes_free_in_the_first_half():
    jigsaw.make(grid="38x27", seed=1, fits="varied", preset="laser", outputs="a.svg")
    layers = readers.svg_layers("a.svg")
    strokes = layers["cuts"] + layers["border"]
    assert list(layers) == ["cuts", "border"] and len(strokes) == 26 + 37 + 1
    assert travel(strokes) < 0.08 * readers.lines(strokes).length
    assert readers.lines(strokes[:26]).is_simple


@pytest.mark.parametrize("name", ["a.svg", "a.dxf"])
def test_streaming_in_windows_gives_the_bytes_of_a_whole_sheet(name, monkeypatch):
    options = {"grid": "6x30", "seed": 2, "fits": "varied"}
    with monkeypatch.context() as patch:
        patch.setattr("jigsaw.formats.job.Job.leaves_in_place", False)
        jigsaw.make(outputs=f"whole-{name}", **options)
    monkeypatch.setattr("jigsaw.jobs.board.WINDOW", 40)
    jigsaw.make(outputs=name, **options)
    assert Path(name).read_bytes() == Path(f"whole-{name}").read_bytes()


@pytest.mark.long
def test_every_format_has_the_same_bytes_in_another_process():
    names = ["a.dxf", "a.pdf", "a.3mf", "a.svg", "a.stl"]
    picture = "picture.png"
    Image.radial_gradient("L").save(picture)
    command = [sys.executable, "-m", "jigsaw", "make", picture, "--grid=2x2", "--seed=1", "--tray", "--numbers"]
    command += ["--layout=exploded", "--paper=p.pdf", "--print=q.pdf", *(f"-o{name}" for name in names)]
    runs = []
    for seed, zone in (("1", "UTC"), ("2", "Asia/Tokyo")):
        subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": seed, "TZ": zone}, check=True, capture_output=True)
        runs.append({path.name: path.read_bytes() for path in Path().iterdir()})
    assert len(runs[0]) == 8 and runs[0] == runs[1]


def test_colors_ascend_in_cutting_order_and_can_be_set(carved):
    carved.write("a.svg", tray=True, numbers=True, engrave=True, marks=True)
    groups = re.findall(r'id="(\w+)" stroke="(#\w+)"', Path("a.svg").read_text())
    names, colors = map(list, zip(*groups, strict=True))
    assert names == ["marks", "numbers", "engraving", "cuts", "voids", "border", "tray", "backing"]
    assert colors == sorted(colors)

    carved.write("a.svg", "a.dxf", stroke_color=["Red", "voids = 0f0f0f"], stroke_width="0.001in", numbers=True)
    groups = re.findall(r'id="(\w+)" stroke="(#\w+)" stroke-width="0.025"', Path("a.svg").read_text())
    assert dict(groups) == {"numbers": "#000000", "cuts": "#ff0000", "voids": "#0f0f0f", "border": "#ff0000"}
    layers = ezdxf.readfile("a.dxf").layers
    assert [layers.get(name).color for name in ("NUMBERS", "CUTS", "BORDER")] == [7, 1, 1]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"stroke_color": "reddish"}, "not a color"),
        ({"stroke_color": "edge=red"}, "choose from marks"),
        ({"feed": "10mm/h"}, "not a speed"),
        ({"feed": 0}, "out of range"),
        ({"page": "a9"}, "or use a4"),
        ({"paper": "a4"}, "--page"),
        ({"layout": "sheets"}, "--sheet 300x200"),
        ({"tray": True, "pieces": [0]}, "whole puzzle"),
    ],
)
def test_bad_options_name_their_cause(ribbon, options, cause):
    with pytest.raises(JigsawError, match=cause):
        ribbon.write("a.svg", **options)
    assert not list(Path().iterdir())


def test_whimsies_are_engraved_only_on_request_and_on_their_own_piece(carved):
    carved.write("plain.svg", preset="laser")
    assert list(readers.svg_layers("plain.svg")) == ["cuts", "voids", "border"]
    carved.write("a.svg", engrave=True, layout="sheets", sheet="400x300")
    drawn = readers.lines(readers.svg_layers("a.svg")["engraving"])
    assert shapely.contains(readers.svg_pieces("a.svg"), drawn).sum() == 1


def test_mirroring_flips_the_cuts_but_not_the_numbers(ribbon):
    assert "faces up" in ribbon.write("up.svg", numbers=True).notes[-1]
    ribbon.write("down.svg", numbers=True, mirror=True)
    up, down = readers.svg_layers("up.svg"), readers.svg_layers("down.svg")
    width = ribbon.puzzle.size[0]
    assert readers.within(
        readers.lines(s * [-1, 1] + [width, 0] for s in down["cuts"]), readers.lines(up["cuts"]), 0.002
    )
    for number, piece in enumerate(ribbon.to_shapely()):
        flipped = shapely.transform(piece, lambda points: points * [-1, 1] + [width, 0])
        front, back = (
            np.vstack([stroke for stroke in layers["numbers"] if area.contains(shapely.LineString(stroke))])
            for layers, area in ((up, piece), (down, flipped))
        )
        front, back = (shapely.multipoints(points - points.min(axis=0)) for points in (front, back))
        assert shapely.hausdorff_distance(front, back) < 0.005, number


def test_a_lost_piece_has_all_its_sides_on_a_sheet_of_its_own_size(board):
    for at in {0, len(board) // 2}:
        board.write("a.svg", "a.dxf", "a.pdf", pieces=[int(board.puzzle.piece_id[at])])
        wanted = board.to_shapely(0.003)[at]
        assert readers.svg_size("a.svg") == pytest.approx(
            np.subtract(wanted.bounds[2:], wanted.bounds[:2]) + 2, abs=0.02
        )
        for layers in (readers.svg_layers("a.svg"), readers.dxf_layers("a.dxf")):
            strokes = readers.lines(stroke for layer in layers.values() for stroke in layer)
            assert shapely.build_area(strokes).area == pytest.approx(wanted.area, rel=0.003)


@pytest.mark.parametrize("layout", ["assembled", "exploded"])
def test_the_frame_fits_around_the_puzzle_and_the_backing_under_it(board, layout):
    board.write("a.svg", tray=True, tray_width=8, layout=layout)
    layers = readers.svg_layers("a.svg")
    *opening, frame = map(shapely.Polygon, layers["tray"])
    (backing,) = map(shapely.Polygon, layers["backing"])
    assert frame.area == pytest.approx(backing.area, abs=0.5) and frame.disjoint(backing)
    assert shapely.box(0, 0, *readers.svg_size("a.svg")).covers(frame | backing)
    assert len(opening) == (layout == "exploded")
    inner = opening[0] if opening else shapely.Polygon(layers["border"][-1])
    assert frame.contains(inner) and frame.exterior.distance(inner) == pytest.approx(8, abs=0.1)
    whole = shapely.Polygon(shapely.union_all(board.to_shapely()).exterior)
    # Cut apart, the opening's line is 0.15 mm of play less half a kerf outside the puzzle.
    assert (inner.area - whole.area) / whole.length == pytest.approx(0.05 * len(opening), abs=0.015)


def test_options_that_a_format_cannot_follow_are_noted(ribbon):
    notes = ribbon.write("a.svg", "a.json", layout="exploded", relief=1, paper="a.pdf").notes
    assert any(note.startswith("--layout") and note.endswith("not to --paper.") for note in notes)
    assert any(note.startswith("--relief") for note in notes)
    assert not any(note.startswith("--") for note in ribbon.write("a.svg", "a.stl", mirror=True).notes)


def test_a_page_too_long_for_pdf_readers_is_refused():
    with pytest.raises(JigsawError, match="5,080"):
        jigsaw.make(grid="3x1", size="6000x2000", outputs="a.pdf")


@pytest.mark.parametrize("options", [{}, {"layout": "exploded"}, {"tray": True, "sheet": "400x400", "mirror": True}])
def test_a_dxf_states_the_extents_of_its_lines(carved, options):
    carved.write("a.dxf", **options)
    points = np.vstack([line for lines in readers.dxf_layers("a.dxf").values() for line in lines])
    header = ezdxf.readfile("a.dxf").header
    assert header["$EXTMIN"] == pytest.approx((*points.min(axis=0), 0), abs=0.03)
    assert header["$EXTMAX"] == pytest.approx((*points.max(axis=0), 0), abs=0.03)
