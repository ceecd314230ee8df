"""Ten lines for a notebook, where a puzzle shows itself as a picture. Run: python examples/notebook.py [FOLDER]"""

import sys
from pathlib import Path

import jigsaw

folder = Path(sys.argv[1] if len(sys.argv) > 1 else "out")
folder.mkdir(parents=True, exist_ok=True)

made = jigsaw.make(Path(__file__).with_name("harbor.jpg"), pieces=60, cut="random", whimsy="seahorse", seed=3)
print(made.report.border_check)
print(f"The smallest piece has {min(piece.area for piece in made.to_shapely()):.0f} mm².")
print(f"The first solid has {made.to_trimesh(thickness=4)[0].volume:.0f} mm³.")
made.to_image().save(folder / "notebook.png")  # in a notebook, `made` alone on the last line shows this
