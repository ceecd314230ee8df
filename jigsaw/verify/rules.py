"""What a puzzle is held to."""

from dataclasses import dataclass

USUAL_KERF = 0.2
"""In mm: what a laser takes from 3 mm plywood."""

USUAL_GAP = 0.3
"""In mm: what most printers need between pieces."""

_NARROWEST = 0.01

_FIT_DOUBT = 1.06


@dataclass(frozen=True)
class Rules:
    """Lengths are in mm."""

    min_wall: float
    kerf: float = 0.0
    fit_tolerance: float = 0.3
    gap: float = 0.0  # joints that lock do so with this much between their pieces
    is_for_screens: bool = False  # the pieces had no room for the usual kerf and gap, so only stated ones hold

    @property
    def distinct(self) -> float:
        """How far apart joints are made, so that any careful measurement finds them over the fit tolerance."""
        return _FIT_DOUBT * self.fit_tolerance

    @property
    def width(self) -> float:
        """The least distance between the two cut lines of a wall. Even with no minimum, they must not touch."""
        return max(self.min_wall + self.kerf, _NARROWEST)
