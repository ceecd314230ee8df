"""The exceptions that a caller has to expect."""

import importlib
from types import ModuleType
from typing import Any


class JigsawError(ValueError):
    """Bad input, or a request that cannot be met. The message is one line, fit to show a user.

    `option` names the option at fault, as spelled in Python, when one is.
    """

    def __init__(self, message: str, option: str | None = None) -> None:
        super().__init__(message)
        self.option = option


class UnsoundError(JigsawError):
    """A puzzle was understood, but it has faults, so it is not written. `report` is its `Report`."""

    def __init__(self, report: Any) -> None:
        counts = {
            "crossings": report.crossings,
            "weak pieces": report.weak_pieces,
            "unheld pieces": report.unheld_pieces,
        }
        faults = ", ".join(f"{name}: {count:,}" for name, count in counts.items() if count) or report.border_check
        super().__init__(f"nothing was written, as the puzzle is not sound ({faults}): see jigsaw check -o")
        self.report = report


class Unmet(JigsawError):
    """No redraw meets a guarantee: "walls", "locks" or "fits". `make` turns it into advice."""

    def __init__(self, guarantee: str) -> None:
        super().__init__(guarantee)
        self.guarantee = guarantee


def require(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say which extra brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise JigsawError(
            f'{purpose} needs the "{extra}" extra: in the jigsawkit folder, run pip install ".[{extra}]"'
        ) from error
