"""A 24-piece printed puzzle for a child, with its tray; and later, one lost piece again from the saved file.

Run: python examples/child.py OUTPUT_FOLDER
"""

import argparse
from pathlib import Path

import jigsaw

BARN = Path(__file__).with_name("barn.png")


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    puzzle = jigsaw.make(
        BARN,
        preset=["print3d", "kids"],
        grid="6x4",
        size="212x159",
        relief=1.5,
        relief_step=0.8,
        tray=True,
        tray_width=8,
        sheet="250x210",
        seed=3,
        outputs=[folder / "plate.3mf", folder / "puzzle.json", folder / "preview.png"],
    )
    print(puzzle.report.border_check)
    print("Print plate-1.3mf for the pieces and plate-2.3mf for the tray, and keep puzzle.json.")

    # The saved file remembers the thickness, gap, bevel and relief, so the new piece matches the others.
    jigsaw.load(folder / "puzzle.json").write(folder / "lost.3mf", pieces=["2,1"])
    print("If the piece in column 2, row 1 goes missing, print lost.3mf.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to write the plates and the saved puzzle")
    main(parser.parse_args().folder)
