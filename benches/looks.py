"""How many pieces are ugly, on 200 pieces of 390x260 mm for a laser. It measures polygons, with shapely alone."""

from pathlib import Path
from typing import Any

import numpy as np
import shapely

import jigsaw
from jigsaw.cut.tilings import TILINGS

_PHOTO = Path(__file__).resolve().parent.parent / "examples" / "harbor.jpg"
_BOARD: dict[str, Any] = {"pieces": 200, "size": "390x260", "preset": "laser"}
_VARIANTS: dict[str, dict[str, Any]] = {
    "plain": {},
    "six whimsies": {"whimsies": 6},
    "color lines": {"picture": _PHOTO, "color_line": True},
}
_STEP, _BACK = 0.1, 1.5  # mm
_POINTED = 55  # degrees
_SMALL_HEAD = 0.17  # of a piece's width


def run(quick: bool, folder: Path) -> list[dict[str, object]]:
    rows: list[dict[str, object]] = []
    for cut in TILINGS[:1] if quick else TILINGS:
        for variant, options in list(_VARIANTS.items())[: 1 if quick else None]:
            boards = [jigsaw.make(cut=cut, seed=seed, **_BOARD, **options) for seed in range(1 if quick else 2)]
            pieces = np.concatenate([made.to_shapely()[made.puzzle.role == 0] for made in boards])
            small, large = np.quantile(shapely.area(pieces), [0.05, 0.95])
            heads = np.concatenate([head_widths(made) for made in boards]) / np.sqrt(np.median(shapely.area(pieces)))
            rows.append(
                {
                    "cut": cut,
                    "with": variant,
                    "pointed pieces": f"{np.mean([sharpest_point(piece) < _POINTED for piece in pieces]):.1%}",
                    "small heads": f"{np.mean(heads < _SMALL_HEAD):.1%}" if len(heads) else None,
                    "large over small": float(large / small),
                }
            )
    return rows


def sharpest_point(piece: shapely.Polygon) -> float:
    """Return the least angle in degrees at a convex point, between the points 1.5 mm back along the outline."""
    ring = shapely.orient_polygons(piece).exterior.segmentize(_STEP)
    points, walked = _walk(ring)
    before, after = (np.interp(walked + way, walked, points, period=walked[-1]) for way in (-_BACK, _BACK))
    return float(np.degrees(np.angle((before - points) / (after - points)) % (2 * np.pi)).min())


def head_widths(made: jigsaw.Jigsaw) -> list[float]:
    """Return the width in mm of each tab's head: how far its cut runs on between two turns back along its side."""
    puzzle, widths = made.puzzle, []
    tabs = [cut for cut in puzzle.joints if puzzle.styles[puzzle.edge_style[cut]] == "classic"]
    lines = puzzle.curves.take(np.array(tabs, dtype=np.int64)).flatten_within(0.01) if tabs else None
    for line in np.split(lines.points, lines.offsets[1:-1]) if lines else []:
        points = line @ [1, 1j]
        along = ((points - points[0]) / (points[-1] - points[0])).real * abs(points[-1] - points[0])
        turns = np.flatnonzero(np.diff(np.sign(np.diff(along)))) + 1
        if len(turns) == 4:
            widths.append(float(abs(points[turns[2]] - points[turns[1]])))
    return widths


def _walk(line: shapely.LineString) -> tuple[Any, Any]:
    points = shapely.get_coordinates(line) @ [1, 1j]
    return points, np.append(0, np.cumsum(np.abs(np.diff(points))))
