"""Pieces in synthetic photos and real scans are classed rightly, or else doubted."""

import io
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter

from edgecheck import scan_pictures

HARBOR = Path(__file__).parents[3] / "examples" / "harbor.jpg"
WHITE = (235, 235, 230)
CELL = 70  # pixels, in the usual scene


@pytest.fixture(scope="module")
def pieces(photos):
    return photos.cut_pieces(4, 3, seed=5, corner_radius=4)


@pytest.fixture(scope="module")
def clean(photos, pieces):
    """A photo of all twelve pieces, and the middle of each."""
    return photos.photograph(pieces, photos.Scene(slant=0), seed=1)


def saved(image):
    image.save(content := io.BytesIO(), "JPEG", quality=92)
    return content.getvalue()


def assert_none_is_wrong_or_unmarked(scan, pieces, middles):
    counted = set()
    for shape in scan.shapes:
        if not shape.doubt:
            index = int(np.hypot(*(middles - shape.center).T).argmin())
            assert index not in counted
            assert (shape.sides.count("tab"), shape.sides.count("blank")) == (pieces[index].tabs, pieces[index].blanks)
            counted.add(index)
    marks = [np.array(shape.outline) for shape in scan.shapes if shape.doubt]
    for index in set(range(len(pieces))) - counted:
        middle = middles[index]
        assert any(
            (mark.min(0) - CELL / 2 < middle).all() and (middle < mark.max(0) + CELL / 2).all() for mark in marks
        )


@pytest.mark.parametrize(
    "changes",
    [
        {"background": WHITE, "back": (150, 150, 150)},
        {"background": WHITE, "shadow": 0.5, "uneven_light": 0.5},
        {"background": (170, 40, 40), "specks": 150},
        {"blur_pixels": 2.2, "noise": 12},
        {"slant": 0.22, "uneven_light": 0.5},
        {"cell_pixels": 36},
        {"cell_pixels": 170},
    ],
    ids=str,
)
def test_backs_on_a_contrasting_background_are_all_right(photos, pieces, changes):
    photo, middles = photos.photograph(pieces, photos.Scene(**changes), seed=len(str(changes)))
    scan = scan_pictures(photo)
    assert (scan.counts, scan.doubtful, scan.grid) == ((4, 6, 2, 17, 17), 0, (4, 3))
    assert_none_is_wrong_or_unmarked(scan, pieces, middles)


def test_tabs_of_other_styles(photos):
    mixed = photos.cut_pieces(4, 3, seed=2, style=["mushroom", "dovetail", "heart", "chunky"])
    assert scan_pictures(photos.photograph(mixed, photos.Scene(), seed=2)[0]).counts == (4, 6, 2, 17, 17)


@pytest.mark.parametrize(("background", "most_doubtful"), [((230, 40, 160), 0), ((90, 110, 140), 20), (WHITE, 20)])
def test_no_picture_side_is_classed_wrongly(photos, pieces, background, most_doubtful):
    scene = photos.Scene(background=background, front=Image.open(HARBOR).convert("RGB"))
    photo, middles = photos.photograph(pieces, scene, seed=3)
    scan = scan_pictures(photo)
    assert_none_is_wrong_or_unmarked(scan, pieces, middles)
    assert scan.doubtful <= most_doubtful


@pytest.mark.parametrize(("spacing", "fewest_parted"), [(1.5, 8), (1.2, 0)])
def test_touching_pieces_are_parted_or_doubted(photos, pieces, spacing, fewest_parted):
    photo, middles = photos.photograph(pieces, photos.Scene(spacing=spacing), seed=4)
    scan = scan_pictures(photo)
    assert_none_is_wrong_or_unmarked(scan, pieces, middles)
    assert scan.pieces >= fewest_parted
    assert scan.pieces == 12 or "Spread the pieces" in " ".join(scan.advice)


def test_two_joined_pieces_are_never_one(photos, pieces):
    import shapely

    left, right = (
        shapely.Polygon(np.add(piece.outline, (x, 0))).buffer(0.01)
        for piece, x in zip(pieces, (-0.5, 0.5), strict=False)
    )
    joined = replace(pieces[0], outline=shapely.get_coordinates((left | right).exterior))
    scan = scan_pictures(photos.photograph([joined, *pieces[2:8]], photos.Scene(spacing=2.6), seed=1)[0])
    assert (scan.pieces, scan.doubtful) == (6, 1)


def test_pieces_cut_by_the_frame_are_doubtful(clean):
    image = Image.open(io.BytesIO(clean[0]))
    scan = scan_pictures(saved(image.crop((0, 0, image.width, clean[1][:, 1].max() + 0.3 * CELL))), (4, 3))
    assert Counter(shape.doubt for shape in scan.shapes) == {None: 8, "cut_off": 4}
    assert {check.status for check in scan.checks} == {"not checked"}


def test_things_that_are_no_pieces_are_doubtful(clean):
    image = Image.new("RGB", (800, 490), (32, 33, 36))
    image.paste(Image.open(io.BytesIO(clean[0])))
    draw = ImageDraw.Draw(image)
    draw.ellipse((680, 30, 750, 100), "silver")
    draw.rectangle((680, 140, 750, 210), "tan")
    draw.regular_polygon((715, 300, 55), 3, fill="tan")
    draw.rectangle((650, 400, 780, 420), "yellow")
    scan = scan_pictures(saved(image))
    assert Counter(shape.doubt for shape in scan.shapes) == {None: 12, "odd": 4}
    assert (scan.grid, scan.agrees, "agrees" in scan.summary) == (None, False, False)


@pytest.mark.parametrize("color", [(28, 29, 32), (42, 43, 47)])
def test_one_piece_of_nearly_the_backgrounds_color_is_not_overlooked(photos, pieces, color):
    scene = photos.Scene(slant=0, specks=0, uneven_light=0.1)
    photo, middles = photos.photograph(pieces, scene, seed=1)
    image, dark = Image.open(io.BytesIO(photo)), photos.photograph(pieces, replace(scene, back=color), seed=1)[0]
    box = (*(middles[5] - CELL).astype(int), *(middles[5] + CELL).astype(int))
    image.paste(Image.open(io.BytesIO(dark)).crop(box), box)
    scan = scan_pictures(saved(image))
    assert Counter(shape.doubt for shape in scan.shapes) == {None: 11, "faint": 1}
    assert "dark cloth" in scan.advice[0]


def test_the_table_around_the_cloth_and_a_hands_shadow_are_no_shapes(clean):
    cloth = Image.open(io.BytesIO(clean[0])).rotate(3, Image.Resampling.BICUBIC, expand=True, fillcolor=(170, 120, 70))
    table = Image.new("RGB", (cloth.width + 120, cloth.height + 60), (170, 120, 70))
    table.paste(cloth, (70, 25))
    shadow = Image.new("L", table.size)
    ImageDraw.Draw(shadow).ellipse((250, 250, 520, 700), 100)
    table.paste("black", mask=shadow.filter(ImageFilter.GaussianBlur(25)))
    assert scan_pictures(saved(table)).grid == (4, 3)


def test_the_photographers_shadow_on_white_paper(photos, pieces):
    image = Image.open(io.BytesIO(photos.photograph(pieces, photos.Scene(background=WHITE, back=(150, 120, 90)), 1)[0]))
    shadow = Image.new("L", image.size)
    ImageDraw.Draw(shadow).ellipse((200, 180, 450, 800), 85)
    image.paste("black", mask=shadow.filter(ImageFilter.GaussianBlur(12)))
    assert scan_pictures(saved(image)).grid == (4, 3)


def test_a_single_piece(photos, pieces):
    scan = scan_pictures(photos.photograph(pieces[:1], photos.Scene(), seed=1)[0])
    assert [shape.kind for shape in scan.shapes] == ["corner"]


def test_a_picture_given_twice_counts_once(clean):
    image = Image.open(io.BytesIO(clean[0]))
    again = saved(image.rotate(90, expand=True).resize((600, 800)))
    scan = scan_pictures({"a": clean[0], "b": clean[0], "c": again})
    assert (scan.pieces, scan.grid, len(scan.pictures)) == (12, (4, 3), 1)
    assert [note[0] for note in scan.notes] == ["b", "c"]


def test_pieces_that_two_pictures_share_are_doubtful(clean):
    image = Image.open(io.BytesIO(clean[0]))
    top, bottom = image.crop((0, 0, image.width, 4.5 * CELL)), image.crop((0, 2.5 * CELL, *image.size))
    scan = scan_pictures([saved(top), saved(bottom.rotate(180))])
    assert Counter(shape.doubt for shape in scan.shapes) == {None: 12, "repeated": 4}


def test_other_pieces_in_the_same_places_are_no_repeat(photos, pieces):
    scan = scan_pictures([photos.photograph(half, photos.Scene(), seed=1)[0] for half in (pieces[:6], pieces[6:])])
    assert (scan.grid, scan.notes) == ((4, 3), ())


@pytest.mark.parametrize(
    ("names", "counts", "grid"),
    [
        ("4x3-backs-*", (4, 6, 2, 17, 17), (4, 3)),
        ("7x7-backs-*", (4, 20, 25, 84, 84), (7, 7)),
        ("7x7-fronts-*", (4, 20, 25, 84, 84), (7, 7)),
        ("8x4-fronts*", (4, 16, 12, 52, 52), (8, 4)),
    ],
)
def test_real_scans_of_whole_puzzles(outside_files, names, counts, grid):
    scan = scan_pictures(sorted((outside_files / "scans").glob(names)))
    assert (scan.counts, scan.doubtful, scan.grid, scan.agrees) == (counts, 0, grid, True)


def test_real_scans_that_must_be_doubted(outside_files):
    white = scan_pictures(outside_files / "scans" / "white-on-white.jpg")
    assert (white.pieces <= 1, white.doubtful >= 4, "dark cloth" in " ".join(white.advice)) == (True, True, True)
    cut = scan_pictures(outside_files / "scans" / "cut-by-the-frame.jpg")
    assert (cut.pieces, {shape.doubt for shape in cut.shapes}) == (5, {None, "cut_off"})
    with Image.open(outside_files / "scans" / "crowded-phone-photo.jpg") as image:
        columns = scan_pictures(saved(image.crop((2030, 940, 2822, 2772))))
    # Every piece in that part has two tabs opposite each other, and two blanks.
    assert {shape.sides for shape in columns.shapes} <= {(), ("tab", "blank") * 2, ("blank", "tab") * 2}
    assert columns.pieces > 50
