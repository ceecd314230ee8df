import re
from collections import defaultdict

import numpy as np
import pytest
import shapely
from cut.tricks.judging import Cut
from hypothesis import given, settings
from hypothesis import strategies as st

import jigsaw


def flat_sides(cut):
    """For each piece away from the rim, the directions of its straight joints of half a piece or more."""
    rim, cell = shapely.union_all(cut.pieces).exterior, np.sqrt(shapely.area(cut.pieces).mean())
    found = defaultdict(list)
    for a, b, line in cut.joints:
        chord = np.subtract(line.coords[-1], line.coords[0])
        if cell / 2 <= line.length < np.hypot(*chord) + 0.001:
            for piece in (a, b):
                if cut.pieces[piece].intersection(rim).length == 0:
                    found[piece].append(chord / np.hypot(*chord))
    return found


@pytest.mark.long
@settings(max_examples=6)
@given(
    st.sampled_from(["ribbon", "hex", "random"]),
    st.sampled_from([None, "circle"]),
    st.sampled_from(["classic", "dovetail", "chunky", "none"]),
    st.integers(1, 7),
    st.integers(0, 999),
)
def test_as_many_inner_pieces_look_like_border_pieces_as_were_asked_for(
    tmp_path_factory, kind, outline, style, decoys, seed
):
    options = {"pieces": 56, "cut": kind, "outline": outline, "style": style, "seed": seed}
    cut = Cut(tmp_path_factory.mktemp("decoys"), decoys=decoys, **options)
    cut.assert_sound(locks=style != "none")
    assert len(flat_sides(cut)) == decoys == cut.report.decoys
    assert cut.report.interior == jigsaw.make(**options).report.interior


@pytest.mark.long
@pytest.mark.parametrize("kind", ["ribbon", "random"])
def test_a_false_corner_is_square_and_no_flat_side_fits_another(tmp_path, kind):
    cut = Cut(tmp_path, pieces=60, cut=kind, decoys=9, seed=1)
    assert any(len(sides) == 2 and abs(sides[0] @ sides[1]) < 0.001 for sides in flat_sides(cut).values())
    assert (cut.report.fits, cut.false_fits()) == ("unique", set())
    assert jigsaw.solve(cut.path).assemblies == 1


def test_decoys_are_interior_to_the_border_check(tmp_path):
    report = jigsaw.check(Cut(tmp_path, grid="8x6", decoys=10, seed=1).path).report
    assert (report.corner, report.edge, report.interior, report.sound) == (4, 20, 24, True)


def test_too_many_are_refused_with_a_number_that_works():
    with pytest.raises(jigsaw.JigsawError, match="no room for --decoys 50") as error:
        jigsaw.make(grid="6x5", decoys=50, seed=1)
    most = int(re.search(r"use --decoys (\d+)", str(error.value))[1])
    assert 8 <= jigsaw.make(grid="6x5", decoys=most, seed=1).report.decoys == most <= 12


def test_more_flat_sides_than_lengths_are_not_called_unique():
    report = jigsaw.make(grid="14x10", decoys=70, seed=1).report
    assert (report.decoys, report.fits) == (70, "varied")
    assert report.false_fits > 0
    with pytest.raises(jigsaw.JigsawError, match="use --fits varied"):
        jigsaw.make(grid="14x10", decoys=70, fits="unique", seed=1)
