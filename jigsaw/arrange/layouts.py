"""Where pieces and trays go: in their places, spread apart, in assembled sections, or packed on sheets."""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import dataclass, field, replace

import numpy as np
import shapely
from shapely import Polygon

from jigsaw.arrange.boxes import pack_boxes
from jigsaw.arrange.explode import explode
from jigsaw.arrange.nest import footprints, least_room, nest
from jigsaw.arrange.panels import panels, piece_bounds
from jigsaw.arrange.placing import HEADINGS, Extra, Moves, Placing, Size, as_size, fits
from jigsaw.arrange.seams import lying_flat, split
from jigsaw.errors import JigsawError
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.puzzle import Puzzle

MOST_SHEETS = 2_000
MOST_PANEL_SHEETS = 300  # the search for sections takes time with the square of their count

_CLEAR_OF_EDGE = 5.0  # mm that are left at the top left of a sheet that has room to spare
_TRAY_SLACK = 0.5  # mm, since a tray's rim does not follow a shaped outline to scale
_LEAST_SIDE = 10.0  # mm, of a puzzle worth suggesting
_AROUND_LOST_PIECES = 1.0  # mm


@dataclass(frozen=True)
class Material:
    """The material or the printer's bed, and what the machine needs around things. Lengths are mm."""

    sheet: Size | None
    spacing: float  # between things that are apart
    margin: float  # along the sheet's edges, if pieces are apart
    rim: float  # along its edges otherwise
    rim_purpose: str = ""  # completes "with 5 mm all round"
    growth: float = 0.0  # of each piece that is apart
    seam_gap: float = 0.0  # between the parts of a tray that is split
    centered: bool = False  # in the middle of the sheet, rather than at its top left
    tower: float = 0.0  # the depth of a strip along the top that pieces leave free for a prime tower

    @property
    def rim_in_words(self) -> str:
        """A clause to follow a size in a message, or "" if there is no rim."""
        return f", with {self.rim:g} mm all round {self.rim_purpose}" if self.rim else ""


@dataclass(frozen=True, eq=False)
class Arranger:
    """Lays one puzzle out. What the user should know about the result is added to `notes`."""

    puzzle: Puzzle
    cell: float
    partial: bool  # whether the puzzle is only some pieces of its board
    material: Material
    extras: dict[str, Polygon]  # by kind. A "tray" with an opening stays around an assembled puzzle if `framed`.
    framed: bool = False
    notes: list[str] = field(default_factory=list)

    def arrange(self, layout: str | None) -> list[Placing]:
        """One placing for each sheet. With no `layout`, the puzzle stays assembled if it fits the sheet."""
        material, whole = self.material, self._extent()
        if material.tower and self.extras:  # a tray has one color, so it may fill a plate of its own
            plain = replace(self, material=replace(material, tower=0))
            return replace(self, extras={}).arrange(layout) + plain._on_sheets(
                plain._extra_blocks(material.rim), material.rim
            )
        is_too_large = not self._fits(np.ptp(whole, axis=0))
        if layout is None and is_too_large:
            layout, needs = "sheets", np.ptp(whole, axis=0) + 2 * material.rim + (0, material.tower)
            self.notes.append(
                f"The puzzle needs {_spelled(needs)} mm in one piece{material.rim_in_words}, so its "
                f"pieces were packed on sheets: --layout panels keeps them assembled.{self._would_fit_whole()}"
            )
        if layout == "sheets":
            extras = self._extra_blocks(material.rim)
            return self._nested(extras) + self._on_sheets(extras, material.rim)
        if layout == "exploded":
            return self._on_sheets([self._exploded(), *self._extra_blocks(material.margin)], material.margin)
        if layout == "panels" and is_too_large:
            return self._on_sheets([*self._panels(), *self._extra_blocks(material.rim)], material.rim)
        everyone = np.arange(len(self.puzzle))
        frame = self.extras.get("tray") if self.framed else None
        if frame is not None and self._fits(_size_of(frame)):
            block = _block(_bounds(frame), everyone, Extra("tray", frame, Moves.by(np.zeros(2)), around_pieces=True))
            return self._on_sheets([block, *self._extra_blocks(material.rim, but="tray")], material.rim)
        return self._on_sheets([_block(whole, everyone), *self._extra_blocks(material.rim)], material.rim)

    def _room(self, margin: float) -> Floats:
        return np.subtract(self.material.sheet or (np.inf, np.inf), (2 * margin, 2 * margin + self.material.tower))

    def _fits(self, size: Floats) -> bool:
        return fits(size.round(3), self._room(self.material.rim))

    def _extent(self) -> Floats:
        if not self.partial:
            return np.array([(0, 0), self.puzzle.size])
        points = self.puzzle.flatten_cuts(0.005).points
        return np.array([points.min(axis=0) - _AROUND_LOST_PIECES, points.max(axis=0) + _AROUND_LOST_PIECES])

    def _extra_blocks(self, margin: float, but: str = "") -> list[Placing]:
        """A block for each extra, or for each of its parts if it is larger than the sheet."""
        blocks, room = [], self._room(margin)
        for kind, area in self.extras.items():
            if kind == but:
                continue
            parts = [area] if fits(_size_of(area).round(3), room) else split(area, room, self.material.seam_gap)
            if len(parts) > 1:
                self.notes.append(
                    f"The {kind} is larger than the sheet, so it is split into {len(parts)} parts that join with "
                    f"dovetails.{self._would_fit_whole() if kind == 'tray' else ''}"
                )
            for number, part in enumerate(parts, 1 if len(parts) > 1 else 0):
                turn = Moves(lying_flat(part) if number else HEADINGS[0], np.zeros(2))
                points = turn(shapely.get_coordinates(part))
                bounds = np.array([points.min(axis=0), points.max(axis=0)])
                blocks.append(_block(bounds, np.arange(0), Extra(kind, part, turn, number)))
        return blocks

    def _footprints(self) -> Floats:
        return footprints(self.puzzle, self.material.spacing / 2 + self.material.growth, self.cell)

    def _exploded(self) -> Placing:
        shifts, extent = explode(self._footprints())
        everyone = np.arange(len(self.puzzle))
        return Placing(as_size(extent), everyone, Moves.by(shifts), everyone, apart=True)

    def _panels(self) -> list[Placing]:
        low, high = piece_bounds(self.puzzle)
        room, largest = self._room(self.material.rim), np.sort(high - low, axis=1).max(axis=0)
        if not fits(largest, room):
            needs = [largest, *map(_size_of, self.extras.values())]
            raise self._too_small(
                "the largest piece", [size + 2 * self.material.rim for size in needs], self._or_smaller()
            )
        _check_count(math.ceil(self.puzzle.flatten().areas().sum() / room.prod()), MOST_PANEL_SHEETS)
        sections = panels(self.puzzle, room, self.material.spacing)
        return [_block(section.bounds, section.pieces) for section in sections]

    def _nested(self, extras: list[Placing]) -> list[Placing]:
        """Loose pieces, packed by their outlines. `extras` only have a say in the sheet that a refusal suggests."""
        sheet, margin, shapes = self.material.sheet, self.material.margin, self._footprints()
        assert sheet
        needed = least_room(shapes, self._room(margin), self.cell)
        if needed is not None:
            others = [np.add(block.size, 2 * self.material.rim) for block in extras]
            raise self._too_small("the largest piece", [needed + 2 * margin, *others], self._or_smaller())
        sheets, headings, shifts = nest(shapes, self._room(margin), self.cell)
        _check_count(int(sheets.max()) + 1)
        moves, placings = Moves(headings, shifts), []
        for pieces in np.split(np.argsort(sheets, kind="stable"), np.cumsum(np.bincount(sheets))[:-1]):
            placing, shift = Placing(sheet, pieces, moves[pieces], pieces, apart=True), np.full(2, margin)
            if self.material.centered:
                corners = np.concatenate([moves[piece](_bounds(shapes[piece])) for piece in pieces.tolist()])
                shift = (np.add(sheet, (0, self.material.tower)) - corners.min(axis=0) - corners.max(axis=0)) / 2
            placings.append(placing.moved(Moves.by(shift)))
        return placings

    def _on_sheets(self, blocks: list[Placing], margin: float) -> list[Placing]:
        """Side by side, each with its own margin, if one sheet has room. Else packed closely, and turned if need be."""
        if not blocks:
            return []
        room, spacing = self._room(margin), self.material.spacing
        rows = [_in_a_row(blocks, axis, spacing + 2 * margin) for axis in (0, 1)]
        if not self.material.sheet:
            row = min(rows, key=lambda row: max(row.size))
            return [replace(row.moved(Moves.by(np.full(2, margin))), size=as_size(np.add(row.size, 2 * margin)))]
        for row in rows:
            if (row.size <= room).all():
                return [self._positioned(row, margin)]
        for block in blocks:
            if not fits(block.size, room):
                raise self._refusal(block, [np.add(other.size, 2 * margin) for other in blocks])
        sizes = np.array([block.size for block in blocks])
        sheets: dict[int, list[Placing]] = defaultdict(list)
        extents: dict[int, Floats] = defaultdict(lambda: np.zeros(2))
        for block, size, spot in zip(blocks, sizes, pack_boxes(sizes, room, spacing), strict=True):
            corner = np.array([spot.left, spot.top])
            move = Moves(HEADINGS[1], corner + np.array([size[1], 0])) if spot.turned else Moves.by(corner)
            sheets[spot.sheet].append(block.moved(move))
            extents[spot.sheet] = np.maximum(extents[spot.sheet], corner + (size[::-1] if spot.turned else size))
            if spot.turned and len(block.pieces) == len(self.puzzle):
                self.notes.append("The puzzle was turned on its side to fit the sheet.")
        _check_count(len(sheets))
        return [self._positioned(Placing.together(sheets[n], as_size(extents[n])), margin) for n in sheets]

    def _positioned(self, block: Placing, margin: float) -> Placing:
        """On a whole sheet: centered, or near the top left, which leaves the largest offcut."""
        assert self.material.sheet
        half_spare = np.floor((self._room(margin) - block.size).clip(min=0) * 5) / 10
        shift = margin + (half_spare if self.material.centered else np.minimum(half_spare, _CLEAR_OF_EDGE))
        return replace(block.moved(Moves.by(np.add(shift, (0, self.material.tower)))), size=self.material.sheet)

    def _size_that_fits(self) -> str:
        """The --size, of the same proportions, at which the puzzle and its tray each fit a sheet, or else ""."""
        size, room = np.array(self.puzzle.size), self._room(self.material.rim)
        around = np.max([size, *(_size_of(area) + _TRAY_SLACK for area in self.extras.values())], axis=0) - size
        scale = max(((way - around) / size).min() for way in (room, room[::-1]))
        width, height = np.floor(10 * scale * size + 1e-6) / 10
        return "" if self.partial or min(width, height) < _LEAST_SIDE else f"--size {width:.10g}x{height:.10g}"

    def _or_smaller(self) -> str:
        smaller = self._size_that_fits()
        return f", or make the puzzle with {smaller}" if smaller else ""

    def _would_fit_whole(self) -> str:
        smaller = self._size_that_fits()
        return f" One made with {smaller} would fit whole." if smaller else ""

    def _refusal(self, block: Placing, needs: list[Floats]) -> JigsawError:
        """The error for a block that fits no sheet, with the other ways out."""
        if block.apart:
            return self._too_small("the exploded puzzle", needs, ", or --layout sheets")
        other = ", or --layout panels" if len(block.pieces) > 1 else ""
        what = "the assembled puzzle" if len(block.pieces) else f"the {block.extras[0].kind}"
        return self._too_small(what, needs, other + self._or_smaller())

    def _too_small(self, what: str, needs: list[Floats], other: str = "") -> JigsawError:
        sheet = self.material.sheet
        assert sheet
        strip = np.array([0, self.material.tower])
        usable = sheet - strip
        least = np.sort(np.array([usable, *needs]), axis=1).max(axis=0)
        works = _spelled((least if usable[0] < usable[1] else least[::-1]) + strip)
        purpose = self.material.rim_in_words
        purpose += f", and {self.material.tower:g} mm for a prime tower" if self.material.tower else ""
        return JigsawError(
            f"--sheet {sheet[0]:g}x{sheet[1]:g} is too small for {what}{purpose}: use --sheet {works}{other}",
            "sheet",
            works,
        )


def _block(bounds: Floats, pieces: Ints, *extras: Extra) -> Placing:
    """Things that stay as they lie to each other, moved to the top left of a block that just holds them."""
    still = Moves.by(np.zeros((len(pieces), 2)))
    section = np.repeat(pieces[:1], len(pieces))
    return Placing(as_size(bounds[1] - bounds[0]), pieces, still, section, False, extras).moved(Moves.by(-bounds[0]))


def _in_a_row(blocks: list[Placing], axis: int, spacing: float) -> Placing:
    sizes = np.array([block.size for block in blocks])
    ends = np.cumsum(sizes[:, axis] + spacing)
    extent = sizes.max(axis=0)
    extent[axis] = ends[-1] - spacing
    starts = np.append(0, ends[:-1])
    moved = [block.moved(Moves.by(start * HEADINGS[axis])) for block, start in zip(blocks, starts, strict=True)]
    return Placing.together(moved, as_size(extent))


def _check_count(sheets: int, most: int = MOST_SHEETS) -> None:
    if sheets > most:
        raise JigsawError(f"that takes {sheets:,} sheets, past the limit of {most:,}: use larger ones", "sheet")


def _bounds(area: Polygon) -> Floats:
    return np.reshape(area.bounds, (2, 2))


def _size_of(area: Polygon) -> Floats:
    return np.asarray(np.ptp(_bounds(area), axis=0))


def _spelled(size: Floats) -> str:
    return "x".join(str(math.ceil(side)) for side in as_size(size))
