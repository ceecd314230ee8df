"""Color lines, decoys and puzzles with several assemblies."""

from jigsaw.cut.connect import connect
from jigsaw.cut.plan import Plan
from jigsaw.cut.workbench import Workbench
from jigsaw.puzzle import Puzzle
from jigsaw.verify.survey import Survey


def connect_with_tricks(tiling: Puzzle, plan: Plan, bench: Workbench) -> Survey:
    """Like `connect` on a whole board, for a recipe that plays tricks."""
    survey = connect(tiling, plan)
    assert survey is not None
    return survey
