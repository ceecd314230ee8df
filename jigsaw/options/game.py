"""The options for game engines."""

from dataclasses import dataclass

from jigsaw.options.table import Options, option
from jigsaw.options.values import path, switch, whole


@dataclass(frozen=True)
class GameOptions(Options):
    # fmt: off
    sprites: str | None = option(None, path, "DIR", "game",
        "Write an RGBA PNG for each piece, and pieces.json, into this folder.")
    atlas: str | None = option(None, path, "FILE.json", "game",
        "Pack the sprites into a texture atlas for Phaser and PixiJS.")
    atlas_page: int = option(4096, whole(64, 4096), "PX", "game",
        "Longest side of an atlas page. More pages are added as needed.")
    sprite_width: int | None = option(None, whole(1, 65_000), "PX", "game",
        "Width of the whole puzzle in sprites and atlases (default the picture's own, or 100 a piece with none).")
    sprite_bleed: int = option(0, whole(0, 64), "PX", "game",
        "Grow each sprite over its neighbors, so that no hairline shows between joined pieces.")
    sprite_bevel: int = option(0, whole(0, 64), "PX", "game",
        "Shade a rim of this width on each sprite, lit from the top left.")
    scatter: bool = option(False, switch, "", "game",
        "In GLB and OBJ, shuffle and turn the pieces, and lay them around the empty board.")
    compact: bool = option(False, switch, "", "game",
        "Write a small GLB with one draw call a piece. Engines must read KHR_mesh_quantization.")
    colliders: bool = option(False, switch, "", "game",
        "Give each piece of a GLB a few convex parts, for a physics engine.")
    # fmt: on
