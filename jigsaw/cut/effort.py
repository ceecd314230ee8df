"""How long the engine keeps trying. Less effort takes the same steps and stops sooner, so its successes hold."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Effort:
    least_layouts: int  # that are tried before a board is given up
    most_layouts: int  # that are tried if the board is small
    repairs: int  # of each layout
    minds_fits: bool  # if False, only soundness is of interest: false fits are neither removed nor counted
    judges: bool = True  # if False, the whole board is not judged, since it is not yet the puzzle
    most_crowded: float = 1.0  # a board is given up if a larger share of its tabs lacks room after the first round


FULL = Effort(least_layouts=2, most_layouts=8, repairs=6, minds_fits=True)

TRIAL = Effort(least_layouts=1, most_layouts=2, repairs=4, minds_fits=False, most_crowded=0.45)
"""For learning whether a change of settings works. A board at the very limit would be slow to make, and ugly."""

SAMPLE = replace(TRIAL, repairs=3, most_crowded=0.36)
"""For a small, plain board that stands for a large one, which is refused if this fails."""

ROOMY_SAMPLE = replace(SAMPLE, most_crowded=0.22)
"""For such a board with changed settings, which are advised only if they leave room to spare."""

BRIEF = replace(FULL, repairs=1)
"""For a split, where a fresh start is cheaper than mending."""

ROWS = Effort(least_layouts=1, most_layouts=1, repairs=1, minds_fits=False, judges=False)
"""For some rows of a grid, which are judged once their margin is cut off."""

SKETCH = Effort(least_layouts=1, most_layouts=1, repairs=1, minds_fits=True, judges=False)
"""For a board that is still to be carved."""
