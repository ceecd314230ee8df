"""The checks, from pieces whose sides are given."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from edgecheck import EdgecheckError, Scan, ScannedPicture, Shape


def grid_of_sides(columns, rows):
    """Each piece's four sides by its (column, row), with seeded tabs."""
    random = np.random.default_rng(columns * rows)
    sides = {cell: ["flat"] * 4 for cell in product(range(columns), range(rows))}
    for (x, y), own in sides.items():
        for index, neighbor in enumerate([(x + 1, y), (x, y + 1)]):
            if neighbor in sides:
                own[index], sides[neighbor][index + 2] = random.permutation(["tab", "blank"]).tolist()
    return sides


def scan_of(pieces, grid=None, doubts=()):
    shapes = [Shape(1, tuple(sides), None, (0, 0), ()) for sides in pieces]
    shapes += [Shape(9, (), doubt, (0, 0), ()) for doubt in doubts]
    return Scan((ScannedPicture("a", (1, 1), tuple(shapes), b""),), grid)


def statuses(scan):
    return [check.status for check in scan.checks]


@pytest.mark.parametrize("grid", [(2, 2), (3, 2), (6, 2), (3, 3), (16, 13), (13, 16), (40, 25), (30, 4)])
def test_a_whole_puzzle_names_its_grid(grid):
    scan = scan_of(grid_of_sides(*grid).values())
    assert (scan.grid, statuses(scan), scan.to_dict()["gap"]) == ((max(grid), min(grid)), ["agrees"] * 3, 0)


def test_the_summary_line():
    assert scan_of(grid_of_sides(16, 13).values()).summary == (
        "208 pieces: 4 corner, 50 edge, 154 interior; 387 tabs and 387 blanks. That agrees with a full 16x13 grid."
    )


def test_any_one_piece_that_is_taken_out_is_described():
    sides = grid_of_sides(7, 7)
    words = {1: "a {}", 2: "two {}s", 3: "three {}s", 4: "four {}s"}
    for cell, taken in sides.items():
        rest = [other for place, other in sides.items() if place != cell]
        kind = ("an interior", "an edge", "a corner")[taken.count("flat")]
        knobs = " and ".join(words[taken.count(side)].format(side) for side in ("tab", "blank") if side in taken)
        assert scan_of(rest, (7, 7)).unaccounted == f"{kind} piece with {knobs}"
        # Without a grid, an interior piece short looks just like a full 8x6, and the advice must say so.
        advice = " ".join(scan_of(rest).advice)
        assert "7x7" in advice
        assert f"{kind} piece with {knobs}" in advice
        assert not {"lost", "missing"} & set(advice.split())


def test_gaps_are_signed_and_each_check_stands_apart():
    pieces = list(grid_of_sides(5, 4).values())
    pieces[1] = ["tab", "blank", *pieces[1][:2]]  # an interior piece in place of an edge
    scan = scan_of(pieces, (5, 4))
    assert (scan.to_dict()["gaps"], scan.unaccounted) == ({"corner": 0, "edge": 1, "interior": -1}, None)
    assert statuses(scan) == ["differs", "agrees", "differs"]


def test_a_piece_of_another_puzzle_shows_in_the_tabs():
    sides = grid_of_sides(4, 4)
    sides[1, 1][0] = "tab" if sides[1, 1][0] == "blank" else "blank"
    assert statuses(scan_of(sides.values(), (4, 4))) == ["agrees", "agrees", "differs"]
    assert (scan_of(sides.values()).grid, scan_of(sides.values()).scenarios[0].grid) == (None, (4, 4))


def test_the_border_pile_alone():
    border = [sides for sides in grid_of_sides(8, 6).values() if "flat" in sides]
    whole, short = scan_of(border, (8, 6)), scan_of(border[:1] + border[2:], (8, 6))
    assert (whole.agrees, statuses(whole)) == (True, ["agrees", "not checked", "not checked"])
    assert (short.agrees, short.to_dict()["gap"], short.unaccounted) == (False, 1, "an edge piece")
    assert (scan_of(border).grid, scan_of(border).scenarios) == (None, ())


@pytest.mark.parametrize("grid", [None, (4, 3)])
def test_a_doubt_that_may_be_anything_withholds_the_verdict(grid):
    scan = scan_of(grid_of_sides(4, 3).values(), grid, doubts=["touching"])
    assert (scan.agrees, scan.grid, scan.doubtful, statuses(scan)) == (False, grid, 1, ["not checked"] * 3)
    assert scan.advice[0] == "1 shape touching or overlapping (marked 9). Spread the pieces apart."
    assert [check.range for check in scan.checks] == [(10, 11), (12, 13), (-4, 4)]
    assert scan.without_piece(9).agrees


def test_a_doubt_costs_only_the_checks_that_it_can_change():
    sides = grid_of_sides(5, 4)
    one_edge_short = [own for place, own in sides.items() if place != (1, 0)]
    assert statuses(scan_of(one_edge_short, (5, 4), ["odd"])) == ["not checked"] * 3
    assert statuses(scan_of(one_edge_short[2:], (5, 4), ["odd"]))[:2] == ["differs", "differs"]
    scan = scan_of([own for place, own in sides.items() if place != (1, 1)], (5, 4), ["odd"])
    scan = scan.with_shapes({9: replace(scan.shape(9), may_be_border=False)})
    assert (statuses(scan), scan.agrees) == (["agrees", "not checked", "not checked"], False)


@pytest.mark.parametrize("grid", [None, (5, 4)])
def test_she_can_say_what_a_shape_is(grid):
    scan = scan_of([own for place, own in grid_of_sides(5, 4).items() if place != (1, 0)], grid, ["faint"])
    assert statuses(scan.with_piece(9, "edge")) == ["agrees", "agrees", "not checked"]
    assert statuses(scan.with_piece(9)) == ["not checked", "agrees", "not checked"]
    assert (scan.with_piece(9, "edge", "edge").pieces, scan.without_piece(9).pieces) == (21, 19)
    assert not scan.with_piece(9, "corner").agrees
    with pytest.raises(EdgecheckError, match="no shape is marked"):
        scan.with_piece(77)


def test_a_miscounted_grid_sends_nobody_looking_for_pieces():
    assert scan_of(grid_of_sides(9, 6).values(), (10, 6)).advice == (
        "Every count fits a full 9x6 grid. Recheck the grid before you look for pieces.",
    )
