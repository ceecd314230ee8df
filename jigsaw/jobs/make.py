"""From options to a proven puzzle and its files."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, TypeAlias, Unpack

from jigsaw.cut.advice import check_tabs, refusal, unit_hints
from jigsaw.cut.layout import GROWN
from jigsaw.cut.plan import Plan
from jigsaw.design import Design
from jigsaw.design.artwork import with_artwork
from jigsaw.design.picture import Picture
from jigsaw.errors import Unmet
from jigsaw.jobs.board import Planned
from jigsaw.jobs.framing import Framed, frame
from jigsaw.jobs.result import Jigsaw
from jigsaw.jobs.run import Progress
from jigsaw.jobs.write import PathLike, Targets, as_paths, write
from jigsaw.options import Recipe, given_options, preset_names, read_options, specs
from jigsaw.options.shapes import Placed
from jigsaw.options.table import flag

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from numpy.typing import NDArray
    from PIL.Image import Image

    from jigsaw.options.typed import MakeOptions

PictureLike: TypeAlias = "PathLike | bytes | Image | NDArray[Any] | BinaryIO"


def make(
    picture: PictureLike | Jigsaw | None = None,
    *,
    outputs: PathLike | Iterable[PathLike] = (),
    protected: Iterable[PathLike] = (),
    executor: Executor | None = None,
    progress: Progress | None = None,
    **options: Unpack[MakeOptions],
) -> Jigsaw:
    """Make a puzzle, prove it sound and write `outputs`, all of them or none.

    Options are those of the command line, with underscores, as text or as Python values. In place of a picture, a
    `Jigsaw` or a saved puzzle's path is cut again, with these options over its own. No `protected` file is replaced
    or removed. Large grids are spread over `executor` if one is given. Raises JigsawError, which names the nearest
    settings that work.
    """
    given, earlier = given_options(options), _earlier(picture)
    recipe, output = read_options(given, _remembered(earlier, given) if earlier else None)
    source = earlier.picture if earlier else picture
    framed = frame(source, recipe if source is None else recipe.on_a_picture(), output.gap)
    framed = _with_places_of(earlier.design, framed, given) if earlier else framed
    inputs = _input_files(None if earlier else source, recipe)
    paths, kept = as_paths(outputs or ()), (*inputs, *as_paths(protected))
    targets = Targets(paths, output, frozenset(given), kept, executor, progress)
    presets = (*(earlier.design.presets if earlier else ()), *preset_names(given.get("preset", ())))
    design = Design(
        with_artwork(framed.plan),
        output.remembered(),
        framed.plan.rules,
        framed.plan.size,
        framed.plan.joints.cell,
        _picture(framed, source, earlier),
        tuple(dict.fromkeys(presets)),
    )
    unmet = Unmet("walls")
    for plan in framed.plan.attempts(targets.needs):
        design, notes = replace(design, rules=plan.rules), [*framed.notes, *_notes(plan, framed, given)]
        try:
            board, report = write(design, Planned(plan, framed.image), targets)
        except Unmet as error:
            unmet = error
        else:
            return Jigsaw(design, board, replace(report, notes=(*notes, *report.notes)), inputs, crop=framed.kept)
    raise refusal(framed.plan, unmet, framed.image, targets.needs)


def _earlier(source: object) -> Jigsaw | None:
    """Return the puzzle to cut again, if that is what stands in the picture's place."""
    if isinstance(source, str | os.PathLike) and os.fspath(source).lower().endswith((".json", ".json.bak")):
        from jigsaw.jobs.load import load

        return load(source)
    return source if isinstance(source, Jigsaw) else None


def _remembered(earlier: Jigsaw, given: Mapping[str, Any]) -> dict[str, Any]:
    options = earlier.design.options_for_another_cut(given)
    has_no_count = not {"pieces", "grid"} & (options.keys() | given.keys()) and "cut" not in options
    return options | {"pieces": len(earlier)} if has_no_count else options


def _with_places_of(earlier: Design, framed: Framed, given: Mapping[str, Any]) -> Framed:
    """Return the board with the earlier design's figures, words and zones carried to it, but for those `given` anew."""
    from jigsaw.design.resized import PLACED_OPTIONS, on_new_board
    from jigsaw.inputs.crop import WHOLE

    plan, notes = framed.plan, list(framed.notes)
    for name in PLACED_OPTIONS:
        if 0 < len(getattr(plan.recipe, name)) < (had := len(getattr(earlier.recipe, name))) and name in given:
            notes.append(f"{flag(name)} takes the place of all {had:,} that the saved puzzle had.")
    remembered = earlier.recipe.changed().keys() - given.keys()
    recipe = on_new_board(plan.recipe, remembered, earlier.size, plan.size, framed.kept or WHOLE)
    return replace(framed, plan=replace(plan, recipe=recipe), notes=notes)


def _picture(framed: Framed, source: object, earlier: Jigsaw | None) -> Picture | None:
    if framed.image is None:
        return None
    if earlier and (saved := earlier.design.picture):
        return saved if framed.image.size == saved.image.size else Picture(framed.image, file_size=saved.file_size)
    return Picture(framed.image, file_size=_file_size(source))


def _notes(plan: Plan, framed: Framed, given: Mapping[str, Any]) -> list[str]:
    """Return what there is to say of a plan before it is built. Raises JigsawError for tabs that cannot work."""
    recipe, notes = plan.recipe, _unused_options(framed, given)
    if plan.piece_count > 1 and plan.tiling.treatment != GROWN:
        check_tabs(recipe, plan.joints)
    notes += [hint.strip("()") for hint in unit_hints(plan)]
    if plan.joints.fits == "identical" and not plan.is_lattice:
        notes.append("Joints are identical only where the grid is left as it is, so shapes give this puzzle away too.")
    if recipe.pieces and plan.is_lattice and plan.piece_count != recipe.pieces:
        columns, rows = plan.grid
        notes.append(f"The grid nearest {recipe.pieces:,} pieces is {columns}x{rows}, which has {plan.piece_count:,}.")
    return notes


def _file_size(picture: object) -> int | None:
    if isinstance(picture, str | os.PathLike):
        return os.path.getsize(os.path.expanduser(picture))
    return len(picture) if isinstance(picture, bytes) else None


def _unused_options(framed: Framed, given: Mapping[str, Any]) -> list[str]:
    plan, recipe = framed.plan, framed.plan.recipe
    figures = (recipe.outline, *(placed.figure for _, placed in plan.figures))
    reasons = {
        "cell": recipe.size and "beside --size",
        "growth": plan.tiling.treatment != GROWN and "without --cut grown",
        "style": plan.tiling.treatment == GROWN and "with --cut grown",
        "variation": recipe.fits == "identical" and "with --fits identical",
        **dict.fromkeys(("neck", "head", "concavity"), not plan.joints.locks and "on joints that do not lock"),
        "font": not recipe.has_words and "without a text: figure or --inscribe",
        **dict.fromkeys(("face", "strokes"), not (recipe.inscribe or recipe.engrave_names) and "without --inscribe"),
        "engrave_names": not plan.tiling.board and "without a map for --cut",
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
