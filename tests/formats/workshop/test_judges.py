"""Each outside judge rejects one deliberately wrong file."""

import re
import zipfile
from pathlib import Path

import judges
import lib3mf
import pytest
from formats.workshop import readers


def rewritten_3mf(pattern, replacement):
    with zipfile.ZipFile("a.3mf") as right, zipfile.ZipFile("wrong.3mf", "w") as wrong:
        for name in right.namelist():
            wrong.writestr(name, re.sub(pattern, replacement, right.read(name), count=1))
    return "wrong.3mf"


def test_lib3mf_rejects_a_missing_triangle_and_an_unknown_attribute(ribbon):
    ribbon.write("a.3mf", pieces=[0])
    readers.threemf_objects(rewritten_3mf(rb"nothing", b""))
    with pytest.raises(AssertionError):
        readers.threemf_objects(rewritten_3mf(rb"<triangle [^>]*>", b""))
    with pytest.raises(lib3mf.ELib3MFException):
        readers.threemf_objects(rewritten_3mf(rb"<vertex ", b'<vertex w="1" '))


def test_admesh_rejects_a_missing_facet(ribbon):
    ribbon.write("a.stl", pieces=[0])
    data = Path("a.stl").read_bytes()
    Path("wrong.stl").write_bytes(data[:80] + ((len(data) - 134) // 50).to_bytes(4, "little") + data[84:-50])
    assert judges.admesh("a.stl")[2] == 0 < judges.admesh("wrong.stl")[2]


def test_the_dxf_audit_rejects_an_unknown_line_type(ribbon):
    ribbon.write("a.dxf")
    Path("wrong.dxf").write_text(Path("a.dxf").read_text().replace("\n  8\nCUTS", "\n  8\nCUTS\n  6\nWIGGLY", 1))
    with pytest.raises(AssertionError):
        readers.dxf_layers("wrong.dxf")


def test_qpdf_rejects_a_file_with_bytes_missing(ribbon):
    ribbon.write("a.pdf")
    data = Path("a.pdf").read_bytes()
    Path("wrong.pdf").write_bytes(data[:1500] + data[1600:])
    with pytest.raises(AssertionError):
        readers.pdf_pages("wrong.pdf")


def test_rsvg_draws_a_file_without_units_at_the_wrong_size(ribbon):
    ribbon.write("a.svg")
    Path("wrong.svg").write_text(Path("a.svg").read_text().replace('mm"', '"'))
    right, wrong = (readers.svg_picture(name).shape[1] for name in ("a.svg", "wrong.svg"))
    assert right == pytest.approx(10 * ribbon.puzzle.size[0], abs=1)
    assert wrong < right / 2


def test_the_stl_title_ends_for_readers_in_c(ribbon):
    ribbon.write("one.stl", pieces=[0])
    assert Path("one.stl").read_bytes()[:80].split(b"\0")[0] == b"jigsawkit binary STL, millimeters"
