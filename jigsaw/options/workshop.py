"""The options for laser cutters, paper and 3D printers."""

import re
from dataclasses import dataclass
from typing import Any

from jigsaw.options.table import Options, option
from jigsaw.options.values import PAGES, choice, length, path, size, switch, whole

LAYERS = {
    "marks": "#000000",
    "numbers": "#000000",
    "engraving": "#000000",
    "cuts": "#0000ff",
    "voids": "#0000ff",
    "border": "#ff0000",
    "tray": "#ff8000",
    "backing": "#ff8000",
}
"""In cutting order. Their colors ascend both in LightBurn's palette and by hex code, which Glowforge sorts by."""

SCORED = ("marks", "numbers", "engraving")
"""The layers that are not cut through."""


MOST_COLORS = 16
"""The most filaments that a printer's changer commonly holds."""


def _color(value: Any) -> str:
    """A color's name or hex code, as #rrggbb."""
    from PIL import ImageColor

    color = str(value).strip().lower()
    try:
        red, green, blue = ImageColor.getrgb(f"#{color}" if re.fullmatch("[0-9a-f]{6}", color) else color)[:3]
    except ValueError:
        raise ValueError(f"{color!r} is not a color: type it like red or ff0000") from None
    if max(red, green, blue) > 255:
        raise ValueError(f"{color!r} is not a color: each part runs from 0 to 255")
    return f"#{red:02x}{green:02x}{blue:02x}"


def _layer_color(value: Any) -> str:
    """As LAYER=#rrggbb, or only #rrggbb."""
    layer, equals, color = (part.strip() for part in str(value).lower().rpartition("="))
    if equals:
        choice(*LAYERS)(layer)
    return f"{layer}{equals}{_color(color)}"


def _filaments(value: Any) -> int | str:
    """A count of colors, or the colors themselves as "#rrggbb,#rrggbb"."""
    names = list(value) if isinstance(value, list | tuple) else re.split(r"[,;](?![^(]*\))", str(value).strip(" ,;"))
    if len(names) == 1 and re.fullmatch(r"[-+]?[\d.]{1,5}", str(names[0]).strip()):
        return whole(2, MOST_COLORS)(names[0])
    colors = list(dict.fromkeys(map(_color, names)))
    if not 2 <= len(colors) <= MOST_COLORS:
        raise ValueError(f"name 2 to {MOST_COLORS} different colors, such as black,white,red, not {len(colors)}")
    return ",".join(colors)


def _feed(value: Any) -> float:
    """Millimeters a second, unless it carries a unit such as mm/min."""
    distance, slash, time = (part.strip() for part in str(value).lower().partition("/"))
    seconds = {"s": 1, "sec": 1, "min": 60}.get(time if slash else "s")
    if seconds is None:
        raise ValueError(f"{value!r} is not a speed: type it like 10mm/s or 600mm/min")
    return round(length(0.01 * seconds, 10_000 * seconds)(distance) / seconds, 9)


@dataclass(frozen=True)
class WorkshopOptions(Options):
    # fmt: off
    layout: str | None = option(None, choice("assembled", "exploded", "sheets", "panels"), "assembled|exploded|sheets|panels", "output",
        "Pieces in their places, spread apart, packed on sheets, or in assembled sections that fit them (default assembled, if that fits --sheet).")
    sheet: tuple[float, float] | None = option(None, size(1, 100_000), "WxH", "output",
        "Size of the material or of the printer's bed.")
    bed_margin: float = option(8.0, length(0, 200), "MM", "output",
        "Room left along the edges of the printer's bed, for the slicer's skirt.")
    spacing: float = option(3.0, length(0.2, 100), "MM", "output",
        "Least room between pieces that are exploded or on sheets.")
    tray: bool = option(False, switch, "", "output",
        "Add a tray: a frame and a backing board to cut, or one solid to print.")
    tray_width: float = option(10.0, length(1, 500), "MM", "output",
        "Width of the tray's rim.")

    stroke_width: float = option(0.1, length(0.001, 10), "MM", "laser",
        "Width of the lines. Epilog and Trotec drivers want 0.025.")
    stroke_color: tuple[str, ...] = option((), _layer_color, "[LAYER=]COLOR", "laser",
        f"Color of all cut lines, or of one layer: {', '.join(LAYERS)}. Repeatable.")
    grow: float | None = option(None, length(0, 2), "MM", "laser",
        "How far the outlines of pieces cut apart are moved out (default half the kerf, less half of any --gap).")
    feed: float | None = option(None, _feed, "MM/S", "laser",
        "Report the cutting time at this speed, such as 10 or 600mm/min.")
    mirror: bool = option(False, switch, "", "laser",
        "Mirror the cut file, to cut with the picture face down.")
    numbers: bool = option(False, switch, "", "laser",
        "Engrave each piece's id: on the back of a printed piece, or of a cut one with --mirror.")
    engrave: bool = option(False, switch, "", "laser",
        "Engrave the inner lines of whimsies, in cut files and in printed pieces.")
    marks: bool = option(False, switch, "", "laser",
        "Add registration marks, as --print does.")
    print: str | None = option(None, path, "FILE.pdf", "laser",
        "Write the picture laid out to match the cut file, with bleed and registration marks.")

    paper: str | None = option(None, path, "FILE.pdf", "paper",
        "Write the picture and a cut template, tiled over pages, for scissors or a knife.")
    page: tuple[float, float] | None = option(None, size(140, 5000), "NAME|WxH", "paper",
        f"Page size: {', '.join(PAGES)} (default a4 for --paper and --card, and a page a sheet for --print).")
    print_bleed: float = option(3.0, length(0, 20), "MM", "paper",
        "How far the picture runs past a cut; between pieces, up to half of --spacing.")

    relief: float = option(0.0, length(0, 100), "MM", "solids",
        "Raise the picture's light parts by up to this much above the top face, in STL and 3MF.")
    relief_step: float = option(0.5, length(0.05, 100), "MM", "solids",
        "Distance between the relief's points.")
    invert_relief: bool = option(False, switch, "", "solids",
        "Raise the dark parts instead, as in a lithophane.")
    colors: int | str | None = option(None, _filaments, "N|COLOR,COLOR...", "solids",
        "Inlay the picture in the top face of a 3MF, in this many filament colors or in those that you name.")
    stepped: bool = option(False, switch, "", "solids",
        "Give each of the --colors its own height instead, to change filament by hand on a printer with one nozzle.")
    color_depth: float = option(0.6, length(0.05, 20), "MM", "solids",
        "Depth of the inlay, or height of each step. Use a whole number of layers.")
    nozzle: float = option(0.4, length(0.1, 2), "MM", "solids",
        "Width of the printer's nozzle. No island of color is smaller, and engraved lines are half as wide again.")
    stl_pieces: str | None = option(None, path, "DIR", "output",
        "Write an STL for each piece into this folder.")
    # fmt: on

    def color_of(self, layer: str) -> str:
        """As #rrggbb."""
        chosen = dict(entry.rpartition("=")[::2] for entry in self.stroke_color)
        return chosen.get(layer, LAYERS[layer] if layer in SCORED else chosen.get("", LAYERS[layer]))
