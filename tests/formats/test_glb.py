import io
import runpy
from dataclasses import replace
from pathlib import Path

import judges
import numpy as np
import pytest
import shapely
import trimesh
from formats.reading import Glb, ramps
from PIL import Image

import jigsaw
from jigsaw.formats import glb as glb_format
from jigsaw.formats import glb_file
from jigsaw.formats.job import Job
from jigsaw.jobs import write as writing
from jigsaw.jobs.board import Built

MATERIALS = ("picture", "cardboard")


def written(puzzle, folder, **options):
    puzzle.write(folder / "pieces.glb", **options)
    return Glb(folder / "pieces.glb")


def footprints(glb):
    """Each piece's back, seen from above, in mm."""
    bodies = (glb.placed(name, "cardboard") * 1000 for name in glb.nodes)
    backs = (body[(np.abs(body[..., 1]) < 1e-4).all(axis=1)][..., ::2] for body in bodies)
    return np.array([shapely.coverage_union_all(shapely.polygons(back)) for back in backs])


def test_every_cut_gives_closed_pieces_that_khronos_accepts(any_puzzle, tmp_path):
    glb = written(any_puzzle, tmp_path, preset="game")
    for name, polygon in zip(glb.nodes, any_puzzle.to_shapely(), strict=True):
        corners = np.concatenate([glb.triangles(name, material) for material in MATERIALS]) * 1000
        mesh = trimesh.Trimesh(**trimesh.triangles.to_kwargs(corners))
        assert mesh.is_volume
        assert mesh.volume == pytest.approx(3 * polygon.area, rel=0.04)
        assert mesh.euler_number == 2 - 2 * len(polygon.interiors)
    assert judges.khronos(tmp_path / "pieces.glb") == []


def test_pieces_of_one_pattern_share_indices_which_changes_no_triangle(monkeypatch, tmp_path):
    made = jigsaw.make(grid="24x20", seed=1, fits="varied")
    shared = written(made, tmp_path)
    assert judges.khronos(tmp_path / "pieces.glb") == []
    monkeypatch.setattr(glb_file, "_MOST_REMEMBERED", 0)
    apart = written(made, tmp_path)
    counts = [len({mesh["primitives"][0]["indices"] for mesh in glb.json["meshes"]}) for glb in (shared, apart)]
    assert counts[0] < 160 < counts[1] == 480
    for name in shared.nodes:
        assert all(np.array_equal(shared.triangles(name, side), apart.triangles(name, side)) for side in MATERIALS)


def test_the_fixture_has_pieces_with_holes(puzzles):
    assert shapely.get_num_interior_rings(puzzles("hole").to_shapely()).sum() == 2


@pytest.mark.parametrize(
    "options",
    [{"bevel": 0, "scatter": True}, {"bevel": 1, "bevel_segments": 5, "gap": 0.2}, {"pieces": [17]}, {"part_size": 20}],
    ids=str,
)
def test_khronos_accepts(ribbon, tmp_path, options):
    files = ribbon.write(tmp_path / "pieces.glb", **options).files
    assert [judges.khronos(file) for file in files] == [[]] * (2 if "part_size" in options else 1)


def test_khronos_accepts_a_puzzle_with_no_picture_and_rejects_a_spoiled_one(tmp_path):
    glb = written(jigsaw.make(grid="3x2", seed=1), tmp_path)
    assert "images" not in glb.json
    assert judges.khronos(tmp_path / "pieces.glb") == []
    glb.array(glb.json["meshes"][0]["primitives"][0]["attributes"]["NORMAL"])[0] *= 2
    glb.save(tmp_path / "spoiled.glb")
    assert {issue["code"] for issue in judges.khronos(tmp_path / "spoiled.glb")} == {"ACCESSOR_VECTOR3_NON_UNIT"}


def test_a_node_for_each_piece_with_its_pivot_class_and_neighbors(ribbon, tmp_path):
    glb = written(ribbon, tmp_path)
    assert list(glb.nodes) == [f"piece_{column}_{row}" for row in range(5) for column in range(7)]
    assert glb.json["scenes"][0]["nodes"] == list(range(35))
    for number, (name, node) in enumerate(glb.nodes.items()):
        row, column = divmod(number, 7)
        beside = [(column, row - 1), (column - 1, row), (column + 1, row), (column, row + 1)]
        neighbors = [7 * r + c for c, r in beside if 0 <= c < 7 and 0 <= r < 5]
        kind = {2: "corner", 3: "edge", 4: "interior"}[len(neighbors)]
        expected = {"id": number, "kind": kind, "role": "ordinary", "neighbors": neighbors}
        assert node["extras"] == expected | {"solved": node["translation"]}
        points = np.concatenate([glb.triangles(name, material) for material in MATERIALS]).reshape(-1, 3)
        assert points.min(axis=0) == pytest.approx(-points.max(axis=0), abs=1e-7)
    board = shapely.total_bounds(footprints(glb))
    assert board == pytest.approx(np.outer([-0.5, 0.5], ribbon.puzzle.size).ravel(), abs=1e-3)


def test_the_picture_is_embedded_once_on_top_and_the_rest_is_cardboard(ribbon, tmp_path):
    glb = written(ribbon, tmp_path)
    (image,) = glb.json["images"]
    view = glb.json["bufferViews"][image["bufferView"]]
    data = glb.data[view["byteOffset"] :][: view["byteLength"]]
    assert glb.data.count(data) == 1
    assert np.abs(np.asarray(Image.open(io.BytesIO(data)), dtype=int) - ribbon.picture).mean() < 1.5
    picture, cardboard = (material["pbrMetallicRoughness"] for material in glb.json["materials"])
    red, green, blue, _ = cardboard["baseColorFactor"]
    assert red > green > blue and "baseColorTexture" not in cardboard and "baseColorTexture" in picture
    assert picture["metallicFactor"] == cardboard["metallicFactor"] == 0
    assert glb.placed("piece_3_2", "picture")[..., 1].min() == pytest.approx(0.0027)
    assert glb.placed("piece_3_2", "cardboard")[..., 1].max() == pytest.approx(0.0027)


def test_the_top_is_flat_and_the_walls_are_smooth(ribbon, tmp_path):
    glb = written(ribbon, tmp_path)
    heights, normals = glb.placed("piece_3_2", "picture")[..., 1], glb.triangles("piece_3_2", "picture", "NORMAL")
    assert (normals[heights > 0.00299] == [0, 1, 0]).all()
    points, normals = (glb.triangles("piece_3_2", "cardboard", name) for name in ("POSITION", "NORMAL"))
    walls = normals[:, 0, 1] == 0
    assert ((trimesh.triangles.normals(points[walls] * 1000)[0][:, None] * normals[walls]).sum(axis=2) > 0.8).all()
    # A point has two normals only at a sharp corner.
    both = np.concatenate([points[walls], normals[walls]], axis=2).reshape(-1, 6)
    assert len(np.unique(both, axis=0)) == len(np.unique(both[:, :3], axis=0)) + 2 * 4


def test_cell_3_5_of_10x8_spans_its_part_of_the_picture(tmp_path):
    glb = written(jigsaw.make(ramps(100, 80), grid="10x8", jiggle=0, seed=1), tmp_path, bevel=0)
    uv = glb.triangles("piece_3_5", "picture", "TEXCOORD_0").reshape(-1, 2)
    for corner in [(0.3, 0.625), (0.4, 0.625), (0.4, 0.75), (0.3, 0.75)]:
        assert np.abs(uv - corner).max(axis=1).min() < 1e-6
    # Tabs included, every point shows what lies at its place on the board.
    assert uv == pytest.approx(glb.placed("piece_3_5", "picture").reshape(-1, 3)[:, ::2] / [0.2, 0.16] + 0.5, abs=1e-6)


def test_points_set_the_detail(ribbon, tmp_path):
    scenes = (written(ribbon, tmp_path, points=points, bevel=0) for points in (12, 24, 96))
    low, usual, high = (len(glb.triangles("piece_3_2", "picture")) + 2 for glb in scenes)
    assert low < 60 <= usual <= 100 and high > 300


@pytest.mark.parametrize("options", [{"scatter": True}, {"layout": "exploded"}], ids=str)
def test_moved_pieces_do_not_touch_and_know_their_solved_places(any_puzzle, tmp_path, options):
    solved, moved = written(any_puzzle, tmp_path), written(any_puzzle, tmp_path, **options)
    assert [node["extras"] for node in moved.nodes.values()] == [node["extras"] for node in solved.nodes.values()]
    shapes = footprints(moved)
    one, other = shapely.STRtree(shapes).query(shapes, "dwithin", 0.5)
    assert np.array_equal(one, other)
    board = shapely.box(*np.outer([-0.5, 0.5], any_puzzle.puzzle.size).ravel())
    assert shapely.intersects(board, shapes).any() != ("scatter" in options)
    assert all(("rotation" in node) == ("scatter" in options) for node in moved.nodes.values())
    if len(shapes) > 20:
        assert shapely.box(*shapely.total_bounds(shapes)).area < 10 * board.area


def test_exploded_pieces_keep_their_order(ribbon, tmp_path):
    nodes = written(ribbon, tmp_path, layout="exploded").json["nodes"]
    places = np.array([node["translation"] for node in nodes]).reshape(5, 7, 3)
    assert (np.diff(places[..., 0], axis=1) > 0).all() and (np.diff(places[..., 2], axis=0) > 0).all()


def test_a_whimsy_has_its_role_and_its_label_stays_text(puzzles, tmp_path):
    made = puzzles("whimsy")
    (cat,) = (node["extras"] for node in written(made, tmp_path).json["nodes"] if node["extras"].get("label"))
    assert (cat["role"], cat["label"]) == ("whimsy", "cat")
    # Long enough to outgrow the room that is left for the JSON.
    label = '"}]\\\n</script> é猫\U0001f9e9' * 1000
    relabeled = Built(replace(made.puzzle, labels={cat["id"]: label}), made.report)
    glb = written(jigsaw.Jigsaw(made.design, relabeled, made.report), tmp_path)
    assert glb.nodes[f"piece_{cat['id']}"]["extras"]["label"] == label
    assert judges.khronos(tmp_path / "pieces.glb") == []


@pytest.mark.parametrize("options", [{}, {"scatter": True}, {"part_size": 8}], ids=str)
def test_the_bytes_do_not_depend_on_batches_or_on_spilling_to_disk(ribbon, tmp_path, monkeypatch, options):
    def files():
        return [Path(file).read_bytes() for file in ribbon.write(tmp_path / "pieces.glb", **options).files]

    before = files()
    monkeypatch.setattr(glb_format._GlbWriter, "pieces_at_once", 3)
    monkeypatch.setattr(glb_file, "_BLOCK", 1000)
    assert files() == before
    assert len(list(tmp_path.iterdir())) == len(before)


@pytest.mark.parametrize("guess", [1, 500])
def test_the_bytes_do_not_depend_on_the_expected_count(ribbon, tmp_path, monkeypatch, guess):
    monkeypatch.setattr(glb_file, "_BLOCK", 1000)
    ribbon.write(tmp_path / "a.glb")
    monkeypatch.setattr(writing, "Job", lambda design, output, _, *rest: Job(design, output, guess, *rest))
    ribbon.write(tmp_path / "b.glb")
    assert (tmp_path / "a.glb").read_bytes() == (tmp_path / "b.glb").read_bytes()


def test_parts_hold_every_piece_once_and_stale_ones_go(ribbon, tmp_path):
    whole = written(ribbon, tmp_path)
    parts = [Glb(Path(file)) for file in ribbon.write(tmp_path / "part.glb", part_size=16).files]
    assert [len(part.nodes) for part in parts] == [16, 16, 3]
    assert [name for part in parts for name in part.nodes] == list(whole.nodes)
    assert np.array_equal(parts[2].placed("piece_6_4", "picture"), whole.placed("piece_6_4", "picture"))
    ribbon.write(tmp_path / "part.glb", part_size=20)
    assert sorted(path.name for path in tmp_path.glob("part*")) == ["part-001.glb", "part-002.glb"]


def test_a_file_over_4_gib_is_refused_at_once(tmp_path):
    with pytest.raises(jigsaw.JigsawError, match=r"holds 4 GiB.*--part-size \d+"):
        jigsaw.make(grid="1000x1000", seed=1, outputs=tmp_path / "pieces.glb")
    assert not list(tmp_path.iterdir())


@pytest.mark.long
def test_the_web_game_example(tmp_path):
    runpy.run_path(Path(__file__).parents[2] / "examples/web_game.py")["main"](tmp_path / "game")
    count = len(Glb(tmp_path / "game/pieces.glb").nodes)
    assert 480 <= count <= 520
    assert (tmp_path / "game/atlas.json").read_text().count('"filename"') == count
