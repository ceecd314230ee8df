"""Regions that a cut file encloses but that are no pieces: specks, frames, holes and marks.

Each function takes every enclosed region as a `Puzzle`, and picks some of its regions or cuts.
"""

from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from jigsaw.geometry import ragged
from jigsaw.geometry.outlines import Outlines
from jigsaw.geometry.polylines import bends
from jigsaw.geometry.ragged import Bools, Floats
from jigsaw.inputs.rebuild.choose import BORDER, CUTS, UNNAMED, VOIDS
from jigsaw.inputs.rebuild.segments import pairs_within
from jigsaw.puzzle import OUTSIDE, Puzzle

_SPECK_LENGTH, _SPECK_WIDTH = 1 / 12, 1 / 40  # in cells
# Of the area of a usual piece. A larger loop, or one of a more elaborate shape, is an inlaid piece.
_LARGEST_HOLE, _LARGEST_CORNERED_HOLE = 0.1, 0.04
_SMALLEST_PIECE_MM = 8  # a shaped loop that is longer than this can be picked up, so it is a piece
_CONVEX = 0.98  # the share of its convex hull that a convex shape fills, allowing for flattening
_ROUND_TURN = 0.7  # radians; a convex loop with no sharper turn is a circle or a slot
_FULL_SHEET = 0.2  # loose pieces cover at least this share of their sheet; a plate's openings seldom do


def longest_sides(regions: Puzzle, chosen: Bools) -> Bools:
    """Return, among the cuts, the longest side of each chosen region. Without it, the region joins a neighbor."""
    lengths, offsets = regions.curves.lengths()[regions.darts >> 1], regions.dart_offsets
    longest = np.lexsort((lengths, ragged.owners(offsets)))[offsets[1:][chosen] - 1]
    cuts = np.zeros(len(regions.ends), dtype=bool)
    cuts[regions.darts[longest] >> 1] = True
    return cuts


def are_slivers(regions: Puzzle, width: float) -> Bools:
    """Whether each region's mean width, which is twice its area over its perimeter, is under `width`."""
    return 2 * regions.flatten(width / 10).areas() < width * _perimeters(regions)


def find_specks(regions: Puzzle, cell: float, drawn_junctions: Floats) -> Bools:
    """Find the tiny regions that a slip of the pen leaves: a loop in one line, or a hook where a line ends.

    A tiny region between two lines far from any of the `drawn_junctions` is a true crossing, and is not among them.
    """
    tiny = _perimeters(regions) < 2 * _SPECK_LENGTH * cell
    if not tiny.any():
        return tiny
    at_junction = np.zeros(len(regions.nodes), dtype=bool)
    at_junction[pairs_within(regions.nodes, drawn_junctions, _SPECK_WIDTH * cell)[0]] = True
    is_hook = ragged.reduce(np.logical_or, at_junction[regions.ends.ravel()[regions.darts]], regions.dart_offsets)
    # A loop that touches nothing is a hole or a mark.
    is_loop = (np.diff(regions.dart_offsets) == 1) & ~_are_free_loops(regions)
    return np.asarray(tiny & (is_loop | is_hook) & are_slivers(regions, _SPECK_WIDTH * cell))


def find_frames(regions: Puzzle, cell: float) -> Bools:
    """Find the pages, sheets and trays: regions with only the outside around them, and a puzzle inside them."""
    frames = np.zeros(len(regions), dtype=bool)
    for region in np.flatnonzero(_stand_alone(regions) & (np.diff(regions.piece_offsets) > 1)).tolist():
        part = regions.select(np.array([region]))
        inner = part.across >= 0
        roles = part.edge_key[part.darts >> 1]
        is_named_board = (roles[~inner] == BORDER).all() and (roles[inner] != UNNAMED).all()
        if is_named_board or (roles[inner] == VOIDS).all():
            continue
        rings = _ring_polygons(part, cell)
        outline, openings = rings[0], rings[1:]
        neighbors = np.split(part.across, part.ring_offsets[1:-1])[1:]
        is_divided = np.array([len(set(across.tolist())) > 1 for across in neighbors])
        holds_puzzle = (is_divided & _are_longer(openings, _SMALLEST_PIECE_MM)).any()
        frames[region] = holds_puzzle or _is_sheet(outline, openings)
    return frames


def _is_sheet(outline: shapely.Polygon, openings: NDArray[Any]) -> bool:
    """Whether the openings in a region are loose pieces, rather than the holes of a plate or the eyes of a piece."""
    shaped = openings[~_are_round(openings) & _are_longer(openings, _SMALLEST_PIECE_MM)]
    if len(shaped) < 2 or not _are_convex(outline):
        return False
    return bool(np.count_nonzero(~_are_convex(shaped)) > 1 or shapely.area(shaped).sum() > _FULL_SHEET * outline.area)


def find_holes(regions: Puzzle, cell: float) -> tuple[Bools, Bools]:
    """Return the regions inside small holes in a piece, and those inside small marks that lie beside the puzzle."""
    is_hole = ragged.ranks(regions.piece_offsets) > 0
    is_mark = np.zeros_like(is_hole)
    is_mark[regions.piece_offsets[:-1]] = _stand_alone(regions)
    # In a file that names its border and its cuts, as ours do, a loop of those layers is what they say.
    roles = regions.edge_key[regions.darts >> 1]
    is_named = ragged.reduce(np.logical_and, np.isin(roles, (CUTS, BORDER)), regions.ring_offsets) & (BORDER in roles)
    is_empty = ragged.reduce(np.logical_and, regions.across < 0, regions.ring_offsets)
    candidates = np.flatnonzero(((is_hole & ~is_empty) | is_mark) & ~is_named)
    found = np.zeros((2, len(regions)), dtype=bool)
    if len(candidates):
        rings = _ring_polygons(regions, cell)
        loops, pieces = rings[candidates], rings[regions.piece_offsets[:-1]]
        areas = shapely.area(pieces)
        joined = areas[~_are_free_loops(regions)]
        usual = np.median(joined) if len(joined) else usual_area(areas)
        hosts = np.where(is_hole[candidates], areas[ragged.owners(regions.piece_offsets)[candidates]], np.inf)
        share = shapely.area(loops) / np.minimum(usual, hosts)
        is_convex, is_round = _are_convex(loops), _are_round(loops)
        is_small = (share < _LARGEST_HOLE) & (is_round | ~_are_longer(loops, _SMALLEST_PIECE_MM))
        is_small |= (share < _LARGEST_CORNERED_HOLE) & is_convex
        # One outline with plain openings of any size in it is a plate, unless there is more inside them.
        is_nested = np.count_nonzero(np.diff(regions.piece_offsets) > 1) > 1
        is_plain = (is_convex if np.count_nonzero(is_hole) > 1 else is_round) | is_small
        if np.count_nonzero(is_mark) == 1 and not (len(joined) or is_nested) and is_plain[is_hole[candidates]].all():
            is_small = is_hole[candidates]
        loop, region = shapely.STRtree(pieces).query(loops[is_small], predicate="covers")
        found[is_mark[candidates[is_small]][loop].astype(int), region] = True
    return found[0] & ~found[1], found[1]


def usual_area(areas: Floats) -> float:
    """The area of the region that half of all the area is in smaller ones than. Many scraps do not lower it."""
    ordered = np.sort(areas)
    return float(ordered[np.searchsorted(np.cumsum(ordered), ordered.sum() / 2)])


def _perimeters(regions: Puzzle) -> Floats:
    return ragged.reduce(np.add, regions.curves.lengths()[regions.darts >> 1], regions.dart_offsets)


def _stand_alone(regions: Puzzle) -> Bools:
    """Whether each region has only the outside along its outer ring."""
    return np.asarray(
        ragged.reduce(np.logical_and, regions.across == OUTSIDE, regions.ring_offsets)[regions.piece_offsets[:-1]]
    )


def _are_free_loops(regions: Puzzle) -> Bools:
    """Whether each region's outer ring meets no other line."""
    is_passed = regions.degrees()[regions.ends.ravel()[regions.darts]] == 2
    return np.asarray(ragged.reduce(np.logical_and, is_passed, regions.ring_offsets)[regions.piece_offsets[:-1]])


def _ring_polygons(regions: Puzzle, cell: float) -> NDArray[Any]:
    """Return what each ring encloses, whether it is an outer ring or a hole."""
    flat = regions.flatten(cell / 4000)
    return Outlines(flat.points, flat.ring_offsets, np.arange(len(flat.ring_offsets))).to_shapely()


def _are_longer(polygons: NDArray[Any], length: float) -> Bools:
    return np.asarray(2 * shapely.minimum_bounding_radius(polygons) > length)


def _are_convex(polygons: Any) -> Bools:
    return np.asarray(shapely.area(polygons) > _CONVEX * shapely.area(shapely.convex_hull(polygons)))


def _are_round(polygons: NDArray[Any]) -> Bools:
    result = _are_convex(polygons)
    outlines = shapely.simplify(polygons[result], np.sqrt(shapely.area(polygons[result])) / 500)
    result[result.copy()] = [np.abs(bends(shapely.get_coordinates(ring)[:-1])).max() < _ROUND_TURN for ring in outlines]
    return result
