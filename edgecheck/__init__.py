"""Check a rectangular jigsaw's border: a sorted pile, photos of pieces, or a generated layout, against the formula."""

from importlib import import_module
from typing import TYPE_CHECKING

from edgecheck.errors import EdgecheckError, Problem
from edgecheck.formula import GridCounts, grid_counts
from edgecheck.layout import LayoutCheck, check_counts, check_layout

if TYPE_CHECKING:
    from edgecheck.box import box_scenarios
    from edgecheck.read import parse_piles, read_piles
    from edgecheck.reading import Pile, Reading
    from edgecheck.scan import Scan, ScannedPicture, Shape, scan_pictures
    from edgecheck.write.spreadsheet import to_csv
    from edgecheck.write.stubs import to_html
else:
    # The generator imports this package on every run and needs only the names above.
    _LAZY = {
        "Pile": "reading",
        "Reading": "reading",
        "Scan": "scan",
        "ScannedPicture": "scan",
        "Shape": "scan",
        "box_scenarios": "box",
        "parse_piles": "read",
        "read_piles": "read",
        "scan_pictures": "scan",
        "to_csv": "write.spreadsheet",
        "to_html": "write.stubs",
    }

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *_LAZY})


__all__ = [
    "EdgecheckError",
    "GridCounts",
    "LayoutCheck",
    "Pile",
    "Problem",
    "Reading",
    "Scan",
    "ScannedPicture",
    "Shape",
    "box_scenarios",
    "check_counts",
    "check_layout",
    "grid_counts",
    "parse_piles",
    "read_piles",
    "scan_pictures",
    "to_csv",
    "to_html",
]
