"""A 300-piece plywood puzzle from a portrait phone photo, with a name and three whimsies, for a 300x200 mm laser bed.

Run: python examples/plywood.py OUTPUT_FOLDER
"""

import argparse
from pathlib import Path

from PIL import ExifTags, Image

import jigsaw

HARBOR = Path(__file__).with_name("harbor.jpg")


def save_as_a_phone_would(photo: Path) -> None:
    """A portrait of 2250x3000 pixels, stored on its side with a tag that says which way is up."""
    with Image.open(HARBOR) as harbor:
        upright = harbor.resize((2250, 3000), Image.Resampling.LANCZOS, box=(800, 0, 1925, 1500))
    tags = Image.Exif()
    tags[ExifTags.Base.Orientation] = 6
    upright.transpose(Image.Transpose.ROTATE_90).save(photo, quality=90, exif=tags)


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    save_as_a_phone_would(folder / "photo.jpg")
    puzzle = jigsaw.make(
        folder / "photo.jpg",
        preset="laser",
        cut="random",
        pieces=300,
        size="30x40cm",
        whimsy=["text:Harbor", "ship", "seahorse", "whale"],
        seed=7,
        outputs=[folder / "puzzle.json", folder / "preview.png"],
    )
    # The puzzle is larger than the bed, so its pieces are cut apart, and the print is laid out to match.
    cutting = puzzle.write(
        folder / "cut.svg",
        layout="sheets",
        sheet="300x200",
        spacing=2,
        print=folder / "print.pdf",
        engrave=True,
        feed="10mm/s",
    )
    print(cutting.border_check, *cutting.notes, sep="\n")
    print(f"Glue the {cutting.sheets} pages of print.pdf to as many sheets, and cut each with its own SVG.")
    print(f"That takes about {(cutting.cut_time_s or 0) / 60:.0f} minutes at 10 mm/s.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to write the cut files, the print and a preview")
    main(parser.parse_args().folder)
