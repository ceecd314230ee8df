import io
import math

import ezdxf
import ezdxf.disassemble
import ezdxf.path
import numpy as np
import pytest
import shapely

from jigsaw.errors import JigsawError
from jigsaw.inputs.areas import filled, traced
from jigsaw.inputs.drawing import read_drawing

MIRRORED = {"extrusion": (0, 0, -1)}
ZIGZAG = [(0, 0), (10, 30), (30, -10), (50, 20), (60, 0), (70, 40)]


def saved(document):
    stream = io.StringIO()
    document.write(stream)
    return stream.getvalue().encode()


def lines_of(drawing):
    return shapely.union_all([traced(shape, 0.001) for shape in drawing.shapes])


def blocks(space):
    inner, outer = space.doc.blocks.new("inner", base_point=(1, 2)), space.doc.blocks.new("outer")
    inner.add_arc((3, 3), 5, 10, 200)
    outer.add_blockref("inner", (9, 0), {"rotation": 30})
    space.add_blockref("outer", (5, 5), {"xscale": -2, "yscale": 2}).grid((2, 3), (30, 40))


ENTITIES = {
    "line": lambda space: space.add_line((5, 5), (20, 40)),
    "arc across zero": lambda space: space.add_arc((5, 5), 20, 300, 100),
    "mirrored arc": lambda space: space.add_arc((5, 5), 20, 10, 100, dxfattribs=MIRRORED),
    "circle": lambda space: space.add_circle((5, 5), 20),
    "ellipse": lambda space: space.add_ellipse((5, 5), (20, 10), 0.4, 1, 5, dxfattribs=MIRRORED),
    "bulges": lambda space: space.add_lwpolyline([(0, 0, 0.4), (30, 0, 0), (30, 20, -2)], "xyb", close=True),
    "polyline": lambda space: space.add_polyline2d([(0, 0, 1), (30, 0, 0), (30, 20, 0)], "xyb"),
    "fitted spline": lambda space: space.add_spline(ZIGZAG),
    "quadratic spline": lambda space: space.add_open_spline(ZIGZAG, 2),
    "rational spline": lambda space: space.add_rational_spline(ZIGZAG, [1, 2, 1, 0.5, 2, 1]),
    "blocks": blocks,
}


@pytest.mark.parametrize("kind", ENTITIES)
def test_entities_match_the_librarys_own_flattening_with_y_flipped(kind):
    document = ezdxf.new(units=4)
    space = document.modelspace()
    space.add_line((-200, 200), (-190, 200))
    ENTITIES[kind](space)
    expected = [
        (entity if entity.dxftype() == "SPLINE" else ezdxf.path.make_path(entity)).flattening(0.001)
        for entity in ezdxf.disassemble.recursive_decompose(space)
    ]
    expected = shapely.MultiLineString([[(p.x + 200, 200 - p.y) for p in line] for line in expected])
    assert lines_of(read_drawing(saved(document))).hausdorff_distance(expected) < 0.02


@pytest.mark.parametrize(
    ("version", "units", "drawn", "mm", "noted"),
    [
        ("R2000", 4, 300, 300, False),
        ("R2018", 1, 10, 254, False),
        ("R2000", 6, 0.3, 300, False),
        ("R2000", 6, 300, 300, True),
        ("R2000", 0, 300, 300, True),
        ("R12", 0, 3, 3, True),
    ],
)
def test_units(version, units, drawn, mm, noted):
    document = ezdxf.new(version, units=units)
    document.modelspace().add_line((0, 0), (drawn, 0))
    drawing = read_drawing(saved(document))
    assert lines_of(drawing).length == pytest.approx(mm)
    assert any("read as mm" in note for note in drawing.notes) == noted


def test_a_bare_file_and_a_binary_one():
    bare = "999\nmade by a script\n0\nSECTION\n2\nENTITIES\n0\nCIRCLE\n10\n0\n20\n0\n40\n2\n0\nENDSEC\n0\nEOF"
    document, binary = ezdxf.new(units=4), io.BytesIO()
    document.modelspace().add_circle((0, 0), 2)
    document.write(binary, fmt="bin")
    for data in (bare.encode(), bare.replace("\n", " \r\n").encode("utf-8-sig"), binary.getvalue()):
        assert lines_of(read_drawing(data)).length == pytest.approx(4 * math.pi, abs=0.01)


def test_layers_colors_fills_and_notes():
    document = ezdxf.new(units=4)
    document.layers.add("Cut", color=1)
    document.layers.add("Guide").off()
    document.blocks.new("mark").add_line((0, 0), (1, 1))
    space = document.modelspace()
    space.add_blockref("mark", (0, 0), {"layer": "Cut"})
    space.add_line((0, 0), (9, 9), {"layer": "Guide"})
    space.add_text("Hi")
    space.add_hatch(color=5).paths.add_polyline_path([(0, 0), (4, 0), (4, 3)])
    drawing = read_drawing(saved(document))
    line, hatch = drawing.shapes
    assert (line.layer, line.stroke, line.fill, hatch.fill) == ("Cut", "#ff0000", None, "#0000ff")
    assert np.isclose(filled(hatch, 0.01).area, 6)
    assert drawing.notes == ("ignored what is hidden, or on a layer that is off", "ignored text")


def test_bad_files_are_refused():
    document = ezdxf.new(units=4)
    block = document.blocks.new("a")
    document.modelspace().add_blockref("a", (0, 0)).grid((3000, 3000), (1, 1))
    with pytest.raises(JigsawError, match="counting copies"):
        read_drawing(saved(document))
    block.add_blockref("a", (0, 0))
    with pytest.raises(JigsawError, match="contains itself"):
        read_drawing(saved(document))
    with pytest.raises(JigsawError, match="cut short"):
        read_drawing(saved(document)[:9000])
