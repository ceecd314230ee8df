"""What a job checks and says when its pieces are cut from a 3D model."""

from jigsaw.errors import JigsawError
from jigsaw.formats.job import Job, Writer
from jigsaw.options.table import flag
from jigsaw.solid.model import ModelOnBoard

MOST_PIECES = 5_000

_SET_THE_TOP = ("relief", "colors")
_FOR_FLAT_PIECES = ("thickness", "bevel", "bevel_segments", "points", "scatter", "compact", "colliders", "part_size")


def model_of(job: Job) -> ModelOnBoard | None:
    model = job.design.recipe.model
    return ModelOnBoard(model, job.design.size) if model else None


def prepare_check(job: Job) -> Writer:
    """Writes nothing, but refuses a cut whose joints the model is too thin for."""
    model = model_of(job)
    assert model
    for name in (name for name in _SET_THE_TOP if getattr(job.output, name)):
        raise JigsawError(f"--model shapes the top of the pieces: leave out {flag(name)}", name)
    if job.piece_count > MOST_PIECES:
        raise JigsawError(f"a model is cut into at most {MOST_PIECES:,} pieces: use fewer", "pieces")
    for name in (name for name in _FOR_FLAT_PIECES if name in job.asked):
        job.note(f"{flag(name)} has no effect with --model.")
    return model.check_joints
