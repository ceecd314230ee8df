"""The frame time of a drag on a playable page in Chromium, with 1,000 pieces against 100.

The browser draws in software, and its frames are not held to a screen's rate, so the time is the work of a frame.

Run: python -m benches.play [--quick]
"""

import json
import shutil
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

import jigsaw

_SAMPLE = Path(__file__).resolve().parent.parent / "examples" / "harbor.jpg"
_UNCAPPED = ["--disable-gpu", "--disable-frame-rate-limit", "--disable-gpu-vsync"]

_TOP_PIECE = """(node) => {
    const { game, camera } = node.player;
    const { left, top } = node.querySelector(".player-surface").getBoundingClientRect();
    const [x, y] = camera.toScreen(game.placeOf(game.groups.at(-1).members[0]));
    return [x + left, y + top];
}"""

# The real mouse holds the piece. Its moves are sent from inside the page, one a frame, so that none waits on Python.
_DRAG = """async (node, frames) => {
    const surface = node.querySelector(".player-surface"), times = [];
    for (let frame = 0; frame <= frames; frame++) {
        const [clientX, clientY] = [640 + 200 * Math.cos(frame / 20), 400 + 200 * Math.sin(frame / 20)];
        surface.dispatchEvent(new PointerEvent("pointermove", { pointerId: 1, clientX, clientY }));
        await new Promise(requestAnimationFrame);
        times.push(performance.now());
    }
    const [x, y] = node.player.camera.toScreen(node.player.game.placeOf(node.player.held.piece));
    if (Math.hypot(x - 640, y - 400) > 300) throw new Error("the piece did not follow");
    return times.slice(1).map((time, frame) => time - times[frame]);
}"""


def run(quick: bool, folder: Path) -> list[dict[str, object]]:
    """Mean seconds a frame, for a drag of one piece."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=_UNCAPPED)
        few, many = (_frame_time(browser, folder, count, 60 if quick else 600) for count in (100, 1000))
        browser.close()
    work = "a frame of a drag among 1,000 pieces"
    return [{"work": work, "against": "100 pieces", "ours_s": many, "theirs_s": few, "target": None if quick else 0.5}]


def _frame_time(browser: Any, folder: Path, pieces: int, frames: int) -> float:
    path = folder / f"play-{pieces}.html"
    jigsaw.make(_SAMPLE, pieces=pieces, seed=7, outputs=path)
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    page.goto(path.resolve().as_uri())
    page.wait_for_selector("#score:not(:empty)")
    table = page.locator(".player")
    page.mouse.move(*table.evaluate(_TOP_PIECE))
    page.mouse.down()
    milliseconds: list[float] = table.evaluate(_DRAG, frames)
    page.close()
    return statistics.mean(milliseconds) / 1000


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        print(json.dumps(run("--quick" in sys.argv, Path(temporary)), indent=1))
