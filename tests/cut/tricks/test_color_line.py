import sys
from pathlib import Path

import numpy as np
import pytest
import shapely
from cut.tricks.judging import EXAMPLES, Cut
from PIL import Image, ImageDraw
from skimage import feature, measure

import jigsaw

SKY, RED = (110, 180, 240), (200, 35, 40)


def painted(*shapes, ground=SKY):
    image = Image.new("RGB", (800, 600), ground)
    for method, points, color in shapes:
        getattr(ImageDraw.Draw(image), method)(points, fill=color)
    return image


FLAT = {
    "barn": EXAMPLES / "barn.png",
    "disc": painted(("ellipse", [220, 120, 580, 480], RED)),
    "slope": painted(("polygon", [(0, 600), (0, 520), (800, 60), (800, 600)], RED)),
    "equally light": painted(("polygon", [(400, 90), (680, 500), (150, 430)], (200, 90, 90)), ground=(40, 140, 70)),
}


def color_changes(cut):
    """The places, in mm, where two pixels of a flat picture differ."""
    rgb = np.asarray(cut.made.picture).astype(int)
    places = [
        np.argwhere(np.abs(np.diff(rgb, axis=axis)).max(axis=2) > 30)[:, ::-1] + shift
        for axis, shift in ((0, (0.5, 1)), (1, (1, 0.5)))
    ]
    return np.concatenate(places) * cut.report.size_mm[0] / rgb.shape[1]


def strongest_edges(cut):
    """Canny's edges in gray, blurred by 1 mm: the strongest few, without those under 10 mm long."""
    size = tuple(round(3 * side) for side in cut.report.size_mm)
    gray = np.asarray(cut.made.picture.convert("L").resize(size, Image.Resampling.LANCZOS)) / 255
    edges = feature.canny(gray, 3, 0.95, 0.99, use_quantiles=True)
    labels = measure.label(edges)
    return (np.argwhere(edges & (np.bincount(labels.ravel())[labels] > 30))[:, ::-1] + 0.5) / 3


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("barn", {"pieces": 48, "seed": 1}),
        ("barn", {"pieces": 50, "cut": "random", "seed": 2}),
        ("barn", {"pieces": 40, "cut": "hex", "size": "400x300", "seed": 3}),
        ("disc", {"pieces": 20, "style": "mushroom", "seed": 4}),
        ("slope", {"pieces": 80, "kerf": 0.2, "seed": 5}),
        ("equally light", {"pieces": 40, "cut": "random", "seed": 6}),
    ],
)
def test_cuts_follow_the_boundaries_of_a_flat_picture(tmp_path, name, options):
    cut = Cut(tmp_path, FLAT[name], color_line=True, **options)
    share = cut.share_of(color_changes(cut))
    assert share >= 0.84
    assert cut.report.color_line_share == pytest.approx(share, abs=0.04)
    cut.assert_sound()
    assert (cut.report.fits, cut.false_fits()) == ("unique", set())
    assert cut.made.puzzle.curves.counts.max() <= 16
    assert shapely.union_all(cut.pieces).symmetric_difference(shapely.box(0, 0, *cut.report.size_mm)).area < 0.01
    if "cut" not in options:
        assert cut.report.border == cut.report.expected_border


def assert_doubles(folder, picture, **options):
    cut, plain = Cut(folder, picture, color_line=True, **options), Cut(folder, picture, **options)
    edges = strongest_edges(cut)
    assert cut.share_of(edges) >= 1.85 * plain.share_of(edges)
    assert cut.report.pieces == plain.report.pieces
    cut.assert_sound()


@pytest.mark.long
def test_a_busy_painting_gets_about_twice_the_share(tmp_path):
    assert_doubles(tmp_path, EXAMPLES / "harbor.jpg", pieces=150, seed=1)


@pytest.mark.parametrize("options", [{"pieces": 48, "seed": 2}, {"pieces": 60, "cut": "random", "seed": 3}])
def test_a_photo_gets_about_twice_the_share(tmp_path, outside_files, options):
    assert_doubles(tmp_path, outside_files / "pictures/Landscape_1.jpg", **options)


@pytest.mark.long
def test_the_dial_runs_from_an_ordinary_cut_to_a_close_one(tmp_path):
    none, some, full = (Cut(tmp_path, FLAT["barn"], pieces=30, seed=1, color_strength=f) for f in (0, "25%", 1))
    assert none.path.read_bytes() == Cut(tmp_path, FLAT["barn"], pieces=30, seed=1).path.read_bytes()
    assert none.report.color_line_share + 0.1 < some.report.color_line_share < full.report.color_line_share - 0.05


@pytest.mark.parametrize(
    "picture",
    [
        painted(),
        Image.new("RGB", (1, 1)),
        Image.linear_gradient("L"),
        Image.fromarray(np.random.default_rng(0).integers(100, 140, (600, 800, 3), dtype=np.uint8)),
    ],
    ids=["blank", "one pixel", "gradient", "grain"],
)
def test_no_boundaries_give_the_ordinary_cut(tmp_path, picture):
    cut, plain = (Cut(tmp_path, picture, grid="4x3", seed=1, color_line=on) for on in (True, False))
    assert cut.path.read_bytes() == plain.path.read_bytes()
    assert cut.report.color_line_share is None
    assert "no strong boundaries" in " ".join(cut.report.notes)


@pytest.mark.long
def test_the_rim_whimsies_and_voids_stay_where_they_were(tmp_path):
    options = {"pieces": 60, "cut": "random", "outline": "ellipse", "whimsy": "cat", "void": "heart", "seed": 1}
    cut, plain = Cut(tmp_path, FLAT["slope"], color_line=True, **options), Cut(tmp_path, FLAT["slope"], **options)
    cut.assert_sound()
    assert cut.report.pieces == 60
    for shape in (lambda c: shapely.union_all(c.pieces), lambda c: c.pieces[c.report.whimsies[0]["piece"]]):
        assert shapely.hausdorff_distance(shape(cut).boundary, shape(plain).boundary) < 0.03


@pytest.mark.long
def test_the_same_seed_gives_the_same_bytes(tmp_path):
    one, other = (Cut(tmp_path, FLAT["slope"], grid="3x2", seed=7, color_line=True) for _ in range(2))
    assert one.path.read_bytes() == other.path.read_bytes()


def test_what_cannot_be_followed_is_refused(monkeypatch):
    with pytest.raises(jigsaw.JigsawError, match="--color-line follows a picture"):
        jigsaw.make(pieces=20, color_line=True)
    with pytest.raises(jigsaw.JigsawError, match="--fits varied"):
        jigsaw.make(FLAT["disc"], pieces=20, color_line=True, fits="identical")
    monkeypatch.setitem(sys.modules, "skimage.color", None)
    with pytest.raises(jigsaw.JigsawError, match='--color-line needs the "color" extra'):
        jigsaw.make(FLAT["disc"], pieces=20, color_line=True)


@pytest.mark.long
def test_a_large_random_cut_bends_too():
    """Among thousands of bent sides, some make a wedge that is only just a spike."""
    harbor = Path(__file__).parents[3] / "examples" / "harbor.jpg"
    report = jigsaw.make(harbor, pieces=1000, cut="random", color_line=True, fits="varied", seed=7).report
    assert report.color_line_share > 0.6
