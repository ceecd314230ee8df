"""A real box in the studio, on synthetic photos whose answers are known."""

import io

import numpy as np
import pytest
import shapely
from driving import downloaded, drop, expect, fact, field, middle, press, settled
from PIL import Image

import jigsaw
from benches.photos import Scene, cut_pieces, photograph

pytestmark = pytest.mark.long

SCENE = Scene(cell_pixels=90, specks=0, slant=0.0)
LOST = 7  # of a 5x4 puzzle


@pytest.fixture(scope="module")
def box():
    """The pieces, and two photos of all but one, each with the middles of its pieces."""
    pieces = cut_pieces(5, 4, seed=3)
    rest = pieces[:LOST] + pieces[LOST + 1 :]
    return pieces, [photograph(half, SCENE, seed) for seed, half in enumerate((rest[::2], rest[1::2]))]


def as_file(name, data):
    return {"name": name, "mimeType": "image/jpeg", "buffer": data}


def test_photos_are_added_and_removed_and_no_grid_judges_the_next_box(visit, box):
    (first, _), (second, _) = box[1]
    page = visit("border", refusals=True)
    drop(page, "#border-view", "one.jpg", first, "image/jpeg")
    expect(fact(page, "Pieces")).to_have_text("10")
    expect(page.get_by_role("button", name="Save summary")).to_be_hidden()
    drop(page, "#box-view", "two.jpg", second, "image/jpeg")
    expect(fact(page, "Pieces")).to_have_text("19")
    field(page, "Grid").fill("five")
    expect(page.locator("#box-view [data-field=grid] .error")).to_contain_text("five")
    field(page, "Grid").fill("5x4")
    page.reload()
    expect(settled(page).locator(".summary").first).to_contain_text("differs from a full 5x4")
    press(page, "Remove one.jpg")
    expect(fact(page, "Pieces")).to_have_text("9")
    press(page, "Remove two.jpg")
    expect(field(page, "Grid")).to_have_value("")
    expect(page.get_by_text("Drop photos of the pieces here")).to_be_visible()


def test_a_doubtful_shape_is_settled_with_a_click(visit, box):
    data, middles = box[1][0]
    photo, cropped, lowest = Image.open(io.BytesIO(data)), io.BytesIO(), middles[:, 1].max()
    photo.crop((0, 0, photo.width, lowest)).save(cropped, "JPEG", quality=95)
    cut_off = int((middles[:, 1] > lowest - SCENE.cell_pixels).sum())
    page = visit("box")
    field(page, "Add photos…").set_input_files([as_file("two.jpg", box[1][1][0]), as_file("a.jpg", cropped.getvalue())])
    settled(page).locator(".photos").get_by_text("a.jpg").click()
    expect(fact(page, "Doubtful")).to_have_text(str(cut_off))
    page.locator(".doubts").get_by_text("No piece").first.click()
    expect(fact(page, "Doubtful")).to_have_text(str(cut_off - 1))
    press(settled(page).page, "Take back")
    expect(fact(page, "Doubtful")).to_have_text(str(cut_off))
    page.mouse.click(*middle(settled(page).locator(".scanned .doubtful").first))
    page.locator(".edit-bar:visible").get_by_text("Corner").click()
    expect(fact(page, "Pieces")).to_have_text(str(20 - cut_off))
    press(page, "Remove two.jpg")
    # What was said holds, though the shape has another number now.
    expect(fact(page, "Pieces")).to_have_text(str(11 - cut_off))


def test_a_place_shows_its_piece_in_the_photo_and_the_hole_gets_a_new_one(visit, box):
    pieces, photos = box
    page = visit("box", refusals=True)
    field(page, "Add photos…").set_input_files([as_file(f"{n}.jpg", data) for n, (data, _) in enumerate(photos)])
    expect(fact(page, "Holes")).to_have_text("1")
    page.get_by_text("Put together", exact=True).click()
    places = page.locator(".place[data-number]")
    expect(places).to_have_count(19)
    page.mouse.move(*min((middle(place) for place in places.all()), key=sum))
    name = page.locator(".inset").inner_text().split()[-1]
    ring = [float(page.locator(".inset circle").get_attribute(axis)) for axis in ("cx", "cy")]
    rest = pieces[:LOST] + pieces[LOST + 1 :]
    pointed = rest[int(name[0]) :: 2][np.linalg.norm(photos[int(name[0])][1] - ring, axis=1).argmin()]
    assert pointed.tabs + pointed.blanks == 2, "the top left place holds a corner piece"

    page.mouse.click(*middle(page.locator(".place[data-hole]")))
    press(page, "Download the piece")
    expect(page.locator("[data-field=shown] .error")).to_contain_text("which side")
    page.get_by_text("Backs", exact=True).click()
    press(page, "Download the piece")
    expect(page.locator("[data-field=spare] .error")).to_contain_text("The true size is not known")
    field(page, "Puzzle size").fill("100x80")
    (new,) = jigsaw.load(downloaded(page, "Download the piece"), name="new.svg").to_shapely()
    assert new.area == pytest.approx(shapely.Polygon(pieces[LOST].outline).area * 20**2, rel=0.05)
    field(page, "Format").select_option("stl")
    assert jigsaw.check(downloaded(page, "Download the piece"), name="new.stl").to_dict()["solids"] == 1
