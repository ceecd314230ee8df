"""The options for laser cutters, paper and 3D printers."""

from dataclasses import dataclass

from jigsaw.options.table import Options, option
from jigsaw.options.values import choice, size


# fmt: off
@dataclass(frozen=True)
class WorkshopOptions(Options):
    layout: str = option("assembled", choice("assembled", "exploded", "sheets"), "assembled|exploded|sheets", "output",
        "Pieces in their places, spread apart, or packed on sheets.")
    sheet: tuple[float, float] | None = option(None, size(1, 100_000), "WxH", "output",
        "Size of the material or of the printer's bed.")
# fmt: on
