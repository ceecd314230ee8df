"""Sheets of strokes in layers: the one model behind SVG, DXF and PDF cut files."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

import numpy as np
import shapely

from jigsaw.arrange.layouts import Material
from jigsaw.arrange.placing import Moves, Placing, Size
from jigsaw.arrange.tour import rings_in_lanes, short_tour
from jigsaw.cut.order import in_cutting_order
from jigsaw.errors import JigsawError
from jigsaw.formats.job import Job, Writer
from jigsaw.formats.strokes import PUZZLE_LAYERS, Contents, LineFormat, Spell, Strokes, bounds_of, layer_of_cuts
from jigsaw.formats.workshop.engraving import inner_lines, note_engraving
from jigsaw.formats.workshop.files import numbered_files
from jigsaw.formats.workshop.layouts import check_layout, lay_out
from jigsaw.formats.workshop.marks import MARGIN, registration_marks
from jigsaw.formats.workshop.numerals import piece_numbers
from jigsaw.formats.workshop.offset import as_curves, grown
from jigsaw.geometry import ragged
from jigsaw.geometry.curves import Curves, snap
from jigsaw.geometry.outlines import Outlines
from jigsaw.geometry.vectors import length
from jigsaw.options import Output
from jigsaw.options.workshop import LAYERS, SCORED
from jigsaw.puzzle import OUTSIDE, Puzzle
from jigsaw.solid.tray import tray_plan

_WIDEST_USUAL_KERF = 0.3  # mm
_MOST_OVERLAP = 0.2  # mm between neighbors, past which they cannot be pressed together
_TRAY_PLAY = 0.15
"""In mm, between a snug puzzle and its frame, all round."""


@dataclass(frozen=True, eq=False)
class Sheet:
    size: Size
    layers: dict[str, Curves]  # a chain for each stroke; in cutting order, and none empty

    @staticmethod
    def of(size: Size, parts: list[tuple[str, Curves]], mirrored: bool = False) -> "Sheet":
        """From strokes in any order of layers. Mirroring is left to right."""
        layers = {}
        for name in LAYERS:
            if chosen := [curves for layer, curves in parts if layer == name and len(curves)]:
                curves = Curves.concatenate(chosen)
                cubics = curves.cubics * [-1, 1] + [size[0], 0] if mirrored else curves.cubics
                layers[name] = Curves(snap(cubics), curves.offsets)
        return Sheet(size, layers)

    def write(self, file: BinaryIO, kind: LineFormat, output: Output) -> None:
        contents = Contents(self.size, list(self.layers), bounds_of(Curves.concatenate(list(self.layers.values()))))
        kind.write(file, output, contents, self._strokes(kind.speller(output, self.size)))

    def _strokes(self, spell: Spell) -> Iterator[Strokes]:
        for name, curves in self.layers.items():
            texts, counts = spell(curves, np.arange(len(curves) + 1))
            yield Strokes(name, curves.starts, (curves.starts == curves.stops).all(axis=1), counts, texts)


def prepare_sheet_files(kind: LineFormat, job: Job, target: Path) -> Writer:
    check_layout(job)
    job.files.scratch(target)  # refuses now if the folder cannot be written

    def write(puzzle: Puzzle) -> None:
        sheets = cut_sheets(job, puzzle)
        files = numbered_files(job, target, len(sheets), 2 * kind.bytes_a_piece * len(puzzle))
        for file, sheet in zip(files, sheets, strict=True):
            sheet.write(file, kind, job.output)

    return write


def prepare_timing(job: Job) -> Writer:
    """Writes nothing, but measures the cut file that the options describe, even if it is streamed or not wanted."""
    check_layout(job)

    def measure(puzzle: Puzzle) -> None:
        cut_sheets(job, puzzle)

    return measure


def cut_sheets(job: Job, puzzle: Puzzle) -> list[Sheet]:
    """What the job's cut files hold. Their lengths go into the report."""
    return job.once(_cut_sheets, puzzle)


def _cut_sheets(job: Job, puzzle: Puzzle) -> list[Sheet]:
    output, scored, placings = job.output, scored_lines(job, puzzle), cut_placings(job, puzzle)
    sheets = [_sheet(job, puzzle, placing, scored) for placing in placings]
    _measure(job, sheets)
    if apart := any(placing.apart for placing in placings):
        _check_fit(job)
    sections = sum(len(ragged.distinct(placing.section)) for placing in placings)
    if (apart or sections > 1) and job.design.picture and not (output.print or output.marks):
        what = "pieces" if apart else "sections"
        job.note(f"The {what} are cut apart, so the whole picture will not match: --print lays it out as they lie.")
    if "grow" in job.asked and output.grow and not apart:
        job.note("A cut that two pieces share cannot be moved, so --grow needs --layout exploded or sheets.")
    if "numbers" in job.asked and output.numbers and not output.mirror:
        job.note("The numbers are engraved on the side that faces up: --mirror makes that the back.")
    if output.mirror and scored["engraving"]:
        job.note("With --mirror, inner lines and inscriptions are engraved on the back.")
    note_engraving(job, puzzle)
    return sheets


def cut_placings(job: Job, puzzle: Puzzle) -> list[Placing]:
    """Where everything lies, picture side up. The cut file and its print both follow this."""
    return job.once(_cut_placings, puzzle)


def _cut_placings(job: Job, puzzle: Puzzle) -> list[Placing]:
    output = job.output
    rim = MARGIN if output.marks or output.print else 0.0
    material = Material(output.sheet, output.spacing, MARGIN, rim, "for registration marks", max(_growth(job), 0))
    return lay_out(job, puzzle, material, _tray(job, puzzle) if output.tray else {}, framed=True)


def scored_lines(job: Job, puzzle: Puzzle) -> dict[str, dict[int, Curves]]:
    """The lines to score: by layer, in cutting order, and then by position in the puzzle.

    They lie as seen from the picture side, so with --mirror, words and numbers are flipped to read from the back.
    """
    output = job.output
    if output.mirror and puzzle.inscriptions:
        from jigsaw.cut.inscribe import for_the_back

        puzzle = for_the_back(puzzle)
    lines = inner_lines(puzzle) if job.engraves else {}
    numbers = piece_numbers(puzzle, job.design.cell, output.mirror, clear_of=lines) if output.numbers else []
    return {"numbers": dict(enumerate(numbers)), "engraving": lines}


def shared_cuts(puzzle: Puzzle) -> list[tuple[str, Curves]]:
    """Each cut once, chained into strokes. Beside a piece that is not here, a cut is part of the border."""
    absent = (puzzle.sides >= 0) & ~np.isin(puzzle.sides, puzzle.piece_id)
    if absent.any():
        puzzle = in_cutting_order(replace(puzzle, sides=np.where(absent, OUTSIDE, puzzle.sides)))
    layer, parts = layer_of_cuts(puzzle.sides), []
    for number, name in enumerate(PUZZLE_LAYERS):
        if len(cuts := puzzle.curves.take(np.flatnonzero(layer == number))):
            breaks = np.concatenate([[True], (cuts.starts[1:] != cuts.stops[:-1]).any(axis=1), [True]])
            parts.append((name, Curves(cuts.cubics, cuts.offsets[breaks])))
    return parts


def closed_outlines(pieces: Puzzle, growth: float, moves: Moves) -> list[tuple[str, Curves]]:
    """Each piece's own rings, grown and moved. Holes are in an earlier layer, so they are cut while it is held."""
    rings, piece_offsets = grown(pieces.ring_curves(), pieces.piece_offsets, growth)
    owner = np.repeat(ragged.owners(piece_offsets), rings.counts)
    rings = Curves(moves[owner[:, None]](rings.cubics), rings.offsets)
    outer = ragged.ranks(piece_offsets) == 0
    holes, borders = rings.take(np.flatnonzero(~outer)), rings.take(np.flatnonzero(outer))
    return [("voids", holes), ("border", rings_in_lanes(borders))]


def _sheet(job: Job, puzzle: Puzzle, placing: Placing, scored: dict[str, dict[int, Curves]]) -> Sheet:
    placing = replace(placing, moves=Moves(placing.moves.headings, snap(placing.moves.shifts)))
    parts = _cut_through(job, puzzle, placing)
    # Scoring comes first, so each of its layers is ordered to end where the next layer begins.
    finish = next(iter(Sheet.of(placing.size, parts).layers.values())).starts[0]
    for layer, lines in reversed(scored.items()):
        here = [(at, piece) for at, piece in enumerate(placing.pieces.tolist()) if piece in lines]
        if here:
            strokes = short_tour(
                Curves.concatenate([_moved(lines[piece], placing.moves[at]) for at, piece in here]), finish
            )
            parts.append((layer, strokes))
            finish = strokes.starts[0]
    for backing in (extra for extra in placing.extras if extra.kind == "backing"):
        from jigsaw.formats.workshop.trays import floor_lines
        from jigsaw.geometry.clip import clipped

        if len(floor := floor_lines(job, puzzle)) and len(floor := clipped(floor, [backing.area])[0]):
            parts.append(("engraving", short_tour(_moved(floor, backing.move), finish)))
    if job.output.marks or job.output.print:
        parts.append(("marks", registration_marks(placing.size)))
    return Sheet.of(placing.size, parts, job.output.mirror)


def _cut_through(job: Job, puzzle: Puzzle, placing: Placing) -> list[tuple[str, Curves]]:
    """The strokes of a sheet's pieces and trays, each with its layer."""
    parts = []
    if placing.apart:
        parts += closed_outlines(puzzle.select(placing.pieces), _growth(job), placing.moves)
    else:
        for pieces, move in placing.sections():
            section = puzzle if len(pieces) == len(puzzle) else puzzle.select(pieces)
            parts += [(layer, _moved(curves, move)) for layer, curves in shared_cuts(section)]
    for extra in placing.extras:
        rings = as_curves(Outlines.from_shapely(extra.area))
        # The outer ring is first, and is cut last. A frame around the puzzle is opened by the puzzle's own border.
        order = np.arange(1 if extra.around_pieces else len(rings))[::-1]
        parts.append((extra.kind, _moved(rings.take(order), extra.move)))
    return parts


def _growth(job: Job) -> float:
    """Return how far outlines that are cut apart move out. Only a kerf that the user stated is made up for."""
    output = job.output
    return ((job.design.recipe.kerf or 0) - (output.gap or 0)) / 2 if output.grow is None else output.grow


def _check_fit(job: Job) -> None:
    """Whether pieces that are cut apart will go together as the user expects."""
    grow, gap, kerf = job.output.grow, job.output.gap, job.design.recipe.kerf
    if grow is None:
        if kerf is None:
            job.note("This puzzle was made with no --kerf: for a snug fit, give half of the cutter's to --grow.")
        if gap:
            job.note(f"The outlines leave a gap of {gap:g} mm between pieces: --gap 0 makes them snug.")
    elif (overlap := round(2 * grow - (kerf or _WIDEST_USUAL_KERF), 6)) > _MOST_OVERLAP:
        cutter = f"a kerf of {kerf:g} mm" if kerf else "any usual kerf"
        fix = f"{kerf / 2:g} is snug" if kerf else "use half of the cutter's kerf, or state a wider one with --kerf"
        raise JigsawError(f"with --grow {grow:g} and {cutter}, the pieces would not go together: {fix}", "grow")
    elif kerf and overlap > 0:
        job.note(f"Neighbors overlap by {overlap:g} mm, which is a press fit: --grow {kerf / 2:g} is snug.")


def _tray(job: Job, puzzle: Puzzle) -> dict[str, shapely.Polygon]:
    """The frame, and the board that it is glued on."""
    openings, edge = tray_plan(puzzle, _TRAY_PLAY - _growth(job), job.output.tray_width)
    return {"tray": shapely.Polygon(edge.exterior, [opening.exterior for opening in openings]), "backing": edge}


def _moved(curves: Curves, move: Moves) -> Curves:
    return Curves(move(curves.cubics), curves.offsets)


def _measure(job: Job, sheets: list[Sheet]) -> None:
    cut = scored = travel = 0.0
    for sheet in sheets:
        lengths = {name: float(curves.lengths().sum()) for name, curves in sheet.layers.items()}
        cut += sum(total for name, total in lengths.items() if name not in SCORED)
        scored += sum(total for name, total in lengths.items() if name in SCORED)
        strokes = Curves.concatenate(list(sheet.layers.values()))
        travel += float(length(strokes.starts[1:] - strokes.stops[:-1]).sum())
    written = job.written
    written.cut_length_mm, written.travel_mm, written.double_cut_mm = round(cut, 2), round(travel, 2), 0.0
    written.score_length_mm = round(scored, 2) or None
    if job.output.feed:
        written.cut_time_s = round((cut + scored + travel) / job.output.feed, 1)
