"""Read a solved board back into shape numbers, and settle the doubts and repeats that it answers."""

from dataclasses import replace

import numpy as np

from edgecheck.assembly.board import Board
from edgecheck.assembly.groups import joints_in
from edgecheck.assembly.result import Assembly, Hole, Placement, hole_label, where_on
from edgecheck.assembly.solve import Solution
from edgecheck.assembly.twins import is_shown_elsewhere
from edgecheck.scan import Scan, Shape
from edgecheck.scan.result import Side, kind_of
from edgecheck.words import listed

_MATING: dict[str, Side] = {"tab": "blank", "blank": "tab", "plain": "plain"}
_MOST_TRIALS = 400_000  # holes times unplaced pieces


def read_board(scan: Scan, board: Board) -> Assembly:
    numbers = [shape.number for shape in board.pieces.shapes]
    placed = set(board.main.pieces)
    unplaced = [piece for piece in range(len(numbers)) if piece not in placed]
    is_tried = len(board.empty) * len(unplaced) <= _MOST_TRIALS
    candidates = {cell: board.may_fill(cell, unplaced) if is_tried else [] for cell in board.empty}
    fitting = {piece for pieces in candidates.values() for piece in pieces}
    homeless = [piece for piece in unplaced if piece not in fitting] if board.grid and is_tried else []
    scan = _settled(scan, board, placed, homeless)
    holes = (
        _hole(board, hole_label(index), cell, [numbers[piece] for piece in pieces])
        for index, (cell, pieces) in enumerate(candidates.items())
    )
    counted = {shape.number for shape in scan.shapes if shape.counted}
    return Assembly(
        scan,
        board.grid,
        _placements(board, numbers),
        tuple(holes),
        tuple(numbers[piece] for piece in homeless if numbers[piece] in counted),
        trades_of(board.solution, counted),
        board,
    )


def _placements(board: Board, numbers: list[int]) -> dict[int, Placement]:
    turns = (np.angle(board.poses.turns, deg=True).round(1) % 360).round(1).tolist()
    groups = [group for group in board.solution.groups if len(group.tops) > 1]
    return {
        numbers[top // 4]: Placement(name, (int(cell.real), int(cell.imag)) if name == 1 else None, turns[top // 4])
        for name, group in enumerate(groups, 1)
        for cell, top in group.tops.items()
    }


def _hole(board: Board, label: str, cell: complex, candidates: list[int]) -> Hole:
    facing, place = board.facing(cell), (int(cell.real), int(cell.imag))
    sides: list[Side | None] = [
        "flat" if is_border else None if side is None else _MATING[board.pieces.kinds[side]]
        for side, is_border in zip(facing, board.borders(cell), strict=True)
    ]
    neighbors = tuple(None if side is None else board.pieces.shapes[side // 4].number for side in facing)
    where = where_on(board.grid, place) if board.grid else f"in column {place[0] + 1} and row {place[1] + 1} of the map"
    return Hole(
        label, place, kind_of([side for side in sides if side]), tuple(sides), neighbors, tuple(candidates), where
    )


def trades_of(solution: Solution, counted: set[int]) -> tuple[tuple[int, ...], ...]:
    """The numbers of counted pieces that can stand in for each other, in sets."""
    twins = [(side // 4, label // 4) for side, label in enumerate(solution.twins.tolist()) if side != label]
    sets: dict[int, set[int]] = {}
    for pair in {*twins, *solution.trades}:
        joined = set(pair).union(*(sets.get(piece, ()) for piece in pair))
        sets |= dict.fromkeys(joined, joined)
    numbers = [shape.number for shape in solution.evidence.pieces.shapes]
    trades = {
        tuple(sorted(counted & {numbers[piece] for piece in pieces}))
        for piece, pieces in sets.items()
        if piece == min(pieces)
    }
    return tuple(sorted(trade for trade in trades if len(trade) > 1))


def _settled(scan: Scan, board: Board, placed: set[int], homeless: list[int]) -> Scan:
    pieces, notes = board.pieces, list(scan.notes)
    kinds = pieces.kinds.tolist()
    for joint in joints_in(board.main.tops).tolist():
        for ours, theirs in joint, joint[::-1]:
            if kinds[ours] == "plain":  # the mate of a low tab is a blank, however shallow
                kinds[ours] = _MATING[kinds[theirs]]
    shapes: dict[int, Shape] = {}
    for piece in placed:
        shape = pieces.shapes[piece]
        shapes[shape.number] = replace(shape, sides=tuple(kinds[4 * piece : 4 * piece + 4]), doubt=None)
    if found := sorted(pieces.shapes[piece].number for piece in placed if pieces.shapes[piece].doubt):
        notes.append(f"Counted, since each fits its place: {listed(found)}.")

    solution, originals = board.solution, np.array(sorted(placed))
    repeats = [
        pieces.shapes[piece].number
        for piece in homeless
        if pieces.is_repeat[piece] or is_shown_elsewhere(piece, originals, solution.evidence, solution.twins)
    ]
    if repeats:
        notes.append(f"Not counted, since another picture shows the same piece: {listed(repeats)}.")
    needless = []
    if board.grid and not board.empty:
        needless = [shape.number for shape in scan.shapes if shape.doubt and shape.number not in {*shapes, *repeats}]
    if needless:
        notes.append(f"Not counted, since the puzzle is whole without them: {listed(needless)}.")
    shapes |= {number: scan.shape(number).settled(()) for number in [*repeats, *needless]}
    if board.grid and scan.given_grid and sorted(board.grid) != sorted(scan.given_grid):
        notes.append(f"The pieces make a {board.grid[0]}x{board.grid[1]} grid, which is not the one that was given.")
    return replace(scan.with_shapes(shapes), notes=tuple(notes), assembled_grid=board.grid)
