"""The pieces that a network of segments encloses."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from edgecheck.words import plural
from jigsaw.errors import JigsawError
from jigsaw.geometry import ragged
from jigsaw.geometry.cubics import point_at
from jigsaw.geometry.graphs import components
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.inputs.rebuild import extras
from jigsaw.inputs.rebuild.choose import BORDER, VOIDS
from jigsaw.inputs.rebuild.corners import find_corners
from jigsaw.inputs.rebuild.ends import HOOK_REACH, chain_segments, prune_dead_ends
from jigsaw.inputs.rebuild.hooks import straighten_hooks
from jigsaw.inputs.rebuild.segments import Segments, pairs_within
from jigsaw.puzzle import OUTSIDE, VOID, Puzzle
from jigsaw.trace import loop_curves, trace, without

_HOOK_RETRIES = (2, 4, 8)  # while a region is missing, hooks are looked for this many times further out


class NoPuzzleError(JigsawError):
    """These lines hold no puzzle, though others of the same drawing may."""


@dataclass(frozen=True, eq=False)
class Enclosed:
    puzzle: Puzzle  # in the file's coordinates, with no corners yet
    segments: Segments  # all that bound a piece, a void or a hole
    strays: Floats  # cubics that part no two pieces
    holes: int  # the regions that were found to be holes by their size alone
    notes: tuple[str, ...]


def find_pieces(segments: Segments, cell: float, tolerance: float, sliver: float, drawn_junctions: Floats) -> Enclosed:
    """Trace the regions, dropping lines until each one that is left parts two of them.

    Regions under `sliver` mm wide lie between two copies of one line, and are closed up.
    """
    strays: list[Floats] = [np.empty((0, 4, 2))]
    speck_sizes: list[float] = []
    has_frame = False
    hook_radii = [factor * HOOK_REACH * tolerance for factor in _HOOK_RETRIES]
    segments = straighten_hooks(segments, HOOK_REACH * tolerance)
    while True:
        segments, dead_ends = prune_dead_ends(segments)
        if not len(segments):
            raise NoPuzzleError("holds no puzzle: its lines enclose nothing")
        regions, segment_of_cubic = _trace_regions(segments)
        if hook_radii and not _has_every_region(regions):
            strays.append(dead_ends)
            segments = straighten_hooks(segments, hook_radii.pop(0))
            continue
        dropped = regions.sides[:, 0] == regions.sides[:, 1]
        strays += [dead_ends, regions.curves.take(np.flatnonzero(dropped)).cubics]
        if sliver and not dropped.any():
            dropped = extras.longest_sides(regions, extras.are_slivers(regions, sliver))
        if not dropped.any() and (specks := extras.find_specks(regions, cell, drawn_junctions)).any():
            low, high = regions.select(np.flatnonzero(specks)).flatten().bounds()
            speck_sizes += (high - low).max(axis=1).tolist()
            dropped = extras.longest_sides(regions, specks)
        if not dropped.any() and (frames := extras.find_frames(regions, cell)).any():
            has_frame = True
            dropped = (regions.sides.min(axis=1) < 0) & frames[regions.sides.max(axis=1)]
        if not dropped.any():
            break
        segments = segments.take(np.sort(segment_of_cubic[~np.repeat(dropped, regions.curves.counts)]))

    puzzle, holes, marks = _without_empty_regions(regions, cell)
    notes = []
    if speck_sizes:
        notes.append(f"ignored {plural(len(speck_sizes), 'tiny loop')}, up to {max(speck_sizes):.1f} mm across")
    if has_frame:
        notes.append("ignored a frame or sheet around the pieces")
    if holes:
        notes.append(f"read {plural(holes, 'small loop')} inside a piece as holes, not as pieces")
    if marks:
        notes.append(f"ignored {plural(marks, 'small loop')} beside the puzzle")
    return Enclosed(puzzle, segments, np.concatenate(strays), holes, tuple(notes))


def _has_every_region(regions: Puzzle) -> bool:
    """Whether Euler's formula holds. It fails if the lines at some junction were taken in the wrong order."""
    parts = len(ragged.distinct(components(len(regions.nodes), regions.ends)))
    return len(regions) >= len(regions.ends) - len(regions.nodes) + parts


def add_corners(pieces: Enclosed, cell: float, widest_radius: float) -> Puzzle:
    """Return the puzzle with a node at each corner of its outline. `widest_radius` is a round corner's, in mm."""
    puzzle, segments = pieces.puzzle, pieces.segments
    chains = loop_curves(puzzle, puzzle.darts[puzzle.across == OUTSIDE])
    outlines = np.split(chains.cubics, chains.offsets[1:-1])
    places = [find_corners(outline, cell, widest_radius) for outline in outlines]
    hosts = np.concatenate([outline[at.astype(np.int64)] for outline, at in zip(outlines, places, strict=True)])
    if not len(hosts):
        return puzzle
    t = np.concatenate(places) % 1
    corners = np.where(t[:, None] > 0, point_at(hosts, t), hosts[:, 0])
    # A corner inside a cubic splits the segment that has the same middle, which may run the other way.
    inner = np.flatnonzero(t > 0)
    found, segment = pairs_within(point_at(hosts[inner], 0.5), point_at(segments.cubics, 0.5), 1e-7)
    found = inner[found]
    forward = (segments.cubics[segment, 0] == hosts[found, 0]).all(axis=1)
    segments = segments.split(segment, np.where(forward, t[found], 1 - t[found]), corners[found])
    is_corner = np.zeros(len(segments.degrees), dtype=bool)
    is_corner[pairs_within(corners, segments.vertices, 0)[1]] = True
    return _without_empty_regions(_trace_regions(segments, is_corner)[0], cell)[0]


def _trace_regions(segments: Segments, stops: Bools | None = None) -> tuple[Puzzle, Ints]:
    """Return every enclosed region, and the segment that each of its cubics is. A cut's `edge_key` is its role."""
    chains = chain_segments(segments, stops)
    used, ends = np.unique(chains.ends, return_inverse=True)
    puzzle = trace((0, 0), segments.vertices[used], ends.reshape(-1, 2), chains.curves)
    return replace(puzzle, edge_key=segments.role[chains.segment[chains.curves.offsets[:-1]]]), chains.segment


def _inside_rims(regions: Puzzle) -> Bools:
    """Whether each region is empty by its layers: it has only rims, and a piece beyond them. An island is not."""
    is_rim = np.isin(regions.edge_key[regions.darts >> 1], (VOIDS, BORDER)) & (regions.across >= 0)
    undecided = ragged.reduce(np.logical_and, is_rim, regions.dart_offsets)
    empty, last, is_empty = np.zeros_like(undecided), ~undecided, True
    while last.any() and undecided.any():
        last = undecided & ragged.reduce(np.logical_or, last[regions.across] & is_rim, regions.dart_offsets)
        empty[last], undecided[last], is_empty = is_empty, False, not is_empty
    return empty


def _without_empty_regions(regions: Puzzle, cell: float) -> tuple[Puzzle, int, int]:
    """Remove the regions that their layers or their size show to be empty. Also counts the holes and the marks."""
    empty = _inside_rims(regions)
    is_void = ragged.reduce(np.logical_or, regions.edge_key[regions.darts >> 1] == VOIDS, regions.dart_offsets) & empty
    if is_void.any():
        regions = without(regions, is_void, VOID)
    if (empty := empty[~is_void]).any():
        regions = without(regions, empty, OUTSIDE)
    holes, marks = extras.find_holes(regions, cell)
    if marks.any():
        regions = without(regions, marks, OUTSIDE)
    if holes.any():
        regions = without(regions, holes[~marks], VOID)
    return replace(regions, edge_key=np.arange(len(regions.ends))), int(holes.sum()), int(marks.sum())
