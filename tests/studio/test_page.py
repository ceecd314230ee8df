"""Every view in a real browser. The `visit` fixture fails a test on any console error or outside request."""

import io
import math
import re
from pathlib import Path

import numpy as np
import pytest
from driving import (
    MARKUP,
    PHONE,
    downloaded,
    drag,
    drop,
    edit_joint,
    expect,
    fact,
    field,
    go_to,
    middle,
    pixels,
    press,
    run_commands,
    settled,
    small_design,
    unzipped,
)
from PIL import Image
from playing import Table

import edgecheck


def test_a_design_downloads_as_its_copied_command_writes_it(visit, tmp_path, monkeypatch):
    picture = tmp_path / f"Ann's {MARKUP}.png"
    Image.linear_gradient("L").resize((300, 200)).save(picture)
    page = visit("design")
    field(page, "Pieces").fill("24")
    field(page, "Choose a picture…").set_input_files(picture)
    expect(page.locator(".picture .file-name")).to_have_text(picture.name)
    press(page, "Re-randomize")
    expect(field(page, "Seed")).not_to_have_value("1")
    field(page, "Seed").fill("7")
    page.get_by_text("Whimsies and outline").click()
    press(page, "Add heart")
    settled(page)
    expect(fact(page, "False fits")).to_have_text("0")

    target = middle(page.locator(".board .blank")) + np.array([40, 10])
    drag(page, middle(page.locator(".handle")), target)
    settled(page)
    assert math.dist(middle(page.locator(".handle")), target) < 2

    press(page, "Download…")
    data = downloaded(page, "Download")
    press(page, "Copy command")
    monkeypatch.chdir(tmp_path)
    run_commands(page.evaluate("navigator.clipboard.readText()"))
    assert unzipped(data) == {name: (tmp_path / name).read_bytes() for name in ("puzzle.svg", "print.pdf")}
    assert b'id="marks"' in unzipped(data)["puzzle.svg"], "the cut file has the marks of its print"


@pytest.mark.long
def test_errors_stand_beside_their_field_and_a_bad_move_springs_back(visit):
    page = visit("design", refusals=True)
    field(page, "Pieces").fill("lots")
    expect(field(page, "Pieces")).to_have_accessible_description("'lots' is not a whole number")
    field(page, "Choose a picture…").set_input_files({"name": "a.png", "mimeType": "image/png", "buffer": b"no"})
    expect(page.locator("#design-view [data-field=picture] .error")).to_contain_text("a.png is not a JPEG")
    field(page, "Pieces").fill("24")
    page.get_by_text("Whimsies and outline").click()
    press(page, "Add heart")
    settled(page)
    expect(page.locator(".error:visible")).to_have_count(0)
    before = middle(page.locator(".handle"))
    drag(page, before, (before[0], 70))
    expect(page.locator("[data-field=whimsy] .error")).to_contain_text("clear of the edge")
    assert math.dist(middle(page.locator(".handle")), before) < 1


@pytest.mark.long
def test_a_late_answer_never_replaces_a_newer_one(visit):
    page, held = visit("design"), []
    settled(page)
    page.route("**/api/*", lambda route: held.append(route) if '"12"' in route.request.post_data else route.continue_())
    with page.expect_request("**/api/proof"):
        field(page, "Pieces").fill("12")
    field(page, "Pieces").fill("35")
    expect(fact(page, "Pieces")).to_have_text("35")
    drawn = page.locator(".board .cuts").inner_html()
    assert len(held) == 2
    for route in held:
        route.fulfill(response=route.fetch())
    page.wait_for_timeout(300)
    assert settled(page).locator(".board .cuts").inner_html() == drawn
    expect(fact(page, "Pieces")).to_have_text("35")


@pytest.mark.long
def test_a_draft_is_labeled_and_the_preview_zooms_and_colors(visit):
    page, held = visit("design"), []
    settled(page)
    page.route("**/api/proof", lambda route: held.append(route))
    with page.expect_request("**/api/proof"):
        field(page, "Jiggle slider").press("ArrowRight")
    expect(settled(page, "draft").locator(".stage > .status")).to_contain_text("Draft")
    page.unroute("**/api/proof")
    board = settled(page).locator(".board .blank")
    field(page, "Color by class").check()
    assert (pixels(board)[20, 20] == (0xE2, 0x67, 0x4A)).all(), "a corner piece"
    width, center = board.bounding_box()["width"], middle(board)
    press(page, "Zoom in")
    drag(page, center, center + 30)
    assert board.bounding_box()["width"] == pytest.approx(1.4 * width, 0.01)
    assert middle(board) == pytest.approx(center + 30, abs=1)


def test_a_wider_neck_grips_less(visit):
    page = visit("tab", refusals=True)
    expect(fact(page, "Hold")).to_have_text("Locks firmly")
    expect(fact(page, "Piece")).to_have_text("20 mm")
    expect(page.locator(".joint text")).to_have_text(["Shoulder", "Concavity", "Neck", "Head"])
    expect(page.locator(".joint .control")).to_have_count(6)
    field(page, "Head").fill("0.3")
    field(page, "Neck").fill("0.29")
    expect(fact(page, "Hold")).not_to_have_text("Locks firmly")
    expect(page.locator("[data-field=head] .error")).to_contain_text("too narrow to lock")
    field(page, "Neck").fill("0.15")
    press(page, "Back to design")
    expect(page.locator("#design-view [data-field=neck] [type=text]")).to_have_value("0.15")


def test_pieces_inherit_the_edges_that_are_there(visit):
    page = visit("build")
    settled(page)

    def edges():
        return [page.locator(f".current .{kind}").count() for kind in ("inherited", "new", "border")]

    assert edges() == [0, 2, 2]
    press(page, "Step")
    assert edges() == [1, 2, 1]
    field(page, "Piece").fill("15")
    assert edges() == [2, 2, 0] and page.locator(".done path").count() == 14
    field(page, "Piece").press("End")
    assert edges() == [2, 0, 2]
    expect(fact(page, "Joints")).to_have_text(str(11 * 8 + 12 * 7))


@pytest.mark.long
def test_the_solid_is_drawn_at_each_stage_with_its_picture_upright(visit, tmp_path):
    colors = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 0)]], dtype=np.uint8)
    Image.fromarray(colors).resize((280, 200), Image.Resampling.NEAREST).save(tmp_path / "quarters.png")
    page = visit("design")
    field(page, "Choose a picture…").set_input_files(tmp_path / "quarters.png")
    expect(page.locator(".picture .file-name")).to_have_text("quarters.png")
    go_to(page, "solid")
    canvas, counts, looks = page.locator("canvas"), [], []
    canvas.wait_for()
    for stage in ("Outline", "Triangles", "Extruded", "Beveled"):
        page.locator(".segments").get_by_text(stage).click()
        settled(page)
        counts.append(int(fact(page, "Triangles").inner_text()))
        looks.append(pixels(canvas).tobytes())
    n = int(fact(page, "Outline points").inner_text())
    assert counts == [0, n - 2, 4 * n - 4, 6 * n - 4] and len(set(looks)) == 4

    page.get_by_text("Whole puzzle", exact=True).click()
    settled(page)
    seen = pixels(canvas)
    red, green, blue = (np.argwhere(2 * seen[..., c] - seen.sum(axis=2) > 150).mean(axis=0) for c in range(3))
    assert red[1] < green[1] and red[0] < blue[0]
    field(page, "Wireframe").check()
    wired = pixels(canvas)
    drag(page, middle(canvas), middle(canvas) + 60)
    assert wired.sum() < seen.sum() and (pixels(canvas) != wired).mean() > 0.1


def game_of(page, pieces):
    settled(page)
    field(page, "Pieces").select_option(pieces)
    expect(page.locator("#play-view .facts")).to_contain_text(f" of {pieces}")
    return Table(page)


@pytest.mark.long
def test_play_opens_on_the_design_and_loses_no_game(visit):
    page = visit("play")
    expect(field(page, "Pieces")).to_have_value("design")
    expect(fact(page, "Joined")).to_have_text("0 of 96")
    table = game_of(page, "6")
    for piece in (0, 1):
        table.drag(piece, table.homes()[piece] + 5)
    before = table.places()

    def is_unchanged():
        expect(fact(page, "Joined")).to_have_text("2 of 6")
        return table.places() == pytest.approx(before)

    table.reload()
    assert is_unchanged()
    game_of(page, "12"), game_of(page, "6")
    assert is_unchanged()
    for name, joined in (("Shuffle", "0 of 6"), ("Solve", "6 of 6")):
        press(page, name)
        expect(fact(page, "Joined")).to_have_text(joined)
        assert table.ask("game.groups.length") == (1 if name == "Solve" else 6)
        press(page, "Undo")
        assert is_unchanged()
    field(page, "Hide the picture").check()
    x, y = np.rint(before[0]).astype(int)
    assert is_unchanged() and table.pixels()[y, x].tolist() == [0xEE, 0xE4, 0xCD]
    for piece in range(2, 6):
        table.drag(piece, table.homes()[piece])
    assert table.message == "Solved in 6 moves"


@pytest.mark.long
def test_identical_pieces_are_swapped_back_into_place(visit):
    page = visit("play")
    table = game_of(page, "24")
    field(page, "Identical joints").check()
    expect(fact(page, "In place")).not_to_have_text("24 of 24")
    homes, places = table.homes(), table.places()
    assert all(min(math.dist(place, home) for place in places) < 1 for home in homes), "the board stays whole"
    for piece, home in enumerate(homes):
        if math.dist(table.places()[piece], home) > 1:
            table.drag(piece, home)
    assert "Solved" in table.message


@pytest.mark.long
def test_the_download_dialog_says_beforehand_that_inner_lines_are_left_out(visit):
    page = visit("design")
    field(page, "Pieces").fill("24")
    page.get_by_text("Whimsies and outline").click()
    press(page, "Add cat")
    settled(page)
    press(page, "Download…")
    expect(page.get_by_text("will leave out")).to_be_visible()
    page.locator("dialog .segments").get_by_text("Page").click()
    expect(page.get_by_text("will leave out")).to_be_hidden()
    assert b"<title>sample</title>" in downloaded(page, "Download")
    field(page, "Title").fill("../Für Zoë & Al")
    with page.expect_download() as download:
        press(page, "Download")
    assert download.value.suggested_filename == "Für Zoë & Al.html"
    assert "<title>../Für Zoë &amp; Al</title>" in Path(download.value.path()).read_text(encoding="utf-8")
    page.get_by_text("A page for the box").click()
    expect(field(page, "Title")).to_have_value("../Für Zoë & Al")
    assert downloaded(page, "Download").startswith(b"%PDF")


@pytest.mark.long
def test_faults_are_marked_and_a_file_never_runs(visit):
    page = visit("inspect", refusals=True)
    # The left piece has a tab that comes within 0.4 mm of the border.
    drawing = (
        '<svg xmlns="http://www.w3.org/2000/svg" width="60mm" height="30mm" viewBox="0 0 60 30" onload="alert(1)">'
        '<script>alert(2)</script><g fill="none" stroke="red"><path d="M0 0H60V30H0Z"/>'
        '<path d="M30 0V12H35V0.4H45V20H30V30"/></g></svg>'
    )
    chooser = field(page, "Choose a file…")
    chooser.set_input_files({"name": f"{MARKUP}.svg", "mimeType": "image/svg+xml", "buffer": drawing.encode()})
    expect(fact(page, "Verdict")).to_have_text("Not sound")
    expect(page.locator(".findings li", has_text="Weak pieces").locator("b")).to_have_text("1")
    marked = downloaded(page, "Download marked SVG")
    assert b'id="weak-pieces"' in marked and b"alert" not in marked
    assert (pixels(page.locator("#inspect-view image")) == (0xF5, 0x9B, 0x23)).all(axis=2).mean() > 0.05
    field(page, "Wall mm").fill("0.1")
    expect(page.locator(".findings li", has_text="Weak pieces").locator("b")).to_have_text("0")
    chooser.set_input_files({"name": "notes.svg", "mimeType": "image/svg+xml", "buffer": b"hello"})
    expect(page.locator("[data-field=file] .error")).to_contain_text("notes.svg holds no puzzle")
    press(page, "Use my design")
    expect(fact(page, "Pieces")).to_have_text("96")
    expect(fact(page, "Verdict")).to_have_text("Sound")


@pytest.mark.long
def test_the_border_check_keeps_shares_and_prints(visit):
    page, rows = visit("border", refusals=True), f"{MARKUP} | 3 | 3 | 9\n=Strip & ü | 1 | 7 | 4"
    expect(fact(page, "Sum of absolute gaps")).to_have_text("4 pieces")
    field(page, "Rows").fill("Barn | 3 | x | 9")
    expect(page.locator("[data-field=rows] .error")).to_contain_text("Line 1")
    field(page, "Rows").fill(rows)
    field(page, "Review mark").fill("1")
    settled(page)
    expect(page.locator(".stub h2")).to_have_text([MARKUP, "=Strip & ü"])
    expect(page.locator(".stub .gap")).to_have_text(["-1", "+3"])
    expect(fact(page, "To review")).to_have_text("1 of 2")
    assert downloaded(page, "Download CSV") == edgecheck.to_csv(edgecheck.parse_piles(rows, mark=1)).encode()

    for mark in (*range(2, 7), 1):
        field(page, "Review mark").fill(str(mark))
        settled(page)
        press(page, "Save summary")
    expect(page.locator(".saved")).to_contain_text("in place of the oldest")
    press(page, "Copy link")
    link = page.evaluate("navigator.clipboard.readText()")
    page.reload()
    expect(field(page, "Rows")).to_have_value(rows)
    expect(page.locator(".history time")).to_have_count(5)
    page.get_by_role("button", name=re.compile("Delete the summary")).first.click()
    press(page, "Reset to sample")
    page.reload()
    expect(page.locator(".stub h2")).to_have_text(["Harbor puzzle", "Orchard puzzle"])
    expect(page.locator(".history time")).to_have_count(4)

    other = visit(link.partition("#")[2])
    expect(field(other, "Rows")).to_have_value(rows)
    expect(field(other, "Review mark")).to_have_value("1")
    other.emulate_media(media="print")
    expect(other.locator(".stub:visible")).to_have_count(2)
    expect(other.locator("button:visible, nav:visible")).to_have_count(0)


@pytest.mark.long
def test_every_view_fits_a_phone_and_labels_its_controls(visit):
    page = visit("design", **PHONE)
    faults = """() => [...document.querySelectorAll(".view:not([hidden]) :is(input, select, textarea, button), nav a")]
        .filter((node) => node.getBoundingClientRect().right > 360.5
            || !(node.ariaLabel || node.labels?.[0]?.textContent || (node.matches("a, button") && node.textContent)))
        .map((node) => node.outerHTML)"""
    too_small = """() => [...document.querySelectorAll(".view:not([hidden]) :not(svg *)")]
        .filter((node) => node.checkVisibility() && !node.closest(".stubs, .player"))
        .filter((node) => (node.innerText && parseFloat(getComputedStyle(node).fontSize) < 12)
            || (node.matches("button, .button, summary, select, label:has(input), [type=text]")
                && node.offsetHeight < 44))
        .map((node) => node.outerHTML)"""
    for view in ("design", "tab", "build", "solid", "play", "inspect", "border", "box"):
        page.locator(f"nav a[href='#{view}']").tap()
        page.wait_for_selector(f"#{view}-view" + "[data-state=ready]" * (view not in ("inspect", "box")))
        page.evaluate("document.querySelectorAll('.panel details').forEach((fold) => (fold.open = true))")
        assert page.evaluate(faults) == page.evaluate(too_small) == []
        assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.long
def test_tricks_show_in_the_verdict_and_a_switch_that_is_off_is_off(visit):
    page = visit("design")
    field(page, "Pieces").fill("24")
    page.get_by_text("Color lines and tricks").click()
    field(page, "Color strength").fill("0.6")
    field(page, "Assemblies").fill("2")
    expect(fact(page, "Assemblies")).to_have_text("2")
    expect(fact(page, "Color line")).to_contain_text("%")
    field(page, "Color line").uncheck()
    expect(field(page, "Color strength")).to_have_value("")
    expect(fact(page, "Color line")).to_have_count(0)


@pytest.mark.long
def test_a_doubtful_unit_is_questioned_beside_its_field(visit):
    page = visit("design")
    page.get_by_text("Paper", exact=True).first.click()
    field(page, "Pieces").fill("12")
    page.locator("[data-field=size] input").fill("12x8")
    expect(page.locator("[data-field=size] .error")).to_contain_text("Did you mean")
    expect(page.locator("[data-field=size] .error")).not_to_contain_text("--")
    page.locator("[data-field=size] input").fill("1.3x0.9cm")
    expect(settled(page).locator("[data-field=size] .error")).to_be_empty()


@pytest.mark.long
def test_a_kerf_goes_from_the_tab_to_the_design_and_on_to_the_inspector(visit):
    page = visit("tab")
    page.locator(".view:visible [data-field=kerf] input").fill("0.3")
    press(page, "Back to design")
    expect(fact(page, "Thinnest wall")).to_contain_text("mm")
    wall = float(fact(page, "Thinnest wall").inner_text().split()[0])
    page.evaluate("location.hash = 'inspect'")
    press(page, "Use my design")
    expect(page.locator(".view:visible [data-field=kerf] input")).to_have_attribute("placeholder", "0.3")
    assert float(fact(page, "Thinnest wall").inner_text().split()[0]) == pytest.approx(wall, abs=0.05)


@pytest.mark.long
def test_a_turned_phone_gives_the_table_its_screen(visit):
    page = visit("play", **PHONE | {"viewport": {"width": 390, "height": 844}})
    scale = "player => player.player.camera.scale"
    upright = settled(page).locator(".player").evaluate(scale)
    page.set_viewport_size({"width": 844, "height": 390})
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    assert page.locator(".player").evaluate(scale) > 0.8 * upright
    field(page, "Hide the picture").check()


@pytest.mark.long
def test_play_says_what_it_leaves_out_of_the_design(visit):
    page = visit("design")
    page.get_by_text("Hex", exact=True).click()
    page.get_by_text("Inscriptions", exact=True).click()
    field(page, "Inscription").fill("Anna")
    press(page, "Inscribe")
    page.evaluate("location.hash = 'play'")
    field(page, "Identical joints").check()
    expect(page.get_by_text("Left out with identical joints: the cut, inscriptions.")).to_be_visible()


@pytest.mark.long
def test_each_picture_has_its_own_game_and_a_new_cut_says_where_the_last_one_is(visit):
    page = small_design(visit, "6")

    def play_with(color):
        data = io.BytesIO()
        Image.new("RGB", (300, 200), color).save(data, "PNG")
        go_to(page, "design")
        drop(page, "#design-view", f"{color}.png", data.getvalue(), "image/png")
        expect(page.locator(".picture .file-name")).to_have_text(f"{color}.png")
        go_to(settled(page).page, "play")
        expect(page.locator("#play-view[data-state=ready]")).to_be_visible()
        return Table(page)

    table = play_with("red")
    for piece in (0, 1):
        table.drag(piece, table.homes()[piece])
    play_with("blue")
    expect(fact(page, "Joined")).to_have_text("0 of 6")
    play_with("red")
    expect(fact(page, "Joined")).to_have_text("2 of 6")

    go_to(page, "design")
    press(page, "Re-randomize")
    page.locator("#design-view .panel .segments").get_by_text("Page").click()
    go_to(page, "play")
    expect(page.locator("#play-view .provenance")).to_contain_text("Yours, at 2 of 6, is kept")
    press(page, "Back to that game")
    expect(fact(page, "Joined")).to_have_text("2 of 6")


@pytest.mark.long
def test_mixed_styles_can_be_played_with_identical_joints(visit):
    page = small_design(visit, "12")
    page.get_by_text("Tabs", exact=True).click()
    field(page, "Mix with").select_option("heart")
    go_to(page, "play")
    field(page, "Identical joints").check()
    expect(page.get_by_text("Left out with identical joints: the second style.")).to_be_visible()


@pytest.mark.long
def test_build_and_solid_follow_an_edit_from_another_tab(visit):
    page = small_design(visit, "12", refusals=True)
    other = visit("build", beside=page, refusals=True)
    expect(fact(other, "Piece")).to_have_text("1 of 12")
    edit_joint(page, 0, 1, "Dissolve")
    expect(fact(other, "Piece")).to_have_text("1 of 11")
    press(other, "Step")
    expect(other.locator("#build-view .facts")).to_contain_text("id 2")

    go_to(other, "solid")
    field(settled(other).page, "Piece").fill("1")
    expect(other.locator("[data-field=piece] .error")).to_contain_text("no piece 1")
    field(other, "Piece").fill("0")
    other.get_by_role("button", name="Next").click(click_count=3)
    expect(fact(other, "Showing")).to_have_text("Piece 4")
    for stage, is_wired in (("Triangles", True), ("Beveled", False)):
        other.locator(".segments").get_by_text(stage).click()
        assert (field(other, "Wireframe").is_checked(), field(other, "Picture").is_checked()) == (
            is_wired,
            not is_wired,
        )


def test_a_box_total_gets_its_likely_grids_and_a_reset_can_be_undone(visit):
    page = visit("border", refusals=True)
    field(page, "Rows").fill("Owl | 1000 | 120")
    expect(page.locator("[data-field=rows] .error")).to_contain_text("40x25")
    press(page, "Reset to sample")
    press(page, "Bring back my rows")
    expect(field(page, "Rows")).to_have_value("Owl | 1000 | 120")
