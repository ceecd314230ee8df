"""A file for each format, and one table that says which it is and what options it follows."""

import importlib
from dataclasses import dataclass
from pathlib import Path

from jigsaw.errors import JigsawError
from jigsaw.formats.job import Job, Writer
from jigsaw.formats.unused_options import note_unused_options
from jigsaw.options.table import flag


@dataclass(frozen=True)
class Format:
    """A module is imported only when its format is asked for, so what must be known of all formats stands here."""

    module: str  # has `prepare(job, target) -> Writer`, which refuses what cannot work before any slow step
    follows: tuple[str, ...] = ()  # the output options that change what it writes


_LAID_OUT = ("layout", "sheet", "spacing", "tray")
_SCORED = ("numbers", "engrave")
_CUT = (*_LAID_OUT, *_SCORED, "mirror", "grow", "marks", "stroke_width", "stroke_color", "feed")
_SOLID = ("thickness", "bevel", "bevel_segments", "tolerance")
_SCENE = (*_SOLID, "layout", "scatter", "points")
_PRINTED_PIECE = (*_SOLID, *_SCORED, "tray", "relief", "stepped")
_PLATE = (*_PRINTED_PIECE, *_LAID_OUT, "bed_margin")
_SPRITE = ("sprite_width", "sprite_bleed", "sprite_bevel")
_PAGE = ("page", "print_bleed")

FORMATS = {
    ".svg": Format("svg", _CUT),
    ".dxf": Format("dxf", (*_CUT, "tolerance")),
    ".pdf": Format("pdf", _CUT),
    ".png": Format("png", ("ids",)),
    ".glb": Format("glb", (*_SCENE, "part_size", "compact", "colliders")),
    ".obj": Format("obj", _SCENE),
    ".stl": Format("stl", _PLATE),
    ".3mf": Format("threemf", (*_PLATE, "colors")),
    ".html": Format("playable.page"),
    ".json": Format("saved", (*_SOLID, "points")),  # it remembers them for a later export
}

NAMED_BY_OPTION = {
    "sprites": Format("sprites", _SPRITE),
    "atlas": Format("atlas", (*_SPRITE, "atlas_page")),
    "paper": Format("workshop.paper", (*_PAGE, *_SCORED, "mirror")),
    "print": Format("workshop.matching_print", (*_PAGE, *_LAID_OUT, "grow", "marks")),
    "stl_pieces": Format("workshop.piece_files", _PRINTED_PIECE),
}
"""Outputs whose target is the value of an option, rather than of -o."""


def prepare_all(job: Job, targets: list[Path], asked: set[str]) -> list[Writer]:
    """A writer for each output. `asked` names the options that the user gave, not a preset or a saved puzzle."""
    for target in targets:
        if target.suffix.lower() not in FORMATS:
            raise JigsawError(f"cannot tell the format of {target.name!r}: end it in one of {' '.join(FORMATS)}")
    formats = FORMATS | {flag(name): kind for name, kind in NAMED_BY_OPTION.items()}
    wanted = [(target.suffix.lower(), target) for target in targets]
    wanted += [(flag(name), Path(path).expanduser()) for name in NAMED_BY_OPTION if (path := getattr(job.output, name))]
    follows = {name: kind.follows for name, kind in formats.items()}
    note_unused_options(job, follows, list(dict.fromkeys(name for name, _ in wanted)), asked)
    modules = {name: importlib.import_module(f"{__name__}.{formats[name].module}") for name, _ in wanted}
    writers = [modules[name].prepare(job, target) for name, target in wanted]
    if job.output.feed:
        from jigsaw.formats.workshop.sheets import prepare_timing

        writers.append(prepare_timing(job))
    return writers
