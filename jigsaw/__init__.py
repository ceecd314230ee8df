"""Jigsaw puzzles that are proven sound. Start with `make` or `load`."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from jigsaw.cut.connector import Connector, Proportions
    from jigsaw.errors import JigsawError, UnsoundError
    from jigsaw.figures.figure import Figure
    from jigsaw.jobs.check import Verdict, check
    from jigsaw.jobs.coupon import coupon
    from jigsaw.jobs.load import load
    from jigsaw.jobs.make import make
    from jigsaw.jobs.result import Jigsaw
    from jigsaw.jobs.solve import Solution, solve
    from jigsaw.jobs.styles import styles
    from jigsaw.options.shapes import Placed
    from jigsaw.puzzle import Puzzle
    from jigsaw.solid.bevel import bevel
    from jigsaw.solid.extrude import extrude
    from jigsaw.solid.triangulate import triangulate
    from jigsaw.verify.report import Report

__version__ = "1.0.0"

__all__ = [
    "Connector",
    "Figure",
    "Jigsaw",
    "JigsawError",
    "Placed",
    "Proportions",
    "Puzzle",
    "Report",
    "Solution",
    "UnsoundError",
    "Verdict",
    "bevel",
    "check",
    "coupon",
    "extrude",
    "load",
    "make",
    "solve",
    "styles",
    "triangulate",
]

# Names are imported on first use, since imports take longer than a small puzzle does.
_HOMES = {
    "Connector": "cut.connector",
    "Figure": "figures.figure",
    "Jigsaw": "jobs.result",
    "JigsawError": "errors",
    "Placed": "options.shapes",
    "Proportions": "cut.connector",
    "Puzzle": "puzzle",
    "Report": "verify.report",
    "Solution": "jobs.solve",
    "UnsoundError": "errors",
    "Verdict": "jobs.check",
    "bevel": "solid.bevel",
    "coupon": "jobs.coupon",
    "extrude": "solid.extrude",
    "check": "jobs.check",
    "load": "jobs.load",
    "solve": "jobs.solve",
    "make": "jobs.make",
    "styles": "jobs.styles",
    "triangulate": "solid.triangulate",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'jigsaw' has no attribute {name!r}")
    return getattr(importlib.import_module(f"jigsaw.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
