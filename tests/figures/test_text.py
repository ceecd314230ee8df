"""Names, separate letters and inscriptions."""

from importlib.resources import files
from itertools import pairwise

import numpy as np
import pytest
import shapely
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from names import COMMON_NAMES
from shapely import affinity

from jigsaw.errors import JigsawError
from jigsaw.figures.inscription import inscription_lines
from jigsaw.figures.lettering import least_text_size
from jigsaw.figures.letters import letter_figures
from jigsaw.figures.load import load_figure
from jigsaw.figures.sturdy import sturdy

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
    piece, notes = sturdy(figure, size, WALL, keep_holes=True)
    assert size < 215
    assert_sturdy(piece.shape)
    assert len(piece.shape.interiors) == sum(letter in WITH_A_HOLE for letter in name)
    assert piece.lines.is_empty and not notes
    assert (piece.shape ^ figure.fitted(size).shape).area < 0.02 * piece.shape.area


def test_under_its_least_size_a_name_loses_its_slots():
    figure = load_figure("text:Emma")
    size = least_text_size(figure, WALL)
    assert least_text_size(figure, 2 * WALL) == pytest.approx(2 * size, abs=2)
    piece, notes = sturdy(figure, 0.55 * size, WALL, keep_holes=True)
    assert "Emma: closed narrow gaps" in notes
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
        (lambda: inscription_lines("שלום", 10), "reordered"),
    ],
)
def test_bad_text_is_named(call, words):
    with pytest.raises(JigsawError, match=words):
        call()
