"""Changes are local: an edit, or one more whimsy, leaves the other cuts as they were."""

import json
from pathlib import Path

import numpy as np
import pytest
import shapely
from maps import wiggly_map
from sweep import assert_proven

import edgecheck
import jigsaw
from jigsaw.cli import main

FORMAT_1 = Path(__file__).parents[1] / "promises" / "format-1.json"


def cuts(made):
    """Each cut of the saved puzzle, by its exact curve, with what lies on its sides."""
    return {tuple(cut["curve"]): set(cut["sides"]) for cut in json.loads(made.to_bytes("json"))["cuts"]}


def changed_sides(before, after):
    old, new = cuts(before), cuts(after)
    assert [curve for curve in new if curve in old] == [curve for curve in old if curve in new], "the order is kept"
    return [sides for curve, sides in old.items() if curve not in new]


def assert_ids_kept(before, after, but=()):
    former = {piece.id: piece.polygon for piece in before.pieces}
    for piece in after.pieces:
        if piece.id in former and piece.id not in but:
            assert piece.polygon.intersects(former[piece.id])


@pytest.fixture(scope="module")
def grid():
    return jigsaw.make(grid="8x6", cell=24, seed=3, preset="laser")


@pytest.fixture(scope="module")
def with_cat():
    return jigsaw.make(grid="10x7", cell=22, whimsy="cat@60,75,44", seed=3, preset="laser")


def test_a_redraw_changes_one_cut_and_another_changes_it_again(grid, tmp_path):
    once = jigsaw.edit(grid, "redraw 10:11")
    twice = jigsaw.edit(once, redraw=(11, 10))
    assert changed_sides(grid, once) == changed_sides(once, twice) == changed_sides(grid, twice) == [{10, 11}]
    assert (once.report.grid, once.report.seed, once.report.false_fits) == ((8, 6), 3, 0)
    assert_proven(once, tmp_path)


@pytest.mark.parametrize("joint", [(10, 11), (19, 27), (0, 1)])
def test_a_flip_gives_the_tab_to_the_other_piece(grid, joint):
    flipped = jigsaw.edit(grid, flip=joint)
    assert changed_sides(grid, flipped) == [set(joint)]
    # The owner of a tab is the piece that reaches farther into the other's cell.
    axis, line = (0, joint[1] % 8 * 24) if joint[1] - joint[0] == 1 else (1, joint[1] // 8 * 24)
    reach = [made.pieces[joint[0]].polygon.bounds[2 + axis] - line > 4 for made in (grid, flipped)]
    assert reach[0] != reach[1]


@pytest.mark.parametrize("joint", [(19, 20), (1, 0), (3, 4)])
def test_a_merge_keeps_every_other_outline(grid, joint, tmp_path):
    merged = jigsaw.edit(grid, merge=joint)
    assert [piece.id for piece in merged.pieces] == [number for number in range(48) if number != joint[1]]
    assert (merged.report.corner, merged.report.grid) == (4, None)
    for piece in merged.pieces:
        whole = shapely.union_all(
            [grid.pieces[number].polygon for number in (joint if piece.id == joint[0] else [piece.id])]
        )
        assert piece.polygon.symmetric_difference(whole).area < 1
    assert_proven(merged, tmp_path)
    assert edgecheck.check_layout(json.loads((tmp_path / "puzzle.json").read_text())).ok


@pytest.mark.parametrize("piece", [19, 0, 4])
def test_a_split_touches_only_its_piece(grid, piece, tmp_path):
    split = jigsaw.edit(grid, split=piece)
    assert [each.id for each in split.pieces] == list(range(49))
    assert all(piece in sides for sides in changed_sides(grid, split))
    assert 48 in split.pieces[piece].neighbors
    assert_proven(split, tmp_path)


@pytest.mark.long
@pytest.mark.parametrize("cut", ["triangle", "hex", "cairo"])
def test_pieces_of_a_laser_cut_are_split_without_changing_others(cut, tmp_path):
    made = jigsaw.make(cut=cut, pieces=60, preset="laser", cell=28, seed=1)
    split = jigsaw.edit(made, split=[13, 22, 40])
    assert len(split) == len(made) + 3
    assert all(sides & {13, 22, 40} for sides in changed_sides(made, split))
    assert_proven(split, tmp_path)


def test_a_whimsy_can_be_removed_where_its_neighbors_alone_cannot_fill_its_place():
    made = jigsaw.make(cut="blocks", pieces=100, preset="laser", cell=30, whimsy="cat", seed=48)
    emptied = jigsaw.edit(made, remove=made.report.whimsies[0]["piece"])
    assert emptied.report.sound and not emptied.report.whimsies


def test_splitting_a_merged_piece_changes_no_other_outline(grid):
    again = jigsaw.edit(grid, "merge 19:20", "split 19")
    for number in (11, 12, 18, 21, 27, 28):
        assert next(piece for piece in again.pieces if piece.id == number).polygon.equals(grid.pieces[number].polygon)


@pytest.mark.long
@pytest.mark.parametrize("cut", ["ribbon", "hex", "random", "grown"])
def test_a_whimsy_is_added_moved_and_removed_locally(cut, tmp_path):
    plain = jigsaw.make(cut=cut, pieces=80, size="264x176", seed=2)
    added = jigsaw.edit(plain, whimsy="fish@50,50,42")
    fish = added.report.whimsies[0]["piece"]
    moved = jigsaw.edit(added, move=f"{fish}@54,52")
    removed = jigsaw.edit(moved, remove=fish)
    assert moved.report.whimsies == [added.report.whimsies[0] | {"x": 54, "y": 52}]
    assert (moved.puzzle.labels, removed.puzzle.labels, removed.report.whimsies) == ({fish: "fish"}, {}, None)
    assert len(moved) == len(added)
    for before, after in ((plain, added), (added, moved), (moved, removed)):
        new = cuts(after)
        assert all(curve in new for curve in cuts(before) if min(curve[::2]) > 170)
        assert_ids_kept(before, after, but=[fish])
    assert_proven(moved, tmp_path)
    assert_proven(removed, tmp_path)


@pytest.mark.parametrize(
    ("outline", "keep"),
    [(None, shapely.Point(60, 18).buffer(15)), ("circle", shapely.box(0, 0, 44, 44))],
    ids=["at the edge", "mostly beyond the edge"],
)
def test_a_piece_that_holds_a_zone_at_the_edge_stays_as_it_is_while_others_are_recut(outline, keep):
    made = jigsaw.make(pieces=50, size="160x160", outline=outline, keep=keep, seed=1)
    (holder,) = (piece for piece in made.pieces if piece.polygon.intersects(keep))
    edited = jigsaw.edit(made, "whimsy cat@110,115,30")
    assert edited.report.sound and edited.report.corner == made.report.corner
    assert edited.pieces[holder.id].polygon.symmetric_difference(holder.polygon).area < 0.01
    with pytest.raises(jigsaw.JigsawError, match="holds a zone"):
        jigsaw.edit(made, split=holder.id)


@pytest.mark.long
def test_an_edit_gives_no_false_fit_to_a_puzzle_that_was_asked_to_have_none():
    made = jigsaw.make(grid="12x9", cell=12, fits="unique", seed=1)
    assert jigsaw.edit(made, "whimsy star").report.false_fits == 0


def test_a_move_that_is_refused_gives_no_advice_that_would_add_a_whimsy():
    made = jigsaw.make(pieces=30, size="140x110", whimsy="elephant@70,55,70,0,2", seed=1)
    for place, message in (("70,55,30", "its 2 pieces have no room at 30 mm"), ("20,55", "it fits at")):
        with pytest.raises(jigsaw.JigsawError, match=message) as refused:
            jigsaw.edit(made, f"move {made.report.whimsies[0]['piece']}@{place}")
        assert not refused.value.advice


def test_a_reopened_puzzle_reports_its_seed_and_whimsies(with_cat):
    report = jigsaw.load(with_cat.to_bytes("json"), name="p.json").report
    assert (report.seed, report.whimsies) == (3, with_cat.report.whimsies)


def test_a_puzzle_of_the_first_release_can_be_edited():
    old = jigsaw.load(FORMAT_1)
    (whimsy,) = old.report.whimsies
    piece = next(each for each in old.pieces if each.role == "ordinary" and whimsy["piece"] not in each.neighbors)
    edited = jigsaw.edit(FORMAT_1, redraw=(piece.id, piece.neighbors[0]))
    assert len(changed_sides(old, edited)) == 1
    assert jigsaw.edit(FORMAT_1, remove=whimsy["piece"]).report.sound


def test_the_command_applies_changes_in_the_order_typed(grid, tmp_path, capsys):
    grid.write(path := tmp_path / "p.json")
    with pytest.raises(SystemExit, match="0"):
        main(["edit", str(path), "--split", "19", "--merge", "19:48", "--split", "2", "-o", str(path), "--json"])
    assert json.loads(capsys.readouterr().out)["pieces"] == len(jigsaw.load(path)) == 49


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("redraw 0:5", "share no joint: the neighbors of 0 are"),
        ("flip 0:999", "there is no piece 999"),
        ("merge 3", "two pieces, such as 3:4"),
        ("remove 0", r"no whimsy: choose from \d+ \(cat\)"),
        ("move 0", "say where to"),
        (("move", (0, 1, 2, 3, 4, 5, 6, 7, 8)), "say where to"),
        ("move 0@90,80,44,0,2", "neither divide"),
        ("whimsy star@62,75,30", "clear of a figure .*it fits at"),
        ("whimsy star@110,77,900", "larger than the puzzle"),
        ("paint 3", "not a change"),
    ],
)
def test_a_change_that_cannot_be_made_is_refused_and_harms_no_file(with_cat, change, message, tmp_path):
    with_cat.write(path := tmp_path / "p.json")
    before = path.read_bytes()
    with pytest.raises(jigsaw.JigsawError, match=message):
        jigsaw.edit(path, change, outputs=path)
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], before)


def joints_far_from(made, places, distance):
    curves = made.puzzle.curves.take(made.puzzle.joints)
    apart = np.linalg.norm((curves.starts + curves.stops)[:, None] / 2 - places, axis=2).min(axis=1)
    chains = (curves[cut].reshape(-1, 2) for cut in np.flatnonzero(apart > distance))
    return {min(chain.tobytes(), chain[::-1].tobytes()) for chain in chains}


@pytest.mark.long
@pytest.mark.parametrize("cut", ["ribbon", "hex", "random"])
def test_making_it_again_with_a_whimsy_added_or_moved_keeps_the_far_joints(cut):
    options = {"cut": cut, "seed": 5} | ({"pieces": 140} if cut == "random" else {"grid": "14x10"})
    boards = [
        jigsaw.make(whimsy=whimsy, **options) for whimsy in (None, "cat@70,70", "cat@72,70", ["cat@70,70", "key"])
    ]
    for before, after in ((0, 1), (1, 2), (1, 3)):
        last = boards[after].report.whimsies[-1]
        far, kept = (joints_far_from(boards[number], [[last["x"], last["y"]]], 80) for number in (before, after))
        assert len(far & kept) >= 0.9 * len(far) > 90


@pytest.mark.parametrize("verb", ["flip", "redraw"])
def test_a_border_of_a_map_stays_where_it_was_drawn(verb):
    countries = wiggly_map(1, countries=6)
    made = jigsaw.make(cut=countries, seed=1)
    pairs = [(piece, made.pieces[other]) for piece in made.pieces for other in piece.neighbors]
    one, other = max(pairs, key=lambda pair: (pair[0].polygon.buffer(0.1) & pair[1].polygon.boundary).length)
    edited = jigsaw.edit(made, f"{verb} {one.id}:{other.id}")
    assert all(sides == {one.id, other.id} for sides in changed_sides(made, edited)) and changed_sides(made, edited)

    drawn = shapely.MultiPolygon(countries)
    borders = shapely.affinity.translate(drawn.boundary, *np.negative(drawn.bounds[:2])).buffer(1)

    def length_on_a_border(puzzle):
        return (puzzle.pieces[one.id].polygon.buffer(0.1) & puzzle.pieces[other.id].polygon.boundary & borders).length

    assert length_on_a_border(edited) > 0.85 * length_on_a_border(made) > 30


def test_a_whimsy_is_added_beside_a_kept_zone():
    made = jigsaw.make(pieces=70, size="200x150", keep="100,75,50", seed=1)
    edited = jigsaw.edit(made, "whimsy cat")
    assert [each["name"] for each in edited.report.whimsies] == ["cat"]
    assert shapely.contains(edited.to_shapely(), shapely.Point(100, 75).buffer(25)).any()
