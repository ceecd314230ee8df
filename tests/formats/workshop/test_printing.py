"""3MF and STL: gaps, plates, trays and relief."""

import re
from pathlib import Path

import judges
import numpy as np
import pytest
import shapely
import trimesh
from formats.workshop import readers
from PIL import Image
from shapely import affinity

import jigsaw
from jigsaw import JigsawError


def footprints(meshes):
    return np.array([readers.face_at(mesh) for mesh in meshes.values()])


def test_a_3mf_has_a_named_closed_solid_for_each_piece_a_true_gap_apart(board):
    board.write("a.3mf", "a.stl", gap=0.3)
    meshes = readers.threemf_objects("a.3mf")
    assert list(meshes) == board.puzzle.names()
    found, height = footprints(meshes), board.puzzle.size[1]
    wanted = shapely.transform(board.to_shapely(), lambda points: points * [1, -1] + [0, height])
    assert (shapely.area(found ^ shapely.buffer(wanted, -0.15)) < 0.04 * shapely.length(wanted)).all()
    for one, other, _ in judges.joints(wanted):
        assert found[one].distance(found[other]) == pytest.approx(0.3, abs=0.006)
    volume = sum(mesh.volume for mesh in meshes.values())
    assert judges.admesh("a.stl") == (len(board), pytest.approx(volume, rel=0.001), 0)


@pytest.mark.parametrize(("style", "locks"), [("classic", True), ("none", False)])
def test_printed_joints_still_lock_at_their_gap(style, locks):
    jigsaw.make(grid="2x1", seed=1, style=style, gap=0.5, outputs="a.3mf")
    one, other = footprints(readers.threemf_objects("a.3mf"))
    pulls = [np.exp(1j * angle) * np.arange(0.2, 9, 0.2) for angle in np.linspace(0, 2 * np.pi, 48)]
    caught = [any(one.intersects(affinity.translate(other, z.real, z.imag)) for z in pull) for pull in pulls]
    assert all(caught) == locks


def test_a_gap_that_would_unlock_the_joints_is_refused_with_one_that_works(ribbon):
    with pytest.raises(JigsawError, match="unlock") as refusal:
        ribbon.write("a.3mf", gap=3)
    assert ribbon.write("a.3mf", gap=re.search(r"use ([\d.]+)", str(refusal.value))[1]).files


def test_plates_hold_every_piece_once_within_the_bed(board):
    report = board.write("a.3mf", "a.stl", layout="sheets", sheet="120x104")
    board.write("whole.3mf")
    volumes = {}
    for path in Path().glob("a*.3mf"):
        meshes = readers.threemf_objects(path)
        assert not volumes.keys() & meshes.keys()
        volumes |= {name: mesh.volume for name, mesh in meshes.items()}
        assert shapely.box(0, 0, 120, 104).covers(shapely.MultiPolygon(list(footprints(meshes))))
        assert readers.least_distance(footprints(meshes)) >= 3
        assert judges.admesh(path.with_suffix(".stl"))[::2] == (len(meshes), 0)
    assert len(report.files) == 2 * report.sheets
    wanted = {name: mesh.volume for name, mesh in readers.threemf_objects("whole.3mf").items()}
    assert volumes == pytest.approx(wanted, rel=1e-4)


def test_the_tray_takes_the_puzzle_with_play_and_lets_it_stand_proud(board):
    board.write("a.3mf", "a.stl", tray=True, tray_width=6, gap=0.3, thickness=4)
    meshes = readers.threemf_objects("a.3mf")
    tray = meshes.pop("tray")
    pieces, pocket = shapely.MultiPolygon(list(footprints(meshes))), readers.face_at(tray, 1.6)
    assert tray.bounds[:, 2] == pytest.approx([0, 1.6 + 3.2]) and pieces.disjoint(readers.face_at(tray))
    assert readers.face_at(tray).exterior.distance(pocket) == pytest.approx(6, abs=0.15)
    shift = (np.reshape(pocket.bounds, (2, 2)) - np.reshape(pieces.bounds, (2, 2))).mean(axis=0)
    inside = affinity.translate(pieces, *shift)
    assert pocket.contains(inside) and pocket.exterior.distance(inside) == pytest.approx(0.4, abs=0.08)
    assert judges.admesh("a.stl")[::2] == (len(board) + 1, 0)


def test_a_file_a_piece_and_a_failed_run_leaves_the_folder_as_it_was(ribbon):
    ribbon.write(stl_pieces="pieces", tray=True)
    before = {path.name: path.read_bytes() for path in Path("pieces").iterdir()}
    assert before.keys() == {f"{name}.stl" for name in [*ribbon.puzzle.names(), "tray"]}
    for name in before:
        assert judges.admesh(f"pieces/{name}")[::2] == (1, 0)
        assert trimesh.load(f"pieces/{name}").bounds[0] == pytest.approx([0, 0, 0], abs=1e-4)
    with pytest.raises(JigsawError):
        ribbon.write("a.3mf", stl_pieces="pieces", thickness=5, sheet="9x9")
    assert {path.name: path.read_bytes() for path in Path("pieces").iterdir()} == before


def test_relief_stays_closed_on_every_kind_of_board(board):
    board.write("a.3mf", "a.stl", relief=1, relief_step=1.5)
    for mesh in readers.threemf_objects("a.3mf").values():
        assert 3 <= mesh.bounds[1, 2] <= 4.001 and mesh.area_faces.min() > 0
        # Seen from above, the top covers the back exactly once.
        shadows = mesh.area_faces * mesh.face_normals[:, 2]
        assert shadows[shadows > 0].sum() == pytest.approx(readers.face_at(mesh).area, rel=2e-4)
    assert judges.admesh("a.stl")[::2] == (len(board), 0)


@pytest.mark.parametrize("relief", [0, 1])
@pytest.mark.parametrize(
    "options", [{"cut": "cairo", "cell": 25, "seed": 41}, {"outline": "heart", "preset": "laser", "seed": 19}]
)
def test_a_bevel_on_a_tight_lip_leaves_no_two_points_in_one_place(options, relief):
    picture = Image.linear_gradient("L").resize((600, 400))
    jigsaw.make(picture, pieces=40, relief=relief, relief_step=2, outputs="a.3mf", **options)
    for mesh in readers.threemf_objects("a.3mf").values():
        assert len(np.unique(mesh.vertices, axis=0)) == len(mesh.vertices) and mesh.area_faces.min() > 0


@pytest.mark.parametrize("invert", [False, True])
def test_relief_is_one_upright_surface_across_all_pieces(invert):
    y, x = np.mgrid[0:1:200j, 0:1:300j]
    picture = Image.fromarray((255 * np.clip(1.5 * x - 0.6 * y, 0, 1)).astype(np.uint8))
    jigsaw.make(picture, grid="3x2", size="60x40", seed=1, relief=2, invert_relief=invert, bevel=0, outputs="a.3mf")
    for mesh in readers.threemf_objects("a.3mf").values():
        x, y, z = mesh.vertices[mesh.vertices[:, 2] > 0].T
        light = np.clip(1.5 * x / 60 - 0.6 * (1 - y / 40), 0, 1)
        assert np.abs(z - 3 - 2 * (1 - light if invert else light)).max() < 0.04
        assert mesh.edges_unique_length[(mesh.vertices[mesh.edges_unique, 2] > 0).all(axis=1)].max() < 3


def test_a_lost_piece_comes_out_like_the_one_that_it_replaces(ribbon):
    ribbon.write("all.3mf", "saved.json", relief=0.8, thickness=4, gap=0.25)
    jigsaw.load("saved.json").write("lost.3mf", "lost.stl", pieces=["2,1"])
    ((name, lost),) = readers.threemf_objects("lost.3mf").items()
    first = readers.threemf_objects("all.3mf")[name]
    assert name == "piece_2_1" and lost.bounds[0].max() < 2
    assert lost.extents == pytest.approx(first.extents, abs=0.01)
    assert lost.volume == pytest.approx(first.volume, rel=0.001)
    assert judges.admesh("lost.stl")[::2] == (1, 0)


def test_a_relief_that_cannot_be_made_is_refused_at_once():
    with pytest.raises(JigsawError, match="needs a picture"):
        jigsaw.make(grid="2x2", relief=1, outputs="a.stl")
    with pytest.raises(JigsawError, match=r"use --relief-step 0\.95"):
        jigsaw.make(Image.new("RGB", (9, 9)), grid="2x2", size="3000x3000", relief=1, outputs="a.3mf")


def test_a_model_too_large_for_a_plain_zip_is_refused(ribbon, monkeypatch):
    monkeypatch.setattr("jigsaw.formats.threemf._MOST_BYTES", 200_000)
    with pytest.raises(JigsawError, match="or write STL"):
        ribbon.write("a.3mf")
    assert not list(Path().iterdir())
