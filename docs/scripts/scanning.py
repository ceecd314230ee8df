"""Make the sample photo and the picture in docs/scanning.md. Run from the root: python -m docs.scripts.scanning"""

import io
from pathlib import Path

from PIL import Image

import edgecheck
from benches.photos import Scene, cut_pieces, photograph

scene = Scene(background=(30, 48, 62), back=(200, 180, 150), cell_pixels=80, noise=2)
photo, _ = photograph(cut_pieces(6, 4, seed=3), scene, seed=3)
Path("examples/pieces.jpg").write_bytes(photo)
scan = edgecheck.scan_pictures({"pieces.jpg": photo}).without_piece(9)
halves = [
    Image.open(io.BytesIO(content)) for content in (scan.marked_picture(), edgecheck.assemble(scan).map_picture())
]
halves = [half.resize((round(half.width * 560 / half.height), 560)) for half in halves]
both = Image.new("RGB", (sum(half.width for half in halves), 560))
both.paste(halves[0])
both.paste(halves[1], (halves[0].width, 0))
both.save("docs/images/scan.jpg", quality=88)
