"""Someone else's file, judged as `jigsaw check` judges it."""

from typing import Any

import jigsaw
from jigsaw.studio.order import MOST_PIECES
from jigsaw.studio.uploads import Upload
from jigsaw.verify.report import Report


def verdict(upload: Upload, limits: dict[str, Any]) -> dict[str, Any]:
    """The drawing is made from the geometry that was read, so nothing of the file's own markup is in it."""
    found = jigsaw.check(upload.path.read_bytes(), name=upload.name, **limits)
    report, drawing = found.to_dict(), None
    if found.report.pieces > MOST_PIECES:
        report["notes"].append(f"the studio draws up to {MOST_PIECES:,} pieces: for this one, use jigsaw check -o")
    elif isinstance(found.report, Report):
        drawing = found.marked_svg()
    return {"report": report, "drawing": drawing}
