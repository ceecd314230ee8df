"""Grown cuts, judged by shapely on tilings that the test makes itself."""

from functools import cache

import judges
import numpy as np
import pytest
import shapely

from jigsaw.cut.growth import grow, least_cell
from jigsaw.cut.growth.chains import Chains
from jigsaw.cut.growth.contacts import find_contacts
from jigsaw.cut.growth.smooth import smooth_curves
from jigsaw.geometry.curves import Curves, arriving, leaving, lines, snap
from jigsaw.trace import trace
from jigsaw.verify.invariants import validate

CELL, WIDTH, GRIP = 22.0, 2.2, 0.3
SIZE = (6 * CELL, 4 * CELL)
BOARD = shapely.box(0, 0, *SIZE)
DISC = BOARD.centroid.buffer(0.7 * CELL)


def tiling(regions):
    outlines = shapely.line_merge(shapely.union_all(shapely.boundary(regions), grid_size=0.001))
    paths = [snap(shapely.get_coordinates(line)) for line in shapely.get_parts(outlines)]
    nodes, ends = np.unique([path[end] for path in paths for end in (0, -1)], axis=0, return_inverse=True)
    return trace(SIZE, nodes, ends.reshape(-1, 2), Curves.of([snap(lines(path[:-1], path[1:])) for path in paths]))


@cache
def voronoi(room=BOARD):
    sites = shapely.points(np.random.default_rng(0).random((round(room.area / CELL**2), 2)) * SIZE)
    for _ in range(30):
        cells = shapely.get_parts(shapely.voronoi_polygons(shapely.multipoints(sites), extend_to=BOARD)) & room
        sites = shapely.centroid(cells)
    return tiling(cells)


def squares():
    return tiling([shapely.box(*np.multiply([x, y, x + 1, y + 1], CELL)) for x in range(6) for y in range(4)])


def grown(puzzle, cuts=None, **changes):
    cuts = np.ones(len(puzzle.ends), dtype=bool) if cuts is None else cuts
    return grow(puzzle, cuts, **{"cell": CELL, "growth": 0.5, "width": WIDTH, "grip": GRIP, "seed": 1} | changes)


@cache
def usual():
    return grown(voronoi())


def polygons(puzzle):
    return puzzle.flatten(0.03).to_shapely()


def cut_lines(puzzle):
    cuts = puzzle.flatten_cuts(0.01)
    return np.array([shapely.LineString(points) for points in np.split(cuts.points, cuts.offsets[1:-1])])


def sharpest_tip(piece):
    """In degrees, measured 1.5 mm back."""
    ring = shapely.get_coordinates(piece.exterior) @ [1, 1j]
    way = np.append(0, np.abs(np.diff(ring)).cumsum())
    behind, at, ahead = (np.interp((way + shift) % way[-1], way, ring) for shift in (-1.5, 0, 1.5))
    return np.abs(np.angle((behind - at) / (ahead - at), deg=True)).min()


def assert_sound(puzzle, chosen=None, width=WIDTH, locking=0.9):
    validate(puzzle)
    pieces = polygons(puzzle)
    assert shapely.is_valid(pieces).all()
    assert shapely.area(pieces).sum() == pytest.approx(BOARD.area)
    assert shapely.union_all(pieces).area == pytest.approx(BOARD.area)
    assert not len(judges.weak(pieces, width))
    assert min(map(sharpest_tip, pieces)) >= 55
    joints = puzzle.joints if chosen is None else puzzle.joints[chosen[puzzle.joints]]
    locked = np.array([not judges.slides_apart(line, GRIP) for line in cut_lines(puzzle)[joints]])
    assert locked.mean() >= locking
    held = np.bincount(puzzle.sides[joints[locked]].ravel(), minlength=len(puzzle))
    assert held[puzzle.sides[joints]].min() >= 2


def assert_others_stay(before, after, chosen):
    others = np.flatnonzero(~chosen)
    assert after.curves.take(others).cubics.tobytes() == before.curves.take(others).cubics.tobytes()
    assert np.array_equal(after.ends, before.ends)
    assert np.array_equal(after.darts, before.darts)


@pytest.mark.parametrize("growth", [0, 0.5, 1])
@pytest.mark.parametrize("base", [voronoi, squares])
def test_grown_pieces_are_sound_held_and_even(base, growth):
    puzzle = grown(base(), growth=growth)
    assert_sound(puzzle)
    assert_others_stay(base(), puzzle, np.isin(np.arange(len(puzzle.ends)), puzzle.joints))
    small, large = np.percentile(shapely.area(polygons(puzzle)), [5, 95])
    assert large / small < 1.6


def test_the_least_cell_still_holds():
    width = CELL / least_cell(1)
    assert_sound(grown(voronoi(), width=width), width=width, locking=0.8)


def test_more_growth_gives_longer_cuts():
    stubby, middling, maze = (grown(voronoi(), growth=g, width=1.2).curves.lengths().sum() for g in (0, 0.5, 1))
    assert 1.2 * stubby < middling < maze / 1.2


def test_no_flat_zone_is_left_along_the_border():
    assert shapely.is_empty(shapely.buffer(polygons(usual()), -0.35 * CELL)).all()


def test_cuts_are_a_few_smooth_cubics_on_the_grid():
    curves = usual().curves.take(usual().joints)
    assert np.array_equal(curves.cubics, snap(curves.cubics))
    assert curves.lengths().sum() / len(curves.cubics) > 1.5 * WIDTH
    inner = np.setdiff1d(np.arange(len(curves.cubics)), curves.offsets)
    assert np.abs(leaving(curves.cubics[inner]) - arriving(curves.cubics[inner - 1])).max() < 0.02


def test_the_seed_decides_the_bytes():
    assert grown(voronoi()).curves.cubics.tobytes() == usual().curves.cubics.tobytes()
    assert grown(voronoi(), seed=2).curves.cubics.tobytes() != usual().curves.cubics.tobytes()


def test_growth_flows_around_a_whimsy():
    base = voronoi(BOARD - DISC)
    chosen = (base.sides != np.flatnonzero(shapely.contains(polygons(base), DISC.centroid))).all(axis=1)
    puzzle = grown(base, chosen)
    assert_sound(puzzle, chosen)
    assert_others_stay(base, puzzle, chosen)


def test_the_cuts_of_one_piece_grow_again_another_way():
    before = usual()
    chosen = (before.sides == 9).any(axis=1)
    after = grown(before, chosen, seed=2)
    assert_sound(after)
    assert_others_stay(before, after, chosen)
    assert shapely.hausdorff_distance(polygons(before)[9], polygons(after)[9]) > WIDTH


def test_a_closed_cut_grows():
    puzzle = grown(tiling([BOARD, DISC]))
    validate(puzzle)
    assert not len(judges.weak(polygons(puzzle), WIDTH))
    assert shapely.length(polygons(puzzle)).min() > 1.5 * DISC.length


def test_choosing_no_joint_changes_nothing():
    assert grown(voronoi(), voronoi().sides.min(axis=1) < 0) is voronoi()


def test_contacts_include_every_pair_of_cuts_within_reach():
    points = (np.random.default_rng(0).random((2, 600)) * [[40], [25]]).astype(np.float32)
    batches = find_contacts(Chains(points, np.arange(0, 601, 2)), np.arange(600).reshape(-1, 2), 600, 2.0)
    found = [tuple(sorted(pair)) for batch in batches for pair in zip(batch.first, batch.second, strict=True)]
    near = np.argwhere(np.hypot(*(points[:, None] - points[:, :, None])) < 2)
    assert len(found) == len(set(found))
    assert set(found) >= {(a, b) for a, b in near if a // 2 < b // 2}


def test_points_on_an_arc_become_a_few_cubics_on_that_arc():
    angles = np.linspace(0, 5, 40)
    curves = smooth_curves(Chains(10 * np.stack([np.cos(angles), np.sin(angles)]), np.array([0, 40])), 0.05)
    assert len(curves.cubics) <= 6
    assert np.hypot(*curves.flatten_within(0.001).points.T) == pytest.approx(10, abs=0.05)
