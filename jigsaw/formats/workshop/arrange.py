"""Where pieces and trays go: in their places, spread apart, or packed on sheets."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from jigsaw.errors import JigsawError
from jigsaw.formats.job import Job
from jigsaw.formats.strokes import Size
from jigsaw.formats.workshop.explode import explode
from jigsaw.formats.workshop.nest import HEADINGS, footprints, least_room, nest
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.geometry.vectors import turned
from jigsaw.puzzle import Puzzle

MOST_APART = 50_000
"""Pieces that are exploded or on sheets."""

MOST_SHEETS = 2_000

_CLEAR_OF_EDGE = 5.0
_TRAY_SLACK = 0.5  # its rim does not follow a shaped outline to scale
_LEAST_SIDE = 10.0  # of a puzzle worth suggesting


@dataclass(frozen=True, eq=False)
class Moves:
    """Rigid moves: a turn about the board's origin that takes +x to the heading, then a shift."""

    headings: Floats
    shifts: Floats

    @staticmethod
    def by(shifts: Floats) -> "Moves":
        """With no turn."""
        return Moves(np.broadcast_to(HEADINGS[0], shifts.shape), shifts)

    def __getitem__(self, which: int | Ints) -> "Moves":
        return Moves(self.headings[which], self.shifts[which])

    def __call__(self, points: Floats) -> Floats:
        return turned(points, self.headings) + self.shifts


@dataclass(frozen=True, eq=False)
class Placing:
    """What lies on one sheet."""

    size: Size
    pieces: Ints  # positions in the puzzle
    moves: Moves  # one for each
    apart: bool = False
    extras: dict[str, Moves] = field(default_factory=dict)  # by name


@dataclass(frozen=True)
class Room:
    """What a machine needs around things, in mm."""

    margin: float  # around pieces that are apart
    rim: float  # around an assembled puzzle, or a tray
    growth: float = 0.0  # of each piece that is apart
    marked: bool = False  # whether the rim is there for registration marks


def check_layout(job: Job) -> None:
    """Refuse what can be refused before the pieces exist."""
    output, info = job.output, job.info
    if output.layout == "sheets" and not output.sheet:
        raise JigsawError("--layout sheets needs the size of the material or bed, such as --sheet 300x200", "sheet")
    if output.tray and info.partial:
        raise JigsawError("a tray is made for the whole puzzle: leave out --piece or --tray", "tray")
    too_large = output.sheet and not info.partial and _turn_to_fit(np.array(info.size), output.sheet) is None
    if info.piece_count > MOST_APART and (output.layout != "assembled" if too_large else _asks_apart(job)):
        raise JigsawError(f"at most {MOST_APART:,} pieces are laid out apart: use fewer, or --layout assembled")
    if info.options.get("style") == ["none"] and not (output.tray or info.partial):
        job.note("These pieces do not lock together: --tray adds a tray to hold them.")


def arrange(job: Job, puzzle: Puzzle, room: Room, extras: dict[str, Floats], frame: Floats | None) -> list[Placing]:
    """`extras` gives the bounds (low, high) of other things to make. `frame` is those of one around the puzzle,
    named "tray", which stays there unless the pieces are apart."""
    output, sheet = job.output, job.output.sheet
    layout, everyone = output.layout, np.arange(len(puzzle))
    if not _asks_apart(job):
        bounds = frame if frame is not None else _extent(job, puzzle)
        block = _block(bounds, room.rim, everyone, ["tray"] * (frame is not None))
        blocks = {"the assembled puzzle": block} | _extra_blocks(extras, room.rim)
        if layout == "assembled" or not sheet or _turn_to_fit(np.array(block.size), sheet) is not None:
            return _finished(job, _on_sheets(job, blocks, []))
        smaller = _size_that_fits(job, blocks, sheet)
        marks = f", with {room.rim:g} mm all round for registration marks" * room.marked
        job.note(
            f"The puzzle needs {_spelled(block.size)} mm in one piece{marks}, so its pieces were packed on sheets."
            + f" One made with {smaller} would fit whole." * bool(smaller)
        )
        layout = "sheets"

    extras = ({} if frame is None else {"tray": frame}) | extras
    blocks = _extra_blocks(extras, room.rim if sheet else room.margin)
    shapes = footprints(puzzle, output.spacing / 2 + room.growth, job.info.cell)
    if layout == "sheets":
        assert sheet
        return _finished(job, _on_sheets(job, blocks, _packed(job, shapes, sheet, room.margin, blocks)))
    shifts, extent = explode(shapes)
    moves = Moves.by(shifts + room.margin)
    block = Placing(_as_size(extent + 2 * room.margin), everyone, moves, apart=True)
    return _finished(job, _on_sheets(job, {"the exploded puzzle": block} | blocks, []))


def _asks_apart(job: Job) -> bool:
    return job.output.layout in ("exploded", "sheets")


def _extent(job: Job, puzzle: Puzzle) -> Floats:
    if not job.info.partial:
        return np.array([(0, 0), puzzle.size])
    points = puzzle.flatten_cuts(0.005).points
    return np.array([points.min(axis=0) - 1, points.max(axis=0) + 1])


def _block(bounds: Floats, margin: float, pieces: Ints, extras: list[str]) -> Placing:
    """Things that stay as they lie, on a sheet that just holds them."""
    move = Moves.by(margin - bounds[0])
    moves = Moves.by(np.tile(move.shifts, (len(pieces), 1)))
    return Placing(_as_size(bounds[1] - bounds[0] + 2 * margin), pieces, moves, False, dict.fromkeys(extras, move))


def _extra_blocks(extras: dict[str, Floats], margin: float) -> dict[str, Placing]:
    return {f"the {name}": _block(bounds, margin, np.arange(0), [name]) for name, bounds in extras.items()}


def _packed(job: Job, shapes: Floats, sheet: Size, margin: float, blocks: dict[str, Placing]) -> list[Placing]:
    usable = np.subtract(sheet, 2 * margin)
    needed = least_room(shapes, usable, job.info.cell)
    if needed is not None:
        raise _too_small("the largest piece", sheet, [needed + 2 * margin, *(b.size for b in blocks.values())])
    sheets, headings, shifts = nest(shapes, usable, job.info.cell)
    if sheets.max() >= MOST_SHEETS:
        raise JigsawError(f"that takes {sheets.max() + 1:,} sheets, past the limit of {MOST_SHEETS:,}: use larger ones")
    moves = Moves(headings, shifts + margin)
    groups = np.split(np.argsort(sheets, kind="stable"), np.cumsum(np.bincount(sheets))[:-1])
    return [Placing(sheet, pieces, moves[pieces], apart=True) for pieces in groups]


def _on_sheets(job: Job, blocks: dict[str, Placing], earlier: list[Placing]) -> list[Placing]:
    """Side by side on one sheet if there is room, else each on its own, turned if need be."""
    sheet, spacing = job.output.sheet, job.output.spacing
    if not blocks:
        return earlier
    rows = [_in_a_row(list(blocks.values()), axis, spacing) for axis in (0, 1)]
    if not sheet:
        return [min(rows, key=lambda row: max(row.size))]
    for row in rows:
        if _turn_to_fit(np.array(row.size), sheet) == 0:
            return [*earlier, _on_sheet(row, 0, sheet)]
    placings = list(earlier)
    for name, block in blocks.items():
        turns = _turn_to_fit(np.array(block.size), sheet)
        if turns is None:
            other = ", or --layout sheets" if len(block.pieces) > 1 and not job.output.tray else ""
            if smaller := _size_that_fits(job, blocks, sheet):
                other += f", or make the puzzle with {smaller}"
            raise _too_small(name, sheet, [block.size for block in blocks.values()], other)
        if turns and len(block.pieces):
            job.note("The puzzle was turned on its side to fit the sheet.")
        placings.append(_on_sheet(block, turns, sheet))
    return placings


def _on_sheet(block: Placing, turns: int, sheet: Size) -> Placing:
    """Near the top left, which leaves the largest offcut, but clear of the edge if there is room."""
    spare = np.subtract(sheet, block.size[::-1] if turns else block.size)
    shift = np.minimum(np.floor(spare * 5) / 10, _CLEAR_OF_EDGE) + np.array([turns * block.size[1], 0])
    return _moved(block, Moves(HEADINGS[turns], shift), sheet)


def _in_a_row(blocks: list[Placing], axis: int, spacing: float) -> Placing:
    """Only the first may hold pieces."""
    sizes = np.array([block.size for block in blocks])
    ends = np.cumsum(sizes[:, axis] + spacing)
    extent, extras = sizes.max(axis=0), dict(blocks[0].extras)
    extent[axis] = ends[-1] - spacing
    for block, start in zip(blocks[1:], ends, strict=False):
        extras |= _moved(block, Moves.by(start * HEADINGS[axis]), block.size).extras
    return replace(blocks[0], size=_as_size(extent), extras=extras)


def _moved(block: Placing, move: Moves, size: Size) -> Placing:
    def then(first: Moves) -> Moves:
        return Moves(turned(first.headings, move.headings), move(first.shifts))

    extras = {name: then(first) for name, first in block.extras.items()}
    return replace(block, size=size, moves=then(block.moves), extras=extras)


def _finished(job: Job, placings: list[Placing]) -> list[Placing]:
    if job.output.sheet:
        job.facts["sheets"] = max(len(placings), job.facts.get("sheets", 0))
    return placings


def _turn_to_fit(size: Floats, sheet: Size) -> int | None:
    """The quarter turns that let it fit."""
    return next((turns for turns, sides in enumerate((size, size[::-1])) if (sides <= sheet).all()), None)


def _size_that_fits(job: Job, blocks: dict[str, Placing], sheet: Size) -> str:
    """The --size, of the same proportions, at which each block fits a sheet. Empty if that cannot be told."""
    if job.info.partial or any(block.apart for block in blocks.values()):
        return ""
    size = np.array(job.info.size)
    around = np.max([block.size for block in blocks.values()], axis=0) - size + _TRAY_SLACK * job.output.tray
    scale = max(((room - around) / size).min() for room in (np.array(sheet), np.array(sheet[::-1])))
    width, height = np.floor(10 * scale * size + 1e-6) / 10
    return f"--size {width:.10g}x{height:.10g}" if min(width, height) >= _LEAST_SIDE else ""


def _too_small(what: str, sheet: Size, needs: list[Floats | Size], other: str = "") -> JigsawError:
    least = np.sort(np.array([sheet, *needs]), axis=1).max(axis=0)
    works = _spelled(_as_size(least if sheet[0] < sheet[1] else least[::-1]))
    return JigsawError(
        f"--sheet {sheet[0]:g}x{sheet[1]:g} is too small for {what}: use --sheet {works}{other}", "sheet"
    )


def _spelled(size: Size) -> str:
    return "x".join(str(math.ceil(side)) for side in size)


def _as_size(extent: Floats) -> Size:
    width, height = extent.round(3).tolist()
    return width, height
