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
        advice = "see jigsaw check -o"
        if report.weak_pieces:
            faults += f"; least wall allowed: {report.min_wall_mm:g} mm"
            # A hundredth under the thinnest wall, which was rounded; then down to a tenth where there is one.
            hundredths = round(100 * (report.thinnest_wall_mm or 0)) - 1
            if hundredths > 0 and not (report.crossings or report.unheld_pieces):
                advice = f"use --min-wall {hundredths // 10 / 10 or hundredths / 100:g} to allow them, or {advice}"
        super().__init__(f"nothing was written, as the puzzle is not sound ({faults}): {advice}")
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
