"""What edgecheck raises when it cannot give an answer."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Problem:
    """One thing to mend, and where it is, as far as that is known.

    `line` counts from 1 and `column` is the column's name. `record` counts from 1 where a line
    is not enough: among several records on one line, or among the rows of a JSON file.
    """

    line: int | None
    column: str | None
    message: str
    record: int | None = None

    def __str__(self) -> str:
        place = [f"line {self.line}"] if self.line else []
        place += [f"record {self.record}"] if self.record else []
        place += [f'column "{self.column}"'] if self.column else []
        return f"{', '.join(place)}: {self.message}" if place else self.message


class EdgecheckError(ValueError):
    """Bad input. `problems` holds every fault that was found, and the text has one line for each."""

    def __init__(self, problems: str | Iterable[Problem]) -> None:
        self.problems = (Problem(None, None, problems),) if isinstance(problems, str) else tuple(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))
