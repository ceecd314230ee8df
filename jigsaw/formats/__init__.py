"""A file for each format, and one table from suffix to writer."""

import importlib
from pathlib import Path

from jigsaw.errors import JigsawError
from jigsaw.formats.job import Job, Writer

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
NAMED_BY_OPTION = {"sprites": "sprites", "atlas": "atlas"}


def prepare_all(job: Job, targets: list[Path]) -> list[Writer]:
    for target in targets:
        if target.suffix.lower() not in FORMATS:
            raise JigsawError(f"cannot tell the format of {target.name!r}: end it in one of {' '.join(FORMATS)}")
    wanted = [(FORMATS[target.suffix.lower()], target) for target in targets]
    named = {module: getattr(job.output, name) for name, module in NAMED_BY_OPTION.items()}
    wanted += [(module, Path(target)) for module, target in named.items() if target]
    return [importlib.import_module(f"{__name__}.{module}").prepare(job, target) for module, target in wanted]
