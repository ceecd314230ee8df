"""A file for each format, and one table that says which it is and what options it follows."""

import importlib
from dataclasses import dataclass
from pathlib import Path

from jigsaw.errors import JigsawError
from jigsaw.formats.job import Job, Writer
from jigsaw.formats.unused_options import note_unused_options
from jigsaw.options import Output, specs
from jigsaw.options.table import flag


@dataclass(frozen=True)
class Format:
    """A module is imported only when its format is asked for, so what must be known of all formats stands here."""

    module: str  # has `prepare(job, target) -> Writer`, which refuses what cannot work before any slow step
    follows: tuple[str, ...] = ()  # the output options that change what it writes
    needs: str | None = None  # "kerf" or "gap", if it is made of a material that leaves one between the pieces


_LAID_OUT = ("layout", "sheet", "spacing", "tray")
_SCORED = ("numbers", "engrave")
_CUT = (*_LAID_OUT, *_SCORED, "mirror", "grow", "marks", "stroke_width", "stroke_color", "feed")
_SOLID = ("thickness", "bevel", "bevel_segments", "tolerance")
_SCENE = (*_SOLID, "layout", "scatter", "points")
_PRINTED_PIECE = (*_SOLID, *_SCORED, "tray", "relief", "stepped")
_PLATE = (*_PRINTED_PIECE, *_LAID_OUT, "bed_margin")
_SPRITE = ("sprite_width", "sprite_bleed", "sprite_bevel", "engrave")
_PAGE = ("page", "print_bleed")

PICTURES = (".png", ".jpg", ".jpeg")

FORMATS = {
    ".svg": Format("svg", _CUT, "kerf"),
    ".dxf": Format("dxf", (*_CUT, "tolerance"), "kerf"),
    ".pdf": Format("pdf", _CUT, "kerf"),
    **dict.fromkeys(PICTURES, Format("png", ("ids", "preview_size", "colors"))),
    ".glb": Format("glb", (*_SCENE, "part_size", "compact", "colliders")),
    ".obj": Format("obj", _SCENE),
    ".stl": Format("stl", _PLATE, "gap"),
    ".3mf": Format("threemf", (*_PLATE, "colors"), "gap"),
    ".html": Format("playable.page", ("title",)),
    ".json": Format("saved.write", (*_SOLID, "points")),  # it remembers every option for a later export
}

NAMED_BY_OPTION = {
    "sprites": Format("sprites", _SPRITE),
    "atlas": Format("atlas", (*_SPRITE, "atlas_page")),
    "paper": Format("workshop.paper", (*_PAGE, *_SCORED, "mirror")),
    "print": Format("workshop.matching_print", (*_PAGE, *_LAID_OUT, "grow", "marks")),
    "card": Format("card", ("title", "page", "colors")),
    "stl_pieces": Format("workshop.piece_files", _PRINTED_PIECE, "gap"),
}
"""Outputs whose target is the value of an option, rather than of -o."""


FILE_NAMES = {suffix[1:]: f"puzzle{suffix}" for suffix in FORMATS} | {
    name: name + Path(specs(Output)[name].metavar).suffix for name in NAMED_BY_OPTION
}
"""What each output is called where the user names no file."""

_BY_NAME = FORMATS | {flag(name): kind for name, kind in NAMED_BY_OPTION.items()}


def needs_of(targets: list[Path], output: Output) -> set[str]:
    """Return those of "kerf" and "gap" that a puzzle must have room for, to be written to these targets."""
    return {need for name, _ in _wanted(targets, output) if (need := _BY_NAME[name].needs)}


def prepare_all(job: Job, targets: list[Path]) -> list[Writer]:
    """A writer for each output."""
    wanted = _wanted(targets, job.output)
    names = list(dict.fromkeys(name for name, _ in wanted))
    note_unused_options(job, {name: kind.follows for name, kind in _BY_NAME.items()}, names)
    modules, writers = {name: kind.module for name, kind in _BY_NAME.items()}, []
    if job.design.recipe.model:
        from jigsaw.formats.workshop.models import prepare_check

        modules |= dict.fromkeys((".glb", ".obj"), "model_scene")
        writers.append(prepare_check(job))
    writers += [importlib.import_module(f"{__name__}.{modules[name]}").prepare(job, target) for name, target in wanted]
    if job.output.feed and ("feed" in job.asked or "kerf" in needs_of(targets, job.output)):
        from jigsaw.formats.workshop.sheets import prepare_timing

        writers.append(prepare_timing(job))
    return writers


def _wanted(targets: list[Path], output: Output) -> list[tuple[str, Path]]:
    """Return each output's suffix or flag, and its target."""
    for target in targets:
        if target.suffix.lower() not in FORMATS:
            raise JigsawError(f"cannot tell the format of {target.name!r}: end it in one of {' '.join(FORMATS)}")
    named = [(flag(name), Path(path).expanduser()) for name in NAMED_BY_OPTION if (path := getattr(output, name))]
    return [(target.suffix.lower(), target) for target in targets] + named
