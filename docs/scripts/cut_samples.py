"""Draw examples/squirrel.png and examples/map.svg: python docs/scripts/cut_samples.py"""

import runpy
from pathlib import Path

import numpy as np
import shapely
from PIL import Image, ImageDraw

import jigsaw

ROOT = Path(__file__).resolve().parents[2]
SIDE, OVERSAMPLING = 640, 3
COLORS = ("#e9c46a", "#8ab17d", "#e79a7b", "#9bbcd6", "#c9a9d4")


def squirrel() -> None:
    """The harbor, transparent outside the shape of a squirrel."""
    figure, _ = jigsaw.sturdy(jigsaw.load_figure("squirrel"), 0.94 * SIDE, SIDE / 28, keep_holes=False)
    mask = Image.new("L", (OVERSAMPLING * SIDE,) * 2)
    outline = (shapely.get_coordinates(figure.shape.exterior) + SIDE / 2) * OVERSAMPLING
    ImageDraw.Draw(mask).polygon(outline.ravel().tolist(), fill=255)
    art = Image.new("RGBA", (SIDE, SIDE))
    harbor = Image.open(ROOT / "examples" / "harbor.jpg").resize(art.size, box=(300, 0, 1800, 1500))
    art.paste(harbor, mask=mask.reduce(OVERSAMPLING).point(lambda alpha: 255 * (alpha > 0)))
    art.putalpha(mask.reduce(OVERSAMPLING))
    art.save(ROOT / "examples" / "squirrel.png", optimize=True)


def continent() -> None:
    """A made-up map, with a lake and an island."""
    countries = runpy.run_path(str(ROOT / "tests" / "maps.py"))["wiggly_map"](5, countries=14)
    paths = []
    for number, country in enumerate(shapely.coverage_simplify(countries, 0.4)):
        rings = (np.round(ring.coords, 1).ravel().tolist() for ring in shapely.get_rings(country))
        d = "".join(f"M{' '.join(map(str, ring))}Z" for ring in rings)
        paths.append(f'<path fill="{COLORS[number % len(COLORS)]}" d="{d}"/>\n')
    head = '<svg xmlns="http://www.w3.org/2000/svg" width="400mm" viewBox="-20 -20 400 290" fill-rule="evenodd">'
    (ROOT / "examples" / "map.svg").write_text(f"{head}\n{''.join(paths)}</svg>\n")


if __name__ == "__main__":
    squirrel()
    continent()
