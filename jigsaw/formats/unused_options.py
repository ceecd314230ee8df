"""Notes on options that were given and had no effect, so that none is dropped in silence."""

from collections.abc import Iterator, Mapping

from jigsaw.formats.job import CUT, Job
from jigsaw.options.table import flag

_SAVED = ".json"

_ADJUSTS = {
    "invert_relief": ("relief",),
    "relief_step": ("relief",),
    "tray_width": ("tray",),
    "spacing": ("layout", "sheet", "tray"),
    "bed_margin": ("sheet",),
    "stepped": ("colors",),
    "color_depth": ("colors",),
    "nozzle": ("colors", "engrave", "numbers"),
}
"""Options that only adjust others, of which one must be given too."""


def note_unused_options(job: Job, follows: Mapping[str, tuple[str, ...]], outputs: list[str]) -> None:
    """`follows` has the options of every format, and `outputs` the formats being written, by suffix or flag."""
    changed = job.output.changed()
    given = [name for name in changed if name in job.asked]
    for note in (*_not_followed(job, follows, outputs, given), *_overruled(job, follows, outputs)):
        job.note(note)
    for name in given:
        if name in _ADJUSTS and not changed.keys() & set(_ADJUSTS[name]):
            job.note(f"{flag(name)} has no effect without {' or '.join(map(flag, _ADJUSTS[name][:2]))}.")


def _not_followed(
    job: Job, follows: Mapping[str, tuple[str, ...]], outputs: list[str], given: list[str]
) -> Iterator[str]:
    """A note for each option that no output follows. A layout gets one if any output leaves the pieces in place."""
    for name in given:
        # Colors as stepped heights are plain geometry, which more formats can hold than can hold an inlay.
        declared = "stepped" if name == "colors" and job.output.stepped else name
        followers = [kind for kind, options in follows.items() if {name, declared} & set(options)]
        others = [kind for kind in outputs if kind not in (*followers, _SAVED)]
        is_missed = job.output.layout != "assembled" if name == "layout" else not set(followers) & set(outputs)
        if name == "colors" and not job.output.stepped and ".stl" in outputs and ".3mf" not in outputs:
            yield "--colors applies to .3mf, and not to .stl. With --stepped, it applies to .stl too."
        elif followers and others and is_missed:
            where = " ".join(kind for kind in followers if kind != _SAVED)
            yield f"{flag(name)} applies to {where}, and not to {' '.join(others)}."


def _overruled(job: Job, follows: Mapping[str, tuple[str, ...]], outputs: list[str]) -> Iterator[str]:
    """Notes on options that a format follows, but that the other options leave nothing to do."""
    output, asked = job.output, job.asked
    is_cut = any(kind in CUT for kind in outputs)
    has_solids = any("thickness" in follows[kind] for kind in outputs)
    if "gap" in asked and output.gap and is_cut and job.leaves_in_place and not has_solids:
        yield "Neighbors here share each cut, so --gap leaves none: it only makes the joints lock at that gap."
    if "--print" in outputs and not is_cut and not output.marks:
        yield "This print matches a cut file that is written with --marks and the same options."
    if "points" in asked and output.tolerance:
        yield "--points has no effect beside --tolerance."
    if "bevel_segments" in asked and output.bevel == 0:
        yield "--bevel-segments has no effect with no bevel."
    if "bevel_segments" in asked and output.compact and output.bevel_segments > 1:
        yield "A compact GLB has one bevel segment, which is shaded as a fillet."
    if output.scatter and output.layout:
        yield "--scatter overrides --layout in GLB and OBJ."
