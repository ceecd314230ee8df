"""Draws the README's cover and gallery, the sheet of styles, and the pictures of recipes and editing."""

import io
import runpy
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw, ImageFont

import jigsaw

ROOT = Path(__file__).resolve().parents[2]
IMAGES = ROOT / "docs" / "images"
HARBOR, BARN = ROOT / "examples" / "harbor.jpg", ROOT / "examples" / "barn.png"
TILE, MARGIN, CAPTION = (490, 350), 16, 34
WIDTH = 1500
ELEPHANT = "elephant@140,100,170,0,7"

GALLERY: list[tuple[str, Path | None, dict[str, Any]]] = [
    ("--grid 10x7", HARBOR, {"grid": "10x7"}),
    ("--cut random --whimsies 28", None, {"cut": "random", "pieces": 120, "size": "350x250", "whimsies": 28}),
    (f"--whimsy {ELEPHANT}", None, {"cut": "random", "pieces": 50, "size": "280x200", "whimsy": ELEPHANT}),
    ("--outline heart --style heart", HARBOR, {"outline": "heart", "cut": "random", "style": "heart", "pieces": 40}),
    ("--color-line", BARN, {"color_line": True, "cut": "random", "pieces": 70}),
    ("--cut rings --outline ellipse", None, {"outline": "ellipse", "cut": "rings", "pieces": 60}),
]


def on_white(image: Image.Image) -> Image.Image:
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")


def in_rows(name: str, *rows: list[Image.Image]) -> None:
    """Save the images in rows that each fill the width of the sheet."""
    heights = [round((WIDTH - MARGIN * (len(row) - 1)) / sum(each.width / each.height for each in row)) for row in rows]
    sheet, top = Image.new("RGB", (WIDTH, sum(heights) + MARGIN * (len(rows) - 1)), "white"), 0
    for row, height in zip(rows, heights, strict=True):
        left = 0
        for image in row:
            width = round(image.width * height / image.height)
            sheet.paste(on_white(image.convert("RGBA")).resize((width, height), Image.Resampling.LANCZOS), (left, top))
            left += width + MARGIN
        top += height + MARGIN
    sheet.save(IMAGES / name, quality=85)


def main() -> None:
    cover = [
        jigsaw.make(HARBOR, size="280x200", cut="random", pieces=70, whimsy=["dolphin", "bird"], seed=7),
        jigsaw.make(size="350x250", cut="grown", pieces=60, min_wall=2.5, whimsies=13, theme="sea", seed=3),
    ]
    in_rows("cover.jpg", [made.to_image(WIDTH) for made in cover])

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

    orders = list(runpy.run_path(str(ROOT / "examples" / "orders.py"))["ORDERS"].values())[:6]
    images = [jigsaw.make(**{"preset": "laser", "seed": 1} | order).to_image(1000) for order in orders]
    in_rows("recipes.jpg", images[:3], images[3:])
    made = jigsaw.make(grid="8x6", seed=1)
    edited = jigsaw.edit(made, "redraw 9:10", "flip 17:18", "merge 0:1", "whimsy cat@110,70,40")
    in_rows("editing.jpg", [Image.open(io.BytesIO(each.to_bytes("png", ids=True))) for each in (made, edited)])


if __name__ == "__main__":
    main()
