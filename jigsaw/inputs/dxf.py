"""The shapes in a DXF file's model space. Called through `read_drawing`."""

import logging
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from ezdxf import colors, path
from ezdxf.document import Drawing as Document
from ezdxf.lldxf.encoding import decode_dxf_unicode

from jigsaw.geometry import curves
from jigsaw.geometry.ragged import Floats
from jigsaw.inputs.dxf_tags import TOO_MANY_ENTITIES, load_document
from jigsaw.inputs.files import one_line
from jigsaw.inputs.placing import affine, arc_between, mapped, placed, unit_arc
from jigsaw.inputs.shapes import (
    MAX_ELEMENTS,
    MAX_NESTING,
    Drawing,
    Shape,
    Subpath,
    Units,
    UnreadableError,
    too_many_segments,
)

# By $INSUNITS.
_UNITS = {
    1: ("inches", 25.4),
    2: ("feet", 304.8),
    4: ("mm", 1.0),
    5: ("cm", 10.0),
    6: ("meters", 1000.0),
    8: ("microinches", 25.4e-6),
    9: ("mils", 0.0254),
    10: ("yards", 914.4),
    13: ("microns", 0.001),
    14: ("decimeters", 100.0),
}
_UNIT_VARIABLES = ("$INSUNITS", "$MEASUREMENT")
_IMPERIAL = 0
_LARGEST_PLAUSIBLE_METERS = 10
_LARGEST_PLAUSIBLE_INCHES = 60  # wider than the bed of a large laser cutter
_BY_BLOCK, _BY_LAYER, _FOREGROUND = 0, 256, 7
_CIRCLE_SEGMENTS = len(unit_arc(0, math.tau))
_FILLED = ("HATCH", "MPOLYGON", "SOLID", "TRACE")
# From a cubic's points at t = 0, 1/3, 2/3 and 1 to its control points.
_THROUGH_POINTS = np.array([[6, 0, 0, 0], [-5, 18, -9, 2], [2, -9, 18, -5], [0, 0, 0, 6]]) / 6

logging.getLogger("ezdxf").addHandler(logging.NullHandler())


def read_dxf(content: str | bytes, most_segments: int) -> Drawing:
    """Read the text of a DXF file, or the bytes of a binary one. The top left of what is drawn becomes the origin."""
    try:
        document = load_document(content, most_segments)
        reader = _Reader(document, most_segments)
        reader.weigh(document.modelspace(), ())
        shapes = list(reader.shapes(document.modelspace(), affine(d=-1), "0", "#000000"))
    except UnreadableError:
        raise
    except Exception as error:  # ezdxf raises many kinds on a damaged file
        raise UnreadableError(f"is a damaged DXF file, or cut short ({one_line(error)})") from error
    notes = list(reader.notes)
    if not shapes:
        return Drawing((), tuple(notes))
    chains = curves.Curves.of([cubics for shape in shapes for cubics, _ in shape.subpaths])
    if not np.isfinite(chains.cubics).all():
        raise UnreadableError("has a point that is no number")
    points = chains.flatten(np.where(chains.straight, 1, 16)).points
    # ezdxf makes up a header, in meters, for a file that has none.
    stated = {name: document.header.get(name) for name in _UNIT_VARIABLES if _mentions(content, name)}
    scale, units = _scale(stated, float(np.ptp(points, axis=0).max()))
    left, top = points.min(axis=0) * scale
    matrix = affine(scale, 0, 0, scale, -left, -top)
    shapes = [replace(shape, subpaths=placed(shape.subpaths, matrix)) for shape in shapes]
    return Drawing(tuple(shapes), tuple(filter(None, [*notes, units.note])), units=units)


def _mentions(content: str | bytes, name: str) -> bool:
    return name in content if isinstance(content, str) else name.encode() in content


def _scale(header: dict[str, int], extent: float) -> tuple[float, Units]:
    """Return the mm in a unit of a drawing that is `extent` units across, and how sure that is."""
    code = header.get("$INSUNITS", 0)
    if code in _UNITS:
        name, scale = _UNITS[code]
        if name == "meters" and extent > _LARGEST_PLAUSIBLE_METERS:  # a common library's default
            return 1, Units("assumed", f"its units say meters, which would make it {extent:,.0f} m across: read as mm")
        return scale, Units()
    if header.get("$MEASUREMENT") == _IMPERIAL:
        if extent > _LARGEST_PLAUSIBLE_INCHES:  # the default of many programs, whatever is drawn in them
            return 1, Units("assumed", "no units, and too large for the inches of its $MEASUREMENT: read as mm")
        return 25.4, Units("assumed", "no units, but its $MEASUREMENT is imperial: read as inches")
    return 1, Units("assumed", "no usable units: read as mm")


class _Reader:
    def __init__(self, document: Document, most_segments: int) -> None:
        self.most_segments = most_segments
        self.layers = {layer.dxf.name.lower(): layer for layer in document.layers}
        self.notes: dict[str, None] = {}
        self.weights: dict[str, tuple[int, int]] = {}
        self.cubics = 0

    def weigh(self, entities: Iterable[Any], above: tuple[str, ...]) -> tuple[int, int]:
        """Entities, and the least that they have of segments, with all blocks inserted. Nothing is inserted yet."""
        if len(above) > MAX_NESTING:
            raise UnreadableError(f"nests blocks deeper than the limit of {MAX_NESTING}")
        count = segments = 0
        for entity in entities:
            kind = entity.dxftype()
            count += 1
            segments += _CIRCLE_SEGMENTS if kind == "CIRCLE" else len(entity) - 1 if "POLYLINE" in kind else 0
            if kind == "INSERT":
                name, copies = entity.dxf.name.lower(), max(entity.mcount, 1)
                if name in above:
                    raise UnreadableError("has a block that contains itself")
                if name not in self.weights:
                    self.weights[name] = self.weigh(entity.block() or (), (*above, name))
                count += copies * (self.weights[name][0] + 1) - 1
                segments += copies * self.weights[name][1]
            if count > MAX_ELEMENTS:
                raise UnreadableError(TOO_MANY_ENTITIES)
            if segments > self.most_segments:
                raise too_many_segments(self.most_segments)
        return count, segments

    def shapes(self, entities: Iterable[Any], matrix: Floats, home: str, inherited: str) -> Iterator[Shape]:
        """Inside a block, layer 0 means the layer `home`, and the color BYBLOCK means `inherited`."""
        for entity in entities:
            kind = entity.dxftype()
            if not entity.dxf.is_supported("layer"):
                self.notes[f"ignored {one_line(kind, 30)} entities"] = None
                continue
            name = home if entity.dxf.layer == "0" else entity.dxf.layer
            layer = self.layers.get(name.lower())
            if _is_hidden(entity, layer):
                self.notes["ignored what is hidden, or on a layer that is off"] = None
                continue
            if kind != "INSERT" and not _is_plotted(name, layer):
                self.notes[f"ignored layer {one_line(name, 40)}, which is not plotted"] = None
                continue
            color = _color(entity, layer, inherited)
            if kind == "INSERT":
                block = entity.block()
                if block is None or block.block.is_xref:
                    self.notes["ignored a block that is not in this file"] = None
                    continue
                for insert in entity.multi_insert() if entity.mcount > 1 else [entity]:
                    m = insert.matrix44()
                    inner = matrix @ affine(m[0, 0], m[0, 1], m[1, 0], m[1, 1], m[3, 0], m[3, 1])
                    yield from self.shapes(block, inner, name, color)
                continue
            found = _subpaths(entity)
            if found is None:
                what = "a picture" if kind == "IMAGE" else "text" if "TEXT" in kind else f"{kind} entities"
                self.notes[f"ignored {what}"] = None
                continue
            subpaths = tuple(Subpath(mapped(cubics, matrix), closed) for cubics, closed in found if len(cubics))
            self.cubics += sum(len(cubics) for cubics, _ in subpaths)
            if self.cubics > self.most_segments:
                raise too_many_segments(self.most_segments)
            if subpaths:
                fill, stroke = (color, None) if kind in _FILLED else (None, color)
                label = one_line(decode_dxf_unicode(name))
                yield Shape(subpaths, fill, stroke, 0.0, "evenodd", label, (label,))


def _is_hidden(entity: Any, layer: Any) -> bool:
    """A layer that is off hides its own entities but not a block's other layers. A frozen one hides both."""
    if layer is not None and (layer.is_frozen() or (layer.is_off() and entity.dxftype() != "INSERT")):
        return True
    return bool(entity.dxf.invisible)


def _is_plotted(name: str, layer: Any) -> bool:
    return name.lower() != "defpoints" and (layer is None or bool(layer.dxf.get("plot", 1)))


def _color(entity: Any, layer: Any, inherited: str) -> str:
    rgb, index = entity.rgb, entity.dxf.color
    if rgb is None and index == _BY_BLOCK:
        return inherited
    if rgb is None and index == _BY_LAYER and layer is not None:
        rgb, index = layer.rgb, layer.color
    if rgb is None:
        rgb = colors.aci2rgb(index) if 0 < index < 256 and index != _FOREGROUND else (0, 0, 0)
    return "#{:02x}{:02x}{:02x}".format(*rgb)


def _subpaths(entity: Any) -> list[Subpath] | None:
    """Seen from above, y still up. None for a kind of entity that is not a line or an area.

    Only fills go through `ezdxf.path`, whose arcs and splines stray by more than a cut may.
    """
    kind, dxf = entity.dxftype(), entity.dxf
    if kind == "LINE":
        return [_polyline(np.array([[*dxf.start.vec2, 0], [*dxf.end.vec2, 0]]), closed=False)]
    if kind == "SPLINE":
        if entity.closed and not entity.control_point_count() and entity.fit_point_count() > 2:
            return [_closed_spline(np.array(entity.fit_points)[:, :2])]
        return [_spline(entity.construction_tool())]
    if kind == "ELLIPSE":
        frame = affine(*dxf.major_axis.vec2, *entity.minor_axis.vec2, *dxf.center.vec2)
        return [_arc(dxf.start_param, dxf.end_param, frame)]
    if kind in _FILLED:
        outlines = path.from_hatch(entity) if kind in _FILLED[:2] else [path.make_path(entity)]
        return [_outline(part) for outline in outlines for part in outline.sub_paths()]
    if kind in ("CIRCLE", "ARC"):
        start, stop = map(math.radians, (dxf.start_angle, dxf.end_angle) if kind == "ARC" else (0, 360))
        flat = _arc(start, stop, affine(dxf.radius, 0, 0, dxf.radius, *dxf.center.vec2))
    elif kind == "LWPOLYLINE":
        flat = _polyline(np.array(entity.lwpoints.values).reshape(-1, 5)[:, [0, 1, 4]], entity.closed)
    elif kind == "POLYLINE" and (entity.is_2d_polyline or entity.is_3d_polyline):
        on_line = [v.dxf for v in entity.vertices if not v.dxf.flags & v.SPLINE_FRAME_CONTROL_POINT]
        flat = _polyline(np.array([[*v.location.vec2, v.bulge] for v in on_line]).reshape(-1, 3), entity.is_closed)
    else:
        return None
    # These kinds are stored in a plane of their own, which CAD programs flip to mirror them.
    plane = entity.ocs()
    return [Subpath(mapped(flat.cubics, affine(*plane.ux.vec2, *plane.uy.vec2)), flat.closed)]


def _arc(start: float, stop: float, frame: Floats) -> Subpath:
    sweep = (stop - start) % math.tau
    whole = min(sweep, math.tau - sweep) < 1e-6 and abs(stop - start) > 1
    return Subpath(mapped(unit_arc(start, math.tau if whole else sweep), frame), whole)


def _polyline(vertices: Floats, closed: bool) -> Subpath:
    """From rows of x, y and bulge, which is the tangent of a quarter of the next segment's sweep."""
    if closed:
        vertices = np.concatenate([vertices, vertices[:1]])
    moves = (vertices[:-1, :2] != vertices[1:, :2]).any(axis=1)
    starts, stops, bulges = vertices[:-1, :2][moves], vertices[1:, :2][moves], vertices[:-1, 2][moves]
    straight = curves.lines(starts, stops)
    parts, done = [], 0
    for index in np.flatnonzero(np.abs(bulges) > 1e-7).tolist():
        start, stop, bulge = tuple(starts[index]), tuple(stops[index]), bulges[index]
        radius = math.dist(start, stop) * (1 + bulge * bulge) / (4 * abs(bulge))
        parts += [straight[done:index], arc_between(start, stop, (radius, radius), 0, abs(bulge) > 1, bulge > 0)]
        done = index + 1
    return Subpath(np.concatenate([*parts, straight[done:]]), bool(closed))


def _spline(spline: Any) -> Subpath:
    """Exact for plain splines up to cubic; others get eight cubics for each span."""
    knots = np.array(sorted(set(spline.knots()[spline.degree : spline.count + 1])))
    steps = 3 * (8 if spline.degree > 3 or len(set(spline.weights())) > 1 else 1)
    spans = len(knots) - 1
    parameters = np.interp(np.arange(spans * steps + 1) / steps, np.arange(spans + 1), knots)
    points = np.array([(point.x, point.y) for point in spline.points(parameters.tolist())])
    cubics = _THROUGH_POINTS @ points[np.arange(0, len(points) - 1, 3)[:, None] + np.arange(4)]
    return Subpath(cubics, math.dist(points[0], points[-1]) < 1e-9)


def _closed_spline(points: Floats) -> Subpath:
    """The smooth closed curve through the points, with knots spaced by chord length, as CAD programs draw it."""
    points = points[(points != np.roll(points, -1, axis=0)).any(axis=1)]
    following = np.roll(points, -1, axis=0)
    after = np.linalg.norm(following - points, axis=1, keepdims=True)
    before, slopes = np.roll(after, 1, axis=0), (following - points) / after
    # Equal curvature on both sides of each point ties its tangent to its neighbors'. Each round halves the error.
    known, tangents = 3 * (after * np.roll(slopes, 1, axis=0) + before * slopes), slopes
    for _ in range(50):
        neighbors = after * np.roll(tangents, 1, axis=0) + before * np.roll(tangents, -1, axis=0)
        tangents = (known - neighbors) / (2 * (before + after))
    handles = points + tangents * after / 3, following - np.roll(tangents, -1, axis=0) * after / 3
    return Subpath(np.stack([points, *handles, following], axis=1), closed=True)


def _outline(outline: path.Path) -> Subpath:
    size = max(np.ptp([vertex.xyz for vertex in (outline.start, *outline.control_vertices())], axis=0).max(), 1e-9)
    return _polyline(np.array([(*point.vec2, 0) for point in outline.flattening(size / 20_000)]).reshape(-1, 3), True)
