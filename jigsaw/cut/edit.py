"""Changes to a finished puzzle. Each alters only the cuts that it must, keeps the pieces' ids, and is proven again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import shapely

from jigsaw.cut.carve.keep import carved_around, holders
from jigsaw.cut.carve.outline import sturdy_wall
from jigsaw.cut.carve.place import Site, place
from jigsaw.cut.carve.rims import Rims, rims_of
from jigsaw.cut.carve.stages import Carver
from jigsaw.cut.carve.stamps import Indivisible, Inlay, Stamper, Wish, placed_again, with_figures
from jigsaw.cut.changes import divided, emptied, inlaid, relocated, vacated
from jigsaw.cut.effort import BRIEF, FULL
from jigsaw.cut.inscribe import carried, first_broken, in_place_of, inscribed, lines_of
from jigsaw.cut.joints.spec import JointSpec
from jigsaw.cut.layout import GROWN, Layout, cuts_between
from jigsaw.cut.reopen import in_former_order, renumbered, reopened, with_former_ids
from jigsaw.cut.repair import repair
from jigsaw.cut.tilings.tiling import Tiling
from jigsaw.errors import JigsawError, Unmet
from jigsaw.figures.zones import Zone, entered
from jigsaw.geometry.ragged import Bools
from jigsaw.inputs.files import one_line
from jigsaw.options.shapes import Inscription, Placed
from jigsaw.puzzle import ORDINARY, WHIMSY, FigurePlace, Inscribed, Puzzle
from jigsaw.trace import fused, fused_at, without_cuts
from jigsaw.verify.classify import tab_directions
from jigsaw.verify.faults import Faults, Proven, find_faults, is_sound_as_cut_file, with_false_fits

_ATTEMPTS = 9
_CLOSELY = 0.01  # mm

_REASONS = {
    "walls": "a wall would be too thin, or a piece too small",
    "locks": "a piece would no longer be held",
    "shape": "the pieces there cannot be recut to fit",
    "fits": "a new joint would fit another, which --fits unique rules out",
}


@dataclass(eq=False)
class Editor:
    """Holds a puzzle and changes it. A change that fails raises JigsawError, and leaves the puzzle as it was."""

    puzzle: Puzzle
    joints: JointSpec
    tiling: Tiling
    font: object = None
    kept: Sequence[Zone] = ()  # which no cut may enter
    avoided: Sequence[Zone] = ()  # which no figure may touch
    notes: list[str] = field(default_factory=list)
    has_no_false_fits: bool = False  # if that is known of the first puzzle
    _known: Faults = field(init=False)  # the faults that an old puzzle came with, which no edit is blamed for
    faults: Faults = field(init=False)  # of `puzzle`, false fits aside

    def __post_init__(self) -> None:
        proven = Proven.nothing(self.puzzle)
        proven.distinct[:] = self.has_no_false_fits
        self.faults = self._known = self._faults_of(self.puzzle, proven)

    def redraw(self, one: int, other: int) -> None:
        """Give the joint between two pieces another shape."""
        self._draw_again(one, other, flipped=False)

    def flip(self, one: int, other: int) -> None:
        """Give the tab between two pieces to the other of them."""
        self._draw_again(one, other, flipped=True)

    def merge(self, one: int, other: int) -> None:
        """Make two pieces one, with the id of the first."""
        cuts = self._joint(self.puzzle, one, other, "merged away")
        merged = without_cuts(self.puzzle, cuts, one)
        merged = fused_at(merged, np.isin(merged.nodes @ [1, 1j], self.puzzle.nodes[self.puzzle.ends[cuts]] @ [1, 1j]))
        merged = in_former_order(merged, self.puzzle)
        self._accept(merged, self._proven_of(merged))

    def split(self, piece: int) -> None:
        """Make one piece two. The larger part keeps its id."""
        position = self._position(piece)
        if self.puzzle.role[position] == WHIMSY:
            raise JigsawError(f"piece {piece} is a whimsy: remove it first")
        for zone in self.kept:
            if holders([zone], self.puzzle)[position]:
                raise JigsawError(f"piece {piece} holds a zone of --keep ({zone.name}), which no cut may cross")
        self._recut(partial(divided, piece=piece), may_move=False)

    def add(self, figure: Placed) -> None:
        """Cut a whimsy into the puzzle."""
        inlay = self._placed(self._layout().base, figure, figure.name)
        self._recut(partial(inlaid, inlay=inlay), [inlay])

    def remove(self, piece: int) -> None:
        """Take a whimsy out, and fill its place with ordinary pieces."""
        whimsy = self._whimsy(piece)
        self._recut(partial(emptied, whimsy=whimsy, piece_width=self._piece_width), retired=whimsy.pieces)

    def move(self, piece: int, to: Placed) -> None:
        """Put a whimsy somewhere else. It keeps its ids, the words on it, and whatever `to` leaves as None."""
        whimsy = self._whimsy(piece)
        changed = {name: value for name in ("x", "y", "size", "angle") if (value := getattr(to, name)) is not None}
        wanted = replace(placed_again(self.puzzle, whimsy), **changed)
        try:
            inlay = replace(self._placed(vacated(self._layout().base, whimsy), wanted, str(piece)), name=whimsy.name)
        except Indivisible:
            problem = f"its {wanted.pieces} pieces have no room at {wanted.size:g} mm"
            raise JigsawError(f"{problem}: give it a larger size") from None
        own = np.flatnonzero(np.isin(self.puzzle.piece_id, whimsy.pieces))
        outline, old = shapely.union_all(self.puzzle.polygons(own, _CLOSELY)), self.puzzle.inscriptions
        words = [carried(each, whimsy, inlay.place()) if outline.covers(lines_of(each)) else each for each in old]
        change = partial(relocated, whimsy=whimsy, inlay=inlay, piece_width=self._piece_width)
        self._recut(change, [inlay], whimsy.pieces, inscriptions=tuple(words))
        ids = self.puzzle.piece_id.copy()
        ids[np.isin(ids, self.puzzle.figures[-1].pieces)] = whimsy.pieces
        # Other ids change none of the counts of faults.
        puzzle = renumbered(self.puzzle, ids)
        self.puzzle, self.faults = puzzle, replace(self.faults, proven=self._proven_of(puzzle))

    def inscribe(self, words: Inscription) -> None:
        """Add an inscription."""
        self.puzzle = inscribed(self.puzzle, [words], self.font, self.notes, [*self.kept, *self.avoided])

    def erase(self, number: int) -> None:
        """Take away the inscription at this position."""
        others = self.puzzle.inscriptions[:number] + self.puzzle.inscriptions[number + 1 :]
        self.puzzle = replace(self.puzzle, inscriptions=others)

    def reword(self, number: int, words: Inscription) -> None:
        """Replace the inscription at this position."""
        listed = list(self.puzzle.inscriptions)
        self.inscribe(in_place_of(listed[number], words, self.puzzle, self.font))
        listed[number] = self.puzzle.inscriptions[-1]
        self.puzzle = replace(self.puzzle, inscriptions=tuple(listed))

    @property
    def _piece_width(self) -> float:
        return self.joints.cell / self.tiling.tab_cell

    def _kept_pieces(self, base: Puzzle) -> Bools:
        """Return the pieces that carving must leave alone. If it left all alone, it could do nothing."""
        is_ordinary = base.role == ORDINARY
        is_kept = holders(self.kept, base) & is_ordinary
        return np.asarray(is_kept & (is_ordinary & ~is_kept).any())

    def _layout(self) -> Layout:
        return reopened(self.puzzle, self.joints, self.tiling.treatment)

    def _position(self, piece: int) -> int:
        ids = self.puzzle.piece_id
        if piece not in ids:
            raise JigsawError(
                f"there is no piece {piece}: ids run from {ids[0]} to {ids[-1]}, and --ids shows them on a preview"
            )
        return int(np.searchsorted(ids, piece))

    def _whimsy(self, piece: int) -> FigurePlace:
        """Return the whimsy that this piece is part of, if it can be taken out."""
        if self.puzzle.role[self._position(piece)] != WHIMSY:
            whimsies = ", ".join(
                f"{each.piece} ({each.name})" for each in self.puzzle.figures if each.piece is not None
            )
            raise JigsawError(
                f"piece {piece} is no whimsy: " + (f"choose from {whimsies}" if whimsies else "this puzzle has none")
            )
        whimsy = next(figure for figure in self.puzzle.figures if piece in figure.pieces)
        if self.puzzle.regions:
            from jigsaw.cut.regions.borders import regions_under

            is_own = np.isin(self.puzzle.piece_id, whimsy.pieces)
            around = self.puzzle.pieces_at(self.puzzle.cuts_of(is_own)) & ~is_own
            if len(set(regions_under(self.puzzle)[around].tolist())) > 1:
                problem = "it lies across a border of the map, which an edit cannot draw again"
                raise JigsawError(f"{problem}: cut the design again, with `jigsaw make` and its new --whimsy")
        return whimsy

    def _joint(self, puzzle: Puzzle, one: int, other: int, verb: str) -> Bools:
        """Return the cuts of `puzzle` that two ordinary pieces share."""
        positions = [self._position(one), self._position(other)]
        cuts = cuts_between(puzzle, one, other)
        if not cuts.any():
            neighbors, offsets = puzzle.neighbors()
            listed = ", ".join(map(str, neighbors[offsets[positions[0]] : offsets[positions[0] + 1]])) or "none"
            raise JigsawError(f"pieces {one} and {other} share no joint: the neighbors of {one} are {listed}")
        if (puzzle.role[positions] == WHIMSY).any():
            raise JigsawError(f"that joint belongs to a whimsy, so it cannot be {verb}: move or remove the whimsy")
        return cuts

    def _draw_again(self, one: int, other: int, flipped: bool) -> None:
        layout = self._layout()
        cuts = self._joint(layout.puzzle, one, other, "flipped" if flipped else "redrawn")
        curves, direction = layout.puzzle.curves.take(np.flatnonzero(cuts)), layout.direction.copy()
        # `tab_directions` names the piece that owns a tab, and a layout the piece that it points into.
        direction[cuts] = tab_directions(curves.flatten_within(self.joints.cell / 500)) * (1 if flipped else -1)
        if flipped and (layout.usual_treatment == GROWN or not direction[cuts].any()):
            raise JigsawError("that joint has no tab to flip: redraw it")
        # A border has stretches that are too short for a tab.
        cuts &= (direction != 0) | ~direction.any() | ~layout.pinned
        treatment = np.where(cuts, layout.usual_treatment, layout.treatment)
        layout = replace(layout, treatment=treatment, direction=direction).undrawn(cuts)
        # The randomness comes from the joint as it is now, so that each redraw gives another shape.
        stream = 1 + int(np.abs(curves.cubics * 1000).sum()) % 1_000_000
        joints = replace(self.joints, may_go_bare=False, variation=self.joints.variation or float(not flipped))
        try:
            finished = repair(layout, joints, None, FULL, stream, self._known, self._proven_of(layout.puzzle))
        except Unmet as unmet:
            reason = (
                "no tab there would lock"
                if unmet.guarantee == "locks"
                else "the joints around it leave no room for a tab"
            )
            raise JigsawError(f"{reason}: redraw or flip one of those first") from None
        if zone := self._newly_entered(finished.layout.puzzle):
            raise JigsawError(f"its tab would enter a zone of --keep ({zone.name})")
        drawn = finished.layout.puzzle
        if len(drawn.ends) == len(self.puzzle.ends):
            self.puzzle, self.faults = drawn, self._if_unique(drawn, finished.faults)
        else:
            whole = in_former_order(fused(drawn), self.puzzle)
            self._accept(whole, self._proven_of(whole))

    def _placed(self, base: Puzzle, figure: Placed, typed: str) -> Inlay:
        """Return the figure in its place. `typed` is what the user put before the @."""
        wall = sturdy_wall(self.joints)
        board = Rims(rims_of(base)[0], base.size, self.joints.cell, wall).material
        stamper = Stamper(base.size, self._piece_width, wall, self.font)
        kept = base.polygons(np.flatnonzero(self._kept_pieces(base)), _CLOSELY)
        words = [lines_of(each).convex_hull for each in self.puzzle.inscriptions]
        zones = {"keep": self.kept, "avoid": self.avoided}
        site = Site(board, self.joints.seed + len(base.figures), words, zones, shapely.union_all(kept))
        try:
            return place([Wish("whimsy", figure)], site, stamper, None, self.notes)[0]
        except Unmet as unmet:
            how = f"give it a place of its own or a smaller size, as in {one_line(typed, 60)}@X,Y,SIZE"
            raise JigsawError(f"{unmet.detail}: {how}") from None

    def _recut(
        self,
        change: Callable[..., Layout | None],
        inlays: Sequence[Inlay] = (),
        retired: Sequence[int] = (),
        may_move: bool = True,
        inscriptions: tuple[Inscribed, ...] | None = None,
    ) -> None:
        """Apply one of the functions of `changes`, which cuts in these `inlays` and frees the `retired` ids.

        If it `may_move` them, junctions near a fault give way too.
        """
        unmet, sides, before = Unmet("shape"), self.tiling.sides, self._layout()
        is_kept = self._kept_pieces(before.base)
        moving, effort = (sides, FULL) if may_move else (None, BRIEF)
        for attempt in range(_ATTEMPTS):
            layout = carved_around(before, is_kept, partial(change, carver=Carver(sides, self.joints, attempt)))
            if layout is None:
                continue
            try:
                proven = self._proven_of(layout.puzzle)
                finished = repair(layout, self.joints, moving, effort, attempt, self._known, proven)
                drawn = finished.layout.puzzle
                puzzle = in_former_order(with_former_ids(fused(drawn), self.puzzle, np.array(retired)), self.puzzle)
                puzzle = replace(with_figures(puzzle, inlays), inscriptions=inscriptions or puzzle.inscriptions)
                return self._accept(puzzle, finished.faults.proven.carried(drawn, puzzle))
            except Unmet as error:
                unmet = error
        raise JigsawError(unmet.detail or _REASONS[unmet.guarantee])

    def _proven_of(self, puzzle: Puzzle) -> Proven:
        return self.faults.proven.carried(self.puzzle, puzzle)

    def _faults_of(self, puzzle: Puzzle, proven: Proven) -> Faults:
        return find_faults(puzzle, self.joints.rules, fits=False, must_lock=self.joints.locks, proven=proven)

    def _if_unique(self, puzzle: Puzzle, faults: Faults) -> Faults:
        """Return the faults of `puzzle`. Raises Unmet if it was asked to have no false fit, and would get its first."""
        if self.joints.requires_unique and self.has_no_false_fits:
            faults = with_false_fits(faults, puzzle, self.joints.rules)
            if faults.false_fits:
                raise Unmet("fits", _REASONS["fits"])
        return faults

    def _accept(self, puzzle: Puzzle, proven: Proven) -> None:
        """Take `puzzle`, of which so much is `proven`, as the new state if its faults allow. Raises Unmet."""
        if zone := self._newly_entered(puzzle):
            raise Unmet("shape", f"a cut would enter a zone of --keep ({zone.name})")
        if (words := first_broken(puzzle)) and not first_broken(self.puzzle):
            raise JigsawError(f'a hole in it would break the inscription "{one_line(words.text, 40)}": move that first')
        faults = self._faults_of(puzzle, proven)
        if not faults.is_no_worse_than(self._known):
            guarantee = "locks" if len(faults.unheld_pieces) > len(self._known.unheld_pieces) else "walls"
            raise Unmet(guarantee, _REASONS[guarantee])
        if faults.sound and not is_sound_as_cut_file(puzzle, self.joints.rules):
            raise Unmet("locks", _REASONS["locks"])
        faults = self._if_unique(puzzle, faults)
        former_grid = self.puzzle.grid or self.puzzle.former_grid
        self.puzzle, self.faults = replace(puzzle, grid=None, former_grid=former_grid), faults

    def _newly_entered(self, puzzle: Puzzle) -> Zone | None:
        """Return a kept zone that a cut of `puzzle` enters, unless one did before this change."""
        before = entered(self.kept, self.puzzle)
        return next((zone for zone in entered(self.kept, puzzle) if zone not in before), None)
