"""Untabbed tilings of a stencil, one after another, for as long as the caller finds fault with them."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import shapely

from jigsaw.cut.carve.clasp import Clasps
from jigsaw.cut.carve.draw import Draft
from jigsaw.cut.carve.mend import Manner, Mender, absorbing, shortest_tabbed
from jigsaw.cut.carve.rims import Rims
from jigsaw.cut.carve.seeds import on_lattice, scattered
from jigsaw.cut.carve.weave import weave
from jigsaw.cut.carve.web import Web
from jigsaw.cut.plan import HEX_ROW, Plan
from jigsaw.geometry.chance import Dice
from jigsaw.geometry.ragged import Floats

_FRAGMENT = 0.36  # of a square cell
_ATTEMPTS = 24
_FEW = 16  # pieces, up to which luck may find what the odds are against


def drafts(plan: Plan, rims: Rims) -> Iterator[Draft]:
    """An attempt that ends with too few pieces yields nothing, and the next starts with that many more."""
    whimsies = [ring for ring, rim in enumerate(rims.each) if rim.beyond is None]
    clasps = [found for ring in whimsies if plan.locks and len((found := Clasps.of(rims, ring, plan.grip)).starts)]
    count = plan.piece_count - len(whimsies) if plan.counts_exactly else None
    # A clasp often costs a cut, and so does telling the joints of many whimsies apart.
    spare = round(0.7 * len(clasps) + 0.7 * max(len(whimsies) - 20, 0) * (plan.fits == "unique"))
    manner = _manner(plan)
    if plan.locks and plan.piece_count > _FEW and shortest_tabbed(plan, rims.cell) > manner.side:
        return
    for attempt in range(_ATTEMPTS):
        seed = plan.seed + (attempt << 40)
        if plan.recipe.cut == "random":
            assert count is not None
            web = weave(scattered(rims, count + spare, plan.seed, attempt), rims)
        else:
            web = _lattice(plan, rims, count and count + spare, attempt)
        while len(cuts := absorbing(web, web.areas < _FRAGMENT * min(web.areas.sum() / (count or 1), 1))):
            web = web.merged(cuts)
        web = _jiggled(web.collapsed(manner.stub), plan, seed)
        web, draft = Mender(plan, manner, clasps, seed, np.zeros(len(rims.points))).finish(web, count)
        if count and web.count < count:
            missing = count - web.count
            if count > _FEW and (spare == count or missing > 0.6 * count > 30):
                return
            spare = min(spare + missing + (missing + spare // 4 + 1) * (count > 150), count)
        elif draft:
            yield draft


def _manner(plan: Plan) -> Manner:
    if plan.recipe.cut == "random":
        return Manner(side=0.8, stretch=0.55, stub=0.62, swirl=min(4 * plan.wave, 0.6), smooth=True)
    if plan.recipe.cut == "hex":
        return Manner(side=0.64, stretch=0, stub=0.3, swirl=0, smooth=False)
    return Manner(side=0.9, stretch=0, stub=0.5, swirl=0.7 * plan.wave, smooth=True)


def _lattice(plan: Plan, rims: Rims, count: int | None, attempt: int) -> Web:
    """The plain lattice, but for the pieces near what is carved."""
    rings = [polygon.exterior for polygon in rims.polygons[0 if plan.outline else 1 :]]
    carved = shapely.MultiLineString([ring.coords for ring in rings])
    shapely.prepare(carved)
    size, staggered = np.array(plan.size), plan.recipe.cut == "hex"
    pitch, grid = size / plan.grid, np.array(plan.grid)
    if count:
        row = math.sqrt(HEX_ROW) if staggered else 1.0
        pitch = math.sqrt(rims.areas.sum() / count) * np.array([1 / row, row])
        grid = np.rint(size / pitch).astype(np.int64) + 2 + [attempt & 1, attempt >> 1 & 1]
    points = (_lattice_points(grid[0], grid[1], staggered, plan.seed + attempt) - grid / 2) * pitch + size / 2
    web = weave(on_lattice(rims, count or max(round(rims.areas.sum() / pitch.prod()), 1), points, carved), rims)
    near = shapely.dwithin(carved, shapely.points(web.nodes), 1.5 * float(pitch.max()))
    return replace(web, mobile=np.asarray(near))


def _lattice_points(columns: int, rows: int, staggered: bool, seed: int) -> Floats:
    """In cells. A hair of disorder keeps four walls from meeting in one point, and ties from being exact."""
    row, column = np.divmod(np.arange(columns * rows), columns)
    dice = Dice(seed, np.arange(len(row)))
    x = column + (0.25 + 0.5 * (row % 2) if staggered else 0.5)
    return np.stack([x + 1e-5 * dice.signed("x"), row + 0.5 + 1e-5 * dice.signed("y")], axis=1)


def _jiggled(web: Web, plan: Plan, seed: int) -> Web:
    dice, rims = Dice(seed, web.key), web.rims
    most = plan.jiggle / (2 if plan.recipe.cut == "hex" else 1)
    most = np.minimum(most, 0.4 * np.abs(rims.room(web.nodes))) * (web.place < 0) * rims.cell
    return replace(web, nodes=web.nodes + most[:, None] * np.stack([dice.signed("x"), dice.signed("y")], axis=1))
