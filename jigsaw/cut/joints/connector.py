"""What a connector style is: a function from proportions to knobs.

A *knob* is the middle of a joint, a chain of cubics from left to right, in mm, with its foot at the origin
and its head toward +y. The shoulders that tie it to the corners are drawn by `tabs.py`.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from jigsaw.errors import JigsawError
from jigsaw.geometry.curves import Curves
from jigsaw.geometry.ragged import Floats
from jigsaw.geometry.vectors import dot, length, turned
from jigsaw.verify.locks import grips

MOST_CUBICS = 60

DIP_REACH = 2.6
"""A shoulder's handle reaches this many dips below the baseline."""


@dataclass(frozen=True)
class Proportions:
    """One value for each joint to be drawn, in mm."""

    height: Floats
    neck: Floats
    head: Floats
    dip: Floats  # about how far below the baseline the shoulders sink
    vary: Callable[[str], Floats]  # a named draw in [-1, 1) at the default variation, 0 with none


@dataclass(frozen=True)
class Connector:
    """A style of joint. `knob` maps n proportions to an (n, cubics, 4, 2) array; sizes are fractions of a cell."""

    name: str
    knob: Callable[[Proportions], Floats]
    height: float = 0.25
    neck: float = 0.19
    head: float = 0.3
    concavity: float = 0.04
    locks: bool = True
    description: str = ""
    finest: float | None = None  # the narrowest part of the head, which must not shrink under the wall
    template: Floats | None = field(default=None, compare=False, repr=False)  # the one knob that it stretches, if so

    @property
    def cubic_count(self) -> int:
        """The cubics of one tab: its knob's, and one for each shoulder."""
        return len(self.usual_knob()) + 2

    def usual_knob(self) -> Floats:
        """Return its knob at its own proportions and with no variation, in cells."""
        if self.template is not None:
            return self.template
        sizes = (np.array([size]) for size in (self.height, self.neck, self.head, self.concavity))
        height, neck, head, dip = sizes
        return np.asarray(self.knob(Proportions(height, neck, head, dip, lambda _: np.zeros(1)))[0], dtype=float)

    @staticmethod
    def from_knob(name: str, knob: ArrayLike, height: float, neck: float, head: float, concavity: float) -> Connector:
        """From its `usual_knob` and the sizes that go with that."""
        chain = _checked_chain(name, knob)
        if not (np.abs(chain).max() < 10 and 0 < min(height, neck, head) <= max(height, neck, head) < 10):
            raise JigsawError(f"connector {name!r} is not the size of a piece", "style")
        drawn = from_template(name, chain, concavity=concavity, description="your own")
        return replace(drawn, knob=partial(_stretched, chain, height, neck, head), height=height, neck=neck, head=head)

    @staticmethod
    def from_path(name: str, cubics: ArrayLike) -> Connector:
        """From one side of a piece, drawn corner to corner as (n, 4, 2) cubics at any size and angle."""
        chain = _checked_chain(name, cubics)
        chord = chain[-1, 3] - chain[0, 0]
        if length(chord) <= 0.1 * np.ptp(chain):
            raise JigsawError(f"connector {name!r} is closed: draw one open path from corner to corner", "style")
        chain = turned(chain - chain[0, 0] - chord / 2, chord * [1, -1] / dot(chord, chord))
        if np.abs(chain[1:, 0] - chain[:-1, 3]).max(initial=0) > 1e-6:
            raise JigsawError(f"connector {name!r} has a break: join it into one path", "style")
        # Flat feet are left to the shoulders, which follow the sway of the cut.
        raised = np.flatnonzero(np.abs(chain[..., 1]).max(axis=1) > 0.002)
        if not len(raised):
            raise JigsawError(f"connector {name!r} is a straight line: give it a tab", "style")
        chain = chain[raised[0] : raised[-1] + 1]
        if -chain[..., 1].min() > chain[..., 1].max():
            chain = chain[::-1, ::-1] * -1
        return from_template(name, chain, concavity=0.0, description="your own")


def _checked_chain(name: str, cubics: ArrayLike) -> Floats:
    chain = np.array(cubics, dtype=float)
    if chain.ndim != 3 or chain.shape[1:] != (4, 2) or not np.isfinite(chain).all() or not len(chain):
        raise JigsawError(f"connector {name!r} is not a chain of cubics, shaped (n, 4, 2)", "style")
    if len(chain) > MOST_CUBICS:
        raise JigsawError(f"connector {name!r} has {len(chain)} segments: simplify it to {MOST_CUBICS}", "style")
    return chain


def from_template(
    name: str, chain: Floats, *, concavity: float, description: str, neck: float | None = None
) -> Connector:
    """A style that varies one knob, given in cells, by stretching its neck, head and height."""
    curves = Curves.of([chain])
    x, y = curves.flatten_within(0.0005).points.T
    back = np.flatnonzero(np.diff(x) < -1e-9)
    left, right = (back[0], back[-1] + 1) if len(back) else (0, len(x) - 1)
    head = float(np.ptp(x[left : right + 1]))
    height = float(y.max())
    neck = neck or float(np.clip(x[right] - x[left], 0.4 * head, head))
    knob = partial(_stretched, chain, height, neck, head)
    locks = bool(grips(curves.take(np.zeros(1, dtype=int)), 0.0005)[0] > 0.005)
    return Connector(name, knob, height, neck, head, concavity, locks, description, _finest(x, y), chain)


def _finest(x: Floats, y: Floats) -> float | None:
    """The least distance across any U-turn of a polyline, away from its neck."""
    heading = np.unwrap(np.arctan2(np.diff(y), np.diff(x)))
    above = np.abs(y[1:]) > 0.3 * np.abs(y).max()
    facing = (np.abs(heading[:, None] - heading) > np.pi) & above & above[:, None]
    distance = np.hypot(x[1:, None] - x[1:], y[1:, None] - y[1:])[facing]
    return round(float(distance.min()), 4) if len(distance) else None


def _stretched(chain: Floats, height: float, neck: float, head: float, wanted: Proportions) -> Floats:
    """Anchors are warped, and handles by the warp's derivative, so that smooth joins stay smooth."""
    anchor = chain[:, [0, 0, 3, 3]]
    (x, y), (dx, dy) = np.moveaxis(anchor, -1, 0), np.moveaxis(chain - anchor, -1, 0)
    rise = np.clip((np.abs(y) / height - 0.2) / 0.45, 0, 1)
    blend, slope = rise * rise * (3 - 2 * rise), 6 * rise * (1 - rise) * np.sign(y) / (0.45 * height)
    low, high, tall = (a[:, None, None] for a in (wanted.neck / neck, wanted.head / head, wanted.height / height))
    return np.stack([(x + dx) * low + ((x + dx) * blend + x * slope * dy) * (high - low), (y + dy) * tall], axis=-1)
