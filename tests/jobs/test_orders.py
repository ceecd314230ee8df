"""A customer's order: the crop, protected zones, picked whimsies and inscriptions."""

import json
import re

import numpy as np
import pytest
import shapely
from judges import weak
from names import COMMON_NAMES
from PIL import Image, ImageDraw

import jigsaw
from jigsaw.figures.library import THEMES
from jigsaw.options.shapes import THEME_NAMES

# Red is the column and green the row, so a pixel tells where it came from.
ROWS, COLUMNS = np.mgrid[:240, :160]
PORTRAIT = np.dstack([COLUMNS, ROWS, 0 * ROWS]).astype(np.uint8)
BOARD = {"pieces": 48, "size": "160x120", "seed": 1}


def corners(made):
    """The column and row of the portrait at the top left and bottom right of the puzzle."""
    return np.asarray(made.picture)[[0, -1], [0, -1], :2].tolist()


def refusal(*picture, **options):
    with pytest.raises(jigsaw.JigsawError) as caught:
        jigsaw.make(*picture, **options)
    return str(caught.value)


def engraved(made):
    chains = [curves.flatten_within(0.01) for curves in made.puzzle.engraving.values()]
    return shapely.MultiLineString([line for each in chains for line in np.split(each.points, each.offsets[1:-1])])


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [[0, 60], [159, 179]]),
        ({"focus": "0.5,0.3"}, [[0, 12], [159, 131]]),
        ({"focus": (0.5, 1)}, [[0, 120], [159, 239]]),
        ({"crop": "50%,0.25,0.5,0.25"}, [[80, 60], [159, 119]]),
        ({"crop": np.array([0, 0, 0.5, 1]), "focus": "0,25;0"}, [[0, 0], [79, 59]]),
        ({"turn_to_fit": True}, [[0, 13], [159, 225]]),
    ],
)
def test_the_part_of_the_picture_that_is_kept(options, expected):
    assert corners(jigsaw.make(PORTRAIT, grid="4x3", size="80x60", seed=1, **options)) == expected


def test_a_saved_puzzle_keeps_its_crop_and_words():
    made = jigsaw.make(PORTRAIT, grid="4x3", size="80x60", focus="0.5,0", inscribe="A/B@40,30,8", seed=1)
    data = made.to_bytes("json")
    reopened = jigsaw.load(data)
    assert np.abs(np.subtract(corners(reopened), [[0, 0], [159, 119]])).max() <= 3
    assert json.loads(data)["options"]["inscribe"] == ["A/B@40,30,8"]
    assert b'id="engraving"' in reopened.to_bytes("svg") == made.to_bytes("svg")


def test_whimsies_come_from_the_theme_and_stay_off_a_zone():
    assert set(THEME_NAMES) == set(THEMES)
    zone, seen = shapely.Point(60, 60).buffer(35), set()
    for seed in (1, 2):
        made = jigsaw.make(**BOARD | {"size": "200x150", "seed": seed}, whimsies=2, theme="sea", avoid=(60, 60, 70))
        names = {figure["name"] for figure in made.report.whimsies}
        assert len(names) == 2 and names <= set(THEMES["sea"])
        assert not shapely.intersects(made.to_shapely()[made.puzzle.role == 1], zone).any()
        seen |= names
    assert len(seen) > 2


@pytest.mark.parametrize(
    ("zone", "options"),
    [
        ((80, 60, 36), {"cut": "random"}),
        ((80, 60, 20), {"preset": "laser"}),
        ((10, 10, 30), {"cut": "hex", "corner_radius": 5}),
        ((60, 20, 30), {"outline": "circle"}),
    ],
)
def test_a_kept_zone_lies_within_one_piece_with_a_few_tabs(zone, options):
    made = jigsaw.make(**BOARD, keep=zone, **options)
    pieces, puzzle = made.to_shapely(), made.puzzle
    (host,) = np.flatnonzero(shapely.intersects(pieces, shapely.Point(zone[:2]).buffer(zone[2] / 2)))
    joints = puzzle.joints[(puzzle.sides[puzzle.joints] == puzzle.piece_id[host]).any(axis=1)]
    styles = [puzzle.styles[style] for style in puzzle.edge_style[joints]]
    assert len(made) == 48 and puzzle.role[host] == 0
    assert 2 <= styles.count("classic") <= 4
    assert not np.any(weak(pieces, made.report.min_wall_mm))


@pytest.mark.parametrize("cut", ["ribbon", "random"])
def test_a_kept_piece_is_little_larger_than_its_zone(cut):
    pieces = jigsaw.make(pieces=100, size="240x170", keep="120,85,60", cut=cut, seed=3).to_shapely()
    (host,) = pieces[shapely.contains_xy(pieces, 120, 85)]
    assert host.contains(shapely.Point(120, 85).buffer(30)) and host.area < 1.25 * np.pi * 30**2


@pytest.mark.long
def test_the_advice_on_several_zones_names_them_all_and_works_with_the_whimsies():
    options = {"pieces": 40, "size": "200x140", "whimsy": "cat", "seed": 1}
    with pytest.raises(jigsaw.JigsawError, match="leaves no room") as refused:
        jigsaw.make(keep=["55,70,90", "145,70,90", "100,20,30"], **options)
    change = refused.value.advice[0].options
    assert len(change["keep"]) == 3 and jigsaw.make(**options, **change).report.sound


def test_a_name_board_that_overhangs_the_bed_is_advised_a_size_that_prints():
    options = {"pieces": 1, "whimsy": "letters:Olivia", "preset": "kids", "sheet": "256x256", "seed": 1}
    with pytest.raises(jigsaw.JigsawError) as refused:
        jigsaw.make(**options).to_files("stl")
    size = re.search(r"--size (\S+)$", str(refused.value))[1]
    assert jigsaw.make(size=size, **options).to_files("stl")


def test_a_mask_painted_over_the_picture_is_cropped_with_it(tmp_path):
    mask = Image.new("L", (160, 240), "white")
    ImageDraw.Draw(mask).ellipse((50, 160, 110, 190), fill="black")
    mask.save(tmp_path / "mask.png")
    made = jigsaw.make(PORTRAIT, **BOARD, focus="0.5,1", keep=tmp_path / "mask.png")
    assert shapely.contains(made.to_shapely(), shapely.LineString([(50, 55), (110, 55)])).sum() == 1
    assert "mask.png" in refusal(PORTRAIT, **BOARD, keep=tmp_path / "mask.png", outputs=tmp_path / "mask.png")


@pytest.mark.long
def test_faces_are_counted_and_kept_whole():
    data = pytest.importorskip("skimage.data")
    pytest.importorskip("cv2")
    made = jigsaw.make(data.astronaut(), pieces=60, size="200x200", keep="faces", seed=1)
    eyes_and_mouth = shapely.MultiPoint([(79, 39), (96, 40), (87, 57)]).convex_hull
    assert shapely.contains(made.to_shapely(), eyes_and_mouth).sum() == 1
    assert "Found 1 face," in made.report.notes[0]
    assert any("no faces" in note for note in jigsaw.make(PORTRAIT, **BOARD, keep="faces").report.notes)


def test_an_inscription_has_its_place_and_size_and_leaves_the_cut_alone():
    made = jigsaw.make(**BOARD, inscribe=jigsaw.Inscription("HEH", 70, 50, 12))
    left, top, right, bottom = engraved(made).bounds
    assert ((left + right) / 2, (top + bottom) / 2, bottom - top) == pytest.approx((70, 50, 12), abs=0.2)
    assert shapely.equals(made.to_shapely(), jigsaw.make(**BOARD).to_shapely()).all()
    assert len(made.to_bytes("stl")) > len(jigsaw.make(**BOARD).to_bytes("stl"))


@pytest.mark.parametrize(
    ("name", "value", "pattern", "form"),
    [
        ("keep", "500,60,30", r"try --keep (\S+)$", "{}"),
        ("keep", "80,60,110", r"use --keep (\S+\d)", "{}"),
        ("avoid", "-40,300,30", r"try --avoid (\S+)$", "{}"),
        ("inscribe", "Anna@400,60,10", r"fits at (\S+)$", "Anna{}"),
        ("inscribe", "Anna@80,60,90", r"fits at (\S+)$", "Anna{}"),
        ("crop", "0.6,0.5,0.6,0.7", r"try (\S+)$", "{}"),
        ("focus", "1.5,0.5", r"try (\S+)$", "{}"),
    ],
)
def test_a_refusal_names_a_value_that_works(name, value, pattern, form):
    advised = re.search(pattern, refusal(PORTRAIT, **BOARD, **{name: value}))[1]
    assert jigsaw.make(PORTRAIT, **BOARD, **{name: form.format(advised)}).report.sound


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"focus": "0.5,0.5"}, "a picture"),
        ({"outline": "picture"}, "needs a picture"),
        ({"keep": "Faces"}, "needs a picture"),
        ({"keep": "10,20"}, "X,Y,DIAMETER"),
        ({"keep": {"x": 1}}, "--keep"),
        ({"whimsies": "sea"}, "--theme sea"),
        ({"inscribe": "@10,10"}, "needs words"),
    ],
)
def test_bad_values_are_explained(options, words):
    assert words in refusal(**BOARD, **options)


@pytest.mark.parametrize("outline", ["picture", "same file", "mask"])
def test_art_lines_up_with_its_own_outline_and_has_no_white_rim(outline, tmp_path):
    mask = Image.new("L", (160, 240))
    ImageDraw.Draw(mask).ellipse((40, 100, 139, 179), fill=255)
    art = Image.fromarray(PORTRAIT)
    art.putalpha(mask)
    art.save(tmp_path / "art.png")
    Image.eval(mask, lambda value: 255 - value).save(tmp_path / "mask.png")
    source = {"same file": tmp_path / "art.png", "mask": tmp_path / "mask.png"}.get(outline, outline)
    made = jigsaw.make(tmp_path / "art.png", outline=source, pieces=12, size="100x80", seed=1)
    pixels = np.asarray(made.picture).astype(int)
    rows, columns = np.mgrid[20:60, 30:70]
    assert np.abs(pixels[rows, columns, :2] - np.dstack([columns + 40, rows + 100])).max() <= 1
    preview = np.asarray(made.to_image(200))
    assert preview[preview[..., 3] > 0][:, 2].mean() < 40, "the art has no blue, and white would bring some"


@pytest.mark.parametrize("name", ["I❤️U", *(pytest.param(name, marks=pytest.mark.long) for name in COMMON_NAMES)])
def test_a_name_fits_a_100_piece_a4_board(name):
    made = jigsaw.make(pieces=100, size="297x210", preset="laser", whimsy=f"text:{name}", seed=1)
    assert len(made.report.whimsies) == 1 and not any("hard to read" in note for note in made.report.notes)


def test_a_guest_book_has_even_pieces_around_a_whole_heart():
    made = jigsaw.make(pieces=101, size="500x400", whimsy="heart@250,200,170", inscribe="Ann & Tom", seed=1)
    puzzle, areas = made.puzzle, shapely.area(made.to_shapely())
    heart, ordinary = made.report.whimsies[0]["piece"], areas[puzzle.role == 0]
    styles = [puzzle.styles[style] for style in puzzle.edge_style[(puzzle.sides == heart).any(axis=1)]]
    assert len(ordinary) == 100 and np.quantile(ordinary, 0.95) < 2 * np.quantile(ordinary, 0.05)
    assert "classic" not in styles and made.pieces[heart].polygon.contains(engraved(made))


def test_a_name_board_has_even_letters_and_warns_of_small_ones(tmp_path):
    made = jigsaw.make(pieces=1, whimsy="letters:EMMA", preset="kids", tray=True, outputs=tmp_path / "cut.svg", seed=1)
    letters = [piece for piece in made.pieces if piece.role == "whimsy"]
    bounds = shapely.bounds([piece.polygon for piece in letters])
    assert [letters[at].label for at in bounds[:, 0].argsort()] == list("EMMA") and len(made) == 5
    assert np.ptp(bounds[:, [1, 3]], axis=0).max() < 1.5 and sum(len(each.polygon.interiors) for each in letters) == 1
    assert "No toy safety standard" in made.report.notes[-1] and "choking" not in made.report.notes[-1]
    assert (
        "choking hazard. 6 pieces under 32 mm"
        in jigsaw.make(grid="3x2", cell=20, preset="kids", seed=1).report.notes[-1]
    )
