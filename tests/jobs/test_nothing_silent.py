"""An option is followed, or the user is told that it was not."""

import io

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
        ("a.svg", {"gap": 0.3}, "Neighbors here share each cut"),
        ("a.glb", {"points": 64, "tolerance": 0.1}, "--points has no effect"),
        ("a.glb", {"layout": "exploded", "spacing": 15}, "--spacing applies to"),
        ("a.glb", {"layout": "exploded", "scatter": True}, "--scatter overrides"),
        ("a.stl", {"feed": 10}, "--feed applies to"),
        ("a.json", {"paper": "a.pdf", "stroke_color": "red"}, "--stroke-color applies to"),
        ("a.svg", {"style": "none", "neck": 0.3}, "--neck has no effect"),
        ("a.svg", {"fits": "identical", "outline": "ellipse"}, "identical only where"),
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
    assert notes("a.svg", preset="print3d", size="150x100") == notes("a.svg", "a.json", thickness=6) == ""
    assert jigsaw.load("a.json").write("b.svg").notes == ()


@pytest.mark.parametrize("options", [{"grow": 1.5}, {"grow": 0.5, "kerf": 0.2}])
def test_growth_that_would_keep_the_pieces_apart_is_refused(options, tmp_path):
    with pytest.raises(jigsaw.JigsawError, match="would not go together"):
        notes("a.svg", layout="exploded", **options)
    assert not list(tmp_path.iterdir())


def test_the_time_is_that_of_cutting_scoring_and_travel():
    report = jigsaw.make(grid="3x2", seed=1, numbers=True, feed=10, outputs="a.svg").report
    assert report.score_length_mm > 20
    total = report.cut_length_mm + report.score_length_mm + report.travel_mm
    assert report.cut_time_s == pytest.approx(total / 10, abs=0.1)


def test_a_preset_is_proven_when_writing_but_replaces_no_limit_that_was_chosen():
    notes("small.json", cell=10)
    with pytest.raises(jigsaw.UnsoundError):
        jigsaw.load("small.json").write("a.svg", preset="laser")
    assert jigsaw.load("small.json", min_wall=0.5).write("a.svg", preset="laser").kerf_mm == 0.2
    notes("wide.json", kerf=0.4, min_wall=3, cell=30)
    report = jigsaw.load("wide.json").write("a.svg", preset=["laser", "kids"])
    assert (report.kerf_mm, report.min_wall_mm) == (0.4, 3)
    assert "keeps its own --style" in report.notes[-1]


def test_a_coarser_tolerance_gives_a_smaller_print(tmp_path):
    notes("fine.stl"), notes("coarse.stl", tolerance=0.3)
    assert (tmp_path / "coarse.stl").stat().st_size < 0.6 * (tmp_path / "fine.stl").stat().st_size


@pytest.mark.parametrize(
    "call",
    [
        lambda made: made.write(io.BytesIO()),
        lambda made: jigsaw.make(grid="2x2", outputs=io.BytesIO()),
        lambda made: made.to_image(-5),
        lambda made: made.to_shapely(0),
        lambda made: made.to_trimesh(layout="exploded"),
        lambda made: made.puzzle.flatten(points=0),
        lambda made: jigsaw.extrude(made.puzzle.flatten(), -3),
        lambda made: jigsaw.extrude(made.puzzle.flatten(), float("nan")),
        lambda made: jigsaw.bevel(jigsaw.extrude(made.puzzle.flatten(), 3), 5),
        lambda made: jigsaw.bevel(jigsaw.extrude(made.puzzle.flatten(), 3), 1, 0),
    ],
)
def test_a_python_call_refuses_what_it_cannot_follow(call):
    with pytest.raises(jigsaw.JigsawError):
        call(jigsaw.make(grid="2x2", seed=1))


def test_automatic_fits_are_never_refused_where_varied_ones_work():
    side = [
        [(0, 0), (20, 0), (48, -6), (41, 10)],
        [(41, 10), (38, 16), (30, 18), (50, 32)],
        [(50, 32), (70, 18), (62, 16), (59, 10)],
        [(59, 10), (52, -6), (80, 0), (100, 0)],
    ]
    report = jigsaw.make(grid="9x7", style=jigsaw.Connector.from_path("spade", side), seed=2).report
    assert report.sound and report.fits == "varied"
