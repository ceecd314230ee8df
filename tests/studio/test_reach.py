"""Every control can be reached: at no width does anything cover it."""

import pytest
from driving import expect, field, on_board, press, settled

pytestmark = pytest.mark.long

SIZES = [(360, 700), (390, 844), (700, 360), (821, 600), (1000, 700), (1200, 720), (1440, 900)]

_COVERED = """() => {
    const scope = document.querySelector("dialog[open]") ?? document.querySelector(".view:not([hidden])");
    const controls = "button, summary, select, textarea, label:has(input), [type=text], [type=range], circle.corner";
    return [...scope.querySelectorAll(controls)].filter((node) => node.checkVisibility()).flatMap((node) => {
        node.scrollIntoView({ block: "nearest" });
        const { x, y, width, height } = node.getBoundingClientRect();
        const tops = [0.25, 0.5, 0.75].map((share) => document.elementFromPoint(x + share * width, y + share * height));
        const cover = tops.find((top) => !node.contains(top));
        const name = (each) => each?.ariaLabel || each?.getAttribute("class") || each?.tagName;
        return cover === undefined ? [] : [`${node.textContent || name(node)} under ${name(cover)}`];
    });
}"""


def covered(page):
    """By the size of the window."""
    page.evaluate("document.querySelectorAll('.panel details, dialog details').forEach((fold) => (fold.open = true))")
    found = {}
    for width, height in SIZES:
        page.set_viewport_size({"width": width, "height": height})
        page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        found[width] = page.evaluate(_COVERED)
    return {width: names for width, names in found.items() if names}


def test_design_with_its_edit_bar_and_its_dialogs(visit):
    page = visit("design")
    page.mouse.click(*on_board(settled(page).page, 30, 30))
    expect(page.locator(".edit-bar")).to_be_visible()
    assert covered(page) == {}
    for opener, closer in (("Crop and protect…", "Done"), ("Download…", "Close")):
        press(page, opener)
        expect(page.locator("dialog[open]")).to_be_visible()
        assert covered(page) == {}
        page.locator("dialog[open]").get_by_text(closer).click()


@pytest.mark.parametrize("view", ["tab", "build", "solid", "play", "inspect", "border", "box"])
def test_the_other_views(visit, view, pytestconfig):
    page = visit(view)
    if view == "inspect":
        press(page, "Use my design")
    if view == "border":
        field(page, "Rows").fill("\n".join(f"Box {number} | 5 | 4 | 13" for number in range(4)))
        expect(page.locator(".stub")).to_have_count(4)
    if view == "box":
        field(page, "Add photos…").set_input_files(pytestconfig.rootpath / "examples" / "pieces.jpg")
    settled(page)
    assert covered(page) == {}
