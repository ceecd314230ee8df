"""What the studio's browser tests do to a page, as its user would."""

import base64
import io
import shlex
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
import shapely
from PIL import Image

import jigsaw
from jigsaw.cli import main

_playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
_PATIENCE = 20  # seconds
_ONE_LOOK = 250  # ms: after as long, Playwright's own assertions look only twice a second

MARKUP = "<img src=x onerror=alert(1)>"
PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}


class expect:
    """Playwright's assertions, begun again and again so that they pass as soon as they can."""

    def __init__(self, subject):
        self._assertions = _playwright.expect(subject)

    def __getattr__(self, name):
        def check(*arguments, **settings):
            deadline = time.monotonic() + _PATIENCE
            while time.monotonic() < deadline:
                with suppress(AssertionError):
                    return getattr(self._assertions, name)(*arguments, timeout=_ONE_LOOK, **settings)
            return getattr(self._assertions, name)(*arguments, **settings)

        return check


def settled(page, state="ready"):
    expect(page.locator(f".view[data-state={state}]:visible")).to_be_visible()
    return page.locator(".view:visible")


def go_to(page, view):
    """Wait for the view too, since the one before may have controls of the same names."""
    page.locator(f"nav a[href='#{view}']").click()
    expect(page.locator(f"#{view}-view")).to_be_visible()


def field(page, label):
    return page.get_by_label(label, exact=True).filter(visible=True)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).filter(visible=True).click()


def fact(page, term):
    return (
        page.locator(".view:visible .verdict dl > div")
        .filter(has=page.get_by_text(term, exact=True))
        .locator("dd")
        .first
    )


def middle(locator):
    expect(locator).to_be_visible()
    box = locator.bounding_box()
    return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])


def drag(page, start, stop):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*stop, steps=2)
    page.mouse.up()


def downloaded(page, name):
    with page.expect_download() as download:
        press(page, name)
    return Path(download.value.path()).read_bytes()


def pixels(locator):
    return np.asarray(Image.open(io.BytesIO(locator.screenshot())).convert("RGB")).astype(int)


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as bundle:
        return {name: bundle.read(name) for name in bundle.namelist()}


def run_commands(line):
    """Run what the studio gives to copy, in the current folder."""
    for command in line.split(" && "):
        with pytest.raises(SystemExit) as stopped:
            main(shlex.split(command)[1:])
        assert stopped.value.code == 0


def on_board(page, x, y):
    """The place on the screen of a point of the design, in mm."""
    script = (
        "(world, [x, y]) => { const p = new DOMPoint(x, y).matrixTransform(world.getScreenCTM()); return [p.x, p.y] }"
    )
    return np.array(page.locator("#design-view .board").evaluate(script, [x, y]))


def saved_design(page):
    """The bytes of the design as a saved puzzle, from the Download dialog."""
    settled(page)
    press(page, "Download…")
    page.get_by_text("To open here again").click()
    data = downloaded(page, "Download")
    press(page, "Close")
    return data


def loaded(page):
    return jigsaw.load(saved_design(page), name="puzzle.json")


def small_design(visit, pieces="24", **settings):
    page = visit("design", **settings)
    field(page, "Pieces").fill(pieces)
    expect(fact(page, "Pieces")).to_have_text(pieces)
    return settled(page).page


def opened(visit, made, **settings):
    page = visit("design", **settings)
    drop(page, "#design-view", "puzzle.json", made.to_bytes("json"))
    expect(page.locator("#design-view .provenance")).to_contain_text("the cut of puzzle.json")
    return settled(page).page


def edit_joint(page, one, other, name):
    """Click the joint between two pieces, and press one of its buttons."""
    pieces = loaded(page).pieces
    joint = shapely.line_merge(pieces[one].polygon.boundary & pieces[other].polygon.boundary)
    page.mouse.click(*on_board(page, *joint.interpolate(0.5, normalized=True).coords[0]))
    expect(page.locator(".edit-bar strong")).to_have_text(f"Joint {one}:{other}")
    press(page, name)
    settled(page)


def drop(page, selector, name, data, kind=""):
    script = """([name, base64, type]) => {
        const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
        const transfer = new DataTransfer();
        transfer.items.add(new File([bytes], name, { type }));
        return transfer;
    }"""
    # Playwright is very slow to pass a file as a list of numbers.
    transfer = page.evaluate_handle(script, [name, base64.b64encode(data).decode(), kind])
    page.dispatch_event(selector, "drop", {"dataTransfer": transfer})
