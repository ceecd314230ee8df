"""Regions that are no pieces, and flaws that must cost none."""

import drawn
import numpy as np
import pytest

import edgecheck
import jigsaw
from jigsaw.verify.invariants import validate

BOARD = drawn.Board()


def circle(x, y, radius):
    return f"M{x - radius},{y}a{radius},{radius} 0 0 0 {2 * radius},0a{radius},{radius} 0 0 0 {-2 * radius},0Z"


def loose(count=12):
    return [drawn.cubics(points + 0.8 * points[0]) + "Z" for points in BOARD.outlines()][:count]


@pytest.mark.parametrize("count", [2, 12])
@pytest.mark.parametrize("group", ["sheet", "Border", "cuts"])
def test_a_sheet_around_loose_pieces_is_no_piece(count, group):
    sheet = f'<g id="{group}" fill="none" stroke="black"><rect x="-20" y="-20" width="200" height="150"/></g>'
    report = jigsaw.check(drawn.svg([*loose(count), circle(-12, -12, 2)], before=sheet)).report
    assert report.pieces == count
    assert "sheet" in report.notes[0]


@pytest.mark.parametrize(
    "holes",
    [
        [circle(24, 4, 1), circle(76, 56, 1.2)],
        [circle(4, 4, 1.8), circle(4, 4, 0.6)],
        ["M3,3l3,0l-1,1l1,2l-3,-1Z"],
    ],
    ids=["screws", "an eye with a pupil", "a small shape"],
)
def test_holes_in_pieces_keep_the_grid(holes, tmp_path):
    loaded = jigsaw.load(drawn.svg([*BOARD.short_lines(), *holes]), min_wall=0.5)
    validate(loaded.puzzle)
    assert (len(loaded), loaded.report.grid, loaded.report.border, loaded.report.sound) == (12, (4, 3), 10, True)
    assert "holes" in loaded.report.notes[0]
    assert any(piece.interiors for piece in loaded.to_shapely())
    loaded.write(tmp_path / "p.json", tmp_path / "p.svg", tmp_path / "p.glb")
    assert [jigsaw.check(tmp_path / name).report.pieces for name in ("p.json", "p.svg", "p.glb")] == [12] * 3
    assert edgecheck.check_layout(tmp_path / "p.json").ok
    assert jigsaw.solve(loaded, fit_tolerance=0.02).assemblies == 1


def test_a_loose_piece_with_three_holes_is_no_frame():
    report = jigsaw.check(drawn.svg([*loose(), circle(3, 3, 0.7), circle(6, 3, 0.7), circle(3, 6, 0.7)])).report
    assert report.pieces == 12


def test_marks_beside_the_puzzle_are_left_out():
    report = jigsaw.check(drawn.svg([*BOARD.short_lines(), circle(-9, -9, 1.5), circle(89, 69, 1.5)])).report
    assert (report.pieces, report.size_mm, report.notes) == (12, (80, 60), ("ignored 2 small loops beside the puzzle",))


@pytest.mark.parametrize(
    "openings",
    [
        [circle(x, y, 2) for x in (9, 91) for y in (9, 51)],
        [circle(50, 30, 22)],
        [circle(9, 9, 2), circle(91, 9, 2), "M30,15h40v30h-40Z"],
    ],
)
def test_a_plate_with_holes_holds_no_puzzle(openings):
    with pytest.raises(jigsaw.JigsawError, match="holds no puzzle: it has one outline with holes"):
        jigsaw.check(drawn.svg(["M0,0H100V60H0Z", *openings]))


@pytest.mark.parametrize("side", [-0.3, 0.3])
def test_a_speck_of_a_loop_is_no_piece(side):
    frame = f"M0,0H10C10.6,{side} 9.6,{side} 10.15,0H80V60H0Z"
    report = jigsaw.check(drawn.svg([*BOARD.short_lines()[:-1], frame])).report
    assert (report.pieces, report.grid, report.sound) == (12, (4, 3), True)
    assert "1 tiny loop" in report.notes[0]


@pytest.mark.parametrize("seed", range(16))
def test_a_hook_at_a_junction_costs_no_piece(seed):
    """A cut sets out in any direction, by a handle of up to half a millimeter, before it takes its course."""
    board, random = drawn.Board(3, 2), np.random.RandomState(seed)
    points = board.sides[(1, 0, "v") if seed % 2 else (1, 1, "v")]
    points[1] = points[0] + 10 ** random.uniform(-2, -0.3) * np.exp(1j * random.uniform(0, 2 * np.pi))
    points[2] += random.uniform(-2, 2)
    puzzle = jigsaw.load(drawn.svg(board.short_lines())).puzzle
    validate(puzzle)
    assert len(puzzle) == 6


@pytest.mark.parametrize("radius", [17, 20, 26])
def test_large_round_corners_keep_the_grid(radius):
    """Cuts that overshoot the rounded outline are strays."""
    frame = f'<rect width="120" height="100" rx="{radius}" fill="none" stroke="black"/>'
    report = jigsaw.check(drawn.svg(drawn.Board(6, 5).short_lines()[:-1], before=frame)).report
    assert (report.pieces, report.corner, report.grid) == (30, 4, (6, 5))


def test_a_disc_in_a_ring_in_a_frame_is_three_pieces():
    assert len(jigsaw.load(drawn.svg(["M0,0H80V60H0Z", circle(38, 30, 22), circle(39, 31, 10)]))) == 3


@pytest.mark.parametrize("seed", [0, 5, 27, 40, 42, 128])
def test_hooks_at_every_junction_cost_no_piece(seed):
    """Each joint is drawn in steps of 1 mm or so, and its first and last handles point anywhere."""
    random, lines = np.random.RandomState(seed), []
    for joint in drawn.Board().joints():
        points = drawn.flattened(joint, 10)
        handles = np.gradient(points) / 3
        handles[[0, -1]] = 10 ** random.uniform(-2, -0.5, 2) * np.exp(2j * np.pi * random.rand(2))
        steps = np.stack([points[:-1] + handles[:-1], points[1:] - handles[1:], points[1:]], axis=1)
        lines.append(drawn.cubics([points[0], *steps.ravel()]))
    puzzle = jigsaw.load(drawn.svg([*lines, BOARD.frame()])).puzzle
    validate(puzzle)
    assert len(puzzle) == 12
