"""Names, separate letters and inscriptions."""

from importlib.resources import files
from itertools import pairwise

import numpy as np
import pytest
import shapely
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.boundsPen import BoundsPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont
from names import COMMON_NAMES
from shapely import affinity

import jigsaw
from jigsaw.errors import JigsawError
from jigsaw.figures.fonts import Font
from jigsaw.figures.inscription import inked, inscription_lines
from jigsaw.figures.lettering import least_text_size
from jigsaw.figures.letters import letter_figures
from jigsaw.figures.load import load_figure
from jigsaw.figures.shaping import directed_runs
from jigsaw.figures.sturdy import sturdy
from jigsaw.options.lettering import Lettering

WALL = 2.376  # what a board with 2 mm walls and a 0.2 mm kerf asks of its figures
WITH_A_HOLE = "abdegopqëéABDOPQR"  # the B of this font has one


def count(geometry):
    return len(shapely.get_parts(geometry))


def assert_sturdy(shape):
    """Shaved by half a wall, neither the piece nor what lies around it falls apart."""
    around = shape.envelope.buffer(20) - shapely.Polygon(shape.exterior)
    assert shape.geom_type == "Polygon" and shape.is_valid
    assert count(shape.buffer(-WALL / 2)) == count(around.buffer(-WALL / 2)) == 1
    assert len(shape.buffer(-WALL / 2).interiors) == len(shape.interiors)


@pytest.mark.parametrize("name", COMMON_NAMES)
def test_a_common_name_keeps_its_letters_at_a_size_that_fits_a4(name):
    figure = load_figure(f"text:{name}")
    size = least_text_size(figure, WALL)
    piece, _ = sturdy(figure, size, WALL, keep_holes=True)
    assert size < 215
    assert_sturdy(piece.shape)
    assert len(piece.shape.interiors) == sum(letter in WITH_A_HOLE for letter in name)
    assert piece.lines.is_empty
    assert (piece.shape ^ figure.fitted(size).shape).area < 0.02 * piece.shape.area


def test_under_its_least_size_a_name_loses_its_slots():
    figure = load_figure("text:Emma")
    size = least_text_size(figure, WALL)
    assert least_text_size(figure, 2 * WALL) == pytest.approx(2 * size, abs=2)
    piece, notes = sturdy(figure, 0.55 * size, WALL, keep_holes=True)
    assert not notes, "a user cannot redraw the letters"
    assert piece.shape.area > 1.1 * figure.fitted(0.55 * size).shape.area


def test_the_mouth_of_an_e_stays_open():
    shape = load_figure("text:el").shape
    across = shapely.LineString([(0.33, -1), (0.33, 1)])
    assert count(shape & across) == 3 and len(shape.geoms[0].interiors) == 1


def test_the_link_after_an_f_does_not_make_an_e_of_it():
    foot = shapely.Point(0.45, -0.07)
    assert [load_figure(f"text:{pair}").shape.contains(foot) for pair in ("Fl", "El")] == [False, True]


@pytest.mark.parametrize(
    ("typed", "clean"),
    [("Text:Ann", "Ann"), ("TEXT: Ann ", "Ann"), ("text:I❤\ufe0fU", "I❤U"), ("text:\u200eAn\xadn\xa0B", "Ann B")],
)
def test_text_as_people_type_it(typed, clean):
    figure = load_figure(typed)
    assert figure.name == clean and figure.shape.equals(load_figure(f"text:{clean}").shape)


@pytest.mark.parametrize("text", ["Čć", "İş", "πΩ", "A★", "!?", ",'"])
def test_letters_and_signs_from_outside_the_main_font(text):
    figure = load_figure(f"text:{text}")
    size = least_text_size(figure, WALL)
    assert size < 90
    assert_sturdy(sturdy(figure, size, WALL, keep_holes=True)[0].shape)


@pytest.mark.parametrize(("platform", "code"), [((3, 0), 0xF041), ((1, 0), 0x41)])
def test_a_font_with_no_unicode_map(platform, code, tmp_path):
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    pen.lineTo((300, 700))
    pen.lineTo((600, 0))
    pen.closePath()
    builder = FontBuilder(1000)
    builder.setupGlyphOrder([".notdef", "peak"])
    builder.setupCharacterMap({code: "peak"})
    builder.setupGlyf({".notdef": TTGlyphPen(None).glyph(), "peak": pen.glyph()})
    builder.setupHorizontalMetrics({".notdef": (600, 0), "peak": (600, 0)})
    builder.setupHorizontalHeader()
    builder.setupPost()
    table = builder.font["cmap"].tables[0]
    table.platformID, table.platEncID = platform
    builder.font["cmap"].tables = [table]
    builder.save(tmp_path / "old.ttf")
    assert load_figure("text:A", font=tmp_path / "old.ttf").shape.area == pytest.approx(0.21, rel=0.01)
    with pytest.raises(JigsawError, match='has no "B"'):
        load_figure("text:B", font=tmp_path / "old.ttf")


def test_a_light_font_is_made_bold_enough_to_cut():
    figure = load_figure("text:Bella", font=str(files("reportlab") / "fonts" / "VeraIt.ttf"))
    size = least_text_size(figure, WALL)
    piece, _ = sturdy(figure, size, WALL, keep_holes=True)
    assert size < 130 and len(piece.shape.interiors) == 4
    assert_sturdy(piece.shape)


def placed(letters):
    return [affinity.translate(letter.figure.shape, letter.x, letter.y) for letter in letters]


def test_separate_capitals_have_one_height_one_baseline_and_their_holes():
    word = "ABCDEFGHIJKLMNOPRSTUVWXYZ08"
    letters = letter_figures(word, 40, 7, WALL)
    bounds = shapely.bounds(placed(letters))
    assert "".join(letter.figure.name for letter in letters) == word
    np.testing.assert_allclose(bounds[:, [1, 3]], [[-20, 20]] * len(word), atol=0.05)
    np.testing.assert_allclose(bounds[1:, 0] - bounds[:-1, 2], 7)
    assert bounds[0, 0] == pytest.approx(-bounds[-1, 2])
    for character, shape in zip(word, placed(letters), strict=True):
        assert_sturdy(shape)
        assert len(shape.interiors) == (2 if character == "8" else character in WITH_A_HOLE + "0")


def test_small_letters_share_the_baseline_and_keep_their_dots():
    capital, dotted, descending, spaced = shapely.bounds(placed(letter_figures("Mip n", 50, 5, WALL)))
    assert [dotted[3], spaced[3]] == pytest.approx([capital[3]] * 2, abs=1)
    assert descending[3] > capital[3] + 10 and dotted[1] < capital[1] < spaced[1]
    assert spaced[0] - descending[2] == pytest.approx(25)


def test_an_inscription_is_the_outlines_of_its_letters():
    lines = inscription_lines("HOH", 10)
    assert count(lines) == 4 and all(line.is_closed for line in lines.geoms)
    left, top, right, bottom = lines.bounds
    assert (left, top) == pytest.approx((-right, -bottom))
    assert lines.geoms[0].bounds[3] - lines.geoms[0].bounds[1] == pytest.approx(10, rel=0.01)
    assert all(a.bounds[0] < b.bounds[0] for a, b in pairwise(lines.geoms))


def test_rows_of_an_inscription_are_centered():
    lines = inscription_lines("HHH\nI", 10)
    assert lines.equals(inscription_lines("HHH\\nI", 10))
    left, top, right, _ = lines.geoms[-1].bounds
    assert left == pytest.approx(-right) and top > lines.geoms[0].bounds[3]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: letter_figures(" ", 40, 5, WALL), "as in letters:EMMA"),
        (lambda: letter_figures("A", 0, 5, WALL), "positive"),
        (lambda: inscription_lines("\n", 10), "needs letters"),
        (lambda: inscription_lines("a" * 501, 10), "at most 500"),
        (lambda: inscription_lines("A", float("nan")), "positive"),
        (lambda: inscription_lines("猫", 10), "has no"),
    ],
)
def test_bad_text_is_named(call, words):
    with pytest.raises(JigsawError, match=words):
        call()


@pytest.mark.parametrize("name", ["Jiří", "Ștefan", "Nguyễn", "Ольга", "Ελένη", "שרה", "محمد"])
def test_names_of_many_alphabets_need_no_font_of_their_own(name):
    figure = load_figure(f"text:{name}")
    size = least_text_size(figure, WALL)
    assert size < 150
    assert_sturdy(sturdy(figure, size, WALL, keep_holes=True)[0].shape)
    for face in ("script", "serif"):
        assert inscription_lines(name, 10, Lettering(face=face)).length > 20 * len(name)


def test_text_is_kerned_and_has_its_ligatures_and_marks():
    serif = Font(face="serif")
    assert serif.glyphs("AV")[0].advance < serif.glyphs("A")[0].advance - 0.05
    assert [glyph.text for glyph in Font().glyphs("Sofia")] == ["S", "o", "fi", "a"]
    (marked,), (plain,) = serif.glyphs("q\u0301"), serif.glyphs("q")
    accent = marked.shape - plain.shape.buffer(0.001)
    assert accent.bounds[3] < plain.shape.bounds[1] and 0 < accent.centroid.x < plain.advance


def test_arabic_is_joined_from_right_to_left():
    assert [glyph.text for glyph in Font().glyphs("محمد")] == list("محمد"[::-1])
    lines = inscription_lines("שרה محمد", 10)
    assert count(shapely.build_area(lines)) == 1 + 4  # the he has two strokes


@pytest.mark.parametrize(
    ("text", "runs"),
    [
        ("Tom 12", [("Tom 12", False)]),
        ("שרה 12.6 דן", [(" דן", True), ("12.6", False), ("שרה ", True)]),
        ("Tom & שרה!", [("Tom & ", False), ("שרה", True), ("!", False)]),
        ("שרה & Tom Lee", [("Tom Lee", False), ("שרה & ", True)]),
    ],
)
def test_both_directions_in_one_line(text, runs):
    assert directed_runs(text) == runs


def test_a_variable_font_is_regular_though_its_default_is_thin():
    path = files("fontpkg_nunito") / "files" / "Nunito[wght].ttf"
    face = TTFont(path)
    assert face["fvar"].axes[0].defaultValue == 200
    face.getGlyphSet(location={"wght": 400})["I"].draw(pen := BoundsPen(None))
    left, _, right, _ = Font(str(path)).glyphs("I")[0].shape.bounds
    assert right - left == pytest.approx((pen.bounds[2] - pen.bounds[0]) / 1000, rel=0.02)


def test_filled_letters_leave_nothing_between_the_lines():
    outlines = inscription_lines("Bob & Ann", 14)
    ink, burnt = shapely.build_area(outlines), shapely.MultiLineString(inked(outlines, None)).buffer(0.1)
    assert (ink - burnt).area < 0.01 * ink.area and ink.buffer(0.11).covers(burnt)


def test_single_strokes_run_along_the_middle():
    lettering = Lettering(face="round", strokes="single")
    outlines = inscription_lines("O", 10, lettering)
    (ring,), (outer, inner) = inked(outlines, lettering), outlines.geoms
    points = shapely.points(ring.coords)
    assert ring.is_closed
    np.testing.assert_allclose(shapely.distance(points, outer), shapely.distance(points, inner), atol=0.2)


def test_the_strokes_are_saved_and_serve_later_words():
    made = jigsaw.make(grid="1x1", size="80x60", inscribe="Bo@40,20,10", face="serif", strokes="single", seed=1)
    edited = jigsaw.edit(jigsaw.load(made.to_bytes("json"), name="p.json"), inscribe="Bo@40,40,10")
    first, second = (words.strokes.lengths().sum() for words in edited.puzzle.inscriptions)
    assert second == pytest.approx(first, rel=0.01)
    assert first < 0.6 * inscription_lines("Bo", 10, Lettering(face="serif")).length


@pytest.mark.parametrize("name", ["text:Bo", "letters:BO"])
def test_no_letter_is_punched_through_a_picture(name):
    options = {"grid": "4x3", "size": "120x90", "whimsy": f"{name}@60,45,50", "min_wall": 2, "seed": 1}
    picture = np.full((90, 120, 3), 128, dtype=np.uint8)
    plain, pictured = jigsaw.make(**options), jigsaw.make(picture, **options)
    assert plain.puzzle.flatten().areas().sum() < 120 * 90 - 10
    assert pictured.puzzle.flatten().areas().sum() == pytest.approx(120 * 90, abs=0.5)
    assert sum(map(len, pictured.puzzle.engraving.values())) == 2
    assert b'id="engraving"' in pictured.to_bytes("svg")


def test_a_name_lies_level_unless_it_is_turned():
    made = jigsaw.make(pieces=40, size="120x160", whimsy=["text:Cleo", "text:Al@,,,20", "cat"], seed=3)
    assert [figure["angle"] for figure in made.report.whimsies[:2]] == [0, 20]
