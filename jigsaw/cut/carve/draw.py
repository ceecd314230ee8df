"""From a web to an untabbed Puzzle, with the rims cut into arcs where the spokes land."""

from dataclasses import dataclass, replace

import numpy as np

from jigsaw.cut.carve.rims import divided
from jigsaw.cut.carve.web import Web
from jigsaw.geometry import ragged
from jigsaw.geometry.curves import Curves, snap
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.geometry.vectors import dot, length, unit
from jigsaw.puzzle import OPEN, ORDINARY, OUTSIDE, PLAIN, VOID, WHIMSY, Puzzle
from jigsaw.trace import trace, without

_SHORTEST_CUBIC = 0.02  # of a cell


@dataclass(frozen=True, eq=False)
class Draft:
    """The puzzle's first cuts are the web's, in order, and the rest are arcs of the rims."""

    puzzle: Puzzle
    ring: Ints  # of each cut, or -1
    node: Ints  # the web's node for each of the puzzle's, or -1


def draw(web: Web, headings: Floats) -> Draft | None:
    """None if the cuts are so tangled that they do not enclose the web's pieces."""
    rims = web.rims
    used = np.flatnonzero(web.degree)
    renamed = np.cumsum(web.degree > 0) - 1
    nodes, ends, arcs = [snap(web.nodes[used])], [renamed[web.ends]], []
    anchors = renamed[web.anchors]
    bounds = np.searchsorted(web.landings, rims.offsets)
    count = len(used)
    for ring, rim in enumerate(rims.each):
        mine = slice(bounds[ring], bounds[ring + 1])
        landings = _tidied(rims.parameters(ring, web.landings[mine]), rim.cubics, rims.cell)
        corners = np.setdiff1d(_tidied(rims.corners[ring], rim.cubics, rims.cell), landings)
        marks = np.append(landings, corners) if len(landings) + len(corners) else np.zeros(1)
        order = np.argsort(marks, kind="stable")
        if not np.diff(marks[order]).all():
            return None
        parts = divided(rim.cubics, marks[order])
        arcs.append(Curves(snap(parts.cubics), parts.offsets))
        starts = arcs[-1].starts[np.argsort(order)]
        nodes[0][anchors[mine]] = starts[: len(landings)]
        nodes.append(starts[len(landings) :])
        stops = np.append(anchors[mine], count + np.arange(len(nodes[-1])))[order]
        ends.append(np.stack([stops, np.roll(stops, -1)], axis=1))
        count += len(nodes[-1])

    points = np.concatenate(nodes)
    curves = Curves.concatenate([_curves(points[ends[0]], headings.reshape(-1, 2, 2)), *arcs])
    puzzle = trace(rims.size, points, np.concatenate(ends), curves)
    if len(puzzle) != web.count + len(rims.each) - 1:
        return None
    ring_of_cut = np.repeat(np.arange(len(ends)) - 1, [len(part) for part in ends])
    first = ragged.offsets_of([len(part) for part in ends])[1:-1]
    role = np.full(len(puzzle), ORDINARY)
    role[puzzle.sides[first[[rim.beyond is None for rim in rims.each]], 1]] = WHIMSY
    puzzle = replace(puzzle, role=role, edge_style=np.where(ring_of_cut < 0, OPEN, PLAIN))
    for beyond in (OUTSIDE, VOID):
        empty = np.isin(puzzle.piece_id, puzzle.sides[first[[rim.beyond == beyond for rim in rims.each]], 1])
        puzzle = without(puzzle, empty, beyond) if empty.any() else puzzle
    if len(puzzle.ends) != len(ring_of_cut):
        return None
    return Draft(puzzle, ring_of_cut, np.append(used, np.full(count - len(used), -1)))


def _tidied(parameters: Floats, cubics: Floats, cell: float) -> Floats:
    """Moved to the end of their cubic where they would leave only a speck of it."""
    size = length(cubics[:, 3] - cubics[:, 0])[parameters.astype(np.int64) % len(cubics)]
    near = np.abs(parameters - np.rint(parameters)) * size < _SHORTEST_CUBIC * cell
    return np.where(near, np.rint(parameters), parameters) % len(cubics)


def _curves(tips: Floats, headings: Floats) -> Curves:
    """One cubic a cut, with the handles of a circular arc."""
    chord = tips[:, ::-1] - tips
    handle = length(chord) / (1.5 + 1.5 * dot(unit(chord), headings).clip(min=0))
    controls = snap(tips + handle[..., None] * headings)
    return Curves.regular(np.stack([tips[:, 0], controls[:, 0], controls[:, 1], tips[:, 1]], axis=1)[:, None])
