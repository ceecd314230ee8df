import re
import shlex

import judges
import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

import jigsaw
from jigsaw.cut.joints.styles import STYLES
from jigsaw.geometry.curves import Curves, lines
from jigsaw.trace import trace
from jigsaw.verify.locks import grips
from jigsaw.verify.pinches import find_pinches

LASER = {"kerf": 0.2, "min_wall": 2}


def assert_sound(made, path, locks=True):
    """By shapely alone, on the written file."""
    report, pieces = made.report, judges.svg_regions(path)
    assert len(pieces) == report.pieces
    assert judges.weak(pieces, report.min_wall_mm + report.kerf_mm).tolist() == []
    joints = [line for _, _, line in judges.joints(pieces)]
    loose = sum(judges.slides_apart(line, report.kerf_mm) for line in joints)
    assert loose == report.loose_joints
    assert not report.grid or loose == (0 if locks else len(joints))
    if report.fits == "unique":
        assert judges.false_fits(joints, report.fit_tolerance_mm) == set()
    return pieces, joints


@pytest.mark.long
def test_the_headline_puzzle_has_no_fault_of_any_kind(tmp_path):
    made = jigsaw.make(grid="38x27", size="700x500", seed=7, fits="unique", outputs=tmp_path / "c.svg", **LASER)
    assert len(assert_sound(made, tmp_path / "c.svg")[1]) == 1987
    assert made.report.false_fits == 0


@pytest.mark.parametrize("style", [*STYLES, "heart,dovetail,curl"])
@pytest.mark.parametrize(("grid", "size"), [("9x7", "166x130"), ("5x4", "180x80"), ("1x6", "20x120")])
def test_every_style_keeps_every_guarantee(style, grid, size, tmp_path):
    made = jigsaw.make(grid=grid, size=size, style=style, seed=1, fits="unique", outputs=tmp_path / "c.svg", **LASER)
    assert_sound(made, tmp_path / "c.svg", locks=style != "none")


@pytest.mark.long
@settings(max_examples=40)
@given(
    st.fixed_dictionaries(
        {
            "grid": st.tuples(st.integers(1, 5), st.integers(1, 5)),
            "seed": st.integers(0, 10**6),
            "cut": st.sampled_from(["ribbon", "hex"]),
            "style": st.sampled_from([name for name in STYLES if name != "none"]),
        },
        optional={
            "size": st.tuples(st.integers(60, 200), st.integers(60, 200)),
            "jiggle": st.floats(0, 0.3),
            "variation": st.floats(0, 1),
            "tab_size": st.floats(0.1, 0.5),
            "concavity": st.floats(0, 0.2),
            "wave": st.floats(0, 0.5),
            "min_wall": st.floats(0, 3),
            "kerf": st.floats(0, 0.5),
        },
    )
)
def test_whatever_is_accepted_is_sound(tmp_path, options):
    try:
        made = jigsaw.make(outputs=tmp_path / "c.svg", **options)
    except jigsaw.JigsawError as refusal:
        assert "use " in str(refusal)
    else:
        assert_sound(made, tmp_path / "c.svg")


@pytest.mark.parametrize("style", ["classic", "chunky", "double"])
def test_the_thinnest_wall_is_where_shaving_first_breaks_a_piece(style, tmp_path):
    made = jigsaw.make(grid="6x5", seed=3, style=style, min_wall=1, kerf=0.2, outputs=tmp_path / "c.svg")
    pieces, width = judges.svg_regions(tmp_path / "c.svg"), made.report.thinnest_wall_mm + 0.2
    assert len(judges.weak(pieces, width - 0.03)) == 0
    assert len(judges.weak(pieces, width + 0.08)) > 0


@pytest.mark.parametrize("wall", [4, 6, 8, 10])
def test_a_wall_wider_than_whole_tabs_still_fails(wall, tmp_path):
    jigsaw.make(grid="4x3", seed=1, outputs=tmp_path / "c.svg")
    assert jigsaw.check(tmp_path / "c.svg", min_wall=wall).report.weak_pieces >= 6


@pytest.mark.long
def test_varied_counts_its_false_fits_as_comparing_all_pairs_does(tmp_path):
    made = jigsaw.make(grid="6x5", seed=3, fits="varied", variation=0.3, fit_tolerance=0.45, outputs=tmp_path / "c.svg")
    joints = assert_sound(made, tmp_path / "c.svg")[1]
    assert 10 < len(judges.false_fits(joints, 0.44)) <= made.report.false_fits <= len(judges.false_fits(joints, 0.48))


@pytest.mark.parametrize("style", ["classic", "curl"])
def test_identical_makes_every_joint_fit_every_other(style, tmp_path):
    made = jigsaw.make(grid="5x4", seed=3, fits="identical", style=style, outputs=tmp_path / "c.svg")
    joints = assert_sound(made, tmp_path / "c.svg")[1]
    assert made.report.false_fits == len(judges.false_fits(joints, 0.01)) == 31 * 30 // 2


@pytest.mark.long
def test_auto_keeps_going_where_the_false_fits_fall_steadily():
    assert jigsaw.make(cut="hex", pieces=500, cell=25, preset="laser", seed=1).report.false_fits == 0


def test_a_new_joint_that_fails_the_full_check_does_not_undo_the_others(monkeypatch):
    """The tables are made to pass every offer, so that the measurement has joints to object to."""
    from jigsaw.cut.joints.draw import Dealer
    from jigsaw.cut.joints.unique import FalseFits

    options = {"cut": "hex", "pieces": 120, "preset": "laser", "seed": 1}
    monkeypatch.setattr(FalseFits, "is_worth_mending", False)
    at_first = jigsaw.make(**options).report.false_fits
    monkeypatch.undo()
    monkeypatch.setattr(Dealer, "lacks_room", lambda self, cuts, *cards: np.zeros(len(cuts), dtype=bool))
    made = jigsaw.make(**options)
    assert jigsaw.check(made).sound and made.report.false_fits < at_first / 10


@pytest.mark.parametrize(
    ("options", "least_bend"),
    [({"grid": "38x27", "size": "700x500"}, 0.038)]
    + [
        ({"pieces": 300, "cell": 22, "preset": "laser", "cut": cut}, 0.035)
        for cut in ("hex", "random", "cairo", "rings")
    ],
)
def test_joints_are_as_round_as_a_real_die_and_all_differ(options, least_bend):
    made = jigsaw.make(seed=11, **options)
    pieces = made.to_shapely(0.001)
    lines = [line for _, _, line in judges.joints(pieces)]
    bends, heads = judges.looks(lines, np.sqrt(np.median(shapely.area(pieces))))
    assert np.quantile(bends, 0.05) >= least_bend and np.median(heads) >= 1.6 and made.report.false_fits == 0


@pytest.mark.long
def test_auto_says_when_it_falls_back():
    assert jigsaw.make(grid="8x8", seed=1).report.fits == "unique"
    crowded = jigsaw.make(grid="12x12", size="36x36", seed=1).report
    assert crowded.fits == "varied"
    assert crowded.false_fits > 0


@pytest.mark.long
@pytest.mark.parametrize(
    "options",
    [
        {"min_wall": 7},
        {"tab_size": 0.5, "head": 0.7, "fits": "identical"},
        {"kerf": 3},
        {"size": "24x18", "fits": "unique"},
        {"neck": 0.03},
        {"head": 0.1},
    ],
)
def test_a_refusal_names_settings_that_work_and_writes_nothing(options, tmp_path):
    options = {"grid": "8x6", "seed": 1, "outputs": tmp_path / "c.svg"} | options
    with pytest.raises(jigsaw.JigsawError) as refusal:
        jigsaw.make(**options)
    assert list(tmp_path.iterdir()) == []
    words = shlex.split(re.search(r"use ((--\S+ [\w.]+ ?)+)", str(refusal.value))[1])
    cure = {name[2:].replace("-", "_"): value for name, value in zip(words[::2], words[1::2], strict=True)}
    assert_sound(jigsaw.make(**(options | cure)), tmp_path / "c.svg")


def test_a_wedge_and_a_gap_between_long_segments_are_found():
    wedge = [(0, 0), (40, 0), (4, 1.5), (0, 30)]
    near_miss = [(0, 0), (60, 0), (60, 20), (14, 20), (8, 2), (5, 1), (2.5, 3), (2.5, 20), (0, 20)]
    for points, narrowest in ((wedge, 0), (near_miss, 1)):
        nodes = np.array(points, dtype=float)
        ends = np.column_stack([np.arange(len(nodes)), np.roll(np.arange(len(nodes)), -1)])
        piece = trace((60, 30), nodes, ends, Curves.regular(polyline(*points, points[0])[:, None]))
        assert find_pinches(piece, piece.flatten_cuts(0.01), 2).width.min() == pytest.approx(narrowest, abs=1e-3)


def polyline(*points):
    points = np.array(points, dtype=float)
    return lines(points[:-1], points[1:])


def test_grip_of_known_shapes():
    tee = polyline((0, 0), (8, 0), (8, 2), (7, 2), (7, 5), (13, 5), (13, 2), (12, 2), (12, 0), (20, 0))
    square = polyline((0, 0), (8, 0), (8, 5), (12, 5), (12, 0), (20, 0))
    slanted = polyline((0, 0), (8, 0), (4, 5), (8, 5), (12, 0), (20, 0))
    assert grips(Curves.of([tee, square, slanted, polyline((0, 0), (20, 0))])) == pytest.approx([1, 0, 0, 0], abs=0.02)


def test_users_add_a_style_from_python_or_from_an_svg(tmp_path):
    points = [(0, 0), (42, 0), (42, 12), (34, 12), (34, 27), (66, 27), (66, 12), (58, 12), (58, 0), (100, 0)]
    path = "M" + " L".join(f"{x} {50 - y}" for x, y in points)
    (tmp_path / "tee.svg").write_text(f'<svg xmlns="http://www.w3.org/2000/svg"><path d="{path}" stroke="red"/></svg>')
    for style in (jigsaw.Connector.from_path("tee", polyline(*points)), tmp_path / "tee.svg"):
        made = jigsaw.make(grid="4x4", seed=1, style=style, outputs=tmp_path / "c.svg")
        assert_sound(made, tmp_path / "c.svg")
        assert set(made.puzzle.curves.counts[made.puzzle.joints]) == {9}


def test_styles_differ_at_a_glance():
    shapes = []
    for name in STYLES:
        made = jigsaw.make(grid="2x1", style=name, seed=1, fits="identical")
        shapes += [line for _, _, line in judges.joints(made.to_shapely())]
    assert len(shapes) == 9
    assert judges.false_fits(shapes, 0.5) == set()
    assert shapely.is_simple(shapes).all()


@pytest.mark.long
@pytest.mark.parametrize("seed", range(40, 50))
def test_the_last_false_fits_of_a_crowded_board_are_removed_too(seed):
    assert jigsaw.make(grid="38x27", size="700x500", seed=seed).report.false_fits == 0
