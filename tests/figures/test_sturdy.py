import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from shapely import affinity

from jigsaw.errors import JigsawError
from jigsaw.figures.figure import Figure
from jigsaw.figures.load import OUTLINES, WHIMSIES, load_figure
from jigsaw.figures.sturdy import sturdy

WALL = 2.2
WIDTH = 1.1 * WALL


def faults(shape):
    """A judge that shares nothing with the repair: shave both sides, and compare all pairs of segments."""
    found = set()
    around = shape.envelope.buffer(20) - shape
    for side, name in ((shape, "neck"), (around, "slot")):
        shaved = shape.buffer(-0.49 * WIDTH) if side is shape else around.buffer(-0.49 * WIDTH)
        if shaved.is_empty or len(shapely.get_parts(shaved)) != len(shapely.get_parts(side)):
            found.add(name)
    for ring in shapely.get_rings(shape.segmentize(0.3)):
        points = np.array(ring.coords)
        points = np.concatenate([points[:-1], points])
        steps, middles = np.diff(points, axis=0), (points[1:] + points[:-1]) / 2
        heading = np.unwrap(np.arctan2(steps[:, 1], steps[:, 0]))
        for lag in range(1, len(steps) // 4):
            u_turn = np.abs(heading[lag:] - heading[:-lag]) >= np.radians(140.01)
            if (np.hypot(*(middles[lag:] - middles[:-lag])[u_turn].T) < 0.995 * WIDTH).any():
                found.add("U-turn")
    return found


def made(shape, size=40, keep_holes=False):
    figure = shape if isinstance(shape, Figure) else Figure("test", shape)
    result, notes = sturdy(figure, size, WALL, keep_holes=keep_holes)
    low, high = np.reshape(result.shape.bounds, (2, 2))
    assert result.shape.geom_type == "Polygon" and result.shape.is_valid
    assert (high - low).max() == pytest.approx(size) and low == pytest.approx(-high)
    assert not faults(result.shape)
    assert result.lines.is_empty or result.shape.contains(result.lines)
    return result, " ".join(notes)


SQUARE = shapely.box(-20, -20, 20, 20)
DUMBBELL = SQUARE - shapely.box(-5, 0.4, 5, 20) - shapely.box(-5, -20, 5, -0.4)
KEYHOLE = SQUARE - shapely.box(-0.5, 0, 0.5, 20) - shapely.Point(0, 0).buffer(4)
NEEDLE = shapely.Polygon([(0, -20), (9, 20), (-9, 20)])


def test_the_judge_can_fail():
    assert "neck" in faults(DUMBBELL) and "slot" in faults(KEYHOLE)
    assert faults(NEEDLE) == {"U-turn"}


@pytest.mark.parametrize("name", WHIMSIES)
def test_built_in_whimsies_need_no_repair_at_40_mm_and_survive_25(name):
    figure = load_figure(name)
    result, notes = made(figure)
    assert not notes and result.lines.length > 5
    assert shapely.hausdorff_distance(result.shape, figure.fitted(40).shape) < 1.1  # only points are rounded
    made(figure, 25)


@pytest.mark.parametrize("name", OUTLINES)
def test_built_in_outlines(name):
    result, notes = made(load_figure(name), 300, keep_holes=True)
    area = {"circle": np.pi * 150**2, "ellipse": 0.7 * np.pi * 150**2, "hexagon": 1.5 * 3**0.5 * 150**2}
    assert not notes and result.shape.area == pytest.approx(area.get(name, 55_000), rel=1e-3 if name in area else 0.1)


def test_each_fault_is_mended_and_named_while_corners_stay_crisp():
    for shape, words in ((DUMBBELL, "thickened"), (KEYHOLE, "closed narrow gaps")):
        result, notes = made(shape)
        assert words in notes and result.shape.distance(shapely.Point(20, 20)) < 1e-6
    assert "blunted" in made(NEEDLE)[1]


def test_a_split_and_an_eye_become_engraving():
    eye = shapely.Point(10, 0).buffer(2)
    result, notes = made(SQUARE - shapely.box(-0.2, -20, 0.2, 20) - eye)
    assert "joined 2 separate parts" in notes and "filled holes" in notes
    assert result.lines.buffer(0.05).covers(eye.exterior | shapely.LineString([(0.2, -15), (0.2, 15)]))


def test_a_split_too_wide_to_close_is_webbed_along_its_length():
    result, _ = made(SQUARE - shapely.box(-0.5, -20, 0.5, 20), 400, keep_holes=True)
    assert result.shape.contains(shapely.LineString([(0, -180), (0, 180)]))


def test_an_outline_keeps_only_its_large_holes():
    ring = SQUARE - shapely.Point(0, 0).buffer(10) - shapely.Point(15, 15).buffer(1)
    result, notes = made(ring, keep_holes=True)
    assert result.shape.area == pytest.approx(1600 - 100 * np.pi, rel=0.01) and "small holes" in notes
    assert made(ring)[0].shape.area == pytest.approx(1600)


def test_far_parts_are_bridged_but_specks_dropped():
    result, notes = made(shapely.box(0, 0, 10, 10) | shapely.box(30, 0, 40, 10) | shapely.box(0, 30, 0.3, 30.3))
    assert "specks" in notes and result.shape.bounds[3] < 7


@pytest.mark.parametrize(("text", "size"), [("S", 30), ("Anna", 45), ("Jörg", 70), ("I love you", 120)])
def test_names_keep_their_letters(text, size):
    figure = load_figure(f"text:{text}")
    result, _ = made(figure, size)
    shown = (result.lines | result.shape.boundary).buffer(0.8)
    edges = figure.fitted(size).shape.boundary
    assert (edges & shown).length > 0.9 * edges.length


POINT = st.tuples(st.integers(0, 40), st.integers(0, 40))
STROKE = st.tuples(st.lists(POINT, min_size=2, max_size=4, unique=True), st.floats(0.05, 5))


@given(st.lists(STROKE, min_size=1, max_size=4), st.booleans())
def test_any_scribble_becomes_sound(strokes, keep_holes):
    parts = [shapely.LineString(line).buffer(half, cap_style="flat", join_style="mitre") for line, half in strokes]
    made(shapely.union_all(parts), keep_holes=keep_holes)


def test_impossible_requests():
    with pytest.raises(JigsawError, match="at least 8 mm"):
        sturdy(load_figure("cat"), 5, WALL, keep_holes=False)
    with pytest.raises(JigsawError, match="positive"):
        sturdy(load_figure("cat"), float("nan"), WALL, keep_holes=False)


def test_other_peoples_clip_art(outside_files):
    for path in (outside_files / "silhouettes").glob("*.svg"):
        result, _ = made(load_figure(path))
        assert 200 < result.shape.area < 1150  # neither a scrap nor the square behind the figure


def test_a_caller_may_change_the_notes_that_it_was_given():
    figure = Figure("test", NEEDLE)
    sturdy(figure, 40, WALL, keep_holes=False)[1].clear()
    assert sturdy(figure, 40, WALL, keep_holes=False)[1] == ["test: blunted sharp tips"]


def sharpest_corner(shape):
    """In degrees, between the points 1.5 mm back along the outline either way."""
    ring = shape.exterior
    stops = np.arange(0, ring.length, 0.05)
    before, here, after = (
        shapely.get_coordinates(shapely.line_interpolate_point(ring, (stops + step) % ring.length)) @ [1, 1j]
        for step in (-1.5, 0, 1.5)
    )
    return np.degrees(np.abs(np.angle((before - here) / (after - here)))).min()


@pytest.mark.parametrize("angle", [25, 38, 42, 50, 58])
def test_pointed_tips_and_notches_are_rounded(angle):
    half = 20 * np.tan(np.radians(angle / 2))
    tip = shapely.Polygon([(0, -20), (half, 0), (20, 0), (20, 20), (-20, 20), (-20, 0), (-half, 0)])
    notch = SQUARE - shapely.Polygon([(0, 0), (half, 20), (-half, 20)])
    for shape in (tip, notch):
        assert sharpest_corner(shape) == pytest.approx(angle, abs=1.5)
        assert sharpest_corner(made(shape)[0].shape) > 57


@pytest.mark.parametrize("name", WHIMSIES)
def test_no_built_in_whimsy_gives_a_piece_a_point(name):
    assert sharpest_corner(sturdy(load_figure(name), 40, WALL, keep_holes=False)[0].shape) > 56


@pytest.mark.parametrize("size", [32, 45, 300])
def test_a_boat_keeps_the_gaps_between_its_hull_and_sails(size):
    hull = shapely.Polygon([(0, 40), (48, 40), (42, 48), (6, 48)])
    jib, mainsail = shapely.Polygon([(2, 37), (19, 37), (19, 12)]), shapely.Polygon([(21, 37), (46, 37), (21, 0)])
    result, notes = made(hull | jib | mainsail, size)
    assert "joined 3 separate parts" in notes
    between = shapely.LineString([(-size, 0.3 * size), (size, 0.3 * size)])
    assert (result.shape & between).length < 0.25 * size


def test_a_mosaic_is_merged_and_a_scatter_refused():
    def tiles(side):
        return shapely.MultiPolygon([shapely.box(x, y, x + side, y + side) for x in range(20) for y in range(20)])

    assert made(tiles(0.9), 300)[0].shape.area == pytest.approx(300**2, rel=0.01)
    with pytest.raises(JigsawError, match="400 separate parts"):
        made(tiles(0.5), 300)


def test_a_sheet_of_intricate_parts_becomes_one_mass():
    key = load_figure("key").fitted(8).shape
    sheet = shapely.union_all([affinity.translate(key, 10 * x, 7 * y) for x in range(5) for y in range(5)])
    result, notes = made(sheet, 300, keep_holes=True)
    assert "filled the space between" in notes and not result.shape.interiors
    assert result.shape.area > 0.75 * result.shape.envelope.area
