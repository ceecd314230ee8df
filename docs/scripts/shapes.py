"""Render the pictures of docs/shapes.md: python docs/scripts/shapes.py"""

from pathlib import Path
from typing import Any

import numpy as np
import shapely
from PIL import Image, ImageDraw

import jigsaw
from jigsaw.cut.tilings import TILINGS
from jigsaw.geometry.curves import Polylines
from jigsaw.puzzle import WHIMSY

IMAGES = Path(__file__).resolve().parents[1] / "images"
WOOD, WALNUT, BURN = np.array([236, 211, 168]), np.array([196, 128, 74]), (74, 48, 28)
OVERSAMPLING, MARGIN = 3, 12


def board(height: int, **options: Any) -> Image.Image:
    """A puzzle as if cut from plywood, with its whimsies stained."""
    made = jigsaw.make(**options)
    puzzle, scale = made.puzzle, OVERSAMPLING * height / made.report.size_mm[1]
    edge = OVERSAMPLING * MARGIN
    image = Image.new("RGB", (round(puzzle.size[0] * scale) + 2 * edge, OVERSAMPLING * height + 2 * edge), "white")
    pen = ImageDraw.Draw(image)

    def pixels(points: Any) -> list[float]:
        return list((np.asarray(points) * scale + edge).ravel())

    def stroke(lines: Polylines, width: int) -> None:
        for points in np.split(lines.points, lines.offsets[1:-1]):
            pen.line(pixels(points), fill=BURN, width=width, joint="curve")

    for number, (piece, role) in enumerate(zip(made.to_shapely(), puzzle.role, strict=True)):
        color = (WALNUT if role == WHIMSY else WOOD) - number * 7 % 3 * 6
        pen.polygon(pixels(piece.exterior.coords), fill=tuple(color.tolist()))
    for part in shapely.get_parts(shapely.union_all(made.to_shapely())):
        for ring in part.interiors:
            pen.polygon(pixels(ring.coords), fill="white")
    stroke(puzzle.flatten_cuts(0.02), 4)
    for engraving in puzzle.engraving.values():
        stroke(engraving.flatten_within(0.02), 3)
    return image.reduce(OVERSAMPLING)


def save(name: str, *boards: Image.Image, rows: int = 1) -> None:
    columns, height = len(boards) // rows, boards[0].height
    sheet = Image.new("RGB", (sum(each.width for each in boards[:columns]), rows * height), "white")
    for number, each in enumerate(boards):
        row, column = divmod(number, columns)
        sheet.paste(each, (sum(before.width for before in boards[:column]), row * height))
    sheet.quantize(24, Image.Quantize.MAXCOVERAGE).save(IMAGES / name, optimize=True)


def main() -> None:
    special: dict[str, dict[str, Any]] = {"rings": {"outline": "circle"}, "grown": {"pieces": 16, "min_wall": 2.4}}
    usual = {"pieces": 36, "size": "140x140", "seed": 3}
    save("tilings.png", *(board(340, cut=cut, **usual | special.get(cut, {})) for cut in TILINGS), rows=2)
    drawn = {"cut": IMAGES.parents[1] / "examples" / "map.svg", "size": "300x210", "preset": "laser", "seed": 1}
    save("map.png", board(500, **drawn), board(500, pieces=60, **drawn))
    save(
        "outlines.png",
        board(380, cut="hex", outline="circle", pieces=61, seed=1),
        board(380, cut="random", outline="cat", pieces=110, seed=1),
        board(380, outline="text:B", pieces=70, seed=1),
        board(380, cut="random", outline="heart", void="star", pieces=70, seed=1),
    )
    whimsies = ["butterfly", "ship", "cat", "seahorse", "key", "text:Anna"]
    save("whimsies.png", board(820, cut="random", pieces=150, size="300x210", whimsy=whimsies, seed=7))


if __name__ == "__main__":
    main()
