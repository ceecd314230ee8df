"""Pieces that are cut from a 3D model, straight down."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from manifold3d import Manifold
from PIL import Image
from shapely.geometry.base import BaseGeometry

from jigsaw.errors import JigsawError
from jigsaw.geometry.curves import RESOLUTION
from jigsaw.geometry.polylines import as_linestrings
from jigsaw.geometry.ragged import Floats
from jigsaw.inputs.model import Model
from jigsaw.puzzle import Puzzle
from jigsaw.solid.booleans import prism

LEAST_THICKNESS = 1.2
"""In mm, at a joint: a thinner tab rides over its neighbor."""

_SOUNDINGS = np.linspace(0.25, 0.75, 13)  # shares of the way along a joint, which cover its tab
_CLEAR = 1.0  # mm past the model, at which a tool that cuts it begins
_CRUMB = 0.02  # of a piece's volume: a smaller part that a cut sets free is dropped
_SHADED_SIDE = 400  # pixels
_LIGHT = np.array([-1, -1, 1.4]) / 2  # from the top left
_CLAY = np.array([226, 214, 192])


@dataclass(frozen=True, eq=False)
class ModelOnBoard:
    """A model scaled evenly to fill a board."""

    model: Model
    size: tuple[float, float]

    @property
    def scale(self) -> float:
        return float((self.size / self.model.size[:2]).min())

    @property
    def height(self) -> float:
        return self.scale * float(self.model.size[2])

    def check_joints(self, puzzle: Puzzle) -> None:
        """Raises JigsawError, with the place, if the model is too thin where two pieces lock."""
        if not len(puzzle.joints):
            return
        flat = puzzle.curves.take(puzzle.joints).flatten_within(0.05)
        lines = as_linestrings(flat.points, flat.offsets)
        places = shapely.get_coordinates(shapely.line_interpolate_point(lines[:, None], _SOUNDINGS, normalized=True))
        soundings = self._thickness_at(places).reshape(len(lines), -1)
        # A pit, or the rounded edge of the model, may thin a little of a joint that still holds.
        thicknesses = np.quantile(soundings, 0.25, axis=1)
        if (least := thicknesses.min()) < LEAST_THICKNESS - RESOLUTION:
            joint = thicknesses.argmin()
            x, y = places.reshape(len(lines), -1, 2)[joint, np.abs(soundings[joint] - least).argmin()]
            problem = (
                f"--model: {self.model.name} is {max(least, 0):.2g} mm thick at the joint at {x:.0f},{y:.0f} mm "
                f"from its back left, and needs {LEAST_THICKNESS:g} to hold: give it a base"
            )
            larger = "x".join(str(math.ceil(side * LEAST_THICKNESS / max(least, RESOLUTION))) for side in self.size)
            raise JigsawError(problem + (f", or use --size {larger}" if least > LEAST_THICKNESS / 5 else ""), "model")

    def blocks(self, outlines: Any) -> Iterator[Manifold]:
        """Yield, for each polygon, a part of the model that holds all of it. It lies as `booleans` has it."""
        whole = self.model.solid.translate((0, -self.model.size[1], 0)).scale((self.scale,) * 3)
        return self._halved(whole, outlines)

    def piece(self, block: Manifold, outline: shapely.Polygon) -> Manifold:
        """Return the one body that lies within the outline. Raises JigsawError if it would fall apart."""
        solid = block ^ prism(outline, -_CLEAR, self.height + _CLEAR)
        main, *loose = sorted(solid.decompose(), key=lambda shell: -shell.volume()) or [solid]
        if main.is_empty() or (loose and loose[0].volume() > _CRUMB * main.volume()):
            x, y = outline.point_on_surface().coords[0]
            raise JigsawError(
                f"--model: the piece at {x:.0f},{y:.0f} mm from the back left would fall apart, since the cuts free "
                "an overhang: use fewer pieces, or another --seed",
                "model",
            )
        cavities = [shell for shell in loose if shell.volume() < 0]
        return Manifold.compose([main, *cavities]) if cavities else main

    def groove(self, block: Manifold, area: BaseGeometry, depth: float) -> Manifold:
        """Return the tool that cuts `depth` into the top of a block within an area, up hill and down."""
        return prism(area, depth, self.height + _CLEAR) - block.translate((0, 0, -depth))

    def shaded(self) -> Image.Image:
        """Return the model from above, as clay that is lit from the top left."""
        step = max(self.size) / _SHADED_SIDE
        x, y = np.meshgrid(*(np.arange(step / 2, max(side, 2 * step), step) for side in self.size))
        down, across = np.gradient(self._thickness_at(np.column_stack([x.ravel(), y.ravel()])).reshape(x.shape), step)
        normals = np.stack([-across, -down, np.ones(x.shape)], axis=2)
        light = (normals @ _LIGHT / np.linalg.norm(normals, axis=2)).clip(0, 1)
        return Image.fromarray((_CLAY * (0.45 + 0.67 * light[..., None])).astype(np.uint8))

    def _thickness_at(self, places: Floats) -> Floats:
        return self.scale * self.model.thickness_at(places / self.scale)

    def _halved(self, solid: Manifold, outlines: Any) -> Iterator[Manifold]:
        """Trimming for ever fewer pieces spares each of them a cut through the whole model."""
        around = shapely.box(*(shapely.total_bounds(outlines) + _CLEAR * np.array([-1, -1, 1, 1])))
        block = solid ^ prism(around, -_CLEAR, self.height + _CLEAR)
        block.num_tri()  # Manifold is lazy, and would trim again for each half
        if len(outlines) == 1:
            yield block
        else:
            for half in np.array_split(outlines, 2):
                yield from self._halved(block, half)
