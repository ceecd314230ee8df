"""From options to a proven puzzle and its files."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, TypeAlias, Unpack

from jigsaw.cut.advice import check_tabs, unit_hints
from jigsaw.cut.layout import GROWN
from jigsaw.formats.job import PuzzleInfo
from jigsaw.formats.texture import Picture
from jigsaw.jobs.board import Planned
from jigsaw.jobs.framing import Framed, frame
from jigsaw.jobs.result import Jigsaw, PathLike, as_paths, remembered_options, stated_limits, write
from jigsaw.jobs.run import Progress
from jigsaw.options import Recipe, read_options, specs
from jigsaw.options.shapes import Placed, is_letters, is_text
from jigsaw.options.table import flag

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from numpy.typing import NDArray
    from PIL.Image import Image

    from jigsaw.options.typed import MakeOptions

PictureLike: TypeAlias = "PathLike | bytes | Image | NDArray[Any] | BinaryIO"


def make(
    picture: PictureLike | None = None,
    *,
    outputs: PathLike | Iterable[PathLike] = (),
    executor: Executor | None = None,
    progress: Progress | None = None,
    **options: Unpack[MakeOptions],
) -> Jigsaw:
    """Make a puzzle, prove it sound and write `outputs`, all of them or none.

    Options are those of the command line, with underscores, as text or as Python values. Large grids are
    spread over `executor` if one is given. Raises JigsawError, which names the nearest settings that work.
    """
    return make_beside((), picture, outputs, options, executor, progress)


def make_beside(
    protected: Iterable[Path],
    picture: PictureLike | None,
    outputs: PathLike | Iterable[PathLike],
    options: Mapping[str, Any],
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Jigsaw:
    """Do what `make` does, and neither replace nor remove any of the `protected` files."""
    recipe, output = read_options(options)
    framed = frame(picture, recipe, output.gap or 0.0)
    plan, image, notes = framed.plan, framed.image, list(framed.notes)
    notes += (
        _unused_options(framed, options)
        + (check_tabs(plan.recipe, plan.joints) if plan.piece_count > 1 and plan.tiling.treatment != GROWN else [])
        + [hint.strip("()") for hint in unit_hints(plan)]
    )
    if plan.joints.fits == "identical" and not plan.is_lattice:
        notes.append("Joints are identical only where the grid is left as it is, so shapes give this puzzle away too.")
    if recipe.pieces and plan.is_lattice and plan.piece_count != recipe.pieces:
        columns, rows = plan.grid
        notes.append(f"The grid nearest {recipe.pieces:,} pieces is {columns}x{rows}, which has {plan.piece_count:,}.")

    saved = _as_saved(replace(recipe, seed=plan.seed, size=plan.recipe.size, grid=plan.recipe.grid))
    saved |= {name: getattr(output, name) for name in remembered_options()}
    info = PuzzleInfo(
        plan.size,
        plan.piece_count,
        plan.joints.cell,
        plan.limits,
        plan.joints.grip,
        saved,
        Picture(image, file_size=_file_size(picture)) if image else None,
        stated_limits(saved),
    )
    inputs = _input_files(picture, recipe)
    board, report = write(
        Planned(plan, image),
        info,
        output,
        as_paths(outputs or ()),
        options,
        protected=[*inputs, *protected],
        executor=executor,
        progress=progress,
    )
    return Jigsaw(board, info, replace(report, notes=(*notes, *report.notes)), inputs, crop=framed.kept)


def _file_size(picture: object) -> int | None:
    if isinstance(picture, str | os.PathLike):
        return os.path.getsize(os.path.expanduser(picture))
    return len(picture) if isinstance(picture, bytes) else None


def _unused_options(framed: Framed, given: Mapping[str, Any]) -> list[str]:
    plan, recipe = framed.plan, framed.plan.recipe
    figures = (recipe.outline, *(placed.figure for _, placed in plan.figures))
    has_words = recipe.inscribe or any(is_text(figure) or is_letters(figure) for figure in figures)
    reasons = {
        "cell": recipe.size and "beside --size",
        "growth": plan.tiling.treatment != GROWN and "without --cut grown",
        "style": plan.tiling.treatment == GROWN and "with --cut grown",
        "variation": recipe.fits == "identical" and "with --fits identical",
        **dict.fromkeys(("neck", "head", "concavity"), not plan.joints.locks and "on joints that do not lock"),
        "font": not has_words and "without a text: figure or --inscribe",
        "theme": not recipe.whimsies and "without --whimsies N",
        "avoid": len(figures) == 1 and "without whimsies or voids: --keep keeps cuts off a zone",
        "focus": framed.is_cut_out and "where the outline follows the picture",
        "turn_to_fit": not (framed.image and (recipe.size or recipe.grid)) and "without a picture and --size or --grid",
        "whimsy_size": len(figures) == 1 and "without --whimsy or --void",
    }
    return [f"{flag(name)} has no effect {why}." for name, why in reasons.items() if why and _is_set(given.get(name))]


def _is_set(value: Any) -> bool:
    # A numpy array has no truth value.
    return len(value) > 0 if getattr(value, "ndim", 0) else bool(value)


def _input_files(picture: object, recipe: Recipe) -> list[Path]:
    values = [getattr(recipe, name) for name, spec in specs(Recipe).items() if spec.takes_path]
    named = [
        picture,
        *(item for value in values for item in (value if isinstance(value, tuple) else [value])),
    ]
    named += [Placed.of(item).figure for item in (*recipe.whimsy, *recipe.void)]
    paths = [os.path.expanduser(item) for item in named if isinstance(item, str | os.PathLike)]
    return [Path(path) for path in paths if os.path.isfile(path)]


def _as_saved(recipe: Recipe) -> dict[str, Any]:
    saved = {name: _plain(getattr(recipe, name)) for name in specs(Recipe) if name != "inscribe"}
    return saved | {"inscribe": list(map(str, recipe.inscribe))}


def _plain(value: Any) -> Any:
    """An option as JSON. A file keeps only its own name, since the folders above it are private."""
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    if isinstance(value, str):
        return value if is_text(value) or is_letters(value) else os.path.basename(value)
    return value if isinstance(value, int | float | None) else str(getattr(value, "name", type(value).__name__))
