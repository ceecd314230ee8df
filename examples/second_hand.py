"""Check the border piles of ten second-hand puzzles, two of which have only a box total.

Run: python examples/second_hand.py OUTPUT_FOLDER
"""

import argparse
from pathlib import Path

import edgecheck

SPREADSHEET = Path(__file__).with_name("second_hand.csv")


def main(folder: Path) -> None:
    # A box total names no grid. Without set_aside, those two rows are errors and nothing is summed.
    reading = edgecheck.read_piles(SPREADSHEET, set_aside=True)
    for pile in reading.piles:
        print(f"{pile.label} ({pile.grid}): {pile.advice}")
    for box in reading.set_aside:
        borders = [scenario.border for scenario in edgecheck.box_scenarios(box.box_total)]
        print(f"{box.label}: {box.advice} Their borders run from {min(borders)} to {max(borders)}.")
    print(reading.summary)

    folder.mkdir(parents=True, exist_ok=True)
    (folder / "stubs.html").write_text(edgecheck.to_html(reading), encoding="utf-8")
    (folder / "piles.csv").write_text(edgecheck.to_csv(reading), encoding="utf-8", newline="")
    print(f"Print {folder / 'stubs.html'} and put a stub in each box.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to write stubs.html and piles.csv")
    main(parser.parse_args().folder)
