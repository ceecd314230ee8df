"""Color lines, decoys and puzzles with several assemblies.

Twins claim their pieces first and decoys their sides, both away from the picture's boundaries. Color lines
bend what is left.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from jigsaw.cut.joints.spec import JointSpec
from jigsaw.cut.layout import Layout
from jigsaw.cut.moving import usual_area
from jigsaw.cut.tricks.assemblies import check_whimsies, is_exact
from jigsaw.cut.tricks.boundaries import Boundaries, find_boundaries
from jigsaw.cut.tricks.color import follow_colors
from jigsaw.cut.tricks.counts import buildable
from jigsaw.cut.tricks.decoys import decoy_pieces, with_decoys
from jigsaw.cut.tricks.twins import Group, twinned
from jigsaw.errors import JigsawError, Unmet
from jigsaw.geometry.ragged import Floats
from jigsaw.options.tricks import USUAL_STRENGTH, TrickOptions
from jigsaw.puzzle import Puzzle
from jigsaw.verify.report import TrickFigures

if TYPE_CHECKING:
    from PIL.Image import Image

MOST_COLOR_LINE_PIECES = 50_000

_DECOY_TRIES = 6
_FLAT_SHARE = 0.8

# A small flat picture is bent up to so many times, until the sides follow this share of its boundaries.
_FLAT_TRIES, _FLAT_AIM, _PIECES_TO_TRY = 4, 0.9, 600


@dataclass(frozen=True, eq=False)
class Tricks:
    """A layout with its tricks, and what is needed to judge them once it has its joints."""

    layout: Layout
    options: TrickOptions
    groups: list[Group]
    lines: Boundaries | None
    tolerance: float

    def judged(self, finished: Layout) -> tuple[TrickFigures, list[str]]:
        """The figures measured on the finished layout, and notes. Raises Unmet if a trick did not survive."""
        options, puzzle, notes, share = self.options, finished.puzzle, [], None
        if options.assemblies:
            is_intact = np.array_equal(finished.base.darts, self.layout.base.darts) or not self.groups
            if not (is_intact and is_exact(finished, self.groups, self.tolerance)):
                raise Unmet("assemblies")
        decoys = int(decoy_pieces(puzzle).sum())
        if decoys < options.decoys:
            raise Unmet("walls")
        if self.lines:
            share = round(self.lines.share(puzzle), 3)
            if self.lines.flat and options.pull >= USUAL_STRENGTH and share < _FLAT_SHARE:
                notes.append(f"The cuts follow only {share:.0%} of the boundaries: more pieces can follow more.")
        elif options.follows_colors:
            notes.append("The picture has no strong boundaries to follow, so this is an ordinary cut.")
        if self.groups:
            trades = "; ".join(", ".join(map(str, np.sort(puzzle.piece_id[group.pieces]))) for group in self.groups)
            notes.append(f"These pieces can trade places, so their joints fit each other on purpose: {trades}.")
        return TrickFigures(
            share, decoys if options.decoys or (decoys and self.lines) else None, options.assemblies
        ), notes


def play_tricks(
    layout: Layout, options: TrickOptions, joints: JointSpec, picture: Image | None, attempt: int
) -> Tricks:
    """Return the layout with its tricks, or raise JigsawError. A later `attempt` picks other pieces and bends less."""
    _check(layout.base, options, joints)
    base, cell = layout.base, usual_area(layout.base) ** 0.5
    lines = find_boundaries(picture, base, cell) if picture and options.follows_colors and cell else None
    penalty = np.zeros(len(base))
    if lines and (options.decoys or options.assemblies):
        penalty = 0.6 * lines.length_on(base) / cell
    groups: list[Group] = []
    if (options.assemblies or 1) > 1:
        sizes = buildable().get(options.assemblies or 1)
        colors = _colors(picture, base, cell) if picture and cell else None
        choices = list(islice(twinned(layout, joints, sizes, penalty, colors), attempt + 1)) if sizes else []
        if not choices:
            raise Unmet("assemblies", is_final=not sizes or base.grid is not None)
        layout, groups = choices[-1]
    if options.decoys:
        layout = _with_all_decoys(layout, joints, options.decoys, penalty, attempt)
    if lines and options.pull:
        layout = _best_bent(layout, lines, joints, options.pull * 0.7**attempt)
    return Tricks(layout, options, groups, lines, joints.rules.fit_tolerance)


def _with_all_decoys(layout: Layout, joints: JointSpec, wanted: int, penalty: Floats, attempt: int) -> Layout:
    for number in range(attempt * _DECOY_TRIES, (attempt + 1) * _DECOY_TRIES):
        result, count = with_decoys(layout, joints, wanted, penalty, number)
        if count == wanted:
            return result
    raise Unmet("decoys", f"these pieces have no room for --decoys {wanted}", is_final=True)


def _best_bent(layout: Layout, lines: Boundaries, joints: JointSpec, strength: float) -> Layout:
    best = follow_colors(layout, lines, joints, strength, joints.seed)
    if lines.flat and strength >= USUAL_STRENGTH:
        most = lines.share(best.base)
        for retry in range(1, min(_PIECES_TO_TRY // len(layout.base), _FLAT_TRIES)):
            if most >= _FLAT_AIM:
                break
            other = follow_colors(layout, lines, joints, 1.0, joints.seed + retry)
            if (share := lines.share(other.base)) > most:
                best, most = other, share
    return best


def _check(puzzle: Puzzle, options: TrickOptions, joints: JointSpec) -> None:
    if options.follows_colors and len(puzzle) > MOST_COLOR_LINE_PIECES:
        raise JigsawError(f"--color-line takes up to {MOST_COLOR_LINE_PIECES:,} pieces: use fewer", "color_line")
    if joints.fits == "identical" and options.follows_colors:
        raise JigsawError("--color-line makes joints differ: use --fits varied", "fits", "varied")
    if joints.fits == "identical" and options.assemblies:
        raise JigsawError("identical joints go together in any number of ways: use --fits unique", "fits", "unique")
    if options.assemblies:
        check_whimsies(puzzle, joints.rules.fit_tolerance)


def _colors(picture: Image, puzzle: Puzzle, cell: float) -> Floats:
    """About the mean RGB of each piece."""
    shape = np.ceil(np.array(puzzle.size) * 1.5 / cell).astype(np.int64)
    small = np.asarray(picture.convert("RGB").resize(tuple(shape.tolist())), dtype=float)
    column, row = (np.mean(puzzle.flatten(points=8).bounds(), axis=0) / puzzle.size * shape).astype(np.int64).T
    return np.asarray(small[row, column])
