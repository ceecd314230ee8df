"""A child's tray shows where each piece goes, and a name board is one base with pockets."""

import io

import numpy as np
import pytest
import shapely
import trimesh

import jigsaw


def solids(made, **options):
    files = made.to_files("stl_pieces", tray=True, **options)
    return {name.split("/")[-1][:-4]: trimesh.load_mesh(io.BytesIO(data), "stl") for name, data in files.items()}


def areas_facing_up(mesh):
    """The area at each height, from the lowest."""
    is_up = mesh.face_normals[:, 2] > 0.99
    heights = mesh.triangles_center[is_up, 2].round(2)
    return [mesh.area_faces[is_up][heights == height].sum() for height in np.unique(heights)]


@pytest.mark.parametrize("preset", ["kids", "print3d"])
def test_only_a_childs_tray_has_the_outlines_on_its_floor(preset, tmp_path):
    made = jigsaw.make(grid="2x2", cell=45, preset=preset, seed=1)
    joints = made.puzzle.curves.take(made.puzzle.joints).lengths().sum() * (preset == "kids")
    tray = solids(made)["tray"]
    assert tray.is_volume and sum(areas_facing_up(tray)[:-2]) == pytest.approx(0.6 * joints, rel=0.05)
    assert (made.write(tmp_path / "cut.svg", tray=True).score_length_mm or 0) == pytest.approx(joints, rel=0.01)


def test_a_name_board_is_one_base_with_pockets():
    made = jigsaw.make(pieces=1, whimsy="letters:BO", preset="kids", seed=1)
    letters = [piece.polygon for piece in made.pieces if piece.label]
    parts = solids(made)
    assert len(parts) == 3 and parts["tray"].is_volume and parts["tray"].body_count == 1
    assert areas_facing_up(parts["tray"])[0] == pytest.approx(
        shapely.area(shapely.buffer(letters, 0.25)).sum(), rel=0.01
    )
    assert trimesh.load_mesh(io.BytesIO(made.to_bytes("stl", tray=True)), "stl").body_count == 3
