import numpy as np
import pytest
import trimesh
from formats.reading import Glb, contents

import jigsaw


def read_objects(path):
    """The corners of each object's triangles, with their normals."""
    lists, faces = {"v": [], "vn": []}, {}
    for word, *values in map(str.split, path.read_text().splitlines()):
        if word in lists:
            lists[word].append(values)
        elif word == "o":
            current = faces[values[0]] = []
        elif word == "f":
            current.append([corner.split("/") for corner in values])
    points, normals = (np.array(items, dtype=float) for items in lists.values())
    numbers = {name: np.array(corners, dtype=int) - 1 for name, corners in faces.items()}
    return {name: (points[index[..., 0]], normals[index[..., 2]]) for name, index in numbers.items()}


def test_trimesh_reads_a_watertight_solid_for_each_piece(any_puzzle, tmp_path):
    any_puzzle.write(tmp_path / "pieces.obj", layout="exploded")
    mesh = trimesh.load_mesh(tmp_path / "pieces.obj", skip_materials=True)
    mesh.merge_vertices(merge_tex=True, merge_norm=True)
    assert mesh.is_volume
    assert mesh.body_count == len(any_puzzle)
    assert mesh.volume == pytest.approx(3 * sum(polygon.area for polygon in any_puzzle.to_shapely()), rel=0.02)


@pytest.mark.parametrize("stem", ["pieces", "my puzzle #2", "été 猫", "-s 100%", "two\nlines"])
def test_trimesh_finds_the_picture_upright_whatever_the_name(ribbon, tmp_path, stem):
    ribbon.write(tmp_path / f"{stem}.obj")
    meshes = trimesh.load_scene(tmp_path / f"{stem}.obj").geometry.values()
    (top,) = (mesh for mesh in meshes if mesh.visual.material.name == "picture")
    assert top.visual.material.image.size == (401, 307)
    places = top.vertices[:, ::2] / ribbon.puzzle.size + 0.5
    inner = (np.abs(places - 0.5) < 0.49).all(axis=1)  # trimesh wraps around at the picture's edge
    colors = trimesh.visual.uv_to_color(top.visual.uv, top.visual.material.image)
    assert np.abs(colors[:, :2] - 255 * places)[inner].max() < 10
    assert top.face_normals[:, 1].min() > 0


def test_names_that_differ_only_in_odd_characters_keep_their_own_files(ribbon, tmp_path):
    for stem in ("a b", "a_b", "a#b"):
        ribbon.write(tmp_path / f"{stem}.obj", pieces=[0])
    assert len(contents(tmp_path)) == 9


def test_with_no_picture_there_is_only_the_material_file(tmp_path):
    jigsaw.make(grid="2x1", seed=1, outputs=tmp_path / "plain.obj")
    assert set(contents(tmp_path)) == {"plain.obj", "plain.mtl"}
    assert "map_Kd" not in (tmp_path / "plain.mtl").read_text()


@pytest.mark.parametrize("scatter", [False, True])
def test_it_is_the_glb_scene_in_millimeters(ribbon, tmp_path, scatter):
    ribbon.write(tmp_path / "pieces.obj", tmp_path / "pieces.glb", scatter=scatter)
    objects, glb = read_objects(tmp_path / "pieces.obj"), Glb(tmp_path / "pieces.glb")
    assert list(objects) == list(glb.nodes)
    for name, (corners, normals) in objects.items():
        expected = np.concatenate([glb.placed(name, "picture"), glb.placed(name, "cardboard")]) * 1000
        assert np.abs(corners - expected).max() < 1e-3
        assert ((trimesh.triangles.normals(corners)[0][:, None] * normals).sum(axis=2) > 0.4).all()
