"""What `make` wrote passes `check`, with the same figures."""

import pytest

import jigsaw

EXACT = ["pieces", "corner", "edge", "interior", "expected_border", "crossings", "weak_pieces", "loose_joints", "sound"]

RECIPES = [
    {"grid": "1x1", "corner_radius": 4},
    {"grid": "4x1", "corner_radius": 10},
    {"grid": "5x4", "kerf": 0.2, "min_wall": 2, "style": "double"},
    {"grid": "4x4", "style": "none"},
    {"grid": "5x4", "cut": "hex", "size": "160x60"},
    {"grid": "4x3", "size": "8x6", "fits": "varied", "kerf": 0},
    {"pieces": 24, "cut": "random", "outline": "heart"},
    {"pieces": 30, "outline": "circle"},
    {"pieces": 48, "whimsy": "cat", "void": "star"},
]


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda recipe: "-".join(map(str, recipe.values())))
def test_every_format_gives_the_figures_of_make(recipe, tmp_path):
    files = [tmp_path / f"puzzle.{suffix}" for suffix in ("json", "svg", "dxf")]
    made = jigsaw.make(seed=5, outputs=files, **recipe).report
    for file in files:
        found = jigsaw.check(file, min_wall=made.min_wall_mm, kerf=made.kerf_mm).report
        assert [getattr(found, key) for key in EXACT] == [getattr(made, key) for key in EXACT]
        assert found.size_mm == pytest.approx(made.size_mm, abs=0.05)
        if file.suffix != ".dxf":
            assert (found.false_fits, found.silhouettes) == (made.false_fits, made.silhouettes)
            assert found.thinnest_wall_mm == pytest.approx(made.thinnest_wall_mm, rel=0.03, abs=0.02)
            assert (found.cut_length_mm, found.travel_mm) == pytest.approx(
                (made.cut_length_mm, made.travel_mm), abs=0.1
            )
    assert jigsaw.check(files[1]).sound
    jigsaw.load(files[0]).write(tmp_path / "again.svg")
    assert (tmp_path / "again.svg").read_bytes() == files[1].read_bytes()


@pytest.fixture(scope="module")
def made():
    return jigsaw.make(grid="5x4", seed=1)


def test_other_layers_are_not_the_puzzle(made, tmp_path):
    for file in (tmp_path / "cut.svg", tmp_path / "cut.dxf"):
        made.write(file, tray=True, numbers=True, marks=True)
        report = jigsaw.check(file).report
        assert (report.grid, report.size_mm, report.sound) == ((5, 4), (100, 80), True)


def test_an_exploded_file(made, tmp_path):
    made.write(tmp_path / "apart.svg", layout="exploded")
    report = jigsaw.check(tmp_path / "apart.svg", min_wall=2).report
    assert (report.pieces, report.border, report.sound) == (20, None, True)
    with pytest.raises(jigsaw.JigsawError, match="lie apart"):
        jigsaw.solve(tmp_path / "apart.svg")


@pytest.mark.parametrize("piece", [0, 7, 19])
def test_a_saved_lost_piece(made, tmp_path, piece):
    made.write(tmp_path / "lost.json", tmp_path / "lost.svg", pieces=[piece])
    lost = jigsaw.load(tmp_path / "lost.json")
    assert (len(lost), lost.report.sound, lost.report.false_fits) == (1, True, None)
    assert lost.report.cut_length_mm == pytest.approx(made.to_shapely()[piece].length, rel=0.005)
    lost.write(tmp_path / "again.svg")
    assert (tmp_path / "again.svg").read_bytes() == (tmp_path / "lost.svg").read_bytes()
    assert jigsaw.check(tmp_path / "lost.svg", min_wall=2).sound


def test_a_saved_puzzle_is_judged_afresh(made, tmp_path):
    import json

    made.write(tmp_path / "puzzle.json")
    assert not jigsaw.check(tmp_path / "puzzle.json", min_wall=6).sound
    document = json.loads((tmp_path / "puzzle.json").read_text())
    joint = next(cut for cut in document["cuts"] if sorted(map(str, cut["sides"])) == ["6", "7"])
    joint["curve"][9] += 60
    report = jigsaw.check(json.dumps(document).encode()).report
    assert report.crossings > 0
    assert not report.sound


def test_a_bare_puzzle_is_checked_loaded_and_solved(made, tmp_path):
    report = jigsaw.check(made.puzzle).report
    assert [getattr(report, key) for key in EXACT] == [getattr(made.report, key) for key in EXACT]
    assert not jigsaw.check(made.puzzle, min_wall=6).sound
    assert jigsaw.solve(made.puzzle).assemblies == 1
    jigsaw.load(made.puzzle).write(tmp_path / "loaded.svg")
    made.write(tmp_path / "made.svg")
    assert (tmp_path / "loaded.svg").read_bytes() == (tmp_path / "made.svg").read_bytes()
