"""What a stage may need besides the plan, and where it says what it did."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from PIL.Image import Image


@dataclass(eq=False)
class Workbench:
    picture: Image | None = None  # cropped to the board
    notes: list[str] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)  # for the Report, by field
