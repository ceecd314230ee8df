from functools import cache

import pytest
from browser import chromium
from formats.reading import ramps

import jigsaw

KINDS = {
    "ribbon": {"grid": "7x5", "fits": "varied"},
    "one piece": {"grid": "1x1"},
    "strip": {"grid": "5x1"},
    "hex": {"grid": "6x5", "cut": "hex"},
    "random": {"pieces": 24, "cut": "random"},
    "whimsy": {"grid": "7x5", "whimsy": ["cat"]},
    "heart with a void": {"grid": "8x6", "outline": "heart", "void": ["star"]},
}
# A disc in a ring in a frame, beside a strip.
NESTED = b"""<svg xmlns="http://www.w3.org/2000/svg" width="80.2mm" height="61.4mm" viewBox="0 0 80.2 61.4">
<g fill="none" stroke="black"><path d="M0 0H80.2V61.4H0ZM70 0V61.4"/>
<circle cx="38" cy="30" r="22"/>
<circle cx="39" cy="31" r="10"/></g></svg>"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="session")
def puzzles():
    """A puzzle of each kind, by name. No grid divides the picture's 401x307 pixels."""

    @cache
    def made(kind):
        if kind == "hole":
            return jigsaw.load(NESTED, name="nested.svg", picture=ramps(401, 307))
        return jigsaw.make(ramps(401, 307), seed=3, **KINDS[kind])

    return made


@pytest.fixture(params=[*KINDS, "hole"])
def any_puzzle(request, puzzles):
    return puzzles(request.param)


@pytest.fixture
def ribbon(puzzles):
    return puzzles("ribbon")
