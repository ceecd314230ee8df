"""What people type on their first day either works, or is answered with what does."""

import io
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import jigsaw
from edgecheck.cli import main as edgecheck
from jigsaw import crop_to_fit
from jigsaw.errors import JigsawError, UnsoundError
from jigsaw.figures.load import load_figure
from jigsaw.inputs.picture import load_picture
from jigsaw.options import read_options

PIXELS = np.random.default_rng(1).integers(0, 256, (30, 40, 3), dtype=np.uint8)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "home").mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="module")
def made():
    return jigsaw.make(grid=(4, 3), size=np.array([80, 60]), seed=1)


def test_a_bare_pair_of_pieces_is_refused_with_both_spellings(made):
    with pytest.raises(JigsawError, match=r"\[\(1, 2\)\].*\[1, 2\]"):
        made.write("a.json", pieces=(1, 2))
    for pieces, ids in (([(1, 2)], [9]), ([tuple(np.array([1, 2]))], [9]), ([1, 2], [1, 2])):
        made.write("a.json", pieces=pieces)
        assert jigsaw.load("a.json").puzzle.piece_id.tolist() == ids


def test_write_takes_a_list_of_paths(made):
    assert made.write(["a.svg", Path("a.json")], "b.svg").files == ("a.svg", "a.json", "b.svg")
    with pytest.raises(JigsawError, match="is a path"):
        made.write(3)


def test_check_takes_a_puzzle_in_memory(made):
    made.write("a.json")
    assert jigsaw.check(made).to_dict() == jigsaw.check("a.json").to_dict()
    assert not jigsaw.check(made, min_wall=4).sound


def test_arrays_and_open_files_are_pictures():
    buffer = io.BytesIO()
    Image.fromarray(PIXELS).save(buffer, "PNG")
    for given in (PIXELS, PIXELS / 255, PIXELS.astype(int), PIXELS.astype(np.uint16) * 257, buffer):
        assert np.array_equal(load_picture(given), PIXELS)
    assert np.array_equal(jigsaw.make(PIXELS, grid=(4, 3), seed=1).picture, PIXELS)


@pytest.mark.parametrize(
    ("picture", "cause"),
    [
        (100, "pieces=100"),
        (io.StringIO("x"), "as text"),
        (PIXELS.transpose(2, 0, 1), r"not \(3, 30, 40\)"),
        (PIXELS * 1.0, "floats from 0 to 1"),
        (PIXELS * np.nan, "floats from 0 to 1"),
    ],
)
def test_what_is_no_picture_is_told_so(picture, cause):
    with pytest.raises(JigsawError, match=cause):
        jigsaw.make(picture, pieces=12)


def test_a_tilde_is_the_home_folder(home, made):
    shutil.copy(Path(jigsaw.__file__).parent / "figures/art/cat.svg", home / "x.svg")
    assert load_figure("~/x.svg").shape.equals(load_figure(home / "x.svg").shape)
    Image.fromarray(PIXELS).save(home / "p.png")
    made.write("a.json")
    with pytest.raises(JigsawError):
        jigsaw.load("a.json", picture="~/p.png").write("~/p.png")
    assert np.array_equal(load_picture("~/p.png"), PIXELS)


def test_a_picture_named_with_a_tilde_is_not_overwritten(home):
    Image.fromarray(PIXELS).save(home / "p.png")
    with pytest.raises(JigsawError):
        jigsaw.make("~/p.png", grid=(4, 3), outputs="~/p.png")
    assert np.array_equal(load_picture("~/p.png"), PIXELS)


@pytest.mark.parametrize("arguments", ["piles no.csv --json", "grid 3x3 --counted x --json", "box --json"])
def test_edgecheck_gives_its_errors_as_json(arguments):
    result = CliRunner().invoke(edgecheck, arguments)
    assert (result.exit_code, result.stderr) == (2, f"Error: {json.loads(result.stdout)['error']}\n")


@pytest.mark.parametrize("kerf", [0, 0.5])
def test_the_wall_advised_for_weak_pieces_passes(made, kerf):
    made.write("a.svg")
    with pytest.raises(UnsoundError, match="allowed: 4 mm") as refusal:
        jigsaw.load("a.svg", min_wall=4, kerf=kerf).write("b.svg")
    advised = float(re.search(r"--min-wall ([\d.]+)", str(refusal.value))[1])
    assert jigsaw.load("a.svg", min_wall=advised, kerf=kerf).report.sound
    assert not jigsaw.load("a.svg", min_wall=advised + 0.2, kerf=kerf).report.sound


def test_the_packing_note_owns_up_to_the_marks(made):
    assert "registration marks" in " ".join(made.write("a.svg", sheet="80x60", marks=True).notes)
    assert "registration marks" not in " ".join(made.write("b.svg", sheet="70x60").notes)


def test_the_crop_note_names_the_turned_size():
    portrait = Image.new("RGB", (300, 400))
    assert "turned, 200x300 would keep 89%" in crop_to_fit(portrait, 300, 200)[1]
    assert crop_to_fit(portrait, 200, 150)[1].endswith("turned, a size of 150x200 would keep all of it")
    assert crop_to_fit(portrait, 123.608, 123.608)[1].endswith(
        "123.6x123.6 mm; a size of 123.6x164.8 would keep all of it"
    )


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [
        ("cell", "1/8in", 3.175),
        ("cell", '1 1/2"', 38.1),
        ("size", "8 1/2 x 11in", (215.9, 279.4)),
        ("size", "A4", (210, 297)),
        ("size", "a4 landscape", (297, 210)),
    ],
)
def test_lengths_as_they_are_sold(name, typed, value):
    assert getattr(read_options({name: typed})[0], name) == value


@pytest.mark.parametrize(
    ("name", "typed", "hint"),
    [
        ("thickness", "1/8", "1/8in"),
        ("thickness", "1/0in", "not a number"),
        ("thickness", "1\N{VULGAR FRACTION ONE HALF}in", "not a number"),
        ("size", "8 1/2in", "not two numbers"),
        ("size", "B5", "a4"),
        ("tab_size", "25", "25%"),
        ("output", "a.svg", "did you mean outputs"),
    ],
)
def test_near_misses_get_a_hint(name, typed, hint):
    with pytest.raises(JigsawError, match=hint):
        read_options({name: typed})


@pytest.mark.parametrize(("typed", "hint"), [("Anna", "text:Anna"), ("cat,dog", "repeat --whimsy")])
def test_an_unknown_figure_gets_a_hint(typed, hint):
    with pytest.raises(JigsawError, match=hint):
        load_figure(typed)
