"""A file for each format, and one table from suffix to writer."""

import importlib
from pathlib import Path

from jigsaw.errors import JigsawError
from jigsaw.formats.idle import note_idle_options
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


def prepare_all(job: Job, targets: list[Path], asked: set[str]) -> list[Writer]:
    """`asked` names the options that the user gave, rather than a preset or a saved puzzle."""
    for target in targets:
        if target.suffix.lower() not in FORMATS:
            raise JigsawError(f"cannot tell the format of {target.name!r}: end it in one of {' '.join(FORMATS)}")
    named = {name: Path(target).expanduser() for name in NAMED_BY_OPTION if (target := getattr(job.output, name))}
    note_idle_options(job, [*(target.suffix.lower() for target in targets), *map(flag, named)], asked)
    wanted = [(FORMATS[target.suffix.lower()], target) for target in targets]
    wanted += [(NAMED_BY_OPTION[name], target) for name, target in named.items()]
    writers = [importlib.import_module(f"{__name__}.{module}").prepare(job, target) for module, target in wanted]
    if job.output.feed:
        from jigsaw.formats.workshop.sheets import prepare_timing

        writers.append(prepare_timing(job))
    return writers
