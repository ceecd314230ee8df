"""Seven orders that a maker of custom puzzles might get, each as one call.

Run: python examples/orders.py OUTPUT_FOLDER
"""

import argparse
from pathlib import Path
from typing import Any

import jigsaw

HERE = Path(__file__).parent
HARBOR = HERE / "harbor.jpg"

ORDERS: dict[str, dict[str, Any]] = {
    # For a photo of people, keep="faces" finds the zones.
    "portrait": {
        "picture": HARBOR,
        "pieces": 80,
        "size": "20x20cm",
        "focus": (0.6, 0.5),
        "keep": (100, 130, 44),
        "whimsies": 4,
        "theme": "sea",
    },
    "squirrel": {"picture": HERE / "squirrel.png", "outline": "picture", "pieces": 50},
    "figures": {
        "cut": "random",
        "pieces": 120,
        "size": "340x240",
        "whimsies": 22,
        "theme": "sea",
        "whimsy": "ship@170,120,110,0,4",
    },
    "name": {"pieces": 100, "size": "A4 landscape", "whimsy": "text:Bella"},
    "guest-book": {"pieces": 101, "size": "50x40cm", "whimsy": "heart@250,200,170", "inscribe": "Anna & Tom\n12 June"},
    "name-board": {"pieces": 1, "whimsy": "letters:EMMA", "tray": True, "preset": ["laser", "kids"]},
    "panels": {"picture": HARBOR, "pieces": 100, "size": "56x38cm", "layout": "panels", "sheet": "300x200"},
}


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    usual: dict[str, Any] = {"preset": "laser", "seed": 1}
    for name, order in ORDERS.items():
        made = jigsaw.make(**usual | order, outputs=[folder / f"{name}.svg", folder / f"{name}.png"])
        print(f"{name}: {len(made)} pieces", *made.report.notes, sep="\n  ")
    for outcome in jigsaw.make_each([HARBOR, HERE / "barn.png"], pieces=48, outputs=folder / "{name}.svg", **usual):
        print(f"{outcome.name}: {outcome.error or 'done'}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to write the cut files and their previews")
    main(parser.parse_args().folder)
