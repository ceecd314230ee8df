import json
import struct

import drawn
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


def test_the_command(tmp_path):
    (tmp_path / "boxes.glb").write_bytes(boxes("glb", lambda faces: faces[1:]))
    status, text, _ = drawn.run("check", tmp_path / "boxes.glb")
    assert (status, "bad: not closed" in text) == (1, True)
    status, report, _ = drawn.run("check", tmp_path / "boxes.glb", "--json")
    assert (report["pieces"], report["crossings"]) == (2, None)
    assert drawn.run("check", tmp_path / "boxes.glb", "-o", tmp_path / "marked.svg")[0] == 2


def box(low, high):
    return trimesh.creation.box(bounds=[low, high])


@pytest.mark.parametrize("one_object", [True, False])
@pytest.mark.parametrize("face_down", [True, False])
def test_layers_of_color_belong_to_their_piece(one_object, face_down):
    parts = [box([0, 0, 0], [20, 20, 2]), box([2, 2, 2], [9, 18, 2.4]), box([3, 3, 2.4], [8, 8, 2.8])]
    parts += [part.copy().apply_translation([20, 0, 0]) for part in parts]
    parts = [part.apply_scale([1, 1, -1 if face_down else 1]) for part in parts]
    scene = trimesh.Scene([trimesh.util.concatenate(parts)] if one_object else parts)
    report = jigsaw.check(scene.export(file_type="3mf")).report
    assert (report.pieces, report.solids, report.volume_mm3) == (2, 2, pytest.approx(2 * (800 + 44.8 + 10)))


def test_pieces_in_a_tray_are_not_part_of_it():
    parts = [box([0, 0, 0], [50, 30, 2]), box([2, 2, 2], [22, 22, 5]), box([24, 2, 2], [44, 22, 5])]
    assert jigsaw.check(trimesh.Scene(parts).export(file_type="3mf")).report.pieces == 3


def test_a_sealed_pocket_is_not_inside_out():
    pocket = box([5, 5, 1], [11, 11, 2])
    pocket.invert()
    report = jigsaw.check(
        trimesh.util.concatenate([box([0, 0, 0], [20, 20, 3]), pocket]).export(file_type="stl")
    ).report
    assert (report.pieces, report.sound, report.volume_mm3) == (1, True, 1164)


@pytest.mark.parametrize(("count", "padding"), [(0, 0), (5, 0), (12, 2), (12, 100)])
def test_an_stl_with_a_wrong_count_or_padding(count, padding):
    data = box([0, 0, 0], [4, 3, 2]).export(file_type="stl")
    report = jigsaw.check(data[:80] + struct.pack("<I", count) + data[84:] + bytes(padding), name="a.stl").report
    assert (report.triangles, report.volume_mm3) == (12, 24)


@pytest.mark.parametrize(
    ("dtype", "code", "normalized"), [("<i2", 5122, True), ("u1", 5121, True), ("<u2", 5123, False)]
)
def test_a_quantized_glb_has_its_true_size(dtype, code, normalized):
    top, cube = np.iinfo(dtype).max, box([0, 0, 0], [1, 1, 1])
    points = np.pad(cube.vertices * top, [(0, 0), (0, 1)]).astype(dtype).tobytes()
    binary = points + cube.faces.astype("<u2").tobytes()
    header = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0, "scale": [side / (1 if normalized else top) for side in (0.02, 0.003, 0.01)]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [
            {"bufferView": 0, "componentType": code, "normalized": normalized, "count": 8, "type": "VEC3"},
            {"bufferView": 1, "componentType": 5123, "count": 36, "type": "SCALAR"},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": len(points), "byteStride": len(points) // 8},
            {"buffer": 0, "byteOffset": len(points), "byteLength": 72},
        ],
        "buffers": [{"byteLength": len(binary)}],
    }
    text = json.dumps(header).encode().ljust(1000)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(binary), b"BIN") + binary
    report = jigsaw.check(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks).report
    assert (report.size_mm, report.thickness_mm, report.sound) == ((20, 10), 3, True)


def test_nested_components_are_all_counted_in_their_places():
    row = "".join(f'<component objectid="1" transform="-1 0 0 0 1 0 0 0 1 {2 * n + 1} 0 0"/>' for n in range(7))
    rows = "".join(f'<component objectid="2" transform="1 0 0 0 1 0 0 0 1 0 {2 * n} 0"/>' for n in range(5))
    objects = "".join(f'<object id="{n}"><components>{uses}</components></object>' for n, uses in ((2, row), (3, rows)))
    items = '<item objectid="3"/><item objectid="3" transform="0 1 0 -1 0 0 0 0 1 30 0 0"/>'
    report = jigsaw.check(drawn.threemf(objects, items, unit="centimeter")).report
    assert (report.pieces, report.solids, report.size_mm, report.thickness_mm) == (70, 70, (300, 130), 10)
    assert report.volume_mm3 == pytest.approx(70 * 1000 / 6, abs=0.01)


def test_a_text_stl_with_two_solids():
    cube = box([0, 0, 0], [4, 3, 2])
    texts = [each.export(file_type="stl_ascii") for each in (cube, cube.copy().apply_translation([4, 0, 0]))]
    data = "\n".join(texts).replace("\n", "\r\n").upper().encode()
    report = jigsaw.check(data, name="a.stl").report
    assert (report.solids, report.volume_mm3) == (2, 48)
    with pytest.raises(jigsaw.JigsawError, match="not a whole STL"):
        jigsaw.check(data[:-60], name="a.stl")
