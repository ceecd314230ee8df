"""The picture in filament colors, lines cut into solids, and where a plate lies on the bed."""

import zipfile
from itertools import combinations
from xml.etree import ElementTree

import judges
import numpy as np
import pytest
import shapely
import trimesh
from formats.workshop import readers
from PIL import Image, ImageDraw

import jigsaw
from jigsaw import JigsawError

NAVY, RED, WHITE = "#000080", "#ff0000", "#ffffff"


@pytest.fixture(scope="module")
def flag():
    """60x40 mm: navy on the left third, then white with a red disc, a red speck and a red hairline."""
    picture = Image.new("RGB", (600, 400), WHITE)
    pen = ImageDraw.Draw(picture)
    pen.rectangle((0, 0, 199, 400), NAVY)
    pen.ellipse((300, 50, 500, 250), RED)
    pen.ellipse((540, 340, 542, 342), RED)
    pen.line((220, 330, 500, 360), RED, 1)
    return jigsaw.make(picture, grid="3x2", size="60x40", fits="varied", seed=2)


def colored_parts(path):
    """For each object, its mesh of each color. The standard's colors and the slicer's parts must agree."""
    whole = readers.threemf_objects(path)
    with zipfile.ZipFile(path) as package:
        model, settings = (
            ElementTree.fromstring(package.read(name))
            for name in ("3D/3dmodel.model", "Metadata/Slic3r_PE_model.config")
        )
    colors, found = [base.get("displaycolor").lower() for base in model.iterfind(".//{*}base")], {}
    for element in model.iterfind(".//{*}object"):
        mesh = whole[element.get("name")]
        index = np.array([int(triangle.get("p1")) for triangle in element.iterfind(".//{*}triangle")])
        parts = found[element.get("name")] = {}
        for volume in settings.iterfind(f"object[@id='{element.get('id')}']/volume"):
            color = int(volume.find("metadata[@key='extruder']").get("value")) - 1
            faces = np.arange(int(volume.get("firstid")), int(volume.get("lastid")) + 1)
            assert np.array_equal(faces, np.flatnonzero(index == color))
            part = parts[colors[color]] = trimesh.Trimesh(mesh.vertices, mesh.faces[faces], process=False)
            assert part.is_watertight and part.volume > 0
        assert sum(len(part.faces) for part in parts.values()) == len(mesh.faces)
        own = settings.find(f"object[@id='{element.get('id')}']/metadata[@key='extruder']")
        assert colors[int(own.get("value")) - 1] in parts
    # Bambu Studio and OrcaSlicer read the parts only then. With a dash, they would look for a version.
    application = model.find("{*}metadata[@name='Application']").text
    assert "PrusaSlicer" in application and not application.startswith("PrusaSlicer-")
    return found


def level(mesh, z):
    """What faces up at this height."""
    chosen = (np.abs(mesh.triangles[..., 2] - z) < 1e-3).all(axis=1) & (mesh.face_normals[:, 2] > 0)
    return shapely.union_all(shapely.polygons(mesh.triangles[chosen][..., :2]))


@pytest.mark.parametrize("colors", [3, "red, navy, white", ["#f00", "000080", "white"]])
def test_an_inlay_shows_each_color_where_the_picture_has_it(flag, colors):
    report = flag.write("a.3mf", colors=colors)
    assert [(entry["color"], round(entry["share"], 2)) for entry in report.colors] == [
        (NAVY, 0.33),
        (RED, 0.13),
        (WHITE, 0.53),
    ]
    parts = colored_parts("a.3mf").values()
    shown = {
        color: shapely.union_all([level(own[color], 3) for own in parts if color in own])
        for color in (NAVY, RED, WHITE)
    }
    disc, top = shapely.Point(40, 25).buffer(10), shapely.union_all(list(shown.values()))
    assert disc.buffer(0.25).contains(shown[RED]), "the speck and the hairline are too fine to print"
    assert (shown[RED] ^ (disc & top)).area < 6 and (shown[NAVY] ^ (shapely.box(0, 0, 20, 40) & top)).area < 4
    assert all(
        own[color].triangles[..., 2].min() == pytest.approx(2.4) for own in parts for color in own.keys() - {WHITE}
    )


@pytest.mark.long
def test_the_parts_of_a_photo_make_up_each_piece_once_and_hold_no_tiny_island():
    photo = Image.fromarray(np.random.default_rng(2).integers(0, 256, (20, 30, 3), dtype=np.uint8)).resize((300, 200))
    made = jigsaw.make(photo, grid="2x1", size="45x30", seed=1)
    made.write("plain.3mf")
    made.write("a.3mf", "saved.json", colors=5, nozzle=0.6)
    plain, found = readers.threemf_objects("plain.3mf"), colored_parts("a.3mf")
    for name, parts in found.items():
        assert len(parts) == 5 and sum(part.volume for part in parts.values()) == pytest.approx(
            plain[name].volume, rel=1e-4
        )
        tops = [level(part, 3) for part in parts.values()]
        assert sum((one & other).area for one, other in combinations(tops, 2)) < 0.1
        islands = np.concatenate([shapely.get_parts(top) for top in tops])
        assert len(islands) > 20 and not shapely.is_empty(shapely.buffer(islands, -0.3)).any()
    jigsaw.load("saved.json").write("lost.3mf", pieces=[1])
    assert len(colored_parts("lost.3mf")["piece_1_0"]) == 5, "a saved puzzle remembers its colors"
    assert jigsaw.load("saved.json").write("lost.3mf", pieces=[1], colors="none").colors is None


def test_a_piece_of_one_color_has_that_filament():
    picture = Image.new("RGB", (600, 200), WHITE)
    picture.paste(NAVY, (0, 0, 60, 200))
    jigsaw.make(picture, grid="3x1", size="60x20", seed=1, colors=2, outputs="a.3mf")
    assert [set(parts) for parts in colored_parts("a.3mf").values()] == [{NAVY, WHITE}, {WHITE}, {WHITE}]


@pytest.mark.parametrize(
    "options", [{}, {"sheet": (70, 110)}, {"layout": "exploded"}, {"sheet": (110, 118), "tray": True}]
)
def test_a_plate_in_color_leaves_room_for_a_prime_tower(flag, options):
    options = {"sheet": (150, 150), **options}
    report, pieces = flag.write("a.3mf", colors=3, **options), 0
    assert "prime tower" in " ".join(report.notes) and "dovetails" not in " ".join(report.notes)
    for file in report.files:
        for name, mesh in readers.threemf_objects(file).items():
            low, high = mesh.bounds[:, :2]
            pieces += name != "tray"
            assert (low >= 8).all() and (high <= np.subtract(options["sheet"], (8, 8 if name == "tray" else 68))).all()
    assert pieces == 6


def test_a_bed_with_no_room_for_a_prime_tower_is_refused_with_one_that_has(flag):
    with pytest.raises(JigsawError, match="prime tower") as refusal:
        flag.write("a.3mf", colors=3, sheet="100x70")
    assert flag.write("a.3mf", colors=3, **refusal.value.advice[0].options).files


def test_stepped_colors_rise_from_dark_to_light_and_say_when_to_change(flag):
    report = flag.write("a.3mf", "a.stl", colors=3, stepped=True, color_depth=0.4)
    assert [(entry["color"], entry["from_mm"]) for entry in report.colors] == [(NAVY, 0), (RED, 3), (WHITE, 3.4)]
    assert f"to {RED} above 3 mm, to {WHITE} above 3.4 mm" in " ".join(report.notes)
    meshes = readers.threemf_objects("a.3mf").values()
    navy, red, white = (shapely.union_all([level(mesh, z) for mesh in meshes]).buffer(-0.05) for z in (3, 3.4, 3.8))
    assert red.bounds == pytest.approx((30, 15, 50, 35), abs=0.3) and white.bounds[0] > 19.9
    beyond = navy - shapely.box(0, 0, 20, 40)
    assert navy.area > 650 and beyond.buffer(-0.45).is_empty, "navy takes only the white that is too narrow to print"
    assert white.area > 1000 and judges.admesh("a.stl")[::2] == (6, 0)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"colors": 17}, "use 2 to 16"),
        ({"colors": "red"}, "name 2 to 16"),
        ({"colors": "red,bleu"}, "'bleu' is not a color"),
        ({"colors": 3, "color_depth": 2}, "--color-depth 1.5 or less"),
        ({"colors": 3, "stepped": True, "relief": 1}, "leave one out"),
    ],
)
def test_colors_that_cannot_be_printed_are_refused(flag, options, said):
    with pytest.raises(JigsawError, match=said):
        flag.write("a.3mf", **options)


def test_colors_need_a_picture_and_a_format_that_holds_them(flag):
    with pytest.raises(JigsawError, match="needs a picture"):
        jigsaw.make(grid="2x1", colors=4, outputs="a.3mf")
    assert "--colors applies to .3mf, and not to .stl" in flag.write("a.stl", colors=3).notes[-1]
    assert "takes only 2 of the colors" in flag.write("a.3mf", colors="black,white,lime").notes[-1]


def test_inner_lines_are_cut_into_the_top_and_numbers_into_the_back(carved):
    assert "have inner lines" in carved.write("plain.stl").notes[-1]
    carved.write("a.3mf", "a.stl", engrave=True, numbers=True)
    carved.write("up.svg", engrave=True)
    meshes, height = readers.threemf_objects("a.3mf").values(), carved.puzzle.size[1]
    floors = shapely.union_all([level(mesh, 2.6) for mesh in meshes])
    lines = readers.lines(points * (1, -1) + (0, height) for points in readers.svg_layers("up.svg")["engraving"])
    assert (floors ^ lines.buffer(0.3)).area < 0.15 * floors.area
    assert all(len(mesh.vertices[np.isclose(mesh.vertices[:, 2], 0.4)]) > 10 for mesh in meshes)
    assert judges.admesh("a.stl")[::2] == (len(carved), 0)


def test_a_number_reads_rightly_when_the_piece_is_turned_over(ribbon):
    ribbon.write("a.3mf", numbers=True)
    seven = readers.face_at(readers.threemf_objects("a.3mf")[ribbon.puzzle.names()[7]], 0.4)
    left, bottom, right, top = seven.bounds
    # Seen from above, a 7 on the back has its foot on the right.
    assert (seven & shapely.box(left, bottom, right, bottom + (top - bottom) / 4)).centroid.x > (left + right) / 2


def test_an_inscription_is_scored_and_cut_in_without_engrave(carved):
    carved = jigsaw.edit(carved, inscribe="A@12,12,5")
    assert not any("preview" in note for note in carved.write("a.svg", "a.3mf").notes)
    assert readers.svg_layers("a.svg")["engraving"]
    assert any(level(mesh, 2.6).area for mesh in readers.threemf_objects("a.3mf").values())


@pytest.mark.parametrize(("name", "options"), [("a.svg", {}), ("a.dxf", {"mirror": True}), ("a.pdf", {})])
def test_a_cut_file_says_when_it_lacks_lines_that_the_preview_shows(carved, ribbon, name, options):
    def is_told(made, **more):
        return any("have inner lines" in note for note in made.write(name, **options, **more).notes)

    assert is_told(carved) and not is_told(carved, engrave=True) and not is_told(ribbon)


def test_a_lithophane_gets_an_open_frame_with_a_ledge(ribbon):
    ribbon.write("a.3mf", relief=1, relief_step=2, invert_relief=True, tray=True)
    (window,) = readers.face_at(readers.threemf_objects("a.3mf")["tray"]).interiors
    assert np.ptp(window.coords, axis=0) == pytest.approx(np.subtract(ribbon.puzzle.size, 4.5), abs=0.1)


@pytest.mark.parametrize("name", ["a.3mf", "a.stl"])
@pytest.mark.parametrize(("sheet", "margin"), [((220, 220), None), ((90, 70), None), ((90, 70), 2), ((90, 70), 15)])
def test_each_plate_is_centered_and_clear_of_the_edges(ribbon, name, sheet, margin):
    report = ribbon.write(name, sheet=sheet, bed_margin=margin)
    assert (report.sheets == 1) == (sheet == (220, 220) or margin == 2)
    for file in report.files:
        low, high = trimesh.load(file, force="mesh").bounds[:, :2]
        assert (low >= (margin or 8)).all() and low == pytest.approx(sheet - high, abs=0.3)


def test_a_gap_that_slicers_close_gets_a_warning(ribbon):
    def is_warned(name, **options):
        return any("slicers close" in note for note in ribbon.write(name, **options).notes)

    assert is_warned("a.3mf", gap=0.1) and is_warned("a.stl", gap=0)
    assert not (
        is_warned("a.3mf", gap=0.11) or is_warned("a.glb", gap=0) or is_warned("a.stl", gap=0, layout="exploded")
    )
