"""Pieces that are cut from a 3D model."""

import io
from itertools import combinations

import numpy as np
import pytest
import shapely
import trimesh
from manifold3d import Manifold

import jigsaw

OPTIONS = {"grid": "3x2", "seed": 1}


def mesh_of(solid):
    mesh = solid.to_mesh()
    return trimesh.Trimesh(mesh.vert_properties, mesh.tri_verts)


def hill(base=3.0):
    """A slab of 90x60 mm, with a hill near its back left corner."""
    return mesh_of(Manifold.cube((90, 60, base)) + Manifold.cylinder(12, 22, 4, 48).translate((25, 36, base / 2)))


def saved(mesh, path):
    mesh = mesh.copy()
    if path.suffix in (".glb", ".obj"):
        mesh.apply_transform(trimesh.transformations.rotation_matrix(-np.pi / 2, [1, 0, 0]))
    mesh.apply_scale(0.001 if path.suffix == ".glb" else 1)
    mesh.export(path)
    return path


def pieces_in(data, kind="stl"):
    return trimesh.load_mesh(io.BytesIO(data), kind).split(only_watertight=False, repair=False)


@pytest.mark.parametrize("kind", ["stl", "3mf", "obj", "glb"])
def test_a_model_is_cut_into_closed_pieces_with_the_usual_gap(kind, tmp_path):
    made = jigsaw.make(model=saved(hill(), tmp_path / f"hill.{kind}"), **OPTIONS)
    pieces = pieces_in(made.to_bytes("stl"))
    assert made.report.size_mm == pytest.approx((90, 60)) and len(pieces) == 6
    assert all(piece.is_volume for piece in pieces)
    assert 0.95 < sum(piece.volume for piece in pieces) / hill().volume < 0.99
    points = np.concatenate([piece.vertices for piece in pieces])
    assert points[points[:, 2] > 13.4].mean(axis=0) == pytest.approx([25, 36, 13.5], abs=2.5)
    shadows = [
        shapely.union_all(shapely.polygons(piece.triangles[piece.face_normals[:, 2] < -0.9])) for piece in pieces
    ]
    assert min(one.distance(other) for one, other in combinations(shadows, 2)) == pytest.approx(0.3, abs=0.02)


def test_the_model_is_saved_with_the_puzzle_and_scales_evenly(tmp_path):
    path = saved(hill(), tmp_path / "hill.stl")
    made = jigsaw.make(model=path, size="180x180", numbers=True, inscribe="Alp@50,48,8", strokes="single", **OPTIONS)
    path.unlink()
    loaded = jigsaw.load(made.to_bytes("json"), name="p.json")
    assert loaded.to_bytes("stl") == made.to_bytes("stl")
    assert loaded.write(tmp_path / "p.3mf").thickness_mm == pytest.approx(27)
    assert jigsaw.check(tmp_path / "p.3mf").sound
    assert trimesh.load_mesh(io.BytesIO(loaded.to_bytes("glb")), "glb").extents == pytest.approx(
        [0.18, 0.027, 0.12], abs=4e-4
    )
    assert loaded.to_bytes("obj").count(b"\no piece_") == 6
    assert len(pieces_in(jigsaw.make(loaded, grid="2x2", inscribe=[]).to_bytes("stl"))) == 4


def test_an_open_mesh_is_refused_with_the_place(tmp_path):
    mesh = mesh_of(Manifold.cube((90, 60, 3)))
    mesh.update_faces(mesh.face_normals[:, 0] < 0.5)
    with pytest.raises(jigsaw.JigsawError, match="is open at x=90, y="):
        jigsaw.make(model=saved(mesh, tmp_path / "open.stl"), **OPTIONS)


def test_a_thin_joint_is_refused_with_the_place_and_a_size_that_holds(tmp_path):
    path = saved(mesh_of(Manifold.cube((90, 60, 0.8)) + Manifold.cube((90, 45, 4))), tmp_path / "thin.stl")
    with pytest.raises(jigsaw.JigsawError, match=r"0\.8 mm thick at the joint at \d+,(\d|1[0-5]) mm.*--size 135x90"):
        jigsaw.make(model=path, outputs=tmp_path / "p.svg", **OPTIONS)
    assert not (tmp_path / "p.svg").exists()
    assert jigsaw.make(model=path, size="135x90", **OPTIONS).report.sound


def test_a_piece_that_would_fall_apart_is_refused(tmp_path):
    table = Manifold.cube((90, 60, 3)) + Manifold.cube((8, 8, 12)) + Manifold.cube((90, 60, 3)).translate((0, 0, 10))
    with pytest.raises(jigsaw.JigsawError, match="would fall apart"):
        jigsaw.make(model=saved(mesh_of(table), tmp_path / "table.stl"), outputs=tmp_path / "p.stl", **OPTIONS)


def test_a_cavity_stays_in_its_piece(tmp_path):
    hollow = Manifold.cube((90, 60, 6)) - Manifold.cube((4, 4, 2)).translate((3, 3, 2))
    made = jigsaw.make(model=saved(mesh_of(hollow), tmp_path / "hollow.stl"), **OPTIONS)
    assert min(shell.volume for shell in pieces_in(made.to_bytes("stl"))) == pytest.approx(-32)
