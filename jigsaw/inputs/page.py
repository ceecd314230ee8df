"""What shows on a drawing's page. Artists leave sketches beside it, and a map is often a window on a larger one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely

from jigsaw.inputs.areas import parts_of
from jigsaw.inputs.mend_regions import Geometries
from jigsaw.inputs.shapes import Shape, Subpath

_OVERHANG = 0.01  # of the page's longer side: a drawing that sticks out by no more was meant to fit


def on_the_page(shapes: Sequence[Shape], page: tuple[float, float] | None) -> list[Shape]:
    """Return the shapes without the subpaths that lie off the page. If that is all of them, the page is wrong."""
    if page is None:
        return list(shapes)
    slack = _OVERHANG * max(page)

    def shows(subpath: Subpath) -> bool:
        low, high = subpath.cubics.min(axis=(0, 1)), subpath.cubics.max(axis=(0, 1))
        is_within = (low > -slack).all() and (high < np.add(page, slack)).all()  # as a line along the edge is
        return bool(is_within or ((low < page).all() and (high > 0).all()))

    kept = []
    for shape in shapes:
        if paths := tuple(filter(shows, shape.subpaths)):
            kept.append(shape if len(paths) == len(shape.subpaths) else replace(shape, subpaths=paths))
    return kept or list(shapes)


def window(page: tuple[float, float] | None, drawn: Geometries) -> shapely.Polygon | None:
    """Return the page as a polygon if it crops what is drawn: some of that is on it, and some well beyond it."""
    if page is None or not len(drawn):
        return None
    box = shapely.box(0, 0, *page)
    fits = box.buffer(_OVERHANG * max(page), join_style="mitre").covers(shapely.box(*shapely.total_bounds(drawn)))
    return None if fits or not shapely.intersects(box, drawn).any() else box


def cropped_lines(lines: Geometries, box: shapely.Polygon) -> Geometries:
    """Return the lines within the box. Where they enclosed an area across its edge, that edge closes the area."""
    noded = parts_of(shapely.union_all(lines), 1)
    enclosed = shapely.union_all(shapely.get_parts(shapely.polygonize(noded)))
    edges = shapely.boundary(parts_of(enclosed & box, 2))
    return parts_of(shapely.union_all([*shapely.intersection(noded, box), *edges]), 1)
