"""Joints that are grown rather than drawn."""

from dataclasses import replace

import numpy as np

from jigsaw.cut.growth import grow
from jigsaw.cut.joints.spec import JointSpec
from jigsaw.cut.layout import Layout
from jigsaw.geometry.ragged import Bools

GROWN_STYLE = "grown"


def with_growth(layout: Layout, cuts: Bools, spec: JointSpec, attempt: int) -> Layout:
    """With these cuts grown around all the others. Their junctions may move, and each becomes its own base."""
    puzzle = grow(
        layout.puzzle,
        cuts,
        cell=spec.cell,
        growth=spec.growth,
        width=spec.rules.width,
        grip=spec.rules.gap,
        seed=spec.seed + (attempt << 40),
    )
    styles = tuple(dict.fromkeys([*puzzle.styles, GROWN_STYLE]))
    puzzle = replace(puzzle, styles=styles, edge_style=np.where(cuts, styles.index(GROWN_STYLE), puzzle.edge_style))
    base = layout.base.with_cuts(np.flatnonzero(cuts), puzzle.curves.take(np.flatnonzero(cuts)))
    return replace(layout, base=replace(base, nodes=puzzle.nodes), puzzle=puzzle)
