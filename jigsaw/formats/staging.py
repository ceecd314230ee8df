"""Staged writes for the generator."""

from edgecheck import staging
from jigsaw.errors import JigsawError


class Staging(staging.Staging):
    """Files that appear together or not at all. A refusal is a `JigsawError`."""

    error_type = JigsawError
