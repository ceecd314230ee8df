"""Every option, once. The command line, the studio, the Python calls and the saved file all read them here."""

import difflib
from collections.abc import Iterable, Mapping
from typing import Any

from jigsaw.errors import JigsawError
from jigsaw.options.output import Output
from jigsaw.options.recipe import Recipe
from jigsaw.options.table import specs

__all__ = ["PRESETS", "Output", "Recipe", "given_options", "preset_names", "preset_options", "read_options", "specs"]

PRESETS: dict[str, dict[str, Any]] = {
    "laser": {"kerf": 0.2, "min_wall": 2.0},
    "print3d": {"gap": 0.3, "thickness": 3.0, "bevel": 0.3},
    "paper": {"kerf": 0.0},
    "page": {"kerf": 0.0},
    "game": {"gap": 0.0, "bevel": 0.4, "bevel_segments": 2},
    "kids": {"style": "chunky", "cell": 45.0, "corner_radius": "20%", "thickness": 5.0, "jiggle": 0.05},
}

# Not in the tables, but mistyped in the same calls.
_ARGUMENTS = ("outputs", "preset", "picture", "executor", "progress")


def read_options(given: Mapping[str, Any], remembered: Mapping[str, Any] | None = None) -> tuple[Recipe, Output]:
    """Options as typed or as Python values, over those of their `preset`, over the `remembered` ones.

    None means not given, and the word none sets an option for output back to its default.
    """
    options = given_options(given)
    options = {**(remembered or {}), **preset_options(options.pop("preset", ())), **options}
    options |= {
        name: None for name, spec in specs(Output).items() if _is_none(options.get(name)) and not spec.takes_path
    }
    known = [*specs(Recipe), *specs(Output)]
    for name in options.keys() - known:
        others = [other for other in (*known, *_ARGUMENTS) if other != name]
        hint = "".join(f": did you mean {near}?" for near in difflib.get_close_matches(name, others, 1))
        raise JigsawError(f"there is no option {name!r}{hint}")
    recipe, output = ({name: options[name] for name in specs(kind) if name in options} for kind in (Recipe, Output))
    return Recipe(**recipe), Output(**output)


def given_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Return the options without those that are None or an empty tuple."""
    return {name: value for name, value in options.items() if _is_given(value)}


def preset_options(presets: Any) -> dict[str, Any]:
    """What a preset sets, or several, of which the later wins."""
    options: dict[str, Any] = {}
    for preset in preset_names(presets):
        if not isinstance(preset, str) or preset not in PRESETS:
            raise JigsawError(f"there is no preset {preset!r}: choose from {', '.join(PRESETS)}", "preset")
        options |= PRESETS[preset]
    return options


def preset_names(presets: Any) -> list[Any]:
    """Return one preset or several as a list."""
    return list(presets) if isinstance(presets, Iterable) and not isinstance(presets, str) else [presets]


def _is_none(value: Any) -> bool:
    word = value[0] if isinstance(value, tuple | list) and len(value) == 1 else value
    return isinstance(word, str) and word.strip().lower() == "none"


def _is_given(value: Any) -> bool:
    # Not `value != ()`, which numpy's numbers and arrays answer with an array.
    return bool(value) if isinstance(value, tuple) else value is not None
