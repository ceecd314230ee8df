"""Jigsaw puzzles that are proven sound. Start with `make` or `load`."""

import lazy_loader

__version__ = "2.0.0"

# The public names are listed once, in __init__.pyi.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
