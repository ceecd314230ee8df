"""How the joints of one puzzle are to look, and what they are held to."""

import math
from dataclasses import dataclass

from jigsaw.cut.joints.connector import Connector
from jigsaw.geometry.ragged import Floats
from jigsaw.verify.rules import Rules

MANY_SLOTS, FEW_SLOTS = 1 << 24, 32
"""Shapes for each class of side: as good as all different, or few enough for a huge board to be measured at once."""

_NECK_ROOM = 0.016
"""Of a cell: what a neck is made wider than the wall, since shapes are stretched a little to fit their sides."""

_LEAST_TAB = 0.74
"""Of a cell: on a short side, tabs are sized for no less, so that they stay of a kind."""

_SNUG_SHOULDERS = 0.17
"""Of a cell: what a tab's two shoulders take of a line that its side follows."""


@dataclass(frozen=True)
class JointSpec:
    connectors: tuple[Connector, ...]
    seed: int
    cell: float  # the length that tab sizes are fractions of, in mm
    rules: Rules
    fits: str  # "unique", "varied" or "identical"
    requires_unique: bool = False  # whether a false fit is a reason to refuse, and not only to report
    variation: float = 1.0  # 1 is the default amount
    wave: float = 0.12
    growth: float = 0.5
    # Sizes that the user set, as fractions of a cell; None leaves them to the connector.
    tab_size: float | None = None
    neck: float | None = None
    head: float | None = None
    concavity: float | None = None
    tab_offset: float | None = None
    tab_reach: float = 1.2  # on a short side, tabs are sized for a cell of this many times its length
    sharpest: float = math.radians(58)  # the sharpest point that still looks right
    slots: int = MANY_SLOTS
    boldness: int = 0  # of a first joint, up to `tabs.BOLDEST`
    may_go_bare: bool = True  # a side with no room for a tab goes without, as long as its pieces are held

    @property
    def locks(self) -> bool:
        """Whether the puzzle is to hold together."""
        return any(connector.locks for connector in self.connectors)

    @property
    def least_neck(self) -> float:
        """In mm."""
        return self.rules.width + _NECK_ROOM * self.cell

    @property
    def shortest_side(self) -> float:
        """The length in mm of a side that holds the smallest tab with a wall on either side."""
        return max(0.42 * self.cell, self.least_neck + 2.5 * self.rules.gap + 2 * self.rules.width)

    def tab_cell(self, span: Floats) -> Floats:
        """Return what the tab on a side this long is sized by, in mm."""
        return (self.tab_reach * span).clip(_LEAST_TAB * self.cell, self.cell)

    def snug_span(self, connector: Connector) -> float:
        """Return the length of line that a tab takes, in the cells that it is sized by."""
        knob = connector.usual_knob()
        return float(knob[-1, 3, 0] - knob[0, 0, 0]) * self.sizes(connector)[2] / connector.head + _SNUG_SHOULDERS

    def sizes(self, connector: Connector) -> tuple[float, float, float, float]:
        """Height, neck, head and concavity before variation, as fractions of a cell."""
        height = connector.height if self.tab_size is None else self.tab_size
        scale = height / connector.height if connector.locks else 1.0
        neck = self.neck or connector.neck * scale
        head = self.head or max(connector.head * scale, neck + (connector.head - connector.neck) * scale / 2)
        if self.neck is None:
            neck = min(neck, head * (1 + connector.neck / connector.head) / 2)
        return height, neck, head, connector.concavity * scale if self.concavity is None else self.concavity
