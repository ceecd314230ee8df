"""How the joints of one puzzle are to look, and what they are held to."""

import math
from dataclasses import dataclass

from jigsaw.cut.joints.connector import Connector
from jigsaw.verify.rules import Rules

_FLATTENING_ALLOWANCE = 0.008
"""Of a cell: what the quick wall check takes off a neck for looking at a polygon."""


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
    shrinks_early: bool = False  # a joint at fault is soon made much smaller, which settles a huge grid in few rounds
    may_go_bare: bool = True  # a side with no room for a tab goes without, as long as its pieces are held

    @property
    def locks(self) -> bool:
        """Whether the puzzle is to hold together."""
        return any(connector.locks for connector in self.connectors)

    @property
    def least_neck(self) -> float:
        """In mm."""
        return self.rules.width + _FLATTENING_ALLOWANCE * self.cell

    @property
    def shortest_side(self) -> float:
        """The length in mm of a side that holds the smallest tab with a wall on either side."""
        return max(0.42 * self.cell, self.least_neck + 2.5 * self.rules.gap + 2 * self.rules.width)

    def sizes(self, connector: Connector) -> tuple[float, float, float, float]:
        """Height, neck, head and concavity before variation, as fractions of a cell."""
        height = connector.height if self.tab_size is None else self.tab_size
        scale = height / connector.height if connector.locks else 1.0
        neck = self.neck or connector.neck * scale
        head = self.head or max(connector.head * scale, neck + (connector.head - connector.neck) * scale / 2)
        if self.neck is None:
            neck = min(neck, head * (1 + connector.neck / connector.head) / 2)
        return height, neck, head, connector.concavity * scale if self.concavity is None else self.concavity
