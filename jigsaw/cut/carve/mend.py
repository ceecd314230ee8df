"""Work a web until its pieces are sound: first by moving cuts, and where that fails by taking them out."""

from dataclasses import dataclass, field, replace

import numpy as np

from jigsaw.cut.carve.clasp import Clasps, clasped
from jigsaw.cut.carve.draw import Draft, draw
from jigsaw.cut.carve.flow import headings
from jigsaw.cut.carve.landing import told_apart
from jigsaw.cut.carve.relax import relaxed
from jigsaw.cut.carve.web import Web
from jigsaw.cut.plan import Plan
from jigsaw.cut.tabs import least_neck
from jigsaw.geometry.chance import Dice
from jigsaw.geometry.graphs import components
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.geometry.vectors import dot, unit
from jigsaw.verify.fits import Shapes, matches
from jigsaw.verify.survey import chunks
from jigsaw.verify.walls import find_pinches

_ROUNDS = 36
_PATIENCE = 1  # rounds in which a cut at fault is only moved
_SMALLEST = 0.42  # of the usual area, which leaves a third after the tabs
_SHARPEST = 0.85  # radians between two cuts


@dataclass(frozen=True)
class Manner:
    """What sets the tilings apart once their seeds are sown. Lengths are in cells."""

    side: float  # a good length for a cut
    stretch: float  # how much longer some cuts like to be, which varies the shapes
    stub: float  # shorter cuts shrink to crossings
    swirl: float
    smooth: bool


@dataclass(eq=False)
class Mender:
    plan: Plan
    manner: Manner
    clasps: list[Clasps]
    seed: int
    shunned: Floats  # the cost of landing on each sample of the rims; it grows where that led to faults
    clasped: Bools = field(init=False)  # the samples on which no cut may land

    def finish(self, web: Web, count: int | None) -> tuple[Web, Draft | None]:
        """A sound web of `count` pieces and its draft, or else how far it got.

        After the first round, only what lies near a change may move, so that no round undoes the one before.
        """
        strikes = np.zeros(len(web.nodes), dtype=np.int64)
        self.clasped = np.zeros(len(self.shunned), dtype=bool)
        web, sound = self._settled(web, 0), None
        for number in range(1, _ROUNDS):
            if count and web.count < count:
                if sound is None:
                    break
                web = self._thinned(sound, count, number)
                continue
            cuts, blamed = self._misfits(web), np.empty(0, dtype=np.int64)
            if not len(cuts):
                faults, draft = self._faults(web)
                if draft and number < _ROUNDS - 6:
                    faults |= self._alike(web, draft)
                if not faults.any():
                    if not (draft and count and web.count > count):
                        return web, draft
                    sound, web = web, self._thinned(web, count, number)
                    continue
                blamed = np.unique(web.ends[faults])
                strikes[blamed] += 1
                cuts = np.flatnonzero(faults & (strikes[web.ends].min(axis=1) > _PATIENCE))
                cuts = _apart(web, cuts[np.argsort(web.lengths[cuts], kind="stable")], len(cuts))
            web = self._settled(self._shaken(web, blamed, cuts).merged(cuts), number)
        return web, None

    def _thinned(self, web: Web, count: int, number: int) -> Web:
        """With spare pieces joined to others: small ones, away from the rims, and best between two T-junctions.

        A few of many are kept for next time, in case this calls for more mending.
        """
        sides = web.side_counts[web.sides].sum(axis=1) + (web.degree[web.ends] == 4).sum(axis=1)
        cost = web.areas[web.sides].sum(axis=1) + 0.15 * sides - 0.5 * web.lengths
        clasping = np.isin(web.rims.ring_of(web.landings), [each.ring for each in self.clasps])
        cost += 0.4 * np.isin(web.sides, web.sides[web.spokes[clasping] >> 1]).any(axis=1)
        cost += 0.02 * number * Dice(self.seed, np.arange(len(cost)), number).uniform("spare")
        spare = web.count - count
        cuts = _apart(web, np.argsort(cost, kind="stable"), spare - spare // 8)
        return self._settled(self._shaken(web, cuts[:0], cuts).merged(cuts), number)

    def _settled(self, web: Web, number: int) -> Web:
        if number:
            web = web.collapsed(0.75 * self.manner.stub)
        lot = Dice(self.seed, web.key[web.ends].sum(axis=1)).uniform("side")
        side = self.manner.side + self.manner.stretch * lot**2
        web = relaxed(web, side, self.shunned + 25 * self.clasped, 1 if number else 4, self.seed + number)
        self.clasped = clasped(web, self.clasps, self.manner.side, self.shunned)
        shunned = self.shunned + 25 * self.clasped
        web = relaxed(web, side, shunned, 2 if number else 3, self.seed - number)
        if self.plan.fits == "unique":
            web = told_apart(web, self.manner.side, shunned, 1.25 * self.plan.limits.fit_tolerance)
        return web

    def _shaken(self, web: Web, blamed: Ints, cuts: Ints) -> Web:
        """With only the nodes near the blamed ones, or near these cuts' pieces, free to move. Blamed anchors must."""
        landed = web.place[blamed][web.place[blamed] >= 0]
        self.shunned[web.rims.moved(landed[:, None], np.arange(-1, 2)).astype(np.int64)] += 1.5
        mobile = np.zeros(len(web.nodes), dtype=bool)
        mobile[web.ends[np.isin(web.sides, web.sides[cuts]).any(axis=1)]] = mobile[blamed] = True
        mobile[web.ends[mobile[web.ends].any(axis=1)]] = True
        return replace(web, mobile=mobile)

    def _misfits(self, web: Web) -> Ints:
        """Cuts to take out: they break a clasp, or bound pieces that are too small or that tabs could not hold."""
        if web.count < 2:
            return np.empty(0, dtype=np.int64)
        if len(intruders := web.spokes[self.clasped[web.landings.astype(np.int64)]]):
            return _apart(web, intruders >> 1, len(intruders))
        wanting = web.areas < _SMALLEST * web.usual_area
        if self.plan.locks and web.count > 2:
            roomy = self._roomy(web)
            wanting |= np.bincount(web.sides[roomy].ravel(), minlength=web.count) < 2
            if not wanting.any():
                group = components(web.count, web.sides[roomy])[web.sides]
                between = np.flatnonzero(group[:, 0] != group[:, 1])
                return between[np.unique(np.sort(group[between], axis=1), axis=0, return_index=True)[1]]
        return absorbing(web, wanting)

    def _roomy(self, web: Web) -> Bools:
        """The cuts that can be expected to take a tab."""
        least = shortest_tabbed(self.plan, web.rims.cell)
        return (web.lengths > least) & (web.rims.room(web.nodes[web.ends].mean(axis=1)) > 0.48 * least)

    def _faults(self, web: Web) -> tuple[Bools, Draft | None]:
        """The cuts that cross, pinch or crowd something, and the draft unless they are too tangled for one."""
        heading = headings(web, self.manner.swirl, self.manner.smooth, self.seed)
        after, angle = web.fan(heading)
        sides, free = web.sides.ravel(), web.place[web.ends.ravel()] < 0
        cramped = free & ((angle < _SHARPEST) | (sides != sides[after ^ 1]))
        cramped[after[cramped]] = True
        cramped |= dot(heading, unit(web.chords)) < 0.35
        cramped[web.spokes] |= web.gaps < 2
        faults = cramped.reshape(-1, 2).any(axis=1) | (web.lengths < 0.25)
        draft = draw(web, heading)
        if draft:
            width = 1.1 * self.plan.limits.width
            for _, edges, part in chunks(draft.puzzle):
                pinched = edges[find_pinches(part, part.flatten_cuts(), width, 0.85 * width).edges].ravel()
                faults[pinched[pinched < len(faults)]] = True
        return faults, draft

    def _alike(self, web: Web, draft: Draft) -> Bools:
        """A spoke at the end of each of the whimsies' joints that fits another: the one between smaller pieces."""
        puzzle, faults = draft.puzzle, np.zeros(len(web.ends), dtype=bool)
        arcs = puzzle.joints[draft.ring[puzzle.joints] >= 0]
        if self.plan.fits != "unique" or not len(arcs):
            return faults
        tolerance = 1.05 * self.plan.limits.fit_tolerance
        shapes = Shapes.of(puzzle.curves.take(arcs), web.rims.cell, tolerance / 40)
        spoke = np.full(len(web.nodes) + 1, -1)
        spoke[web.anchors] = web.spokes >> 1
        for one, other, _ in matches(shapes, shapes, tolerance):
            ends = spoke[draft.node[puzzle.ends[arcs[np.stack([one, other], axis=1)]]]].reshape(-1, 4)
            bulk = np.where(ends < 0, np.inf, web.areas[web.sides[ends]].sum(axis=2)) if len(faults) else ends
            chosen = ends[np.arange(len(ends)), bulk.argmin(axis=1)]
            faults[chosen[chosen >= 0]] = True
        return faults


def shortest_tabbed(plan: Plan, cell: float) -> float:
    """The length, in cells, of a cut that holds the smallest tab with a wall on either side."""
    return max(0.42, (least_neck(plan) + 2.5 * plan.grip + 2 * plan.limits.width) / cell)


def absorbing(web: Web, wanting: Bools) -> Ints:
    """For each of these pieces, the cut to the neighbor that it best joins: a small one, along a long side."""
    sides = web.sides.ravel()
    darts = np.flatnonzero(wanting[sides])
    merit = web.lengths[darts >> 1] / (0.5 + np.abs(web.areas[sides[darts ^ 1]]).clip(max=2))
    darts = darts[np.lexsort((-merit, sides[darts]))]
    darts = darts[np.diff(sides[darts], prepend=-1) > 0]
    return _apart(web, darts[np.argsort(web.areas[sides[darts]], kind="stable")] >> 1, len(darts))


def _apart(web: Web, cuts: Ints, most: int) -> Ints:
    """The first of these cuts, passing over any that bounds the same piece as an earlier one."""
    chosen: list[int] = []
    taken: set[int] = set()
    for cut, pieces in zip(cuts.tolist(), web.sides[cuts].tolist(), strict=True):
        if len(chosen) == most:
            break
        if taken.isdisjoint(pieces):
            chosen.append(cut)
            taken.update(pieces)
    return np.array(chosen, dtype=np.int64)
