"""Check a rectangular jigsaw's border: a sorted pile, or a generated layout, against the formula."""

from edgecheck.errors import EdgecheckError, Problem
from edgecheck.formula import GridCounts, grid_counts
from edgecheck.layout import LayoutCheck, check_counts, check_layout

__all__ = [
    "EdgecheckError",
    "GridCounts",
    "LayoutCheck",
    "Problem",
    "check_counts",
    "check_layout",
    "grid_counts",
]
