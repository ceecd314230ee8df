"""A new piece has the lost one's outline, at true size and picture side up."""

import importlib
import io
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import shapely
import trimesh
from click.testing import CliRunner
from PIL import Image, ImageDraw
from scipy.spatial import KDTree
from svgelements import SVG, Shape

import edgecheck
import jigsaw
from jigsaw.cli import cli

ROOT = Path(__file__).parents[2]
HARBOR = ROOT / "examples" / "harbor.jpg"
GREEN = (30, 170, 70)


@pytest.fixture(scope="module")
def benches():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(ROOT)
        return importlib.import_module("benches.photos"), importlib.import_module("benches.holes")


def laid_on(outline, true):
    """The two as polygons after the best shift and turn. Neither is mirrored."""

    def evenly(polygon):
        ring = shapely.orient_polygons(polygon).exterior
        places = shapely.get_coordinates(shapely.line_interpolate_point(ring, np.arange(1600) / 1600, normalized=True))
        return (places - places.mean(axis=0)) @ [1, 1j]

    ours, theirs = evenly(shapely.Polygon(outline)), evenly(true)
    turns = np.fft.ifft(np.fft.fft(theirs) * np.fft.fft(ours).conj())
    ours = ours * np.exp(1j * np.angle(turns[abs(turns).argmax()]))
    tree = KDTree(np.column_stack([theirs.real, theirs.imag]))
    for _ in range(12):
        targets, ours = theirs[tree.query(np.column_stack([ours.real, ours.imag]))[1]], ours - ours.mean()
        ours = ours * np.exp(1j * np.angle(np.vdot(ours, targets - targets.mean()))) + targets.mean()
    return [shapely.Polygon(np.column_stack([line.real, line.imag])).buffer(0) for line in (ours, theirs)]


def error_mm(outline, true):
    return shapely.hausdorff_distance(*shapely.boundary(laid_on(outline, true)))


def overlap(outline, true):
    ours, theirs = laid_on(outline, true)
    return (ours & theirs).area / (ours | theirs).area


def loose(photos, absent, **scene):
    """Two photos of a 6x4 puzzle of 120x80 mm without some pieces, and the outlines of those. One shows a card."""
    pieces, scene = photos.cut_pieces(6, 4, seed=4), photos.Scene(**{"cell_pixels": 130} | scene)
    rest = [piece for index, piece in enumerate(pieces) if index not in absent]
    pictures = [
        photos.photograph(rest[:10], replace(scene, has_a_card=True), seed=1)[0],
        photos.photograph(rest[10:], replace(scene, cell_pixels=110), seed=2)[0],
    ]
    return pictures, [shapely.Polygon(20 * pieces[index].outline) for index in absent]


@pytest.fixture(scope="module")
def three_absent(benches):
    pictures, lost = loose(benches[0], [0, 9, 20])
    return edgecheck.assemble(edgecheck.scan_pictures(pictures)), lost


@pytest.mark.parametrize("scale", [{}, {"size": "8x12cm"}], ids=["card", "size"])
def test_from_phone_photos_of_the_loose_pieces(three_absent, scale):
    assembly, lost = three_absent
    pieces = jigsaw.replace(assembly, **scale).pieces
    assert len(pieces) == 3
    assert max(min(error_mm(piece.outline, true) for piece in pieces) for true in lost) < 0.3


def test_a_piece_made_from_backs_is_picture_side_up(three_absent):
    assembly, lost = three_absent
    pieces = jigsaw.replace(assembly, face_down=True, size="120x80").pieces
    mirrored = shapely.transform(lost[1], lambda points: points * (-1, 1))
    assert all(piece.description.startswith("seen from the back") for piece in pieces)
    assert min(error_mm(piece.outline, mirrored) for piece in pieces) < 0.3
    assert min(error_mm(piece.outline, lost[1]) for piece in pieces) > 1


@pytest.mark.long
def test_two_holes_side_by_side_get_a_joint_of_their_own(benches):
    pictures, lost = loose(benches[0], [8, 9])
    first, second = (shapely.Polygon(piece.outline) for piece in jigsaw.replace(pictures).pieces)
    both = shapely.union_all(shapely.buffer([first, second], 0.15)).buffer(-0.15)
    true = (lost[0].buffer(0.01) | shapely.transform(lost[1], lambda points: np.add(points, (20, 0)))).buffer(-0.01)
    assert (first & second).area < 1 and (first.convex_hull & second).area > 10
    assert overlap(shapely.get_coordinates(both.exterior), true) > 0.97


def test_picking_a_hole_leaves_out_the_notes_on_others():
    assembly = edgecheck.assemble(edgecheck.scan_pictures(ROOT / "examples" / "pieces.jpg"))
    absent = [assembly.shape_at(place) for place in [(1, 1), (2, 1), (4, 2)]]
    assembly = edgecheck.assemble(assembly.scan.with_settled(dict.fromkeys(absent)))
    lone, beside, _ = sorted(assembly.holes, key=lambda hole: hole.sides.count(None))
    assert jigsaw.replace(assembly, face_down=True, dpi=100, holes=lone.label.lower()).notes == ()
    made = jigsaw.replace(assembly, face_down=True, dpi=100, holes=[beside.label])
    assert ([piece.label for piece in made.pieces], "made up" in made.notes[0]) == ([beside.label], True)


def test_a_narrow_neck_raises_no_alarm_unless_a_wall_is_asked_for(three_absent, tmp_path):
    made = jigsaw.replace(three_absent[0], size="45x30")
    assert made.write(tmp_path / "lost.svg", preset="laser").notes == made.write(tmp_path / "lost.svg").notes == ()
    with pytest.raises(jigsaw.UnsoundError):
        made.write(tmp_path / "lost.svg", min_wall=2)


@pytest.fixture(scope="module")
def finished():
    return jigsaw.make(grid=(5, 4), size="125x100", seed=3).to_shapely()


@pytest.fixture(scope="module")
def harbor():
    return Image.open(HARBOR).convert("RGB").resize((800, 500))


@pytest.mark.long
def test_holes_inside_at_the_border_and_at_a_corner_are_traced(benches, finished, harbor):
    absent = [2, 11, 19]
    photo = benches[1].photograph_holes(finished, absent, harbor, seed=1, paper=GREEN, per_mm=5)
    made = jigsaw.replace(photo, picture=harbor)
    assert [piece.description.split(": ")[1].split()[1] for piece in made.pieces] == ["edge", "interior", "corner"]
    for piece, (place,), true in zip(made.pieces, made.places, finished[absent], strict=True):
        assert overlap(piece.outline, true) > 0.96
        x, y, w = place @ [*shapely.Polygon(piece.outline).centroid.coords[0], 1]
        assert np.array([x, y]) / w / harbor.size * (125, 100) == pytest.approx(true.centroid.coords[0], abs=0.5)


@pytest.mark.long
def test_a_hole_among_backs_by_the_puzzles_size(benches, finished):
    photo = benches[1].photograph_holes(finished, [7], None, seed=2, paper=(25, 25, 30), has_a_card=False, per_mm=5)
    (piece,) = jigsaw.replace(photo, size="125x100").pieces
    assert error_mm(piece.outline, finished[7]) < 0.4


def scan_of_a_hole(true, **saving):
    """At 254 dpi."""
    image = Image.new("RGB", (480, 480), (60, 90, 160))
    ImageDraw.Draw(image).polygon(
        ((shapely.get_coordinates(true) - true.centroid.coords[0]) * 10 + 240).ravel().tolist(), "white"
    )
    image.save(content := io.BytesIO(), "JPEG", **saving)
    return content.getvalue()


@pytest.mark.long
def test_only_a_scanners_resolution_is_a_scale(finished):
    (camera := Image.Exif()).get_ifd(0x8769)[0x920A] = 4.2  # a focal length
    for scan, given in (
        (io.BytesIO(scan_of_a_hole(finished[7], dpi=(254, 254))), {}),
        (scan_of_a_hole(finished[7], dpi=(72, 72)), {"dpi": "254"}),
    ):
        assert error_mm(jigsaw.replace(scan, **given).pieces[0].outline, finished[7]) < 0.4
    for saving in {"dpi": (72, 72)}, {"dpi": (300, 300), "exif": camera}, {}:
        with pytest.raises(jigsaw.JigsawError, match="--dpi"):
            jigsaw.replace(scan_of_a_hole(finished[7], **saving))


def test_the_files_are_at_true_size_with_kerf_gap_and_thickness(finished, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("hole.jpg").write_bytes(scan_of_a_hole(finished[7], dpi=(254, 254)))
    own = shapely.Polygon(jigsaw.replace("hole.jpg").pieces[0].outline)

    def cut_area(*options):
        result = CliRunner().invoke(cli, ["replace", "hole.jpg", "-o", "lost.svg", "--json", *options])
        assert "lost.svg" in json.loads(result.stdout)["files"]
        (path,) = (each for each in SVG.parse("lost.svg", ppi=25.4).elements() if isinstance(each, Shape))
        return shapely.Polygon(path.npoint(np.linspace(0, 1, 1500))).area

    others = [word for suffix in ("stl", "3mf", "dxf", "pdf") for word in ("-o", f"lost.{suffix}")]
    assert cut_area("--kerf", "0.2", "--grow", "0") == pytest.approx(own.area, rel=0.003)
    assert cut_area("--kerf", "0.2", "--thickness", "2", *others) == pytest.approx(own.buffer(0.1).area, rel=0.003)
    solid = trimesh.load("lost.stl")
    assert solid.is_watertight and solid.volume == pytest.approx(2 * own.buffer(-0.15).area, rel=0.01)


@pytest.mark.parametrize("face_down", [False, True])
def test_the_patch_of_art_is_the_lost_pieces_own(benches, harbor, face_down, tmp_path):
    pieces = benches[0].cut_pieces(8, 5, seed=2)
    shown = [replace(piece, outline=piece.outline * (-1, 1)) if face_down else piece for piece in pieces]
    scene = benches[0].Scene(front=None if face_down else harbor, background=(20, 110, 40), cell_pixels=100, shadow=0.1)
    photo = benches[0].photograph(shown[:11] + shown[12:], scene, seed=1)[0]
    made = jigsaw.replace(photo, size="160x100", face_down=face_down, picture=harbor)
    middle = shapely.Polygon(made.pieces[0].outline).centroid.coords[0]
    found = [(place @ [*middle, 1])[:2] / (place @ [*middle, 1])[2] for place in made.places[0]]
    true = 100 * np.add(shapely.Polygon(pieces[11].outline).centroid.coords[0], (3.5, 1.5))
    assert len(found) == 1 + face_down  # backs do not show which way is up
    assert min(np.hypot(*(place - true)) for place in found) < 4
    written = made.write(tmp_path / "lost.svg", print=tmp_path / "art.pdf")
    assert len(written.files) == 2 and b"/Image" in (tmp_path / "art.pdf").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("pieces.jpg --size 120x80 -o a.svg", "no hole to fill"),
        ("pieces.jpg --not-piece 9 -o a.svg", "bank card"),
        ("pieces.jpg --not-piece 9 --size 300x80 -o a.svg", "does not suit"),
        ("pieces.jpg --not-piece 9 --size 120x80 --dpi 300 -o a.svg", "not both"),
        ("pieces.jpg --not-piece 9 --dpi 9000 -o a.svg", "mm wide"),
        ("pieces.jpg --not-piece 9 --dpi 100 --hole Q -o a.svg", "choose from A"),
        ("pieces.jpg --not-piece 9 --dpi 100 -o a.svg --print a.pdf", "--picture"),
        ("pieces.jpg --dpi many -o a.svg", "such as 300"),
        ("absent.jpg -o a.svg", "cannot read"),
        ("pieces.jpg", "say what to write"),
    ],
)
def test_what_cannot_be_made_is_refused_with_the_cause(arguments, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("pieces.jpg").write_bytes((ROOT / "examples" / "pieces.jpg").read_bytes())
    result = CliRunner().invoke(cli, ["replace", *arguments.split()])
    assert (result.exit_code, words in result.stderr, len(list(tmp_path.iterdir()))) == (2, True, 1)


@pytest.mark.parametrize("names", ["7x7-backs-*", "7x7-fronts-*", "4x3-backs-*"])
def test_a_piece_taken_out_of_a_real_scan(outside_files, names):
    scan = edgecheck.scan_pictures(sorted((outside_files / "scans").glob(names)))
    for kind in "corner", "edge", "interior":
        shape = next(shape for shape in scan.shapes if shape.kind == kind)
        (piece,) = jigsaw.replace(edgecheck.assemble(scan.without_piece(shape.number)), dpi=150).pieces
        assert overlap(piece.outline, shapely.Polygon(np.array(shape.outline) * 25.4 / 150)) > 0.95
