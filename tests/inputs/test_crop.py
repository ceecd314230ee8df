import re

import numpy as np
import pytest
from PIL import Image

from jigsaw.errors import JigsawError
from jigsaw.inputs.crop import crop_picture, cropped_aspect, turned_to_suit

# Each pixel holds its own x and y.
PICTURE = Image.fromarray(np.dstack([*np.mgrid[:100, :200][::-1], np.zeros((100, 200))]).astype(np.uint8))


@pytest.mark.parametrize(
    ("choice", "corner", "size", "words"),
    [
        ({}, (50, 0), (100, 100), "at the left and right"),
        ({"focus": (0.6, 0.9)}, (70, 0), (100, 100), "50% of the picture"),
        ({"focus": (0.1, 0.5)}, (0, 0), (100, 100), "at the right,"),
        ({"focus": (1, 1)}, (100, 0), (100, 100), "at the left,"),
        ({"crop": (0.1, 0.2, 0.25, 0.5)}, (20, 20), (50, 50), None),
        ({"crop": (0.5, 0, 0.2, 1)}, (100, 30), (40, 40), "60% of the --crop box, at the top and bottom"),
        ({"crop": (0.5, 0, 0.2, 1), "focus": (0.6, 0.3)}, (100, 10), (40, 40), "100x250 would keep all"),
        ({"crop": (0.667, 0.34, 0.334, 0.66)}, (133, 34), (66, 66), "--crop box"),
    ],
)
def test_what_is_kept(choice, corner, size, words):
    image, kept, note = crop_picture(PICTURE, (100, 100), **choice)
    assert (image.getpixel((0, 0))[:2], image.size) == (corner, size)
    assert np.multiply(kept, PICTURE.size * 2) == pytest.approx([*corner, *size])
    assert note is None if words is None else words in note


@pytest.mark.parametrize(
    ("option", "value", "others", "advice"),
    [
        ("crop", (0.5, 0.5, 0.8, 0.4), {}, "0.2,0.5,0.8,0.4"),
        ("crop", (-0.1, 0, 1.5, 1), {}, "0,0,1,1"),
        ("crop", (20, 10, 100, 50), {}, "0.1,0.1,0.5,0.5"),
        ("crop", (0.2, 0.2, 0, 0.5), {}, "0.1,0.1,0.8,0.8"),
        ("crop", (0, 0, float("nan"), 1), {}, "0.1,0.1,0.8,0.8"),
        ("focus", (1.2, -0.3), {}, "1,0"),
        ("focus", (float("nan"), 0), {}, "0.5,0.5"),
        ("focus", (0.9, 0.2), {"crop": (0, 0, 0.5, 0.5)}, "0.5,0.2"),
    ],
)
def test_a_refusal_gives_a_value_that_works(option, value, others, advice):
    with pytest.raises(JigsawError, match=f"(try|such as) {re.escape(advice)}") as refusal:
        crop_picture(PICTURE, (100, 100), **{option: value}, **others)
    assert refusal.value.option == option
    crop_picture(PICTURE, (100, 100), **{option: tuple(map(float, advice.split(",")))}, **others)


def test_the_size_turns_to_suit_the_crop():
    assert turned_to_suit((297, 210), cropped_aspect(PICTURE)) == (297, 210)
    assert turned_to_suit((297, 210), cropped_aspect(PICTURE, (0, 0, 0.25, 1))) == (210, 297)
    assert turned_to_suit((210, 297), 1) == (210, 297)
