"""The options for game engines."""

from dataclasses import dataclass

from jigsaw.options.table import Options, option
from jigsaw.options.values import name_or_object


# fmt: off
@dataclass(frozen=True)
class GameOptions(Options):
    sprites: str | None = option(None, name_or_object, "DIR", "game",
        "Write an RGBA PNG for each piece, and pieces.json, into this folder.")
    atlas: str | None = option(None, name_or_object, "FILE.json", "game",
        "Pack the sprites into a texture atlas for Phaser and PixiJS.")
# fmt: on
