from dataclasses import replace

import numpy as np
import pytest
import shapely

import jigsaw
from jigsaw.cut.build import build, build_rows
from jigsaw.cut.order import in_cutting_order
from jigsaw.cut.plan import plan_for
from jigsaw.geometry.curves import Curves, lines
from jigsaw.geometry.graphs import components
from jigsaw.options import Recipe
from jigsaw.puzzle import VOID
from jigsaw.trace import trace, without
from jigsaw.verify.classify import KINDS, classify
from jigsaw.verify.invariants import validate
from jigsaw.verify.pinches import find_pinches


def frame_and_pane(inset=10.0):
    square = np.array([[0, 0], [1, 0], [1, 1], [0, 1.0]])
    nodes = np.concatenate([30 * square, inset + (30 - 2 * inset) * square])
    ends = np.array([[i, i // 4 * 4 + (i + 1) % 4] for i in range(8)])
    return trace((30, 30), nodes, ends, Curves.regular(lines(nodes[ends[:, 0]], nodes[ends[:, 1]])[:, None]))


def mirrored(curves):
    return Curves(curves.cubics[..., ::-1], curves.offsets)


def test_a_piece_with_a_hole_is_valid_classed_and_solid():
    puzzle = frame_and_pane()
    validate(puzzle)
    assert sorted(puzzle.flatten().areas()) == [100, 800]
    assert sorted(KINDS[kind] for kind in classify(puzzle)) == ["corner", "interior"]
    assert puzzle.neighbors()[0].tolist() == [1, 0]
    meshes = jigsaw.bevel(jigsaw.extrude(puzzle.flatten(), 2), 0.5).meshes().to_trimesh(30)
    assert all(mesh.is_volume for mesh in meshes)
    assert sorted(mesh.euler_number for mesh in meshes) == [0, 2]


def test_the_wall_between_a_hole_and_the_outline_is_measured():
    puzzle = frame_and_pane(inset=1.5)
    assert find_pinches(puzzle, puzzle.flatten_cuts(), 2).width.min() == pytest.approx(1.5, abs=1e-4)


def test_a_void_leaves_its_neighbors_interior():
    puzzle = jigsaw.make(grid="5x5", seed=1).puzzle
    holed = without(puzzle, np.arange(25) == 12, VOID)
    validate(holed)
    assert np.bincount(classify(holed)).tolist() == [4, 12, 8]


def test_a_hexagon_board_tiles_its_rectangle_with_six_sided_pieces():
    made = jigsaw.make(cut="hex", grid="7x6", size="140x105", seed=2)
    validate(made.puzzle)
    pieces = made.to_shapely()
    assert shapely.is_valid(pieces).all()
    assert shapely.area(pieces).sum() == pytest.approx(shapely.union_all(pieces).area) == pytest.approx(140 * 105)
    assert set(np.diff(made.puzzle.neighbors()[1])[classify(made.puzzle) == 2]) == {6}
    assert (made.report.corner, made.report.expected_border) == (4, None)


@pytest.mark.parametrize(
    "options", [{}, {"cut": "hex"}, {"style": "heart,chunky", "jiggle": 0.15}, {"tab_size": 0.32, "corner_radius": 4}]
)
def test_a_window_equals_the_same_part_of_the_whole_grid(options):
    plan = plan_for(Recipe(grid="9x44", seed=3, fits="varied", **options))
    whole = build(plan).puzzle
    for rows in (range(3), range(20, 22), range(43, 44)):
        window = build_rows(plan, rows).puzzle
        same = whole.select(np.arange(9 * rows.start, 9 * rows.stop))
        for name in ("piece_id", "darts", "sides", "edge_key", "nodes"):
            assert np.array_equal(getattr(window, name), getattr(same, name)), name
        assert np.array_equal(window.curves.cubics, same.curves.cubics)


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        (lambda p: replace(p, darts=np.append(p.darts[1], p.darts[1:])), "same side"),
        (lambda p: replace(p, darts=np.append(p.darts[1::-1], p.darts[2:])), "not closed"),
        (lambda p: replace(p, nodes=p.nodes + 0.001), "does not end on its node"),
        (lambda p: replace(p, nodes=p.nodes[:, ::-1], curves=mirrored(p.curves)), "wrong way"),
        (lambda p: replace(p, sides=p.sides[:, ::-1]), "wrong piece"),
    ],
)
def test_validate_names_each_kind_of_damage(damage, fault):
    with pytest.raises(jigsaw.JigsawError, match=fault):
        validate(damage(jigsaw.make(grid="3x2", seed=1).puzzle))


@pytest.mark.parametrize("reorder", [lambda puzzle: puzzle, in_cutting_order])
def test_no_piece_comes_free_before_it_must_and_the_border_is_last(reorder):
    puzzle = reorder(jigsaw.make(grid="8x6", seed=1).puzzle)
    validate(puzzle)
    assert puzzle.joints.tolist() == list(range(len(puzzle.joints)))
    # Five lines and one upright stroke is as much as can be cut without closing a loop.
    first = puzzle.ends[: 8 * 5 + 6]
    assert len(set(components(len(puzzle.nodes), first))) == len(puzzle.nodes) - len(first)
