"""Divided, mirrored and many figures in Design, and the advice for figures and zones."""

from pathlib import Path

import pytest
from driving import (
    downloaded,
    drag,
    edit_joint,
    expect,
    field,
    middle,
    on_board,
    opened,
    press,
    run_commands,
    saved_design,
    settled,
    small_design,
)
from PIL import Image

import jigsaw

BOOT = b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><path d="M1 1H4.5V5H8V8H1Z"/></svg>'


def with_figures(visit, pieces="48"):
    page = small_design(visit, pieces, refusals=True)
    page.get_by_text("Whimsies and outline").click()
    return page


def add_boot(page):
    chooser = page.locator("#design-view .row:has([placeholder='A name']) [type=file]")
    chooser.set_input_files({"name": "boot.svg", "mimeType": "image/svg+xml", "buffer": BOOT})
    expect(page.locator(".handle")).to_have_count(1)


def figures(page):
    """Those of the download, each as its name, how many pieces it has, and whether it is mirrored."""
    report = jigsaw.load(saved_design(page), name="puzzle.json").report
    return sorted((each["name"], len(each["pieces"]), each["mirrored"]) for each in report.whimsies or [])


def place_of(page, title):
    return field(settled(page).page, f"Place of {title}, x and y in mm")


def move_to(page, title, place):
    place_of(page, title).fill(place)
    page.keyboard.press("Enter")
    expect(place_of(page, title)).to_have_value(place)


@pytest.mark.long
def test_a_figure_keeps_its_pieces_and_its_mirroring_through_every_tool_and_the_command(visit, tmp_path, monkeypatch):
    page = with_figures(visit)
    add_boot(page)
    field(page, "Pieces of boot.svg").select_option("3")
    press(settled(page).page, "Mirror: boot.svg")
    move_to(page, "boot.svg", "80, 60")
    for tool in ("Turn", "Larger"):
        press(settled(page).page, f"{tool}: boot.svg")
    start = middle(settled(page).locator(".handle"))
    page.locator(".handle").press("ArrowRight")
    expect(place_of(page, "boot.svg")).not_to_have_value("80, 60")
    page.reload()
    assert middle(settled(page).locator(".handle"))[0] > start[0]
    assert figures(page) == [("boot.svg", 3, True)]

    page.get_by_text("Whimsies and outline").click()
    press(page, "Place automatically")
    assert figures(page) == [("boot.svg", 3, True)]
    press(page, "Download…")
    page.get_by_text("To open here again").click()
    data = downloaded(page, "Download")
    press(page, "Copy command")
    monkeypatch.chdir(tmp_path)
    Path("boot.svg").write_bytes(BOOT)
    page.get_by_text("The same from the command line").click()
    with page.expect_download() as sample:
        page.get_by_role("link", name="sample.jpg").click()
    sample.value.save_as("sample.jpg")
    run_commands(page.evaluate("navigator.clipboard.readText()"))
    assert Path("puzzle.json").read_bytes() == data


@pytest.mark.long
def test_edits_divide_mirror_and_move_a_figure_and_the_next_cut_has_it(visit):
    page = with_figures(visit, "96")
    add_boot(page)
    move_to(page, "boot.svg", "150, 90")
    press(settled(page).page, "Add cat")
    move_to(page, "Cat", "60, 100")
    edit_joint(page, 0, 1, "Flip")
    field(page, "Figures on the board").select_option(label="boot.svg · 150, 90")
    # The second change comes before the first is proven.
    held = []
    page.route("**/api/proof", lambda route: held.append(route), times=1)
    press(page, "Mirror: boot.svg")
    field(page, "Pieces of boot.svg").select_option("2")
    settled(page)
    drag(page, on_board(page, 155, 98), on_board(page, 165, 98))
    expect(place_of(page, "boot.svg")).to_have_value("160, 90")
    assert figures(page) == [("boot.svg", 2, True), ("cat", 1, False)]
    field(page, "Figures on the board").select_option(label="Cat · 60, 100")
    press(page, "Mirror: Cat")
    settled(page)
    field(page, "Seed").fill("2")
    press(page, "Cut anew")
    assert figures(page) == [("boot.svg", 2, True), ("cat", 1, True)]
    page.mouse.click(*on_board(page, 165, 98))
    page.locator(".edit-bar").get_by_text("Remove").click()
    assert figures(page) == [("cat", 1, True)]


@pytest.mark.long
def test_too_many_pieces_are_taken_back_or_come_with_advice(visit):
    page = with_figures(visit)
    press(page, "Add heart")
    move_to(page, "Heart", "80, 60")
    field(settled(page).page, "Pieces of Heart").select_option("30")
    expect(page.locator("[data-field=whimsy] .error")).to_contain_text("has room for")
    expect(field(settled(page).page, "Pieces of Heart")).to_have_value("1")
    press(page, "Place automatically")
    field(page, "Whimsy size mm").fill("55")
    field(settled(page).page, "Pieces of Heart").select_option("2")
    assert figures(page) == [("heart", 2, False)]
    field(page, "Whimsy size mm").fill("14")
    press(settled(page, "refused").page, "Make it 1 piece")
    assert figures(page) == [("heart", 1, False)]


@pytest.mark.long
def test_a_click_that_slips_does_not_move_a_figure(visit):
    page = with_figures(visit)
    press(page, "Add heart")
    center = middle(settled(page).locator(".handle"))
    page.get_by_text("Whimsies and outline").click()
    drag(page, center, center + 2)
    press(page, "Adjust…")
    expect(field(page, "Pieces of Heart")).to_be_in_viewport()
    expect(page.get_by_text("Place automatically")).to_be_hidden()


@pytest.mark.long
def test_one_of_110_figures_is_found_and_changed_and_the_others_stay(visit):
    page = with_figures(visit, "450")
    field(page, "Surprise whimsies").fill("110")
    page.locator(".handle").nth(109).wait_for(timeout=120_000)
    assert page.locator("[data-field=whimsy]").bounding_box()["height"] < 350
    before = figures(page)
    assert any(mirrored for *_, mirrored in before)
    row = page.locator(".figure-list option", has_text="mirrored").first
    title = row.inner_text().split(" · ")[0]
    row.click()
    expect(page.locator(".handle.chosen")).to_have_accessible_name(f"{title}. Arrow keys move it.")
    press(page, f"Smaller: {title}")
    assert figures(page) == before
    expect(page.locator(".error:not(:empty)")).to_have_count(0)
    press(page, f"Remove: {title}")
    before.remove((title.lower(), 1, True))
    page.reload()
    assert figures(page) == before


@pytest.mark.long
@pytest.mark.parametrize(
    ("disks", "advice"),
    [
        (["80,60,70"], "Keep a smaller disk uncut"),
        (["40,60,50", "120,60,50"], "Keep 2 smaller disks uncut"),
    ],
)
def test_the_advice_for_zones_has_buttons_that_work(visit, disks, advice):
    page = opened(
        visit, jigsaw.make(Image.new("RGB", (400, 300)), pieces=48, size="160x120", keep=disks, seed=1), refusals=True
    )
    field(page, "Pieces").fill("12")
    error = settled(page, "refused").locator(".panel [data-field=keep] .error")
    assert error.bounding_box()["width"] > 0.8 * page.locator(".panel").bounding_box()["width"]
    press(page, advice)
    zones = settled(page).locator("[data-field=zones] li")
    expect(zones).to_have_count(len(disks))
    expect(zones.first).not_to_contain_text(f"{disks[0].split(',')[-1]} mm")
