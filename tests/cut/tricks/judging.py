"""What the tricks promise, measured with shapely on a written SVG."""

from functools import cached_property
from pathlib import Path

import judges
import numpy as np
import shapely

import jigsaw

EXAMPLES = Path(__file__).parents[3] / "examples"


class Cut:
    def __init__(self, folder, picture=None, **options):
        self.path = folder / f"cut{len(list(folder.iterdir()))}.svg"
        self.made = jigsaw.make(picture, outputs=self.path, **options)
        self.report = self.made.report

    @cached_property
    def pieces(self):
        """The regions of the SVG that are no void, and which of them are whimsies."""
        regions = judges.svg_regions(self.path)
        assert len(regions) == self.report.pieces + len(self.report.voids or ()), "cuts cross"
        inside = shapely.point_on_surface(self.made.to_shapely())
        return regions[shapely.STRtree(regions).query(inside, predicate="within")[1]]

    @cached_property
    def joints(self):
        return judges.joints(self.pieces)

    def share_of(self, points):
        segments = [np.stack([stroke[:-1], stroke[1:]], axis=1) for stroke in judges.svg_strokes(self.path)]
        cuts = shapely.STRtree(shapely.linestrings(np.concatenate(segments)))
        return len(set(cuts.query(shapely.points(points), predicate="dwithin", distance=1)[0])) / len(points)

    def assert_sound(self, locks=True):
        ordinary = np.ones(len(self.pieces), dtype=bool)
        ordinary[[whimsy["piece"] for whimsy in self.report.whimsies or ()]] = False
        assert not len(judges.weak(self.pieces, 0.98 * (self.report.min_wall_mm + self.report.kerf_mm)))
        areas = shapely.area(self.pieces[ordinary])
        assert areas.min() >= areas.mean() / 3
        if locks:
            held = [(a, b) for a, b, line in self.joints if not judges.slides_apart(line, self.report.kerf_mm)]
            assert np.bincount(np.ravel(held), minlength=len(ordinary))[ordinary].min() >= 2
            reached = {int(ordinary.argmax())}
            while more := {piece for pair in held if reached & set(pair) for piece in pair} - reached:
                reached |= more
            assert reached >= set(np.flatnonzero(ordinary))

    def false_fits(self):
        return judges.false_fits([line for _, _, line in self.joints], self.report.fit_tolerance_mm)
