"""From a web to a Puzzle without tabs, with the rims cut into arcs where the spokes land."""

from dataclasses import replace

import numpy as np

from jigsaw.cut.carve.rims import Rim, divided
from jigsaw.cut.carve.web import Web
from jigsaw.cut.moving import laid_between
from jigsaw.geometry import ragged
from jigsaw.geometry.curves import RESOLUTION, Curves, lines, snap
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.geometry.vectors import dot, length, unit
from jigsaw.puzzle import ORDINARY, OUTSIDE, VOID, WHIMSY, Puzzle
from jigsaw.trace import trace, without

_SHORTEST_CUBIC = 0.02  # of a cell


def draw(web: Web, headings: Floats) -> Puzzle | None:
    """The puzzle's first cuts are the web's, in order, and then come the arcs of the rims and their inner cuts.

    None if the cuts are so tangled that they do not enclose the web's pieces.
    """
    rims = web.rims
    inner = (web.degree > 0) & (web.place < 0)
    renamed, count = np.cumsum(inner) - 1, int(inner.sum())
    arcs, arc_ends, corner_nodes = [], [], []
    bounds = np.searchsorted(web.landings, rims.offsets)
    for ring, rim in enumerate(rims.each):
        mine = slice(bounds[ring], bounds[ring + 1])
        landings = _tidied(rims.parameters(ring, web.landings[mine]), rim.cubics, rims.cell)
        corners = _tidied(rims.corners[ring], rim.cubics, rims.cell)
        marks = np.union1d(landings, corners)
        corner_nodes.append(count + np.searchsorted(marks, corners))
        renamed[web.anchors[mine]] = count + np.searchsorted(marks, landings)
        parts = divided(rim.cubics, marks if len(marks) else np.zeros(1))
        arcs.append(_with_lines_joined(Curves(snap(parts.cubics), parts.offsets)))
        stops = count + np.arange(len(parts))
        arc_ends.append(np.stack([stops, np.roll(stops, -1)], axis=1))
        count += len(parts)

    nodes = np.concatenate([snap(web.nodes[inner]), *(arc.starts for arc in arcs)])
    ends = renamed[web.ends]
    kept = np.flatnonzero((nodes[ends] == web.origin.tips[web.source]).all(axis=(1, 2)))
    joints = arcs_between(nodes[ends], headings.reshape(-1, 2, 2)).replaced(
        kept, web.origin.curves.take(web.source[kept])
    )
    first = len(ends) + ragged.offsets_of([len(part) for part in arc_ends])[:-1]
    all_ends, is_whimsy = np.concatenate([ends, *arc_ends]), np.array([rim.beyond is None for rim in rims.each])
    outlines = len(ends) + np.flatnonzero(is_whimsy.repeat([len(part) for part in arc_ends]))
    chains, first_inner = [joints, *arcs], len(all_ends)
    for rim, own in zip(rims.each, corner_nodes, strict=True):
        if len(rim.inner):
            nodes, inner_ends = _with_inner_nodes(nodes, rim, own)
            all_ends = np.concatenate([all_ends, inner_ends])
            chains.append(laid_between(rim.inner, nodes[inner_ends]))
    puzzle = trace(rims.size, nodes, all_ends, Curves.concatenate(chains))

    if not _has_the_same_pieces(web, puzzle.sides[: len(ends)], puzzle.sides[first, 1]):
        return None
    if (puzzle.sides[outlines] < 0).any():
        return None
    whimsies = np.append(puzzle.sides[outlines, 1], puzzle.sides[first_inner:])
    puzzle = replace(puzzle, role=np.where(ragged.marked(len(puzzle), whimsies), WHIMSY, ORDINARY))
    for beyond in (OUTSIDE, VOID):
        empty = np.isin(puzzle.piece_id, puzzle.sides[first[[rim.beyond == beyond for rim in rims.each]], 1])
        if empty.any():
            cuts, puzzle = len(puzzle.ends), without(puzzle, empty, beyond)
            if len(puzzle.ends) != cuts:
                return None
    return puzzle


def _with_inner_nodes(nodes: Floats, rim: Rim, corner_nodes: Ints) -> tuple[Floats, Ints]:
    """Return the nodes and any junctions within a whimsy after them, and the (n, 2) nodes of its inner cuts."""
    tips = np.stack([rim.inner.starts, rim.inner.stops], axis=1) @ [1, 1j]
    within = np.setdiff1d(tips, rim.corners @ [1, 1j])
    numbers = np.append(corner_nodes, len(nodes) + np.arange(len(within)))
    ends = numbers[(tips[..., None] == np.append(rim.corners @ [1, 1j], within)).argmax(axis=2)]
    return np.concatenate([nodes, np.stack([within.real, within.imag], axis=1)]), ends


def _has_the_same_pieces(web: Web, traced: Ints, beyond_rims: Ints) -> bool:
    """Whether the pieces that were `traced` on the sides of the web's cuts match the web's own, one for one."""
    partner = np.zeros(web.count, dtype=np.int64)
    partner[web.sides] = traced
    is_consistent = np.array_equal(partner[web.sides], traced) and len(ragged.distinct(partner)) == web.count
    return is_consistent and not np.isin(partner, np.append(beyond_rims, OUTSIDE)).any()


def _tidied(parameters: Floats, cubics: Floats, cell: float) -> Floats:
    """Return the parameters, each moved to the end of its cubic if it would leave only a speck of it."""
    size = length(cubics[:, 3] - cubics[:, 0])[parameters.astype(np.int64) % len(cubics)]
    near = np.abs(parameters - np.rint(parameters)) * size < _SHORTEST_CUBIC * cell
    return np.where(near, np.rint(parameters), parameters) % len(cubics)


def _with_lines_joined(arcs: Curves) -> Curves:
    """Return the arcs with each level or upright row of lines made one line. Junctions that moved leave such rows."""
    chord = arcs.stops - arcs.starts
    is_level = ragged.reduce(np.logical_and, arcs.straight, arcs.offsets) & (np.abs(chord).min(axis=1) < RESOLUTION / 2)
    rows = np.flatnonzero(is_level & (arcs.counts > 1) & (arcs.lengths() < 1.001 * length(chord)))
    return arcs.replaced(rows, Curves.regular(snap(lines(arcs.starts[rows], arcs.stops[rows]))[:, None]))


def arcs_between(tips: Floats, headings: Floats) -> Curves:
    """One cubic between each pair of tips, which leaves them with these headings and is as near a circle as can be."""
    chord = tips[:, ::-1] - tips
    handle = length(chord) / (1.5 + 1.5 * dot(unit(chord), headings).clip(min=0))
    controls = snap(tips + handle[..., None] * headings)
    return Curves.regular(np.stack([tips[:, 0], controls[:, 0], controls[:, 1], tips[:, 1]], axis=1)[:, None])
