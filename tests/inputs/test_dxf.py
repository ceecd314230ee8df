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


def script(entities, header="", end="0|ENDSEC|0|EOF"):
    header = header and f"0|SECTION|2|HEADER|{header}|0|ENDSEC|"
    return f"{header}0|SECTION|2|ENTITIES|{entities}|{end}".replace("|", "\n").encode()


TRIANGLE = "0|LWPOLYLINE|8|cut|90|3|70|1|10|0|20|0|10|4|20|0|10|4|20|3"


@pytest.mark.parametrize("header", ["", "9|$ACADVER|1|AC1009", "9|$INSUNITS|70|4", "9|$ACADVER|1|AC1024"])
@pytest.mark.parametrize("end", ["0|ENDSEC|0|EOF", "0|ENDSEC|", "0|EOF"])
def test_files_as_scripts_write_them(header, end):
    drawing = read_drawing(script(TRIANGLE + "|0|LINE|8|cut|10|9|11|9|20|0|21|2", header, end))
    assert (lines_of(drawing).length, drawing.shapes[0].layer) == (pytest.approx(14), "cut")


def test_a_script_that_stopped_early_or_wrote_commas_is_refused():
    for data in (script(TRIANGLE, end=""), script(TRIANGLE.replace("|3", "|3,5"))):
        with pytest.raises(JigsawError, match="damaged"):
            read_drawing(data)


@pytest.mark.parametrize(("measurement", "side", "mm"), [(0, 4, 101.6), (1, 4, 4), (0, 300, 300)])
def test_measurement_tells_inches_where_they_are_plausible(measurement, side, mm):
    drawing = read_drawing(script(f"0|LINE|10|0|20|0|11|{side}|21|0", f"9|$MEASUREMENT|70|{measurement}"))
    assert (lines_of(drawing).length, drawing.units.certainty) == (pytest.approx(mm), "assumed")


def test_which_layers_show():
    document = ezdxf.new(units=4)
    document.layers.add("off").off()
    document.layers.add("frozen").freeze()
    document.layers.add("guide").dxf.plot = 0
    block, space = document.blocks.new("part"), document.modelspace()
    block.add_line((0, 0), (1, 0), {"layer": "cut"})
    block.add_line((0, 0), (0, 10))  # layer 0 takes the layer of its insert
    for name in ("off", "frozen"):
        space.add_blockref("part", (0, 0), {"layer": name})
    for name in ("Defpoints", "guide"):
        space.add_line((0, 0), (100, 100), {"layer": name})
    assert [shape.layer for shape in read_drawing(saved(document)).shapes] == ["cut"]


def test_a_closed_spline_through_points_of_a_circle_is_that_circle():
    document = ezdxf.new(units=4)
    angles = np.radians([0, 30, 70, 100, 140, 180, 215, 250, 290, 325])
    document.modelspace().add_spline(20 * np.stack([np.cos(angles), np.sin(angles)], axis=1)).closed = True
    drawing = read_drawing(saved(document))
    assert drawing.shapes[0].subpaths[0].closed
    assert lines_of(drawing).hausdorff_distance(shapely.Point(20, 20).buffer(20, 64).boundary) < 0.06


def test_too_many_points_are_refused_before_loading(monkeypatch):
    monkeypatch.setattr("jigsaw.inputs.dxf_tags.Document", None)
    with pytest.raises(JigsawError, match="limit of 2 segments"):
        read_drawing(script(TRIANGLE), most_segments=2)
