"""Pieces in synthetic photos and real scans are classed rightly, or else doubted."""

import io
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import shapely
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


def test_clutter_raises_no_doubt(clean):
    image = Image.new("RGB", (800, 490), (32, 33, 36))
    image.paste(Image.open(io.BytesIO(clean[0])))
    draw = ImageDraw.Draw(image)
    draw.ellipse((680, 30, 750, 100), "silver")
    draw.rectangle((680, 140, 750, 210), "tan")
    draw.regular_polygon((715, 300, 55), 3, fill="tan")
    draw.rectangle((650, 400, 780, 420), "yellow")
    scan = scan_pictures(saved(image))
    assert (len(scan.shapes), scan.grid, scan.agrees) == (12, (4, 3), True)
    draw.polygon(
        [
            (715 + 50 * r * np.sin(a), 65 + 50 * r * np.cos(a))
            for r, a in zip([1.2, 0.6] * 6, np.arange(12) * np.pi / 6, strict=True)
        ],
        "tan",
    )
    assert Counter(shape.doubt for shape in scan_pictures(saved(image)).shapes) == {None: 12, "odd": 1}  # a whimsy?


def test_a_smear_and_wood_grain_raise_no_doubt(photos, pieces):
    image = Image.open(io.BytesIO(photos.photograph(pieces, photos.Scene(spacing=3, specks=0), seed=1)[0]))
    pixels, random = np.asarray(image), np.random.default_rng(1)
    marks = Image.new("L", image.size)
    ImageDraw.Draw(marks).ellipse((435, 200, 475, 290), 50)
    marks = marks.filter(ImageFilter.GaussianBlur(7))
    for x, y, length in random.uniform((50, 0, 15), (800, 120, 60), (150, 3)):
        ImageDraw.Draw(marks).line((x, y + 370, x + length, y + 370 + length / 9), 30, 3)
    marked = pixels + np.asarray(marks)[..., None] * (pixels.max(axis=2, keepdims=True) < 60)
    scan = scan_pictures(saved(Image.fromarray(marked)))
    assert (scan.doubtful, scan.grid) == (0, (4, 3))


def drawn(outline, background, color, scale=200):
    """A close-up of one outline."""
    image = Image.new("RGB", (3 * scale, 3 * scale), background)
    ImageDraw.Draw(image).polygon(((outline + 1.5) * scale).ravel().tolist(), color)
    return image


def test_gray_print_at_a_flat_side_is_no_blank(pieces):
    image = drawn(pieces[1].outline, (190, 180, 160), (30, 30, 36))
    patch = Image.new("L", image.size)
    ImageDraw.Draw(patch).rounded_rectangle((272, 150, 328, 262), 28, 255)
    patch = Image.fromarray(np.asarray(patch) * (np.asarray(image)[..., 0] < 99))
    image.paste((125, 118, 106), mask=patch)
    assert [shape.kind for shape in scan_pictures(saved(image)).shapes] in (["edge"], ["doubtful"])


def test_a_close_up_of_a_piece_that_half_melts_into_the_table(pieces):
    dark, pale = (
        np.asarray(drawn(pieces[5].outline, (170, 160, 145), color)) for color in ((40, 70, 140), (180, 163, 150))
    )
    scan = scan_pictures(saved(Image.fromarray(np.hstack([dark[:, :290], pale[:, 290:]]))))
    assert (scan.counts, scan.doubtful) == ((0, 0, 1, pieces[5].tabs, pieces[5].blanks), 0)


def test_a_wave_with_no_tab_is_an_inner_side(photos, pieces):
    outline = pieces[1].outline  # an edge piece, whose flat side is the top
    left, right = np.sort(outline[np.isclose(outline[:, 1], -0.5), 0])[[0, -1]]
    closed = shapely.segmentize(shapely.LineString(outline), 0.02)
    x, y = shapely.get_coordinates(closed).T
    wave = np.isclose(y, -0.5) * 0.14 * np.sin(np.pi * (x - left) / (right - left)) ** 2
    for sign in 1, -1:
        wavy = replace(pieces[1], outline=np.column_stack([x, y + sign * wave]))
        scan = scan_pictures(photos.photograph([wavy, *pieces[5:7]], photos.Scene(), seed=1)[0])
        assert (scan.counts.interior, sum(shape.sides.count("plain") for shape in scan.shapes)) == (3, 1)


def test_one_bad_photo_does_not_stop_the_rest(clean):
    empty = saved(Image.new("RGB", (300, 200)))
    scan = scan_pictures({"cut": clean[0][:900], "good": clean[0], "empty": empty}, (5, 3))
    assert (scan.pieces, len(scan.skipped), scan.differs, scan.checks[1].range) == (12, 2, False, (12, None))
    assert ("cut" in scan.notes[0], "empty" in scan.notes[1]) == (True, True)


@pytest.mark.parametrize("color", [(28, 29, 32), (42, 43, 47)])
def test_one_piece_of_nearly_the_backgrounds_color_is_not_overlooked(photos, pieces, color):
    scene = photos.Scene(slant=0, specks=0, uneven_light=0.1)
    photo, middles = photos.photograph(pieces, scene, seed=1)
    image, dark = Image.open(io.BytesIO(photo)), photos.photograph(pieces, replace(scene, back=color), seed=1)[0]
    box = np.append(middles[5] - CELL, middles[5] + CELL).astype(int).tolist()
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


@pytest.mark.parametrize(("left", "top", "shared"), [(4.5, 2.5, 2), (6.5, 2.5, 1)])
def test_even_one_shared_piece_is_not_counted_twice(clean, left, top, shared):
    image = Image.open(io.BytesIO(clean[0]))
    first, second = image.crop((0, 0, image.width, 4.5 * CELL)), image.crop((left * CELL, top * CELL, *image.size))
    scan = scan_pictures(
        [saved(first), saved(second.rotate(90, expand=True).resize((2 * second.height, 2 * second.width)))]
    )
    assert Counter(shape.doubt for shape in scan.shapes) == {None: 8 + shared, "repeated": shared}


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


@pytest.mark.parametrize(
    ("names", "classes"),
    [
        ("boxes/9x6-*", (4, 22, 28)),
        ("boxes/10x5-*", (4, 22, 24)),
        ("boxes/wavy-*", (0, 5, 65)),
        ("failing/scan-close-up-*", (0, 0, 1)),
        ("failing/scan-smear-*", (4, 2, 0)),
        ("failing/scan-table-*", (4, 2, 0)),
        ("failing/scan-wood-*", (4, 2, 0)),
    ],
)
def test_real_boxes_raise_no_doubt(outside_files, names, classes):
    scan = scan_pictures(sorted(outside_files.glob(names)))
    assert (scan.counts[:3], scan.doubtful) == (classes, 0)


@pytest.mark.long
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
