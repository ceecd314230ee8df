"""The regions of a map or another drawing, as polygons that share their borders exactly."""

import math
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from edgecheck.words import plural
from jigsaw.errors import JigsawError
from jigsaw.geometry.curves import RESOLUTION
from jigsaw.inputs import mend_regions as mend
from jigsaw.inputs.areas import extent, filled, parts_of, traced
from jigsaw.inputs.drawing import read_drawing
from jigsaw.inputs.files import display_name, read_bytes
from jigsaw.inputs.geojson import read_map
from jigsaw.inputs.islands import without_specks
from jigsaw.inputs.mend_regions import Geometries
from jigsaw.inputs.page import cropped_lines, on_the_page, window
from jigsaw.inputs.rebuild.choose import CutFile, choose_cuts
from jigsaw.inputs.rebuild.extras import usual_area
from jigsaw.inputs.shapes import MAX_BYTES, Shape
from jigsaw.inputs.sniff import is_json
from jigsaw.inputs.tangles import overlaying, require_untangled


@dataclass(frozen=True, eq=False)
class Region:
    """An area with y down, and what it is called."""

    name: str
    shape: BaseGeometry


RegionSource: TypeAlias = str | os.PathLike[str] | bytes | shapely.Geometry | Iterable[shapely.Geometry | Region]

MOST_SEGMENTS = 500_000
MOST_FACES = 50_000

_USUAL_MAP = (400.0, 400.0)  # mm that a map fits within, since it has no size of its own
_FLATTENING = 1 / 20_000  # of the drawing's longer side
_HAND_DRAWN = 1 / 200  # of the board's longer side: the widest gap, overlap or miss that is taken for a slip
_HAND_DRAWN_PER_REGION = 1 / 12  # of a usual region's size, where that is less
_SURVEYED_MM = 1.0  # in a map of named regions, a wider gap is water
_NARROWEST_MM = 5  # a region that is nowhere this wide is too small to be a piece...
_NARROWEST_PER_REGION = 1 / 4  # ...unless most regions are hardly wider


@dataclass(frozen=True, eq=False)
class Regions:
    """A valid coverage in mm, y down, with the top left of its bounds at the origin."""

    polygons: list[shapely.Polygon]  # one may have holes: lakes, or other regions
    size: tuple[float, float]  # of their bounds
    islands: tuple[int, ...]  # the positions of those that share no border
    notes: tuple[str, ...]
    drawn: tuple[BaseGeometry, ...] = ()  # polygons that were given, in their order, moved and scaled as the others
    names: tuple[str, ...] = ()  # of those that were given, if they have names


@dataclass(frozen=True, eq=False)
class _Sketch:
    """What was drawn, before any mending."""

    areas: Geometries  # later ones cover earlier ones
    lines: Geometries
    notes: tuple[str, ...] = ()
    given: tuple[shapely.Geometry, ...] = ()  # the caller's own polygons
    names: tuple[str, ...] = ()  # of those


def read_regions(
    source: RegionSource,
    size: tuple[float, float] | None = None,
    *,
    name: str | None = None,
    narrowest: float | None = None,
) -> Regions:
    """Return the regions of an SVG, DXF, GeoJSON or TopoJSON (a path or bytes), or of shapely geometry with y down.

    Filled shapes are regions, and so is whatever unfilled lines enclose. They are scaled evenly to fit within `size`,
    or else keep their drawn size in mm. Gaps, overlaps and loose ends of a hand-drawn size are mended. A region that
    is nowhere `narrowest` mm wide joins a neighbor. Raises JigsawError unless at least two regions are left.
    """
    if isinstance(source, str | os.PathLike | bytes):
        file = source if isinstance(source, bytes) else Path(source)
        name = name or display_name(file, "the drawing")
        data = read_bytes(file, name, MAX_BYTES)
        with overlaying(name):
            if is_json(data):
                size = size or _USUAL_MAP
                return _regions(_sketch_of_map(data, name, size, narrowest or _NARROWEST_MM), size, name, narrowest)
            return _regions(_sketch_of_drawing(data, name, keeps_its_size=size is None), size, name, narrowest)
    with overlaying(name := name or "the geometry"):
        return _regions(_sketch_of_geometry(source), size, name, narrowest)


def _regions(sketch: _Sketch, size: tuple[float, float] | None, name: str, narrowest: float | None) -> Regions:
    if not len(sketch.areas) and not len(sketch.lines):
        raise JigsawError(f"{name} has no regions: draw them as filled shapes, or as lines that enclose them")
    bounds = shapely.total_bounds([*sketch.areas, *sketch.lines])
    drawn_size = np.maximum(bounds[2:] - bounds[:2], 1e-12)
    scale = float((size / drawn_size).min()) if size else 1.0
    areas, lines = (_moved(some, bounds[:2], scale) for some in (sketch.areas, sketch.lines))

    notes = list(sketch.notes)
    polygons = _mended(areas, lines, float(drawn_size.max()) * scale, narrowest, bool(sketch.names), notes, name)
    if len(polygons) < 2:
        raise JigsawError(
            f"{name} has {plural(len(polygons), 'region')}, and a puzzle needs two: "
            "close the lines around each region, or use --outline to cut one shape into pieces"
        )
    mended = shapely.total_bounds(polygons)
    polygons = _fitted(polygons, size)
    rescale = shapely.total_bounds(polygons)[2] / (mended[2] - mended[0])
    drawn = _moved(_moved(np.array(sketch.given, dtype=object), bounds[:2], scale), mended[:2], rescale)
    one, other = shapely.STRtree(polygons).query(polygons, "intersects")
    one, other = one[one < other], other[one < other]
    share_border = shapely.relate_pattern(polygons[one], polygons[other], "****1****")
    islands = np.setdiff1d(np.arange(len(polygons)), [*one[share_border], *other[share_border]])
    if len(islands):
        notes.append(f"kept {plural(len(islands), 'island')}, which no other piece holds")
    width, height = shapely.total_bounds(polygons)[2:].tolist()
    return Regions(list(polygons), (width, height), tuple(islands.tolist()), tuple(notes), tuple(drawn), sketch.names)


def _sketch_of_map(data: bytes, name: str, size: tuple[float, float], narrowest: float) -> _Sketch:
    names, areas, notes = without_specks(read_map(data, name), size, narrowest)
    return replace(_sketch_of_geometry(map(Region, names, areas)), notes=tuple(notes))


def _sketch_of_drawing(file: bytes, name: str, keeps_its_size: bool) -> _Sketch:
    drawing = read_drawing(file, name, MOST_SEGMENTS)
    cuts = choose_cuts(drawing.shapes, CutFile())
    shapes = on_the_page(cuts, drawing.page_size)
    require_untangled(shapes)
    notes = [note for note in drawing.notes if keeps_its_size or note != drawing.units.note]
    tolerance = extent(shapes) * _FLATTENING if shapes else 0
    painted = [(shape, filled(shape, tolerance)) for shape in shapes if _is_area(shape)]
    painted = [(shape, area) for shape, area in painted if not area.is_empty]
    lines = [traced(shape, tolerance) for shape in shapes if not _is_area(shape)]
    areas = [area for _, area in painted]
    if areas and _is_background(*painted[0], [*areas[1:], *lines]):
        areas = areas[1:]
        notes.append("ignored the rectangle behind the regions")
    sketch = _Sketch(np.array(areas, dtype=object), np.array(lines, dtype=object))
    if box := window(drawing.page_size, np.concatenate([sketch.areas, sketch.lines])):
        shown = [shapely.MultiPolygon(list(parts_of(area & box, 2))) for area in areas]
        sketch = _Sketch(np.array([area for area in shown if area], dtype=object), cropped_lines(sketch.lines, box))
    if box or shapes != cuts:
        notes.append("left out what lies off the page")
    return replace(sketch, notes=tuple(notes))


def _is_area(shape: Shape) -> bool:
    """An open line that has a stroke is a line, though SVG fills it in black unless told not to."""
    if shape.fill != "#000000" or not shape.stroke:
        return bool(shape.fill)
    return all(closed or np.allclose(cubics[0, 0], cubics[-1, 3]) for cubics, closed in shape.subpaths)


def _is_background(shape: Shape, area: BaseGeometry, others: list[BaseGeometry]) -> bool:
    """Whether the first shape is a rectangle behind all others that is blank, or that none of them reaches."""
    if not others or area.area < 0.999 * area.envelope.area:
        return False
    rest = shapely.box(*shapely.total_bounds(others))
    is_blank = shape.fill == "#ffffff" and not shape.stroke
    return bool(shapely.contains_properly(area, rest) or (is_blank and area.buffer(area.length / 1000).covers(rest)))


def _sketch_of_geometry(source: shapely.Geometry | Iterable[shapely.Geometry | Region]) -> _Sketch:
    items = [source] if isinstance(source, shapely.Geometry) or not isinstance(source, Iterable) else list(source)
    given = [item.shape if isinstance(item, Region) else item for item in items]
    for item in given:
        if not isinstance(item, shapely.Geometry):
            raise JigsawError(f"regions are an SVG, a DXF or shapely polygons, not {type(item).__name__}")
    whole = shapely.force_2d(shapely.GeometryCollection(given))
    if not np.isfinite(shapely.get_coordinates(whole)).all():
        raise JigsawError("a region has a coordinate that is no number")
    areas = shapely.make_valid(parts_of(whole, 2), method="structure", keep_collapsed=False)
    # Small polygons go on top, so that one inside another is not hidden.
    lines, own = parts_of(whole, 1), given if len(given) > 1 else parts_of(whole, 2)
    names = [item.name if isinstance(item, Region) else "" for item in items]
    sketch = _Sketch(areas[np.argsort(-shapely.area(areas), kind="stable")], lines)
    if len(lines):
        return sketch
    return replace(sketch, given=tuple(given), names=tuple(names)) if any(names) else replace(sketch, given=tuple(own))


def _moved(geometries: Geometries, origin: np.ndarray, scale: float) -> Geometries:
    return np.asarray(shapely.transform(geometries, lambda points: (points - origin) * scale))


def _mended(
    areas: Geometries,
    lines: Geometries,
    longer_side: float,
    narrowest: float | None,
    is_named: bool,
    notes: list[str],
    name: str,
) -> Geometries:
    """Return the regions as a valid coverage, and append to `notes` what changed by more than a slip of the hand."""
    faces = mend.faces_between(np.concatenate([shapely.boundary(areas), lines]))
    if len(faces) > MOST_FACES:
        raise JigsawError(f"{name} encloses {len(faces):,} areas, and the limit is {MOST_FACES:,}")
    usual_size = math.sqrt(usual_area(shapely.area(faces))) if len(faces) else longer_side
    slip = min(_HAND_DRAWN * longer_side, _HAND_DRAWN_PER_REGION * usual_size, _SURVEYED_MM if is_named else math.inf)
    if narrowest is None:
        narrowest = min(_NARROWEST_MM, _NARROWEST_PER_REGION * usual_size)

    # What shows of each filled shape is a region. Lines then divide those, and enclose others.
    regions = mend.dissolved(faces, mend.containing(areas, faces))
    if overlaps := _count_overlaps(areas):
        notes.append(f"mended {plural(overlaps, 'overlap')} between regions")
    unclaimed = regions[:0]
    if len(lines):
        edges = shapely.boundary(regions)
        faces = mend.faces_between(mend.extend_loose_ends(np.concatenate([lines, edges]), slip))
        # A hole in the filled shapes stays empty, unless a line runs around it.
        is_filled = mend.containing(regions, faces) >= 0
        outlined = mend.faces_between(mend.extend_loose_ends(lines, slip)) if len(regions) else faces
        faces = faces[is_filled | (mend.containing(outlined, faces) >= 0)]
        is_between_copies = mend.narrower_than(faces, slip)
        regions, unclaimed = faces[~is_between_copies], faces[is_between_copies]
    if not len(regions):
        return regions

    regions, slivers = mend.merge_slivers(mend.close_gaps(regions, unclaimed, slip).geometries, narrowest)
    if slivers:
        notes.append(f"merged {plural(slivers, 'region')} under {narrowest:.2g} mm wide into a neighbor")
    is_speck = mend.narrower_than(regions, min(slip, narrowest))
    if is_speck.any() and not is_named:
        notes.append(f"left out {plural(int(is_speck.sum()), 'speck')} under {min(slip, narrowest):.2g} mm wide")
    return np.asarray(regions[~is_speck])


def _count_overlaps(areas: Geometries) -> int:
    """Count the pairs that overlap by more than rounding. One inside another is an enclave, and is not counted."""
    one, other = shapely.STRtree(areas).query(areas, "overlaps")
    common = shapely.intersection(areas[one[one < other]], areas[other[one < other]])
    return int(np.count_nonzero(shapely.area(common) > 5 * RESOLUTION * shapely.length(common)))


def _fitted(polygons: Geometries, size: tuple[float, float] | None) -> Geometries:
    """Fit the polygons again, as what was left out may have counted in the bounds, and put them in reading order."""
    bounds = shapely.total_bounds(polygons)
    polygons = _moved(polygons, bounds[:2], float((size / (bounds[2:] - bounds[:2])).min()) if size else 1.0)
    # Tracing their edges once more puts them on the grid without making any of them invalid.
    faces = mend.faces_between(shapely.boundary(polygons))
    owner = mend.containing(polygons, faces)
    polygons = mend.merge_slivers(mend.dissolved(faces, owner), 10 * RESOLUTION).geometries
    polygons = polygons[~mend.narrower_than(polygons, 10 * RESOLUTION)]
    x, y = shapely.get_coordinates(shapely.centroid(polygons)).T
    return np.asarray(shapely.orient_polygons(polygons[np.lexsort((x, y // math.sqrt(shapely.area(polygons).mean())))]))
