"""From a photo of a box's pieces to a new piece for the one that is not there.

    python examples/lost_piece.py OUTPUT_FOLDER

pieces.jpg shows the backs of a whole puzzle of 120x80 mm, so this leaves one of them out.
"""

import sys
from pathlib import Path

import edgecheck
import jigsaw

PHOTO = Path(__file__).with_name("pieces.jpg")


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)

    scan = edgecheck.scan_pictures(PHOTO).without_piece(9)
    assembly = edgecheck.assemble(scan)
    print(assembly.summary, *assembly.advice, sep="\n")
    (folder / "map.jpg").write_bytes(assembly.map_picture())
    for number in filter(None, assembly.holes[0].neighbors):
        print(
            f"Its neighbor {number} lies at {scan.shape(number).center} in {Path(scan.picture_of(number).name).name}."
        )

    new = jigsaw.replace(assembly, face_down=True, size="120x80", picture=PHOTO.with_name("harbor.jpg"))
    written = new.write(folder / "lost.svg", folder / "lost.stl", kerf=0.2, thickness=2, print=folder / "art.pdf")
    print("The new piece is {:.1f} x {:.1f} mm.".format(*new.pieces[0].size_mm), *written.notes)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
