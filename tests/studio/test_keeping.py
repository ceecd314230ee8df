"""The studio loses no work: not to a closed tab, a restart, a Reset, a link or a double click."""

import io
import json
import re

import pytest
from driving import drop, expect, fact, field, go_to, on_board, press, saved_design, settled, small_design
from PIL import Image
from playing import KEPT, first_release_puzzle

import jigsaw

pytestmark = pytest.mark.long

DESIGN = "jigsaw-studio.1.design"
_RESTORE = """async (kept) => {
    Object.assign(localStorage, kept.localStorage);
    const opening = indexedDB.open("jigsaw-studio.1");
    opening.onupgradeneeded = () => opening.result.createObjectStore("files");
    await new Promise((resolve) => (opening.onsuccess = resolve));
    const writing = opening.result.transaction("files", "readwrite");
    for (const [key, file] of Object.entries(kept.files)) {
        const bytes = Uint8Array.from(atob(file.bytes), (character) => character.charCodeAt(0)).buffer;
        writing.objectStore("files").put({ ...file, bytes }, key);
    }
    await new Promise((resolve) => (writing.oncomplete = resolve));
}"""


def picture(name="mine.png"):
    data = io.BytesIO()
    Image.linear_gradient("L").resize((300, 200)).save(data, "PNG")
    return {"name": name, "mimeType": "image/png", "buffer": data.getvalue()}


def test_a_design_outlasts_its_tab_and_its_server_until_it_is_forgotten(visit, start_studio):
    with start_studio() as first:
        page = visit("design", studio=first)
        field(page, "Choose a picture…").set_input_files(picture())
        expect(page.locator(".picture .file-name")).to_have_text("mine.png")
        field(page, "Pieces").fill("24")
        before = saved_design(page)
        page.goto("about:blank")
    with start_studio(first.port) as second:
        tab = visit("design", refusals=True, beside=page, studio=second)
        assert saved_design(tab) == before
        press(tab, "Undo")
        expect(field(tab, "Pieces")).to_have_value("96")
        tab.evaluate("() => { window.confirm = () => true }")
        press(tab, "Forget design and files")
        expect(tab.locator(".picture .file-name")).to_have_text("sample.jpg")
        expect(tab.get_by_role("button", name="Undo")).to_be_disabled()
        assert tab.evaluate("Object.values(localStorage).join()").count("mine.png") == 0
        settled(tab).page.goto("about:blank")


def test_an_upload_that_is_gone_is_named(visit):
    page = visit("design", refusals=True)
    lost = {"key": "0123456789abcdef", "name": "gran.jpg"}
    design = {"options": {"pieces": "12", "seed": "5"}, "picture": lost, "fileNames": {}}
    page.evaluate("(kept) => sessionStorage.setItem('jigsaw-studio.1.design', kept)", json.dumps(design))
    page.reload()
    expect(field(page, "Seed")).to_have_value("5")  # as the first release kept it, in the tab
    expect(page.locator("#design-view [data-field=picture] .error")).to_contain_text("no longer holds gran.jpg")


def test_a_saved_puzzle_opens_with_its_picture_options_figures_and_edits(visit):
    made = jigsaw.make(picture()["buffer"], pieces=35, style="heart", whimsy="fish", preset="laser", seed=4)
    edited = jigsaw.edit(made, merge=(0, 1))
    page = visit("design")
    drop(page, "#design-view", "puzzle.json", edited.to_bytes("json"))
    expect(page.locator("#design-view .provenance")).to_contain_text("the cut of puzzle.json")
    expect(fact(page, "Pieces")).to_have_text(str(len(edited)))
    expect(field(page, "Seed")).to_have_value("4")
    expect(page.locator("#design-view [value=heart][type=radio]")).to_be_checked()
    expect(page.locator(".handle")).to_have_count(1)
    again, stored = json.loads(saved_design(page)), json.loads(edited.to_bytes("json"))
    assert all(again[key] == stored[key] for key in ("cuts", "figures", "picture"))

    press(page, "Reset options")
    expect(fact(page, "Pieces")).to_have_text("96")
    press(page, "Undo")
    expect(fact(page, "Pieces")).to_have_text(str(len(edited)))
    page.keyboard.press("Control+Shift+Z")
    expect(fact(page, "Pieces")).to_have_text("96")


def test_the_user_is_asked_before_edits_are_dropped_and_they_come_back(visit):
    page = small_design(visit, "12")
    page.mouse.click(*on_board(page, 9, 8))
    press(page, "Split")
    expect(fact(page, "Pieces")).to_have_text("13")
    press(page, "Re-randomize")
    expect(page.get_by_role("alertdialog")).to_contain_text("Cut the puzzle anew?")
    press(page, "Keep this cut")
    expect(field(page, "Seed")).to_have_value("1")
    expect(fact(page, "Pieces")).to_have_text("13")
    press(page, "Re-randomize")
    press(page, "Cut anew")
    expect(fact(page, "Pieces")).to_have_text("12")
    press(page, "Undo")
    expect(fact(page, "Pieces")).to_have_text("13")


def test_the_page_goes_on_when_the_server_returns(visit, start_studio):
    with start_studio() as first:
        page = small_design(visit, "12", studio=first, refusals=True)
    field(page, "Pieces").fill("24")
    expect(page.locator("#design-view .problem")).to_contain_text("does not answer")
    with start_studio(first.port):
        expect(fact(settled(page).page, "Pieces")).to_have_text("24")
        expect(page.get_by_text("does not answer")).to_have_count(0)
        page.goto("about:blank")


def test_a_kept_cut_stays_when_its_options_come_to_give_another(visit):
    page = small_design(visit, "12")
    before = json.loads(saved_design(page))["cuts"]
    # Another seed beside the same kept cut is what a release that draws otherwise looks like.
    kept = page.evaluate("(key) => localStorage[key]", DESIGN).replace('"seed":"1"', '"seed":"2"')
    page.evaluate("(kept) => void Object.assign(localStorage, kept)", {DESIGN: kept})
    page.reload()
    expect(field(page, "Seed")).to_have_value("2")
    assert json.loads(saved_design(page))["cuts"] == before
    press(page, "Re-randomize")
    expect(page.get_by_role("alertdialog")).to_contain_text("An earlier release drew this cut")


def restored(visit, name):
    """A page of a browser that holds what release 1.0 left in it."""
    page = visit("inspect", refusals=True)
    page.evaluate(_RESTORE, json.loads((KEPT / name).read_text()))
    page.reload()
    return page


def test_an_edited_design_of_the_first_release_opens_whole_and_says_once_that_it_was_redrawn(visit):
    page = restored(visit, "1.0-edited.json")
    go_to(page, "design")
    expect(page.locator("#design-view .provenance")).to_contain_text("drawn anew")
    expect(page.locator(".picture .file-name")).to_have_text("gran.png")
    first = saved_design(page)
    options, pieces = (json.loads(first)[key] for key in ("options", "pieces"))
    assert (options["style"], options["tray"], options["avoid"]) == (["chunky"], True, ["avoid.png"])
    assert [piece["id"] for piece in pieces] == [0, *range(2, 24)], "0 and 1 are still one piece"
    page.reload()
    assert saved_design(page) == first
    expect(page.locator("#design-view .provenance")).to_be_hidden()

    go_to(page, "play")
    expect(fact(page, "Joined")).to_have_text("3 of 23")
    expect(fact(page, "Moves")).to_have_text("3")
    go_to(page, "design")
    press(page, "Undo"), press(page, "Undo"), press(page, "Undo")
    expect(fact(page, "Pieces")).to_have_text("24")


def test_a_saved_puzzle_that_the_first_release_had_open_keeps_its_cut_and_its_game(visit):
    page = restored(visit, "1.0-opened.json")
    go_to(page, "play")
    expect(fact(page, "Joined")).to_have_text("2 of 12")
    go_to(page, "design")
    expect(page.locator("#design-view .provenance")).to_contain_text("the cut of gift.json")
    expect(page.locator("#design-view [value=laser]").first).to_be_checked()
    now, then = json.loads(saved_design(page)), json.loads(first_release_puzzle())
    assert (now["cuts"], now["picture"]) == (then["cuts"], then["picture"])


def test_own_rows_come_back_after_links_resets_and_a_reload(visit):
    page = visit("border")
    field(page, "Rows").fill("Mine | 3 | 3 | 8")
    for name in ("First", "Second"):
        page.evaluate(f"location.hash = 'border?rows={name} | 4 | 4 | 12'")
        expect(field(page, "Rows")).to_have_value(f"{name} | 4 | 4 | 12")
    press(page, "Reset to sample")
    page.reload()
    field(page, "Rows").fill("Later | 5 | 5 | 16")
    for expected in ("Mine | 3 | 3 | 8", "Later | 5 | 5 | 16", "Mine | 3 | 3 | 8"):
        press(page, "Bring back my rows")
        expect(field(page, "Rows")).to_have_value(expected)


def test_two_tabs_keep_their_own_rows_and_both_outlast_them(visit):
    one = visit("border")
    other = visit("border", beside=one)
    field(one, "Rows").fill("One | 3 | 3 | 8")
    field(other, "Rows").fill("Other | 4 | 4 | 12")
    one.reload()
    expect(field(one, "Rows")).to_have_value("One | 3 | 3 | 8")
    third = visit("border", beside=one)
    expect(field(third, "Rows")).to_have_value("Other | 4 | 4 | 12")
    press(third, "Bring back my rows")
    expect(field(third, "Rows")).to_have_value("One | 3 | 3 | 8")


def test_a_double_click_saves_and_deletes_once(visit):
    page = visit("border")
    stored = [{"time": 1_700_000_000_000 + number, "summary": f"Stored {number}"} for number in range(4)]
    page.evaluate("(kept) => localStorage.setItem('jigsaw-studio.1.border-history', kept)", json.dumps(stored))
    page.reload()
    settled(page).get_by_role("button", name="Save summary").dblclick()
    expect(page.locator(".saved")).to_have_text("Saved under Summaries.")
    expect(page.locator(".history p").last).to_have_text("Stored 3")
    page.get_by_role("button", name=re.compile("Delete the summary")).nth(1).dblclick()
    expect(page.locator(".history time")).to_have_count(4)


def test_a_double_click_resets_once_and_like_summaries_are_both_kept(visit):
    page = visit("border")
    for rows in ("Barn | 5 | 4 | 13", "Barn | 6 | 4 | 15"):
        field(page, "Rows").fill(rows)
        settled(page).get_by_role("button", name="Save summary").click()
    expect(page.locator(".history time")).to_have_count(2)
    reset = page.get_by_role("button", name="Reset to sample")
    reset.dblclick(position={"x": reset.bounding_box()["width"] - 20, "y": 10})
    expect(page.locator(".stub h2")).to_have_text(["Harbor puzzle", "Orchard puzzle"])
    expect(field(page, "Rows")).to_have_value(re.compile("^Harbor"))


def test_a_dropped_table_keeps_the_mark_and_is_what_the_link_shares(visit):
    page = visit("border")
    field(page, "Review mark").fill("2")
    drop(page, "#border-view", "piles.csv", "name,columns,rows,counted\nZoë | barn,5,4,13\nOwl,6,6,15".encode())
    expect(page.locator(".stub h2")).to_have_text(["Zoë | barn", "Owl"])
    expect(field(page, "Review mark")).to_have_value("2")
    press(page, "Copy link")
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    other = visit(page.evaluate("navigator.clipboard.readText()").partition("#")[2])
    expect(other.locator(".stub h2")).to_have_text(["Zoë | barn", "Owl"])
    expect(fact(other, "To review")).to_have_text("1 of 2")
