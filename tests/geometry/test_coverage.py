import numpy as np
import shapely
from hypothesis import given
from hypothesis import strategies as st

from jigsaw.geometry.coverage import masks, pixel_boxes
from jigsaw.geometry.outlines import Outlines


def covered(*polygons):
    outlines = Outlines.from_shapely(np.array(polygons))
    return pixel_boxes(outlines).tolist(), [mask.tolist() for mask in masks(outlines)]


def test_a_box_on_whole_pixels_is_solid_and_no_larger():
    assert covered(shapely.box(1, 2, 4, 4)) == ([[1, 2, 4, 4]], [[[255] * 3] * 2])


def test_a_box_between_pixels_covers_quarters_and_halves():
    assert covered(shapely.box(-0.5, 0.5, 1.5, 2))[1] == [[[64, 128, 64], [128, 255, 128]]]


def test_a_diagonal_halves_its_pixels():
    assert covered(shapely.Polygon([(0, 0), (2, 2), (0, 2)]))[1] == [[[128, 0], [255, 128]]]


def test_a_hole_is_empty():
    ring = shapely.box(0, 0, 3, 3) - shapely.box(1, 1, 2, 2)
    assert covered(ring)[1] == [[[255, 255, 255], [255, 0, 255], [255, 255, 255]]]


# Eighths put many corners and sides exactly on the lines between pixels.
coordinates = st.integers(-40, 80).map(lambda eighths: eighths / 8) | st.floats(-5, 10, width=32)


@given(st.lists(st.tuples(coordinates, coordinates), min_size=3, max_size=12))
def test_every_pixel_has_the_area_that_shapely_finds(points):
    parts = shapely.get_parts(shapely.make_valid(shapely.Polygon(points), method="structure"))
    polygons = [shapely.Point(0.3, 0.1).buffer(2.2), *(part for part in parts if part.area > 1e-6)]
    for polygon, (left, top, right, bottom), mask in zip(polygons, *covered(*polygons), strict=True):
        y, x = np.mgrid[top:bottom, left:right]
        areas = shapely.area(shapely.intersection(polygon, shapely.box(x, y, x + 1, y + 1)))
        assert np.abs(mask - 255 * areas).max() < 0.501
        assert abs(areas.sum() - polygon.area) < 1e-5
