"""The shapes that an SVG file shows. Called through `read_drawing`."""

import math
import re
from dataclasses import dataclass, replace
from xml.etree.ElementTree import Element

import numpy as np

from jigsaw.geometry.ragged import Floats
from jigsaw.inputs import svg_values as values
from jigsaw.inputs.colors import parse_color
from jigsaw.inputs.files import one_line
from jigsaw.inputs.placing import affine, placed
from jigsaw.inputs.shapes import (
    MAX_BYTES,
    MAX_CLIPS,
    MAX_COORDINATE_MM,
    MAX_ELEMENTS,
    MAX_NESTING,
    Drawing,
    Shape,
    UnreadableError,
    too_many_segments,
)
from jigsaw.inputs.svg_path import estimate_segments, parse_path
from jigsaw.inputs.svg_scale import read_page
from jigsaw.inputs.svg_tree import TOO_DEEP, TOO_MANY, parse_tree

_SHAPES = {"path", "rect", "circle", "ellipse", "line", "polyline", "polygon"}
_IGNORED = {
    "image": "ignored a picture",
    "text": "ignored text: convert it to paths to have it read",
    "flowRoot": "ignored text: convert it to paths to have it read",
}
_EFFECTS = {
    "mask": "ignored a mask: what it hides was read too",
    "filter": "ignored a filter effect",
    "stroke-dasharray": "read dashed lines as solid",
    **dict.fromkeys(("marker", "marker-start", "marker-mid", "marker-end"), "ignored markers on lines"),
}
_INHERITED = {
    "fill": "#000000",
    "stroke": "none",
    "color": "#000000",
    "stroke-width": "1",
    "fill-rule": "nonzero",
    "clip-rule": "nonzero",
    "fill-opacity": "1",
    "stroke-opacity": "1",
    "visibility": "visible",
}
_PATTERN_COLOR = "#808080"  # stands in for a gradient, a pattern, or a color that cannot be read
_NAME_ATTRIBUTES = ("inkscape:label", "data-name", "serif:id", "id")  # what editors show comes first
_ORIGIN_WORDS = {"left": "0", "top": "0", "center": "50%", "right": "100%", "bottom": "100%"}


@dataclass(frozen=True)
class _Context:
    matrix: Floats
    viewport: tuple[float, float]
    style: dict[str, str]
    layer: str = ""
    named_layer: bool = False  # a layer that the user made outranks the groups inside it
    names: tuple[str, ...] = ()
    clipping: bool = False

    def moved(self, matrix: Floats) -> "_Context":
        return replace(self, matrix=self.matrix @ matrix)


def read_svg(text: str, most_segments: int) -> Drawing:
    if len(text) > 2 * most_segments and estimate_segments(text) > most_segments:
        raise too_many_segments(most_segments)
    try:
        root = parse_tree(text)
        reader = _Reader(root, most_segments)
        reader.weigh(root, ())
        page = read_page(root, text)
        shapes = reader.shapes(root, _Context(page.to_mm, page.viewport, _INHERITED))
    except (ArithmeticError, ValueError):
        raise UnreadableError("has a number that is out of range") from None
    except RecursionError:
        raise UnreadableError(TOO_DEEP) from None
    return Drawing(tuple(shapes), tuple(filter(None, [page.units.note, *reader.notes])), page.size, page.units)


class _Reader:
    def __init__(self, root: Element, most_segments: int) -> None:
        self.most_segments = most_segments
        self.root = root
        self.by_id = {element.get("id"): element for element in reversed(list(root.iter()))}
        self.notes: dict[str, None] = {}
        self.weights: dict[Element, tuple[int, int, int]] = {}
        self.cubics = 0

    def note(self, text: str) -> None:
        self.notes[text] = None

    def target(self, reference: str | None) -> Element | None:
        """The element of this file that `#id` or `url(#id)` names."""
        found = reference and re.match(r"""\s*(?:url\(\s*["']?)?#([^"')]+)""", reference)
        return self.by_id.get(found[1].strip()) if found else None

    def weigh(self, element: Element, above: tuple[Element, ...]) -> tuple[int, int, int]:
        """Elements, path characters and clippings with all copies made, counted without making them."""
        if element not in self.weights:
            if element in above:
                raise UnreadableError("has a <use> or a clip path that refers to itself")
            if len(above) >= MAX_NESTING:
                raise UnreadableError(TOO_DEEP)
            count, characters = 1, len(element.get("d", "")) + len(element.get("points", ""))
            copied = self.target(element.get("href")) if element.tag == "use" else None
            clip = self.target(element.get("clip-path"))
            clips = int(clip is not None)
            for below in (*element, copied, clip):
                if below is not None:
                    more = self.weigh(below, (*above, element))
                    count, characters, clips = count + more[0], characters + more[1], clips + more[2]
            if count > MAX_ELEMENTS:
                raise UnreadableError(TOO_MANY)
            if characters > MAX_BYTES:
                raise UnreadableError(f"has over {MAX_BYTES // 1_000_000} MB of paths, counting copies")
            if clips > MAX_CLIPS:
                raise UnreadableError(f"has more than the limit of {MAX_CLIPS:,} clipped shapes, counting copies")
            self.weights[element] = count, characters, clips
        return self.weights[element]

    def shapes(self, element: Element, context: _Context, user: Element | None = None) -> list[Shape]:
        """What an element paints. `user` is the <use> that asks for it, if one does."""
        tag = element.tag
        # Only the geometry of a clip path counts, however transparent it is.
        is_transparent = not context.clipping and not values.fraction(element.get("opacity", "1"))
        if is_transparent or element.get("display", "").strip() == "none":
            return []
        if tag in _IGNORED:
            self.note(_IGNORED[tag])
        drawn = tag in _SHAPES or tag in ("g", "a", "svg", "switch", "use")
        if not drawn and not (tag == "symbol" and user is not None):
            return []
        for effect in sorted(_EFFECTS.keys() & element.attrib.keys()):
            if element.attrib[effect].strip() not in ("none", "", "0", "null"):
                self.note(_EFFECTS[effect])
        context = self.entered(element, context)
        if tag in _SHAPES:
            shapes = self.painted(element, context)
        elif tag == "use":
            context = context.moved(self.offset(element, context))
            copied = self.target(element.get("href"))
            if copied is None:
                self.note("ignored a <use> of something that is not in this file")
            shapes = [] if copied is None else self.shapes(copied, context, element)
        elif tag in ("svg", "symbol") and element is not self.root:
            shapes = self.framed(element, context, user)
        else:
            children = list(element)
            if tag == "switch":
                usable = (child for child in children if "requiredExtensions" not in child.attrib)
                children = [child for child in usable if child.tag in _SHAPES | {"g", "use", "svg", "text"}][:1]
            shapes = [shape for child in children for shape in self.shapes(child, context)]
        return self.through_clip_path(element, context, shapes)

    def entered(self, element: Element, context: _Context) -> _Context:
        own = {key: element.attrib[key].strip() for key in _INHERITED.keys() & element.attrib.keys()}
        if own:
            stated = {key: value for key, value in own.items() if value not in ("inherit", "")}
            context = replace(context, style=context.style | stated)
        if "transform" in element.attrib:
            matrix = values.transform(element.attrib["transform"])
            if words := element.get("transform-origin", "").split():
                if element.get("transform-box", "view-box") != "view-box":
                    raise UnreadableError("uses transform-box, which cannot be read; save it as plain SVG")
                words = [*words, "center"][:2]
                if words[0] in ("top", "bottom") or words[1] in ("left", "right"):
                    words.reverse()
                x, y = map(values.length, map(_ORIGIN_WORDS.get, words, words), context.viewport)
                matrix = affine(x=x, y=y) @ matrix @ affine(x=-x, y=-y)
            context = context.moved(matrix)
        names = [one_line(element.attrib[key]) for key in _NAME_ATTRIBUTES if element.get(key)]
        if names and element is not self.root:
            context = replace(context, names=(*context.names, *reversed(names)))
            is_layer = element.get("inkscape:groupmode") == "layer"
            if element.tag == "g" and (is_layer or not context.named_layer):
                context = replace(context, layer=names[0], named_layer=is_layer)
        return context

    def offset(self, element: Element, context: _Context) -> Floats:
        x, y = map(values.length, (element.get("x"), element.get("y")), context.viewport)
        return affine(x=x, y=y)

    def framed(self, element: Element, context: _Context, user: Element | None) -> list[Shape]:
        """The content of a <symbol> or an inner <svg>, which has a viewport of its own."""
        stated = element.attrib | ({} if user is None else user.attrib)
        sides = (stated.get("width"), stated.get("height"))
        width, height = map(values.length, sides, context.viewport, context.viewport)
        context = context.moved(self.offset(element, context))
        matrix, viewport = values.fitted(element, width, height)
        inside = replace(context.moved(matrix), viewport=viewport)
        shapes = [shape for child in element for shape in self.shapes(child, inside)]
        if element.get("overflow") in ("visible", "auto"):
            return shapes
        frame = placed(parse_path(values.rectangle(0, 0, width, height)), context.matrix)
        return self.clipped(shapes, [Shape(frame)] if frame else [])

    def through_clip_path(self, element: Element, context: _Context, shapes: list[Shape]) -> list[Shape]:
        clip = self.target(element.get("clip-path"))
        if clip is None or not shapes:
            if shapes and element.get("clip-path", "none") != "none":
                self.note("ignored a clip path that is not drawn in this file")
            return shapes
        context = self.entered(clip, replace(context, style=_INHERITED, clipping=True))
        if clip.get("clipPathUnits") == "objectBoundingBox":
            self.note("ignored a clip path in bounding-box units: what it hides was read too")
            return shapes
        window = [shape for child in clip for shape in self.shapes(child, context)]
        return self.clipped(shapes, self.through_clip_path(clip, context, window))

    def clipped(self, shapes: list[Shape], window: list[Shape]) -> list[Shape]:
        from jigsaw.inputs.areas import clipped

        shown = clipped(shapes, window)
        if shown != shapes:
            self.note("left out what a clip path hides; a laser's own software may not")
        return shown

    def painted(self, element: Element, context: _Context) -> list[Shape]:
        style = context.style
        fill = "#000000" if context.clipping else self.paint("fill", style)
        fill = None if element.tag == "line" else fill
        stroke = None if context.clipping else self.paint("stroke", style)
        if style["visibility"] in ("hidden", "collapse") or not (fill or stroke):
            return []
        subpaths = placed(parse_path(values.path_data(element, context.viewport)), context.matrix)
        self.cubics += sum(len(cubics) for cubics, _ in subpaths)
        if self.cubics > self.most_segments:
            raise too_many_segments(self.most_segments)
        scale = math.sqrt(abs(np.linalg.det(context.matrix)))
        if not subpaths or not scale:
            return []
        if element.get("vector-effect") == "non-scaling-stroke":
            scale = values.MM_PER_PX
        diagonal = math.hypot(*context.viewport) / math.sqrt(2)
        width = values.length(style["stroke-width"].replace("hairline", "0"), diagonal, 1) if stroke else 0
        if not abs(width * scale) < MAX_COORDINATE_MM:
            raise UnreadableError(f"has a stroke over {MAX_COORDINATE_MM / 1e6:g} km wide")
        even_odd = style["clip-rule" if context.clipping else "fill-rule"] == "evenodd"
        shape = Shape(subpaths, fill, stroke, width * scale, layer=context.layer, names=context.names)
        return [replace(shape, fill_rule="evenodd") if even_odd else shape]

    def paint(self, kind: str, style: dict[str, str]) -> str | None:
        text = style["color"] if style[kind].lower() == "currentcolor" else style[kind]
        if not values.fraction(style[f"{kind}-opacity"]):
            return None
        if not text.startswith("url("):
            try:
                return parse_color(text)
            except ValueError:
                return _PATTERN_COLOR
        source = self.target(text)
        if source is not None and source.find(".//image") is not None:
            self.note(_IGNORED["image"])
        return _PATTERN_COLOR
