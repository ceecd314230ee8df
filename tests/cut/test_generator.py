import judges
import numpy as np
import pytest
import shapely

import edgecheck
import jigsaw
from jigsaw.cut.plan import nearest_grid
from jigsaw.cut.tilings.lattice import Lattice
from jigsaw.geometry.curves import arriving, leaving
from jigsaw.verify.classify import SILHOUETTES, classify, patterns
from jigsaw.verify.fits import aligned


def joints_of(**options):
    puzzle = jigsaw.make(**({"grid": "6x6", "seed": 4, "fits": "varied"} | options)).puzzle
    return aligned(puzzle.curves.take(puzzle.joints))


def tab_measures(joints):
    """Height, neck, head, sideways offset and dip of each joint, from dense points."""
    lines = joints.flatten(np.full(len(joints.cubics), 60))
    for x, y in lines.points.reshape(len(joints), -1, 2).transpose(0, 2, 1):
        y = y if y.max() > -y.min() else -y
        back = np.flatnonzero(np.diff(x) < 0)
        left, right = back[0], back[-1] + 1
        yield y.max(), x[right] - x[left], np.ptp(x[left:right]), x[y.argmax()], -y.min()


def test_every_grid_up_to_40_by_40_agrees_with_the_formula():
    for columns in range(1, 41):
        for rows in range(1, 41):
            kinds = classify(Lattice(columns, rows, False).topology(range(rows))[0])
            counts = edgecheck.grid_counts(columns, rows)
            assert np.bincount(kinds, minlength=3).tolist() == [counts.corner, counts.edge, counts.interior]


@pytest.mark.parametrize(
    ("grid", "kinds"),
    [("1x1", (1, 0, 0)), ("1x7", (2, 5, 0)), ("7x1", (2, 5, 0)), ("2x5", (4, 6, 0)), ("38x27", (4, 122, 900))],
)
def test_known_grids_are_classed_right_and_edgecheck_agrees(grid, kinds, tmp_path):
    report = jigsaw.make(grid=grid, seed=1, corner_radius=10, outputs=tmp_path / "p.json").report
    assert (report.corner, report.edge, report.interior) == kinds
    assert report.border == report.expected_border
    assert edgecheck.check_layout(tmp_path / "p.json").ok


def test_a_classic_joint_is_three_smooth_cubics():
    joints = joints_of()
    assert set(joints.counts) == {3}
    cubics = joints.cubics.reshape(-1, 3, 4, 2)
    assert np.abs(arriving(cubics[:, :2]) - leaving(cubics[:, 1:])).max() < 2e-3


def test_tabs_have_the_sizes_that_were_asked_for():
    asked = {"tab_size": 0.3, "neck": 0.16, "head": 0.28, "variation": 0, "jiggle": 0}
    height, neck, head, offset, dip = np.array(list(tab_measures(joints_of(concavity=0.04, **asked)))).T
    assert height == pytest.approx(6, abs=0.02)
    assert neck == pytest.approx(3.2, abs=0.2)
    assert head == pytest.approx(5.6, abs=0.02)
    assert offset == pytest.approx(0, abs=0.01)
    deeper = np.array(list(tab_measures(joints_of(concavity=0.08, **asked))))[:, 4]
    assert np.median(deeper) > dip.max() + 0.5 > 0.9


def test_every_proportion_varies_and_tabs_point_both_ways():
    joints = joints_of(jiggle=0)
    assert (np.array(list(tab_measures(joints))).std(axis=0) > 0.15).all()
    assert 0.3 < np.mean(joints.cubics[1::3, 1, 1] > 0) < 0.7


def test_inner_corners_are_jiggled_and_the_border_is_straight():
    made = jigsaw.make(grid="6x5", seed=1, jiggle=0.2)
    stray = np.abs((made.puzzle.nodes + 10) % 20 - 10)
    assert 3 < stray.max() <= 4
    assert shapely.union_all(made.to_shapely()).equals(shapely.box(0, 0, 120, 100))


@pytest.mark.parametrize("grid", ["1x1", "4x3"])
def test_rounded_corners_remove_the_right_area(grid):
    made = jigsaw.make(grid=grid, size="80x60", seed=1, corner_radius=8)
    assert shapely.area(made.to_shapely(0.002)).sum() == pytest.approx(4800 - (4 - np.pi) * 64, abs=0.1)


@pytest.mark.parametrize(
    ("pieces", "aspect", "grid"),
    [(1000, 1.4, (38, 27)), (24, 1.5, (6, 4)), (100, 1, (10, 10)), (1, 3, (1, 1)), (2, 1, (2, 1)), (10, 0.1, (1, 10))],
)
def test_pieces_picks_the_nearest_square_grid(pieces, aspect, grid):
    assert nearest_grid(pieces, aspect) == grid


def test_the_true_count_is_said():
    report = jigsaw.make(pieces=1000, size="700x500", seed=1, fits="varied").report
    assert report.pieces == 1026
    assert "1,026" in report.notes[0]


def test_patterns_match_the_tabs_seen_in_the_outlines():
    made = jigsaw.make(grid="12x12", seed=2, jiggle=0, fits="varied")
    spelled, pattern = patterns(made.puzzle)
    for number, piece in enumerate(made.to_shapely()):
        row, column = divmod(number, 12)
        cell = shapely.box(20 * column - 2.8, 20 * row - 2.8, 20 * column + 22.8, 20 * row + 22.8)
        beyond = piece.difference(cell)
        assert spelled[pattern[number]].count("T") == (0 if beyond.is_empty else shapely.get_num_geometries(beyond))
        assert spelled[pattern[number]].count("F") == (column in (0, 11)) + (row in (0, 11))
    assert {name for name in made.report.silhouettes if "F" not in name} == set(SILHOUETTES)


def test_the_svg_is_true_size_and_cuts_each_line_once(tmp_path):
    report = jigsaw.make(grid="38x27", size="700x500", seed=7, outputs=tmp_path / "c.svg").report
    assert 'height="500mm"' in (tmp_path / "c.svg").read_text()
    strokes = judges.svg_strokes(tmp_path / "c.svg")
    lines = [shapely.LineString(points) for points in strokes]
    assert len(strokes) == 26 + 37 + 1
    assert shapely.length(lines).sum() == pytest.approx(shapely.union_all(lines).length)
    assert report.cut_length_mm == pytest.approx(shapely.length(lines).sum(), rel=0.003)
    travel = sum(np.hypot(*(b[0] - a[-1])) for a, b in zip(strokes, strokes[1:], strict=False))  # noqa: RUF007
    assert report.travel_mm == pytest.approx(travel, abs=0.01)
    assert travel < 0.08 * report.cut_length_mm
