"""The size of a cut file, and which of its lines are cuts."""

import drawn
import pytest

import jigsaw

LINES = "".join(f'<path d="{data}"/>' for data in drawn.Board().short_lines())  # 80 x 60 units
SCORE = '<path d="M0,56H80"/>'


def page(attributes, scale=1, prolog="", more=""):
    group = f'<g fill="none" stroke="black" transform="scale({scale})">{LINES}{more}</g>'
    return f"{prolog}<svg {attributes}>{group}</svg>".encode()


def in_mm(more):
    return page('width="80mm" height="60mm" viewBox="0 0 80 60"', more=more)


@pytest.mark.parametrize(
    ("attributes", "prolog", "px_per_inch"),
    [
        ('viewBox="0 0 300 300"', "<!-- Generator: Adobe Illustrator 24.1.0, SVG Export Plug-In -->", 72),
        ('id="Layer_1" data-name="Layer 1" width="300px" height="300px"', "", 72),
        ('width="100mm" height="100mm" inkscape:version="0.48.4 r9939"', "", 90),
        ('width="400" height="400" inkscape:version="0.92.4"', "", 96),
    ],
)
def test_the_program_that_wrote_a_file_tells_its_scale(attributes, prolog, px_per_inch):
    report = jigsaw.check(page(attributes, px_per_inch / 25.4, prolog)).report
    assert report.size_mm == (80, 60)
    assert f"{px_per_inch} px/in" in report.notes[0]


def test_stated_units_outrank_the_program():
    data = page('width="80mm" height="60mm" viewBox="0 0 80 60"', prolog="<!-- Adobe Illustrator -->")
    assert (jigsaw.check(data).report.size_mm, jigsaw.check(data).report.notes) == ((80, 60), ())


def test_an_unknown_size_gets_no_verdict_on_walls_in_mm():
    data = page('width="100%" height="100%" viewBox="0 0 945 709" xmlns:serif="http://www.serif.com/"', 300 / 25.4)
    assert "size is unknown" in jigsaw.check(data).report.notes[0]
    with pytest.raises(jigsaw.JigsawError, match="give --size"):
        jigsaw.check(data, min_wall=5)
    report = jigsaw.check(data, min_wall=5, size="8x6cm").report
    assert (report.size_mm, report.sound, report.notes) == ((80, 60), False, ())


@pytest.mark.parametrize("scale", [0.001, 0.04, 700])
def test_an_absurd_size_is_exported_only_with_the_true_one(scale, tmp_path):
    (tmp_path / "cut.svg").write_bytes(page("", scale))
    status, _, err = drawn.run("export", tmp_path / "cut.svg", "-o", tmp_path / "out.svg")
    assert (status, "--size" in err, (tmp_path / "out.svg").exists()) == (2, True, False)
    assert drawn.run("export", tmp_path / "cut.svg", "--size", "160x120", "-o", tmp_path / "out.svg")[0] == 0
    assert jigsaw.check(tmp_path / "out.svg").report.size_mm == (160, 120)


def test_the_size_is_the_puzzles_and_never_stretches_it():
    data = page("", more='<rect x="-30" y="-9" width="200" height="90"/>')
    assert jigsaw.check(data, size=(120, 90)).report.size_mm == (120, 90)
    with pytest.raises(jigsaw.JigsawError, match="use --size 120x90"):
        jigsaw.solve(data, size="120x60")
    with pytest.raises(jigsaw.JigsawError, match="--size describes an SVG or DXF"):
        jigsaw.check(jigsaw.load(data), size="120x90")


def test_several_colors_are_noted_and_can_be_chosen():
    data = in_mm(f'<g stroke="rgb(0, 0, 255)">{SCORE}</g>')
    report = jigsaw.check(data).report
    assert (report.pieces, "2 colors as cuts (#000000 and #0000ff)" in report.notes[0]) == (16, True)
    for color in ("black", "#000", "000000", ["Black"]):
        report = jigsaw.check(data, cut_color=color).report
        assert (report.pieces, report.notes) == (12, ())
    with pytest.raises(jigsaw.JigsawError, match="it has #000000 and #0000ff"):
        jigsaw.check(data, cut_color="red")
    with pytest.raises(jigsaw.JigsawError, match="is not a color"):
        jigsaw.check(data, cut_color="blak")


def test_several_layers_are_noted_and_can_be_chosen(tmp_path):
    layer = '<g inkscape:groupmode="layer" inkscape:label="{}"><g id="g12" fill="none" stroke="red">{}</g></g>'.format
    file = tmp_path / "cut.svg"
    file.write_text(f"<svg>{layer('Through', LINES)}{layer('Score', SCORE)}</svg>")
    assert "2 layers as cuts (Through and Score)" in drawn.run("check", file)[2]
    assert drawn.run("check", file, "--cut-layer", "through", "--json")[1]["pieces"] == 12
    assert drawn.run("solve", file, "--cut-layer", "Through", "--size", "80x60", "--json")[1]["pieces"] == 12
    assert "it has Through and Score" in drawn.run("check", file, "--cut-layer", "Cut")[2]


@pytest.mark.parametrize("renamed", ['id="{}"', 'id="{}-3"', 'id="{}_1_"', 'id="g7" inkscape:label="{}"'])
def test_our_own_layers_survive_an_editor(renamed, tmp_path):
    made = jigsaw.make(
        grid="5x4", cell=30, void="circle", seed=1, numbers=True, tray=True, outputs=tmp_path / "cut.svg"
    )
    text = (tmp_path / "cut.svg").read_text()
    for name in ("cuts", "voids", "border", "numbers", "tray", "backing"):
        text = text.replace(f'id="{name}"', renamed.format(name))
    text = text.replace("<g ", '<g inkscape:groupmode="layer" inkscape:label="Layer 1"><g id="g1"><g ', 1)
    report = jigsaw.check(text.replace("</svg>", "</g></g></svg>").encode()).report
    assert (report.pieces, report.sound, report.notes) == (len(made), True, ())
