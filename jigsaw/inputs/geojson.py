"""The named areas of a GeoJSON or TopoJSON file, laid flat with north up."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import shapely

from edgecheck.text import read_text
from jigsaw.errors import JigsawError
from jigsaw.geometry.ragged import Floats
from jigsaw.inputs.files import one_line
from jigsaw.inputs.mend_regions import Geometries
from jigsaw.inputs.projection import projected, unwrapped, valid_union

MOST_POINTS = 2_000_000  # counting a shared arc each time that it is used
MOST_AREAS = 10_000

_NAME_KEY = re.compile("name|nam|nom|navn|naam|nazw|naze|label|title", re.IGNORECASE)
_NO_AREA = (None, "Point", "MultiPoint", "LineString", "MultiLineString")
_LONGEST_NAME = 80
_LARGEST_SCREEN = 5000  # a projected TopoJSON within this is in pixels, with y down; national grids are in meters


class Map(NamedTuple):
    names: list[str]  # empty for an area that has none
    areas: Geometries  # with y down, at any scale
    notes: list[str]


class _Feature(NamedTuple):
    properties: dict[str, Any]
    polygons: list[list[Floats]]  # each as its rings


def read_map(data: bytes, name: str) -> Map:
    """Raises JigsawError, with `name` for the file. Points and lines are left out."""
    notes: list[str] = []
    try:
        document = json.loads(read_text(data).content)
        is_topology = document.get("type") == "Topology"
        features = _counted(_of_topology(document, notes) if is_topology else _of_geojson(document), name)
        points = np.concatenate([ring for feature in features for polygon in feature.polygons for ring in polygon])
        if not np.abs(points).max() < 1e12:
            raise ValueError("a coordinate is no number")
        in_degrees = bool((np.abs(points) <= [360.001, 90.001]).all())
        areas = np.array([_area(feature, in_degrees) for feature in features])
    except JigsawError:
        raise
    except (ValueError, TypeError, KeyError, IndexError, AttributeError, RecursionError, OverflowError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else one_line(error)
        raise JigsawError(f"{name} is not whole GeoJSON or TopoJSON: {cause}") from None
    names = [each for each, area in zip(_names(features), areas, strict=True) if area]
    if not len(areas := areas[~shapely.is_empty(areas)]):
        raise JigsawError(f"{name} has no polygon that encloses anything")
    if in_degrees:
        areas = projected(areas)
    elif is_topology and np.abs(points).max() < _LARGEST_SCREEN:
        notes.append("took the map as already projected for a screen, with y down")
    else:
        areas = shapely.transform(areas, lambda points: points * [1, -1])
    return Map(names, areas, notes)


def _counted(features: Iterator[_Feature], name: str) -> list[_Feature]:
    kept, points = [], 0
    for properties, polygons in features:
        if polygons := [[ring for ring in rings if len(ring) > 2] for rings in polygons if rings and len(rings[0]) > 2]:
            kept.append(_Feature(properties, polygons))
            points += sum(len(ring) for rings in polygons for ring in rings)
        if points > MOST_POINTS or len(kept) > MOST_AREAS:
            raise JigsawError(
                f"{name} is past the limit of {MOST_AREAS:,} areas and {MOST_POINTS:,} points: simplify it"
            )
    if not kept:
        raise JigsawError(f"{name} has no polygons: a map is GeoJSON or TopoJSON with an area for each region")
    return kept


def _of_geojson(node: dict[str, Any]) -> Iterator[_Feature]:
    if "geometry" in node:
        polygons = _polygons(node.get("geometry"), "coordinates")
        yield _Feature(_properties(node), [[_points(ring) for ring in rings] for rings in polygons])
    elif "features" in node:
        for feature in node["features"]:
            yield from _of_geojson(feature)
    else:
        yield from (_Feature({}, [[_points(ring) for ring in rings]]) for rings in _polygons(node, "coordinates"))


def _of_topology(document: dict[str, Any], notes: list[str]) -> Iterator[_Feature]:
    """Yield the areas of the layer that has most, as states are beside the nation that they make up."""
    arcs = [_points(arc) for arc in document["arcs"]]
    if transform := document.get("transform"):
        arcs = [np.cumsum(arc, axis=0) * transform["scale"] + transform["translate"] for arc in arcs]
    layers = {
        key: [each for each in layer.get("geometries", [layer]) if _polygons(each, "arcs")]
        for key, layer in document["objects"].items()
    }
    chosen = max(layers, key=lambda key: len(layers[key]))
    if sum(len(layer) > 1 for layer in layers.values()) > 1:
        notes.append(f'used the layer "{one_line(chosen, 40)}", which has most regions')
    unused = MOST_POINTS

    def ring_of(numbers: list[int]) -> Floats:
        nonlocal unused
        runs = [arcs[number] if number >= 0 else arcs[~number][::-1] for number in numbers]
        if (unused := unused - sum(map(len, runs))) < 0:
            raise ValueError(f"its arcs come to over {MOST_POINTS:,} points")
        return np.concatenate(runs)

    for geometry in layers[chosen]:
        yield _Feature(_properties(geometry), [list(map(ring_of, rings)) for rings in _polygons(geometry, "arcs")])


def _polygons(geometry: dict[str, Any] | None, key: str) -> list[Any]:
    """Return the polygons of a geometry, each as the list of rings that the file has under `key`."""
    kind = geometry and geometry.get("type")
    if geometry and kind == "GeometryCollection":
        return [polygon for each in geometry["geometries"] for polygon in _polygons(each, key)]
    if not geometry or kind in _NO_AREA:
        return []
    if kind not in ("Polygon", "MultiPolygon"):
        raise ValueError(f"there is no type {kind!r}")
    return [geometry[key]] if kind == "Polygon" else list(geometry[key])


def _points(positions: list[list[float]]) -> Floats:
    return np.array([(x, y) for x, y, *_ in positions], dtype=float).reshape(-1, 2)


def _properties(node: dict[str, Any]) -> dict[str, Any]:
    return {**(node.get("properties") or {}), "id": node.get("id")}


def _area(feature: _Feature, in_degrees: bool) -> shapely.MultiPolygon:
    polygons = []
    for rings in feature.polygons:
        # Around a pole, the first ring may be the inner one.
        shell, *holes = sorted(map(unwrapped, rings), key=_size, reverse=True) if in_degrees else rings
        if in_degrees:  # a hole goes to the same turn of the globe as its shell
            holes = [hole + np.array([360 * round((shell[:, 0].mean() - hole[0, 0]) / 360), 0]) for hole in holes]
        polygons.append(shapely.Polygon(shell, holes))
    return valid_union(np.array(polygons))


def _size(ring: Floats) -> float:
    return float(np.ptp(ring, axis=0).prod())


def _names(features: list[_Feature]) -> list[str]:
    """Return the property that tells most areas apart, among those that are called a name, or else among all text."""
    keys = dict.fromkeys(
        key for feature in features for key, value in feature.properties.items() if isinstance(value, str)
    )

    def column(key: str) -> list[str]:
        values = (feature.properties.get(key) for feature in features)
        return [one_line(value, _LONGEST_NAME) if isinstance(value, str) else "" for value in values]

    def merit(key: str) -> tuple[bool, bool, int, bool]:
        words = {value for value in column(key) if any(map(str.isalpha, value))}
        is_telling = 2 * len(words) > len(features)
        return is_telling and key.lower() == "name", is_telling and bool(_NAME_KEY.search(key)), len(words), key != "id"

    return column(max(keys, key=merit)) if keys else [""] * len(features)
