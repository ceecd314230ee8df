"""Pieces are put together as they were cut, or not at all."""

import io
import json
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from edgecheck import assemble, scan_pictures
from edgecheck.assembly.confirming import confirmed_clusters
from edgecheck.assembly.filling import Filling, sure_part
from edgecheck.assembly.result import where_on

EXAMPLES = Path(__file__).parents[3] / "examples"
GRID = (8, 6)


@pytest.fixture(scope="module")
def cut(photos):
    return photos.cut_pieces(*GRID, seed=11)


def scanned(photos, pieces, count=3, **scene):
    """A scan of the pieces, and the piece that each shape truly is."""
    box = photos.photograph_box(pieces, count, photos.Scene(**{"cell_pixels": 75} | scene), seed=2)
    scan = scan_pictures([photo for photo, _, _ in box])
    truth = {
        shape.number: own[np.hypot(*(middles - shape.center).T).argmin()]
        for picture, (_, middles, own) in zip(scan.pictures, box, strict=True)
        for shape in picture.shapes
    }
    return scan, truth


@pytest.fixture(scope="module")
def whole(photos, cut):
    return scanned(photos, cut)


def without(scan, numbers):
    return scan.with_settled(dict.fromkeys(map(int, numbers)))


def assert_as_cut(assembly, cells):
    """Every two placed pieces are as far apart as in the puzzle."""
    placed = [number for number in cells if assembly.place_of(number)]
    for first, second in combinations(placed, 2):
        found, true = (
            np.subtract(assembly.place_of(first), assembly.place_of(second)),
            np.subtract(cells[first], cells[second]),
        )
        assert sorted(abs(found)) == pytest.approx(sorted(abs(true)))


def cells_of(truth, grid=GRID):
    return {number: np.multiply(piece.place, grid) for number, piece in truth.items()}


def test_photos_from_different_distances_and_slants_come_out_whole(whole):
    assembly = assemble(whole[0])
    assert (assembly.grid, assembly.placed, assembly.holes, assembly.trades) == (GRID, 48, (), ())
    assert_as_cut(assembly, cells_of(whole[1]))


def test_turning_a_piece_as_told_brings_its_flat_side_to_the_top(whole):
    assembly = assemble(whole[0])
    for column in range(1, GRID[0] - 1):
        shape = whole[0].shape(assembly.shape_at((column, 0)))
        flat = shape.reading.side_lines[shape.sides.index("flat")]
        turned = (flat[-1] - flat[0]) * np.exp(1j * np.radians(assembly.placements[shape.number].turn))
        assert abs(np.angle(turned, deg=True)) < 8  # the photo's slant is the rest


@pytest.mark.parametrize("seed", range(4))
def test_a_fifth_absent_leaves_holes_and_no_wrong_joint(whole, seed):
    assembly = assemble(without(whole[0], np.random.default_rng(seed).permutation(48)[:10] + 1))
    assert assembly.placed >= 25
    assert_as_cut(assembly, cells_of(whole[1]))


@pytest.mark.parametrize(
    ("index", "words"), [(0, "corner: a corner"), (2, "third piece from the"), (19, "row from the")]
)
def test_a_hole_is_named_with_the_piece_that_it_needs(whole, cut, index, words):
    number = next(number for number, piece in whole[1].items() if piece is cut[index])
    assembly = assemble(without(whole[0], [number]))
    (hole,) = assembly.holes
    assert (hole.sides.count("tab"), hole.sides.count("blank")) == (cut[index].tabs, cut[index].blanks)
    assert (words in hole.description, assembly.scan.grid, assembly.scan.differs) == (True, GRID, True)
    assert not {"lost", "missing"} & set(" ".join(assembly.advice).split())


def test_a_miscounted_grid_is_put_right(whole):
    assembly = assemble(replace(whole[0], given_grid=(9, 6)))
    assert (assembly.grid, assembly.is_whole, assembly.scan.differs) == (GRID, True, True)
    assert "not the one that was given" in assembly.scan.notes[-1]


def test_only_places_beside_a_piece_are_named(whole):
    right_end = [number for number, cell in cells_of(whole[1]).items() if cell[0] > 5]
    assembly = assemble(replace(without(whole[0], right_end), given_grid=GRID))
    named = [line for line in assembly.advice if line.startswith("Hole")]
    assert (len(assembly.holes), len(named), "The map shows 12 more empty places." in assembly.advice) == (18, 6, True)


def test_places_in_words():
    assert [where_on((30, 20), place) for place in [(2, 0), (29, 19), (0, 18), (10, 17)]] == [
        "the third piece from the left on the top edge",
        "the bottom right corner",
        "the second piece from the bottom on the left edge",
        "the 11th piece from the left in the third row from the bottom",
    ]


def test_a_piece_of_another_puzzle_is_left_over_even_beside_a_hole_of_its_class(photos, cut):
    foreign = [
        piece
        for piece in photos.cut_pieces(*GRID, seed=12)
        if (piece.tabs, piece.blanks) == (cut[19].tabs, cut[19].blanks)
    ]
    scan, truth = scanned(photos, [*cut[:19], *cut[20:], *foreign[:3]])
    assembly = assemble(scan)
    strays = tuple(number for number, piece in truth.items() if any(piece is other for other in foreign))
    assert (assembly.placed, len(assembly.holes), assembly.strays, assembly.unplaced) == (47, 1, strays, strays)


def test_a_piece_that_was_moved_and_shown_again_counts_once(photos, cut):
    again = photos.photograph([cut[3], cut[20], cut[30]], photos.Scene(cell_pixels=90), seed=5)[0]
    scan = scan_pictures([photos.photograph(cut, photos.Scene(), seed=4)[0], again])
    assert (scan.pieces, assemble(scan).scan.pieces, assemble(scan).scan.agrees) == (51, 48, True)


def test_a_doubtful_shape_that_fits_is_a_piece_and_one_too_many_is_none(whole):
    scan = whole[0]
    doubted = replace(scan.shape(7), sides=(), doubt="faint")
    last = replace(scan.pictures[-1], shapes=(*scan.pictures[-1].shapes, replace(doubted, number=49, reading=None)))
    scan = replace(scan, pictures=(*scan.pictures[:-1], last)).with_shapes({7: doubted})
    settled = assemble(scan).scan
    assert (scan.doubtful, settled.doubtful, settled.pieces, settled.agrees) == (2, 0, 48, True)


def repeating(photos, columns, rows):
    """A grid whose inner pieces are all cut alike, since every joint is one shape."""
    head = 0.5 - 0.17j + 0.14 * np.exp(1j * np.radians(np.linspace(125, 415, 30)))
    tab = np.concatenate([[0, 0.42], head, [0.58, 1]])
    made = []
    for row, column in np.ndindex(rows, columns):
        is_flat = row == 0, column == columns - 1, row == rows - 1, column == 0
        sides = [np.array([0, 1]) if flat else tab if d < 2 else tab.conj() for d, flat in enumerate(is_flat)]
        outline = np.concatenate([(side - 0.5 - 0.5j) * 1j**d for d, side in enumerate(sides)])
        place = (column + 0.5) / columns, (row + 0.5) / rows
        made.append(photos.CutPiece(np.column_stack([outline.real, outline.imag]), place, 0, 0))
    return made


def test_where_a_die_repeats_a_shape_those_pieces_can_trade_places(photos):
    scan, truth = scanned(photos, repeating(photos, 4, 3), count=1)
    assembly = assemble(scan)
    traded = sorted(
        sorted(tuple(np.floor(cells_of(truth, (4, 3))[number])) for number in trade) for trade in assembly.trades
    )
    assert (assembly.is_whole, traded) == (True, [[(1, row), (2, row)] for row in range(3)])


def test_the_print_tells_such_pieces_apart(photos):
    front = Image.open(EXAMPLES / "harbor.jpg").convert("RGB")
    front = front.resize((800, 500))  # so that a cell's eighth of the width runs on into its neighbors
    scan, truth = scanned(
        photos, repeating(photos, 8, 5), count=1, front=front, background=(10, 10, 12), shadow=0.1, cell_pixels=110
    )
    assembly = assemble(scan)
    assert assembly.is_whole
    assert_as_cut(assembly, cells_of(truth, (8, 5)))


def test_a_joint_on_trial_stays_only_in_a_loop():
    clusters = confirmed_clusters({(0, 1): 6, (1, 2): 6, (0, 2): 6, (2, 3): 6, (3, 4): 12}, sure=10)
    assert clusters == {0: 0, 1: 0, 2: 0, 3: 3, 4: 3}


def test_nothing_stays_placed_that_only_a_rejected_piece_held(whole):
    board = assemble(whole[0]).board
    filling = Filling(board.main.tops, GRID, 0)
    wall = [top // 4 for cell, top in board.main.tops.items() if cell.real == 2]
    kept = sure_part(filling, board.solution.evidence, None, unsure=wall)
    assert {cell.real for cell in kept} == {3, 4, 5, 6, 7}


def test_the_command_prints_the_promised_keys_and_draws_the_map(run, tmp_path):
    arguments = "scan", EXAMPLES / "pieces.jpg", "--assemble", "--not-piece", "1"
    result = run(*arguments, "--json", "-o", tmp_path / "map.png", "--marked", tmp_path / "marked.jpg")
    found = json.loads(result.stdout)
    assembly, shapes = found["assembly"], found["pictures"][0]["shapes"]
    assert (result.exit_code, assembly["grid"], assembly["placed"], assembly["unplaced"]) == (1, [6, 4], 23, [])
    places = [shape["place"] for shape in shapes[1:]] + [hole["place"] for hole in assembly["empty"]]
    assert sorted(map(tuple, places)) == list(np.ndindex(6, 4))
    pixels = np.asarray(Image.open(tmp_path / "map.png"))
    hole, back = (
        (np.abs(pixels - np.array(color)).max(axis=2) < reach).sum()
        for color, reach in [((255, 214, 214), 1), ((170, 155, 128), 45)]
    )
    assert back / hole == pytest.approx(23, rel=0.4)
    assert assembly["empty"][0]["description"] in " ".join(run(*arguments).stdout.split())


def test_too_few_pieces_to_join(photos, cut):
    assembly = assemble(scan_pictures(photos.photograph(cut[:1], photos.Scene(), seed=1)[0]))
    assert (assembly.grid, assembly.placed, assembly.unplaced) == (None, 0, (1,))
    assert Image.open(io.BytesIO(assembly.map_picture())).format == "JPEG"


@pytest.mark.parametrize(
    ("names", "grid"),
    [
        ("scans/4x3-backs-*", (4, 3)),
        ("scans/7x7-backs-*", (7, 7)),
        ("scans/7x7-fronts-*", (7, 7)),
        ("scans/8x4-fronts*", (8, 4)),
        ("boxes/9x6-*", (9, 6)),
        ("boxes/10x5-*", (10, 5)),
        ("failing/scan-overlap-*", (3, 2)),
    ],
)
def test_real_puzzles_come_out_whole(outside_files, names, grid):
    assembly = assemble(scan_pictures(sorted(outside_files.glob(names))))
    assert (assembly.grid, assembly.is_whole, assembly.scan.agrees) == (grid, True, True)


@pytest.mark.long
def test_a_real_puzzle_that_lacks_a_sixth(outside_files):
    scan = scan_pictures(sorted(outside_files.glob("boxes/part-of-300-*")))
    assembly = assemble(scan)
    assert (scan.pieces, scan.doubtful, assembly.grid, assembly.placed >= 245) == (252, 0, (20, 15), True)


@pytest.mark.long
def test_a_thousand_pieces_in_fifteen_photos(photos):
    scan, truth = scanned(photos, photos.cut_pieces(40, 25, seed=1), count=15)
    for absent, fewest in (0, 980), (200, 600):
        assembly = assemble(without(scan, np.random.default_rng(1).permutation(1000)[:absent] + 1))
        assert assembly.placed >= fewest
        assert_as_cut(assembly, cells_of(truth, (40, 25)))
