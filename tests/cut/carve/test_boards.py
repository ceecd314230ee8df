"""Carved boards, judged from the SVG that they are written to."""

import re
import tempfile
from collections import Counter
from pathlib import Path

import judges
import maps
import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

import jigsaw
from jigsaw.figures.load import WHIMSIES
from jigsaw.puzzle import ORDINARY, VOID, WHIMSY
from jigsaw.verify.invariants import validate

RING = shapely.Point(0, 0).buffer(10, quad_segs=90) - shapely.Point(0, 0).buffer(4, quad_segs=90)


def judge(**options):
    """Make a puzzle and hold its SVG to every promise. Returns the puzzle and its pieces as the judge found them."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "cut.svg"
        made = jigsaw.make(outputs=path, **options)
        regions = judges.svg_regions(path)
    report, puzzle = made.report, made.puzzle
    validate(puzzle)
    cores = shapely.point_on_surface(made.to_shapely())
    piece, region = shapely.STRtree(regions).query(cores, predicate="within")
    assert piece.tolist() == list(range(report.pieces)) and len(set(region)) == report.pieces
    pieces = regions[region]
    outline = shapely.union_all(regions)
    assert len(regions) - len(pieces) == len(shapely.union_all(pieces).interiors)
    assert outline.bounds == pytest.approx((0, 0, *report.size_mm), abs=0.1 + options.get("corner_radius", 0))
    assert shapely.area(pieces) == pytest.approx(shapely.area(made.to_shapely()), rel=0.01)

    assert not len(judges.weak(pieces, 0.99 * (report.min_wall_mm + report.kerf_mm)))
    ordinary = puzzle.role == ORDINARY
    assert shapely.area(pieces[ordinary]).min() > np.median(shapely.area(pieces[ordinary])) / 3
    joints = judges.joints(pieces)
    if options.get("style") != "none" and len(pieces) > 2:
        locked = [(a, b) for a, b, line in joints if line.is_closed or not judges.slides_apart(line, report.kerf_mm)]
        held = Counter(piece for pair in locked for piece in pair)
        neighbors = Counter(piece for a, b, _ in joints if ordinary[a] and ordinary[b] for piece in (a, b))
        assert all(held[piece] >= min(neighbors[piece], 2) for piece in np.flatnonzero(ordinary))
        together = {int(ordinary.argmax())}
        for _ in pieces:
            together |= {piece for pair in locked if together & set(pair) for piece in pair}
        assert together >= set(np.flatnonzero(ordinary))
        enclosing = shapely.Polygon(shapely.union_all(pieces[list(together)]).exterior)
        assert shapely.covered_by(pieces[~ordinary], enclosing).all()
    if report.fits == "unique":
        assert report.false_fits == 0
        assert not judges.false_fits([line for *_, line in joints], 0.29)
    assert report.expected_border is None
    return made, pieces


@pytest.mark.long
@settings(max_examples=8)
@given(
    cut=st.sampled_from(["random", "hex", "ribbon"]),
    outline=st.sampled_from([None, "circle", "ellipse", "heart", "hexagon"]),
    whimsy=st.lists(st.sampled_from(WHIMSIES), min_size=1, max_size=2),
    style=st.sampled_from(["classic", "chunky", "heart", "dovetail", "none"]),
    pieces=st.integers(40, 50),
    seed=st.integers(0, 10**6),
)
def test_tilings_outlines_whimsies_and_styles_combine(cut, outline, whimsy, style, pieces, seed):
    made, _ = judge(cut=cut, outline=outline, whimsy=whimsy, style=style, pieces=pieces, seed=seed)
    assert [each["name"] for each in made.report.whimsies] == whimsy
    assert np.count_nonzero(made.puzzle.role == WHIMSY) == len(whimsy)
    if cut == "random" or outline:
        assert len(made) == pieces


@pytest.mark.parametrize("count", [1, 2, 3, 4, 5, 7, 13, 44])
def test_a_random_cut_has_exactly_the_pieces_asked_for(count):
    made, pieces = judge(cut="random", pieces=count, seed=count)
    assert len(pieces) == count
    assert shapely.area(pieces).sum() == pytest.approx(np.prod(made.report.size_mm))


def test_random_pieces_have_four_or_five_sides_that_run_every_way():
    made = jigsaw.make(cut="random", pieces=400, seed=1)
    puzzle = made.puzzle
    assert (made.report.corner, made.report.false_fits) == (4, 0)
    assert np.isin(np.diff(puzzle.dart_offsets), [4, 5]).mean() > 0.9
    x, y = (puzzle.curves.stops - puzzle.curves.starts)[puzzle.joints].T
    slants = np.histogram(np.degrees(np.arctan2(y, x)) % 90, bins=6, range=(0, 90))[0]
    assert slants.min() > 0.08 * len(x)
    areas = puzzle.flatten().areas()
    assert 0.4 < areas.min() / areas.mean() < areas.max() / areas.mean() < 2.2


def test_the_same_seed_gives_the_same_cuts_and_another_does_not():
    one, again, other = (jigsaw.make(cut="random", pieces=30, outline="heart", seed=seed) for seed in (5, 5, 6))
    assert np.array_equal(one.puzzle.curves.cubics, again.puzzle.curves.cubics)
    assert not np.array_equal(one.puzzle.nodes, other.puzzle.nodes)


def test_a_circle_stays_a_circle_of_few_curves(tmp_path):
    made, pieces = judge(outline="circle", pieces=40, size="200x150", seed=1)
    assert made.report.size_mm == (150, 150)
    assert any("keeps its proportions" in note for note in made.report.notes)
    rim = shapely.get_coordinates(shapely.union_all(pieces).exterior)
    assert np.hypot(*(rim - 75).T) == pytest.approx(75, abs=0.05)
    made.write(tmp_path / "cut.svg")
    assert len(re.findall("[CL]", (tmp_path / "cut.svg").read_text())) < 8 * len(pieces)


def test_an_ellipse_takes_the_size_given():
    assert jigsaw.make(outline="ellipse", pieces=30, size="240x90", seed=1).report.size_mm == (240, 90)


@pytest.mark.parametrize(
    ("outline", "radius", "corners"),
    [("circle", 0, 0), ("heart", 0, 1), ("hexagon", 0, 6), ("hexagon", 5, 6), (None, 8, 4)],
)
def test_corner_pieces_are_at_the_corners_of_the_outline(outline, radius, corners):
    made, pieces = judge(cut="random", outline=outline, corner_radius=radius, pieces=36, seed=2)
    rim = shapely.union_all(pieces).exterior
    assert made.report.corner == corners
    assert made.report.border == np.count_nonzero(shapely.length(shapely.intersection(pieces, rim)) > 0.1)


STAR = shapely.Polygon(
    [(r * np.sin(a), -r * np.cos(a)) for a, r in zip(np.arange(10) * np.pi / 5, [10, 3.6] * 5, strict=True)]
)
LEAF = shapely.Point(0, 9.5).buffer(10, quad_segs=200) & shapely.Point(0, -9.5).buffer(10, quad_segs=200)


@pytest.mark.parametrize(("outline", "corners"), [(STAR, 5), (LEAF, 2)], ids=["star", "leaf"])
def test_a_blunted_tip_is_still_a_corner_to_make_and_to_check(outline, corners, tmp_path):
    made = jigsaw.make(outline=outline, pieces=60, seed=1, outputs=tmp_path / "cut.svg")
    assert any("blunted" in note for note in made.report.notes)
    assert made.report.corner == jigsaw.check(tmp_path / "cut.svg").report.corner == corners


def test_a_kink_too_small_to_be_drawn_is_no_corner():
    nicked = shapely.Polygon([(0, 0), (60, 0), (60.01, -0.015), (60.02, 0), (120, 0), (120, 100), (0, 100)])
    assert jigsaw.make(outline=nicked, size="120x100", pieces=30, seed=1).report.corner == 4


@pytest.mark.parametrize("cut", ["random", "hex", "ribbon"])
def test_an_outline_keeps_its_hole(cut):
    made, pieces = judge(cut=cut, outline=RING, pieces=48, size="160x160", seed=3)
    assert len(pieces) == 48
    assert shapely.area(pieces).sum() == pytest.approx(np.pi * (80**2 - 32**2), rel=0.002)
    assert not (made.puzzle.sides == VOID).any()


def test_a_narrow_limb_is_a_chain_of_ordinary_pieces():
    pan = shapely.box(0, 0, 100, 100) | shapely.box(90, 44, 260, 56)
    _, pieces = judge(cut="random", outline=pan, pieces=30, size="260x100", seed=1)
    in_limb = pieces[shapely.intersects(pieces, shapely.box(110, 0, 260, 100))]
    assert len(in_limb) >= 4
    assert shapely.area(in_limb).max() < 1.6 * np.median(shapely.area(pieces))


@pytest.mark.long
@pytest.mark.parametrize("width", [8.2, 8.6, 9.0, 9.4])
def test_a_limb_that_is_barely_too_narrow_for_tabs_does_not_spoil_the_count(width):
    legs = [shapely.box(x, 90, x + width, 190) for x in (10, 60, 140)]
    stool = shapely.union_all([shapely.box(0, 0, 160, 100), *legs])
    made = jigsaw.make(outline=stool, size="160x190", pieces=46, preset="laser", seed=2)
    assert len(made) == 46 and made.report.sound


@pytest.mark.parametrize(("option", "seed"), [("whimsy", 1), ("whimsy", 2), ("outline", 3)])
def test_a_jagged_coastline_is_a_whimsy_or_an_outline(option, seed):
    country = max(maps.wiggly_map(seed, countries=3, roughness=2), key=lambda polygon: polygon.area)
    judge(pieces=40, preset="laser", seed=1, **{option: shapely.Polygon(country.exterior)})


def test_a_void_is_empty_and_makes_no_border_pieces():
    made, pieces = judge(cut="random", pieces=50, size="180x140", void="circle@90,70,40", seed=1)
    assert len(pieces) == 50
    assert shapely.area(pieces).sum() == pytest.approx(180 * 140 - np.pi * 20**2, abs=3)
    (void,) = made.report.voids
    assert void.items() >= {"name": "circle", "piece": None, "x": 90, "y": 70, "size": 40, "angle": 0}.items()
    frame = shapely.box(0, 0, 180, 140).exterior
    assert made.report.border == np.count_nonzero(shapely.intersects(pieces, frame))


def test_far_from_a_whimsy_a_ribbon_cut_keeps_its_grid():
    puzzle = jigsaw.make(grid="12x6", whimsy="cat@50,60,40", jiggle=0, seed=1).puzzle
    far = puzzle.nodes[puzzle.nodes[:, 0] > 130]
    assert len(far) == 6 * 7
    assert far == pytest.approx(np.rint(far / 20) * 20, abs=0.01)


@pytest.mark.parametrize("whimsy", ["star@50,50,9", "cat@22,26,40", "text:Jo", "hexagon"])
def test_awkward_whimsies_have_no_tabs_and_ordinary_neighbors(whimsy):
    made, pieces = judge(grid="8x6", whimsy=whimsy, kerf=0.2, seed=1)
    puzzle = made.puzzle
    assert {puzzle.styles[style] for style in puzzle.edge_style[puzzle.cuts_of(puzzle.role == WHIMSY)]} == {"plain"}
    assert shapely.area(pieces[puzzle.role == ORDINARY]).max() < 1.6 * 400


@pytest.mark.long
def test_a_large_whimsy_keeps_its_outline_and_the_count_stays():
    made, pieces = judge(pieces=101, size="300x210", whimsy="heart@150,105,110", seed=1)
    puzzle = made.puzzle
    styles = [puzzle.styles[style] for style in puzzle.edge_style[puzzle.cuts_of(puzzle.role == WHIMSY)]]
    assert "classic" not in styles
    assert abs(len(made) - 101) <= 3
    areas = shapely.area(pieces[puzzle.role == ORDINARY])
    assert np.quantile(areas, 0.95) < 2 * np.quantile(areas, 0.05)


@pytest.mark.long
def test_crowded_figures_are_turned_no_further_than_the_manual_says():
    made = jigsaw.make(pieces=60, outline="heart", whimsies=7, seed=3, fits="varied")
    assert 10 < max(abs(whimsy["angle"]) for whimsy in made.report.whimsies) <= 28


@pytest.mark.long
def test_a_name_too_long_for_its_board_is_refused_with_a_board_that_holds_it():
    options = {"pieces": 12, "whimsy": "letters:Jürgen", "preset": "laser", "seed": 87}
    with pytest.raises(jigsaw.JigsawError, match="too small for its figures") as refusal:
        jigsaw.make(**options)
    assert len(jigsaw.make(**options | refusal.value.advice[0].options).report.whimsies) == 6


@pytest.mark.long
def test_copies_of_one_whimsy_make_no_false_fits():
    made, _ = judge(cut="random", pieces=70, whimsy=["cat"] * 4, seed=1)
    assert made.report.fits == "unique"


@pytest.mark.long
@pytest.mark.parametrize("name", ["heart", "sailboat", "seahorse", "star", "tree"])
def test_other_peoples_silhouettes_are_whimsies_and_outlines(outside_files, name):
    path = outside_files / "silhouettes" / f"{name}.svg"
    assert len(judge(cut="random", pieces=24, whimsy=path, seed=1)[1]) == 24
    assert len(judge(cut="random", pieces=24, outline=path, seed=1)[1]) == 24


def test_a_tip_that_nearly_touches_a_cut_is_a_weak_piece(tmp_path):
    path = tmp_path / "tip.svg"
    path.write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" width="60mm" height="40mm" viewBox="0 0 60 40">'
        '<path fill="none" stroke="red" d="M0 0H60V40H0Z M30 0V40 M0 5H15L29.5 20L15 35H0"/></svg>'
    )
    assert jigsaw.check(path, min_wall=2).report.weak_pieces == 1
