"""A quick sample of the sweep. benches/ runs a thousand recipes."""

import pytest
import shapely
import sweep

import jigsaw
from jigsaw.cut.tilings import TILINGS

# The first recipe of up to 70 pieces for each tiling, and for each feature.
SMALL = [number for number in range(400) if sweep.recipe(number)["pieces"] <= 70]
FEATURES = ("outline", "whimsy", "void", "color_line", "decoys", "assemblies")
SAMPLE = {next(number for number in SMALL if sweep.recipe(number)["cut"] == cut) for cut in TILINGS}
SAMPLE |= {next(number for number in SMALL if name in sweep.recipe(number)) for name in FEATURES}
# An inner piece of two sides, and a small one between two crossings: a cut file must not show either as a fault.
SAMPLE |= {27, 272, 861}
SAMPLE |= {110}  # two cuts that land on a figure side by side
SAMPLE |= {24, 49, 74}  # boards of one piece, in each layout


@pytest.mark.long
@pytest.mark.parametrize("number", sorted(SAMPLE))
def test_an_ordinary_recipe_is_made_and_proven(number, tmp_path):
    assert sweep.try_recipe(number, tmp_path).refusal is None


LAKE = shapely.box(50, 50, 150, 150)
BOARDS = {
    "name": {"pieces": 1, "whimsy": "letters:Bob", "size": "200x100", "void": "circle@14,14,14", "min_wall": 2},
    "voids": {"pieces": 1, "size": "100x80", "void": ["circle@30,40,30", "circle@70,40,11"], "min_wall": 2},
    "island in a lake": {
        "cut": [*(shapely.box(x, 0, x + 100, 200) - LAKE for x in (0, 100)), shapely.box(70, 70, 130, 130)]
    },
}


@pytest.mark.parametrize("board", BOARDS)
def test_boards_with_loops_read_back_as_what_they_were(board, tmp_path):
    made = jigsaw.make(seed=1, **BOARDS[board])
    for number, layout in enumerate([{}, {"pieces": [0]}, *sweep.LAYOUTS]):
        sweep.assert_reads_back(made, tmp_path, layout, "dxf" if number % 2 else "svg")


def test_a_name_board_keeps_its_board_through_export(tmp_path):
    jigsaw.make(pieces=1, whimsy="letters:EMMA", preset="kids", tray=True, seed=1, outputs=tmp_path / "board.svg")
    jigsaw.load(tmp_path / "board.svg").write(tmp_path / "again.svg")
    report = jigsaw.check(tmp_path / "again.svg").report
    assert (report.pieces, report.size_mm) == (5, pytest.approx((225, 90), abs=0.01))
