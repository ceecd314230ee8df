from dataclasses import astuple

import numpy as np
import pytest

from edgecheck import EdgecheckError, Pile, Reading, box_scenarios, grid_counts
from edgecheck.formula import MAX_SIDE
from edgecheck.typed import parse_size


def counted_cell_by_cell(columns, rows):
    at_side = np.zeros((rows, columns), bool)
    at_end = at_side.copy()
    at_side[:, [0, -1]] = at_end[[0, -1]] = True
    cuts = np.diff(at_side, axis=0).size + np.diff(at_side, axis=1).size
    border = at_side | at_end
    return border.size, (~border).sum(), border.sum(), (at_side & at_end).sum(), (at_side ^ at_end).sum(), cuts


def test_every_grid_up_to_40x40_agrees_with_counting_cells():
    sides = np.arange(1, 41)
    table = np.stack(astuple(grid_counts(sides[:, None], sides)), axis=-1)
    for columns in range(1, 41):
        for rows in range(1, 41):
            truth = counted_cell_by_cell(columns, rows)
            assert astuple(grid_counts(columns, rows)) == tuple(table[columns - 1, rows - 1]) == truth


def test_38x27_gives_plain_integers():
    counts = astuple(grid_counts(np.int16(38), 27))
    assert counts == (1026, 900, 126, 4, 122, 1987)
    assert {type(count) for count in counts} == {int}


@pytest.mark.parametrize(("dtype", "side"), [("u1", 255), ("i2", 32767), ("u4", MAX_SIDE), ("u8", 1), ("f4", 9999)])
def test_narrow_types_do_not_overflow_in_any_block(dtype, side):
    counts = grid_counts(np.full(20_000, side, dtype), side)
    assert [set(array.tolist()) for array in astuple(counts)] == [{n} for n in astuple(grid_counts(side, side))]


@pytest.mark.parametrize(
    "columns", [0, -3, 2.5, True, "3", MAX_SIDE + 1, 10**30, [3, 0], [np.nan], [np.inf], [1, 2, 3]]
)
def test_a_bad_side_is_refused(columns):
    with pytest.raises(EdgecheckError):
        grid_counts(columns, [4, 5] if isinstance(columns, list) else 4)


@pytest.mark.parametrize(
    ("columns", "rows", "observed", "expected", "gap", "words"),
    [
        (30, 20, 92, 96, 4, "other piles first"),
        (12, 8, 36, 36, 0, "matches"),
        (3, 3, 9, 8, -1, "Recheck the sorting or the grid"),
        (1, 7, 7, 7, 0, "matches"),
        (30, 20, 100, 96, -4, "corners twice"),
    ],
)
def test_known_piles(columns, rows, observed, expected, gap, words):
    pile = Pile("a", columns, rows, observed)
    assert (pile.expected, pile.gap) == (expected, gap)
    assert words in pile.advice
    assert ("twice" in pile.advice) == (gap == -4)


def test_an_excess_never_cancels_a_shortage_and_review_starts_above_the_mark():
    piles = Pile("a", 30, 20, 92), Pile("b", 30, 20, 100)
    assert Reading(piles).total_discrepancy == 8
    assert [Reading(piles, mark).review_count for mark in (3, 4)] == [2, 0]


def test_a_box_of_1000_lists_the_grids_that_makers_use():
    scenarios = box_scenarios(1000)
    borders = {(s.columns, s.rows): s.border for s in scenarios}
    real = {(38, 27): 126, (36, 28): 124, (40, 25): 126, (39, 26): 126, (34, 31): 126, (50, 20): 136}
    assert real.items() <= borders.items()
    assert len({s.label for s in scenarios}) == len(scenarios) == len(borders)


@pytest.mark.parametrize(
    ("size", "kept", "dropped"),
    [("70x50cm", (38, 27), (50, 20)), ("500 700", (27, 38), (38, 27)), ("38.5in x 15in", (50, 20), (38, 27))],
)
def test_a_size_narrows_the_scenarios(size, kept, dropped):
    grids = [(s.columns, s.rows) for s in box_scenarios(1000, parse_size(size))]
    assert kept in grids
    assert dropped not in grids


@pytest.mark.parametrize(
    ("text", "mm"),
    [("70 x 50 cm", (700, 500)), ("68,5x49cm", (685, 490)), ('10"x20"', (254, 508)), ("26 5/8 x 20in", (676.275, 508))],
)
def test_sizes_become_millimeters(text, mm):
    assert parse_size(text) == pytest.approx(mm)


def test_every_small_box_has_a_scenario():
    assert all(box_scenarios(total) for total in range(1, 600))
