"""The files of an order, written as its command would write them."""

import copy
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import jigsaw
from jigsaw.studio.order import Order, targets
from jigsaw.studio.tasks.shown import is_typed, shown

_MOST_NOTES = 12


def download(order: Order, kinds: str, folder: Path) -> tuple[Path, dict[str, Any]]:
    """One file in `folder`, which is a zip if the output is several, and what the user should know about it."""
    written = folder / "written"
    written.mkdir()
    paths = [written / name for option, name in targets(order, kinds) if option == "outputs"]
    others: dict[str, Any] = {option: written / name for option, name in targets(order, kinds) if option != "outputs"}
    if is_typed(order):
        picture = order.picture.path if order.picture else None
        report = jigsaw.make(picture, outputs=paths, **order.options, **others).report
    else:
        made = copy.copy(shown(order).made)
        made.design = replace(made.design, output=order.output)
        report = made.write(paths, **order.output_options, **others)
    remarks = {"notes": report.notes[-_MOST_NOTES:], "sheets": report.sheets, "cut_time_s": report.cut_time_s}
    files = sorted(path for path in written.rglob("*") if path.is_file())
    if len(files) == 1:
        return files[0], remarks
    bundle = folder / f"puzzle-{kinds.replace('+', '-')}.zip"
    with zipfile.ZipFile(bundle, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path in files:
            archive.write(path, path.relative_to(written))
    return bundle, remarks
