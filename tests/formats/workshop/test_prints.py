"""The matching print and the paper puzzle, as poppler draws them."""

import subprocess
from pathlib import Path

import judges
import numpy as np
import pytest
import shapely
from formats.workshop import readers
from PIL import Image
from scipy import ndimage

import jigsaw
from jigsaw import JigsawError

PER_MM = 25
OPTIONS = {"grid": "3x2", "size": "60x40", "seed": 2, "kerf": 0.2}


def dotted(puzzle):
    """A gray picture with a red dot on each piece's centroid, and a blue dot 3 mm toward its lower right."""
    y, x = (np.mgrid[:1200, :1800].astype(np.float32) + 0.5) / 30
    picture = np.full((1200, 1800, 3), 128, dtype=np.float32)
    for center in shapely.get_coordinates(shapely.centroid(puzzle.to_shapely(0.001))):
        for channel, (u, v) in ((0, center), (2, center + np.array([2.4, 1.8]))):
            near = slice(int(30 * v) - 30, int(30 * v) + 30), slice(int(30 * u) - 30, int(30 * u) + 30)
            picture[(*near, channel)] += 127 * np.clip((0.7 - np.hypot(x[near] - u, y[near] - v)) * 10, 0, 1)
    return Image.fromarray(picture.round().astype(np.uint8))


def spots(weights):
    labels, count = ndimage.label(weights > 30)
    found = [
        np.add(ndimage.center_of_mass(weights[box]), [box[0].start, box[1].start])
        for box in ndimage.find_objects(labels)
    ]
    return (np.reshape(found, (count, 2))[:, ::-1] + 0.5) / PER_MM


def farthest(points, others):
    return np.linalg.norm(points[:, None] - others, axis=2).min(axis=1).max()


@pytest.mark.parametrize(
    "options",
    [
        {"layout": "sheets", "sheet": "76x68"},
        {"layout": "exploded", "mirror": True},
        {"layout": "assembled", "sheet": "56x72"},
    ],
)
def test_print_and_cut_agree_within_50_microns(options):
    bare = jigsaw.make(**OPTIONS)
    jigsaw.make(dotted(bare), outputs="a.svg", print="print.pdf", **OPTIONS, **options)
    originals, count = bare.to_shapely(0.001), 0
    for page, file in zip(readers.pdf_pages("print.pdf", PER_MM), sorted(Path().glob("*.svg")), strict=True):
        layers, size = readers.svg_layers(file), readers.svg_size(file)
        if options.get("mirror"):
            layers = {name: [s * [-1, 1] + [size[0], 0] for s in strokes] for name, strokes in layers.items()}
        if options["layout"] == "assembled":
            strokes = shapely.get_parts(shapely.union_all(readers.lines(layers["cuts"] + layers["border"])))
            pieces = shapely.get_parts(shapely.polygonize(strokes))
        else:
            pieces = shapely.buffer([shapely.Polygon(stroke) for stroke in layers["border"]], -0.1)
        page = page.astype(np.int16)
        red, blue = spots(page[..., 0] - page[..., 1]), spots(page[..., 2] - page[..., 1])
        assert len(red) == len(pieces) == len(blue)
        for piece in pieces:
            # The piece's own shape tells which one it is and how it was turned.
            original = originals[np.abs(shapely.area(originals) - piece.area).argmin()]
            here, there = (shapely.get_coordinates(p.centroid)[0] @ [1, 1j] for p in (piece, original))
            z = shapely.get_coordinates(original) @ [1, 1j] - there
            turned = {t: shapely.Polygon(np.c_[(z * t + here).real, (z * t + here).imag]) for t in (1, 1j, -1, -1j)}
            turn = min(turned, key=lambda t: (turned[t] ^ piece).area)
            for dots, wanted in ((red, here), (blue, here + turn * (2.4 + 1.8j))):
                assert farthest(np.array([[wanted.real, wanted.imag]]), dots) < 0.05
        marks = np.array([stroke.mean(axis=0) for stroke in layers["marks"]])
        assert farthest(marks, spots((110 - page.max(axis=2)).clip(min=0))) < 0.05
        x, y = (shapely.get_coordinates(shapely.buffer(pieces, 1.3)) * PER_MM).astype(int).T
        assert (page[y, x, 1] < 140).all(), "the picture bleeds past every cut"
        count += len(pieces)
    assert count == 6


def test_every_kind_of_board_is_covered_by_its_print_and_its_paper(board):
    board.write("a.svg", print="print.pdf", paper="paper.pdf", layout="exploded", tray=True)
    (page,) = readers.pdf_pages("print.pdf", 4)
    x, y = (shapely.get_coordinates(readers.svg_pieces("a.svg")) * 4).astype(int).T
    assert (page[y, x].min(axis=1) < 250).mean() > 0.99
    assert len(readers.pdf_pages("paper.pdf", 1)) == 2


def text_of(path):
    return subprocess.run([judges.program("pdftotext"), path, "-"], capture_output=True, text=True).stdout


@pytest.mark.parametrize(("page", "sides"), [(None, (210, 297)), ("Letter", (215.9, 279.4))])
def test_paper_pages_overlap_by_10_mm_and_join_into_the_picture_with_its_bleed(page, sides):
    ramp = np.zeros((200, 300, 3), dtype=np.uint8)
    ramp[..., 0], ramp[..., 2] = np.linspace(0, 250, 300), 255
    jigsaw.make(Image.fromarray(ramp), grid="3x2", size="300x200", paper="a.pdf", page=page)
    pages = readers.pdf_pages("a.pdf", 5)
    assert len(pages) == 4 and "Template, row 1 of 1, column 2 of 2" in text_of("a.pdf")
    assert all(page.shape[1::-1] == pytest.approx(np.multiply(sides, 5), abs=1.01) for page in pages)
    left, right = (page[600][page[600, :, 1] < 40][:, 0].astype(int) for page in pages[:2])
    assert (len(left) + len(right)) / 5 == pytest.approx(300 + 2 * 3 + 10, abs=1)
    assert np.abs(left[-50:] - right[:50]).max() <= 3
    for template in pages[2:]:
        ink = readers.ink(template, 5)
        assert ink.min() > 5 and (ink.max(axis=0) < np.subtract(sides, 5)).all()
        ruler = ink[np.abs(ink[:, 1] - (sides[1] - 16.7)) < 0.15, 0]
        assert np.ptp(ruler[ruler < 112]) == pytest.approx(100, abs=0.25)
        border = ink[(ink[:, 1] < sides[1] - 20) & (np.abs(ink[:, 0] - sides[0] / 2) < 30), 1]
        assert np.ptp(border) == pytest.approx(200, abs=0.5)


def test_a_print_can_be_tiled_over_pages_too(ribbon):
    ribbon.write(print="a.pdf", layout="sheets", sheet="300x200", page="a4")
    assert len(readers.pdf_pages("a.pdf", 1)) == 2 and "Sheet 1, row 1 of 1, column 2 of 2" in text_of("a.pdf")


def test_a_coarse_picture_is_warned_of_with_a_size_that_suits_it():
    picture = Image.new("RGB", (600, 300), "teal")
    notes = jigsaw.make(picture, grid="2x1", size="8x4in", paper="a.pdf").report.notes
    assert "75 dpi" in notes[-1] and "1200x600 pixels" in notes[-1] and "--size 101x50" in notes[-1]
    assert not jigsaw.make(picture, grid="2x1", size="101x50.5", paper="a.pdf").report.notes


def test_with_no_picture_paper_is_a_template_and_a_print_is_refused():
    made = jigsaw.make(grid="2x2", paper="a.pdf")
    assert "only the cut template" in made.report.notes[-1] and len(readers.pdf_pages("a.pdf", 1)) == 1
    with pytest.raises(JigsawError, match="needs a picture"):
        made.write(print="b.pdf")
    with pytest.raises(JigsawError, match="limit of 500"):
        jigsaw.make(grid="2x2", size="9000x9000", paper="b.pdf")


def test_a_photo_past_pillows_pixel_limit_is_printed_in_tiles_that_join(monkeypatch):
    ribbon = jigsaw.make(Image.radial_gradient("L").resize((320, 240)), grid="4x3", seed=1)
    ribbon.write(print="whole.pdf")
    with monkeypatch.context() as patch:
        patch.setattr(Image, "MAX_IMAGE_PIXELS", 15_000)
        patch.setattr("jigsaw.formats.workshop.pictures._LARGEST_TILE", 120)
        ribbon.write(print="tiled.pdf")
    (whole,), (tiled,) = readers.pdf_pages("whole.pdf", 2), readers.pdf_pages("tiled.pdf", 2)
    assert np.abs(whole.astype(int) - tiled).max() < 12
