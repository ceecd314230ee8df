"""A scan's counts, its three checks, and what to do next."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, get_args

from edgecheck.errors import EdgecheckError
from edgecheck.formula import grid_counts
from edgecheck.scan.checks import Check, Leeway, check_border, check_tabs, check_total
from edgecheck.scan.grids import (
    Counts,
    GridGaps,
    describe_one_short,
    grids_within,
    is_likely_a_border_pile,
    nearest_grids,
)
from edgecheck.scan.result import DOUBTS, Doubt, PieceKind, ScannedPicture, Shape
from edgecheck.words import listed, plural, quoted, signed

_SCENARIOS = 3


@dataclass(frozen=True)
class Scan:
    """The pieces in some pictures of one puzzle. Doubtful shapes are in none of the counts but `doubtful`.

    `notes` points out pictures that repeat others, and `skipped` says why any could not be used.
    `assembled_grid` is the grid that putting the pieces together showed.
    """

    pictures: tuple[ScannedPicture, ...] = field(repr=False)
    given_grid: tuple[int, int] | None = None
    notes: tuple[str, ...] = ()
    skipped: tuple[str, ...] = ()
    assembled_grid: tuple[int, int] | None = None

    @cached_property
    def shapes(self) -> tuple[Shape, ...]:
        return tuple(shape for picture in self.pictures for shape in picture.shapes)

    def shape(self, number: int) -> Shape:
        """The shape that has this number in the marked picture."""
        return next(shape for shape in self.picture_of(number).shapes if shape.number == number)

    def picture_of(self, number: int) -> ScannedPicture:
        """The picture that shows this shape. The shape's `center` and `outline` say where."""
        for picture in self.pictures:
            if any(shape.number == number for shape in picture.shapes):
                return picture
        raise EdgecheckError(f"no shape is marked {quoted(number)}; the numbers run from 1 to {len(self.shapes)}")

    def with_piece(self, number: int, *kinds: PieceKind) -> "Scan":
        """Return the scan with this shape counted: as one piece, or as a piece of each class that is given."""
        if unknown := [kind for kind in kinds if kind not in get_args(PieceKind)]:
            raise EdgecheckError(f"a piece is a corner, an edge or interior, not {quoted(unknown[0])}")
        shape = self.shape(number).settled(kinds or ("piece",))
        scan = self.with_shapes({number: shape})
        if kinds or not shape.sides:
            return scan
        return replace(scan, notes=(*self.notes, f"Shape {number} was counted as what it looks like: {shape.kind}."))

    def without_piece(self, number: int) -> "Scan":
        """Return the scan with this shape as no piece, or as one that is counted already."""
        return self.with_shapes({number: self.shape(number).settled(())})

    def with_settled(self, said: Mapping[int, Sequence[PieceKind] | None]) -> "Scan":
        """Settle several shapes: each number has the classes for `with_piece`, or None for `without_piece`."""
        scan = self
        for number, kinds in said.items():
            scan = scan.without_piece(number) if kinds is None else scan.with_piece(number, *kinds)
        return scan

    def with_shapes(self, shapes: Mapping[int, Shape]) -> "Scan":
        """Return the scan with these shapes in place of those that have their numbers."""
        pictures = (
            replace(picture, shapes=tuple(shapes.get(shape.number, shape) for shape in picture.shapes))
            for picture in self.pictures
        )
        return replace(self, pictures=tuple(pictures))

    @cached_property
    def _leeway(self) -> Leeway:
        return Leeway.of(self.shapes, bool(self.skipped))

    @cached_property
    def counts(self) -> Counts:
        """The numbers of `corner`, `edge` and `interior` pieces, and of their `tabs` and `blanks`."""
        kinds = Counter(kind for shape in self.shapes for kind in shape.counted)
        sides = Counter(side for shape in self.shapes for side in shape.sides)
        return Counts(kinds["corner"], kinds["edge"], kinds["interior"], sides["tab"], sides["blank"])

    @property
    def border(self) -> int:
        return self.counts.corner + self.counts.edge

    @property
    def pieces(self) -> int:
        return self.border + self.counts.interior + self._leeway.unclassed

    @property
    def doubtful(self) -> int:
        return sum(shape.doubt is not None for shape in self.shapes)

    @property
    def is_border_only(self) -> bool:
        """Whether the pictures seem to show the border pile alone."""
        if self._known_grid is None:
            return is_likely_a_border_pile(self.counts)
        return self.counts.interior == 0 and self.border > 0 and grid_counts(*self._known_grid).interior > 0

    @property
    def _known_grid(self) -> tuple[int, int] | None:
        return self.given_grid or self.assembled_grid

    @cached_property
    def _nearest(self) -> list[GridGaps]:
        """The likeliest grids, if the counts must suggest one and are fit to."""
        if self._known_grid or self.doubtful or self.is_border_only:
            return []
        return nearest_grids(self.counts, _SCENARIOS)

    @property
    def grid(self) -> tuple[int, int] | None:
        """The grid that was given, or else the assembled one, or else the one that every count agrees with."""
        if self._nearest:
            whole = grids_within(self.counts, self._leeway.unclassed, self._leeway.unclassed)
            if len(whole) == 1 and abs(self.counts.tabs - self.counts.blanks) <= 4 * self._leeway.sideless:
                return whole[0].grid
        return self._known_grid

    @property
    def gaps(self) -> GridGaps | None:
        return GridGaps.of(self.grid, self.counts) if self.grid else None

    @property
    def scenarios(self) -> tuple[GridGaps, ...]:
        """The nearest grids, when none was given and none agrees."""
        return () if self.grid else tuple(self._nearest)

    @property
    def unaccounted(self) -> str | None:
        """What the piece would look like, when exactly one is unaccounted for in the given grid."""
        if not self.gaps or self.doubtful or self.skipped or self._leeway.sideless:
            return None
        if self.is_border_only:  # its tabs and blanks also face the interior, so only the class is known
            return {(1, 0): "a corner piece", (0, 1): "an edge piece"}.get((self.gaps.corner, self.gaps.edge))
        return describe_one_short(self.gaps, self.counts)

    @property
    def agrees(self) -> bool:
        """Whether nothing is in doubt, and every check that applies agrees with `grid`."""
        border, total, _ = self.checks
        is_whole = (border if self.is_border_only else total).status == "agrees"
        return is_whole and not self.doubtful and not self.differs

    @property
    def differs(self) -> bool:
        """Whether a check differs from `grid`, whatever the doubtful shapes may be."""
        return self.grid is not None and any(check.status == "differs" for check in self.checks)

    @property
    def checks(self) -> tuple[Check, ...]:
        """The border against the formula, the total, and tabs against blanks."""
        return (
            check_border(self.counts, self.gaps, self._leeway),
            check_total(self.pieces, self.gaps, self._leeway, self.is_border_only),
            check_tabs(self.counts, self._leeway, self.is_border_only),
        )

    @property
    def summary(self) -> str:
        """The counts and the verdict in one line."""
        counts = self.counts
        unclassed = f", {self._leeway.unclassed:,} of no known class" if self._leeway.unclassed else ""
        found = (
            f"{plural(self.pieces, 'piece')}: {counts.corner:,} corner, {counts.edge:,} edge, {counts.interior:,} "
            f"interior{unclassed}; {plural(counts.tabs, 'tab')} and {plural(counts.blanks, 'blank')}."
        )
        left_out = (self.doubtful, "doubtful shape"), (len(self.skipped), "picture")
        if self.doubtful or self.skipped:
            found += f" Not counted: {listed(plural(count, noun) for count, noun in left_out if count)}."
        if not self.gaps:
            if self.doubtful or self.skipped:
                return found
            return f"{found} {'That looks like a border pile' if self.is_border_only else 'No full grid fits that'}."
        grid = f"{'the border of ' if self.is_border_only else ''}a full {self.gaps.name} grid"
        if self.agrees or self.differs:
            return f"{found} That {'agrees with' if self.agrees else 'differs from'} {grid}."
        if self.checks[0].status == "agrees":
            return f"{found} The border of a {self.gaps.name} grid is all there."
        return f"{found} That may still be {grid}."

    @property
    def advice(self) -> tuple[str, ...]:
        """What to do next, a sentence or two at a time."""
        if self.doubtful:
            return (*filter(None, map(self._advice_on, DOUBTS)), *self._grids_in_reach())
        if self.skipped and not self.agrees:
            return ("Take the picture that was left out again.",)
        if self.gaps is None and self.is_border_only:
            return ("Count the pieces along two sides, and give that grid to check the border.",)
        if self.gaps is None:
            lines = [self._scenario_line(number, gaps) for number, gaps in enumerate(self.scenarios, 1)]
            if self.counts.corner > 4:
                lines.append("There are more than four corners: pieces were shown twice, or two puzzles are mixed.")
            return (*lines, "These are possibilities. Check that every piece is in a picture, and give the grid.")
        if self.agrees:
            # A 7x7 that lacks one interior piece has all the counts of a full 8x6.
            others = [(gaps, describe_one_short(gaps, self.counts)) for gaps in self._nearest[1:]]
            return tuple(
                f"The same counts fit {gaps.name} without {piece}. Give the grid to be sure."
                for gaps, piece in others
                if piece
            )
        return self._advice_on_gaps(self.gaps) if self.differs else ()

    def _grids_in_reach(self) -> list[str]:
        if self.grid or self.is_border_only:
            return []
        unclassed = self._leeway.unclassed
        lines = []
        for gaps in grids_within(self.counts, unclassed, unclassed + self._leeway.doubtful)[:_SCENARIOS]:
            pieces = plural(gaps.size - unclassed, "piece") if gaps.size > unclassed else "no pieces"
            lines.append(f"If the doubtful shapes are {pieces}, the counts may be those of a full {gaps.name} grid.")
        return lines

    def _advice_on(self, doubt: Doubt) -> str | None:
        numbers = [shape.number for shape in self.shapes if shape.doubt == doubt]
        seen, remedy = DOUBTS[doubt]
        return f"{plural(len(numbers), 'shape')} {seen} (marked {listed(numbers)}). {remedy}" if numbers else None

    def _scenario_line(self, number: int, gaps: GridGaps) -> str:
        sizes = ", ".join(f"{kind} {signed(gap)}" for kind, gap in gaps.by_class.items())
        line = f"Scenario {number}: {gaps.name}, with gaps: {sizes}."
        piece = describe_one_short(gaps, self.counts)
        return f"{line} The one piece unaccounted for would be {piece}." if piece else line

    def _advice_on_gaps(self, gaps: GridGaps) -> tuple[str, ...]:
        where = "Look in the other piles first" if self.is_border_only else "Look in the box and around the table first"
        if self.unaccounted:
            return (f"One piece is unaccounted for: {self.unaccounted}. {where}.",)
        is_balanced = self.counts.tabs == self.counts.blanks and not self._leeway.sideless
        if is_balanced and gaps.size and not self.is_border_only and (whole := grids_within(self.counts, 0, 0)):
            return (f"Every count fits a full {whole[0].name} grid. Recheck the grid before you look for pieces.",)
        sizes = (gaps.corner, gaps.edge) if self.is_border_only else gaps.by_class.values()
        lines = []
        if max(sizes) > 0:
            lines.append(f"A positive gap means that fewer were seen than the grid has. {where}.")
        if min(sizes) < 0:
            lines.append("A negative gap is an excess. Recheck the grid, and look for pieces that were shown twice.")
        return tuple(lines) or ("The classes add up, but tabs and blanks do not. Look for a piece of another puzzle.",)

    def marked_picture(self, form: Literal["jpeg", "png"] = "jpeg") -> bytes:
        """One picture file that shows every picture, with each shape outlined, numbered and colored by class."""
        from edgecheck.scan.marking import marked_picture

        return marked_picture(self.pictures, form)

    def to_dict(self) -> dict[str, Any]:
        """What `edgecheck scan --json` prints."""
        expected = grid_counts(*self.grid).border if self.grid else None
        return {
            "pieces": self.pieces,
            **self.counts._asdict(),
            "border": self.border,
            "doubtful": self.doubtful,
            "grid": self.grid and list(self.grid),
            "expected_border": expected,
            "gap": None if expected is None else expected - self.border,
            "gaps": self.gaps and self.gaps.by_class,
            "agrees": self.agrees,
            "border_only": self.is_border_only,
            "checks": [asdict(check) | {"range": list(check.range)} for check in self.checks],
            "unaccounted": self.unaccounted,
            "scenarios": [
                {
                    "label": f"Scenario {number}",
                    "grid": list(gaps.grid),
                    "gaps": gaps.by_class,
                    "unaccounted": describe_one_short(gaps, self.counts),
                }
                for number, gaps in enumerate(self.scenarios, 1)
            ],
            "summary": self.summary,
            "advice": list(self.advice),
            "notes": list(self.notes),
            "skipped": list(self.skipped),
            "pictures": [picture.to_dict() for picture in self.pictures],
        }
