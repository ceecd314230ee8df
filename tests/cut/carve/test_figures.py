"""Boards full of figures, and figures of several pieces."""

from collections import defaultdict

import judges
import numpy as np
import pytest
import shapely
import sweep
from shapely import affinity

import jigsaw
from jigsaw.cut.moving import unbent

ELEPHANT = {"pieces": 130, "size": "360x260", "whimsy": "elephant@180,130,150,0,7", "preset": "laser", "seed": 1}


def shape_of(made, whimsy):
    return shapely.union_all(made.to_shapely()[np.isin(made.puzzle.piece_id, whimsy["pieces"])])


def upright(made, whimsy):
    """Centered on the origin, unturned, and 1 mm long."""
    shape = affinity.rotate(
        affinity.translate(shape_of(made, whimsy), -whimsy["x"], -whimsy["y"]), -whimsy["angle"], (0, 0)
    )
    return affinity.scale(shape, 1 / whimsy["size"], 1 / whimsy["size"], origin=(0, 0))


def overlap(one, other):
    return (one & other).area / (one | other).area


@pytest.fixture(scope="module")
def crowded():
    return jigsaw.make(pieces=100, size="280x200", cut="random", whimsies=24, theme="sea", seed=2)


@pytest.fixture(scope="module")
def elephant():
    return jigsaw.make(cut="random", **ELEPHANT)


@pytest.mark.long
def test_a_quarter_of_the_pieces_are_figures_all_over_the_board(crowded, tmp_path):
    whimsies = crowded.report.whimsies
    shapes = [shape_of(crowded, whimsy) for whimsy in whimsies]
    assert (len(crowded), len(whimsies)) == (100, 24)
    assert max(abs(whimsy["angle"]) for whimsy in whimsies) <= 28
    assert shapely.area(shapes).sum() > 0.17 * 280 * 200
    everywhere = shapely.points(np.mgrid[20:261:10, 20:181:10].reshape(2, -1).T)
    assert shapely.distance(everywhere, shapely.union_all(shapes)).max() < 40
    assert min(shape.distance(shapely.box(0, 0, 280, 200).exterior) for shape in shapes) < 10
    sweep.assert_proven(crowded, tmp_path)


def test_a_repeat_is_mirrored_and_far_from_its_twin(crowded):
    by_name = defaultdict(list)
    for whimsy in crowded.report.whimsies:
        by_name[whimsy["name"]].append(whimsy)
    twins = [pair for pair in by_name.values() if len(pair) == 2]
    assert len(twins) == 10
    for first, second in twins:
        assert (first["mirrored"], second["mirrored"]) == (False, True)
        one, other = upright(crowded, first), upright(crowded, second)
        assert overlap(affinity.scale(one, -1, 1, origin=(0, 0)), other) > overlap(one, other) - 0.02
        assert np.hypot(first["x"] - second["x"], first["y"] - second["y"]) > 1.5 * first["size"]


@pytest.mark.long
def test_a_mirrored_figure_stays_so_when_it_is_saved_moved_and_cut_again():
    made = jigsaw.make(grid="8x6", whimsy="mirror:cat@60,60,45,0", seed=1)
    moved = jigsaw.edit(
        jigsaw.load(made.to_bytes("json"), name="a.json"), f"move {made.report.whimsies[0]['piece']}@95,60"
    )
    plain = jigsaw.make(grid="8x6", whimsy="cat@60,60,45,0", seed=1)
    wanted = affinity.scale(upright(plain, plain.report.whimsies[0]), -1, 1, origin=(0, 0))
    for each in (made, moved, jigsaw.make(moved, seed=2)):
        assert overlap(upright(each, each.report.whimsies[0]), wanted) > 0.97


@pytest.mark.long
def test_far_too_many_figures_are_refused_with_a_count_that_works():
    with pytest.raises(jigsaw.JigsawError, match="have no room") as refused:
        jigsaw.make(pieces=40, whimsies=30, seed=1)
    assert refused.value.advice[0].options == {"whimsies": 10}
    assert len(jigsaw.make(pieces=40, whimsies=10, seed=1).report.whimsies) == 10


@pytest.mark.long
@pytest.mark.parametrize(
    "options",
    [{"pieces": 500, "size": "600x420", "whimsies": 110}, {"pieces": 200, "outline": "squirrel", "whimsies": 45}],
)
def test_boards_as_full_of_figures_as_a_premium_makers(options, tmp_path):
    made = jigsaw.make(cut="random", preset="laser", seed=5, **options)
    assert (len(made), len(made.report.whimsies)) == (options["pieces"], options["whimsies"])
    assert not len(judges.weak(made.to_shapely(), 2.18))


def test_a_divided_figure_keeps_its_outline_and_its_pieces_interlock(elephant, tmp_path):
    (whimsy,) = elephant.report.whimsies
    whole = jigsaw.make(cut="random", **ELEPHANT | {"whimsy": "elephant@180,130,150,0"})
    parts = elephant.to_shapely()[whimsy["pieces"]]
    assert len(elephant) == 130 and len(parts) == 7
    assert shapely.union_all(parts).hausdorff_distance(shape_of(whole, whole.report.whimsies[0])) < 0.3
    assert not any(judges.slides_apart(line, 0.2) for *_, line in judges.joints(parts))
    trunk, legs = parts[shapely.bounds(parts)[:, 0].argmin()], parts[np.argsort(shapely.bounds(parts)[:, 3])[-2:]]
    assert shapely.area([trunk, *legs]).max() < shapely.area(parts).mean()
    sweep.assert_proven(elephant, tmp_path)


def test_the_lines_of_a_divided_figure_lie_on_its_own_pieces(elephant):
    loaded = jigsaw.load(elephant.to_bytes("json"), name="a.json")
    assert loaded.report.whimsies == elephant.report.whimsies and len(loaded.puzzle.engraving) > 1
    for piece, lines in loaded.puzzle.engraving.items():
        assert loaded.to_shapely()[piece].buffer(0.15).contains(shapely.multipoints(lines.flatten_within(0.01).points))


@pytest.mark.long
def test_a_divided_figure_moves_and_goes_as_one_and_survives_other_edits(elephant):
    (whimsy,) = elephant.report.whimsies
    moved = jigsaw.edit(elephant, f"move {whimsy['pieces'][3]}@170,125", "whimsy cat@305,130,50")
    assert moved.report.whimsies[0] == whimsy | {"x": 170, "y": 125}
    assert overlap(upright(moved, moved.report.whimsies[0]), upright(elephant, whimsy)) > 0.99
    assert len(jigsaw.make(moved, seed=2).report.whimsies[0]["pieces"]) == 7
    removed = jigsaw.edit(elephant, f"remove {whimsy['pieces'][-1]}")
    assert removed.report.sound and removed.report.whimsies is None and not removed.puzzle.role.any()


def test_a_cut_file_whose_figure_has_a_loose_limb_is_not_sound(elephant):
    puzzle, (whimsy,) = elephant.puzzle, elephant.report.whimsies
    inner = np.flatnonzero(np.isin(puzzle.sides, whimsy["pieces"]).all(axis=1))
    assert jigsaw.check(
        jigsaw.load(unbent(puzzle, inner)).to_bytes("svg", force=True), name="a.svg"
    ).report.unheld_pieces


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"whimsy": "cat@80,60,40,0,9"}, r"room for \d pieces? at 40 mm, not 9"),
        ({"void": "cat@80,60,80,0,2"}, "a void has no pieces"),
        ({"whimsy": "letters:AB@80,60,80,0,3"}, "cannot be divided"),
        ({"whimsy": "cat@80,60,80,0,2.5"}, "the pieces of cat"),
    ],
)
def test_a_figure_that_cannot_be_divided_is_refused_with_the_cause(options, cause):
    with pytest.raises(jigsaw.JigsawError, match=cause):
        jigsaw.make(grid="8x6", seed=1, **options)
