"""What the page builds its controls from: the table of options, and the built-in shapes."""

import re
from typing import Any

import numpy as np
import shapely

import jigsaw
from jigsaw.cut.joints.styles import STYLES, style
from jigsaw.cut.tilings import TILINGS, tiling_named
from jigsaw.figures.load import OUTLINES, WHIMSIES, load_figure
from jigsaw.formats.illustration import path_data
from jigsaw.options import PRESETS, Recipe, specs
from jigsaw.options.table import Spec
from jigsaw.studio.order import OFFERED, TARGETS, Order, names_a_file
from jigsaw.studio.tasks.box import MOST_PHOTOS
from jigsaw.studio.tasks.joint import joint
from jigsaw.studio.uploads import LARGEST_UPLOAD

_ICON = 20


def catalog() -> dict[str, Any]:
    return {
        "options": {name: _describe(name, spec) for name, spec in OFFERED.items()},
        "presets": PRESETS,
        "formats": list(TARGETS),
        "styles": {name: {"path": _joint_icon(name), "about": style(name).description} for name in STYLES},
        "outlines": OUTLINES,
        "largest_upload": LARGEST_UPLOAD,
        "most_photos": MOST_PHOTOS,
    }


def figures() -> dict[str, str]:
    """Each built-in whimsy as path data, 20 across, around the origin."""
    return {name: _figure_icon(name) for name in WHIMSIES}


def tilings() -> dict[str, dict[str, str]]:
    """Each tiling as path data, 60 across, and in words."""
    return {name: {"path": _tiling_icon(name), "about": tiling_named(name).about} for name in TILINGS}


def _tiling_icon(name: str) -> str:
    outline, pieces = ("circle", 12) if name == "rings" else (None, 6 if name == "grown" else 9)
    made = jigsaw.make(cut=name, outline=outline, pieces=pieces, size=(60, 60), min_wall=1.2, fits="varied", seed=1)
    return "".join(path_data(made.puzzle.curves))


def _describe(name: str, spec: Spec) -> dict[str, Any]:
    choices = spec.metavar.split("|") if re.fullmatch(r"[a-z\d-]+(\|[a-z\d-]+)+", spec.metavar) else None
    return {
        "help": spec.help,
        "group": spec.group,
        "unit": spec.metavar,
        "default": None if spec.repeatable else spec.default,
        "choices": list(TILINGS) if name == "cut" else choices,
        "file": names_a_file(spec),
        "repeatable": spec.repeatable,
        "cuts": name in specs(Recipe),
    }


def _joint_icon(name: str) -> str:
    return str(joint(Order(None, {"grid": "2x2", "cell": _ICON, "seed": 0, "style": name}))["path"])


def _figure_icon(name: str) -> str:
    shape = load_figure(name).fitted(_ICON).shape.simplify(0.05)
    rings = (np.round(ring.coords, 2).ravel() for ring in shapely.get_rings(shapely.get_parts(shape)))
    return "".join("M" + " ".join(map(str, ring.tolist())) + "Z" for ring in rings)
