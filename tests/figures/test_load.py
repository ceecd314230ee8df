import io
from importlib.resources import files

import numpy as np
import pytest
import shapely
from PIL import Image, ImageDraw

from jigsaw.errors import JigsawError
from jigsaw.figures.load import WHIMSIES, load_figure

# An L, which shows any flip. It fills three quarters of its box.
ELL = [(20, 20), (50, 20), (50, 50), (80, 50), (80, 80), (20, 80)]
PATH = "M20 20h30v30h30v30H20z"


def svg(body):
    return f'<svg width="100mm" height="100mm" viewBox="0 0 100 100">{body}</svg>'.encode()


def mismatch(figure):
    ell = shapely.transform(shapely.Polygon(ELL), lambda points: points - 50)
    return (figure.fitted(60).shape ^ ell).area / ell.area


@pytest.mark.parametrize(
    "body",
    [
        f'<path d="{PATH}"/>',
        f'<path fill="white" d="{PATH}"/>',
        f'<rect width="100" height="100"/><path fill="white" d="{PATH}"/>',
        f'<rect width="100%" height="100%" fill="#fefefe"/><path fill="gold" d="{PATH}"/>',
        f'<rect width="100" height="100" rx="15" fill="navy"/><path fill="gold" d="{PATH}"/>',
        f'<path fill="white" stroke="black" stroke-width=".1" d="{PATH}"/>',
        f'<path d="{PATH}"/><circle cx="-50" cy="50" r="20"/>',
        '<rect x="20" y="20" width="60" height="60"/><path d="M50 20h30v30H50z" fill="#fff"/>',
        '<path fill-rule="evenodd" d="M20 20h60v60H20zM50 20h30v30H50z"/>',
    ],
)
def test_ways_to_draw_one_silhouette(body):
    assert mismatch(load_figure(svg(body))) < 0.01


def test_strokes_add_to_the_figure_or_mark_it():
    stem = '<path fill="none" stroke="black" stroke-width="6" d="M30 20V5"/>'
    figure = load_figure(svg(f'<path d="{PATH}"/>{stem}<path fill="none" stroke="white" d="M30 70h40"/>'))
    assert figure.shape.contains(shapely.MultiPoint([(32, 8), (50, 70)]))
    assert figure.lines.length == pytest.approx(40)


@pytest.mark.parametrize(
    ("kind", "mode", "paper", "ink"),
    [
        ("PNG", "1", 1, 0),
        ("PNG", "L", 0, 255),
        ("PNG", "RGBA", (0, 0, 0, 0), "black"),
        ("PNG", "RGBA", (255, 255, 255, 0), "white"),
        ("PNG", "RGBA", "white", "red"),
        ("JPEG", "RGB", "ivory", "gold"),
    ],
)
def test_pictures(kind, mode, paper, ink, tmp_path):
    image = Image.new(mode, (300, 300), paper)
    ImageDraw.Draw(image).polygon([(3 * x, 3 * y) for x, y in ELL], ink)
    image.save(tmp_path / "ell.img", kind)
    figure = load_figure(str(tmp_path / "ell.img"))
    assert figure.name == "ell" and mismatch(figure) < 0.025


def png(image):
    buffer = io.BytesIO()
    image.save(buffer, "PNG")
    return buffer.getvalue()


def test_names_and_fonts():
    assert len(WHIMSIES) >= 12 and {"butterfly", "ship", "cat", "seahorse"} <= set(WHIMSIES)
    assert load_figure(" Cat ").name == "cat"
    assert load_figure("text:Zoe\u0308").name == "Zoë"
    bold = load_figure("text:L").fitted(2).shape
    assert bold.contains(shapely.Point(0.4, 0.9)) and not bold.contains(shapely.Point(0.5, -0.9))
    light = load_figure("text:L", font=str(files("reportlab") / "fonts" / "Vera.ttf")).fitted(2).shape
    assert light.area < 0.7 * bold.area


BAD = {
    "did you mean butterfly": "buterfly",
    "one of acorn": "xyzzy",
    "no such file": "gone.svg",
    "needs letters": "text: ",
    r"U\+732B": "text:猫",
    "at most 40": "text:" + "a" * 41,
    "nothing filled in; close": svg('<path fill="none" stroke="black" stroke-width=".2" d="M9 9L50 80L90 9"/>'),
    r"nothing filled in \(ignored text": svg("<text>Hi</text>"),
    "nothing filled in; use": png(Image.new("RGB", (9, 9), "white")),
    "has nothing filled": png(Image.new("RGBA", (9, 9))),
    "no plain background": png(Image.merge("RGB", [Image.linear_gradient("L").rotate(a) for a in (0, 90, 180)])),
}


@pytest.mark.parametrize("words", BAD)
def test_bad_figures_are_named(words):
    with pytest.raises(JigsawError, match=words):
        load_figure(BAD[words])


def test_a_file_that_is_no_font(tmp_path):
    (tmp_path / "a.ttf").write_text("hello")
    with pytest.raises(JigsawError, match="not a font"):
        load_figure("text:A", font=tmp_path / "a.ttf")


def test_the_stairs_of_hard_pixels_are_smoothed_and_corners_stay():
    y, x = np.mgrid[:300, :300]

    def rim(inside):
        buffer = io.BytesIO()
        Image.fromarray(~inside).save(buffer, "PNG")
        return load_figure(buffer.getvalue()).shape.geoms[0]

    disc = rim(np.hypot(x - 150, y - 150) < 140)
    steps = np.diff(shapely.get_coordinates(disc), axis=0)
    turning = np.abs(np.diff(np.unwrap(np.arctan2(steps[:, 1], steps[:, 0])))).sum()
    assert turning < 1.05 * 2 * np.pi
    wedge = rim((y > 20 + x / 15) & (y < 280) & (x > 20) & (x < 280))
    assert wedge.area == pytest.approx(wedge.convex_hull.area, rel=0.003)
    assert wedge.area == pytest.approx(259 * 249.5, rel=0.005)


@pytest.mark.parametrize("kind", ["enlarged", "JPEG", "photo"])
def test_stairs_are_smoothed_however_the_picture_came_by_them(kind):
    y, x = np.mgrid[:120, :120]
    inside = np.hypot(x - 60, y - 60) < 55
    image = Image.fromarray(~inside).convert("L")
    if kind == "enlarged":
        image = image.resize((840, 840), Image.Resampling.NEAREST)
    if kind == "photo":
        image = Image.fromarray(np.where(inside, x // 4, 255).astype(np.uint8))
    buffer = io.BytesIO()
    image.save(buffer, "JPEG" if kind == "JPEG" else "PNG")
    (disc,) = load_figure(buffer.getvalue()).shape.geoms
    assert disc.length < 1.001 * disc.convex_hull.length
    assert disc.area == pytest.approx(np.pi * (55 * image.width / 120) ** 2, rel=0.02)


INNER = '<path fill="none" stroke="black" stroke-width=".2" d="M30 70h40"/>'


@pytest.mark.parametrize(
    "outline",
    [
        f'<path fill="none" stroke="black" stroke-width=".2" d="{PATH}"/>',
        '<path fill="none" stroke="red" stroke-width=".2" d="M20 20h30v30h30M80 50v30H20V20"/>',
        '<path fill="none" stroke="red" stroke-width=".2" d="M20 20h30v30h30v30H20V20.3"/>',
        f'<path fill-rule="evenodd" d="{PATH}M20.5 20.5h29v30h30v29h-59z"/>',
        f'<path fill="none" stroke="black" stroke-width=".2" d="{PATH}"/><circle cx="30" cy="30" r="1"/>',
    ],
    ids=["stroke", "in two strokes", "not quite closed", "stroke made a path", "with a filled eye"],
)
def test_a_figure_drawn_as_lines_is_what_they_enclose(outline):
    figure = load_figure(svg(outline + INNER))
    assert mismatch(figure) < 0.01
    assert figure.lines.length == pytest.approx(40, abs=0.5)


def test_a_picture_of_lines_is_what_they_enclose():
    image = Image.new("L", (600, 600), 255)
    ImageDraw.Draw(image).polygon([(6 * x, 6 * y) for x, y in ELL], outline=0, width=4)
    assert mismatch(load_figure(png(image))) < 0.02


def test_a_broad_ring_is_not_line_art():
    ring = load_figure(svg('<path fill-rule="evenodd" d="M0 0h99v99H0zM6 6h87v87H6z"/>'))
    assert ring.shape.area == pytest.approx(99**2 - 87**2)


def test_a_sheet_of_many_parts_is_refused():
    parts = "".join(f'<circle cx="{4 + 8 * x}" cy="{4 + 8 * y}" r="3"/>' for x in range(12) for y in range(12))
    with pytest.raises(JigsawError, match="144 separate parts"):
        load_figure(svg(parts))


def test_other_peoples_line_drawings(outside_files):
    areas = [
        load_figure(outside_files / "faults" / f"{name}-figure.svg").shape.area for name in ("line-art", "stroke-only")
    ]
    assert areas == pytest.approx([np.pi * 48**2, 50 * 35 / 2 + 30 * 18], rel=0.005)
