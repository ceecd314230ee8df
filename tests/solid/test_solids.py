import judges
import numpy as np
import pytest
import shapely
import trimesh
from hypothesis import given
from hypothesis import strategies as st

import jigsaw
from jigsaw.cut.joints.styles import STYLES
from jigsaw.geometry.curves import Curves
from jigsaw.geometry.outlines import Outlines
from jigsaw.solid.inset import shrink
from jigsaw.solid.shade import shade
from jigsaw.solid.tiling import tiles
from jigsaw.solid.triangles import Triangles


def assert_proper(mesh):
    welded = trimesh.Trimesh(mesh.vertices, mesh.faces)
    assert welded.is_watertight
    assert welded.is_winding_consistent
    assert welded.volume > 0
    assert mesh.area_faces.min() > 1e-10
    top = np.isclose(mesh.triangles[:, :, 2], mesh.bounds[1, 2]).all(axis=1)
    assert mesh.face_normals[top][:, 2].min() > 0.999
    faces = shapely.polygons(mesh.triangles[top][:, :, :2])
    assert shapely.area(faces).sum() == pytest.approx(shapely.union_all(faces).area)


def test_game_outlines_have_60_to_100_points():
    counts = np.diff(jigsaw.make(grid="6x5", seed=1).puzzle.flatten().point_offsets)
    assert 60 <= counts.min() <= counts.max() <= 100


@given(st.lists(st.floats(-30, 30), min_size=8, max_size=8), st.sampled_from([0.5, 0.05, 0.005]))
def test_flattening_keeps_its_tolerance(numbers, tolerance):
    curve = Curves.of([np.reshape(numbers, (1, 4, 2))])
    coarse, fine = curve.flatten_within(tolerance).points, curve.flatten(np.array([500])).points
    assert shapely.distance(shapely.points(fine), shapely.LineString(coarse)).max() <= tolerance + 0.002


@pytest.mark.long
@given(
    st.sampled_from(list(STYLES)),
    st.sampled_from(["ribbon", "hex"]),
    st.integers(0, 1000),
    st.sampled_from([0, 0.3, 1, 2.5]),
    st.integers(1, 3),
    st.sampled_from([0, 0.3]),
    st.sampled_from([None, 0.02]),
)
def test_every_solid_is_closed_wound_right_and_free_of_slivers(style, cut, seed, bevel, segments, gap, tolerance):
    made = jigsaw.make(grid="3x3", cell=24, style=style, cut=cut, seed=seed, corner_radius=1)
    for mesh in made.to_trimesh(bevel=bevel, bevel_segments=segments, gap=gap, tolerance=tolerance):
        assert_proper(mesh)


def test_volumes_match_known_answers():
    square = Outlines.from_shapely(shapely.box(0, 0, 10, 10))
    solid = jigsaw.extrude(square, 3)
    chamfer, fillet = jigsaw.bevel(solid, 1), jigsaw.bevel(solid, 1, 8)
    plain, chamfered, filleted = (s.meshes().to_trimesh(10)[0].volume for s in (solid, chamfer, fillet))
    assert plain == pytest.approx(300)
    assert chamfered == pytest.approx(200 + (100 + 80 + 64) / 3)
    assert filleted == pytest.approx(300 - 40 * (1 - np.pi / 4) + 4 * (5 / 3 - np.pi / 2), abs=0.25)


def test_a_solid_is_its_piece_seen_from_above_not_mirrored():
    made = jigsaw.make(grid="3x2", seed=5)
    for piece, mesh in zip(made.to_shapely(), made.to_trimesh(bevel=0), strict=True):
        top = shapely.union_all(shapely.polygons(mesh.triangles[mesh.face_normals[:, 2] > 0.5][:, :, :2]))
        assert shapely.transform(top, lambda xy: xy * [1, -1] + [0, 40]).hausdorff_distance(piece) < 0.25


def test_aligned_holes_get_all_their_triangles():
    holes = [shapely.box(x, 4, x + 2, 6).exterior for x in (2, 6, 10)]
    outline = Outlines.from_shapely(shapely.Polygon(shapely.box(0, 0, 14, 10).exterior, holes))
    assert len(jigsaw.triangulate(outline).corners) == 16 + 2 * 3 - 2
    assert_proper(jigsaw.extrude(outline, 1).meshes().to_trimesh(10)[0])


def test_too_few_triangles_do_not_pass_for_a_tiling():
    square = Outlines(np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]]), np.array([0, 4]), np.arange(2))
    both = np.array([[0, 1, 2], [0, 2, 3]])
    assert [tiles(square, Triangles([both[:count]], np.zeros(1, dtype=int)))[0] for count in (1, 2)] == [False, True]


@pytest.mark.parametrize("count", [2, 200])
def test_a_turned_triangle_is_found_among_few_pieces_or_many(count):
    points = np.tile([[0.0, 0], [4, 0], [4, 4], [0, 4]], (count, 1))
    points[5] = 1, 3
    outlines = Outlines(points, 4 * np.arange(count + 1), np.arange(count + 1))
    passed = tiles(outlines, Triangles([np.array([[0, 1, 2], [0, 2, 3]])], np.zeros(count, dtype=int)))
    assert np.flatnonzero(~passed).tolist() == [1]


def test_shared_faces_close_every_piece_and_cannot_be_changed():
    outlines = jigsaw.make(grid="20x16", seed=1, fits="varied").puzzle.flatten()
    meshes = jigsaw.extrude(outlines, 2).meshes()
    assert len({id(faces) for _, faces in meshes}) < 160
    for (vertices, faces), start, area in zip(meshes, meshes.face_offsets, outlines.areas(), strict=False):
        mesh = trimesh.Trimesh(vertices, faces, process=False)
        assert mesh.is_volume
        assert mesh.volume == pytest.approx(2 * area, rel=1e-4)
        assert np.array_equal(faces, meshes.faces[start : start + len(faces)])
    with pytest.raises(ValueError, match="read-only"):
        faces[0] = 0


def test_an_outline_that_crosses_itself_is_not_triangulated():
    bow_tie = Outlines(np.array([[0, 0], [9, 0], [0, 4], [4, 5.0]]), np.array([0, 4]), np.arange(2))
    with pytest.raises(ValueError, match="not a simple polygon"):
        jigsaw.triangulate(bow_tie)


@pytest.mark.parametrize("style", ["classic", "dovetail", "heart"])
def test_the_gap_is_true(style):
    outlines = jigsaw.make(grid="3x3", seed=2, style=style).puzzle.flatten(0.02)
    pieces = shrink(outlines, 0.2).to_shapely()
    for a, b, _ in judges.joints(outlines.to_shapely()):
        assert pieces[a].distance(pieces[b]) == pytest.approx(0.4, abs=0.004)


def test_the_top_is_shaded_flat_and_the_walls_smoothly():
    puzzle = jigsaw.make(grid="3x3", seed=2).puzzle.select(np.array([4]))
    surfaces = shade(jigsaw.bevel(jigsaw.extrude(puzzle.flatten(), 3), 0.3), puzzle.size)
    position, normal = surfaces.attributes[:, :3], surfaces.attributes[:, 3:6]
    assert np.linalg.norm(normal, axis=1) == pytest.approx(1, abs=1e-5)
    assert (normal[position[:, 1] == 1.5] == [0, 1, 0]).all()
    mesh = trimesh.Trimesh(position, np.concatenate([surfaces.front[0], surfaces.body[0]]), process=False)
    agreement = np.einsum("fck,fk->fc", normal[mesh.faces], mesh.face_normals)
    assert agreement.min() > 0.5
    walls = np.abs(mesh.face_normals[:, 1]) < 1e-3
    assert np.mean(agreement[walls] < 0.9999) > 0.7


def test_admesh_accepts_the_stl_and_notices_a_flipped_facet(tmp_path):
    path = tmp_path / "p.stl"
    made = jigsaw.make(grid="12x9", size="2000x1500", seed=1, bevel=0, outputs=path)
    parts, volume, repairs = judges.admesh(path)
    assert (parts, repairs) == (108, 0)
    assert volume == pytest.approx(3 * shapely.area(shapely.buffer(made.to_shapely(), -0.15)).sum(), rel=2e-3)
    data = bytearray(path.read_bytes())
    data[96:108], data[108:120] = data[108:120], data[96:108]
    path.write_bytes(data)
    assert judges.admesh(path)[2] > 0
