"""Outlines that line up with their picture, and zones."""

import io
from importlib.resources import files

import numpy as np
import pytest
import shapely
from PIL import Image, ImageDraw

import jigsaw
from jigsaw.errors import JigsawError
from jigsaw.figures.cutout import cut_out
from jigsaw.figures.zones import face_zones, mask_zones
from jigsaw.inputs.crop import Box
from jigsaw.inputs.picture import load_picture

# The red and green of each pixel are its x and y.
ART = Image.fromarray(np.dstack([*np.mgrid[:200, :250][::-1], np.zeros((200, 250))]).astype(np.uint8))


def png(image):
    buffer = io.BytesIO()
    image.save(buffer, "PNG")
    return buffer.getvalue()


def mask(speck=False):
    """An ellipse from (40, 30) to (160, 130), antialiased."""
    large = Image.new("L", (1000, 800))
    ImageDraw.Draw(large).ellipse((160, 120, 639, 519), 255)
    if speck:
        ImageDraw.Draw(large).ellipse((900, 700, 914, 714), 255)
    return large.reduce(4)


def on_white(shape, transparent):
    """With the white fringe that removing a background leaves."""
    picture = Image.composite(ART, Image.new("RGB", ART.size, "white"), shape)
    if transparent:
        picture.putalpha(shape)
    return png(picture)


@pytest.mark.parametrize(
    ("picture", "outline"),
    [
        (on_white(mask(), True), "picture"),
        (on_white(mask(), True), on_white(mask(), True)),
        (on_white(mask(), False), " Picture"),
        (png(ART), png(mask())),
        (np.asarray(ART), png(mask().point(lambda value: 255 - value))),
    ],
    ids=["its own opacity", "its own file", "on white", "white mask", "black mask"],
)
def test_the_picture_is_cropped_to_the_outline_and_has_no_white_rim(picture, outline):
    cutout = cut_out(picture, outline)
    pixels = np.asarray(cutout.picture()).astype(int)
    assert cutout.figure.shape.bounds == pytest.approx((40, 30, 160, 130), abs=0.5)
    assert pixels.shape == (100, 120, 3)
    assert np.array_equal(pixels[20:80, 30:90], np.asarray(ART)[50:110, 70:130])
    assert pixels[..., 2].max() == 0
    # Just outside the outline lies the color from just inside it.
    assert pixels[12, 15, :2] == pytest.approx((57, 45), abs=10)


def test_the_picture_follows_an_outline_that_lost_a_speck():
    made = jigsaw.make(on_white(mask(speck=True), True), outline="picture", pieces=12, size="90x90", min_wall=2, seed=1)
    picture, (width, height) = made.picture, made.report.size_mm
    assert picture.width / picture.height == pytest.approx(width / height, rel=0.01)
    assert picture.size == (120, 100) and cut_out(on_white(mask(speck=True), True), "picture").picture().width > 180
    # The ellipse's center is half its height down, and 0.6 of its height from the left.
    center = picture.getpixel((round(0.6 * picture.height), picture.height // 2))
    assert center[:2] == pytest.approx((100, 80), abs=1)


@pytest.mark.parametrize(
    "outline", [None, "cat", "text:A/B", b"<svg/>", png(mask().resize((50, 40))), shapely.box(0, 0, 1, 1)]
)
def test_other_outlines_have_no_place_in_the_picture(outline):
    assert cut_out(png(ART), outline) is None


def test_a_photo_has_no_outline_of_its_own():
    with pytest.raises(JigsawError, match="no plain background"):
        cut_out(png(ART), "picture")


def test_a_mask_is_cropped_as_its_picture_was():
    (whole,) = mask_zones(png(mask()), (500, 400))
    assert whole.bounds == pytest.approx((80, 60, 320, 260), abs=1)
    (cropped,) = mask_zones(png(mask()), (200, 200), Box(0.2, 0, 0.8, 1))
    assert cropped.bounds == pytest.approx((0, 30, 110, 130), abs=0.5)
    (over_the_board,) = mask_zones(png(mask().crop((0, 0, 200, 200))), (200, 200), Box(0.2, 0, 0.8, 1))
    assert over_the_board.bounds == pytest.approx((40, 30, 160, 130), abs=0.5)


def test_masks_that_do_not_suit():
    with pytest.raises(JigsawError, match="make it 250x250"):
        mask_zones(png(mask()), (200, 200))
    with pytest.raises(JigsawError, match="cropped off"):
        mask_zones(png(mask()), (50, 200), Box(0.8, 0, 0.2, 1))


def sample(name):
    pytest.importorskip("cv2")
    pytest.importorskip("skimage")
    return load_picture(files("skimage").joinpath("data", name).read_bytes())


@pytest.fixture(params=["OpenCV 4", "OpenCV 5"])
def either_opencv(request, monkeypatch):
    if request.param == "OpenCV 5":
        monkeypatch.delattr(pytest.importorskip("cv2"), "CascadeClassifier", raising=False)


def test_upright_and_tilted_faces_are_each_found_once(either_opencv):
    head = sample("astronaut.png").crop((105, 0, 345, 240))  # her face is in the middle
    group = Image.new("RGB", (800, 260), "gray")
    for number, tilt in enumerate((0, 28, -28)):
        group.paste(head.rotate(tilt, fillcolor="gray"), (20 + 260 * number, 10))
    zones = sorted(face_zones(group, (400, 130)), key=lambda zone: zone.centroid.x)
    assert len(zones) == 3
    for number, zone in enumerate(zones):
        face = shapely.Point(70 + 130 * number, 65).buffer(22)
        assert zone.contains(face) and zone.area < 4 * face.area


@pytest.mark.long
def test_a_cup_of_coffee_has_no_face(either_opencv):
    assert face_zones(sample("coffee.png"), (300, 200)) == []
