"""When a recipe cannot be met, find the nearest settings that can, by trying them."""

from jigsaw.cut.advice.checks import check_room, check_tabs, unit_hints
from jigsaw.cut.advice.refusals import refusal

__all__ = ["check_room", "check_tabs", "refusal", "unit_hints"]
