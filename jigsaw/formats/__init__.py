"""A file for each format, and one table from suffix to writer."""

import importlib
from pathlib import Path

from jigsaw.errors import JigsawError
from jigsaw.formats.job import Job, Writer
from jigsaw.options.table import flag

# Each module has `prepare(job, target) -> Writer`, which refuses what cannot work before any slow step.
FORMATS = {
    ".svg": "svg",
    ".dxf": "dxf",
    ".pdf": "pdf",
    ".png": "png",
    ".glb": "glb",
    ".obj": "obj",
    ".stl": "stl",
    ".3mf": "threemf",
    ".json": "saved",
}

# Outputs that an option names, rather than -o: option, then module.
NAMED_BY_OPTION = {
    "sprites": "sprites",
    "atlas": "atlas",
    "paper": "workshop.paper",
    "print": "workshop.matching_print",
    "stl_pieces": "workshop.piece_files",
}

CUT, PRINTED = (".svg", ".dxf", ".pdf"), (".stl", ".3mf")

# Options that only some outputs follow. The user is told of any other that shows the pieces.
_FOLLOWED_BY = {
    "layout": (*CUT, *PRINTED, ".glb", ".obj", "--print"),
    "sheet": (*CUT, *PRINTED, "--print"),
    "tray": (*CUT, *PRINTED, "--print", "--stl-pieces"),
    "grow": (*CUT, "--print"),
    "mirror": (*CUT, "--paper"),
    "numbers": (*CUT, "--paper"),
    "engrave": (*CUT, "--paper"),
    "relief": (*PRINTED, "--stl-pieces"),
    "page": ("--paper", "--print"),
    "scatter": (".glb", ".obj"),
    "sprite_width": ("--sprites", "--atlas"),
    "sprite_bleed": ("--sprites", "--atlas"),
    "sprite_bevel": ("--sprites", "--atlas"),
}


def prepare_all(job: Job, targets: list[Path]) -> list[Writer]:
    for target in targets:
        if target.suffix.lower() not in FORMATS:
            raise JigsawError(f"cannot tell the format of {target.name!r}: end it in one of {' '.join(FORMATS)}")
    named = {name: Path(target).expanduser() for name in NAMED_BY_OPTION if (target := getattr(job.output, name))}
    _note_unfollowed(job, [*(target.suffix.lower() for target in targets), *map(flag, named)])
    wanted = [(FORMATS[target.suffix.lower()], target) for target in targets]
    wanted += [(NAMED_BY_OPTION[name], target) for name, target in named.items()]
    writers = [importlib.import_module(f"{__name__}.{module}").prepare(job, target) for module, target in wanted]
    if job.output.feed:
        from jigsaw.formats.workshop.sheets import prepare_timing

        writers.append(prepare_timing(job))
    return writers


def _note_unfollowed(job: Job, kinds: list[str]) -> None:
    """An option must not be dropped in silence. A layout is missed wherever pieces stay in their places."""
    kinds = [kind for kind in dict.fromkeys(kinds) if kind != ".json"]
    changed = job.output.changed()
    for name, followers in _FOLLOWED_BY.items():
        value = changed.get(name)
        others = [kind for kind in kinds if kind not in followers]
        if value and value != "assembled" and others and (name == "layout" or others == kinds):
            job.note(f"{flag(name)} applies to {' '.join(followers)}, and not to {' '.join(others)}.")
