"""Ids on the preview."""

import numpy as np
import pytest
import shapely
from PIL import Image

import jigsaw


@pytest.mark.parametrize("color", ["white", "black"])
def test_each_piece_gets_an_id_that_shows_on_any_picture(color, tmp_path):
    made = jigsaw.make(Image.new("RGB", (60, 40), color), grid="3x2", seed=1)
    made.write(tmp_path / "plain.png")
    made.write(tmp_path / "ids.png", ids=True)
    plain, marked = (
        np.asarray(Image.open(tmp_path / name).convert("L"), dtype=int) for name in ("plain.png", "ids.png")
    )
    y, x = np.array(np.nonzero(np.abs(marked - plain) > 200)) * 60 / plain.shape[1]
    counts = [shapely.contains_xy(piece, x, y).sum() for piece in made.to_shapely()]
    assert min(counts) > 50 and sum(counts) == len(x)
