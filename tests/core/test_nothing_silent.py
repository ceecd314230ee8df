"""An option is followed, or the user is told that it was not."""

import pytest

import jigsaw


def notes(*outputs, **options):
    return " ".join(jigsaw.make(grid="3x2", seed=1, outputs=outputs, **options).report.notes)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("output", "options", "said"),
    [
        ("a.stl", {"invert_relief": True}, "--invert-relief has no effect without --relief"),
        ("a.stl", {"tray_width": 30}, "--tray-width has no effect without --tray"),
        ("a.stl", {"points": 64}, "--points applies to .glb .obj, and not to .stl"),
        ("a.svg", {"spacing": 10}, "--spacing has no effect"),
        ("a.svg", {"thickness": 6}, "--thickness applies to"),
        ("a.svg", {"gap": 0.3}, "neighbors here share each cut"),
        ("a.svg", {"engrave": True}, "nothing to score"),
        ("a.svg", {"font": "none.ttf"}, "--font has no effect"),
        ("a.svg", {"whimsy_size": 30}, "--whimsy-size has no effect"),
        ("a.svg", {"cell": 50, "size": "90x60"}, "--cell has no effect beside --size"),
        ("a.svg", {"layout": "exploded", "kerf": 0.2, "gap": 0.3}, "--gap 0 makes them snug"),
        ("a.svg", {"layout": "exploded", "kerf": 0.2, "grow": 0.15}, "overlap by 0.1 mm"),
    ],
)
def test_an_option_that_changes_nothing_or_the_fit_gets_a_note(output, options, said):
    assert said in notes(output, **options)


def test_presets_and_what_a_saved_puzzle_remembers_get_none():
    assert notes("a.svg", preset="kids", size="150x100") == notes("a.svg", "a.json", thickness=6) == ""
    assert jigsaw.load("a.json").write("b.svg").notes == ()


@pytest.mark.parametrize("options", [{"grow": 1.5}, {"grow": 0.5, "kerf": 0.2}])
def test_growth_that_would_keep_the_pieces_apart_is_refused(options, tmp_path):
    with pytest.raises(jigsaw.JigsawError, match="would not go together"):
        notes("a.svg", layout="exploded", **options)
    assert not list(tmp_path.iterdir())


def test_a_lost_piece_recalls_the_growth_of_the_others():
    notes("a.svg", "a.json", layout="exploded", grow=0.08)
    assert "first cut with --grow 0.08" in jigsaw.load("a.json").write("b.svg", layout="exploded", pieces=[0]).notes[-1]


def test_files_of_an_earlier_puzzle_are_named_and_kept(tmp_path):
    jigsaw.make(grid="4x2", stl_pieces="pieces", sheet="60x60", outputs="cut.svg")
    said = notes("cut.svg", stl_pieces="pieces", sheet="200x200")
    assert "no part of this puzzle: piece_3_0.stl, piece_3_1.stl." in said
    assert "no part of this puzzle: cut-1.svg" in said
    assert len(list(tmp_path.glob("pieces/*"))) == 8


def test_the_time_is_that_of_cutting_scoring_and_travel():
    report = jigsaw.make(grid="3x2", seed=1, numbers=True, feed=10, outputs="a.svg").report
    assert report.score_length_mm > 20
    total = report.cut_length_mm + report.score_length_mm + report.travel_mm
    assert report.cut_time_s == pytest.approx(total / 10, abs=0.1)
