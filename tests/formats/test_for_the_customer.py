"""The card for the box, and previews."""

import io
import subprocess
from pathlib import Path

import judges
import numpy as np
import pytest
from PIL import Image, ImageColor

import jigsaw
from jigsaw.solid.filaments import ColorMap
from jigsaw.solid.palette import closest_colors

HARBOR = Path(__file__).parents[2] / "examples" / "harbor.jpg"
HALVES = np.repeat(np.array([[[200, 30, 30]] * 90 + [[30, 30, 200]] * 90], dtype=np.uint8), 120, axis=0)


@pytest.fixture(scope="module")
def made():
    whimsies = ["fish@45,60,40", "fish@135,60,40"]
    return jigsaw.make(HALVES, grid="9x6", size="180x120", whimsy=whimsies, title="Ольга <b>& Tom", seed=1)


def run(program, *arguments):
    return subprocess.run([judges.program(program), *arguments], check=True, capture_output=True).stdout


def test_a_card_is_one_page_with_the_saved_title_the_true_count_and_the_picture(made, tmp_path):
    jigsaw.load(made.to_bytes("json"), name="p.json").write(card=tmp_path / "card.pdf")
    run("qpdf", "--check", tmp_path / "card.pdf")
    text = run("pdftotext", tmp_path / "card.pdf", "-").decode().replace("\N{MULTIPLICATION SIGN}", "x")
    assert text.count("\f") == 1
    for words in ("Ольга <b>& Tom", f"{len(made)} pieces, with 2 figures", "180 x 120 mm", "fish x2"):
        assert words in text
    pixels = np.asarray(Image.open(io.BytesIO(run("pdftoppm", "-r", "40", tmp_path / "card.pdf"))), dtype=int)
    red, blue = (np.argwhere(np.abs(pixels - color).max(axis=2) < 12) for color in HALVES[0, [0, -1]])
    assert red[:, 1].max() < blue[:, 1].min()
    assert np.ptp(red[:, 0]) / np.ptp(red[:, 1]) == pytest.approx(120 / 90, rel=0.03)


def test_a_title_that_cannot_be_set_is_refused(made):
    with pytest.raises(jigsaw.JigsawError, match=r'--title: .* no "猫"'):
        made.to_bytes("card", title="猫")


def test_the_title_heads_the_playable_page(made):
    assert "<h1>Ольга &lt;b&gt;&amp; Tom</h1>" in made.to_bytes("html").decode()


@pytest.mark.parametrize(("suffix", "kind"), [("jpg", "JPEG"), ("JPEG", "JPEG"), ("png", "PNG")])
def test_a_preview_has_the_size_that_was_asked_for(made, suffix, kind):
    image = Image.open(io.BytesIO(made.to_bytes(suffix, preview_size=600)))
    assert (image.format, image.size) == (kind, (600, 400))


def test_a_jpeg_is_white_around_the_puzzle():
    made = jigsaw.make(HALVES, outline="circle", pieces=6, seed=1)
    assert min(Image.open(io.BytesIO(made.to_bytes("jpg", preview_size=200))).getpixel((3, 3))) > 250


def test_a_preview_shows_the_filaments(made, tmp_path):
    report = made.write(tmp_path / "p.png", colors="orange,navy", preview_size=600)
    counted = sorted(Image.open(tmp_path / "p.png").convert("RGB").getcolors(1 << 20))
    assert {color for _, color in counted[-2:]} == {ImageColor.getrgb(each["color"]) for each in report.colors}
    assert [each["color"] for each in report.colors] == ["#000080", "#ffa500"]


def test_four_colors_keep_the_sun():
    found = ColorMap.of(Image.open(HARBOR), (140, 100), 4, 0.4)
    rows, columns = found.pixels.shape

    def ring(radius):
        places = 0.666 * columns + 0.476j * rows + radius * columns * np.exp(-1j * np.linspace(0.3, 2.8, 20))
        return set(found.pixels[places.imag.astype(int), places.real.astype(int)].tolist())

    assert ring(0.02) == {3} and 3 not in ring(0.07)


def test_a_puzzle_of_format_1_keeps_the_colors_that_it_was_printed_in():
    made = jigsaw.make(Image.open(HARBOR).reduce(8), grid="2x1", colors=4, seed=1)
    old = made.to_bytes("json").replace(b'"version":2', b'"version":1')
    printed = {f"#{bytes(color).hex()}" for color in closest_colors(made.picture, 4).astype(np.uint8)}
    assert set(jigsaw.load(old, name="old.json").design.output.colors.split(",")) == printed
