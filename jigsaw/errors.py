"""The one exception that a caller has to expect."""

import importlib
from types import ModuleType


class JigsawError(ValueError):
    """Bad input, or a request that cannot be met. The message is one line, fit to show a user.

    `option` names the option at fault, as spelled in Python, when one is.
    """

    def __init__(self, message: str, option: str | None = None) -> None:
        super().__init__(message)
        self.option = option


def require(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say which extra brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise JigsawError(
            f'{purpose} needs the "{extra}" extra: in the jigsawkit folder, run pip install ".[{extra}]"'
        ) from error
