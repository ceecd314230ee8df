"""Something large, at true size, over pages that overlap."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import shapely
from reportlab.pdfgen.canvas import Canvas

from jigsaw.arrange.placing import Size
from jigsaw.errors import JigsawError
from jigsaw.formats import pdf
from jigsaw.formats.workshop.marks import segments
from jigsaw.geometry.ragged import Floats

MOST_PAGES = 500

# In mm.
MARGIN = 10.0
OVERLAP = 10.0

_FOOTER = 12.0
_TICK = 3.0


@dataclass(frozen=True, eq=False)
class PageGrid:
    page: Floats
    extent: Floats

    @staticmethod
    def of(extent: Size, page: Size) -> "PageGrid":
        """On upright pages, unless pages on their side take fewer."""
        best = min((PageGrid(np.array(way), np.array(extent)) for way in (page, page[::-1])), key=len)
        if len(best) > MOST_PAGES:
            raise JigsawError(
                f"that takes {len(best):,} pages, past the limit of {MOST_PAGES}: use a larger --page", "page"
            )
        return best

    def __len__(self) -> int:
        return math.prod(self.counts)

    @property
    def window(self) -> Floats:
        return np.asarray(self.page - 2 * MARGIN - [0, _FOOTER])

    @property
    def counts(self) -> list[int]:
        """Columns and rows."""
        return [max(math.ceil(count), 1) for count in (self.extent - OVERLAP) / (self.window - OVERLAP)]

    def draw(self, canvas: Canvas, title: str, content: Callable[[shapely.Polygon], None]) -> None:
        """`content` draws at least the part that it is given, in its own coordinates."""
        columns, rows = self.counts
        # Pages share the work evenly, so that the last is not a thin strip.
        step = (self.extent - OVERLAP) / self.counts
        shown = step + OVERLAP
        corner = MARGIN + (self.window - shown) / 2
        for row, column in np.ndindex(rows, columns):
            start = step * (column, row)
            with pdf.page(canvas, (self.page[0], self.page[1])):
                canvas.saveState()
                window = canvas.beginPath()
                window.rect(*corner, *shown)
                canvas.clipPath(window, stroke=0)
                canvas.translate(*(corner - start))
                content(shapely.box(*start, *(start + shown)))
                canvas.restoreState()
                _seams(canvas, corner, shown, [(column > 0, row > 0), (column < columns - 1, row < rows - 1)])
                text = f"{title}. Print at 100%."
                if len(self) > 1:
                    place = f"row {row + 1} of {rows}, column {column + 1} of {columns}"
                    text = f"{title}, {place}. Print at 100%. Trim the top and left at the ticks, and match ticks."
                _footer(canvas, self.page[1] - MARGIN, text)


def _seams(canvas: Canvas, corner: Floats, shown: Floats, continued: list[tuple[bool, bool]]) -> None:
    """Ticks in the margins, in line with the middle of each overlap."""
    starts, stops = [], []
    for end, axis in np.argwhere(continued):
        along, across = np.eye(2)[[axis, 1 - axis]]
        seam = corner + along * (shown - OVERLAP / 2 if end else OVERLAP / 2)
        starts += [seam, seam + across * shown]
        stops += [seam - across * _TICK, seam + across * (shown + _TICK)]
    if starts:
        pdf.draw_marks(canvas, segments(np.array(starts), np.array(stops)))


def _footer(canvas: Canvas, y: float, text: str) -> None:
    """A ruler of 100 mm above its line and 4 inches below, then the text."""
    y -= 5
    ticks = [(float(mm), -2.0 if mm % 10 == 0 else -1.4 if mm % 5 == 0 else -0.8) for mm in range(101)]
    ticks += [(quarter * 25.4 / 4, 0.8 if quarter % 4 else 2.0) for quarter in range(17)]
    starts = np.array([(0, 0), *((x, 0) for x, _ in ticks)]) + np.array([MARGIN, y])
    pdf.draw(canvas, segments(starts, np.array([(101.6, 0), *ticks]) + np.array([MARGIN, y])), "#000000", 0.12)
    canvas.saveState()
    canvas.scale(1, -1)
    canvas.setFont("Helvetica", 2.3)
    canvas.drawString(MARGIN + 103, 0.4 - y, "100 mm")
    canvas.drawString(MARGIN + 103, -2.1 - y, "4 in")
    canvas.drawString(MARGIN, -5 - y, text)
    canvas.restoreState()
