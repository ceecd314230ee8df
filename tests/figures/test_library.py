from collections import Counter

import pytest

from jigsaw.errors import JigsawError
from jigsaw.figures.library import THEMES, WHIMSIES, pick_whimsies


def test_every_whimsy_is_in_a_theme():
    assert len(WHIMSIES) >= 50 and min(map(len, THEMES.values())) >= 12
    assert {name for names in THEMES.values() for name in names} == set(WHIMSIES)


def test_the_seed_picks_and_a_larger_count_adds():
    twelve = pick_whimsies(12, seed=7)
    assert len(set(twelve)) == 12 and pick_whimsies(5, seed=7) == twelve[:5]
    assert len({pick_whimsies(1, seed)[0] for seed in range(600)}) == len(WHIMSIES)


def test_a_theme_is_used_up_before_it_repeats():
    counts = Counter(pick_whimsies(35, seed=1, theme=" Sea"))
    assert set(counts) == set(THEMES["sea"]) and set(counts.values()) == {2, 3}


def test_bad_requests():
    with pytest.raises(JigsawError, match="use one of animals, garden"):
        pick_whimsies(3, 0, "ocean")
    with pytest.raises(JigsawError, match="negative"):
        pick_whimsies(-1, 0)
