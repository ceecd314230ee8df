"""A tiling that tricks are being played on: what they have claimed, and how its junctions move."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from jigsaw.cut.plan import Plan
from jigsaw.geometry import ragged
from jigsaw.geometry.curves import RESOLUTION, Curves, arriving, leaving, lines, snap, split
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.geometry.vectors import cross, dot, length, turned, unit
from jigsaw.puzzle import ORDINARY, Puzzle
from jigsaw.verify.fits import Shapes, aligned, matches
from jigsaw.verify.survey import chunks
from jigsaw.verify.walls import find_pinches, vanishing

_GENTLE = 0.8
"""The cosine of the most that the rim may turn along a side, or at a junction, where junctions slide."""


@dataclass(frozen=True, eq=False)
class Draft:
    puzzle: Puzzle  # its styles end with the plan's connectors
    pinned: Bools  # nodes that no later trick may move
    settled: Bools  # cuts that nothing may redraw
    original: Ints  # for each cut, the cut that it is a deliberate copy of, or itself

    @staticmethod
    def of(tiling: Puzzle, plan: Plan) -> Draft:
        """The rim and the outlines of whimsies and voids are settled from the start."""
        ordinary = np.repeat(tiling.role == ORDINARY, np.diff(tiling.dart_offsets))
        settled = np.bincount(tiling.darts[ordinary] >> 1, minlength=len(tiling.ends)) < 2
        pinned = nodes_of(tiling, settled)
        pinned[sliders(tiling)[0]] = False
        styles = (*tiling.styles, *(connector.name for connector in plan.connectors))
        return Draft(replace(tiling, styles=styles), pinned, settled, np.arange(len(settled)))

    def claiming(self, puzzle: Puzzle, edges: Bools) -> Draft:
        """With a new state of the puzzle, in which these cuts are final."""
        return replace(self, puzzle=puzzle, pinned=self.pinned | nodes_of(puzzle, edges), settled=self.settled | edges)


def nodes_of(puzzle: Puzzle, edges: Bools) -> Bools:
    return np.bincount(puzzle.ends[edges].ravel(), minlength=len(puzzle.nodes)) > 0


def edges_of(puzzle: Puzzle, pieces: Bools) -> Bools:
    darts = puzzle.darts[np.repeat(pieces, np.diff(puzzle.dart_offsets))]
    return np.bincount(darts >> 1, minlength=len(puzzle.ends)) > 0


def meeting(puzzle: Puzzle, edges: Bools) -> Bools:
    """These cuts, and those that share a node with one."""
    return np.asarray(nodes_of(puzzle, edges)[puzzle.ends].any(axis=1))


def pieces_at(puzzle: Puzzle, edges: Bools) -> Bools:
    return ragged.reduce(np.logical_or, edges[puzzle.darts >> 1], puzzle.dart_offsets)


def areas(puzzle: Puzzle) -> Floats:
    return puzzle.flatten().areas()


def usual_area(puzzle: Puzzle) -> float:
    """Of an ordinary piece: the mean or the median, whichever is more."""
    ordinary = areas(puzzle)[puzzle.role == ORDINARY]
    return float(max(ordinary.mean(), np.sort(ordinary)[len(ordinary) // 2])) if len(ordinary) else 0.0


def end_headings(curves: Curves) -> Floats:
    """(n, 2, 2): the unit vector into each chain from its start, and from its stop."""
    return np.stack([leaving(curves.cubics[curves.offsets[:-1]]), -arriving(curves.cubics[curves.offsets[1:] - 1])], 1)


def sliders(puzzle: Puzzle) -> tuple[Ints, Ints]:
    """The junctions on smooth stretches of the rim, and the two darts that leave each along it."""
    rim = puzzle.rim
    curves, tail = puzzle.curves.take(rim), puzzle.ends.ravel()
    chord = length(curves.stops - curves.starts)
    heading = np.zeros((len(puzzle.ends), 2, 2))
    heading[rim] = end_headings(curves)
    gentle = rim[(curves.lengths() < 1.03 * chord) & (-dot(heading[rim, 0], heading[rim, 1]) > _GENTLE / 2)]
    darts = np.concatenate([2 * gentle, 2 * gentle + 1])
    darts = darts[np.argsort(tail[darts], kind="stable")]
    first = np.flatnonzero(tail[darts[:-1]] == tail[darts[1:]])
    pairs = np.stack([darts[first], darts[first + 1]], axis=1)
    ways = heading.reshape(-1, 2)[pairs]
    kept = (np.bincount(tail)[tail[pairs[:, 0]]] == 3) & (-dot(ways[:, 0], ways[:, 1]) > _GENTLE)
    on_whimsy = nodes_of(puzzle, edges_of(puzzle, puzzle.role != ORDINARY))
    pairs = pairs[kept & ~on_whimsy[tail[pairs[:, 0]]]]
    return tail[pairs[:, 0]], pairs


def moved(puzzle: Puzzle, targets: Floats) -> Puzzle:
    """With its nodes at `targets`. Joints turn and stretch with their ends; a junction on the rim slides along it."""
    nodes = snap(targets)
    shifted = (nodes != snap(puzzle.nodes)).any(axis=1)
    nodes[~shifted] = puzzle.nodes[~shifted]
    rim: dict[int, Floats] = {}
    for node, darts in zip(*(part.tolist() for part in sliders(puzzle)), strict=True):
        if shifted[node]:
            ways = [_directed(rim.get(dart >> 1, puzzle.curves[dart >> 1]), dart) for dart in darts]
            ways = _slid(ways[0], ways[1], nodes[node])
            nodes[node] = ways[0][0, 0]
            rim |= {dart >> 1: _directed(way, dart) for dart, way in zip(darts, ways, strict=True)}
    joints = puzzle.joints[shifted[puzzle.ends[puzzle.joints]].any(axis=1)]
    curves = puzzle.curves.replaced(joints, laid_between(puzzle.curves.take(joints), nodes[puzzle.ends[joints]]))
    curves = curves.replaced(np.array(list(rim), dtype=np.int64), Curves.of(list(rim.values())))
    return replace(puzzle, nodes=nodes, curves=curves)


def unbent(puzzle: Puzzle, edges: Ints) -> Puzzle:
    """With these cuts straight."""
    chords = snap(lines(puzzle.nodes[puzzle.ends[edges, 0]], puzzle.nodes[puzzle.ends[edges, 1]]))
    return replace(puzzle, curves=puzzle.curves.replaced(edges, Curves.regular(chords[:, None])))


def laid_between(curves: Curves, tips: Floats) -> Curves:
    """Each chain turned and scaled to run exactly from one of its (n, 2, 2) tips to the other."""
    old, new = curves.stops - curves.starts, tips[:, 1] - tips[:, 0]
    heading = turned(new, old * [1, -1]) / np.maximum(dot(old, old), 1e-12)[:, None]
    owner = ragged.owners(curves.offsets)
    cubics = snap(turned(curves.cubics - curves.starts[owner, None], heading[owner, None]) + tips[owner, :1])
    cubics[curves.offsets[:-1], 0], cubics[curves.offsets[1:] - 1, 3] = tips[:, 0], tips[:, 1]
    return Curves(cubics, curves.offsets)


def _directed(chain: Floats, dart: int) -> Floats:
    return chain[::-1, ::-1] if dart & 1 else chain


def _slid(one: Floats, other: Floats, target: Floats) -> list[Floats]:
    """Two chains that leave one node, divided instead at their point nearest `target`."""
    whole = np.concatenate([one[::-1, ::-1], other])
    track = Curves.of([whole])
    chord = whole[-1, 3] - whole[0, 0]
    if np.abs(cross(whole - whole[0, 0], chord)).max() < 3 * RESOLUTION * length(chord):
        node = snap(whole[0, 0] + chord * np.clip(dot(target - whole[0, 0], chord) / dot(chord, chord), 0.02, 0.98))
        ways = [lines(node, end)[None] for end in (whole[0, 0], whole[-1, 3])]
    else:
        # Coarse steps, so that no crumb of a cubic is left beside the node.
        steps = np.ceil(100 * track.cubic_lengths() / track.lengths()).astype(np.int64)
        step = 1 + int(length(track.flatten(steps).points[1:-1] - target).argmin())
        offsets = ragged.offsets_of(steps)
        cubic = int(np.searchsorted(offsets, step, side="right")) - 1
        before, after = whole[:cubic], whole[cubic:]
        if t := (step - offsets[cubic]) / steps[cubic]:
            head, tail = split(whole[cubic], float(t))
            before, after = np.concatenate([before, head[None]]), np.concatenate([tail[None], after[1:]])
        ways = [before[::-1, ::-1], after]
    ways = [snap(way) for way in ways]
    ways[0][-1, 3], ways[1][-1, 3] = whole[0, 0], whole[-1, 3]
    return ways


def conflicts(puzzle: Puzzle, width: float, changed: Bools) -> Ints:
    """(n, 2) cuts that cross, or make a wall under `width` mm, in the pieces at the `changed` cuts."""
    pairs = [np.empty((0, 2), dtype=np.int64)]
    if changed.any():
        for _, _, part in chunks(puzzle.select(np.flatnonzero(pieces_at(puzzle, changed)))):
            edges, cuts = np.searchsorted(puzzle.edge_key, part.edge_key), part.flatten_cuts()
            broken = part.walk(cuts)[0].areas() <= 0
            broken[vanishing(part, cuts, width)] = True
            # Callers ask with a margin, which must not make a spike look shorter than the proof will find it.
            pinches = find_pinches(part, cuts, width, 0.85 * width)
            pairs += [edges[pinches.edges], edges[edges_of(part, broken), None].repeat(2, 1)]
    return np.concatenate(pairs)


def faults(puzzle: Puzzle, width: float, changed: Bools) -> Bools:
    """The cuts that are in any of the `conflicts`."""
    return np.bincount(conflicts(puzzle, width, changed).ravel(), minlength=len(changed)) > 0


def without_faults(puzzle: Puzzle, before: Curves, changed: Bools, width: float) -> tuple[Puzzle, Bools]:
    """With any of the `changed` cuts that is at fault as it was `before`; and the changes that are left."""
    suspect = changed
    while (suspect := changed & faults(puzzle, width, suspect)).any():
        edges, changed = np.flatnonzero(suspect), changed & ~suspect
        puzzle = replace(puzzle, curves=puzzle.curves.replaced(edges, before.take(edges)))
    return puzzle, changed


def distortions(before: Puzzle, after: Puzzle, width: float, changed: Bools) -> Bools:
    """The `faults` of moving a tiling's junctions, with the cuts that it crushes or that bound a shrunken piece."""
    old, new = (puzzle.curves.stops - puzzle.curves.starts for puzzle in (before, after))
    small = areas(after) < np.minimum(0.98 * areas(before), 0.55 * usual_area(before))
    return faults(after, width, changed) | (dot(old, new) < 0.4 * dot(old, old)) | edges_of(after, small)


def fitted(shape: Floats, points: Floats) -> Floats:
    """The (..., n, 2) shape turned and shifted to lie as near these points as it can."""
    middle = points.mean(axis=-2, keepdims=True)
    shape, points = shape - shape.mean(axis=-2, keepdims=True), points - middle
    heading = unit(np.stack([dot(shape, points).sum(axis=-1), cross(shape, points).sum(axis=-1)], axis=-1))
    return np.asarray(middle + turned(shape, heading[..., None, :]))


def look_alikes(draft: Draft, tolerance: float, among: Bools | None = None) -> Ints:
    """(n, 2) pairs of joints that fit each other, or nearly, leaving out deliberate copies."""
    puzzle = draft.puzzle
    own = draft.original == np.arange(len(draft.original))
    joints = puzzle.joints[(own if among is None else own & among)[puzzle.joints]]
    pairs = [np.empty((0, 2), dtype=np.int64)]
    if len(joints):
        curves = puzzle.curves.take(joints)
        shapes = Shapes.of(curves, float(length(curves.stops - curves.starts).mean()), tolerance / 25)
        pairs += [joints[np.stack([i, j], axis=1)] for i, j, _ in matches(shapes, shapes, 1.08 * tolerance)]
    return np.concatenate(pairs)


def deviations(curves: Curves) -> Floats:
    """How far each chain strays from its chord, mm."""
    points = aligned(curves).flatten(np.full(len(curves.cubics), 8))
    return ragged.reduce(np.maximum, np.abs(points.points[:, 1]), points.offsets)
