"""Make the sample photo and the picture in docs/scanning.md. Run from the root: python -m docs.scripts.scanning"""

from pathlib import Path

import edgecheck
from benches.photos import Scene, cut_pieces, photograph

scene = Scene(background=(30, 48, 62), back=(200, 180, 150), cell_pixels=80, noise=2)
photo, _ = photograph(cut_pieces(6, 4, seed=3), scene, seed=3)
Path("examples/pieces.jpg").write_bytes(photo)
Path("docs/images/scan.jpg").write_bytes(edgecheck.scan_pictures({"pieces.jpg": photo}).marked_picture())
