"""Check a cut file from another program, and turn it into solids.

    python examples/foreign_cut.py OUTPUT_FOLDER

foreign_cut.svg is drawn as many generators draw: no units, a closed outline for each piece, and a white page
behind them. One of its pieces has two blanks that nearly meet.
"""

import sys
from pathlib import Path

import jigsaw

THEIRS = Path(__file__).with_suffix(".svg")


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)

    # Would it survive in plywood?
    report = jigsaw.check(THEIRS, min_wall=2, kerf=0.2, output=folder / "marked.svg").report
    assert isinstance(report, jigsaw.Report)
    print(report.border_check)
    print(f"For a laser: {report.weak_pieces} weak, with a wall of {report.thinnest_wall_mm} mm. See marked.svg.")
    print(f"Of {report.cut_length_mm} mm of line, {report.double_cut_mm} mm is cut twice.")
    print(f"By shape alone: {jigsaw.solve(THEIRS).summary}.")

    # A game's pieces do not snap, so a thinner wall will do.
    puzzle = jigsaw.load(THEIRS, min_wall=1, picture=THEIRS.with_name("harbor.jpg"))
    puzzle.write(folder / "pieces.glb", folder / "preview.png", folder / "each_cut_once.svg")
    meshes = jigsaw.check(folder / "pieces.glb").to_dict()
    print(f"pieces.glb: {meshes['solids']} of {meshes['pieces']} pieces are proper solids.")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
