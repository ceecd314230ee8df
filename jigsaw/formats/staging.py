"""Staged writes for the generator."""

import os
from pathlib import Path
from typing import BinaryIO

from edgecheck import staging
from jigsaw.errors import JigsawError


class Staging(staging.Staging):
    """Files that appear together or not at all. A refusal is a `JigsawError`."""

    error_type = JigsawError

    def companion(self, target: Path, is_ours: bool, expected_bytes: int = 0) -> BinaryIO:
        """An open file that goes with an output, but that the user did not name. See `check_replaceable`."""
        file = self.file(target, expected_bytes)
        self.check_replaceable(target, is_ours)
        return file

    @staticmethod
    def check_replaceable(target: Path, is_ours: bool) -> None:
        """Refuse if there is a file at `target`, unless it `is_ours`: from an earlier run of the same output."""
        if os.path.lexists(target) and not is_ours:
            raise JigsawError(
                f"this output would replace {str(target)!r}, which is no earlier part of it: "
                "move that file, or choose another name"
            )
