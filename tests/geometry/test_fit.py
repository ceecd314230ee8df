"""Cubics fitted to polylines."""

import numpy as np
import pytest
import shapely

from jigsaw.figures.load import WHIMSIES, load_figure
from jigsaw.geometry.curves import Curves, arriving, leaving
from jigsaw.geometry.fit import fit_cubics


def fitted(line, tolerance=0.03):
    """The cubics, how far they stray, and the number of kinks."""
    cubics = fit_cubics(shapely.get_coordinates(line), tolerance)
    assert np.array_equal(cubics[1:, 0], cubics[:-1, 3])
    drawn = shapely.LineString(Curves.of([cubics]).flatten_within(0.001).points)
    kinks = (arriving(cubics) * leaving(np.roll(cubics, -1, axis=0))).sum(axis=1) < 0.9999
    return cubics, drawn.hausdorff_distance(line), np.count_nonzero(kinks)


def test_a_circle_takes_a_few_cubics_and_has_no_kink():
    cubics, error, kinks = fitted(shapely.Point(0, 0).buffer(100, quad_segs=360).exterior)
    assert (len(cubics) <= 8, error < 0.03, kinks) == (True, True, 0)


@pytest.mark.parametrize("sides", [3, 6, 16])
def test_a_polygon_keeps_its_corners_and_straight_sides(sides):
    angles = np.arange(sides) * 2 * np.pi / sides
    cubics, error, kinks = fitted(shapely.LinearRing(50 * np.column_stack([np.cos(angles), np.sin(angles)])))
    assert (len(cubics), kinks) == (sides, sides)
    assert error < 1e-9


def test_straight_sides_run_smoothly_into_round_corners():
    cubics, error, kinks = fitted(shapely.box(0, 0, 100, 60).buffer(8, quad_segs=32).exterior)
    assert (np.count_nonzero(Curves.of([cubics]).straight), kinks) == (4, 0)
    assert len(cubics) <= 9 and error < 0.03


def test_an_open_line_keeps_its_ends():
    x = np.linspace(0, 30, 200)
    cubics, error, _ = fitted(shapely.LineString(np.column_stack([x, 5 * np.sin(x / 4)])))
    assert (cubics[0, 0, 0], cubics[-1, 3, 0]) == (0, 30)
    assert len(cubics) <= 8 and error < 0.03


@pytest.mark.parametrize("name", WHIMSIES)
def test_built_in_figures_are_followed_closely(name):
    shape = max(shapely.get_parts(load_figure(name).fitted(45).shape), key=shapely.area)
    cubics, error, _ = fitted(shape.exterior.simplify(0.004))
    assert len(cubics) < 90 and error < 0.08
