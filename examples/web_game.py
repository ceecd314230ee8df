"""A 500-piece puzzle for a web game, as an atlas and as a GLB: python examples/web_game.py FOLDER

docs/games.md has the few lines that load each of them and snap pieces together.
"""

import json
import sys
from pathlib import Path

import jigsaw


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    puzzle = jigsaw.make(Path(__file__).with_name("harbor.jpg"), pieces=500, seed=7)
    print(puzzle.report.border_check)

    # For Phaser or PixiJS. The rim makes the pieces look pressed, and the bleed keeps the table from showing through.
    flat = puzzle.write(atlas=folder / "atlas.json", sprite_bevel=2, sprite_bleed=1)
    # For three.js: shuffled around the empty board, with few enough triangles for a phone.
    solid = puzzle.write(folder / "pieces.glb", preset="game", scatter=True, points=16)
    for name in (*flat.files, *solid.files):
        print(f"{name}: {Path(name).stat().st_size / 1e6:.1f} MB")

    frames = json.loads((folder / "atlas.json").read_text())["frames"]
    name, frame = next(iter(frames.items()))
    print(f"{name} belongs at {frame['solved']}, beside pieces {frame['neighbors']}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: python examples/web_game.py FOLDER")
    main(Path(sys.argv[1]))
