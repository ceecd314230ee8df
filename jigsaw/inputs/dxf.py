"""The shapes in a DXF file's model space. Called through `read_drawing`."""

import io
import logging
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from ezdxf import colors, path
from ezdxf.document import Drawing as Document
from ezdxf.lldxf.tagger import binary_tags_loader

from jigsaw.geometry import curves
from jigsaw.geometry.ragged import Floats
from jigsaw.inputs.files import one_line
from jigsaw.inputs.placing import affine, arc_between, mapped, placed, unit_arc
from jigsaw.inputs.shapes import (
    MAX_CUBICS,
    MAX_ELEMENTS,
    MAX_NESTING,
    TOO_MANY_SEGMENTS,
    Drawing,
    Shape,
    Subpath,
    UnreadableError,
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
_LARGEST_PLAUSIBLE_METERS = 10
_BY_BLOCK, _BY_LAYER, _FOREGROUND = 0, 256, 7
_FILLED = ("HATCH", "MPOLYGON", "SOLID", "TRACE")
# From a cubic's points at t = 0, 1/3, 2/3 and 1 to its control points.
_THROUGH_POINTS = np.array([[6, 0, 0, 0], [-5, 18, -9, 2], [2, -9, 18, -5], [0, 0, 0, 6]]) / 6

logging.getLogger("ezdxf").addHandler(logging.NullHandler())


def read_dxf(content: str | bytes) -> Drawing:
    """The top left of the drawing's extent becomes the origin."""
    try:
        if isinstance(content, bytes):
            document = Document.load(binary_tags_loader(content))
        else:
            # With a space after a keyword, ezdxf would skip a whole section without a word.
            lines = map(str.strip, content.strip().split("\n"))
            document = Document.read(io.StringIO("\n".join(lines) + "\n"))
        reader = _Reader(document)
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
    stated = isinstance(content, bytes) or "$INSUNITS" in content
    scale = _scale(document.units if stated else 0, float(np.ptp(points, axis=0).max()), notes)
    left, top = points.min(axis=0) * scale
    matrix = affine(scale, 0, 0, scale, -left, -top)
    return Drawing(tuple(replace(shape, subpaths=placed(shape.subpaths, matrix)) for shape in shapes), tuple(notes))


def _scale(code: int, extent: float, notes: list[str]) -> float:
    if code not in _UNITS:
        notes.append("no usable units: read as mm")
        return 1.0
    name, scale = _UNITS[code]
    if name == "meters" and extent > _LARGEST_PLAUSIBLE_METERS:  # a common library's default
        notes.append(f"its units say meters, which would make it {extent:,.0f} m across: read as mm")
        return 1.0
    return scale


class _Reader:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.layers = {layer.dxf.name.lower(): layer for layer in document.layers}
        self.notes: dict[str, None] = {}
        self.weights: dict[str, int] = {}
        self.cubics = 0

    def weigh(self, entities: Iterable[Any], above: tuple[str, ...]) -> int:
        """Entities with all blocks inserted, counted without inserting them."""
        if len(above) > MAX_NESTING:
            raise UnreadableError(f"nests blocks deeper than the limit of {MAX_NESTING}")
        count = 0
        for entity in entities:
            count += 1
            if entity.dxftype() == "INSERT":
                name = entity.dxf.name.lower()
                if name in above:
                    raise UnreadableError("has a block that contains itself")
                if name not in self.weights:
                    self.weights[name] = self.weigh(entity.block() or (), (*above, name))
                count += max(entity.mcount, 1) * (self.weights[name] + 1) - 1
            if count > MAX_ELEMENTS:
                raise UnreadableError(f"has more than the limit of {MAX_ELEMENTS:,} entities, counting copies")
        return count

    def shapes(self, entities: Iterable[Any], matrix: Floats, home: str, inherited: str) -> Iterator[Shape]:
        """Inside a block, layer 0 means the layer `home`, and the color BYBLOCK means `inherited`."""
        for entity in entities:
            kind = entity.dxftype()
            if not entity.dxf.is_supported("layer"):
                self.notes[f"ignored {one_line(kind, 30)} entities"] = None
                continue
            name = home if entity.dxf.layer == "0" else entity.dxf.layer
            layer = self.layers.get(name.lower())
            if entity.dxf.invisible or (layer is not None and (layer.is_off() or layer.is_frozen())):
                self.notes["ignored what is hidden, or on a layer that is off"] = None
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
            if self.cubics > MAX_CUBICS:
                raise UnreadableError(TOO_MANY_SEGMENTS)
            if subpaths:
                fill, stroke = (color, None) if kind in _FILLED else (None, color)
                yield Shape(subpaths, fill, stroke, 0.0, "evenodd", one_line(name))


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
    """Seen from above, y still up. None for a kind of entity that is not a line or an area."""
    kind, dxf = entity.dxftype(), entity.dxf
    if kind == "LINE":
        return [_polyline(np.array([[*dxf.start.vec2, 0], [*dxf.end.vec2, 0]]), closed=False)]
    if kind == "SPLINE":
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


def _outline(outline: path.Path) -> Subpath:
    size = max(np.ptp([vertex.xyz for vertex in (outline.start, *outline.control_vertices())], axis=0).max(), 1e-9)
    return _polyline(np.array([(*point.vec2, 0) for point in outline.flattening(size / 20_000)]).reshape(-1, 3), True)
