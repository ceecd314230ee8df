import json
import struct

import numpy as np
import pytest
import shapely
import trimesh

import jigsaw


@pytest.fixture(scope="module")
def made():
    return jigsaw.make(grid="3x2", seed=1)


@pytest.mark.parametrize("suffix", ["stl", "glb", "obj", "3mf"])
def test_our_pieces_are_solids(made, tmp_path, suffix):
    made.write(tmp_path / f"pieces.{suffix}", gap=0.2, bevel=0)
    report = jigsaw.check(tmp_path / f"pieces.{suffix}").report
    assert (report.pieces, report.solids, report.thickness_mm) == (6, 6, 3)
    assert report.volume_mm3 == pytest.approx(3 * shapely.area(shapely.buffer(made.to_shapely(), -0.1)).sum(), rel=0.01)


@pytest.mark.parametrize("suffix", ["glb", "obj"])
def test_named_pieces_that_touch_stay_apart(made, tmp_path, suffix):
    made.write(tmp_path / f"pieces.{suffix}", gap=0)
    assert jigsaw.check(tmp_path / f"pieces.{suffix}").report.solids == 6


def boxes(suffix, spoil, apart=3):
    good, bad = trimesh.creation.box(), trimesh.creation.box().apply_translation([apart, 0, 0])
    bad = trimesh.Trimesh(bad.vertices, spoil(np.array(bad.faces)), process=False)
    data = trimesh.Scene({"good": good, "bad": bad}).export(file_type=suffix)
    return data if isinstance(data, bytes) else data.encode()


@pytest.mark.parametrize("suffix", ["stl", "glb", "obj", "3mf"])
@pytest.mark.parametrize(
    ("spoil", "fault"),
    [
        (lambda faces: faces[1:], "not closed"),
        (lambda faces: faces[:, ::-1], "inside out"),
        (lambda faces: np.vstack([faces[:1, ::-1], faces[1:]]), "face inward"),
    ],
)
def test_each_fault_is_named(suffix, spoil, fault):
    verdict = jigsaw.check(boxes(suffix, spoil), name=f"boxes.{suffix}")
    assert (verdict.sound, verdict.report.pieces, verdict.report.solids) == (False, 2, 1)
    assert fault in next(iter(verdict.report.faults.values()))


def test_pieces_that_touch_in_an_stl_are_fused():
    report = jigsaw.check(boxes("stl", lambda faces: faces, apart=1)).report
    assert "not manifold" in report.faults["body 0"]


def test_an_obj_of_quads_with_windows_line_ends():
    vertices = "".join(f"v {x} {y} {z}\r\n" for x in (0, 2) for y in (0, 3) for z in (0, 1))
    faces = "f 1 2 4 3\r\nf 5 7 8 6\r\nusemtl b\r\nf 1 5 6 2\r\nf 3/1 4/1 8/1 7/1\r\nf 1 3 7 5\r\nf -7 -3 -1 -5\r\n"
    report = jigsaw.check((vertices + faces).encode(), name="box.obj").report
    assert (report.solids, report.volume_mm3, report.size_mm) == (1, 6, (2, 3))


def test_linked_files_are_not_opened(tmp_path, monkeypatch):
    (tmp_path / "box.mtl").write_text("newmtl a\n")
    (tmp_path / "box.obj").write_bytes(b"mtllib box.mtl\nusemtl a\n" + boxes("obj", lambda faces: faces))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(trimesh.resolvers.FilePathResolver, "get", lambda *_: pytest.fail("a link was followed"))
    assert jigsaw.check("box.obj").sound
    header = json.dumps({"asset": {"version": "2.0"}, "buffers": [{"uri": "box.mtl", "byteLength": 9}]}).encode()
    with pytest.raises(jigsaw.JigsawError, match="another file"):
        jigsaw.check(struct.pack("<4sIII4s", b"glTF", 2, 20 + len(header), len(header), b"JSON") + header)


@pytest.mark.parametrize("suffix", ["stl", "glb", "3mf"])
def test_a_file_that_was_cut_short_is_refused(suffix):
    with pytest.raises(jigsaw.JigsawError, match=f"boxes.{suffix} is"):
        jigsaw.check(boxes(suffix, lambda faces: faces)[:-130], name=f"boxes.{suffix}")


def test_the_command(run, tmp_path):
    (tmp_path / "boxes.glb").write_bytes(boxes("glb", lambda faces: faces[1:]))
    status, text, _ = run("check", tmp_path / "boxes.glb")
    assert (status, "bad: not closed" in text) == (1, True)
    status, report, _ = run("check", tmp_path / "boxes.glb", "--json")
    assert (report["pieces"], report["crossings"]) == (2, None)
    assert run("check", tmp_path / "boxes.glb", "-o", tmp_path / "marked.svg")[0] == 2
