"""Render the pictures of docs/tricks.md: python docs/scripts/tricks.py"""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import shapely
from PIL import Image, ImageDraw

import jigsaw
from jigsaw.cut.tricks.decoys import decoy_pieces

ROOT = Path(__file__).resolve().parents[2]
HEIGHT, GAP, OVERSAMPLE = 440, 14, 3
WOOD, INK = "#ecdcbf", "#2b2118"
TINTS = ("#e8836b", "#7fb7d6", "#93c47d", "#c39bd3", "#f2c94c")


def panel(made: jigsaw.Jigsaw, tints: Mapping[int, str] | None = None) -> Image.Image:
    width, height = made.report.size_mm
    scale = OVERSAMPLE * HEIGHT / height
    size = round(width * scale), OVERSAMPLE * HEIGHT
    image = made.picture.resize(size) if made.picture else Image.new("RGB", size, "white")
    draw = ImageDraw.Draw(image)
    rings = [(shapely.get_coordinates(piece.exterior) * scale).ravel().tolist() for piece in made.to_shapely()]
    for number, ring in enumerate([] if made.picture else rings):
        draw.polygon(ring, fill=(tints or {}).get(number, WOOD))
    for ring in rings:
        draw.line(ring, fill=INK, width=OVERSAMPLE + 1, joint="curve")
    return image.reduce(OVERSAMPLE)


def twins(made: jigsaw.Jigsaw) -> dict[int, str]:
    """A tint for each group of pieces with the same area and perimeter."""
    pieces = made.to_shapely()
    measures = np.stack([shapely.area(pieces), shapely.length(pieces)], axis=1)
    alike = (np.abs(measures - measures[:, None]) < (0.2, 0.03)).all(axis=2)
    groups = sorted({tuple(np.flatnonzero(row).tolist()) for row in alike if row.sum() > 1})
    return {piece: tint for group, tint in zip(groups, TINTS, strict=True) for piece in group}


def save(name: str, *panels: Image.Image) -> None:
    sheet = Image.new("RGB", (sum(part.width + GAP for part in panels) - GAP, HEIGHT), "white")
    left = 0
    for part in panels:
        sheet.paste(part, (left, 0))
        left += part.width + GAP
    path = ROOT / "docs/images" / name
    (sheet if path.suffix == ".jpg" else sheet.quantize(48)).save(path, quality=84, optimize=True)


def main() -> None:
    barn = jigsaw.make(ROOT / "examples/barn.png", pieces=48, color_line=True, seed=1)
    harbor = jigsaw.make(ROOT / "examples/harbor.jpg", pieces=150, color_line=True, seed=1)
    save("color_line.jpg", panel(barn), panel(harbor))
    many = jigsaw.make(cut="random", pieces=44, assemblies=32, seed=1)
    save("assemblies.png", panel(many, twins(many)))
    decoys = jigsaw.make(grid="8x6", decoys=7, seed=1)
    save("decoys.png", panel(decoys, dict.fromkeys(np.flatnonzero(decoy_pieces(decoys.puzzle)).tolist(), TINTS[0])))


if __name__ == "__main__":
    main()
