"""The built-in connector styles. A new one is an entry in STYLES."""

import itertools
import math
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from jigsaw.cut.joints.connector import DIP_REACH, Connector, Proportions, from_template
from jigsaw.errors import JigsawError
from jigsaw.geometry.ragged import Floats

_PATH_DATA = re.compile(r"\s*[Mm]\s*[-+.\d]")

Waypoint = tuple[float, float, float]  # x and y in hundredths of a cell, and the heading in degrees


def _reach(start: Floats, half: Floats) -> Floats:
    """How far out the handles must be for a cubic with its ends at ±start to be ±half wide.

    The width is (1 + r) / 2 * sqrt((1 + r) / (3r - 1)) for handles at r times the ends. This fit inverts that.
    """
    bulge = np.maximum(half / start - 1, 0)
    return start * (1 + 1.307 * np.sqrt(bulge) + 2.820 * bulge)


def _round_head(wanted: Proportions) -> Floats:
    """The classic head is one cubic. It starts above the neck, where the shoulder already leans outward."""
    half, neck = wanted.head / 2, wanted.neck / 2
    dome = np.minimum((1.22 + 0.1 * wanted.vary("dome")) * half, 0.68 * (wanted.height + wanted.dip))
    foot, top = wanted.height - dome, wanted.height + dome / 3
    # The shoulder comes in under the head by about `tuck`. Find the start that leaves the wanted neck.
    start = (neck + half) / 2
    for _ in range(4):
        reach = _reach(start, half)
        sweep = (reach - start) / (top - foot) * (foot + DIP_REACH * wanted.dip)
        tuck = 0.8 * sweep * sweep / (2 * sweep + wanted.head)
        start = np.minimum((start + neck + tuck) / 2, 0.97 * half)
    reach = _reach(start, half)
    skew = 0.1 * wanted.vary("skew") * (reach - start)
    points = [(-start, foot), (skew - reach, top), (skew + reach, top), (start, foot)]
    return np.array(points).transpose(2, 0, 1)[:, None]


def _ripple(wanted: Proportions) -> Floats:
    """A crest between two troughs, each of its own height and place."""
    x = [wanted.head * (side / 2 + 0.1 * wanted.vary(f"place{side}")) for side in (-1, 0, 1)]
    y = [wanted.height * (0.75 - 1.2 * abs(side) + 0.4 * wanted.vary(f"rise{side}")) for side in (-1, 0, 1)]
    halves = [
        [(x0, y0), (0.6 * x0 + 0.4 * x1, y0), (0.4 * x0 + 0.6 * x1, y1), (x1, y1)]
        for (x0, y0), (x1, y1) in itertools.pairwise(zip(x, y, strict=True))
    ]
    return np.array(halves).transpose(3, 0, 1, 2)


def _through(waypoints: Sequence[Waypoint]) -> Floats:
    """Smooth cubics, each as near a circular arc as its ends allow."""
    cubics = []
    for (x0, y0, a0), (x1, y1, a1) in itertools.pairwise(waypoints):
        a0, a1 = math.radians(a0), math.radians(a1)
        handle = math.hypot(x1 - x0, y1 - y0) / (3 * math.cos((a1 - a0) / 4) ** 2)
        out = (x0 + handle * math.cos(a0), y0 + handle * math.sin(a0))
        cubics.append([(x0, y0), out, (x1 - handle * math.cos(a1), y1 - handle * math.sin(a1)), (x1, y1)])
    # Rounded, because sines differ in their last bit from one system to another.
    return np.asarray(np.round(np.array(cubics) / 100, 6))


def _mirrored(*left: Waypoint) -> Floats:
    return _through([*left, *((-x, y, -angle) for x, y, angle in reversed(left) if x)])


def _half_turned(*left: Waypoint) -> Floats:
    return _through([*left, *((-x, -y, angle) for x, y, angle in reversed(left) if x or y)])


def _template(chain: Callable[[], Floats], concavity: float, description: str, neck: float | None = None) -> Any:
    return lambda name: from_template(name, chain(), concavity=concavity, description=description, neck=neck)


# fmt: off
STYLES: dict[str, Callable[[str], Connector]] = {
    "classic": lambda name: Connector(name, _round_head, 0.295, 0.172, 0.295, 0.03, True,
        "a round head on a slim neck"),
    "chunky": lambda name: Connector(name, _round_head, 0.265, 0.27, 0.375, 0.025, True,
        "a wide neck, for children"),
    "mushroom": _template(
        lambda: _mirrored((-7, 5, 90), (-14, 12, 155), (-18, 20, 65), (0, 28, 0)),
        0.03, "a broad cap on a narrow neck"),
    "heart": _template(
        lambda: _mirrored((-7.5, 1, 98), (-13.8, 12.5, 122), (-14.2, 23, 55), (-0.8, 21, -58)),
        0.04, "a heart, point down"),
    "earlet": _template(
        lambda: _mirrored((-9, 1, 90), (-15, 8.5, 145), (-17.5, 20.5, 45), (-5.5, 19.5, -50), (0, 16.5, 0)),
        0.03, "two round ears"),
    "dovetail": _template(
        lambda: _mirrored((-11.5, -1, 0), (-9.6, 2.3, 115), (-16.6, 17.3, 115), (-14.7, 20.5, 0)),
        0.0, "a joiner's wedge", neck=0.19),
    "curl": _template(
        lambda: _through([(-24, 4, 75), (-1, 24, 0), (21, 9, -90), (13, 1.5, -180), (5, 6.5, -235),
                          (-2, 9.5, -180), (-10, 1, -90), (3, -13, -3)]),
        0.0, "a breaking wave that hooks", neck=0.13),
    "double": _template(
        lambda: _half_turned((-16.5, 5, 118), (-19.5, 13, 90), (-8, 23, 0), (3.8, 12, -90),
                             (0, 0, -120)),
        0.0, "a tab each way", neck=0.16),
    "none": lambda name: Connector(name, _ripple, 0.085, 0.5, 0.5, 0.0, False,
        "a wavy push fit with no lock"),
}
# fmt: on


@cache
def style(name: str) -> Connector:
    return STYLES[name](name)


def is_built_in_style(connector: Connector) -> bool:
    return connector.name in STYLES and connector is style(connector.name)


def connectors(chosen: Sequence[Any]) -> tuple[Connector, ...]:
    """From names (which may be joined by commas), SVG files, SVG path data and `Connector` objects."""
    result: list[Connector] = []
    for item in chosen or ["classic"]:
        if isinstance(item, Connector):
            result.append(item)
        elif not isinstance(item, str):
            raise JigsawError(f"--style: {item!r} is not a name, a file or a Connector", "style")
        elif item.lower().endswith((".svg", ".svgz")):
            result.append(_read_connector(Path(item).expanduser()))
        elif _PATH_DATA.match(item):
            result.append(_parsed_connector(item))
        else:
            for name in (part.strip().lower() for part in item.replace("+", ",").split(",")):
                if name not in STYLES:
                    raise JigsawError(
                        f"--style: there is no {name!r}: choose from {', '.join(STYLES)}, or name an SVG file",
                        "style",
                    )
                result.append(style(name))
    if len({connector.locks for connector in result}) > 1:
        raise JigsawError(
            "--style: mixed with a style that does not lock, some piece would fall out: drop one", "style"
        )
    return tuple(result)


def _read_connector(path: Path) -> Connector:
    from jigsaw.inputs.drawing import read_drawing

    return _drawn_connector(
        path.stem, path.name, [sub for shape in read_drawing(path).shapes for sub in shape.subpaths]
    )


def _parsed_connector(data: str) -> Connector:
    from jigsaw.inputs.svg_path import parse_path

    try:
        return _drawn_connector("path", "the path", parse_path(data))
    except ValueError as error:
        raise error if isinstance(error, JigsawError) else JigsawError(f"--style: {error}", "style") from None


def _drawn_connector(name: str, source: str, subpaths: Iterable[Any]) -> Connector:
    paths = [subpath.cubics for subpath in subpaths if not subpath.closed]
    if len(paths) != 1:
        raise JigsawError(f"--style: {source!r} has {len(paths)} open paths: draw one, from corner to corner", "style")
    return Connector.from_path(name, paths[0])
