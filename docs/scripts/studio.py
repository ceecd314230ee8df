"""Render docs/images/studio.jpg: python docs/scripts/studio.py

Needs playwright and chromium.
"""

import sys
import threading
from pathlib import Path

from jigsaw.studio.server import listening

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests"))


def main() -> None:
    from browser import chromium

    with listening(0) as server, chromium() as browser:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page = browser.new_page(viewport={"width": 1280, "height": 840})
        page.goto(f"http://127.0.0.1:{server.port}/")
        page.get_by_label("Pieces", exact=True).fill("70")
        page.wait_for_selector("[data-state=ready]")
        page.get_by_label("Pieces", exact=True).blur()
        page.wait_for_timeout(500)
        page.screenshot(path=ROOT / "docs/images/studio.jpg", quality=80)
        server.shutdown()


if __name__ == "__main__":
    main()
