"""The options for color lines and trick puzzles."""

from dataclasses import dataclass

from jigsaw.options.table import Options, option
from jigsaw.options.values import fraction, switch, whole

USUAL_STRENGTH = 0.8


@dataclass(frozen=True)
class TrickOptions(Options):
    # fmt: off
    color_line: bool = option(False, switch, "", "tricks",
        "Bend the cuts to follow the picture's strong boundaries.")
    color_strength: float | None = option(None, fraction(0, 1), "F", "tricks",
        "How far pieces give way to those boundaries, from 0 to 1 (default 0.8). Implies --color-line.")
    assemblies: int | None = option(None, whole(1, 10**9), "N", "tricks",
        "Make a puzzle that goes together by shape in exactly N ways: 1, 2, 4, 6, 8, 12, 16, 24, 32 and so on.")
    decoys: int = option(0, whole(0, 100_000), "N", "tricks",
        "Give this many inner pieces a straight side or a false corner.")
    # fmt: on

    @property
    def follows_colors(self) -> bool:
        return self.color_line or self.color_strength is not None

    @property
    def pull(self) -> float:
        """The color strength in force."""
        return USUAL_STRENGTH if self.color_strength is None else self.color_strength

    @property
    def plays_tricks(self) -> bool:
        return self.follows_colors or self.assemblies is not None or self.decoys > 0
