"""Compare a generated layout with the formula, trusting nothing but who neighbors whom."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from edgecheck.formula import grid_counts
from edgecheck.saved_puzzle import KINDS, Piece, PuzzleSource, load_puzzle
from edgecheck.words import plural

Neighbors = dict[int, set[int]]


@dataclass(frozen=True, slots=True)
class Fault:
    """One disagreement. `piece` is the id of the piece at fault, or None when it is the whole layout."""

    piece: int | None
    message: str


@dataclass(frozen=True, slots=True)
class LayoutCheck:
    """What a layout holds, and where it departs from its grid. With no grid, the formula does not apply."""

    grid: tuple[int, int] | None
    corner: int
    edge: int
    interior: int
    shared_cuts: int | None = None
    faults: tuple[Fault, ...] = ()

    @property
    def ok(self) -> bool:
        return not self.faults

    @property
    def pieces(self) -> int:
        return self.border + self.interior

    @property
    def border(self) -> int:
        return self.corner + self.edge

    @property
    def expected_border(self) -> int | None:
        return grid_counts(*self.grid).border if self.grid else None

    @property
    def summary(self) -> str:
        """The check in one line."""
        found = describe(self.corner, self.edge, self.interior)
        faults = f"; {plural(len(self.faults), 'fault')} in the neighbor lists or classes" if self.faults else ""
        if self.grid is None:
            return f"{found}; not a full rectangular grid, so the formula does not apply{faults}"
        formula = grid_counts(*self.grid)
        expected = describe(formula.corner, formula.edge, formula.interior)
        if found != expected:
            return f"{found}, but for {self.grid[0]}x{self.grid[1]} the formula says {expected}"
        return found + (faults or ", as the formula says")

    def to_dict(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "grid": self.grid and {"columns": self.grid[0], "rows": self.grid[1]},
            "pieces": self.pieces,
            "corner": self.corner,
            "edge": self.edge,
            "interior": self.interior,
            "border": self.border,
            "expected_border": self.expected_border,
            "shared_cuts": self.shared_cuts,
            "faults": [{"piece": fault.piece, "message": fault.message} for fault in self.faults],
            "summary": self.summary,
        }


def check_counts(columns: int, rows: int, *, corner: int, edge: int, interior: int) -> LayoutCheck:
    """Compare piece counts that were made elsewhere with the formula for a grid."""
    grid = int(columns), int(rows)
    found = {"corner": int(corner), "edge": int(edge), "interior": int(interior)}
    faults = tuple(_count_faults((columns, rows), found))
    return LayoutCheck(grid, found["corner"], found["edge"], found["interior"], None, faults)


def check_layout(source: PuzzleSource, grid: tuple[int, int] | None = None) -> LayoutCheck:
    """Recount a saved puzzle (a path, or its parsed JSON) from its neighbor lists.

    `grid` is (columns, rows), and replaces the file's own. With neither, the lists are still checked,
    and the counts are the classes that the file states.
    """
    puzzle = load_puzzle(source)
    pieces, grid = puzzle.pieces, grid or puzzle.grid
    neighbors, faults = _mutual_neighbors(pieces)
    shared_cuts = sum(map(len, neighbors.values())) // 2
    if grid is None:
        found = Counter(piece.kind for piece in pieces.values())
    else:
        kinds = _recount(neighbors, shared_cuts)
        found = Counter(kinds.values())
        faults += _class_faults(pieces, neighbors, kinds)
        faults += _count_faults(grid, {**{kind: found[kind] for kind in KINDS}, "shared_cuts": shared_cuts})
        if not faults and not _is_grid(neighbors, kinds, *grid):
            faults.append(Fault(None, "the counts agree, but the neighbor lists do not join into one grid"))
    return LayoutCheck(grid, found["corner"], found["edge"], found["interior"], shared_cuts, tuple(faults))


def describe(corner: int, edge: int, interior: int) -> str:
    return (
        f"{plural(corner + edge + interior, 'piece')}: "
        f"{corner:,} corner, {edge:,} edge, {interior:,} interior; border {corner + edge:,}"
    )


def _count_faults(grid: tuple[int, int], found: dict[str, int]) -> Iterator[Fault]:
    formula = grid_counts(*grid)
    for name, count in found.items():
        if count != (expected := getattr(formula, name)):
            noun = "shared cut" if name == "shared_cuts" else f"{name} piece"
            yield Fault(None, f"{plural(count, noun)}, where the formula says {expected:,}")


def _mutual_neighbors(pieces: dict[int, Piece]) -> tuple[Neighbors, list[Fault]]:
    """Keep the links that both pieces state, and report the others."""
    stated = {identity: set(piece.neighbors) for identity, piece in pieces.items()}
    mutual: Neighbors = {identity: set() for identity in pieces}
    faults = []
    for identity, piece in pieces.items():
        for other in piece.neighbors:
            if other == identity:
                wrong = "itself as a neighbor"
            elif other not in pieces:
                wrong = f"the neighbor {other}, and there is no such piece"
            elif identity not in stated[other]:
                wrong = f"{pieces[other].name}, which does not list it back"
            elif other in mutual[identity]:
                wrong = f"{pieces[other].name} twice"
            else:
                mutual[identity].add(other)
                continue
            faults.append(Fault(identity, f"{piece.name} lists {wrong}"))
    return mutual, faults


def _recount(neighbors: Neighbors, shared_cuts: int) -> dict[int, str]:
    """Class each piece by how many neighbors it has. In a single row, every piece has one fewer."""
    is_strip = shared_cuts < len(neighbors) and all(len(others) <= 2 for others in neighbors.values())
    on_edge = 2 if is_strip else 3
    return {
        identity: "corner" if len(others) < on_edge else "edge" if len(others) == on_edge else "interior"
        for identity, others in neighbors.items()
    }


def _class_faults(pieces: dict[int, Piece], neighbors: Neighbors, kinds: dict[int, str]) -> Iterator[Fault]:
    for identity, piece in pieces.items():
        if piece.kind != kinds[identity]:
            count = plural(len(neighbors[identity]), "neighbor")
            yield Fault(identity, f"{piece.name} is classed {piece.kind}, but with {count} it is {kinds[identity]}")


def _steps_from(start: int, neighbors: Neighbors) -> dict[int, int]:
    steps, queue = {start: 0}, [start]
    for piece in queue:
        for other in neighbors[piece]:
            if other not in steps:
                steps[other] = steps[piece] + 1
                queue.append(other)
    return steps


def _is_grid(neighbors: Neighbors, kinds: dict[int, str], columns: int, rows: int) -> bool:
    """Whether links with the right counts are the grid itself, and not some rewiring of it.

    A piece at (x, y) is x + y steps from one corner and columns - 1 - x + y from the next, which places it.
    """
    corners = [identity for identity, kind in kinds.items() if kind == "corner"]
    first = _steps_from(corners[0], neighbors)
    next_corners = [corner for corner in corners if first.get(corner) == columns - 1]
    if len(first) < len(neighbors) or not next_corners:
        return False
    second = _steps_from(next_corners[0], neighbors)
    x = {piece: (first[piece] - second[piece] + columns - 1) / 2 for piece in neighbors}
    y = {piece: first[piece] - x[piece] for piece in neighbors}
    cells = {(column, row) for column in range(columns) for row in range(rows)}
    return {(x[piece], y[piece]) for piece in neighbors} == cells and all(
        abs(x[piece] - x[other]) + abs(y[piece] - y[other]) == 1
        for piece, others in neighbors.items()
        for other in others
    )
