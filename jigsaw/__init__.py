"""Jigsaw puzzles that are proven sound. Start with `make` or `load`."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from jigsaw.cut.joints.connector import Connector, Proportions
    from jigsaw.errors import JigsawError, UnsoundError
    from jigsaw.figures.figure import Figure
    from jigsaw.figures.lettering import least_text_size
    from jigsaw.figures.load import load_figure
    from jigsaw.figures.sturdy import sturdy
    from jigsaw.geometry.outlines import Outlines
    from jigsaw.inputs.drawing import read_drawing
    from jigsaw.inputs.picture import crop_to_fit, load_picture
    from jigsaw.inputs.regions import Regions, read_regions
    from jigsaw.inputs.shapes import Drawing
    from jigsaw.jobs.batch import Outcome, make_each
    from jigsaw.jobs.check import Verdict, check
    from jigsaw.jobs.coupon import Coupon, coupon
    from jigsaw.jobs.edit import edit
    from jigsaw.jobs.load import load
    from jigsaw.jobs.make import make
    from jigsaw.jobs.pieces import Piece, Pieces
    from jigsaw.jobs.result import Jigsaw
    from jigsaw.jobs.solve import Solution, solve
    from jigsaw.jobs.stages import classify, connect, jiggle, tile
    from jigsaw.jobs.styles import Style, styles
    from jigsaw.options.shapes import Inscription, Placed
    from jigsaw.puzzle import FigurePlace, Puzzle
    from jigsaw.solid.bevel import bevel
    from jigsaw.solid.extrude import Meshes, Solids, extrude
    from jigsaw.solid.triangles import Triangles
    from jigsaw.solid.triangulate import triangulate
    from jigsaw.verify.meshes import MeshReport
    from jigsaw.verify.report import Report

__version__ = "1.0.0"

__all__ = [
    "Connector",
    "Coupon",
    "Drawing",
    "Figure",
    "FigurePlace",
    "Inscription",
    "Jigsaw",
    "JigsawError",
    "MeshReport",
    "Meshes",
    "Outcome",
    "Outlines",
    "Piece",
    "Pieces",
    "Placed",
    "Proportions",
    "Puzzle",
    "Regions",
    "Report",
    "Solids",
    "Solution",
    "Style",
    "Triangles",
    "UnsoundError",
    "Verdict",
    "bevel",
    "check",
    "classify",
    "connect",
    "coupon",
    "crop_to_fit",
    "edit",
    "extrude",
    "jiggle",
    "least_text_size",
    "load",
    "load_figure",
    "load_picture",
    "make",
    "make_each",
    "read_drawing",
    "read_regions",
    "solve",
    "sturdy",
    "styles",
    "tile",
    "triangulate",
]

# Names are imported on first use, since imports take longer than a small puzzle does.
_HOMES = {
    "Connector": "cut.joints.connector",
    "Coupon": "jobs.coupon",
    "Drawing": "inputs.shapes",
    "Figure": "figures.figure",
    "FigurePlace": "puzzle",
    "Inscription": "options.shapes",
    "Jigsaw": "jobs.result",
    "JigsawError": "errors",
    "MeshReport": "verify.meshes",
    "Meshes": "solid.extrude",
    "Outcome": "jobs.batch",
    "Outlines": "geometry.outlines",
    "Piece": "jobs.pieces",
    "Pieces": "jobs.pieces",
    "Placed": "options.shapes",
    "Proportions": "cut.joints.connector",
    "Puzzle": "puzzle",
    "Regions": "inputs.regions",
    "Report": "verify.report",
    "Solids": "solid.extrude",
    "Solution": "jobs.solve",
    "Style": "jobs.styles",
    "Triangles": "solid.triangles",
    "UnsoundError": "errors",
    "Verdict": "jobs.check",
    "bevel": "solid.bevel",
    "check": "jobs.check",
    "classify": "jobs.stages",
    "connect": "jobs.stages",
    "coupon": "jobs.coupon",
    "crop_to_fit": "inputs.picture",
    "edit": "jobs.edit",
    "extrude": "solid.extrude",
    "jiggle": "jobs.stages",
    "least_text_size": "figures.lettering",
    "load": "jobs.load",
    "load_figure": "figures.load",
    "load_picture": "inputs.picture",
    "make": "jobs.make",
    "make_each": "jobs.batch",
    "read_drawing": "inputs.drawing",
    "read_regions": "inputs.regions",
    "solve": "jobs.solve",
    "sturdy": "figures.sturdy",
    "styles": "jobs.styles",
    "tile": "jobs.stages",
    "triangulate": "solid.triangulate",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'jigsaw' has no attribute {name!r}")
    return getattr(importlib.import_module(f"jigsaw.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
