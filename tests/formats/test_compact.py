"""A compact GLB, and the simple shapes that games use for picking and collisions."""

import json

import judges
import numpy as np
import pytest
import shapely
from formats.reading import Glb, ramps, read_sprites

import jigsaw


def test_every_cut_is_closed_and_khronos_accepts_it(any_puzzle, tmp_path):
    any_puzzle.write(tmp_path / "small.glb", compact=True, preset="game")
    assert judges.khronos(tmp_path / "small.glb") == []
    report = jigsaw.check(tmp_path / "small.glb").report
    assert report.sound and report.pieces == len(any_puzzle)
    assert report.volume_mm3 == pytest.approx(3 * shapely.area(any_puzzle.to_shapely()).sum(), rel=0.02)


@pytest.mark.parametrize("options", [{}, {"cut": "hex"}, {"style": "curl"}])
def test_500_beveled_pieces_take_under_6_kb_and_one_draw_call_each(options, tmp_path):
    made = jigsaw.make(pieces=500, seed=7, fits="varied", **options)
    made.write(tmp_path / "small.glb", compact=True, preset="game")
    assert (tmp_path / "small.glb").stat().st_size < 6000 * len(made)
    glb = Glb(tmp_path / "small.glb")
    assert {len(mesh["primitives"]) for mesh in glb.json["meshes"]} == {1}
    assert glb.json["extensionsRequired"] == ["KHR_mesh_quantization"]
    assert len(np.unique(glb.triangles("piece_7" if options.get("cut") else "piece_3_3", "picture")[..., 1])) == 3


def test_a_piece_too_large_for_the_usual_grid_keeps_its_size(tmp_path):
    jigsaw.make(grid="1x1", size="3000x20", outputs=tmp_path / "long.glb", compact=True)
    assert jigsaw.check(tmp_path / "long.glb").report.size_mm == pytest.approx((3000, 20), abs=0.2)


def test_convex_parts_fill_most_of_each_piece_and_none_of_its_neighbors(any_puzzle, tmp_path):
    any_puzzle.write(tmp_path / "p.glb", colliders=True)
    nodes, counts = Glb(tmp_path / "p.glb").json["nodes"], []
    for node, piece in zip(nodes, any_puzzle.to_shapely(), strict=True):
        pivot = 1000 * np.array(node["translation"])[::2] + np.divide(any_puzzle.puzzle.size, 2)
        parts = [shapely.Polygon(1000 * np.array(corners) + pivot) for corners in node["extras"]["colliders"]]
        assert all(part.area > 0.999 * part.convex_hull.area for part in parts)
        covered = shapely.union_all(parts)
        assert (covered - piece).area < 0.005 * piece.area and covered.area > 0.6 * piece.area
        counts.append(len(parts))
    assert np.median(counts) <= 14


def test_a_manifest_outline_follows_its_sprite(any_puzzle, tmp_path):
    any_puzzle.write(sprites=tmp_path / "sprites", atlas=tmp_path / "atlas.json")
    frames = json.loads((tmp_path / "atlas.json").read_text())["frames"]
    for piece, pixels in read_sprites(tmp_path / "sprites")[1]:
        polygon = shapely.Polygon(piece["outline"], piece.get("holes"))
        y, x = np.indices(pixels.shape[:2]) + 0.5
        wrong = shapely.contains_xy(polygon, x, y) != (pixels[..., 3] > 127)
        assert polygon.is_valid and wrong.sum() < 0.05 * polygon.area and len(piece["outline"]) < 150
        assert frames[piece["file"]]["outline"] == piece["outline"]


def textured(made):
    return made.to_trimesh(texture=True)


def test_trimeshes_carry_the_picture_upright_and_stay_watertight():
    made = jigsaw.make(ramps(300, 200), grid="3x2", seed=1)
    for mesh in textured(made):
        colors = mesh.visual.material.to_color(mesh.visual.uv.clip(0.01, 0.99))[:, :2]
        assert mesh.is_watertight
        assert colors == pytest.approx(255 * (mesh.vertices[:, :2] * (1, -1) + (0, 40)) / (60, 40), abs=5)
    with pytest.raises(jigsaw.JigsawError, match="needs a picture"):
        textured(jigsaw.make(grid="1x1"))
