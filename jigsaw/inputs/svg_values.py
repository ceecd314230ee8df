"""The values of SVG attributes: lengths, colors, transforms, viewports and basic shapes."""

import math
import re
from xml.etree.ElementTree import Element

from jigsaw.geometry.ragged import Floats
from jigsaw.inputs.files import one_line
from jigsaw.inputs.placing import affine
from jigsaw.inputs.shapes import UnreadableError
from jigsaw.inputs.svg_path import NUMBER, numbers

MM_PER_PX = 25.4 / 96
REAL_UNITS = {"mm": 96 / 25.4, "cm": 96 / 2.54, "q": 96 / 101.6, "in": 96.0, "pt": 96 / 72, "pc": 16.0}
_PX_PER_UNIT = REAL_UNITS | {"": 1.0, "px": 1.0, "em": 16.0, "rem": 16.0, "ex": 8.0}
_LENGTH = re.compile(rf"\s*({NUMBER})\s*([a-z%]*)\s*")
_FUNCTION = re.compile(r"[\s,]*+(\w++)\s*+\(([^()]*+)\)[\s,]*+")
_DEGREES = {"": 1.0, "deg": 1.0, "rad": 180 / math.pi, "turn": 360.0, "grad": 0.9}


def _measure(text: str, units: dict[str, float]) -> float:
    found = _LENGTH.fullmatch(text.lower())
    if not found or found[2] not in units or not math.isfinite(float(found[1])):
        raise UnreadableError(f'has "{one_line(text, 30)}" where a measure such as 12.5 or 12.5mm belongs')
    return float(found[1]) * units[found[2]]


def length(text: str | None, whole: float, default: float = 0.0) -> float:
    """In px, or user units. A percentage is of `whole`."""
    if text is None or text.strip() in ("", "auto", "none", "null"):
        return default
    return _measure(text, _PX_PER_UNIT | {"%": whole / 100})


def fraction(text: str) -> float:
    return _measure(text, {"": 1.0, "%": 0.01}) if text[:1] in tuple("0123456789.") else 1.0


def transform(text: str) -> Floats:
    matrix, position = affine(), 0
    while position < len(text) and text.strip() not in ("", "none"):
        step = _FUNCTION.match(text, position)
        if not step:
            raise UnreadableError(f'has a transform that cannot be read: "{one_line(text, 50)}"')
        matrix, position = matrix @ _transform_step(step[1].lower(), step[2]), step.end()
    return matrix


def _transform_step(name: str, arguments: str) -> Floats:
    units = _PX_PER_UNIT | _DEGREES
    values = [_measure(word, units) for word in re.findall(rf"{NUMBER}[a-z%]*|[^\s,]+", arguments)]
    match name, values:
        case "matrix", [_, _, _, _, _, _]:
            return affine(*values)
        case ("translate" | "translatex", [x]):
            return affine(x=x)
        case "translatey", [y]:
            return affine(y=y)
        case "translate", [x, y]:
            return affine(x=x, y=y)
        case "scale", [_] | [_, _]:
            return affine(a=values[0], d=values[-1])
        case "scalex", [x]:
            return affine(a=x)
        case "scaley", [y]:
            return affine(d=y)
        case "rotate", [degrees] | [degrees, _, _]:
            cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
            x, y = values[1:] or (0, 0)
            return affine(cos, sin, -sin, cos, x, y) @ affine(x=-x, y=-y)
        case "skewx", [degrees]:
            return affine(c=math.tan(math.radians(degrees)))
        case "skewy", [degrees]:
            return affine(b=math.tan(math.radians(degrees)))
    raise UnreadableError(f'has a transform that cannot be read: "{one_line(f"{name}({arguments})", 50)}"')


def view_box(element: Element) -> list[float] | None:
    box = numbers(element.get("viewBox", element.get("viewbox", "")).replace("px", ""))
    if box and (len(box) != 4 or min(box[2:]) <= 0):
        raise UnreadableError("has a viewBox that is not x, y and a positive width and height")
    return box or None


def fitted(element: Element, width: float, height: float) -> tuple[Floats, tuple[float, float]]:
    """The map from an element's viewBox into a viewport of this size, and the size as seen from inside."""
    box = view_box(element)
    if box is None:
        return affine(), (width, height)
    rule = element.get("preserveAspectRatio", "")
    across, down = width / box[2], height / box[3]
    if "none" not in rule:
        across = down = max(across, down) if "slice" in rule else min(across, down)
    x = (width - across * box[2]) * (0 if "xMin" in rule else 1 if "xMax" in rule else 0.5)
    y = (height - down * box[3]) * (0 if "YMin" in rule else 1 if "YMax" in rule else 0.5)
    return affine(across, 0, 0, down, x - across * box[0], y - down * box[1]), (box[2], box[3])


def path_data(element: Element, viewport: tuple[float, float]) -> str:
    """A basic shape as the path that the SVG standard equates it with."""

    def pair(across: str, down: str) -> tuple[float, float]:
        return length(element.get(across), viewport[0]), length(element.get(down), viewport[1])

    if element.tag == "path":
        return re.sub(r"""^path\(["'](.*)["']\)$""", r"\1", element.get("d", ""))
    if element.tag in ("polyline", "polygon"):
        points = element.get("points", "").strip()
        return points and f"M{points}{'Z' * (element.tag == 'polygon')}"
    if element.tag == "line":
        return "M{} {}L{} {}".format(*pair("x1", "y1"), *pair("x2", "y2"))
    rx, ry = pair("rx", "ry")
    rx, ry = rx if "rx" in element.attrib else ry, ry if "ry" in element.attrib else rx
    if element.tag == "rect":
        (x, y), (width, height) = pair("x", "y"), pair("width", "height")
        return rectangle(x, y, width, height, min(rx, width / 2), min(ry, height / 2))
    if element.tag == "circle":
        rx = ry = length(element.get("r"), math.hypot(*viewport) / math.sqrt(2))
    x, y = pair("cx", "cy")
    half = f"A{rx} {ry} 0 0 1"
    return f"M{x + rx} {y}{half} {x - rx} {y}{half} {x + rx} {y}Z" if min(rx, ry) > 0 else ""


def rectangle(x: float, y: float, width: float, height: float, rx: float = 0, ry: float = 0) -> str:
    if min(width, height) <= 0:
        return ""
    if min(rx, ry) <= 0:
        return f"M{x} {y}h{width}v{height}H{x}Z"
    arc, across, down = f"a{rx} {ry} 0 0 1", width - 2 * rx, height - 2 * ry
    return (
        f"M{x + rx} {y}h{across}{arc} {rx} {ry}v{down}{arc} {-rx} {ry}"
        f"h{-across}{arc} {-rx} {-ry}v{-down}{arc} {rx} {-ry}Z"
    )
