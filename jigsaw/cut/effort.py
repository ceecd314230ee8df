"""How long the engine keeps trying. Less effort takes the same steps and stops sooner, so its successes hold."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Effort:
    least_layouts: int  # that are tried before a board is given up
    most_layouts: int  # that are tried if the board is small
    repairs: int  # of each layout
    minds_fits: bool  # if False, only soundness is of interest: false fits are neither removed nor counted
    judges: bool = True  # if False, the whole board is not judged, since it is not yet the puzzle
    most_crowded: float = 1.0  # a board is given up if a larger share of its tabs lacks room after the first round


FULL = Effort(least_layouts=2, most_layouts=8, repairs=6, minds_fits=True)

TRIAL = Effort(least_layouts=1, most_layouts=2, repairs=6, minds_fits=False)
"""For learning whether a change of settings works."""

BRIEF = Effort(least_layouts=1, most_layouts=2, repairs=3, minds_fits=False, most_crowded=0.36)
"""For a sample board or a split, where a fresh start is cheaper than many repairs."""

ROWS = Effort(least_layouts=1, most_layouts=1, repairs=1, minds_fits=False, judges=False)
"""For some rows of a grid, which are judged once their margin is cut off."""

SKETCH = Effort(least_layouts=1, most_layouts=1, repairs=1, minds_fits=True, judges=False)
"""For a board that is still to be carved."""
