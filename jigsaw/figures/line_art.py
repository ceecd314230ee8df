"""Figures that are drawn as lines: what the lines enclose is the figure, and the inner ones are engraved."""

from dataclasses import replace

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from jigsaw.figures.figure import Figure, as_area, as_lines, without_holes
from jigsaw.inputs.areas import parts_of

FINE_LINE = 0.025  # of the drawing's size; a wider stroke is an area
_GAP = 0.01  # of the size: lines whose ends miss each other by less still enclose
_MOST_INK = 0.4  # of the enclosed area; a figure with more ink than this is a silhouette with holes


def enclosed_by(lines: BaseGeometry, size: float) -> BaseGeometry:
    """What lies within the lines, up to their middles. It is empty if they enclose nothing."""
    noded = shapely.union_all(parts_of(lines, 1))
    exact = without_holes(shapely.union_all(shapely.get_parts(shapely.polygonize(parts_of(noded, 1)))))
    reach = _GAP * size / 2
    loose = parts_of(lines - exact.buffer(reach / 10), 1)
    if not len(loose):
        return exact
    near = shapely.union_all([exact.buffer(reach), *shapely.buffer(loose, reach, quad_segs=4)])
    across_gaps = without_holes(near).buffer(-1.02 * reach, join_style="mitre")
    return across_gaps | exact if across_gaps.area > 1.01 * exact.area + 100 * reach**2 else exact


def filled_if_line_art(figure: Figure) -> Figure:
    """A figure whose ink is only thin lines, as in a coloring book, with all that they enclose filled in."""
    ink = figure.shape
    size = float(np.ptp(np.reshape(ink.bounds, (2, 2)), axis=0).max())
    line_width = 2 * ink.area / ink.length
    if line_width > FINE_LINE * size:
        return figure
    solid = without_holes(ink)
    if ink.area > _MOST_INK * solid.area:
        return figure
    inner = (figure.lines or ink.boundary) & solid.buffer(-max(2 * line_width, size / 500))
    return replace(figure, shape=as_area(solid), lines=as_lines(inner))
