"""Which shapes of a drawing are cut lines, and what the names of their layers say about them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from edgecheck.words import listed
from jigsaw.errors import JigsawError
from jigsaw.inputs.shapes import Shape

UNNAMED, CUTS, BORDER, VOIDS, NOT_CUT = range(5)
"""The role of a line, by the layer names that this package writes."""

_ROLES = {"cuts": CUTS, "border": BORDER, "voids": VOIDS} | dict.fromkeys(
    ("engraving", "numbers", "marks", "tray", "backing"), NOT_CUT
)
_COPY_SUFFIX = re.compile(r"([-_]\d+)+_?$")  # editors keep ids unique as cuts-3 or cuts_1_
_MADE_UP_NAME = re.compile(r"(g|use|surface)[-\d]+")
_MOST_LISTED = 8


@dataclass(frozen=True)
class CutFile:
    """What the user says about a cut file. A line is a cut if it has one of the colors and is on one of the layers."""

    size: tuple[float, float] | None = None  # of the puzzle, in mm
    colors: tuple[str, ...] = ()  # as "#rrggbb"; any color, if empty
    layers: tuple[str, ...] = ()  # any layer that is cut, if empty


def role_of(shape: Shape) -> int:
    """The innermost name that has a role decides, so a file keeps its roles inside an editor's own layers."""
    for name in reversed(shape.names):
        if (role := _ROLES.get(_COPY_SUFFIX.sub("", name.lower()))) is not None:
            return role
    return UNNAMED


def choose_cuts(shapes: Sequence[Shape], wanted: CutFile) -> list[Shape]:
    """Return the shapes that may be cuts. Raises JigsawError if a wanted color or layer is not in the drawing."""
    if wanted.layers:
        present = {name.casefold() for shape in shapes for name in shape.names}
        for name in wanted.layers:
            if name.casefold() not in present:
                raise JigsawError(f"has no layer {name!r}: it has {_listed(_layers(shapes))}", "cut_layer")
        names = {name.casefold() for name in wanted.layers}
        chosen = [shape for shape in shapes if _is_on(shape, names)]
    else:
        chosen = [shape for shape in shapes if role_of(shape) != NOT_CUT]
    colors = _colors(chosen)
    for color in wanted.colors:
        if color not in colors:
            raise JigsawError(f"has no cut lines of color {color}: it has {_listed(colors)}", "cut_color")
    return [shape for shape in chosen if not wanted.colors or (shape.stroke or shape.fill) in wanted.colors]


def _is_on(shape: Shape, layers: set[str]) -> bool:
    """Whether a shape is inside one of the layers. Our own numbers and the like count only if they are named."""
    names = [name.casefold() for name in shape.names]
    if role_of(shape) == NOT_CUT:
        return any(name in layers and _ROLES.get(_COPY_SUFFIX.sub("", name)) == NOT_CUT for name in names)
    return not layers.isdisjoint(names)


def mixture_notes(cuts: Sequence[Shape], wanted: CutFile) -> list[str]:
    """Say so if lines of several colors or layers were all read as cuts, since some may be meant for scoring."""
    # The border and the voids of our own files differ from the cuts on purpose.
    inner = [shape for shape in cuts if role_of(shape) not in (BORDER, VOIDS)]
    notes = []
    if not wanted.colors and len(_colors(inner)) > 1:
        colors = _colors(cuts)
        notes.append(f"read {len(colors)} colors as cuts ({_listed(colors)}): choose among them with --cut-color")
    if not wanted.layers and len(_layers(inner)) > 1:
        layers = _layers(cuts)
        notes.append(f"read {len(layers)} layers as cuts ({_listed(layers)}): choose among them with --cut-layer")
    return notes


def _colors(shapes: Sequence[Shape]) -> list[str]:
    return list(dict.fromkeys(shape.stroke or shape.fill or "" for shape in shapes))


def _layers(shapes: Sequence[Shape]) -> list[str]:
    names = dict.fromkeys(shape.layer for shape in shapes)
    return [name for name in names if name and not _MADE_UP_NAME.fullmatch(name)]


def _listed(names: list[str]) -> str:
    return listed(names, _MOST_LISTED) or "none"
