"""Naming and placing whimsies and voids."""

import re

import numpy as np
import pytest
import shapely
from shapely import affinity

import jigsaw
from jigsaw.figures.figure import Figure
from jigsaw.options.shapes import Placed

ELL = shapely.Polygon([(0, 0), (1, 0), (1, 2), (2, 2), (2, 3), (0, 3)])


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("cat", Placed("cat")),
        ("cat@120,80", Placed("cat", 120, 80)),
        ("cat@120,80,40,15", Placed("cat", 120, 80, 40, 15)),
        ("cat @ 12cm, 8 cm, 1in, \N{MINUS SIGN}15\N{DEGREE SIGN}", Placed("cat", 120, 80, 25.4, -15)),
        ("cat@120,5;80,5", Placed("cat", 120.5, 80.5)),
        ("mirror:cat@120,80,90,,3", Placed("cat", 120, 80, 90, pieces=3, mirrored=True)),
        ("cat@,,40", Placed("cat", size=40)),
        ("logo@2x.png", Placed("logo@2x.png")),
        ("logo@2x.png@10,20", Placed("logo@2x.png", 10, 20)),
        ("text:me@home", Placed("text:me@home")),
        ("text:Tea@5", Placed("text:Tea@5")),
        ("text:Anna@10,20", Placed("text:Anna", 10, 20)),
    ],
)
def test_a_place_is_read_as_typed(typed, meant):
    assert Placed.of(typed) == meant


def test_a_placed_polygon_is_scaled_then_turned_clockwise_then_moved():
    made = jigsaw.make(grid="8x6", whimsy=Placed(ELL, 70, 60, 45, 30), seed=1)
    wanted = affinity.scale(affinity.translate(ELL, -1, -1.5), 15, 15, origin=(0, 0))
    wanted = affinity.translate(affinity.rotate(wanted, 30, origin=(0, 0)), 70, 60)
    assert made.to_shapely()[made.report.whimsies[0]["piece"]].hausdorff_distance(wanted) < 0.02


@pytest.mark.long
def test_reported_places_give_the_same_puzzle_again():
    options = {"cut": "random", "pieces": 80, "seed": 4}
    first = jigsaw.make(whimsy=["cat", "text:Jo"], void="star", **options)
    whimsies, voids = (
        ["{name}@{x},{y},{size},{angle}".format(**each) for each in found]
        for found in (first.report.whimsies, first.report.voids)
    )
    again = jigsaw.make(whimsy=whimsies, void=voids, **options)
    assert again.report.whimsies == first.report.whimsies
    assert np.array_equal(again.puzzle.curves.cubics, first.puzzle.curves.cubics)


def test_lines_and_name_go_with_the_whimsy():
    figure = Figure("ell", ELL, shapely.MultiLineString([[(0.5, 0.5), (0.5, 2.5)]]))
    made = jigsaw.make(grid="8x6", whimsy=Placed(figure, 70, 60, 45, 90), seed=1)
    piece = made.report.whimsies[0]["piece"]
    assert made.puzzle.labels == {piece: "ell"}
    line = made.puzzle.engraving[piece]
    assert sorted([line.starts[0].tolist(), line.stops[0].tolist()]) == [[55, 52.5], [85, 52.5]]


def test_what_was_mended_is_said():
    parts = shapely.MultiPolygon([ELL, shapely.box(1.02, 0, 2, 1)])
    assert "shape: joined 2 separate parts" in jigsaw.make(grid="8x6", whimsy=parts, seed=1).report.notes


def test_whimsy_size_serves_those_with_none_of_their_own():
    report = jigsaw.make(grid="10x6", whimsy=["fish", "key@,,50"], whimsy_size=32, seed=1).report
    assert [each["size"] for each in report.whimsies] == [32, 50]


def test_figures_shrink_to_fit_a_small_puzzle():
    small, usual = (jigsaw.make(grid=grid, whimsy="cat", seed=1).report.whimsies[0]["size"] for grid in ("3x3", "8x6"))
    assert small < usual


def test_the_place_that_a_refusal_offers_works():
    with pytest.raises(jigsaw.JigsawError, match="clear of the edge") as refusal:
        jigsaw.make(grid="8x6", whimsy="cat@10,26,40", seed=1)
    place = re.search(r"it fits at (\S+)$", str(refusal.value))[1]
    assert jigsaw.make(grid="8x6", whimsy=f"cat@{place},40", seed=1).report.sound


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"whimsy": "cta"}, "--whimsy: .*did you mean cat"),
        ({"whimsy": "cat@50"}, "type it like cat@120,80"),
        ({"whimsy": "cat@50,"}, "needs both x and y"),
        ({"whimsy": "cat@-5,50"}, "the x of cat: .*out of range"),
        ({"whimsy": "cat@50,50,40,9999"}, "not an angle"),
        ({"whimsy": "cat@50,50,3"}, "too small at 3 mm"),
        ({"whimsy": "cat", "whimsy_size": 150}, "finds no room at 150 mm: use --whimsy-size \\d+"),
        ({"void": "star", "whimsy_size": 900}, "--void star is larger than the puzzle"),
        ({"whimsy": ["cat@50,50", "key@60,60"]}, "key at 60,60 must stay .* clear of cat"),
        ({"whimsy": ["star"] * 48}, "whimsies count as pieces"),
        ({"void": ["star"] * 2001}, "past the limit of 2,000"),
        ({"whimsy": shapely.Polygon()}, "nothing filled in"),
        ({"outline": shapely.LineString([(0, 0), (1, 1)])}, "--outline: .*nothing filled in"),
        ({"outline": 3}, "shapely polygon, not int"),
        ({"whimsy": "text:A", "font": "missing.ttf"}, "missing.ttf"),
        ({"cut": "hex", "size": "40x30", "min_wall": 2}, r"no room for their tabs .*--size \d+x\d+"),
    ],
)
def test_what_cannot_be_carved_is_refused_with_its_cause(options, message):
    with pytest.raises(jigsaw.JigsawError, match=message):
        jigsaw.make(grid="8x6", seed=1, **options)
