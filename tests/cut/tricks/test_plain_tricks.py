"""One assembly, whole pieces that are alike, and straight sides."""

import pytest

import jigsaw


def test_one_assembly_is_proven_when_it_is_asked_for():
    made = jigsaw.make(cut="random", pieces=30, whimsy="cat", assemblies=1, seed=1)
    solution = jigsaw.solve(made)
    assert (made.report.assemblies, solution.assemblies, solution.notes) == (1, 1, ())


@pytest.mark.long
def test_two_like_whimsies_spoil_one_assembly_and_the_solver_says_so(tmp_path):
    options = {"cut": "random", "pieces": 50, "whimsy": ["cat", "cat"], "whimsy_size": 40, "seed": 1}
    with pytest.raises(jigsaw.JigsawError, match="has a double"):
        jigsaw.make(assemblies=1, **options)
    jigsaw.make(outputs=tmp_path / "cut.svg", **options)
    assert "has a double" in jigsaw.solve(tmp_path / "cut.svg").notes[-1]


@pytest.mark.parametrize(("cut", "pattern", "count"), [("ribbon", "TBTB", 24), ("hex", "TBTBTB", 24)])
def test_identical_joints_make_the_inner_pieces_alike(cut, pattern, count):
    assert jigsaw.make(grid="8x6", cut=cut, fits="identical", seed=1).report.silhouettes[pattern] == count


@pytest.mark.parametrize("cut", ["ribbon", "hex", "random"])
def test_a_tangram_can_have_straight_sides(cut):
    made = jigsaw.make(cut=cut, pieces=12, style="none", tab_size=0, wave=0, seed=1)
    assert made.puzzle.curves.straight.all()
