"""The three checks. Each is made if the shapes in doubt cannot change it, and otherwise gives a range."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from edgecheck.formula import grid_counts
from edgecheck.scan.grids import Counts, GridGaps
from edgecheck.scan.result import Shape
from edgecheck.words import plural, signed

Status = Literal["agrees", "differs", "not checked"]


@dataclass(frozen=True, slots=True)
class Check:
    """One of the three checks: `border`, `total` or `tabs`.

    `range` is the least and the most that its count may be; for `tabs`, that is tabs minus blanks. The most is
    None while a picture is left out.
    """

    name: str
    status: Status
    message: str
    range: tuple[int | None, int | None] = (None, None)


@dataclass(frozen=True, slots=True)
class Leeway:
    """What the counts leave out."""

    doubtful: int  # pieces that the doubtful shapes may be
    unclassed: int  # pieces that are counted in the total only
    border: int  # doubtful and unclassed pieces that may have a flat side
    sideless: int  # pieces that are counted without their tabs and blanks
    shows_a_flat: bool  # whether a doubtful shape looks as if it had a flat side
    has_unseen_pictures: bool

    @classmethod
    def of(cls, shapes: Sequence[Shape], has_unseen_pictures: bool) -> "Leeway":
        doubtful = [shape for shape in shapes if shape.doubt]
        unclassed = sum(shape.holds.count("piece") for shape in shapes)
        # The sides of a repeated piece are known. Any other doubtful shape may hide a flat side.
        border = sum(shape.most for shape in doubtful if shape.may_be_border or shape.doubt != "repeated")
        return cls(
            sum(shape.most for shape in doubtful),
            unclassed,
            border + unclassed,
            sum(len(shape.holds) for shape in shapes),
            any(shape.may_be_border for shape in doubtful),
            has_unseen_pictures,
        )

    @property
    def why(self) -> str:
        if self.doubtful:
            return "some shapes are doubtful"
        return "a picture was left out" if self.has_unseen_pictures else "not every piece's sides are known"


def check_border(counts: Counts, gaps: GridGaps | None, leeway: Leeway) -> Check:
    counted = counts.corner + counts.edge
    if gaps and gaps.corner == gaps.edge == 0 and not leeway.shows_a_flat:
        found = f"{counted:,} of {counted:,}; gaps: corner 0, edge 0"
        return Check("border", "agrees", found, (counted, counted))
    span = _span(counted, leeway.border, leeway)
    if gaps is None:
        return Check("border", "not checked", f"{_in_words(span)} counted (no grid is known)", span)
    found = f"{_in_words(span)} of {grid_counts(*gaps.grid).border:,}"
    found += f"; gaps: corner {signed(gaps.corner)}, edge {signed(gaps.edge)}"
    is_short = gaps.corner + gaps.edge > leeway.border and not leeway.has_unseen_pictures
    if is_short or min(gaps.corner, gaps.edge) < 0:
        return Check("border", "differs", found, span)
    return Check("border", "not checked", f"{found} ({leeway.why})", span)


def check_total(pieces: int, gaps: GridGaps | None, leeway: Leeway, is_border_only: bool) -> Check:
    span = _span(pieces, leeway.doubtful, leeway)
    if gaps is None or is_border_only:
        why = "these are only border pieces" if is_border_only else "no grid is known"
        return Check("total", "not checked", f"{_in_words(span)} counted ({why})", span)
    full = grid_counts(*gaps.grid).total
    found = f"{_in_words(span)} of {full:,}; gaps: interior {signed(gaps.interior)}, all {signed(full - pieces)}"
    if pieces > full or (pieces + leeway.doubtful < full and not leeway.has_unseen_pictures):
        return Check("total", "differs", found, span)
    if pieces == full and not leeway.doubtful:
        return Check("total", "agrees", found, span)
    return Check("total", "not checked", f"{found} ({leeway.why})", span)


def check_tabs(counts: Counts, leeway: Leeway, is_border_only: bool) -> Check:
    found = f"{plural(counts.tabs, 'tab')} and {plural(counts.blanks, 'blank')}"
    excess, unread = counts.tabs - counts.blanks, 4 * (leeway.doubtful + leeway.sideless)
    span = (None, None) if leeway.has_unseen_pictures else (excess - unread, excess + unread)
    if is_border_only:
        return Check("tabs", "not checked", f"{found} (these are only border pieces)", span)
    if abs(excess) > unread and not leeway.has_unseen_pictures:
        return Check("tabs", "differs", found, span)
    if excess == unread == 0:
        return Check("tabs", "agrees", found, span)
    more = f", and up to {unread:,} more" if unread else ""
    return Check("tabs", "not checked", f"{found}{more} ({leeway.why})", span)


def _span(counted: int, more: int, leeway: Leeway) -> tuple[int, int | None]:
    return counted, None if leeway.has_unseen_pictures else counted + more


def _in_words(span: tuple[int, int | None]) -> str:
    least, most = span
    return f"{least:,} or more" if most is None else f"{least:,}" if least == most else f"{least:,} to {most:,}"
