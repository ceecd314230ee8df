"""Editing, framing, advice, and the files that can be dropped on the studio."""

import io
import json

import numpy as np
import openpyxl
import pytest
import shapely
import trimesh
from driving import (
    downloaded,
    drag,
    drop,
    expect,
    fact,
    field,
    go_to,
    loaded,
    middle,
    on_board,
    pixels,
    press,
    saved_design,
    settled,
    small_design,
)
from PIL import Image

import jigsaw

pytestmark = pytest.mark.long


def curves(made):
    return {tuple(sorted(cut["sides"], key=str)): cut["curve"] for cut in json.loads(made.to_bytes("json"))["cuts"]}


def test_a_clicked_joint_is_redrawn_flipped_and_dissolved_and_nothing_else_changes(visit):
    page = small_design(visit)
    before = loaded(page)
    joint = shapely.line_merge(before.pieces[7].polygon.boundary & before.pieces[8].polygon.boundary)
    page.mouse.click(*on_board(page, *joint.interpolate(0.5, normalized=True).coords[0]))
    expect(page.locator(".edit-bar strong")).to_have_text("Joint 7:8")
    for name in ("Redraw", "Flip"):
        press(page, name)
        after = loaded(page)
        assert [pair for pair, curve in curves(after).items() if curve != curves(before)[pair]] == [(7, 8)]
        before = after
    press(page, "Dissolve")
    expect(fact(page, "Pieces")).to_have_text("23")


def test_a_dragged_whimsy_changes_only_its_surroundings_and_a_bad_move_blames_it(visit):
    page = small_design(visit, "140", refusals=True)
    page.get_by_text("Whimsies and outline").click()
    for name, place in (("heart", "50, 50"), ("star", "230, 150")):
        press(page, f"Add {name}")
        settled(page)
        field(page, f"Place of {name.title()}, x and y in mm").fill(place)
        page.keyboard.press("Enter")
        settled(page)
    before = loaded(page)
    drag(page, on_board(page, 50, 50), on_board(page, 54, 50))
    old, new = ({str(curve) for curve in curves(made).values() if curve[0] > 130} for made in (before, loaded(page)))
    assert len(old & new) > 0.9 * len(old)
    drag(page, on_board(page, 54, 50), on_board(page, 225, 150))
    expect(page.locator("[data-field=whimsy] .error")).to_contain_text("Heart cannot go there")
    expect(page.locator("[data-field=whimsy] .error")).to_contain_text("must stay")


def test_the_crop_is_dragged_and_a_painted_zone_is_not_cut(visit):
    page = small_design(visit, "48")
    page.locator("[data-field=size] input").fill("160x160")
    settled(page)
    press(page, "Crop and protect…")
    frame = page.locator(".framing .frame")
    drag(page, middle(frame), middle(frame) - [300, 0])
    expect(page.locator("#design-view [data-field=crop] input")).to_have_value("0,0,0.714,1")
    page.locator(".picture-dialog").get_by_text("Keep uncut").click()
    with page.expect_response(lambda answer: "proof" in answer.url and "upload:" in answer.request.post_data):
        drag(page, middle(frame) - [30, 0], middle(frame) + np.array([30, 0]))
    press(page, "Done")
    made = loaded(page)
    assert shapely.contains(made.to_shapely(), shapely.LineString([(66, 80), (94, 80)]).buffer(4)).sum() == 1
    shown = page.request.get(page.url.split("#")[0] + page.locator(".board image").get_attribute("href")[1:]).body()
    seen, kept = (np.asarray(image.resize((8, 8)), int) for image in (Image.open(io.BytesIO(shown)), made.picture))
    assert np.abs(seen - kept).max() < 8, "the preview shows the part that the puzzle holds"


def test_tilings_have_pictures_and_a_dropped_map_becomes_the_pieces(visit):
    page = small_design(visit)
    expect(page.locator(".tiling path[d]")).to_have_count(8)
    squares = '<rect width="60" height="50"/><rect x="60" width="60" height="50" fill="red"/>'
    sheet = 'xmlns="http://www.w3.org/2000/svg" width="120mm" height="50mm" viewBox="0 0 120 50"'
    drop(page, "#design-view", "map.svg", f"<svg {sheet}>{squares}</svg>".encode())
    expect(fact(page, "Pieces")).to_have_text("2")
    page.get_by_text("Cairo").click()
    expect(fact(page, "Pieces")).to_have_text("96")


def test_tab_edits_the_designs_joint_and_a_click_applies_its_advice(visit):
    page = small_design(visit, "12", refusals=True)
    page.locator("[data-field=size] input").fill("160x120")
    page.locator("#design-view .tiles").get_by_text("Chunky").click()
    go_to(page, "tab")
    expect(fact(page, "Piece")).to_have_text("40 mm")
    expect(page.locator("#tab-view [value=chunky]")).to_be_checked()
    expect(page.locator("#tab-view [data-field=kerf] input")).to_have_attribute("placeholder", "0.2")
    field(page, "Height").fill("0.02")
    expect(page.locator("#tab-view [data-field=tab_size] .error")).to_contain_text("“Height” is too small")
    field(page, "Height").fill("")
    field(page, "Neck").fill("0.03")
    page.get_by_role("button", name="Set Neck to").click()
    press(settled(page).page, "Back to design")
    options = json.loads(saved_design(page))["options"]
    assert (options["style"], options["size"], options["neck"] > 0.05) == (["chunky"], [160, 120], True)


def test_inspect_never_shows_a_verdict_of_another_file_or_limit(visit):
    page, held = visit("inspect", refusals=True), []
    press(page, "Use my design")
    field(page, "Kerf mm").fill("0.1")
    expect(fact(page, "Verdict")).to_have_text("Sound")
    field(page, "Wall mm").fill("thick")
    expect(page.locator("[data-field=min_wall] .error")).to_contain_text("thick")
    expect(fact(page, "Verdict")).to_have_count(0)
    expect(page.get_by_text("Download marked SVG")).to_be_hidden()
    field(page, "Wall mm").fill("")
    expect(fact(page, "Verdict")).to_have_text("Sound")

    page.route("**/api/inspect", lambda route: held.append(route))
    lines = '<path d="M0 0H6V3H0ZM3 0V3" stroke="red"/><path d="M0 1H6" stroke="blue"/>'
    with page.expect_request("**/api/inspect"):
        drop(
            page,
            "#inspect-view",
            "b.svg",
            f'<svg xmlns="http://www.w3.org/2000/svg" fill="none">{lines}</svg>'.encode(),
        )
    expect(fact(page, "Verdict")).to_have_count(0)
    page.unroute("**/api/inspect")
    field(page, "Size").fill("60x30")
    field(page, "Cut colors").fill("red")
    expect(fact(page, "Pieces")).to_have_text("2")
    assert b'width="6' in downloaded(page, "Download marked SVG")


def test_inspect_judges_each_of_several_files_and_its_fields_hold_still(visit):
    page = visit("inspect", refusals=True)
    contents = {f"{count}.svg": jigsaw.make(pieces=count, seed=1).to_bytes("svg") for count in (6, 12)}
    files = [{"name": name, "mimeType": "", "buffer": data} for name, data in (contents | {"c.svg": b"no"}).items()]
    field(page, "Choose a file…").set_input_files(files)
    expect(page.locator(".inspected b")).to_have_text(["Sound", "Sound", "Not read"])
    page.locator(".inspected").get_by_text("12.svg").click()
    expect(fact(page, "Pieces")).to_have_text("12")
    for size in ({"width": 1100, "height": 720}, {"width": 390, "height": 844}):
        page.set_viewport_size(size)
        wall = field(settled(page).page, "Wall mm")
        wall.click()
        before = wall.bounding_box()
        wall.press("9")
        assert wall.bounding_box() == before
    expect(page.locator(".inspected b")).to_have_text(["Not sound", "Not sound", "Not read"])


def test_inspect_shows_where_the_faulty_body_of_a_mesh_is(visit):
    meshes = jigsaw.make(grid="3x2", seed=1).to_trimesh(gap=0.3)
    meshes[2].invert()
    page = visit("inspect")
    drop(page, "#inspect-view", "plate.stl", trimesh.util.concatenate(meshes).export(file_type="stl"))
    expect(fact(page, "Proper solids")).to_have_text("5 of 6")
    seen = pixels(page.locator("#inspect-view image"))
    red = np.argwhere((seen == (0xD6, 0x27, 0x18)).all(axis=2)).mean(axis=0) / seen.shape[:2]
    assert red[0] < 0.4 and red[1] > 0.7, "the top right piece"


def test_a_portrait_solid_is_seen_whole_and_forgets_a_stale_piece(visit):
    page = small_design(visit, "48")
    go_to(page, "solid")
    field(page, "Piece").fill("47")
    expect(fact(page, "Showing")).to_have_text("Piece 47")
    go_to(page, "design")
    field(page, "Pieces").fill("12")
    page.locator("[data-field=size] input").fill("60x180")
    go_to(page, "solid")
    expect(field(page, "Piece")).to_have_value("")
    settled(page).get_by_text("Whole puzzle", exact=True).click()
    expect(fact(page, "Showing")).to_have_text("All 12")
    is_lit = pixels(page.locator("#solid-view canvas"))[:, 200:-200].max(axis=2) > 110
    rows = np.flatnonzero(is_lit.any(axis=1)) / len(is_lit)
    assert rows[0] > 0.01 and 0.8 < rows[-1] < 0.99


def test_the_border_check_takes_a_workbook_and_a_box(visit):
    page = visit("border")
    field(page, "Rows").fill("Mine | 3 | 3 | 8")
    book, data = openpyxl.Workbook(), io.BytesIO()
    for row in (["name", "columns", "rows", "counted"], ["Barn", 5, 4, 13]):
        book.active.append(row)
    book.save(data)
    drop(page, "#border-view", "piles.xlsx", data.getvalue())
    expect(page.locator(".stub h2")).to_have_text(["Barn"])
    press(page, "Back to the rows")
    expect(page.locator(".stub h2")).to_have_text(["Mine"])

    field(page, "Pieces on the box").fill("1000")
    field(page, "Border counted").fill("120")
    expect(page.locator(".box-grids tbody tr").first.locator("td")).to_have_text(
        ["38 \N{MULTIPLICATION SIGN} 27 common", "1,026", "126", "+6"]
    )
