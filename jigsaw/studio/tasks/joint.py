"""One joint, drawn exactly as asked, with its parts found and its grip measured."""

from dataclasses import replace
from typing import Any

import numpy as np

from jigsaw.cut.advice import check_tabs
from jigsaw.cut.joints.tabs import Sides, draw_tabs
from jigsaw.cut.layout import TAB
from jigsaw.cut.plan import Plan
from jigsaw.errors import JigsawError
from jigsaw.formats.illustration import path_data
from jigsaw.geometry.chance import Dice
from jigsaw.geometry.curves import Curves, snap
from jigsaw.geometry.ragged import Floats
from jigsaw.studio.order import Order
from jigsaw.studio.tasks.design import framed
from jigsaw.verify.locks import grips
from jigsaw.verify.rules import Rules

_FIRM = 2.0
"""A joint counts as firm with this many times the grip that `make` demands."""


def joint(order: Order) -> dict[str, Any]:
    plan = framed(order).plan
    cell, kerf = plan.joints.cell, plan.rules.kerf
    curve = _as_asked(plan)
    grip = float(grips(curve, cell / 2000)[0])
    sizes = dict(
        zip(("tab_size", "neck", "head", "concavity"), plan.joints.sizes(plan.joints.connectors[0]), strict=True)
    )
    try:
        check_tabs(plan.recipe, plan.joints)
        objection = None
    except JigsawError as error:
        objection = {"message": str(error), "option": error.option}
    hold = "loose" if grip <= kerf else "light" if grip < _FIRM * plan.joints.rules.gap else "firm"
    return {
        "cell": cell,
        "path": path_data(curve)[0],
        "cubics": curve.cubics.tolist(),
        "parts": _parts(curve.flatten(np.full(len(curve.cubics), 100)).points),
        "sizes": {name: round(size, 3) for name, size in sizes.items()},
        "grip": round(grip, 2),
        "hold": hold,
        "objection": objection,
        "is_used": plan.tiling.treatment == TAB,
    }


def _as_asked(plan: Plan) -> Curves:
    """Along the x axis with its head up, and with none of the widening by which `make` keeps its guarantees."""
    free = replace(plan.joints, variation=0.0, rules=Rules(0.0))
    cell, no = np.array([free.cell]), np.zeros(1, dtype=bool)
    cubics = snap(draw_tabs(free.connectors[0], free, Sides(cell, np.zeros((1, 2)), cell, no, no), Dice(0, 0))[0])
    y = Curves.of([cubics]).flatten_within(0.01).points[:, 1]
    return Curves.of([cubics * [1, -1] if y.max() > -y.min() else cubics])


def _parts(points: Floats) -> dict[str, Any]:
    """Points on the left flank for the shoulder and the concavity; a span from flank to flank for neck and head."""
    x, y = points.T
    top = int(y.argmin())
    rise = int(np.flatnonzero(y[: top + 1] >= y[top] / 50)[-1])
    dip = int(y[: rise + 1].argmax()) if y[: rise + 1].max() > 0.01 else rise
    parts = {"shoulder": [points[np.abs(x[: dip + 1] - 0.4 * x[dip]).argmin()]], "concavity": [points[dip]]}
    # Going up the flank, the outline runs backward from the neck to the widest part of the head.
    flank = x[dip : top + 1]
    head = int((np.maximum.accumulate(flank) - flank).argmax())
    if head:
        for name, index in (("neck", dip + int(flank[: head + 1].argmax())), ("head", dip + head)):
            beyond = np.flatnonzero(y[top:] >= y[index])
            parts[name] = [points[index], np.array([x[top + beyond[0]] if len(beyond) else x[index], y[index]])]
    else:
        parts["head"] = [points[top]]
    return {name: np.round(places, 3).tolist() for name, places in parts.items()}
