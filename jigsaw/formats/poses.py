"""Where pieces lie in a scene that is not assembled: spread apart, or scattered around the empty board."""

from __future__ import annotations

import itertools
from dataclasses import dataclass

import numpy as np

from jigsaw.formats.job import Job, Stream, Writer
from jigsaw.geometry import ragged
from jigsaw.geometry.chance import Dice
from jigsaw.geometry.outlines import Outlines
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.puzzle import Puzzle

_CLEARANCE = 0.08  # of a cell
_SPREAD = (1.2, 2.2)
_EXAMPLES = 256


@dataclass(frozen=True, eq=False)
class Poses:
    piece_id: Ints
    places: Floats  # (P, 2) of each piece's center, in the board's coordinates
    turns: Floats  # radians, counter-clockwise from above

    def of(self, pieces: Puzzle) -> tuple[Floats, Floats]:
        rows = np.searchsorted(self.piece_id, pieces.piece_id)
        return self.places[rows], self.turns[rows]


class Scene(Stream):
    """A stream whose pieces can be moved. With no poses, they are in their solved places."""

    poses: Poses | None = None


def arranged(job: Job, scene: Scene) -> Writer:
    """An assembled scene streams. Any other needs the whole board first, so that no two pieces overlap."""
    if job.output.layout in (None, "assembled") and not job.output.scatter:
        return scene
    if job.output.layout == "sheets" and not job.output.scatter:
        job.note("GLB and OBJ have no sheets, so their pieces are spread apart instead.")

    def write(puzzle: Puzzle) -> None:
        clearance, seed = _CLEARANCE * job.info.cell, job.info.options.get("seed")
        dice = Dice(seed if isinstance(seed, int) else 0, puzzle.piece_id)
        scene.poses = (_scattered if job.output.scatter else _exploded)(puzzle, clearance, dice)
        encode = scene.encoder(lambda: puzzle.select(np.arange(min(len(puzzle), _EXAMPLES))))
        step = scene.pieces_at_once or len(puzzle)
        for start in range(0, len(puzzle), step):
            scene.add(encode(puzzle.select(np.arange(start, min(start + step, len(puzzle))))))
        scene.finish()

    return write


def _scattered(puzzle: Puzzle, clearance: float, dice: Dice) -> Poses:
    order = np.argsort(dice.uniform("shuffle"), kind="stable")
    places, widths = np.empty((len(puzzle), 2)), _diameters(puzzle.flatten()) + clearance
    places[order] = _around(np.zeros(2), np.array(puzzle.size), widths[order], dice.uniform("stray")[order])
    return Poses(puzzle.piece_id, places, np.pi * dice.signed("turn"))


def _exploded(puzzle: Puzzle, clearance: float, dice: Dice) -> Poses:
    """Spread from the middle until the pieces' boxes are clear. One that wraps around another is set aside."""
    import shapely

    outlines = puzzle.flatten()
    low, high = outlines.bounds()
    centers, halves = (low + high) / 2, (high - low + clearance) / 2
    boxes = np.asarray(shapely.box(*(centers - halves).T, *(centers + halves).T))
    one, other = shapely.STRtree(boxes).query(boxes)
    one, other = one[one != other], other[one != other]
    needed = ((halves[one] + halves[other]) / np.maximum(np.abs(centers[one] - centers[other]), 1e-9)).min(axis=1)
    rank = np.argsort(np.argsort(halves.prod(axis=1), kind="stable"))
    aside = np.zeros(len(puzzle), dtype=bool)
    aside[one[(needed > _SPREAD[1]) & (rank[one] > rank[other])]] = True
    middle = np.array(puzzle.size) / 2
    places = middle + (centers - middle) * needed[~aside[one] & ~aside[other]].max(initial=_SPREAD[0])
    if aside.any():
        widths = _diameters(outlines)[aside] + clearance
        taken = (places - halves)[~aside].min(axis=0), (places + halves)[~aside].max(axis=0)
        places[aside] = _around(*taken, widths, dice.uniform("stray")[aside])
    return Poses(puzzle.piece_id, places, np.zeros(len(puzzle)))


def _diameters(outlines: Outlines) -> Floats:
    """Of the circle that each piece sweeps when it turns about its center."""
    centers = np.repeat(np.mean(outlines.bounds(), axis=0), np.diff(outlines.point_offsets), axis=0)
    x, y = (outlines.points - centers).T
    return np.asarray(2 * np.sqrt(ragged.reduce(np.maximum, x * x + y * y, outlines.point_offsets)))


def _around(low: Floats, high: Floats, widths: Floats, strays: Floats) -> Floats:
    """Centers for circles, laid in a row along each side of a box in turn. Each row becomes part of the box."""
    box, ends = np.array([low, high], dtype=float), np.cumsum(widths)
    places, first = np.empty((len(widths), 2)), 0
    for side, across in itertools.cycle([(0, 0), (1, 0), (1, 1), (0, 1)]):
        if first == len(widths):
            break
        along, outward, before = 1 - across, 2 * side - 1, ends[first] - widths[first]
        box[1, along] = max(box[1, along], box[0, along] + widths[first])
        length = box[1, along] - box[0, along]
        row = slice(first, max(int(np.searchsorted(ends, before + length, side="right")), first + 1))
        slack = length - (ends[row.stop - 1] - before)
        gaps = slack * (np.arange(row.stop - first) + strays[row][::-1]) / (row.stop - first)
        depth = widths[row].max()
        places[row, along] = box[0, along] + ends[row] - before - widths[row] / 2 + gaps
        places[row, across] = box[side, across] + outward * (widths[row] / 2 + strays[row] * (depth - widths[row]))
        box[side, across] += outward * depth
        first = row.stop
    return places
