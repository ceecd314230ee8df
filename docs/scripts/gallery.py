"""Draws the README's cover and gallery, and the sheet of styles."""

from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw, ImageFont

import jigsaw

ROOT = Path(__file__).resolve().parents[2]
IMAGES = ROOT / "docs" / "images"
HARBOR, BARN = ROOT / "examples" / "harbor.jpg", ROOT / "examples" / "barn.png"
TILE, MARGIN, CAPTION = (490, 350), 16, 34

GALLERY: list[tuple[str, Path | None, dict[str, Any]]] = [
    ("--grid 10x7", HARBOR, {"grid": "10x7"}),
    ("--cut hex", HARBOR, {"cut": "hex", "pieces": 60}),
    ("--cut random --whimsy ...", None, {"cut": "random", "pieces": 70, "whimsy": ["cat", "butterfly", "seahorse"]}),
    ("--outline heart --style heart", HARBOR, {"outline": "heart", "cut": "random", "style": "heart", "pieces": 40}),
    ("--color-line", BARN, {"color_line": True, "cut": "random", "pieces": 70}),
    ("--style curl --outline ellipse", None, {"style": "curl", "outline": "ellipse", "cut": "random", "pieces": 50}),
]


def on_white(image: Image.Image) -> Image.Image:
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")


def main() -> None:
    cover = jigsaw.make(
        HARBOR, size="400x200", pieces=150, whimsy=["ship", "seahorse", "bird"], corner_radius=5, seed=7
    )
    on_white(cover.to_image(1500)).save(IMAGES / "cover.jpg", quality=85)

    across, down = TILE[0] + MARGIN, TILE[1] + CAPTION + MARGIN
    sheet = Image.new("RGB", (3 * across - MARGIN, 2 * down - MARGIN), "white")
    for place, (caption, picture, options) in enumerate(GALLERY):
        image = on_white(jigsaw.make(picture, seed=3, **options).to_image(2 * TILE[0]))
        image.thumbnail(TILE, Image.Resampling.LANCZOS)
        x, y = place % 3 * across, place // 3 * down
        sheet.paste(image, (x + (TILE[0] - image.width) // 2, y + (TILE[1] - image.height) // 2))
        ImageDraw.Draw(sheet).text(
            (x + TILE[0] / 2, y + TILE[1] + 8), caption, "#444", ImageFont.load_default(19), "ma"
        )
    sheet.save(IMAGES / "gallery.jpg", quality=85)
    jigsaw.styles(IMAGES / "styles.svg")


if __name__ == "__main__":
    main()
