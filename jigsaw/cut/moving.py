"""Move the junctions of a puzzle, and tell what that harms."""

from dataclasses import replace

import numpy as np

from jigsaw.cut.layout import Layout, ordinary_joints
from jigsaw.geometry import ragged
from jigsaw.geometry.chance import Dice
from jigsaw.geometry.curves import RESOLUTION, Curves, lines, snap, split
from jigsaw.geometry.ragged import Bools, Floats, Ints, marked
from jigsaw.geometry.vectors import cross, dot, length, turned, unit
from jigsaw.puzzle import ORDINARY, Puzzle
from jigsaw.verify.walls import thin_pairs

_GENTLE = 0.8
"""The cosine of the most that the rim may turn along a side, or at a junction, where junctions slide."""

_SMALLEST = 0.55
"""Of the usual area: a piece that shrinks under this is distorted."""


def nodes_of(puzzle: Puzzle, cuts: Bools) -> Bools:
    return marked(len(puzzle.nodes), puzzle.ends[cuts].ravel())


def meeting(puzzle: Puzzle, cuts: Bools) -> Bools:
    """Return these cuts, and those that share a node with one."""
    return np.asarray(nodes_of(puzzle, cuts)[puzzle.ends].any(axis=1))


def settled_cuts(layout: Layout) -> Bools:
    """The cuts that may not be bent: pinned ones, the rim, and the outlines of whimsies and voids."""
    return layout.pinned | ~ordinary_joints(layout.base)


def pinned_nodes(layout: Layout) -> Bools:
    """The nodes that may not move. A junction may slide along a smooth stretch of the rim."""
    pinned = nodes_of(layout.base, settled_cuts(layout))
    pinned[sliders(layout.base)[0]] = False
    return pinned | nodes_of(layout.base, layout.pinned)


def usual_area(puzzle: Puzzle) -> float:
    """Return the area of an ordinary piece: the mean or the median, whichever is more."""
    ordinary = puzzle.areas()[puzzle.role == ORDINARY]
    return float(max(ordinary.mean(), np.sort(ordinary)[len(ordinary) // 2])) if len(ordinary) else 0.0


def jiggled(layout: Layout, distance: float, seed: int) -> Layout:
    """Return the layout with each junction that may move shifted by up to `distance` mm along x and y."""
    base = layout.base
    dice = Dice(seed, np.arange(len(base.nodes)))
    shifts = distance * np.stack([dice.signed("x"), dice.signed("y")], axis=1)
    return layout.reshaped(moved(base, base.nodes + shifts * ~pinned_nodes(layout)[:, None]))


def sliders(puzzle: Puzzle) -> tuple[Ints, Ints]:
    """The junctions on smooth stretches of the rim, and the two darts that leave each along it."""
    rim = puzzle.rim
    curves, tail = puzzle.curves.take(rim), puzzle.ends.ravel()
    chord = length(curves.stops - curves.starts)
    heading = np.zeros((len(puzzle.ends), 2, 2))
    heading[rim] = curves.end_headings()
    gentle = rim[(curves.lengths() < 1.03 * chord) & (-dot(heading[rim, 0], heading[rim, 1]) > _GENTLE / 2)]
    darts = np.concatenate([2 * gentle, 2 * gentle + 1])
    darts = darts[np.argsort(tail[darts], kind="stable")]
    first = np.flatnonzero(tail[darts[:-1]] == tail[darts[1:]])
    pairs = np.stack([darts[first], darts[first + 1]], axis=1)
    ways = heading.reshape(-1, 2)[pairs]
    kept = (np.bincount(tail)[tail[pairs[:, 0]]] == 3) & (-dot(ways[:, 0], ways[:, 1]) > _GENTLE)
    on_whimsy = nodes_of(puzzle, puzzle.cuts_of(puzzle.role != ORDINARY))
    pairs = pairs[kept & ~on_whimsy[tail[pairs[:, 0]]]]
    return tail[pairs[:, 0]], pairs


def moved(puzzle: Puzzle, targets: Floats) -> Puzzle:
    """Return the puzzle with its nodes at `targets`, or slid along the rim. Joints turn and stretch to follow."""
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


def unbent(puzzle: Puzzle, cuts: Ints) -> Puzzle:
    """Return the puzzle with these cuts straight."""
    chords = snap(lines(puzzle.nodes[puzzle.ends[cuts, 0]], puzzle.nodes[puzzle.ends[cuts, 1]]))
    return puzzle.with_cuts(cuts, Curves.regular(chords[:, None]))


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


def too_close(puzzle: Puzzle, width: float, changed: Bools) -> Bools:
    """The cuts that may cross or make a wall under `width` mm, in the pieces at the `changed` cuts."""
    return marked(len(changed), thin_pairs(puzzle, np.flatnonzero(puzzle.pieces_at(changed)), width).ravel())


def distortions(before: Puzzle, after: Puzzle, width: float, changed: Bools) -> Bools:
    """The cuts that moving the junctions has brought too close, crushed, or left around a shrunken piece."""
    old, new = (puzzle.curves.stops - puzzle.curves.starts for puzzle in (before, after))
    small = after.areas() < np.minimum(0.98 * before.areas(), _SMALLEST * usual_area(before))
    return too_close(after, width, changed) | (dot(old, new) < 0.4 * dot(old, old)) | after.cuts_of(small)


def fitted(shape: Floats, points: Floats) -> Floats:
    """The (..., n, 2) shape turned and shifted to lie as near these points as it can."""
    middle = points.mean(axis=-2, keepdims=True)
    shape, points = shape - shape.mean(axis=-2, keepdims=True), points - middle
    heading = unit(np.stack([dot(shape, points).sum(axis=-1), cross(shape, points).sum(axis=-1)], axis=-1))
    return np.asarray(middle + turned(shape, heading[..., None, :]))
