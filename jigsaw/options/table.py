"""How an option is declared: a dataclass field that carries its parser and its help."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields
from typing import Any

from jigsaw.errors import JigsawError


@dataclass(frozen=True)
class Spec:
    default: Any
    parse: Callable[[Any], Any]  # from text or a Python value; raises ValueError
    metavar: str  # empty for a switch
    group: str
    help: str

    @property
    def repeatable(self) -> bool:
        return bool(self.default == ())

    @property
    def takes_path(self) -> bool:
        return "FILE" in self.metavar or "DIR" in self.metavar


def option(default: Any, parse: Callable[[Any], Any], metavar: str, group: str, help: str) -> Any:
    """Declare an option. A default of () makes it repeatable, and a default of None means "work it out"."""
    return field(default=default, metadata={"spec": Spec(default, parse, metavar, group, help)})


def specs(kind: Any) -> dict[str, Spec]:
    return {item.name: item.metadata["spec"] for item in fields(kind)}


def flag(name: str) -> str:
    """An option as the command line spells it."""
    return "--" + name.replace("_", "-")


def parsed(name: str, parse: Callable[[Any], Any], value: Any) -> Any:
    try:
        return parse(value)
    except (ValueError, TypeError, OverflowError) as error:
        raise JigsawError(f"{flag(name)}: {error}", name) from None


class Options:
    """Base of the frozen option tables: every value is parsed and checked on construction."""

    def __post_init__(self) -> None:
        for name, spec in specs(type(self)).items():
            value = getattr(self, name)
            if value is None:
                value = spec.default
            elif spec.repeatable:
                many = isinstance(value, Iterable) and not isinstance(value, str | bytes)
                value = tuple(parsed(name, spec.parse, item) for item in (value if many else [value]))
            else:
                value = parsed(name, spec.parse, value)
            object.__setattr__(self, name, value)

    def changed(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        values = {name: (getattr(self, name), spec.default) for name, spec in specs(type(self)).items()}
        return {name: value for name, (value, default) in values.items() if value != default}
