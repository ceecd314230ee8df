"""Work the patches of a web until their pieces are sound: by moving cuts, and where that fails by replacing them."""

import math
from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np
import shapely

from jigsaw.cut.carve.draw import draw
from jigsaw.cut.carve.flow import headings
from jigsaw.cut.carve.landing import slid
from jigsaw.cut.carve.relax import relaxed
from jigsaw.cut.carve.split import split
from jigsaw.cut.carve.web import Web
from jigsaw.cut.joints.spec import JointSpec
from jigsaw.cut.tilings.tiling import SideStyle
from jigsaw.geometry import ragged
from jigsaw.geometry.chance import Dice
from jigsaw.geometry.graphs import components
from jigsaw.geometry.ragged import Bools, Floats, Ints, marked
from jigsaw.geometry.vectors import dot, length, unit
from jigsaw.puzzle import WHIMSY, Puzzle
from jigsaw.verify.fits import FLATTENING, Shapes, fitting_pairs
from jigsaw.verify.walls import pointed_cuts, thin_pairs

_ROUNDS = 30

_FUSSY_ROUNDS = 14
"""In these, what is merely ugly is mended too."""

# The pieces are too small for tabs if each of the first _ROUNDS_TO_SETTLE rounds has to take out more cuts than
# the share _MOST_MISFITS of them, plus _FEW_MISFITS.
_ROUNDS_TO_SETTLE, _MOST_MISFITS, _FEW_MISFITS = 5, 0.05, 3

_PATIENCE = 2
"""Rounds in which a cut at fault is only moved."""

# Areas, as shares of the usual one.
_FRAGMENT = 0.38  # too small to be worth growing
_SMALLEST, _SMALLEST_IF_FUSSY = 0.45, 0.68
_LARGEST_IF_FUSSY = 1.45

_SLIDES, _SLIDE = 16, 0.1
"""How often misplaced anchors are slid along their whimsies, and about how far in cells."""

_SHORTEST = 0.25  # cells
_LEAST_TIP = math.radians(38)
_SMOOTH = math.cos(math.radians(20))


@dataclass(eq=False)
class Mender:
    style: SideStyle
    joints: JointSpec
    seed: int
    targets: Ints | None  # the number of pieces that each patch is to have, if pieces are of one size
    exact: bool  # whether missing a target is failure
    _penalty: Floats = field(init=False)  # for landing on each sample of the rims; it grows where that led to faults
    _splits: Floats = field(init=False)  # the middle of each cut that has divided a piece

    def finish(self, web: Web) -> Puzzle | None:
        """The sound pieces of the mended web, or None. After the first round, only what is near a change may move."""
        self._penalty, strikes = np.zeros(len(web.rims.points)), Counter[int]()
        self._splits = np.empty((0, 2))
        while len(cuts := _absorbing(web, web.areas < _FRAGMENT * self._fair(web))):
            web = web.merged(cuts)
        web = self._recounted(web.collapsed(self.style.stub), fussy=True, number=0)
        web = relaxed(web, self.style, self._penalty, 4, self.seed).collapsed(0.8 * self.style.stub)
        web = relaxed(web, self.style, self._penalty, 4, self.seed)
        is_hopeless = self.exact
        for number in range(1, _ROUNDS):
            fussy = number < _FUSSY_ROUNDS
            web, count = replace(web, mobile=np.zeros_like(web.mobile)), web.count
            cuts, faults = self._misfits(web, number < _FUSSY_ROUNDS / 2), np.zeros(len(web.ends), dtype=bool)
            is_hopeless &= len(cuts) > _MOST_MISFITS * int(web.removable.sum()) + _FEW_MISFITS
            if is_hopeless and number == _ROUNDS_TO_SETTLE:
                return None
            if not len(cuts):
                puzzle, faults = self._faults(web, fussy)
                is_counted = not self.exact or self.targets is None or np.array_equal(self._counts(web), self.targets)
                if puzzle and is_counted and not faults.any():
                    return self._with_arcs_apart(web, puzzle)
                strikes.update(ragged.distinct(web.ends[faults]).tolist())
                cuts = np.flatnonzero(faults & web.removable & ~web.pinned)
                cuts = cuts[[min(strikes[a], strikes[b]) > _PATIENCE for a, b in web.ends[cuts].tolist()]]
                cuts = _apart(web, cuts[np.argsort(web.lengths[cuts], kind="stable")])
            web = self._loosened(web, ragged.distinct(web.ends[faults]), cuts).merged(cuts)
            web = self._recounted(web, number < _FUSSY_ROUNDS / 3, number).collapsed(0.75 * self.style.stub)
            if not (len(cuts) or faults.any() or web.mobile.any()) and web.count == count:
                return None  # only the number of pieces is wrong, and no piece can be split or joined
            web = relaxed(web, self.style, self._penalty, 3, self.seed + number)
        return None

    def _with_arcs_apart(self, web: Web, puzzle: Puzzle) -> Puzzle:
        """Return the puzzle with misplaced anchors slid along their whimsies, wherever that makes no fault."""
        for number in range(_SLIDES):
            anchors = self._misplaced_anchors(web, puzzle, number)
            if not len(anchors):
                break
            dice = Dice(self.seed, web.key[anchors], number)
            steps = dice.sign("way") * (0.02 + _SLIDE * dice.uniform("slide")) * web.rims.cell / web.rims.step
            while len(anchors):
                trial = slid(web, anchors, web.rims.moved(web.place[anchors], steps))
                drawn, faults = self._faults(trial, fussy=number < _SLIDES / 2)
                if drawn and not faults.any():
                    web, puzzle = trial, drawn
                    break
                at_fault = marked(web.count, web.sides[faults].ravel())[web.sides].any(axis=1)
                blamed = marked(len(web.nodes), web.ends[at_fault].ravel())[anchors]
                kept = ~blamed & blamed.any()
                anchors, steps = anchors[kept], steps[kept]
        return puzzle

    def _usual(self, web: Web) -> Floats:
        """For each piece, the area that the pieces of its patch should have, in square cells."""
        if self.targets is None:
            return np.ones(web.count)
        return np.append(1, np.bincount(web.patch + 1, web.areas, len(self.targets) + 1)[1:] / self.targets.clip(1))[
            web.patch + 1
        ]

    def _fair(self, web: Web) -> Floats:
        """For each piece, the area against which it may be found too small."""
        return self._usual(web) if self.style.even else np.minimum(self._usual(web), 1)

    def _counts(self, web: Web) -> Ints:
        assert self.targets is not None
        return np.bincount(web.patch + 1, minlength=len(self.targets) + 1)[1:]

    def _recounted(self, web: Web, fussy: bool, number: int) -> Web:
        """Return the web with large pieces split and small ones joined, until each patch has its number."""
        if self.targets is None:
            return web
        whole: set[int] = set()  # pieces that no cut fits across
        while True:
            sizes, lacking = web.areas / self._usual(web), np.append(self.targets > self._counts(web), False)[web.patch]
            wanted = lacking | ((sizes > _LARGEST_IF_FUSSY) & (web.patch >= 0) & (fussy and self.style.even))
            wanted[list(whole)] = False
            wanted &= sizes > 2 * _SMALLEST
            if not wanted.any():
                break
            piece = int(np.where(wanted, sizes, 0).argmax())
            shortest = self.joints.shortest_side / web.rims.cell if self.joints.locks else _SHORTEST
            shares = max(round(sizes[piece]), 2)
            if divided := split(web, piece, shares, shortest, self._penalty, self._splits, self.seed + number):
                self._splits = np.vstack([self._splits, divided.nodes[divided.ends[-1]].mean(axis=0)])
                web = self._loosened(divided, np.empty(0, dtype=np.int64), np.array([len(divided.ends) - 1]))
            else:
                whole.add(piece)
        while (surplus := self._counts(web) - self.targets).max(initial=0) > 0:
            sides = web.side_counts[web.sides].sum(axis=1) + (web.degree[web.ends] == 4).sum(axis=1)
            cost = (web.areas / self._usual(web))[web.sides].sum(axis=1) + 0.05 * sides - 0.3 * web.lengths
            cost += 0.02 * number * Dice(self.seed, web.key[web.ends].sum(axis=1), number).uniform("spare")
            cuts: Ints = np.flatnonzero(web.removable & ~web.pinned & (surplus[web.patch[web.sides[:, 0]]] > 0))
            cuts = _apart(web, cuts[np.argsort(cost[cuts], kind="stable")])
            patches = web.patch[web.sides[cuts, 0]]
            cuts = np.concatenate(
                [cuts[patches == patch][: max(spare, 0)] for patch, spare in enumerate(surplus.tolist())]
            )
            if not len(cuts):
                break
            web = self._loosened(web, cuts[:0], cuts).merged(cuts)
        return web

    def _loosened(self, web: Web, blamed: Ints, cuts: Ints) -> Web:
        """Return the web with the nodes near `blamed` or these cuts' pieces mobile. Blamed landings get a penalty."""
        landed = web.place[blamed][web.place[blamed] >= 0]
        self._penalty[web.rims.moved(landed[:, None], np.arange(-1, 2)).astype(np.int64)] += 1.5
        near = marked(len(web.nodes), np.append(web.ends[np.isin(web.sides, web.sides[cuts]).any(axis=1)], blamed))
        near[web.ends[near[web.ends].any(axis=1)]] = True
        return replace(web, mobile=web.mobile | (near & web.free))

    def _misfits(self, web: Web, fussy: bool) -> Ints:
        """Cuts to take out, since they bound pieces that are too small or that tabs could not hold."""
        wanting = web.areas < (_SMALLEST_IF_FUSSY if fussy and self.style.even else _SMALLEST) * self._fair(web)
        # In a cut file, an inner piece of two sides cannot be told from two cuts that cross.
        sides, at_rim = web.sides.ravel(), np.repeat((web.place[web.ends] >= 0).any(axis=1), 2)
        wanting |= (np.bincount(sides, minlength=web.count) == 2) & ~marked(web.count, sides[at_rim]) & (web.patch >= 0)
        if not self.joints.locks:
            return _absorbing(web, wanting)
        least = self.joints.shortest_side / web.rims.cell
        roomy = (web.lengths > least) & (web.rims.room(web.nodes[web.ends].mean(axis=1)) > 0.48 * least)
        roomy |= web.unchanged & ~web.free[web.ends].any(axis=1)
        joints, tabs = (np.bincount(sides.ravel(), minlength=web.count) for sides in (web.sides, web.sides[roomy]))
        if len(cuts := _absorbing(web, wanting | (tabs < np.minimum(joints, 2)))):
            return cuts
        group = components(web.count, web.sides[roomy])[web.sides]
        between = np.flatnonzero((group[:, 0] != group[:, 1]) & web.removable)
        return _apart(web, between[np.argsort(-web.lengths[between], kind="stable")])[:1]

    def _faults(self, web: Web, fussy: bool) -> tuple[Puzzle | None, Bools]:
        """The puzzle, unless the cuts are too tangled for one, and the cuts at fault."""
        heading = headings(web, min(self.style.swirl * self.joints.wave, 0.6), self.style.smooth, self.seed)
        after, angle = web.fan(heading)
        sides, inner = web.sides.ravel(), web.place[web.ends.ravel()] < 0
        least_tip = min(_LEAST_TIP, self.style.sharpest)
        cramped = inner & ((angle < least_tip) | (sides != sides[after ^ 1]))
        cramped[after[cramped]] = True
        cramped |= dot(heading, unit(web.chords)) < 0.35
        # Two spokes that land within a wall of each other leave a spike between them.
        close = (web.gaps > 0) & (web.gaps * web.rims.step < self.joints.rules.width)
        cramped[web.spokes[close]] = cramped[web.spokes[web.next_spoke[close]]] = True
        faults = (cramped.reshape(-1, 2).any(axis=1) | (web.lengths < _SHORTEST)) & ~web.unchanged
        puzzle = draw(web, heading)
        if puzzle is None:
            return None, faults | _crossing(web)

        in_patch = np.flatnonzero(marked(len(puzzle), puzzle.sides[: len(web.ends)][web.patch[web.sides] >= 0]))
        width, sharpest = self.joints.rules.width, self.style.sharpest if fussy else least_tip
        at_fault = marked(len(puzzle.ends), thin_pairs(puzzle, in_patch, 1.1 * width).ravel())
        at_fault[pointed_cuts(puzzle, in_patch, web.rims.cell, sharpest)] = True
        faults |= at_fault[: len(web.ends)] & (web.free[web.ends].any(axis=1) | ~web.unchanged)
        return puzzle, faults

    def _misplaced_anchors(self, web: Web, puzzle: Puzzle, number: int) -> Ints:
        """Return the anchors on whimsies' corners, and one for each of their arcs that is tiny or fits another."""
        arcs = np.flatnonzero(puzzle.cuts_of(puzzle.role == WHIMSY) & (puzzle.sides.min(axis=1) >= 0))
        anchor_at = np.full(len(puzzle.nodes), -1)
        anchor_at[puzzle.ends.ravel()[web.spokes]] = np.where(web.free[web.anchors], web.anchors, -1)
        if not len(arcs):
            return arcs
        curves = puzzle.curves.take(arcs)
        ways = np.zeros((2, len(puzzle.nodes), 2))
        ways[[0, 1], puzzle.ends[arcs]] = curves.end_headings()
        nodes = [puzzle.ends[arcs, 0][(-dot(ways[0], ways[1]) < _SMOOTH)[puzzle.ends[arcs, 0]]]]
        nodes.append(puzzle.ends[arcs[length(curves.stops - curves.starts) < _SHORTEST * web.rims.cell], 0])
        if self.joints.fits == "unique":
            tolerance = self.joints.rules.distinct
            shapes = Shapes.of(curves, tolerance * FLATTENING)
            ends = puzzle.ends[arcs[fitting_pairs(shapes, shapes, tolerance)]].reshape(-1, 4)
            lot = Dice(self.seed, web.key[anchor_at[ends.ravel()]], number).uniform("arc").reshape(-1, 4)
            nodes.append(ends[np.arange(len(ends)), np.where(anchor_at[ends] >= 0, lot, -1).argmax(axis=1)])
        anchors = anchor_at[np.concatenate(nodes)]
        return ragged.distinct(anchors[anchors >= 0])


def _crossing(web: Web) -> Bools:
    """The changed cuts whose chords cross another, or leave the material."""
    tips = web.nodes[web.ends]
    inset = np.asarray(shapely.linestrings(tips + 0.03 * (tips[:, ::-1] - tips)))
    changed = np.flatnonzero(~web.unchanged)
    one, _ = shapely.STRtree(inset).query(inset[changed], predicate="crosses")
    return marked(len(web.ends), np.append(changed[one], changed[~shapely.contains(web.rims.material, inset[changed])]))


def _absorbing(web: Web, wanting: Bools) -> Ints:
    """For each of these pieces, the cut to the neighbor that it best joins: a small one, along a long side."""
    sides = web.sides.ravel()
    darts = np.flatnonzero(wanting[sides] & np.repeat(web.removable, 2))
    merit = (
        web.lengths[darts >> 1] / (0.3 + np.abs(web.areas[sides[darts ^ 1]]).clip(max=2)) - 9 * web.pinned[darts >> 1]
    )
    darts = darts[np.lexsort((-merit, sides[darts]))]
    darts = darts[np.diff(sides[darts], prepend=-1) > 0]
    return _apart(web, darts[np.argsort(web.areas[sides[darts]], kind="stable")] >> 1)


def _apart(web: Web, cuts: Ints) -> Ints:
    """Return these cuts, passing over any that bounds the same piece as an earlier one."""
    chosen: list[int] = []
    taken: set[int] = set()
    for cut, pieces in zip(cuts.tolist(), web.sides[cuts].tolist(), strict=True):
        if taken.isdisjoint(pieces):
            chosen.append(cut)
            taken.update(pieces)
    return np.array(chosen, dtype=np.int64)
