"""Play on the table of a page or of the studio, with real input. The player is only asked where things are."""

import io

import numpy as np
from PIL import Image

_ON_SCREEN = """(node) => {
    const { game, camera } = node.player;
    const { left, top } = node.querySelector(".player-surface").getBoundingClientRect();
    const shown = (point) => camera.toScreen(point).map((value, axis) => value + [left, top][axis]);
    return game.pieces.map((piece, index) => [shown(game.placeOf(index)), shown(piece.center)]);
}"""


class Table:
    def __init__(self, page):
        self.page, self.node = page, page.locator(".player")
        self.surface, self.message = page.locator(".player-surface"), page.locator(".player-message")
        self.wait()

    def wait(self):
        while not self.ask("game !== null"):
            self.page.wait_for_timeout(20)

    def reload(self):
        self.page.reload()
        self.wait()

    def ask(self, expression):
        return self.node.evaluate(f"(node) => node.player.{expression}")

    def places(self):
        """The middle of each piece on the screen."""
        return np.array(self.node.evaluate(_ON_SCREEN))[:, 0]

    def homes(self):
        return np.array(self.node.evaluate(_ON_SCREEN))[:, 1]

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
        away = np.array(self.node.evaluate(script, piece))
        return self.places()[piece] + away, away

    def drag(self, piece, place):
        start, away = self.grip(piece)
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*(place + away), steps=2)
        self.page.mouse.up()

    def touch(self, *steps):
        """Each step lists where the fingers are. They all lift at the end."""
        screen, before = self.page.context.new_cdp_session(self.page), 0
        for points in (*steps, []):
            kind = "touchStart" if len(points) > before else "touchMove" if len(points) else "touchEnd"
            fingers = [{"x": x, "y": y, "id": number} for number, (x, y) in enumerate(np.array(points).tolist())]
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
            before = len(points)
        self.page.evaluate("new Promise(requestAnimationFrame)")

    def press(self, name):
        self.node.get_by_role("button", name=name, exact=True).click()

    def pixels(self):
        return np.asarray(Image.open(io.BytesIO(self.page.screenshot())).convert("RGB"), dtype=int)
