"""The time limit of a search, which covers sorting the pieces too."""

import time
from dataclasses import dataclass


class OutOfTimeError(Exception):
    pass


@dataclass(frozen=True)
class Deadline:
    moment: float  # of `time.monotonic`

    @staticmethod
    def after(seconds: float) -> "Deadline":
        return Deadline(time.monotonic() + seconds)

    def check(self) -> None:
        """Raise OutOfTimeError once it has passed."""
        if time.monotonic() > self.moment:
            raise OutOfTimeError


NEVER = Deadline(float("inf"))
