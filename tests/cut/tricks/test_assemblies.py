import math
import re
from collections import Counter

import numpy as np
import pytest
import shapely
from cut.tricks.judging import EXAMPLES, Cut
from PIL import Image

import jigsaw
from jigsaw.cut.tricks.counts import buildable


def placements(one, other):
    """In how many ways a turn and a shift lay one piece on the other, trying each vertex for its farthest."""
    a, b = ((shapely.get_coordinates(p) - shapely.get_coordinates(p.centroid))[:-1] @ [1, 1j] for p in (one, other))
    far, target = a[np.abs(a).argmax()], shapely.linearrings(b.real, b.imag)
    turns = [z / far / abs(z / far) for z in b[np.abs(np.abs(b) - abs(far)) < 0.01]]
    laid = [(turn, shapely.linearrings((a * turn).real, (a * turn).imag)) for turn in turns]
    fitting = [turn for turn, ring in laid if shapely.hausdorff_distance(ring, target) < 0.15]
    return sum(all(abs(turn - earlier) > 0.1 for earlier in fitting[:n]) for n, turn in enumerate(fitting))


def congruent_groups(pieces):
    areas, first = shapely.area(pieces), list(range(len(pieces)))
    for one, other in np.argwhere(np.triu(np.abs(areas - areas[:, None]) < 0.3, 1)).tolist():
        if placements(pieces[one], pieces[other]):
            first[other] = first[one]
    return [[n for n in range(len(pieces)) if first[n] == head] for head, size in Counter(first).items() if size > 1]


def assert_goes_together(cut, ways):
    groups = congruent_groups(cut.pieces)
    assert math.prod(math.factorial(len(group)) for group in groups) == ways == cut.report.assemblies
    twins = {piece for group in groups for piece in group}
    assert all(placements(cut.pieces[piece], cut.pieces[piece]) == 1 for piece in twins)
    sides = Counter(piece for a, b, _ in cut.joints for piece in (a, b))
    # The twins' own joints fit their copies, and nothing else fits anything.
    assert len(cut.false_fits()) == sum(sides[group[0]] * math.comb(len(group), 2) for group in groups)
    return groups


@pytest.mark.parametrize("seed", range(3))
def test_44_random_pieces_go_together_in_32_ways(tmp_path, seed):
    cut = Cut(tmp_path, cut="random", pieces=44, assemblies=32, seed=seed)
    assert len(cut.pieces) == 44
    cut.assert_sound()
    assert_goes_together(cut, 32)
    cut.made.write(tmp_path / "saved.json")
    for path in (cut.path, tmp_path / "saved.json"):
        solution = jigsaw.solve(path)
        assert (solution.assemblies, solution.complete) == (32, True)


@pytest.mark.parametrize(
    ("ways", "options"),
    [
        (24, {"grid": "3x3"}),
        (8, {"grid": "6x5", "style": "heart"}),
        (12, {"pieces": 30, "cut": "hex", "kerf": 0.2}),
        (6, {"pieces": 20, "cut": "random", "style": "double", "fits": "varied"}),
        (4, {"pieces": 24, "cut": "random", "style": "none"}),
        pytest.param(16, {"pieces": 48, "cut": "blocks"}, marks=pytest.mark.long),
        (4, {"pieces": 55, "cut": "random", "outline": "circle", "whimsy": "cat", "void": "heart"}),
    ],
)
def test_other_cuts_and_counts(tmp_path, ways, options):
    cut = Cut(tmp_path, assemblies=ways, seed=1, **options)
    cut.assert_sound(locks=options.get("style") != "none")
    assert_goes_together(cut, ways)
    assert jigsaw.solve(cut.path).assemblies == ways


@pytest.mark.long
def test_all_three_tricks_at_once(tmp_path):
    cut = Cut(tmp_path, EXAMPLES / "barn.png", pieces=80, color_line=True, assemblies=4, decoys=5, seed=1)
    cut.assert_sound()
    assert_goes_together(cut, 4)
    assert cut.report.color_line_share >= 0.8
    assert cut.report.decoys >= 5


def test_twins_differ_in_color_so_that_one_assembly_looks_right(tmp_path):
    picture = Image.new("RGB", (400, 300), "navy")
    picture.paste("gold", (0, 0, 200, 300))
    cut = Cut(tmp_path, picture, grid="8x6", assemblies=8, seed=1)
    for group in assert_goes_together(cut, 8):
        assert sorted(piece.centroid.x < cut.report.size_mm[0] / 2 for piece in cut.pieces[group]) == [False, True]


def test_the_counts_are_the_products_of_factorials():
    assert sorted(buildable())[:16] == [1, 2, 4, 6, 8, 12, 16, 24, 32, 36, 48, 64, 72, 96, 120, 128]
    assert all(math.prod(map(math.factorial, sizes)) == count for count, sizes in buildable().items())
    assert (buildable()[24], buildable()[32]) == ((4,), (2,) * 5)


@pytest.mark.parametrize(("ways", "grid", "nearest"), [(3, "6x5", 2), (31, "8x6", 32), (32, "3x3", 24), (2, "2x1", 1)])
def test_a_refusal_names_the_nearest_count_that_works(ways, grid, nearest):
    with pytest.raises(jigsaw.JigsawError, match="the nearest that works") as error:
        jigsaw.make(grid=grid, assemblies=ways, seed=1)
    assert int(re.findall(r"\d+", str(error.value))[-1]) == nearest
    assert jigsaw.make(grid=grid, assemblies=nearest, seed=1).report.sound


@pytest.mark.long
def test_where_no_count_works_the_advice_is_to_leave_it_out():
    crowded = {"pieces": 24, "cut": "blocks", "style": "earlet", "cell": 20, "preset": "laser", "outline": "cat"}
    options = crowded | {"assemblies": 2, "seed": 1}
    with pytest.raises(jigsaw.JigsawError, match="leave out --assemblies") as error:
        jigsaw.make(**options)
    assert jigsaw.make(**options | error.value.advice[0].options).report.sound


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"fits": "identical"}, "any number of ways"),
        ({"whimsy": ["cat", "cat"]}, "has a double"),
        ({"whimsy": [shapely.Point(0, 0).buffer(9)]}, "more than one way round"),
    ],
)
def test_what_would_add_assemblies_is_refused(options, cause):
    with pytest.raises(jigsaw.JigsawError, match=cause):
        jigsaw.make(pieces=48, assemblies=2, seed=1, **options)
