"""A puzzle or a tray that is larger than the sheet, and the order of scored lines."""

import itertools
from pathlib import Path

import judges
import numpy as np
import pytest
import shapely
from formats.reading import ramps
from formats.workshop import readers
from hypothesis import given
from hypothesis import strategies as st
from shapely import affinity

import jigsaw
from jigsaw.arrange.boxes import pack_boxes
from jigsaw.arrange.seams import split
from jigsaw.arrange.tour import short_tour
from jigsaw.geometry.curves import Curves, lines


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("options", "most_sheets"),
    [({"size": "560x380"}, 6), ({"size": "400x360", "cut": "random", "outline": "heart"}, 4)],
)
def test_panels_hold_every_piece_once_and_cut_little_twice(options, most_sheets):
    made = jigsaw.make(pieces=100, seed=1, **options)
    report = made.write("a.svg", layout="panels", sheet="300x200")
    assert len(report.files) == report.sheets <= most_sheets
    assert report.cut_length_mm < 1.25 * made.report.cut_length_mm
    areas = []
    for file in report.files:
        regions = judges.svg_regions(file)
        assert shapely.box(0, 0, 300, 200).covers(shapely.union_all(regions))
        areas += list(shapely.area(regions))
    assert sorted(areas) == pytest.approx(sorted(shapely.area(made.to_shapely())), rel=0.003)


def test_the_print_of_each_panel_lies_under_its_cuts():
    made = jigsaw.make(ramps(600, 400), grid="6x4", size="180x120", seed=4)
    report = made.write("a.svg", layout="panels", sheet="140x100", print="a.pdf")
    pages, pieces = readers.pdf_pages("a.pdf", 2), made.to_shapely()
    assert len(pages) == report.sheets > 1
    for page, file in zip(pages, sorted(Path().glob("a-*.svg")), strict=True):
        layers = readers.svg_layers(file)
        assert len(layers["marks"]) == 6
        cuts = shapely.union_all(readers.lines(layers.get("cuts", []) + layers["border"]), grid_size=0.001)
        for region in shapely.get_parts(shapely.polygonize([cuts])):
            piece = min(pieces, key=lambda piece: abs(piece.area - region.area) + abs(piece.length - region.length))
            x, y = np.rint(2 * np.array(region.centroid.coords[0])).astype(int)
            assert page[y, x, :2] == pytest.approx(255 * np.array(piece.centroid.coords[0]) / (180, 120), abs=7)


def test_panels_need_a_sheet_that_holds_a_piece_and_change_nothing_if_all_fits():
    made = jigsaw.make(grid="3x2", seed=1)
    for sheet, said in ((None, "needs the size"), ("20x20", "too small for the largest piece")):
        with pytest.raises(jigsaw.JigsawError, match=said):
            made.write("a.svg", layout="panels", sheet=sheet)
    report = made.write("a.svg", layout="panels", sheet="100x100")
    assert report.sheets == 1 and report.cut_length_mm == pytest.approx(made.report.cut_length_mm)


PLATE, DISC = shapely.box(0, 0, 420, 310), shapely.Point(0, 0).buffer(190)


@pytest.mark.parametrize("area", [PLATE, DISC, PLATE - PLATE.buffer(-10), DISC - DISC.buffer(-10)])
def test_the_parts_of_a_tray_fit_make_up_the_whole_and_lock(area):
    parts = split(area, np.array([250.0, 180.0]), 0.2)
    assert 1 < len(parts) < 13 and sum(part.area for part in parts) == pytest.approx(area.area, rel=0.01)
    for part in parts:
        sides = np.sort(np.hypot(*np.diff(shapely.oriented_envelope(part).exterior.coords[:3], axis=0).T))
        assert (sides <= (180, 250)).all()
        others = shapely.union_all([other for other in parts if other is not part])
        pulls = 1.5 * np.exp(1j * np.linspace(0, 2 * np.pi, 16))
        assert all(others.intersects(affinity.translate(part, pull.real, pull.imag)) for pull in pulls)


def test_a_tray_too_large_is_cut_and_printed_in_parts():
    made = jigsaw.make(grid="4x3", size="200x150", seed=1)
    options = {"layout": "panels", "sheet": "150x130", "tray": True}
    areas = {"tray": 0, "backing": 0}
    for file in made.write("a.svg", **options).files:
        layers = readers.svg_layers(file)
        parts = [(kind, shapely.Polygon(points)) for kind in areas for points in layers.get(kind, [])]
        assert all(shapely.box(0, 0, 150, 130).covers(part) for _, part in parts)
        assert readers.least_distance(np.array([part for _, part in parts], dtype=object)) > 2.99
        for kind, part in parts:
            areas[kind] += part.area
    assert areas == pytest.approx({"tray": 220 * 170 - 200 * 150, "backing": 220 * 170}, rel=0.02)
    made.write("whole.3mf", tray=True)
    meshes = [item for file in made.write("a.3mf", **options).files for item in readers.threemf_objects(file).items()]
    volumes = [mesh.volume for name, mesh in meshes if name.startswith("tray_")]
    assert len(meshes) == 12 + len(volumes) == 16
    assert sum(volumes) == pytest.approx(readers.threemf_objects("whole.3mf")["tray"].volume, rel=0.01)


@given(st.lists(st.tuples(st.integers(1, 100), st.integers(1, 60)), min_size=1, max_size=12))
def test_packed_boxes_keep_their_spacing_and_stay_on_their_sheet(sizes):
    spots, boxes = pack_boxes(np.array(sizes, dtype=float), np.array([60.0, 100.0]), 2), []
    for size, spot in zip(sizes, spots, strict=True):
        right, bottom = np.add((spot.left, spot.top), size[::-1] if spot.turned else size)
        assert right <= 60 and bottom <= 100
        boxes.append(shapely.box(spot.left + 100 * spot.sheet, spot.top, right + 100 * spot.sheet, bottom))
    assert all(one.distance(other) >= 2 for one, other in itertools.combinations(boxes, 2))


def test_shuffled_dashes_are_scored_in_a_line_that_ends_at_the_first_cut():
    random = np.random.default_rng(1)
    ends = random.permuted(random.permutation(np.arange(40.0).reshape(-1, 2)), axis=1)
    points = np.stack([ends, np.zeros_like(ends)], axis=2)
    tour = short_tour(Curves.regular(lines(points[:, 0], points[:, 1])[:, None]), np.array([45.0, 0]))
    assert np.stack([tour.starts[:, 0], tour.stops[:, 0]], axis=1).ravel().tolist() == list(range(40))


def test_numbers_add_little_more_travel_than_it_takes_to_visit_each_piece():
    made = jigsaw.make(grid="10x10", cell=20, seed=1)
    assert made.write("b.svg", numbers=True).travel_mm - made.report.travel_mm < 1.1 * 100 * 20
