"""The options for color lines and trick puzzles."""

from dataclasses import dataclass

from jigsaw.options.table import Options, option
from jigsaw.options.values import switch, whole


# fmt: off
@dataclass(frozen=True)
class TrickOptions(Options):
    color_line: bool = option(False, switch, "", "craft",
        "Bend the cuts to follow the picture's strong boundaries.")
    assemblies: int = option(1, whole(1, 10**9), "N", "craft",
        "Make a puzzle that goes together by shape in exactly N ways.")
    decoys: int = option(0, whole(0, 100_000), "N", "craft",
        "Give this many inner pieces a straight side or a false corner.")

    @property
    def plays_tricks(self) -> bool:
        return self.color_line or self.assemblies > 1 or self.decoys > 0
# fmt: on
