"""Pieces cut apart: grown by half the kerf, exploded or packed on sheets."""

import re
from pathlib import Path

import numpy as np
import pytest
import shapely
from formats.workshop import readers
from hypothesis import given, settings
from hypothesis import strategies as st

import jigsaw
from jigsaw import JigsawError
from jigsaw.arrange.explode import explode
from jigsaw.cut.joints.styles import STYLES
from jigsaw.formats.workshop.offset import as_curves, grown
from jigsaw.geometry.outlines import Outlines


def centered(polygon, turns=0):
    z = 1j**turns
    middle = shapely.get_coordinates(polygon.centroid)
    return shapely.transform(polygon, lambda xy: (xy - middle) @ [[z.real, z.imag], [-z.imag, z.real]])


def assert_same_shapes(found, wanted, distance):
    """Each wanted polygon is found once, turned perhaps but not mirrored."""
    left = list(found)
    for polygon in wanted:
        near = [other for other in left if abs(other.area - polygon.area) < distance * polygon.length]
        same = (
            other
            for other in sorted(near, key=lambda other: abs(other.area - polygon.area))
            for turns in (0, 2, 1, 3)
            if readers.within(centered(other, turns).boundary, centered(polygon).boundary, distance)
        )
        left.remove(next(same))
    assert not left


@pytest.mark.parametrize("options", [{"layout": "exploded"}, {"layout": "sheets", "sheet": "130x100"}])
def test_outlines_are_grown_by_half_the_kerf_and_kept_apart(board, options):
    report = board.write("a.svg", spacing=2, **options)
    files, found = sorted(Path().glob("*.svg")), []
    assert len(files) == (report.sheets or 1)
    for file in files:
        pieces = readers.svg_pieces(file)
        assert shapely.box(5, 5, *(readers.svg_size(file) - 5)).covers(shapely.MultiPolygon(list(pieces)))
        assert readers.least_distance(pieces) >= 2
        found += list(pieces)
    assert_same_shapes(found, shapely.buffer(board.to_shapely(0.002), 0.1), 0.03)


@settings(max_examples=8)
@given(st.sampled_from(sorted(STYLES)), st.integers(0, 999), st.sampled_from([-0.1, 0.05, 0.1, 0.25]))
def test_grown_curves_match_a_polygon_offset(style, seed, distance):
    puzzle = jigsaw.make(grid="2x2", cell=25, style=style, seed=seed, fits="varied").puzzle
    rings, offsets = grown(puzzle.ring_curves(), puzzle.piece_offsets, distance)
    flat = rings.flatten_within(0.002)
    exact = shapely.buffer(puzzle.flatten(0.002).to_shapely(), distance)
    for found, wanted in zip(Outlines(flat.points, flat.offsets, offsets).to_shapely(), exact, strict=True):
        assert readers.within(found.boundary, wanted.boundary, 0.015)
    if distance <= 0.1:
        assert len(rings.cubics) < 6 * len(puzzle.ring_curves().cubics), "still curves, not short lines"


def test_a_slit_narrower_than_the_kerf_closes_and_a_hole_shrinks():
    slit = shapely.box(0, 0, 10, 10) - shapely.box(5, 5, 5.1, 11)
    holed = shapely.box(0, 0, 10, 10) - shapely.box(4, 4, 6, 6)
    outlines = Outlines.from_shapely([holed, slit, holed])
    rings, offsets = grown(as_curves(outlines), outlines.piece_offsets, 0.1)
    flat = rings.flatten_within(0.001)
    outside = 10.2**2 - (4 - np.pi) * 0.01
    areas = Outlines(flat.points, flat.offsets, offsets).areas()
    assert areas == pytest.approx([outside - 1.8**2, outside, outside - 1.8**2], abs=0.003)


def test_a_piece_inside_another_is_set_below_the_rest():
    shapes = np.array([shapely.box(0, 0, 30, 30) - shapely.box(10, 10, 20, 20), shapely.box(9, 9, 21, 21)])
    shifts, extent = explode(shapes)
    assert shifts.tolist() == [[0, 0], [-9, 21]] and extent.tolist() == [30, 42]


def test_sheets_are_files_or_pages_and_old_ones_go(ribbon):
    report = ribbon.write("a.svg", "a.dxf", "a.pdf", layout="sheets", sheet="80x70")
    assert report.sheets == len(readers.pdf_pages("a.pdf", 2)) > 1
    names = [f"a-{number + 1}" for number in range(report.sheets)]
    assert sum(len(readers.dxf_layers(f"{name}.dxf")["BORDER"]) for name in names) == len(ribbon)
    assert set(report.files) == {"a.pdf"} | {f"{name}.{kind}" for name in names for kind in ("svg", "dxf")}
    report = ribbon.write("a.svg", layout="sheets", sheet="300x200")
    assert report.files == ("a.svg",) and not list(Path().glob("a-*.svg")) and Path("a-1.dxf").exists()


@pytest.mark.parametrize("name", ["a.svg", "a.3mf"])
@pytest.mark.parametrize(
    "options",
    [
        {"sheet": "15x15"},
        {"sheet": "500x9", "layout": "sheets"},
        {"sheet": "40x60", "layout": "assembled"},
        {"sheet": "60x40", "layout": "exploded"},
        {"sheet": "20x20", "tray": True},
    ],
)
def test_a_sheet_too_small_is_refused_with_one_that_works(ribbon, name, options):
    Path(name).write_text("old")
    with pytest.raises(JigsawError, match="too small") as refusal:
        ribbon.write(name, **options)
    assert [path.read_text() for path in Path().iterdir()] == ["old"]
    assert ribbon.write(name, **options | {"sheet": re.search(r"use --sheet (\d+x\d+)", str(refusal.value))[1]}).sheets


def test_an_assembled_puzzle_is_kept_turned_or_packed_to_suit_the_sheet(ribbon):
    ribbon.write("free.svg")
    ribbon.write("fits.svg", sheet="100x70")
    assert Path("fits.svg").read_bytes() == Path("free.svg").read_bytes()
    assert "turned" in ribbon.write("turned.svg", sheet="70x100").notes[-1]
    border = shapely.Polygon(readers.svg_layers("turned.svg")["border"][0])
    low, high = np.reshape(border.bounds, (2, 2))
    assert high - low == pytest.approx(ribbon.puzzle.size[::-1], abs=0.002)
    assert (low > 1).all() and (high < (69, 99)).all()
    report = ribbon.write("packed.svg", sheet="70x70")
    assert "packed" in report.notes[-2] and "--print" in report.notes[-1] and report.sheets > 1


def test_a_puzzle_made_with_no_kerf_says_so_and_can_be_grown_later():
    made = jigsaw.make(grid="1x1")
    assert "--grow" in made.write("a.svg", layout="exploded").notes[-1]
    assert not made.write("b.svg", layout="exploded", grow=0.08).notes
    sides = [np.ptp(readers.svg_layers(name)["border"][0], axis=0) for name in ("a.svg", "b.svg")]
    assert np.allclose(sides, [(20, 20), (20.16, 20.16)], atol=0.002)
    assert "needs --layout" in made.write("c.svg", grow=0.08).notes[-1]
