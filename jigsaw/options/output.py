"""The options that decide how a cut is written."""

from dataclasses import dataclass, replace
from typing import Any

from jigsaw.options.game import GameOptions
from jigsaw.options.table import option, specs
from jigsaw.options.values import length, path, switch, whole
from jigsaw.options.workshop import WorkshopOptions

_LONGEST_TITLE = 200  # characters
_LARGEST_PREVIEW = 6000  # pixels; it is drawn three times as large


def _pixels(value: Any) -> int:
    return whole(64, _LARGEST_PREVIEW)(str(value).strip().lower().removesuffix("px"))


def _title(value: Any) -> str | None:
    """Return the words, or None if there are none."""
    if len(text := str(value).strip()) > _LONGEST_TITLE:
        raise ValueError(f"a title holds at most {_LONGEST_TITLE} characters, not {len(text):,}")
    return text or None


@dataclass(frozen=True)
class Output(GameOptions, WorkshopOptions):
    """A puzzle remembers these, so that a lost piece comes out like the others."""

    # fmt: off
    thickness: float = option(3.0, length(0.05, 1000), "MM", "solids",
        "Thickness of a piece.")
    bevel: float | None = option(None, length(0, 1000), "MM", "solids",
        "Width and depth of the bevel on the top edge; 0 for none (default 0.3, less on small or thin pieces).")
    bevel_segments: int = option(1, whole(1, 8), "N", "solids",
        "1 makes a chamfer, more a fillet.")
    gap: float | None = option(None, length(0, 100), "MM", "solids",
        "Total gap between neighbors (default 0.3 for STL and 3MF, else 0).")
    points: int = option(24, whole(12, 200), "N", "solids",
        "Detail of GLB and OBJ: points on each side of a piece.")
    tolerance: float | None = option(None, length(0.002, 1), "MM", "solids",
        "Detail of STL, 3MF and DXF: how far a straight step may stray from the curve (default 0.05; DXF 0.02).")

    ids: bool = option(False, switch, "", "output",
        "Write each piece's id on a preview, to name it for --piece or jigsaw edit.")
    preview_size: int | None = option(None, _pixels, "PX", "output",
        "Longer side of a PNG or JPEG preview (default 1,400 to 4,000, by the count of pieces).")
    title: str | None = option(None, _title, "TEXT", "output",
        "The puzzle's name, on the --card and the playable page.")
    card: str | None = option(None, path, "FILE.pdf", "output",
        "Write a page for the box: the title, the picture, the count and size, and the figures to find.")
    jobs: int = option(1, whole(1, 256), "N", "output",
        "Cores to use on a large grid; the command uses all, up to 8. The bytes do not depend on it.")
    part_size: int | None = option(None, whole(1, 100_000_000), "N", "output",
        "Split a GLB into numbered parts of this many pieces.")
    # fmt: on

    def remembered(self) -> "Output":
        """Return these options without those that concern one run: where it writes, and on how many cores."""
        for_one_run = {name: spec.default for name, spec in specs(Output).items() if spec.takes_path or name == "jobs"}
        return replace(self, marks=self.marks or bool(self.print), **for_one_run)
