"""Play on the table of a page or of the studio, with real input. The player is only asked where things are."""

import base64
import io
import json
from pathlib import Path

import numpy as np
from PIL import Image

KEPT = Path(__file__).with_name("studio") / "kept"
"""What release 1.0 left in browsers: two of its studio, each with a game, and one of a playable page."""

_ON_SCREEN = """(node) => {
    const { game, camera } = node.player;
    const { left, top } = node.querySelector(".player-surface").getBoundingClientRect();
    const shown = (point) => camera.toScreen(point).map((value, axis) => value + [left, top][axis]);
    return game.pieces.map((piece, index) => [shown(game.placeOf(index)), shown(piece.center)]);
}"""


def first_release_puzzle():
    """The saved puzzle of 12 pieces on which two of the kept games were played."""
    files = json.loads((KEPT / "1.0-opened.json").read_text())["files"].values()
    return next(base64.b64decode(file["bytes"]) for file in files if file["name"] == "gift.json")


class Table:
    """`page` is a page of Playwright or a tab of Firefox."""

    def __init__(self, page):
        self.page = page
        self.wait()

    def wait(self):
        while not self.page.evaluate("() => Boolean(document.querySelector('.player')?.player.game)"):
            self.page.wait_for_timeout(20)

    def reload(self):
        self.page.reload()
        self.wait()

    def on(self, selector, function, argument=None):
        """What a function gives for the first element that matches."""
        script = f"([selector, argument]) => ({function})(document.querySelector(selector), argument)"
        return self.page.evaluate(script, [selector, argument])

    def ask(self, expression):
        return self.on(".player", f"(node) => node.player.{expression}")

    def text(self, selector):
        return self.on(selector, "(node) => node.textContent")

    def box(self, selector):
        return self.on(selector, "(node) => node.getBoundingClientRect().toJSON()")

    def focus(self):
        self.on(".player-surface", "(node) => node.focus()")

    @property
    def message(self):
        return self.text(".player-message")

    def places(self):
        """The middle of each piece on the screen."""
        return np.array(self.on(".player", _ON_SCREEN))[:, 0]

    def homes(self):
        return np.array(self.on(".player", _ON_SCREEN))[:, 1]

    def grip(self, piece):
        """A point on the screen at which this piece is on top, and how far that is from its middle."""
        script = """(node, piece) => {
            const { player } = node, [x, y] = player.camera.toScreen(player.game.placeOf(piece));
            for (let step = 0; step < 4000; step++) {
                const away = [Math.cos(step), Math.sin(step)].map((part) => part * 4 * Math.sqrt(step));
                const around = [[-2, -2], [2, -2], [0, 2]].map(([dx, dy]) => [x + away[0] + dx, y + away[1] + dy]);
                if (around.every((point) => player.pieceAt(point, 0.01) === piece)) return away;
            }
        }"""
        away = np.array(self.on(".player", script, piece))
        return self.places()[piece] + away, away

    def drag(self, piece, place):
        start, away = self.grip(piece)
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*(place + away), steps=2)
        self.page.mouse.up()

    def touch(self, *steps):
        """Each step lists where the fingers are. They all lift at the end."""
        if hasattr(self.page, "touch"):
            self.page.touch(steps)
        else:
            screen, before = self.page.context.new_cdp_session(self.page), 0
            for points in (*steps, []):
                kind = "touchStart" if len(points) > before else "touchMove" if len(points) else "touchEnd"
                fingers = [{"x": x, "y": y, "id": number} for number, (x, y) in enumerate(np.array(points).tolist())]
                screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
                before = len(points)
        self.next_frames()

    def next_frames(self):
        self.page.evaluate("() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def press(self, name):
        script = """(bar, name) => [...bar.querySelectorAll("button")]
            .find((button) => button.textContent === name && !button.disabled).getBoundingClientRect().toJSON()"""
        box = self.on(".player-bar", script, name)
        self.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)

    def pixels(self):
        return np.asarray(Image.open(io.BytesIO(self.page.screenshot())).convert("RGB"), dtype=int)
