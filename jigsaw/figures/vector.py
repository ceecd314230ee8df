"""The silhouette of a drawing: what ends up painted in something other than the background's color."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from jigsaw.errors import JigsawError
from jigsaw.figures.figure import MAX_PARTS, Figure, as_area, as_lines, grown, too_many_parts, without_holes
from jigsaw.figures.line_art import FINE_LINE, enclosed_by, filled_if_line_art
from jigsaw.inputs.areas import extent, filled, parts_of, traced
from jigsaw.inputs.page import on_the_page
from jigsaw.inputs.shapes import Drawing, Shape
from jigsaw.inputs.tangles import require_untangled

MAX_SHAPES = 5_000
MAX_SEGMENTS = 200_000

_TOLERANCE = 2e-5  # of the drawing's size: 0.01 mm on a 500 mm outline
_USUAL_SEGMENTS = 4_000  # a drawing with more is flattened more coarsely, which bounds the work
_GROUT = 0.005  # of the drawing's size: parts closer than this are tiles of one figure
_SAME_COLOR = 24  # in each channel, of 255


class _Paint(NamedTuple):
    """One shape, or a run of shapes painted one over another."""

    covered: BaseGeometry
    ink: BaseGeometry  # the part of `covered` that belongs to the figure
    lines: BaseGeometry


def figure_from_drawing(drawing: Drawing, name: str, source: str) -> Figure:
    shapes = on_the_page(drawing.shapes, drawing.page_size)
    segments = sum(len(cubics) for shape in shapes for cubics, _ in shape.subpaths)
    if len(shapes) > MAX_SHAPES or segments > MAX_SEGMENTS:
        raise JigsawError(
            f"{source} is too detailed for a silhouette: the limit is {MAX_SHAPES:,} shapes and "
            f"{MAX_SEGMENTS:,} segments; export it as PNG"
        )
    notes = tuple(note for note in drawing.notes if not note.endswith(("px/in", "as mm")))
    require_untangled(shapes)
    shapes, background = _without_backdrop(shapes, drawing.page_size)
    figure = None
    if shapes:
        size = extent(shapes)
        _refuse_a_sheet(shapes, size, source)
        tolerance = _TOLERANCE * size * max(1, segments / _USUAL_SEGMENTS)
        figure = _painted(shapes, background, size, tolerance, name) or _outlined(shapes, size, tolerance, name)
    if figure is None:
        left_out = f" ({notes[0]})" if notes else ""
        raise JigsawError(f"{source} has nothing filled in{left_out}; close its outline, or give it a fill color")
    return replace(figure, notes=notes)


def _painted(shapes: list[Shape], background: str | None, size: float, tolerance: float, name: str) -> Figure | None:
    """The figure that fills and strokes paint, or None if nothing is filled."""
    areas = [filled(shape, tolerance) if shape.fill else shapely.Polygon() for shape in shapes]
    if not any(area.area for area in areas):
        return None
    inks = {color for shape in shapes for color in (shape.fill, shape.stroke) if color}
    if all(_alike(color, background) for color in inks):  # a white icon, made for a dark page
        background = None
    paints = [_paint(shape, area, background, size, tolerance) for shape, area in zip(shapes, areas, strict=True)]
    _, ink, lines = _stacked(paints)
    if not ink.area:
        return None
    figure = Figure(name, as_area(ink), as_lines(lines))
    if (solid := filled_if_line_art(figure)) is not figure or lines.is_empty:
        return solid
    # Where a fine line sticks out, its edges already show it.
    fine = [shape.stroke_width for shape in shapes if _is_fine(shape, size) and not _alike(shape.stroke, background)]
    edges = ink.boundary.buffer(max(size / 1000, 0.6 * max(fine, default=0)), quad_segs=2)
    return replace(figure, lines=as_lines(lines - edges))


def _outlined(shapes: list[Shape], size: float, tolerance: float, name: str) -> Figure | None:
    """The figure that strokes alone draw, or None if they are fine lines that enclose nothing."""
    paths = [(shape, traced(shape, tolerance)) for shape in shapes if shape.stroke]
    lines = shapely.MultiLineString([line for _, path in paths for line in path.geoms])
    inside = enclosed_by(lines, size)
    broad = [grown(path, shape.stroke_width / 2) for shape, path in paths if shape.stroke_width >= FINE_LINE * size]
    area = without_holes(shapely.union_all([inside, *broad]))
    return Figure(name, as_area(area), as_lines(lines & inside.buffer(-size / 500))) if area.area else None


def _refuse_a_sheet(shapes: list[Shape], size: float, source: str) -> None:
    """Raise if the drawing is plainly many separate things, before the slow work of painting them."""
    corners = [cubics.reshape(-1, 2) for shape in shapes for cubics, _ in shape.subpaths]
    if len(corners) <= MAX_PARTS:
        return
    reach = _GROUT * size / 2
    boxes = shapely.box(*np.array([[*each.min(axis=0) - reach, *each.max(axis=0) + reach] for each in corners]).T)
    groups = parts_of(shapely.union_all(boxes), 2)
    # Specks beside one main part are dropped later, and do not count.
    count = int((shapely.area(groups) > min(shapely.area(groups).max(), size**2 / 100) / 100).sum())
    if count > MAX_PARTS:
        raise too_many_parts(source, count)


def _without_backdrop(shapes: list[Shape], page: tuple[float, float] | None) -> tuple[list[Shape], str | None]:
    """Drop the rectangles that lie behind everything else, and say what color that leaves the page."""
    background: str | None = "#ffffff"
    while len(shapes) > 1 and shapes[0].fill:
        first, rest = shapes[0], shapes[1:]
        tolerance = extent(shapes) / 1000
        area = filled(first, tolerance)
        others = shapely.box(*shapely.total_bounds([traced(shape, tolerance) for shape in rest]))
        behind = area.buffer(tolerance).covers(others) or _alike(first.fill, background)
        whole_page = page is None or area.area > 0.85 * page[0] * page[1]
        contrasts = any(shape.fill and not _alike(shape.fill, first.fill) for shape in rest)
        if not (area.area > 0.93 * area.envelope.area and behind and whole_page and contrasts):
            break
        shapes, background = rest, first.fill
    return shapes, background


def _alike(a: str | None, b: str | None) -> bool:
    if a is None or b is None:
        return False
    return all(abs(p - q) <= _SAME_COLOR for p, q in zip(bytes.fromhex(a[1:]), bytes.fromhex(b[1:]), strict=True))


def _is_fine(shape: Shape, size: float) -> bool:
    return not shape.fill and shape.stroke_width < FINE_LINE * size


def _paint(shape: Shape, area: BaseGeometry, background: str | None, size: float, tolerance: float) -> _Paint:
    nothing = shapely.Polygon()
    shape = shape if shape.stroke_width or not shape.fill else replace(shape, stroke=None)
    path = traced(shape, tolerance)
    stroke = path.buffer(shape.stroke_width / 2, quad_segs=24) if shape.stroke else nothing
    erases = _alike(shape.stroke, background)
    if _is_fine(shape, size):
        # A fine line marks the figure and never splits it, but may stick out of it, as a mast does.
        return _Paint(nothing, nothing if erases else stroke, path)
    covered = as_area(area | stroke)
    if shape.stroke and not erases:  # an outlined shape is part of the figure, even if it is white
        return _Paint(covered, covered, path if area.area else shapely.MultiLineString())
    ink = nothing if _alike(shape.fill, background) else as_area(area - stroke)
    # Dark shapes that overlap are one mass, but a colored patch shows its edge.
    patch = ink.area > 0 and not _alike(shape.fill, "#000000")
    return _Paint(covered, ink, ink.boundary if patch else shapely.MultiLineString())


def _stacked(paints: list[_Paint]) -> _Paint:
    """By halves, so that no shape is overlaid on everything below it one at a time."""
    if len(paints) == 1:
        return paints[0]
    below, above = _stacked(paints[: len(paints) // 2]), _stacked(paints[len(paints) // 2 :])
    lines = [*parts_of(below.lines - above.covered, 1), *parts_of(above.lines, 1)]
    # An overlay can leave stray lines among its polygons, and such a mixture has no boundary.
    ink = as_area(as_area(below.ink - above.covered) | above.ink)
    return _Paint(as_area(below.covered | above.covered), ink, shapely.MultiLineString(lines))
