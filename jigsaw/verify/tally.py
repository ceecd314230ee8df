"""Counts and sums over a board, added up window by window."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np

import edgecheck
from edgecheck.layout import describe
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.geometry.vectors import length
from jigsaw.puzzle import Puzzle, Topology, flatten_cuts
from jigsaw.verify.classify import classify, patterns, tab_directions
from jigsaw.verify.report import Report
from jigsaw.verify.rules import Rules

_AT_ONCE = 2048


@dataclass(eq=False)
class Tally:
    """Lengths are whole nanometers, so that sums do not depend on how the board was divided."""

    kinds: Ints = field(default_factory=lambda: np.zeros(3, dtype=np.int64))
    silhouettes: Counter[str] = field(default_factory=Counter)
    cut_length: int = 0
    travel: int = 0
    runs: list[tuple[Ints, Floats, Floats]] = field(default_factory=list)  # of consecutive cuts: key, start, stop

    @staticmethod
    def of_topology(pieces: Topology) -> Tally:
        return Tally(np.bincount(classify(pieces), minlength=3))

    @staticmethod
    def of(puzzle: Puzzle, directions: Ints | None = None) -> Tally:
        """`directions` are the cuts' `tab_directions`, if they are known."""
        tally = Tally.of_topology(puzzle)
        measured: list[Ints] = [np.zeros(0, dtype=np.int64)]
        for at in range(0, len(puzzle.ends), _AT_ONCE):
            curves = puzzle.curves.span(at, at + _AT_ONCE)
            tally.cut_length += _nanometers(curves.lengths()[puzzle.owned[at : at + _AT_ONCE]])
            measured += [tab_directions(flatten_cuts(curves))] if directions is None else []
        directions = np.concatenate(measured) if directions is None else directions
        spelled, pattern = patterns(puzzle, directions)
        tally.silhouettes.update(dict(zip(spelled, np.bincount(pattern).tolist(), strict=True)))
        key, ends = puzzle.edge_key[puzzle.owned], puzzle.ends.compress(puzzle.owned, axis=0)
        start, stop = puzzle.nodes.take(ends[:, 0], axis=0), puzzle.nodes.take(ends[:, 1], axis=0)
        next_is_here = np.diff(key) == 1
        tally.travel = _nanometers(length(start[1:] - stop[:-1])[next_is_here])
        first, last = np.append(True, ~next_is_here), np.append(~next_is_here, True)
        tally.runs.append((key[first], start[first], stop[last]))
        return tally

    def add(self, other: Tally) -> None:
        self.kinds = self.kinds + other.kinds
        self.silhouettes.update(other.silhouettes)
        self.cut_length += other.cut_length
        self.travel += other.travel
        self.runs += other.runs

    def report(self, size: tuple[float, float], grid: tuple[int, int] | None, rules: Rules, **measured: Any) -> Report:
        """`sound` among the measures is overruled if edgecheck disagrees with the counts."""
        corner, edge, interior = self.kinds.tolist()
        total = corner + edge + interior
        if grid:
            verdict = edgecheck.check_counts(*grid, corner=corner, edge=edge, interior=interior)
            agrees, summary, expected = verdict.ok, verdict.summary, int(edgecheck.grid_counts(*grid).border)
        else:
            agrees, expected = True, None
            summary = describe(corner, edge, interior)
        if self.runs:
            key, start, stop = map(np.concatenate, zip(*self.runs, strict=True))
            order = np.argsort(key)
            travel = self.travel + _nanometers(length(start[order[1:]] - stop[order[:-1]]))
            measured = {
                "cut_length_mm": round(self.cut_length / 1e6, 2),
                "double_cut_mm": 0.0,
                "travel_mm": round(travel / 1e6, 2),
                "silhouettes": dict(sorted(self.silhouettes.items(), key=lambda item: (-item[1], item[0]))),
            } | measured
        figures: dict[str, Any] = {"sound": None} | measured | ({} if agrees else {"sound": False})
        return Report(
            pieces=total,
            corner=corner,
            edge=edge,
            interior=interior,
            border=corner + edge,
            size_mm=size,
            grid=grid,
            expected_border=expected,
            border_check=summary,
            min_wall_mm=round(rules.min_wall, 3),
            kerf_mm=rules.kerf,
            fit_tolerance_mm=rules.fit_tolerance,
            **figures,
        )


def figure_lists(puzzle: Puzzle) -> dict[str, Any]:
    """The fields `whimsies`, `voids`, `inscriptions` and `regions` of a `Report`."""
    whimsies = [figure.to_dict() for figure in puzzle.figures if figure.piece is not None]
    voids = [figure.to_dict() for figure in puzzle.figures if figure.piece is None]
    inscriptions = [words.to_dict() for words in puzzle.inscriptions]
    regions = [{"name": name, "piece": piece} for piece, name in puzzle.region_names().items()]
    return {
        "regions": regions or None,
        "whimsies": whimsies or None,
        "voids": voids or None,
        "inscriptions": inscriptions or None,
    }


def _nanometers(lengths: Floats) -> int:
    return int(np.rint(lengths * 1e6).astype(np.int64).sum())
