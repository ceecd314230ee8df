import json

import pytest

from edgecheck import EdgecheckError, check_counts, check_layout

SUMMARY = "1,026 pieces: 4 corner, 122 edge, 900 interior; border 126, as the formula says"


def puzzle(columns, rows):
    pieces = []
    for y in range(rows):
        for x in range(columns):
            around = (x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)
            pieces.append(
                {
                    "id": y * columns + x,
                    "name": f"piece_{x}_{y}",
                    "cell": [0, 0],  # wrong on purpose: the check must not use it
                    "kind": ("interior", "edge", "corner")[(x in (0, columns - 1)) + (y in (0, rows - 1))],
                    "neighbors": [b * columns + a for a, b in around if 0 <= a < columns and 0 <= b < rows],
                }
            )
    grid = {"columns": columns, "rows": rows}
    return {"format": "jigsawkit-puzzle", "version": 1, "size_mm": [7.5, 5.0], "grid": grid, "pieces": pieces}


def messages(check):
    assert not check.ok
    assert "as the formula says" not in check.summary
    return [fault.message for fault in check.faults]


def test_sound_grids_pass_either_way_round():
    for columns in (1, 2, 3, 4, 5, 9, 40):
        for rows in (1, 2, 3, 4, 7, 40):
            assert check_layout(puzzle(columns, rows)).ok
            assert check_layout(puzzle(columns, rows), (rows, columns)).ok
    assert [check_layout(puzzle(1, rows)).corner for rows in (1, 2, 7)] == [1, 2, 2]


def test_the_summary_line(run, tmp_path):
    path = tmp_path / "puzzle.json"
    path.write_text(json.dumps(puzzle(38, 27)))
    assert check_counts(38, 27, corner=4, edge=122, interior=900).summary == SUMMARY
    assert run("layout", path).stdout == SUMMARY + "\n"
    assert json.loads(run("layout", path, "--json").stdout)["shared_cuts"] == 1987
    wrong = run("layout", path, "--grid", "54x19")
    assert (wrong.exit_code, "border 142" in wrong.stdout) == (1, True)


def test_wrong_counts_are_caught():
    assert messages(check_counts(38, 27, corner=3, edge=123, interior=900)) == [
        "3 corner pieces, where the formula says 4",
        "123 edge pieces, where the formula says 122",
    ]


@pytest.mark.parametrize("grid", [(1, 1), (1, 4), (2, 2), (2, 5), (5, 4)])
@pytest.mark.parametrize("is_unlinked", [False, True])
def test_any_removed_piece_is_caught(grid, is_unlinked):
    for lost in range(grid[0] * grid[1]):
        saved = puzzle(*grid)
        del saved["pieces"][lost]
        for piece in saved["pieces"] * is_unlinked:
            piece["neighbors"] = [other for other in piece["neighbors"] if other != lost]
        assert messages(check_layout(saved))


def test_swapped_classes_are_named_though_the_totals_agree():
    saved = puzzle(5, 4)
    saved["pieces"][1]["kind"], saved["pieces"][6]["kind"] = "interior", "edge"
    assert messages(check_layout(saved)) == [
        "piece_1_0 is classed interior, but with 3 neighbors it is edge",
        "piece_1_1 is classed edge, but with 4 neighbors it is interior",
    ]


@pytest.mark.parametrize(
    ("extra", "words"), [(19, "does not list it back"), (99, "no such piece"), (0, "itself"), (1, "twice")]
)
def test_a_bad_neighbor_list_is_named(extra, words):
    saved = puzzle(5, 4)
    saved["pieces"][0]["neighbors"].append(extra)
    [message] = messages(check_layout(saved))
    assert message.startswith("piece_0_0")
    assert words in message


def test_rewiring_that_keeps_every_count_is_caught():
    saved = puzzle(6, 6)
    for piece, old, new in (7, 8, 27), (27, 28, 7), (8, 7, 28), (28, 27, 8):
        neighbors = saved["pieces"][piece]["neighbors"]
        neighbors[neighbors.index(old)] = new
    assert "do not join into one grid" in messages(check_layout(saved))[0]


def test_without_a_grid_the_formula_does_not_apply():
    saved = puzzle(5, 4) | {"grid": None}
    check = check_layout(saved)
    assert (check.ok, check.expected_border, check.border) == (True, None, 14)
    assert "does not apply" in check.summary
    assert not check_layout(saved, (10, 2)).ok


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"version": 3}, "format version 3.*upgrade"),
        ({"version": "1"}, "version"),
        ({"format": "other"}, "not a saved puzzle"),
        ({"grid": {"columns": 2.5, "rows": 2}}, "grid"),
        ({"grid": {"columns": 0, "rows": 2}}, "at least 1"),
        ({"pieces": None}, "pieces"),
        ({"pieces": [{"id": 0, "kind": [], "neighbors": []}]}, "kind"),
        ({"pieces": [{"id": 0, "kind": "edge", "neighbors": [1.5]}]}, "neighbors"),
        ({"pieces": [{"id": 0, "kind": "edge", "neighbors": []}] * 2}, "two pieces"),
    ],
)
def test_a_malformed_puzzle_is_refused(tmp_path, change, words):
    path = tmp_path / "puzzle.json"
    path.write_text(json.dumps(puzzle(2, 2) | change))
    with pytest.raises(EdgecheckError, match=words):
        check_layout(path)


def test_an_edited_puzzle_is_read_with_gaps_in_its_ids(tmp_path):
    saved = puzzle(5, 4) | {"figures": []}
    assert check_layout(saved).ok
    for piece in saved["pieces"]:
        piece["id"], piece["neighbors"] = 3 * piece["id"], [3 * other for other in piece["neighbors"]]
    (path := tmp_path / "edited.json").write_text(json.dumps(saved | {"grid": None}))
    check = check_layout(path)
    assert (check.ok, check.pieces, check.shared_cuts, check.grid) == (True, 20, 31, None)
