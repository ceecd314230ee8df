"""The exceptions that a caller has to expect."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from edgecheck import extras
from edgecheck.errors import EdgecheckError


@dataclass(frozen=True)
class Advice:
    """One way out of a refusal: `make(**options | advice.options)` follows it. None leaves an option out."""

    options: dict[str, Any]  # by their names in Python
    reason: str

    @property
    def option(self) -> str:
        """The first of the options, which is mostly the only one."""
        return next(iter(self.options))

    @property
    def value(self) -> Any:
        return self.options[self.option]

    def to_dict(self) -> dict[str, Any]:
        return {"option": self.option, "value": self.value, "reason": self.reason, "options": self.options}


class JigsawError(ValueError):
    """Bad input, or a request that cannot be met. The message is one line, fit to show a user.

    `option` names the option at fault, as spelled in Python, when one is. `advice` holds the settings that the
    message names, best first. Where that is just another value for `option`, it is given here as `works`.
    """

    def __init__(
        self, message: str, option: str | None = None, works: Any = None, advice: Iterable[Advice] = ()
    ) -> None:
        super().__init__(message)
        self.option = option
        own = [Advice({option: works}, message.rpartition(": ")[0])] if option and works is not None else []
        self.advice = (*own, *advice)


class UnsoundError(JigsawError):
    """A puzzle was understood, but it has faults, so it is not written. `report` is its `Report`."""

    def __init__(self, report: Any) -> None:
        problem = f"nothing was written, as the puzzle is not sound ({list_faults(report)})"
        advice = "see the faults with jigsaw check -o, or write it anyway with --force"
        # The thinnest wall of an unsound puzzle is rounded down, so it passes as a limit.
        only_walls = report.weak_pieces and not (
            report.crossings or report.tight_bends or report.unheld_pieces or report.runts
        )
        if only_walls and (wall := report.thinnest_wall_mm):
            super().__init__(f"{problem}: use --min-wall {wall:g} to allow them, or {advice}", "min_wall", wall)
        else:
            super().__init__(f"{problem}: {advice}")
        self.report = report


class NoSuchPiece(JigsawError, IndexError):
    """An id, or a column and row, that the puzzle does not have."""


def list_faults(report: Any) -> str:
    """The faults of an unsound `Report`, in a phrase."""
    names = ("crossings", "weak_pieces", "needles", "tight_bends", "unheld_pieces", "runts")
    faults = [f"{name.replace('_', ' ')}: {getattr(report, name):,}" for name in names if getattr(report, name)]
    limit = f"; least wall allowed: {report.min_wall_mm:g} mm" if report.weak_pieces else ""
    return (", ".join(faults) or str(report.border_check)) + limit


class Unmet(JigsawError):
    """A guarantee that could not be met. `make` turns it into advice.

    `guarantee` is "walls", "locks", "fits", "size", "shape", "room", "zones", "decoys" or "assemblies".
    `detail` says more where it is known. It `is_final` if no other layout of such pieces would do better.
    """

    def __init__(self, guarantee: str, detail: str = "", is_final: bool = False) -> None:
        super().__init__(detail or f"the puzzle could not be made sound ({guarantee})")
        self.guarantee, self.detail, self.is_final = guarantee, detail, is_final

    def __reduce__(self) -> tuple[Any, ...]:
        return Unmet, (self.guarantee, self.detail, self.is_final)


@contextmanager
def as_jigsaw_errors() -> Iterator[None]:
    """Raise the refusals of code that is shared with edgecheck as `JigsawError`."""
    try:
        yield
    except EdgecheckError as error:
        raise JigsawError(str(error)) from error


def require(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say which extra brings it or why it is broken."""
    with as_jigsaw_errors():
        return extras.require(module, extra, purpose)
