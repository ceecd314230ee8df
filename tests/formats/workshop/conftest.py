from functools import cache
from pathlib import Path

import pytest
from PIL import Image

import jigsaw

_BOARDS = {
    "ribbon": {"grid": "4x3", "corner_radius": 4},
    "hex of mixed styles": {"grid": "3x2", "cut": "hex", "cell": 32, "style": "classic,curl,dovetail"},
    "whimsy and void": {"pieces": 16, "cut": "random", "size": "150x100", "whimsy": "cat", "void": "star"},
    "outline with a hole": {"pieces": 12, "cut": "random", "cell": 32, "outline": "text:O"},
    "no locks": {"pieces": 7, "cut": "random", "size": "90x70", "style": "none"},
    "piece in a piece": {"grid": "2x2", "size": "120x120", "min_wall": 2, "whimsy": "heart@24,24,14"},
    "one piece": {"grid": "1x1"},
}


@cache
def _made(name):
    with Image.open(Path(__file__).parents[3] / "examples" / "harbor.jpg") as picture:
        return jigsaw.make(picture.reduce(6), seed=3, kerf=0.2, **_BOARDS[name])


@pytest.fixture(params=_BOARDS)
def board(request):
    """Each kind of board in turn, with a picture and a kerf of 0.2 mm."""
    return _made(request.param)


@pytest.fixture
def ribbon():
    return _made("ribbon")


@pytest.fixture
def carved():
    return _made("whimsy and void")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
