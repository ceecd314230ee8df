"""A design's values as JSON, and back. Artwork stands once in a list, and each use of it names its place there."""

from __future__ import annotations

import base64
import json
import zlib
from itertools import pairwise
from typing import Any

import numpy as np

from jigsaw.cut.joints.connector import Connector
from jigsaw.cut.joints.styles import STYLES
from jigsaw.cut.tilings import TILINGS
from jigsaw.geometry import ragged
from jigsaw.geometry.curves import Curves
from jigsaw.options.photo import is_faces
from jigsaw.options.recipe import LARGEST_MM
from jigsaw.options.shapes import Inscription, Placed

WITH_ARTWORK = ("outline", "whimsy", "void", "inscribe", "font", "cut", "style", "keep", "avoid", "model")
"""The options whose values can be more than text and numbers."""

_CONNECTOR_SIZES = ("height", "neck", "head", "concavity")


class Encoder:
    """Gathers the `artwork` of the values that it encodes."""

    def __init__(self) -> None:
        self.artwork: list[dict[str, Any]] = []
        self._by_identity: dict[int, int] = {}
        self._by_text: dict[str, int] = {}

    def __call__(self, value: Any) -> Any:
        if isinstance(value, str | int | float | None):
            return value
        if isinstance(value, tuple):
            return list(map(self, value))
        if isinstance(value, Placed):
            return vars(value) | {"figure": self(value.figure)}
        if isinstance(value, Inscription):
            return dict(vars(value))
        if id(value) not in self._by_identity:
            entry = _drawn(value)
            number = self._by_identity[id(value)] = self._by_text.setdefault(json.dumps(entry), len(self.artwork))
            if number == len(self.artwork):
                self.artwork.append(entry)
        return {"artwork": self._by_identity[id(value)]}


def _drawn(value: Any) -> dict[str, Any]:
    if isinstance(value, Connector):
        sizes = {name: getattr(value, name) for name in _CONNECTOR_SIZES}
        return {"kind": "connector", "name": value.name, "knob": value.usual_knob().tolist(), **sizes}
    from shapely.geometry import mapping

    from jigsaw.figures.figure import Figure
    from jigsaw.figures.fonts import FontFile
    from jigsaw.figures.zones import PictureZone
    from jigsaw.inputs.model import Model
    from jigsaw.inputs.regions import Region

    if isinstance(value, Model):
        arrays = {"vertices": _packed(value.vertices.astype("<f4")), "faces": _packed(value.faces.astype("<u4"))}
        return {"kind": "model", "name": value.name, **arrays}
    if isinstance(value, Region):
        return {"kind": "region", "name": value.name, "shape": mapping(value.shape)}
    if isinstance(value, Figure):
        shapes = {name: mapping(getattr(value, name)) for name in ("shape", "lines", "frame")}
        return {"kind": "figure", "name": value.name, "file": value.file, "is_text": value.is_text, **shapes}
    if isinstance(value, PictureZone):
        return {"kind": "zone", "name": value.name, "origin": value.origin, "shape": mapping(value.area)}
    if isinstance(value, FontFile):
        return {"kind": "font", "name": value.name, "base64": base64.b64encode(value.data).decode()}
    return {"kind": "polygon", "shape": mapping(value)}


class Decoder:
    """Undoes an `Encoder`. A damaged value raises KeyError, IndexError, TypeError or ValueError."""

    def __init__(self, artwork: list[dict[str, Any]]) -> None:
        self._artwork = list(map(_read, artwork))

    def __call__(self, value: Any) -> Any:
        if isinstance(value, list):
            return tuple(map(self, value))
        if not isinstance(value, dict):
            return value
        if "artwork" in value:
            return self._artwork[value["artwork"]]
        return Placed(**value | {"figure": self(value["figure"])}) if "figure" in value else Inscription(**value)


def _read(entry: dict[str, Any]) -> Any:
    kind = entry["kind"]
    if kind == "connector":
        return Connector.from_knob(str(entry["name"]), entry["knob"], *(float(entry[key]) for key in _CONNECTOR_SIZES))
    from jigsaw.figures.figure import Figure, as_lines
    from jigsaw.figures.fonts import FontFile
    from jigsaw.figures.zones import PictureZone
    from jigsaw.inputs.regions import Region

    if kind == "model":
        return _model(entry)
    if kind == "font":
        return FontFile(str(entry["name"]), base64.b64decode(entry["base64"], validate=True))
    shape = _geometry(entry["shape"])
    if kind == "region":
        return Region(str(entry["name"]), shape)
    if kind == "figure":
        lines, frame = as_lines(_geometry(entry["lines"])), _geometry(entry["frame"])
        return Figure(str(entry["name"]), shape, lines, (), bool(entry["is_text"]), frame, str(entry["file"]))
    return PictureZone(str(entry["name"]), shape, str(entry["origin"])) if kind == "zone" else shape


def _packed(array: Any) -> str:
    return base64.b64encode(zlib.compress(array.tobytes(), 1)).decode()


def _model(entry: dict[str, Any]) -> Any:
    from jigsaw.inputs.model import MOST_TRIANGLES, Model

    def unpacked(key: str, kind: str) -> Any:
        try:
            data = zlib.decompressobj().decompress(base64.b64decode(entry[key], validate=True), 36 * MOST_TRIANGLES)
        except zlib.error as error:
            raise ValueError(error) from None
        return np.frombuffer(data, kind).reshape(-1, 3)

    model = Model(str(entry["name"]), unpacked("vertices", "<f4").astype(float), unpacked("faces", "<u4").astype(int))
    if model.solid.is_empty():
        raise ValueError("its model is not closed")
    return model


def _geometry(mapped: dict[str, Any]) -> Any:
    import shapely
    from shapely.errors import ShapelyError
    from shapely.geometry import shape

    try:
        geometry = shape(mapped)
    except ShapelyError as error:
        raise ValueError(error) from None
    if not np.isfinite(shapely.get_coordinates(geometry)).all():
        raise ValueError("a coordinate of its artwork is not a number")
    return geometry


def names_a_file(option: str, value: Any) -> bool:
    """Whether an option's value would have a file opened. No saved puzzle may cause that."""
    if isinstance(value, tuple | list):
        return any(names_a_file(option, each) for each in value)
    if option in ("whimsy", "void") and isinstance(value, str | Placed):
        value = Placed.of(value).figure
    if not isinstance(value, str) or option == "inscribe":
        return False
    if option in ("outline", "whimsy", "void"):
        from jigsaw.cut.carve.figures import is_built_in

        return not is_built_in(value)
    if option == "style":
        return not {name.strip() for name in value.lower().replace("+", ",").split(",")} <= STYLES.keys()
    return not (value in TILINGS if option == "cut" else option in ("keep", "avoid") and is_faces(value))


def recorded(value: Any) -> Any:
    """Return an option as plain JSON, for a reader who wants no artwork: that goes by its name."""
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, tuple):
        return list(map(recorded, value))
    if isinstance(value, Placed):
        return value.typed(value.title)
    names = (getattr(value, key, "") for key in ("origin", "file", "name"))
    return str(value) if isinstance(value, Inscription) else next(filter(None, names), "polygon")


def rows(flat: Any, offsets: Any) -> list[Any]:
    flat, offsets = flat if isinstance(flat, list) else flat.tolist(), offsets.tolist()
    return [flat[start:stop] for start, stop in pairwise(offsets)]


def chains_of(curves: Curves) -> list[list[float]]:
    """Each chain as x, y of its first point, then three more points for each cubic."""
    if not len(curves):
        return []
    rest = (curves.cubics[:, 1:].reshape(-1, 2), 3 * curves.offsets)
    points, offsets = ragged.interleave([(curves.starts, np.arange(len(curves) + 1)), rest])
    return rows(points.ravel(), 2 * offsets)


def curves_of(chains: list[list[float]]) -> Curves:
    """Undoes `chains_of`. Raises ValueError."""
    sizes = np.array([len(chain) for chain in chains], dtype=np.int64)
    if np.any((sizes < 8) | (sizes % 6 != 2)):
        raise ValueError("a curve is not a first point and three more for each cubic")
    points = np.array([value for chain in chains for value in chain], dtype=float).reshape(-1, 2)
    if not np.all(np.abs(points) <= 2 * LARGEST_MM):
        raise ValueError("a coordinate is out of range")
    offsets = ragged.offsets_of(sizes // 6)
    first = 3 * np.arange(offsets[-1]) + ragged.owners(offsets)
    return Curves(points[first[:, None] + np.arange(4)], offsets)
