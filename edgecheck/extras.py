"""Optional dependencies, imported where they are used."""

import importlib
from types import ModuleType

from edgecheck.errors import EdgecheckError
from edgecheck.words import printable


def require(module: str, extra: str, purpose: str) -> ModuleType:
    """Import `module`. If it is absent, say which extra brings it; if it is there but broken, say how."""
    try:
        return importlib.import_module(module)
    except Exception as error:  # one built for another numpy raises more than ImportError
        if isinstance(error, ModuleNotFoundError) and f"{module}.".startswith(f"{error.name}."):
            how = f'in the jigsawkit folder, run pip install ".[{extra}]", or install jigsawkit[{extra}] as before'
            raise EdgecheckError(f'{purpose} needs the "{extra}" extra: {how}') from error
        cause = printable(f"{type(error).__name__}: {str(error).strip()}")[:300]
        raise EdgecheckError(
            f"{purpose} needs {module}, which is installed but cannot be imported ({cause})"
        ) from error
