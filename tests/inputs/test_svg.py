import gzip
import io
import math
import shutil
import subprocess
from itertools import pairwise

import numpy as np
import pytest
import shapely
import svgelements
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from jigsaw.errors import JigsawError
from jigsaw.inputs.areas import filled, traced
from jigsaw.inputs.drawing import read_drawing
from jigsaw.inputs.svg_path import parse_path

PAGE = 'xmlns="http://www.w3.org/2000/svg" width="100mm" height="100mm" viewBox="0 0 100 100"'
BOX = '<rect x="10" y="20" width="30" height="40"/>'


def svg(body, page=PAGE):
    return f"<svg {page}>{body}</svg>".encode()


def bounds(drawing):
    return shapely.total_bounds([traced(shape, 0.001) for shape in drawing.shapes]).tolist()


SCENES = {
    "basic shapes": '<rect x="5" y="5" width="40%" height="30" rx="12"/><circle cx="70" cy="20" r="4mm"/>'
    '<ellipse cx="30" cy="70" rx="25" ry="10"/><polygon points="60,50 95,60 70,95"/>',
    "transforms": '<g transform="translate(50,5)rotate(30) skewX(20)"><g transform="scale(-1 .5)">'
    f'{BOX}</g></g><g transform="rotate(-40 50 50) matrix(1 .2 0 1 20-9)">{BOX}</g>',
    "compact arcs": '<path d="M20 50a20 10 30 1120 10 5 5 0 0030 20zm50-40q20 0 20 15t-15 15s-9-9-9-.5e1z"/>',
    "fill rules": '<path d="M25 5 40 45 3 20h44L10 45z"/>'
    '<path fill-rule="evenodd" d="M75 5 90 45 53 20h44L60 45z"/>'
    '<path d="M5 55h40v40H5zm10 10h20v20H15zM55 55h40v40H55zm10 10v20h20V65z"/>',
    "css": "<style>rect{fill:none} g>.on{fill:#000} #off{display:none} .firm{fill:red!important}</style>"
    '<g><rect class="on" width="20" height="20" fill="none"/>'
    '<rect id="off" class="on" x="30" width="20" height="20"/>'
    '</g><rect class="on" y="30" width="20" height="20"/>'
    '<rect class="firm" style="fill:none" y="60" width="20" height="20"/>',
    "hidden": f'<defs>{BOX}</defs><g opacity="0">{BOX}</g><g style="display: none">{BOX}</g>'
    f'<g fill="rgba(0,0,0,0)">{BOX}</g>'
    f'<g visibility="hidden">{BOX}<circle visibility="visible" cx="70" cy="70" r="20"/></g>',
    "use and symbol": '<symbol id="s" viewBox="0 0 10 10"><circle cx="5" cy="5" r="4"/></symbol>'
    '<use href="#s" x="50" width="40" height="30"/><rect id="r" width="20" height="9"/>'
    '<use href="#r" y="40" transform="scale(2)"/>',
    "inner svg": '<svg x="10" y="10" width="60" height="30" viewBox="0 0 10 10" '
    'preserveAspectRatio="xMinYMax slice">'
    '<circle cx="5" cy="5" r="4"/></svg>',
    "clip path": '<clipPath id="c"><circle cx="10" cy="20" r="25"/></clipPath>'
    f'<g transform="translate(30)" clip-path="url(#c)">{BOX}</g>',
}


@pytest.mark.skipif(not shutil.which("rsvg-convert"), reason="rsvg-convert is not installed")
@pytest.mark.parametrize("scene", SCENES)
def test_fills_match_an_independent_renderer(scene):
    data = svg(SCENES[scene])
    png = subprocess.run(["rsvg-convert", "-w200", "-h200"], input=data, capture_output=True, check=True).stdout
    alpha = np.asarray(Image.open(io.BytesIO(png)).convert("RGBA"))[..., 3]
    area = shapely.union_all([filled(shape, 0.01) for shape in read_drawing(data).shapes])
    y, x = (np.mgrid[:200, :200] + 0.5) / 2
    ours = shapely.contains_xy(area, x, y)
    assert ours.sum() > 1000
    assert ours[alpha == 255].all() and not ours[alpha == 0].any()


ARITY = {"l": 2, "h": 1, "v": 1, "c": 6, "s": 4, "q": 4, "t": 2}
COMMANDS = st.sampled_from("lhvcsqtLHVCSQT").flatmap(
    lambda letter: st.lists(st.integers(-99, 99), min_size=ARITY[letter.lower()], max_size=ARITY[letter.lower()]).map(
        lambda values: letter + " ".join(map(str, values))
    )
)


@given(st.lists(COMMANDS, min_size=1, max_size=8))
def test_paths_match_an_independent_parser(commands):
    data = "M.5 .5L100 100" + "".join(commands)
    middles = np.array([1, 3, 3, 1]) / 8 @ parse_path(data)[0].cubics
    ours = shapely.multipoints(middles)
    # After a curve of the other degree, svgelements reflects a handle that the standard says to forget.
    pairs = {a[0].lower() + b[0].lower() for a, b in pairwise(commands)}
    if not pairs & {"ct", "st", "qs", "ts"}:
        for segment in list(svgelements.Path(data))[1:]:
            if segment.start != segment.end:
                assert ours.distance(shapely.Point(*segment.point(0.5))) < 1e-9


def test_arcs_are_round_and_chains_are_joined():
    ((cubics, closed),) = read_drawing(svg('<circle r="500"/>')).shapes[0].subpaths
    assert closed and np.array_equal(cubics[:, 3], np.roll(cubics[:, 0], -1, axis=0))
    points = shapely.get_coordinates(traced(read_drawing(svg('<circle r="500"/>')).shapes[0], 0.01))
    assert np.abs(np.hypot(*points.T) - 500).max() < 0.003


@pytest.mark.parametrize(
    ("page", "scale", "guessed"),
    [
        ('width="10cm" height="10cm" viewBox="0,0,100,100"', 1, False),
        ('width="2in" viewBox="0 0 100 100"', 0.508, False),
        ('style="width:72pt;height:72pt" viewBox="0 0 100 100"', 0.254, False),
        ('width="100%" height="100%" viewBox="0 0 100 100"', 25.4 / 96, True),
        ('width="200" height="200px" viewBox="0 0 100 100"', 50.8 / 96, True),
        ('width="100mm" height="100mm"', 25.4 / 96, True),
        ("", 25.4 / 96, True),
    ],
)
def test_units(page, scale, guessed):
    drawing = read_drawing(svg(BOX, page))
    assert bounds(drawing) == pytest.approx(np.array([10, 20, 40, 60]) * scale)
    assert any("96 px/in" in note for note in drawing.notes) == guessed


CLEAN = svg(f'<g id="Découpe">{BOX}</g>').decode()
ILLUSTRATOR = (
    '<?xml version="1.0"?><!-- a > b --><!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN" "svg11.dtd" [\n'
    '<!ENTITY ns_svg "http://www.w3.org/2000/svg"><!ENTITY ns_ai "a]>b">]>'
    '<svg xmlns="&ns_svg;" width="100mm" height="100mm" viewBox="0 0 100 100"><switch>'
    f'<foreignObject requiredExtensions="&ns_ai;"/><g id="Découpe">{BOX}</g></switch></svg>'
)
SAVED = {
    "svgz": gzip.compress(CLEAN.encode()),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": ('<?xml version="1.0" encoding="UTF-8"?>' + CLEAN).encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-be"),
    "windows": ('\r\n <?xml version="1.0"?>\r\n' + CLEAN).encode("cp1252"),
    "prefixed": CLEAN.replace("<", "<n:").replace("<n:/", "</n:").replace("xmlns", "xmlns:n").encode(),
    "illustrator": ILLUSTRATOR.encode(),
}


@pytest.mark.parametrize("way", SAVED)
def test_ways_of_saving_give_the_same_drawing(way):
    drawing = read_drawing(SAVED[way])
    assert bounds(drawing) == pytest.approx([10, 20, 40, 60])
    assert (drawing.shapes[0].layer, drawing.page_size) == ("Découpe", (100, 100))
    assert ["Windows-1252" in note for note in drawing.notes] == ([True] if way == "windows" else [])


def test_paint_and_layers():
    body = (
        '<g inkscape:groupmode="layer" inkscape:label="Cut" color="rgb(0 0 255)" stroke="currentColor">'
        '<g id="g12" transform="scale(2)"><path fill="none" stroke-width=".1" d="M0 0 5 5M1 1h2v2z"/></g></g>'
        f'<g id="engrave" fill="Red">{BOX}</g>'
    )
    cut, engraved = read_drawing(svg(body)).shapes
    assert (cut.fill, cut.stroke, cut.layer) == (None, "#0000ff", "Cut")
    assert math.isclose(cut.stroke_width, 0.2)
    assert [(len(cubics), closed) for cubics, closed in cut.subpaths] == [(1, False), (3, True)]
    assert (engraved.fill, engraved.stroke, engraved.layer) == ("#ff0000", None, "engrave")


def test_a_symbol_is_cut_off_at_its_viewport():
    body = '<symbol id="s" viewBox="0 0 10 10"><circle cx="5" cy="5" r="6"/></symbol>'
    drawing = read_drawing(svg(body + '<use href="#s" x="50" width="40" height="30"/>'))
    assert bounds(drawing) == pytest.approx([52, 0, 88, 30], abs=0.01)


def test_a_clip_that_hides_nothing_changes_nothing():
    clip = '<clipPath id="c"><rect width="100" height="100"/></clipPath>'
    drawing = read_drawing(svg(f'{clip}<circle clip-path="url(#c)" cx="50" cy="50" r="50"/>'))
    assert len(drawing.shapes[0].subpaths[0].cubics) == 8 and not drawing.notes
    drawing = read_drawing(svg(f'{clip}<path clip-path="url(#c)" fill="none" stroke="red" d="M50 50h90"/>'))
    assert bounds(drawing) == pytest.approx([50, 50, 100, 50], abs=0.03) and "clip" in drawing.notes[0]


def test_what_is_left_out_is_named_and_links_stay_shut(tmp_path):
    other = tmp_path / "other.svg"
    other.write_bytes(svg('<circle id="c" r="5"/>'))
    body = f'<image href="{other}"/><use href="{other}#c"/><text>Hi</text><g mask="url(#m)">{BOX}</g>'
    drawing = read_drawing(svg(body))
    assert len(drawing.shapes) == 1
    assert [note.split(":")[0] for note in drawing.notes] == [
        "ignored a picture",
        "ignored a <use> of something that is not in this file",
        "ignored text",
        "ignored a mask",
    ]


DOUBLINGS = "".join(f'<g id="n{n + 1}"><use href="#n{n}"/><use href="#n{n}"/></g>' for n in range(40))
BAD = {
    "entities": b'<!DOCTYPE svg [<!ENTITY a "M0 0h9">]><svg><path d="&a;"/></svg>',
    "refers to itself": svg('<g id="a"><use href="#a"/></g>'),
    "counting copies": svg(f'<g id="n0">{BOX}</g>{DOUBLINGS}'),
    "deeper than": svg("<g>" * 5000 + "</g>" * 5000),
    "cut short": svg(BOX)[:-9],
    "wrong numbers": svg('<path d="M0 0C1 2 3"/>'),
    "where numbers belong": svg('<path d="M0 0L5 NaN"/>'),
    "does not start with M": svg('<path d="L5 5"/>'),
    "12,5mm": svg(BOX, 'width="12,5mm" height="9mm"'),
    "km away": svg('<path d="M0 0L5 1e999"/>'),
    "out of range": svg('<path d="M0 0A1 1 1e999 0 0 5 5"/>'),
    "transform": svg(f'<g transform="spin(4)">{BOX}</g>'),
    "viewBox": svg(BOX, 'viewBox="0 0 0 0"'),
    "starts with <html>": b"<html></html>",
    "is a PDF": b"%PDF-1.4",
    "not an SVG or DXF": b"hello",
    "compressed": gzip.compress(svg(BOX))[:-12],
}


@pytest.mark.parametrize("words", BAD)
def test_bad_files_are_refused_by_name(words):
    with pytest.raises(JigsawError, match=rf"^theirs\.svg .*{words}"):
        read_drawing(BAD[words], "theirs.svg")


def test_other_peoples_cut_files(outside_files):
    sizes = {"sound-38x27": (700, 500), "hex-circle": (240, 240), "closed-outlines-7x4": (476, 317.5)}
    for name, size in sizes.items():
        left, top, right, bottom = bounds(read_drawing(outside_files / "cuts" / f"{name}.svg"))
        assert (right - left, bottom - top) == pytest.approx(size, abs=0.1)


def test_opacity_does_not_apply_inside_a_clip_path():
    clip = '<clipPath id="c"><rect width="100" height="100" opacity="0" fill="none"/></clipPath>'
    assert bounds(read_drawing(svg(f'{clip}<g clip-path="url(#c)">{BOX}</g>'))) == pytest.approx([10, 20, 40, 60])


@pytest.mark.parametrize("color", ["red", "#F00", "rgb(100%,0%,0%)", "hsl(0 100% 50%)", "#ff0000 icc-color(a, 1)"])
def test_colors(color):
    assert read_drawing(svg(f'<g fill="{color}">{BOX}</g>')).shapes[0].fill == "#ff0000"


def test_too_many_segments_are_refused_before_parsing(monkeypatch):
    data = svg('<path d="M0 0 1e-1,2h3 4c1 2 3-4 5 6"/><polyline points="0,0 1,1 2,0"/>')
    assert sum(len(path.cubics) for shape in read_drawing(data, most_segments=6).shapes for path in shape.subpaths) == 6
    monkeypatch.setattr("jigsaw.inputs.svg.parse_tree", None)
    with pytest.raises(JigsawError, match="limit of 5 segments"):
        read_drawing(data, most_segments=5)
