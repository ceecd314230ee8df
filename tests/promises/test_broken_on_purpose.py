"""Each guarantee is broken in turn, and a check that the other tests rely on has to notice."""

import io
import json
import struct
from dataclasses import replace

import judges
import numpy as np
import pytest
import trimesh
from PIL import Image

import edgecheck
import jigsaw
from jigsaw.cut.joints import draw, handsome
from jigsaw.cut.joints.unique import FalseFits
from jigsaw.formats import glb
from jigsaw.solid import extrude
from jigsaw.verify import tally
from jigsaw.verify.faults import Faults


@pytest.fixture
def no_repair(monkeypatch):
    """The stock's tables clear every piece and vouch for every lock."""
    clear_pieces = draw.clear_pieces

    def trusting(*arguments):
        found = clear_pieces(*arguments)
        return replace(found, walls=found.walls + 99, tight=found.tight[:0])

    monkeypatch.setattr(draw, "clear_pieces", trusting)
    monkeypatch.setattr(handsome, "holds", lambda chains, cuts, gap: np.ones(len(cuts), dtype=bool))
    monkeypatch.setattr(Faults, "sound", True)


def cut(path, **options):
    made = jigsaw.make(outputs=path, **({"grid": "9x7", "seed": 1, "fits": "varied"} | options))
    return made, judges.svg_regions(path)


CROWDED = {"tab_size": 0.36, "jiggle": 0.12, "min_wall": 2}


def test_with_repair_the_crowded_board_is_sound(tmp_path):
    _, pieces = cut(tmp_path / "c.svg", **CROWDED)
    assert (len(pieces), len(judges.weak(pieces, 2))) == (63, 0)
    assert jigsaw.check(tmp_path / "c.svg", min_wall=2).sound


def test_without_repair_cuts_cross_and_walls_are_thin(no_repair, monkeypatch, tmp_path):
    made, pieces = cut(tmp_path / "c.svg", **CROWDED)
    monkeypatch.undo()
    assert made.report.crossings > 0 and made.report.weak_pieces > 0, "the figures of make are measured"
    assert len(pieces) > 63
    assert len(judges.weak(pieces, 2)) > 0
    report = jigsaw.check(tmp_path / "c.svg", min_wall=2).report
    assert (report.sound, report.crossings > 0, report.weak_pieces > 0) == (False, True, True)


def test_without_the_lock_check_joints_come_loose(no_repair, tmp_path):
    _, pieces = cut(tmp_path / "c.svg", style="double", kerf=1, min_wall=0)
    assert any(judges.slides_apart(line, 1) for _, _, line in judges.joints(pieces))


@pytest.mark.long
def test_without_redrawing_there_are_false_fits_and_the_report_counts_them(monkeypatch, tmp_path):
    monkeypatch.setattr(FalseFits, "is_worth_mending", False)
    made, pieces = cut(tmp_path / "c.svg", grid="6x5", fits="auto", fit_tolerance=0.55)
    assert made.report.fits == "varied"
    assert made.report.false_fits >= len(judges.false_fits([line for _, _, line in judges.joints(pieces)], 0.53)) > 0


def test_a_flipped_winding_is_seen_by_admesh_and_by_check(monkeypatch, tmp_path):
    monkeypatch.setattr(extrude, "upward", lambda corners: corners)
    jigsaw.make(grid="2x2", seed=1, outputs=tmp_path / "p.stl")
    assert not jigsaw.check(tmp_path / "p.stl").sound
    assert judges.admesh(tmp_path / "p.stl")[2] > 0


def test_a_wrong_formula_stops_the_files(monkeypatch, tmp_path):
    """Counting the corners twice is the formula of a grid that is one larger each way."""
    check = edgecheck.check_counts
    monkeypatch.setattr(edgecheck, "check_counts", lambda c, r, **counts: check(c + 1, r + 1, **counts))
    with pytest.raises(jigsaw.UnsoundError):
        jigsaw.make(grid="5x4", seed=1, outputs=tmp_path / "c.svg")
    assert list(tmp_path.iterdir()) == []


def test_a_wrong_class_stops_the_files(monkeypatch, tmp_path):
    classify = tally.classify
    monkeypatch.setattr(tally, "classify", lambda pieces: np.maximum(classify(pieces), 1))
    with pytest.raises(jigsaw.UnsoundError):
        jigsaw.make(grid="5x4", seed=1, outputs=tmp_path / "c.svg")


@pytest.mark.parametrize("damage", [lambda pieces: pieces.pop(7), lambda pieces: pieces[7].update(kind="edge")])
def test_edgecheck_catches_a_piece_removed_or_misclassed(damage, tmp_path):
    jigsaw.make(grid="5x4", seed=1, outputs=tmp_path / "p.json")
    saved = json.loads((tmp_path / "p.json").read_text())
    assert edgecheck.check_layout(saved).ok
    damage(saved["pieces"])
    assert not edgecheck.check_layout(saved).ok


def color_of_top_left_piece(path):
    """By trimesh, whose V runs up, and by the picture's bytes in the file."""
    scene = trimesh.load(path, process=False)
    mesh = min((m for m in scene.dump() if m.visual.material.baseColorTexture), key=lambda m: m.centroid[[0, 2]].sum())
    data = path.read_bytes()
    start = data.index(b"\x89PNG", 20 + struct.unpack_from("<I", data, 12)[0])
    picture = Image.open(io.BytesIO(data[start:]))
    u, v = mesh.visual.uv.mean(axis=0)
    return picture.getpixel((int(u * picture.width), int((1 - v) * picture.height)))


@pytest.mark.parametrize(("mirrored", "color"), [(None, (255, 0, 0)), (6, (0, 0, 0)), (7, (0, 0, 0))])
def test_a_mirrored_texture_is_seen(mirrored, color, monkeypatch, tmp_path):
    def shade(*arguments, honest=glb.shade):
        surfaces = honest(*arguments)
        if mirrored:
            surfaces.attributes[:, mirrored] = 1 - surfaces.attributes[:, mirrored]
        return surfaces

    monkeypatch.setattr(glb, "shade", shade)
    picture = Image.new("RGB", (90, 90))
    picture.paste((255, 0, 0), (0, 0, 40, 40))
    jigsaw.make(picture, grid="3x3", seed=1, outputs=tmp_path / "p.glb")
    assert color_of_top_left_piece(tmp_path / "p.glb") == color
