"""Jigsaw puzzles that are proven sound. Start with `make` or `load`."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from jigsaw.cut.connector import Connector, Proportions
    from jigsaw.errors import JigsawError, UnsoundError
    from jigsaw.figures.figure import Figure
    from jigsaw.geometry.outlines import Outlines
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
    "Figure",
    "FigurePlace",
    "Inscription",
    "Jigsaw",
    "JigsawError",
    "MeshReport",
    "Meshes",
    "Outlines",
    "Piece",
    "Pieces",
    "Placed",
    "Proportions",
    "Puzzle",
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
    "edit",
    "extrude",
    "jiggle",
    "load",
    "make",
    "solve",
    "styles",
    "tile",
    "triangulate",
]

# Names are imported on first use, since imports take longer than a small puzzle does.
_HOMES = {
    "Connector": "cut.connector",
    "Coupon": "jobs.coupon",
    "Figure": "figures.figure",
    "FigurePlace": "puzzle",
    "Inscription": "options.shapes",
    "Jigsaw": "jobs.result",
    "JigsawError": "errors",
    "MeshReport": "verify.meshes",
    "Meshes": "solid.extrude",
    "Outlines": "geometry.outlines",
    "Piece": "jobs.pieces",
    "Pieces": "jobs.pieces",
    "Placed": "options.shapes",
    "Proportions": "cut.connector",
    "Puzzle": "puzzle",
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
    "edit": "jobs.edit",
    "extrude": "solid.extrude",
    "jiggle": "jobs.stages",
    "load": "jobs.load",
    "make": "jobs.make",
    "solve": "jobs.solve",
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
