"""The options that decide how a cut is written."""

from dataclasses import dataclass, replace

from jigsaw.options.game import GameOptions
from jigsaw.options.table import option, specs
from jigsaw.options.values import length, switch, whole
from jigsaw.options.workshop import WorkshopOptions


# fmt: off
@dataclass(frozen=True)
class Output(GameOptions, WorkshopOptions):
    """A puzzle remembers these, so that a lost piece comes out like the others."""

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
        "Write each piece's id on a PNG preview, to name pieces and joints for jigsaw edit.")
    jobs: int = option(1, whole(1, 256), "N", "output",
        "Cores to use on a large grid; the command uses all, up to 8. The bytes do not depend on it.")
    part_size: int | None = option(None, whole(1, 100_000_000), "N", "output",
        "Split a GLB into numbered parts of this many pieces.")
# fmt: on

    def remembered(self) -> "Output":
        """Return these options without those that concern one run: where it writes, and on how many cores."""
        for_one_run = {name: spec.default for name, spec in specs(Output).items() if spec.takes_path or name == "jobs"}
        return replace(self, marks=self.marks or bool(self.print), **for_one_run)
