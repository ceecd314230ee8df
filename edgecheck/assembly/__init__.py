"""Put scanned pieces together by their shapes, and by their print where that helps."""

from edgecheck.assembly.result import Assembly, Hole, Placement
from edgecheck.errors import EdgecheckError
from edgecheck.scan import Scan

__all__ = ["Assembly", "Hole", "Placement", "assemble"]

MAX_PIECES = 6000


def assemble(scan: Scan) -> Assembly:
    """Put the pieces of a scan together. A piece is placed only if that is sure, so a place may stay empty.

    Raises EdgecheckError if there are more than `MAX_PIECES`.
    """
    if scan.pieces > MAX_PIECES:
        raise EdgecheckError(f"{scan.pieces:,} pieces are over the limit of {MAX_PIECES:,} that can be put together")
    from edgecheck.assembly.board import Board
    from edgecheck.assembly.concluding import read_board, trades_of
    from edgecheck.assembly.pieces import Pieces
    from edgecheck.assembly.solve import solve
    from edgecheck.assembly.views import first_views

    pieces = Pieces.of(scan)
    trades: tuple[tuple[int, ...], ...] = ()
    if len(pieces) > 1 and pieces.mating_groups:
        solution = solve(pieces, first_views(pieces.seen, pieces.pictures, len(scan.pictures)), scan.given_grid)
        if len(solution.groups[0].tops) > 1:
            return read_board(scan, Board.of(solution, scan.given_grid))
        trades = trades_of(solution, {shape.number for shape in scan.shapes if shape.counted})
    return Assembly(scan, None, {}, (), (), trades, None)
