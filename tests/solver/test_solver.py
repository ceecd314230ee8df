from xml.etree import ElementTree

import drawn
import numpy as np
import pytest
import shapely
import shapely.affinity

import jigsaw
from jigsaw.geometry.curves import Curves
from jigsaw.solver.assemblies import assemblies
from jigsaw.solver.deadline import NEVER
from jigsaw.solver.forms import find_forms
from jigsaw.solver.pieces import LoosePieces
from jigsaw.solver.search import count_assemblies


def brute_force(board):
    """Try every piece every way round in every cell. A side is 1 for a tab, -1 for a blank and 0 if flat."""
    pieces = []
    for outline in board.outlines():
        heads = [(outline[n + 4] - outline[n]) / (outline[n + 9] - outline[n]) for n in range(0, 36, 9)]
        pieces.append([int(np.sign(round(-head.imag, 6))) for head in heads])
    columns, rows = board.columns, board.rows

    def ways(placed, left):
        if not left:
            return 1
        row, column = divmod(len(placed), columns)
        total = 0
        for piece in left:
            for turn in range(4):
                top, right, bottom, side = sides = pieces[piece][turn:] + pieces[piece][:turn]
                fits = top == (-placed[-columns][2] if row else 0) and side == (-placed[-1][1] if column else 0)
                if fits and not (right and column == columns - 1) and not (bottom and row == rows - 1):
                    total += ways([*placed, sides], left - {piece})
        return total

    return ways([], frozenset(range(len(pieces)))) // (4 if columns == rows else 2)


@pytest.mark.parametrize(("columns", "rows"), [(2, 2), (4, 1), (3, 2), (4, 2), (3, 3), (4, 3)])
@pytest.mark.parametrize("seed", range(3))
def test_identical_joints_agree_with_brute_force(columns, rows, seed):
    board = drawn.Board(columns, rows, seed, alike=True)
    solution = jigsaw.solve(drawn.svg(board.short_lines()))
    assert (solution.assemblies, solution.complete) == (brute_force(board), True)


@pytest.mark.parametrize("seed", range(3))
def test_flat_inner_sides_agree_with_brute_force(seed):
    board = drawn.Board(3, 3, seed, alike=True)
    for side in [(1, 1, "h"), (1, 0, "v"), (2, 2, "v")][: seed + 1]:
        board.set(*side, drawn.PLAIN)
    assert jigsaw.solve(drawn.svg(board.short_lines())).assemblies == brute_force(board)


@pytest.mark.parametrize(
    ("paths", "count"),
    [
        # Four squares: 4! places and 4 turns each, over the 4 turns of the whole.
        (["M0,0H40V40H0Z", "M20,0V40", "M0,20H40"], 24 * 4**4 // 4),
        # Three dominoes tile 3x2 in 3 ways, which needs a long side against two short ones.
        (["M0,0H60V40H0Z", "M20,0V40", "M40,0V40"], 3 * 6 * 2**3 // 2),
        # Two halves of a disc only go together one way.
        (["M0,0a20,20 0 0 0 40,0a20,20 0 0 0 -40,0", "M0,0H40"], 1),
        # Three unequal slices go round in two orders.
        (["M0,0a20,20 0 0 0 40,0a20,20 0 0 0 -40,0", "M0,0H20V20", "M20,0l16,-12"], 2),
    ],
)
def test_straight_cuts_with_known_counts(paths, count):
    solution = jigsaw.solve(drawn.svg(paths))
    assert (solution.assemblies, solution.complete) == (count, True)


def test_a_piece_inside_another():
    assert jigsaw.solve(drawn.svg(["M0,0H50V30H0Z", "M10,10C30,0 30,25 12,20Z"])).assemblies == 1


@pytest.mark.parametrize(
    "recipe",
    [
        {"grid": "1x1"},
        {"grid": "12x9", "corner_radius": 5},
        {"grid": "5x5", "style": "double"},
        {"grid": "5x4", "style": "none"},
        {"grid": "5x5", "cut": "hex"},
        {"pieces": 30, "cut": "random", "outline": "circle"},
        {"pieces": 30, "outline": "ellipse"},
        {"pieces": 48, "whimsy": "cat", "void": "star"},
        {"pieces": 40, "decoys": 3},
    ],
    ids=lambda recipe: "-".join(map(str, recipe.values())),
)
def test_a_unique_cut_has_one_assembly(recipe):
    solution = jigsaw.solve(jigsaw.make(seed=2, **recipe))
    assert (solution.assemblies, solution.complete) == (1, True)


@pytest.mark.parametrize(("recipe", "count"), [({"pieces": 44, "cut": "random"}, 32), ({"grid": "7x6"}, 6)])
def test_trick_puzzles_from_the_written_file(recipe, count, tmp_path):
    jigsaw.make(seed=2, assemblies=count, outputs=tmp_path / "cut.svg", **recipe)
    assert jigsaw.solve(tmp_path / "cut.svg").assemblies == count


def test_the_tolerance_decides_whether_near_twins_swap():
    board = twins()
    board.sides[3, 1, "h"][2:8] += 0.1
    assert counts(board, 0.03, 0.15) == [1, 2]


def test_every_assembly_fills_the_outline_whatever_the_shuffle():
    board = drawn.Board(3, 2, seed=1, alike=True)
    loaded = jigsaw.load(drawn.svg(board.short_lines()))
    for shuffle in range(2):
        loose = LoosePieces.of(loaded.puzzle, 0.3, shuffle)
        found = list(assemblies(loose, count_assemblies(loose, 1000, NEVER).arrangements))
        assert (len(found), found[0]) == (brute_force(board), {})
        for assembly in found:
            pieces = loaded.to_shapely()
            for piece, (turn, shift) in assembly.items():
                matrix = [turn.real, -turn.imag, turn.imag, turn.real, shift.real, shift.imag]
                pieces[piece] = shapely.affinity.affine_transform(pieces[piece], matrix)
            assert shapely.union_all(pieces).symmetric_difference(shapely.box(0, 0, 60, 40)).area < 2


def test_limits_are_reported():
    board = drawn.Board(3, 3, alike=True)
    data, count = drawn.svg(board.short_lines()), brute_force(board)
    assert jigsaw.solve(data, limit=count).complete
    short = jigsaw.solve(data, limit=count - 1)
    assert (short.assemblies, short.complete, short.stopped_by) == (count - 1, False, "limit")
    late = jigsaw.solve(data, seconds=1e-9)
    assert (1 <= late.assemblies <= count, late.complete, late.stopped_by) == (True, False, "time")
    assert late.svg().count('id="assembly-') == 1


def test_the_command(tmp_path):
    board = drawn.Board(3, 3, alike=True)
    (tmp_path / "cut.svg").write_bytes(drawn.svg(board.short_lines()))
    status, result, _ = drawn.run("solve", tmp_path / "cut.svg", "--json", "-o", tmp_path / "ways.svg", "--draw", 3)
    assert (status, result["assemblies"], result["complete"]) == (0, brute_force(board), True)
    groups = ElementTree.parse(tmp_path / "ways.svg").iterfind("{*}g")
    assert [group.get("id") for group in groups] == [f"assembly-{n}" for n in range(1, 4)]
    assert drawn.run("solve", tmp_path / "cut.svg", "--seconds", "soon")[0] == 2


def test_too_many_fits_are_refused(monkeypatch):
    monkeypatch.setattr("jigsaw.solver.forms.MOST_FITS", 50)
    with pytest.raises(jigsaw.JigsawError, match="smaller --fit-tolerance"):
        jigsaw.solve(drawn.svg(drawn.Board().short_lines()), fit_tolerance=5)


@pytest.mark.parametrize(
    ("paths", "distinct"),
    [(["M0,0H40V40H0Z", "M20,0V40", "M0,20H40"], 1), (["M0,0H60V40H0Z", "M20,0V40", "M40,0V40"], 2)],
    ids=["four squares", "three dominoes"],
)
def test_distinct_assemblies_leave_out_swaps_of_congruent_pieces(paths, distinct):
    assert jigsaw.solve(drawn.svg(paths)).to_dict()["distinct_assemblies"] == distinct


def test_a_joint_that_ends_in_cusps_of_the_outline():
    joint = "M0,0H14A4,4 0 1 1 20,0H40"
    solution = jigsaw.solve(
        drawn.svg([f"{joint}a8,8 0 0 0 0,-16H0a8,8 0 0 0 0,16", "M40,0a12,12 0 0 1 0,24H0A12,12 0 0 1 0,0"])
    )
    assert (solution.assemblies, solution.complete) == (1, True)


def test_the_puzzle_as_it_was_cut_counts_even_if_the_search_misses_it(monkeypatch):
    monkeypatch.setattr("jigsaw.solver.partial.PartialAssembly.try_placement", lambda *_: None)
    solution = jigsaw.solve(drawn.svg(drawn.Board().short_lines()))
    assert (solution.summary, solution.complete, solution.stopped_by) == ("at least 1 assembly", False, "shape")


def twins():
    """A board whose pieces 1,1 and 3,1 are congruent, and in which no other joints come near each other."""
    board = drawn.Board(5, 3, seed=4)
    for column, row, way in ((1, 1, "h"), (1, 2, "h"), (1, 1, "v"), (2, 1, "v")):
        board.sides[column + 2, row, way] = board.sides[column, row, way] + 40
    return board


def counts(board, *tolerances):
    data = drawn.svg(board.short_lines())
    return [jigsaw.solve(data, fit_tolerance=tolerance).assemblies for tolerance in tolerances]


@pytest.mark.parametrize("way", [1, 1j, -1j])
def test_twins_whose_joints_fit_only_after_a_shift(way):
    """One tab is 0.16 mm from its twin's with the chords aligned, and half of that after a shift."""
    board = twins()
    board.sides[3, 1, "h"][2:8] += 0.16 * way
    assert counts(board, 0.05, 0.11) == [1, 2]


@pytest.mark.parametrize("way", [1, 1j, -1 - 1j])
def test_twins_whose_junctions_meet_only_after_a_shift_and_a_turn(way):
    """One junction is 0.18 mm from its twin's, and all else is the same."""
    board = twins()
    for points in board.sides.values():
        points[points == 60 + 20j] += 0.18 * way / abs(way)
    assert counts(board, 0.05, 0.11) == [1, 2]


def test_a_joint_that_fits_itself_turned_round_only_after_a_shift():
    """An S that is 0.08 mm off its center is 0.16 mm from itself turned round, with the chords aligned."""
    points = np.array([0, 3, 4 + 6j, 7 + 6j, 10 + 6j, 10 - 6j, 13 - 6j, 16 - 6j, 17, 20])
    points[2:8] += 0.08j
    cubics = points[np.arange(0, 9, 3)[:, None] + np.arange(4)][..., None].view(float)
    both_ways = Curves.of([cubics, cubics[::-1, ::-1]])
    for tolerance, fits_itself in ((0.05, False), (0.11, True)):
        forms = find_forms(both_ways, tolerance)
        assert (forms.of_side[0] in forms.mates[forms.of_side[0]]) == fits_itself
