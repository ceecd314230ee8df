"""What is suggested for a puzzle that is larger than the sheet has to work."""

import re

import pytest
from PIL import Image

import jigsaw


def suggested(message):
    return re.search(r"--size ([\d.]+x[\d.]*\d)", message)[1]


@pytest.mark.parametrize(("marks", "size"), [(False, "200x266.6"), (True, "190x253.3")])
def test_packing_on_sheets_names_the_size_that_fits_one(tmp_path, marks, size):
    options = {"grid": "3x4", "seed": 1, "sheet": "300x200", "marks": marks}
    packed = jigsaw.make(size="300x400", outputs=tmp_path / "packed.svg", **options).report
    assert packed.sheets > 1
    assert suggested(" ".join(packed.notes)) == size
    whole = jigsaw.make(size=size, outputs=tmp_path / "whole.svg", **options).report
    assert whole.sheets == 1
    assert not any("packed" in note for note in whole.notes)


@pytest.mark.parametrize(("name", "outline"), [("p.3mf", None), ("p.svg", None), ("p.stl", "heart")])
def test_a_tray_too_large_for_the_bed_names_the_size_that_fits(tmp_path, name, outline):
    options = {"pieces": 24, "seed": 1, "preset": "kids", "outline": outline, "tray": True, "sheet": "220x220"}
    (note,) = (n for n in jigsaw.make(outputs=tmp_path / name, **options).report.notes if "The tray is larger" in n)
    report = jigsaw.make(size=suggested(note), outputs=tmp_path / name, **options).report
    assert 0 < (200 if name == "p.svg" else 184) - max(report.size_mm) < 5
    assert not any("packed" in note or "split" in note for note in report.notes)


def test_a_picture_on_loose_pieces_is_said_to_need_its_print(tmp_path):
    made = jigsaw.make(Image.new("RGB", (600, 400), "teal"), grid="3x2", seed=1)

    def is_told(**options):
        return any("--print" in note for note in made.write(tmp_path / "cut.svg", **options).notes)

    assert is_told(layout="exploded")
    assert not is_told()
    assert not is_told(layout="exploded", print=tmp_path / "print.pdf")
