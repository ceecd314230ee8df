"""The public stages take what the ones before them return."""

import io

import judges
import numpy as np
import pytest
import shapely

import jigsaw


def test_the_stages_chain_from_a_grid_to_a_file(tmp_path):
    tiled = jigsaw.tile(grid=(10, 8), size=(200, 160))
    assert tiled.curves.straight.all() and np.array_equal(tiled.nodes % 20, np.zeros_like(tiled.nodes))
    jiggled = jigsaw.jiggle(tiled, 0.1, seed=7)
    assert 1 < np.abs(jiggled.nodes - tiled.nodes).max() <= 2
    puzzle = jigsaw.connect(jiggled, style="classic", seed=7, min_wall=2, kerf=0.2)
    kinds = jigsaw.classify(puzzle)
    assert [kinds.count(kind) for kind in ("corner", "edge", "interior")] == [4, 28, 48]
    report = jigsaw.check(puzzle).report
    assert (report.sound, report.loose_joints, report.false_fits, report.grid) == (True, 0, 0, (10, 8))
    jigsaw.load(puzzle).write(tmp_path / "cut.svg")
    pieces = judges.svg_regions(tmp_path / "cut.svg")
    assert (len(pieces), len(judges.weak(pieces, 2.2))) == (80, 0)
    assert shapely.union_all(pieces).bounds == (0, 0, 200, 160)


@pytest.mark.parametrize("cut", ["hex", "random"])
def test_other_tilings_go_through_the_stages(cut):
    puzzle = jigsaw.connect(jigsaw.jiggle(jigsaw.tile(cut=cut, pieces=30, cell=25), 0.05, seed=1), seed=1)
    assert jigsaw.check(puzzle).sound


def test_connect_refuses_what_it_cannot_prove():
    with pytest.raises(jigsaw.JigsawError, match="no room for tabs"):
        jigsaw.connect(jigsaw.tile(grid="6x5"), min_wall=8)
    with pytest.raises(jigsaw.JigsawError, match="give a Puzzle"):
        jigsaw.connect("cut.svg")


def test_a_piece_knows_its_class_neighbors_and_polygon():
    made = jigsaw.make(grid="4x3", seed=1)
    piece = made.pieces[5]
    assert (piece.id, piece.name, piece.kind, piece.neighbors) == (5, "piece_1_1", "interior", (1, 4, 6, 9))
    assert piece.polygon.contains(shapely.Point(30, 30))
    assert [each.kind for each in made.pieces] == jigsaw.classify(made)
    assert len(repr(piece)) < 120


def test_outputs_go_to_bytes_and_open_files(tmp_path):
    made, memory, text = jigsaw.make(grid="3x2", seed=1, outputs=tmp_path / "a.svg"), io.BytesIO(), io.StringIO()
    with (tmp_path / "b.svg").open("wb") as file:
        made.write(file)
    made.write(memory, text, format="svg")
    written = {(tmp_path / name).read_bytes() for name in ("a.svg", "b.svg")}
    assert written == {made.to_bytes("svg"), memory.getvalue(), text.getvalue().encode()} and len(written) == 1
    assert made.to_bytes("glb").startswith(b"glTF")
    with pytest.raises(jigsaw.JigsawError, match="format='svg'"):
        made.write(io.BytesIO())
