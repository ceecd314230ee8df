"""The names of a map's regions, on the pieces that were cut from them."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import shapely
from shapely import affinity

from edgecheck.words import plural
from jigsaw.cut.inscribe import inscribed
from jigsaw.cut.regions import MOST_WALL, NARROWEST
from jigsaw.cut.regions.borders import regions_under
from jigsaw.errors import JigsawError
from jigsaw.figures.inscription import inscription_lines
from jigsaw.inputs.islands import listed
from jigsaw.inputs.regions import Region
from jigsaw.options import Recipe
from jigsaw.options.shapes import Inscription
from jigsaw.puzzle import ORDINARY, Puzzle
from jigsaw.verify.rules import USUAL_KERF

_SIZE_MARGIN = 1.1  # borders are smoothed before they are measured
_LONGEST_ADVISED = 10_000  # mm
_LEAST_HEIGHT, _MOST_HEIGHT = 2.0, 0.1  # of the capitals of a name: in mm, and as a share of a usual piece's width
_HEIGHTS = 12  # that are tried between those
_ANGLES = (0.0, -30.0, 30.0, -60.0, 60.0, -90.0)
_TURNING_COST = 0.6  # a turned name must be taller than a level one by the inverse of this
_CLEAR = 0.8  # mm between a name and the cuts
_SPOTS = 15  # across a piece, at which a name is tried


def with_region_names(puzzle: Puzzle, regions: Any) -> Puzzle:
    """Return the puzzle with each ordinary piece labeled as the region that it lies on most, if `regions` are named."""
    if not (isinstance(regions, tuple) and regions and isinstance(regions[0], Region)):
        return puzzle
    under = np.where(puzzle.role == ORDINARY, regions_under(puzzle), -1).tolist()
    names = {piece: regions[at].name for piece, at in zip(puzzle.piece_id.tolist(), under, strict=True) if at >= 0}
    return replace(puzzle, labels=puzzle.labels | {piece: name for piece, name in names.items() if name})


def as_a_map(puzzle: Puzzle, regions: tuple[Any, ...], recipe: Recipe, notes: list[str]) -> Puzzle:
    """Return a new puzzle with its regions, their names, and those names engraved if the recipe asks for that."""
    shapes = tuple(each.shape if isinstance(each, Region) else each for each in regions)
    puzzle = with_region_names(replace(puzzle, regions=shapes), regions)
    present = set(puzzle.labels.values())
    lost = [each for each in regions if isinstance(each, Region) and each.name and each.name not in present]
    if lost and recipe.outline is None:
        notes.append(_note_on_lost(lost, puzzle.size, recipe))
    return _engraved(puzzle, recipe, notes) if recipe.engrave_names else puzzle


def _note_on_lost(lost: list[Region], size: tuple[float, float], recipe: Recipe) -> str:
    wall = MOST_WALL if recipe.min_wall is None else recipe.min_wall
    needed = NARROWEST * (wall + (USUAL_KERF if recipe.kerf is None else recipe.kerf))
    widths = 2 * shapely.length(shapely.maximum_inscribed_circle([each.shape for each in lost]))
    note = f"{plural(len(lost), 'region')} got no piece: {listed([each.name for each in lost])}."
    if not 0 < min(widths) < needed:
        return f"{note} Such a piece would be a runt beside the others, or have no room for tabs."
    larger = [10 * math.ceil(side * _SIZE_MARGIN * needed / min(widths) / 10) for side in size]
    if max(larger) > _LONGEST_ADVISED:
        return f"{note} A larger --size keeps more, but the smallest needs a board {max(larger) / 1000:.0f} m long."
    return f"{note} At --size {larger[0]}x{larger[1]}, every region is wide enough for one."


def _engraved(puzzle: Puzzle, recipe: Recipe, notes: list[str]) -> Puzzle:
    """Return the puzzle with each name on the one of its pieces where it can be largest."""
    lettering, best = recipe.lettering, dict[str, Inscription | None]()
    named = np.flatnonzero((puzzle.role == ORDINARY) & np.isin(puzzle.piece_id, list(puzzle.labels)))
    pieces = puzzle.polygons(named)
    areas = shapely.area(pieces)
    for at in np.argsort(-areas, kind="stable").tolist():
        name = puzzle.labels[int(puzzle.piece_id[named[at]])]
        try:
            best[name] = best.get(name) or _fitted(name, pieces[at].buffer(-_CLEAR), lettering, np.median(areas))
        except JigsawError as error:
            raise JigsawError(f"--engrave-names: {error}", "engrave_names") from None
    if not best:
        notes.append("--engrave-names has no effect: these regions have no names.")
    if cramped := [name for name, words in best.items() if not words]:
        notes.append(f"There is no room to engrave {listed(cramped)}: use a larger --size.")
    return inscribed(puzzle, filter(None, best.values()), lettering, notes)


def _fitted(name: str, room: Any, lettering: Any, usual_area: float) -> Inscription | None:
    """Return the name as large as it fits in `room`, in one row or two, level unless turning it gains much."""
    if room.is_empty:
        return None
    low, high = np.reshape(room.bounds, (2, 2))
    spots = np.stack(np.meshgrid(*np.linspace(low, high, _SPOTS).T), axis=-1).reshape(-1, 2).round(1)
    shapely.prepare(room)
    spots = spots[shapely.contains_xy(room, spots)]
    spots = spots[np.argsort(shapely.distance(room.centroid, shapely.points(spots)), kind="stable")]
    spaces = [at for at, letter in enumerate(name) if letter == " "]
    middle = min(spaces, key=lambda at: abs(2 * at - len(name)), default=None)
    texts = [name] if middle is None else [name, f"{name[:middle]}\n{name[middle + 1 :]}"]
    hulls = {text: inscription_lines(text, 1.0, lettering).convex_hull for text in texts}
    tallest = max(_MOST_HEIGHT * math.sqrt(usual_area), 2 * _LEAST_HEIGHT)
    heights = np.geomspace(tallest, _LEAST_HEIGHT, _HEIGHTS).round(1).tolist()
    ways = [(height, angle, text) for height in heights for angle in _ANGLES for text in texts]
    for height, angle, text in sorted(ways, key=lambda way: -way[0] * (_TURNING_COST if way[1] else 1)):
        hull = height * shapely.get_coordinates(affinity.rotate(hulls[text], angle, origin=(0, 0)))
        if len(spots) and (fits := shapely.contains(room, shapely.polygons(hull + spots[:, None]))).any():
            x, y = spots[fits.argmax()].tolist()
            return Inscription(text, x, y, height, angle)
    return None
