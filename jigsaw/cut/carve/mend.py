"""Work a web until its pieces are sound: first by moving cuts, and where that fails by taking them out."""

from dataclasses import dataclass, field, replace

import numpy as np

from jigsaw.cut.carve.clasp import Clasps
from jigsaw.cut.carve.draw import Draft, draw
from jigsaw.cut.carve.flow import headings
from jigsaw.cut.carve.relax import relaxed
from jigsaw.cut.carve.web import Web
from jigsaw.cut.plan import Plan
from jigsaw.cut.tabs import least_neck
from jigsaw.geometry.graphs import components
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.geometry.vectors import dot, unit
from jigsaw.verify.fits import count_false_fits
from jigsaw.verify.survey import chunks
from jigsaw.verify.walls import find_pinches

_ROUNDS = 14
_PATIENCE = 2  # rounds in which a cut at fault is only moved
_SMALLEST = 0.42  # of the usual area, which leaves a third after the tabs
_SHARPEST = 0.85  # radians between two cuts


@dataclass(frozen=True)
class Manner:
    """What sets the tilings apart once their seeds are sown. Lengths are in cells."""

    side: float  # a good length for a cut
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
    clasped: Bools = field(init=False)

    def finish(self, web: Web, count: int | None) -> tuple[Web, Draft | None]:
        """A sound web of at most `count` pieces, and its draft if there is one."""
        strikes, restless = np.zeros(len(web.nodes), dtype=np.int64), True
        for number in range(_ROUNDS):
            if restless:
                web = self._settled(web, number)
            if len(cuts := self._misfits(web)):
                web, restless = web.merged(cuts), True
                continue
            faults, draft = self._faults(web)
            if draft and not faults.any() and count and web.count > count:
                web, restless = web.merged(_least_missed(web, web.count - count)), True
                continue
            alike = self._alike(draft) if draft and number < _ROUNDS - 3 else np.empty(0, dtype=np.int64)
            if not faults.any() and not len(alike):
                return web, draft
            blamed = np.unique(web.ends[faults])
            strikes[blamed] += 1
            web = self._shaken(web, np.append(blamed, alike))
            hopeless = np.flatnonzero(faults & (strikes[web.ends].min(axis=1) > _PATIENCE))
            web = web.merged(_apart(web, hopeless[np.argsort(web.lengths[hopeless], kind="stable")], len(hopeless)))
        return web, None

    def _settled(self, web: Web, number: int) -> Web:
        self.clasped = np.zeros(len(self.shunned), dtype=bool)
        for clasps in self.clasps:
            self.clasped[clasps.easiest(web)] = True
        if number:
            web = web.collapsed(0.6 * self.manner.stub)
        rounds = 3 if number else 7
        return relaxed(web, self.manner.side, self.shunned + 40 * self.clasped, rounds, self.seed + number)

    def _shaken(self, web: Web, nodes: Ints) -> Web:
        """These nodes and their neighbors may move, and the anchors among them must."""
        landed = web.place[nodes][web.place[nodes] >= 0]
        self.shunned[web.rims.moved(landed[:, None], np.arange(-1, 2)).astype(np.int64)] += 1.5
        mobile = web.mobile.copy()
        mobile[web.ends[np.isin(web.ends, nodes).any(axis=1)]] = True
        return replace(web, mobile=mobile)

    def _misfits(self, web: Web) -> Ints:
        """Cuts to take out, since they bound pieces that are too small or that tabs could not hold."""
        if web.count < 2:
            return np.empty(0, dtype=np.int64)
        usual = web.rims.areas.sum() / web.rims.cell**2 / web.count
        wanting = web.areas < _SMALLEST * usual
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
        cell, plan = web.rims.cell, self.plan
        head = (least_neck(plan) + 2.5 * plan.grip) / cell
        least = max(0.42, head + 2 * plan.limits.width / cell)
        return (web.lengths > least) & (web.rims.room(web.nodes[web.ends].mean(axis=1)) > 0.48 * least)

    def _faults(self, web: Web) -> tuple[Bools, Draft | None]:
        """The cuts that cross, pinch or crowd something, and the draft unless they are too tangled for one."""
        heading = headings(web, self.manner.swirl, self.manner.smooth, self.seed)
        after, angle = web.fan(heading)
        sides, free = web.sides.ravel(), web.place[web.ends.ravel()] < 0
        cramped = free & ((angle < _SHARPEST) | (sides != sides[after ^ 1]))
        cramped[after[cramped]] = True
        cramped |= dot(heading, unit(web.chords)) < 0.35
        cramped[web.spokes] |= self.clasped[web.landings.astype(np.int64)] | (web.gaps < 2)
        faults = cramped.reshape(-1, 2).any(axis=1) | (web.lengths < 0.25)
        draft = draw(web, heading)
        if draft:
            width = 1.1 * self.plan.limits.width
            for _, edges, part in chunks(draft.puzzle):
                pinched = edges[find_pinches(part, part.flatten_cuts(), width).edges].ravel()
                faults[pinched[pinched < len(faults)]] = True
        return faults, draft

    def _alike(self, draft: Draft) -> Ints:
        """The anchors of the whimsies' joints that are false fits. No tab will tell them apart."""
        puzzle = draft.puzzle
        arcs = puzzle.joints[draft.ring[puzzle.joints] >= 0]
        if self.plan.fits != "unique" or not len(arcs):
            return np.empty(0, dtype=np.int64)
        alike = count_false_fits(puzzle.curves.take(arcs), 1.15 * self.plan.limits.fit_tolerance)[1]
        nodes = draft.node[puzzle.ends[arcs[alike[1:]], 0]]
        return nodes[nodes >= 0]


def absorbing(web: Web, wanting: Bools) -> Ints:
    """For each of these pieces, the cut to the neighbor that it best joins: a small one, along a long side."""
    sides = web.sides.ravel()
    darts = np.flatnonzero(wanting[sides])
    merit = web.lengths[darts >> 1] / (0.5 + np.abs(web.areas[sides[darts ^ 1]]).clip(max=2))
    darts = darts[np.lexsort((-merit, sides[darts]))]
    darts = darts[np.diff(sides[darts], prepend=-1) > 0]
    return _apart(web, darts[np.argsort(web.areas[sides[darts]], kind="stable")] >> 1, len(darts))


def _least_missed(web: Web, count: int) -> Ints:
    """Cuts between small pieces, best where both ends are T-junctions, which vanish with them."""
    sides = web.side_counts[web.sides].sum(axis=1) + (web.degree[web.ends] == 4).sum(axis=1)
    cost = web.areas[web.sides].sum(axis=1) + 0.15 * sides - 0.5 * web.lengths + 9 * ~web.mobile[web.ends].all(axis=1)
    return _apart(web, np.argsort(cost, kind="stable"), count)


def _apart(web: Web, cuts: Ints, most: int) -> Ints:
    """The first of these cuts, passing over any that bounds the same piece as an earlier one."""
    chosen: list[int] = []
    taken: set[int] = set()
    for cut, pieces in zip(cuts.tolist(), web.sides[cuts].tolist(), strict=True):
        if len(chosen) < most and taken.isdisjoint(pieces):
            chosen.append(cut)
            taken.update(pieces)
    return np.array(chosen, dtype=np.int64)
