"""Features in combination: what the controls show is what the file holds."""

import io
import json
import re
from pathlib import Path

import numpy as np
import pytest
import shapely
import trimesh
from driving import (
    downloaded,
    drop,
    edit_joint,
    expect,
    fact,
    field,
    go_to,
    loaded,
    opened,
    press,
    run_commands,
    saved_design,
    settled,
    small_design,
)
from manifold3d import Manifold
from PIL import Image

import jigsaw

pytestmark = pytest.mark.long

EXAMPLES = Path(__file__).parents[2] / "examples"


def gradient(size=(300, 200)):
    data = io.BytesIO()
    Image.linear_gradient("L").resize(size).save(data, "PNG")
    return data.getvalue()


def choose_purpose(page, name):
    page.locator("#design-view .panel .segments").get_by_text(name).click()


def test_a_zone_stays_uncut_when_a_whimsy_is_added_to_an_edited_saved_puzzle(visit):
    mask = np.zeros((200, 300), dtype=bool)
    mask[80:120, 130:170] = True
    made = jigsaw.make(gradient(), grid="12x8", keep=mask, seed=2)
    page = opened(visit, made, refusals=True)
    expect(page.locator("[data-field=zones]")).to_contain_text("Keep uncut: what is painted")
    edit_joint(page, 0, 1, "Flip")
    page.get_by_text("Whimsies and outline").click()
    press(page, "Add cat")
    field(settled(page).page, "Place of Cat, x and y in mm").fill("120, 80")
    page.keyboard.press("Enter")
    expect(page.locator("[data-field=whimsy] .error")).to_contain_text("Cat cannot go there")
    zone = shapely.box(106, 66, 134, 94)
    assert shapely.contains(loaded(page).to_shapely(), zone).sum() == 1
    press(page, "Re-randomize"), press(page, "Cut anew")
    assert shapely.contains(loaded(page).to_shapely(), zone).sum() == 1


def test_a_gap_keeps_the_edits_and_the_command_writes_the_same_file(visit, tmp_path, monkeypatch):
    page = small_design(visit, "12")
    choose_purpose(page, "Printer")
    edit_joint(page, 5, 6, "Dissolve")
    press(page, "Download…")
    page.get_by_text("Solids", exact=True).click()
    field(page, "Gap mm").fill("0.4")
    page.get_by_text("One file").click()
    solids = downloaded(page, "Download")
    assert jigsaw.check(solids, name="puzzle.stl").report.pieces == 11
    page.get_by_text("The same from the command line").click()
    monkeypatch.chdir(tmp_path)
    Path("design.json").write_bytes(downloaded(page, "design.json"))
    run_commands(page.locator(".command").inner_text())
    assert Path("puzzle.stl").read_bytes() == solids
    assert json.loads(Path("design.json").read_bytes())["options"]["gap"] == 0.4


def test_an_edited_cut_is_held_to_what_it_is_made_for(visit):
    page = small_design(visit, "12", refusals=True)
    choose_purpose(page, "Printer")
    page.locator("[data-field=size] input").fill("64x48")
    edit_joint(page, 5, 6, "Flip")
    choose_purpose(page, "Laser")
    # Whether it passes as it is depends on its thinnest wall, so a wall is asked for that it cannot have.
    page.get_by_text("Guarantees").click()
    field(page, "Wall mm").fill("6")
    expect(settled(page, "refused").locator(".problem")).to_contain_text("under the 6 mm asked for")
    field(page, "Wall mm").fill("")
    press(page, "Re-randomize")
    page.get_by_role("alertdialog").get_by_text("Cut anew").click()
    proven = json.loads(saved_design(page))["proven"]
    assert (proven["min_wall_mm"], proven["kerf_mm"]) == (2, 0.2)


def test_another_picture_clears_the_zones_and_advised_ones_can_be_removed(visit):
    page = opened(visit, jigsaw.make(gradient(), grid="6x4", keep="60,40,16", seed=1), refusals=True)
    zones = page.locator("[data-field=zones] li")
    press(page, "Crop and protect…")
    expect(page.locator(".framing .disk")).to_have_count(1)
    page.locator(".picture-dialog").get_by_text("Keep uncut").click()
    page.mouse.move(550, 200), page.mouse.down(), page.mouse.move(550, 560, steps=2)
    page.mouse.move(200, 380, steps=2), page.mouse.move(900, 380, steps=2), page.mouse.up()
    press(page, "Done")
    expect(zones).to_have_count(2)
    press(page, "Remove: Keep uncut: 16 mm around 60, 40")
    expect(zones).to_have_count(1)
    drop(page, "#design-view", "upright.png", gradient((200, 300)), "image/png")
    expect(page.locator(".picture .file-name")).to_have_text("upright.png")
    expect(zones).to_have_count(0)
    assert json.loads(saved_design(page))["options"]["keep"] == []


@pytest.mark.parametrize("preset", ["laser", "page"])
def test_a_reopened_puzzle_has_every_option_that_it_was_saved_with(visit, preset):
    made = jigsaw.make(gradient(), pieces=12, preset=preset, tray=True, engrave=True, mirror=True, seed=3)
    page = opened(visit, made)
    expect(page.locator(f"#design-view .panel [value={preset}]")).to_be_checked()
    for name in ("tray", "engrave", "mirror"):
        expect(page.locator(f"dialog [data-field={name}] input")).to_be_checked()
    assert saved_design(page) == made.to_bytes("json")


def test_figures_and_words_that_were_added_by_edits_are_in_the_next_cut(visit):
    page = small_design(visit, "96")
    edit_joint(page, 0, 1, "Flip")
    page.get_by_text("Whimsies and outline").click()
    field(page, "Lettering").fill("Ann")
    press(page, "Add")
    expect(page.locator(".handle")).to_have_count(1)
    blob = b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><path d="M1 1H8L6.5 4L8 8H1L2.5 4Z"/></svg>'
    page.locator("#design-view .row:has([placeholder='A name']) [type=file]").set_input_files(
        {"name": "blob.svg", "mimeType": "image/svg+xml", "buffer": blob}
    )
    expect(page.locator(".handle")).to_have_count(2)
    page.get_by_text("Inscriptions", exact=True).click()
    field(page, "Inscription").fill("For Tim")
    press(page, "Inscribe")
    field(settled(page).page, "Words of inscription 1").fill("For Tom")
    page.keyboard.press("Enter")
    before = json.loads(saved_design(page))
    page.locator("#design-view .tiles").get_by_text("Chunky").click()
    press(page, "Cut anew")
    after = json.loads(saved_design(page))
    places = [[(each["name"], round(each["x"]), round(each["y"])) for each in it["figures"]] for it in (before, after)]
    assert places[0] == places[1] and len(places[0]) == 2 and after["options"]["style"] == ["chunky"]
    assert [words["text"] for words in after["inscriptions"]] == ["For Tom"]
    press(page, "Remove: inscription 1")
    assert json.loads(saved_design(page))["inscriptions"] == []


def test_another_face_resets_the_words_and_leaves_the_edited_cut(visit):
    page = small_design(visit, "12")
    edit_joint(page, 5, 6, "Dissolve")
    page.get_by_text("Inscriptions", exact=True).click()
    field(page, "Inscription").fill("Tom@40,30,6")
    press(page, "Inscribe")
    before = json.loads(saved_design(page))
    field(page, "Face").select_option("serif")
    after = json.loads(saved_design(page))
    wanted = jigsaw.make(grid="4x3", inscribe="Tom@40,30,6", face="serif").to_bytes("json")
    assert after["cuts"] == before["cuts"] and after["options"]["face"] == "serif"
    assert before["inscriptions"] != after["inscriptions"] == json.loads(wanted)["inscriptions"]


def test_a_dropped_geojson_keeps_its_names_through_an_edit_and_another_cut(visit):
    lands = {"West": shapely.box(0, 50, 1, 51), "Mid": shapely.box(1, 50, 2, 51), "East": shapely.box(2, 50, 3, 51)}
    features = [
        {"type": "Feature", "properties": {"name": name}, "geometry": shapely.geometry.mapping(shape)}
        for name, shape in lands.items()
    ]
    page = visit("design")
    drop(page, "#design-view", "lands.json", json.dumps({"type": "FeatureCollection", "features": features}).encode())
    expect(fact(page, "Pieces")).to_have_text("3")
    page.locator("[data-field=size] input").fill("90x60")  # the work of filling letters grows with their size
    field(page, "Engrave the regions' names").check()
    edit_joint(page, *sorted(max(loaded(page).puzzle.sides.tolist(), key=min)), "Flip")
    drop(page, "#design-view", "again.json", saved_design(page))
    press(page, "Cut anew")
    expect(page.locator("#design-view .provenance")).to_contain_text("the cut of again.json")
    press(page, "Re-randomize")
    again = json.loads(saved_design(page))
    assert {piece["label"] for piece in again["pieces"]} == {each["text"] for each in again["inscriptions"]} == {*lands}


def test_a_dropped_model_is_shown_edited_and_printed_as_itself(visit):
    hill = Manifold.cube((120, 90, 3)) + Manifold.cylinder(15, 40, 4, 24).translate((60, 45, 1))
    mesh = hill.to_mesh()
    page = visit("design")
    drop(
        page, "#design-view", "hill.stl", trimesh.Trimesh(mesh.vert_properties, mesh.tri_verts).export(file_type="stl")
    )
    expect(fact(page, "Pieces")).to_have_text("12")
    edit_joint(page, 5, 6, "Dissolve")
    press(page, "Download…")
    page.get_by_text("One file").click()
    pieces = trimesh.load_mesh(io.BytesIO(downloaded(page, "Download")), "stl")
    assert pieces.body_count == 11 and pieces.volume == pytest.approx(hill.volume(), rel=0.06)
    page.get_by_role("button", name="Close").click()
    go_to(page, "solid")
    page.get_by_text("Whole puzzle", exact=True).click()
    expect(fact(page, "Size")).to_have_text(re.compile(r"^119.7 . 89.7 . 16 mm"))


def test_a_saved_puzzle_in_the_shape_of_its_picture_keeps_both_when_it_is_cut_again(visit):
    art = Image.open(EXAMPLES / "squirrel.png")
    art.thumbnail((300, 300))
    made = jigsaw.make(art, outline="picture", pieces=30, seed=1)
    page = opened(visit, made)
    field(page, "Seed").fill("2")
    expect(page.locator("#design-view .provenance")).to_be_hidden()
    again = loaded(page)
    shapes = [shapely.union_all(shapely.buffer(each.to_shapely(), 0.01)) for each in (made, again)]
    assert again.report.seed == 2 and (shapes[0] ^ shapes[1]).area < 0.01 * shapes[0].area
    # The board's proportions are no whole number of pixels, so `make` may take one row off the picture.
    assert again.picture.size == pytest.approx(made.picture.size, abs=1)
    assert again.picture.tobytes() == made.picture.crop((0, 0, *again.picture.size)).tobytes()


def test_an_edit_leaves_a_cut_out_picture_as_it_was(visit):
    page = small_design(visit, "24")
    field(page, "Choose a picture…").set_input_files(EXAMPLES / "squirrel.png")
    expect(page.locator(".picture .file-name")).to_have_text("squirrel.png")
    page.get_by_text("Whimsies and outline").click()
    field(page, "Outline").select_option("picture")
    before = loaded(page)
    edit_joint(page, *sorted(before.puzzle.sides[before.puzzle.joints[0]].tolist()), "Dissolve")
    expect(fact(page, "Pieces")).to_have_text(str(len(before) - 1))
    assert loaded(page).picture.tobytes() == before.picture.tobytes()
