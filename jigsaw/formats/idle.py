"""Options that were given and had no effect. None is dropped in silence."""

from jigsaw.formats.job import CUT, PRINTED, Job
from jigsaw.options.table import flag

_SCENES = (".glb", ".obj")
_SPRITES, _PIECE_FILES = ("--sprites", "--atlas"), (*PRINTED, "--stl-pieces")
_SOLIDS = (*_PIECE_FILES, *_SCENES)

# The outputs that follow an option. A saved puzzle remembers those for solids.
_FOLLOWED_BY = {
    "layout": (*CUT, *PRINTED, *_SCENES, "--print"),
    "sheet": (*CUT, *PRINTED, "--print"),
    "tray": (*CUT, *_PIECE_FILES, "--print"),
    "grow": (*CUT, "--print"),
    "marks": (*CUT, "--print"),
    "part_size": (".glb",),
    "scatter": _SCENES,
    "atlas_page": ("--atlas",),
    "relief": _PIECE_FILES,
    "points": (*_SCENES, ".json"),
    "tolerance": (*_SOLIDS, ".dxf", ".json"),
    "spacing": (*CUT, *PRINTED, "--print"),
    **dict.fromkeys(("stroke_width", "stroke_color", "feed"), CUT),
    **dict.fromkeys(("mirror", "numbers", "engrave"), (*CUT, "--paper")),
    **dict.fromkeys(("thickness", "bevel", "bevel_segments"), (*_SOLIDS, ".json")),
    **dict.fromkeys(("page", "print_bleed"), ("--paper", "--print")),
    **dict.fromkeys(("sprite_width", "sprite_bleed", "sprite_bevel"), _SPRITES),
}

# Options that only adjust another.
_NEEDS = {
    "invert_relief": ("relief",),
    "relief_step": ("relief",),
    "tray_width": ("tray",),
    "spacing": ("layout", "sheet", "tray"),
}


def note_idle_options(job: Job, outputs: list[str], asked: set[str]) -> None:
    """`outputs` are suffixes and flags. A layout is missed wherever pieces stay in their places."""
    changed = job.output.changed()
    shown = [kind for kind in dict.fromkeys(outputs) if kind != ".json"]
    for name, followers in _FOLLOWED_BY.items():
        others = [kind for kind in shown if kind not in followers]
        is_idle = name == "layout" or not set(followers) & set(outputs)
        if name in asked and changed.get(name, "assembled") != "assembled" and others and is_idle:
            where = " ".join(kind for kind in followers if kind != ".json")
            job.note(f"{flag(name)} applies to {where}, and not to {' '.join(others)}.")
    for name, needs in _NEEDS.items():
        if name in asked and name in changed and not changed.keys() & set(needs):
            job.note(f"{flag(name)} has no effect without {' or '.join(map(flag, needs[:2]))}.")
    output, is_cut = job.output, bool(set(CUT) & set(outputs))
    remarks = {
        "A name is cut as its outline alone: --engrave also scores the inner lines that the preview shows.": (
            is_cut and not output.engrave and "text:" in str(job.info.options.get("whimsy"))
        ),
        "Neighbors here share each cut, so --gap leaves none: it only makes the joints lock at that gap.": (
            "gap" in asked and output.gap and is_cut and job.leaves_in_place and not {*_SOLIDS, ".json"} & set(outputs)
        ),
        "This print matches a cut file that is written with --marks and the same options.": (
            "--print" in outputs and not is_cut and not output.marks
        ),
        "--points has no effect beside --tolerance.": "points" in asked and output.tolerance,
        "--bevel-segments has no effect with no bevel.": "bevel_segments" in asked and output.bevel == 0,
        "--scatter overrides --layout in GLB and OBJ.": output.scatter and output.layout,
    }
    for text in filter(remarks.get, remarks):
        job.note(text)
