"""One board, drawn in all the ways that programs draw it; and boards with each fault."""

import io
from itertools import pairwise
from xml.etree import ElementTree

import drawn
import judges
import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

import jigsaw
from jigsaw.verify.invariants import validate


def counts(report):
    return report.pieces, report.corner, report.border, report.grid, report.crossings, report.sound


SOUND = 12, 4, 10, (4, 3), 0, True


def check(data, **limits):
    return jigsaw.check(data, name="theirs.svg", **limits).report


def test_long_lines_that_cross_at_the_corners():
    board = drawn.Board()
    data = drawn.svg([*map(drawn.cubics, board.long_lines()), board.frame()])
    report = check(data)
    assert counts(report) == SOUND
    assert (report.size_mm, report.expected_border, report.min_wall_mm, report.double_cut_mm) == ((80, 60), 10, 2, 0)
    # Back along a row, to the first column, up twice, and home.
    assert report.travel_mm == pytest.approx(np.hypot([80, 60, 20, 20, 60], [20, 40, 60, 60, 60]).sum(), abs=0.01)
    puzzle = jigsaw.load(data).puzzle
    validate(puzzle)
    assert sorted(puzzle.curves.counts[puzzle.joints]) == [3] * 17
    middles = shapely.get_coordinates(shapely.centroid(puzzle.flatten().to_shapely())) // 20
    assert middles.tolist() == [[column, row] for row in range(3) for column in range(4)]


def test_closed_outlines_cut_every_joint_twice():
    board = drawn.Board()
    report = check(drawn.svg(drawn.cubics(outline) + "Z" for outline in board.outlines()))
    joints = sum(np.abs(np.diff(drawn.flattened(joint, 200))).sum() for joint in board.joints())
    assert counts(report) == SOUND
    assert report.double_cut_mm == pytest.approx(joints, rel=0.005)
    assert report.cut_length_mm == pytest.approx(2 * joints + 280, rel=0.005)


@pytest.mark.parametrize("rounding", [3, 1])
def test_outlines_that_were_each_flattened_their_own_way(rounding):
    outlines = [
        drawn.flattened(points, 16 + 3 * n).round(rounding) for n, points in enumerate(drawn.Board().outlines())
    ]
    assert counts(check(drawn.svg(drawn.polyline(points) + "Z" for points in outlines))) == SOUND


def test_lines_with_no_vertex_at_the_corners():
    paths = ["M0,0H60V40H0Z", "M20,0V40", "M40,0V40", "M0,20H60"]
    report = check(drawn.svg(paths))
    assert (*counts(report), report.loose_joints) == (6, 4, 6, (3, 2), 0, True, 7)


@settings(max_examples=8)
@given(st.integers(0, 10**6), st.booleans())
def test_ends_that_miss_by_a_hair(seed, long):
    board, random = drawn.Board(), np.random.RandomState(seed)
    lines = [points.copy() for points in (board.long_lines() if long else board.joints())]
    for points in lines:
        points[[0, -1]] += random.uniform(-0.12, 0.12, (2, 2)) @ [1, 1j]
    report = check(drawn.svg([*map(drawn.cubics, lines), board.frame()]))
    assert counts(report) == SOUND
    assert report.size_mm == pytest.approx((80, 60), abs=0.2)


def test_lines_that_run_well_past_the_border():
    report = check(drawn.svg(["M-3,0H63", "M-3,40H63", "M-3,20H63", *(f"M{x},-3V43" for x in (0, 20, 40, 60))]))
    assert (report.pieces, report.grid, report.size_mm) == (6, (3, 2), (60, 40))
    assert "42.0 mm of line" in report.notes[-1]


@pytest.mark.parametrize("past", [3, 7, 20])
@pytest.mark.parametrize("frame", ["lines", "rectangle", "rounded"])
def test_joints_that_run_past_a_border_get_no_second_one(past, frame):
    board, lines = drawn.Board(4, 4), []
    for points in board.long_lines():
        way = past * (points[-1] - points[0]) / 80
        lines.append(drawn.polyline([points[0] - way, *drawn.flattened(points, 12), points[-1] + way]))
    frames = {
        "lines": [f"M{-past},{at}H{80 + past}M{at},{-past}V{80 + past}" for at in (0, 80)],
        "rectangle": [board.frame()],
        "rounded": ["M4,0H76A4,4 0 0 1 80,4V76A4,4 0 0 1 76,80H4A4,4 0 0 1 0,76V4A4,4 0 0 1 4,0Z"],
    }
    report = check(drawn.svg([*lines, *frames[frame]]))
    assert (report.pieces, report.grid, report.size_mm) == (16, (4, 4), (80, 80))


@pytest.mark.parametrize(("past", "pieces"), [(8, 6), (20, 20)])
def test_straight_lines_have_a_ring_of_pieces_only_if_it_is_deep_enough(past, pieces):
    across, down = (
        (f"M{-past},{y}H{60 + past}" for y in (0, 20, 40)),
        (f"M{x},{-past}V{40 + past}" for x in range(0, 61, 20)),
    )
    assert check(drawn.svg([*across, *down])).pieces == pieces


@pytest.mark.parametrize("grid", [(3, 3), (4, 3), (6, 5)])
def test_joints_with_no_border_get_one(grid):
    assert check(drawn.svg(drawn.Board(*grid).short_lines()[:-1])).grid == grid


@pytest.mark.parametrize("transform", ["rotate(30)", "scale(-1 1)", "translate(5 7) skewX(10)"])
def test_transforms(transform):
    assert counts(check(drawn.svg(drawn.Board().short_lines(), group=f'transform="{transform}"'))) == SOUND


@pytest.mark.parametrize(
    "frame",
    [
        "M4,0H76A4,4 0 0 1 80,4V56A4,4 0 0 1 76,60H4A4,4 0 0 1 0,56V4A4,4 0 0 1 4,0Z",
        "M2,0H78L80,2V58L78,60H2L0,58V2Z",
        "M" + " ".join(f"{x:.3f},{y:.3f}" for x, y in shapely.box(5, 5, 75, 55).buffer(5).exterior.coords),
    ],
    ids=["arcs", "chamfers", "short lines"],
)
def test_corners_that_are_not_sharp(frame):
    assert counts(check(drawn.svg([*drawn.Board().short_lines()[:-1], frame]))) == SOUND


@pytest.mark.parametrize(
    ("extra", "note"),
    [
        ('<image href="missing.jpg" width="80" height="60"/>', "picture"),
        ('<circle cx="30" cy="30" r="25" fill="gold"/>', "filled shapes"),
        ('<rect x="-50" y="-50" width="300" height="200" fill="none" stroke="gray"/>', "frame"),
        ('<path d="M30,28l1,3" stroke="red"/>', "parts no two pieces"),
    ],
)
def test_what_is_not_a_cut_is_left_out_with_a_note(extra, note):
    report = check(drawn.svg(drawn.Board().short_lines(), before=extra))
    assert (counts(report), report.size_mm) == (SOUND, (80, 60))
    assert note in " ".join(report.notes)


def test_engraving_is_no_cut():
    extra = '<g id="engraving"><circle cx="30" cy="30" r="25" stroke="black"/></g>'
    assert counts(check(drawn.svg(drawn.Board().short_lines(), before=extra))) == SOUND


def test_dxf_of_single_lines():
    import ezdxf

    document, text = ezdxf.new(units=4), io.StringIO()
    for side in drawn.Board().sides.values():
        points = drawn.flattened(side, 12)
        for start, stop in pairwise(points):
            document.modelspace().add_line((start.real, start.imag), (stop.real, stop.imag))
    document.write(text)
    assert counts(jigsaw.check(text.getvalue().encode(), name="theirs.dxf").report) == SOUND


def facing_blanks(height):
    """Piece 1,1 has blanks of this height on its left and right."""
    board, tall = drawn.Board(), drawn.TAB.real + 1j * drawn.TAB.imag * height / 5
    board.set(1, 1, "h", drawn.TAB.conj())
    board.set(1, 2, "h", drawn.TAB)
    board.set(1, 1, "v", tall.conj())
    board.set(2, 1, "v", tall)
    return drawn.svg(board.short_lines())


def test_tabs_that_cross():
    report = check(facing_blanks(11))
    assert (report.pieces, report.crossings, report.sound, report.thinnest_wall_mm) == (14, 2, False, 0)


def test_a_cut_that_crosses_itself():
    report = check(drawn.svg(["M0,0H40V20H0Z", "M20,0V6C32,18 32,2 20,14V20"]), min_wall=0.5)
    assert (report.crossings, report.sound) == (1, False)


@pytest.mark.parametrize(("wall", "kerf", "weak"), [(0.95, 0, 0), (1.05, 0, 1), (0.9, 0.2, 1)])
def test_a_wall_of_one_millimeter(wall, kerf, weak):
    report = check(facing_blanks(9.5), min_wall=wall, kerf=kerf)
    assert (report.crossings, report.weak_pieces, report.sound) == (0, weak, not weak)
    assert report.thinnest_wall_mm == pytest.approx(1 - kerf, abs=0.03)


@pytest.mark.parametrize(("base", "weak"), [(10, 1), (22, 0)])
def test_a_long_spike_is_weak_and_a_blunt_one_is_not(base, weak):
    paths = ["M0,0H80V40H0Z", f"M20,0V{20 - base / 2}L60,20L20,{20 + base / 2}V40"]
    assert check(drawn.svg(paths), min_wall=2).weak_pieces == weak


@pytest.mark.parametrize("wall", [3.2, 3.6, 4.2])
def test_weak_pieces_agree_with_shaving_every_piece(wall):
    board = drawn.Board(6, 5, seed=3)
    pieces = np.array([shapely.Polygon(drawn.flattened(o, 64).view(float).reshape(-1, 2)) for o in board.outlines()])
    assert check(drawn.svg(board.short_lines()), min_wall=wall).weak_pieces == len(judges.weak(pieces, wall))


def test_one_loose_joint_passes_and_an_unheld_piece_fails():
    board = drawn.Board()
    board.set(1, 1, "h", drawn.PLAIN)
    report = check(drawn.svg(board.short_lines()))
    assert (report.loose_joints, report.unheld_pieces, report.sound) == (1, 0, True)
    for side in ((1, 2, "h"), (1, 1, "v"), (2, 1, "v")):
        board.set(*side, drawn.PLAIN)
    report = check(drawn.svg(board.short_lines()))
    assert (report.loose_joints, report.unheld_pieces, report.sound) == (4, 1, False)


def test_a_disc_is_held_by_the_pieces_around_it():
    board = drawn.Board(2, 2)
    arms = [drawn.cubics(30 + 30j + way * (10 + drawn.TAB)) for way in (1, 1j, -1, -1j)]
    data = drawn.svg([*arms, board.frame().replace("40", "60"), "M20,30a10,10 0 0 0 20,0a10,10 0 0 0 -20,0"])
    report = check(data)
    assert (report.pieces, report.loose_joints, report.sound) == (5, 4, True)


def test_identical_joints_all_fit_each_other():
    assert check(drawn.svg(drawn.Board(alike=True).short_lines())).false_fits == 17 * 16 // 2


def test_outlines_that_lie_apart():
    outlines = [points + 0.8 * points[0] for points in drawn.Board().outlines()]
    report = check(drawn.svg(drawn.cubics(points) + "Z" for points in outlines))
    assert (report.pieces, report.weak_pieces, report.border, report.loose_joints) == (12, 0, None, None)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"a shopping list", "holds no puzzle"),
        (b"%PDF-1.4", "export it as SVG"),
        (b'{"pieces": 3}', "not a saved puzzle"),
        (b"<svg/>", "no cut lines"),
        (b'<svg><path d="M0,0L90,40L99,0" stroke="red" fill="none"/></svg>', "enclose nothing"),
        (b'<svg><circle r="90" stroke="red"/></svg>', "one outline"),
        (b'<svg><circle r="90"/><circle r="30" cx="200"/></svg>', "filled shapes"),
        (b'<!DOCTYPE svg [<!ENTITY a "M0,0H9">]><svg><path d="&a;"/></svg>', "entit"),
    ],
)
def test_a_file_with_no_puzzle_is_refused(content, cause):
    with pytest.raises(jigsaw.JigsawError, match=f"theirs.svg.*{cause}"):
        check(content)


def test_a_scribble_is_refused():
    with pytest.raises(jigsaw.JigsawError, match="all over each other"):
        check(drawn.svg([drawn.polyline(np.random.RandomState(0).uniform(0, 100, (3000, 2)) @ [1, 1j])]))


def test_the_marks_are_where_the_faults_are():
    root = ElementTree.fromstring(jigsaw.check(facing_blanks(11)).marked_svg())
    rings = root.findall(".//*[@id='crossings']/*")
    assert [float(ring.get("cx")) for ring in rings] == pytest.approx([30, 30], abs=0.05)
    assert {"Not sound", "2 crossings"} <= set(root.itertext())
    root = ElementTree.fromstring(jigsaw.check(facing_blanks(9.5)).marked_svg())
    assert list(root.find(".//*[@id='weak-pieces']").itertext()) == ["piece_1_1"]


def test_the_command(tmp_path):
    file = tmp_path / "theirs.svg"
    file.write_bytes(facing_blanks(9.5))
    status, report, _ = drawn.run("check", file, "--json", "-o", tmp_path / "marked.svg")
    assert (status, report["weak_pieces"], (tmp_path / "marked.svg").exists()) == (1, 1, True)
    status, text, _ = drawn.run("check", file, "--min-wall", "0.05cm")
    assert status == 0
    assert "TBTB  two opposite tabs" in text
    for wrong in (["-o", file], ["-o", tmp_path / "marked.png"], ["--kerf", "wide"]):
        assert drawn.run("check", file, *wrong)[0] == 2
    assert drawn.run("export", file, "--min-wall", "0.5", "-o", file)[0] == 2
    assert file.read_bytes() == facing_blanks(9.5)
    assert drawn.run("export", file, "-o", tmp_path / "pieces.glb")[0] == 1
    assert drawn.run("export", file, "--min-wall", "0.5", "-o", tmp_path / "pieces.glb")[0] == 0
    assert jigsaw.check(tmp_path / "pieces.glb").report.solids == 12


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "size", "pieces", "border", "weak", "crossings", "false_fits"),
    [
        # False fits are the lower bounds that come with the files, which are exact where joints are alike.
        ("sound-15x10", (300, 200), 150, 46, 0, 0, 3042),
        ("identical-15x10", (300, 200), 150, 46, 0, 0, 37_675),
        ("crossing-15x10", (300, 200), 220, 46, 60, 70, None),
        ("sound-38x27", (700, 500), 1026, 126, 0, 0, 31_420),
        ("thin-38x27", (700, 500), 1026, 126, 12, 0, 1477),
        ("hex-circle", (240, 240), 91, 30, 0, 0, 127),
        ("closed-outlines-7x4", (476, 317.5), 28, 18, 0, 0, 486),
    ],
)
def test_other_programs_files(outside_files, name, size, pieces, border, weak, crossings, false_fits):
    path = outside_files / "cuts" / f"{name}.svg"
    report = (jigsaw.check if false_fits else jigsaw.load)(path, min_wall=2).report
    assert (report.pieces, report.border, report.crossings) == (pieces, border, crossings)
    assert report.weak_pieces == pytest.approx(weak, rel=0.1 if crossings else 0)
    assert report.size_mm == pytest.approx(size, abs=0.05)
    assert report.expected_border == (None if crossings or name == "hex-circle" else border)
    assert report.false_fits == false_fits if false_fits in (None, 37_675, 486) else report.false_fits >= false_fits
    if not weak:
        assert jigsaw.load(path, kerf=0.2).report.loose_joints == 0


def test_a_file_with_no_border_gets_one_but_crop_marks_do_not_make_one(tmp_path):
    jigsaw.make(grid="6x5", seed=1, outputs=tmp_path / "cut.svg")
    text = (tmp_path / "cut.svg").read_text()
    bare = text[: text.rindex("<path")] + text[text.rindex("</g>") :]
    report = jigsaw.check(bare.encode(), name="bare.svg").report
    assert (report.pieces, report.border, report.size_mm) == (30, 18, (120, 100))
    assert "no outer border" in report.notes[-1]
    marks = '<path d="M-25 0H-5M125 0H145M0 -25V-5M0 105V125"/></g>'
    report = jigsaw.check(text.replace("</g>", marks, 1).encode(), name="marked.svg").report
    assert (report.pieces, report.size_mm) == (30, (120, 100))


def test_the_thinnest_wall_of_a_dxf_is_that_of_its_curves(tmp_path):
    options = {"grid": "10x7", "size": "280x200", "whimsy": "cat", "void": "star", "preset": "laser", "seed": 3}
    made = jigsaw.make(outputs=tmp_path / "cut.dxf", **options).report
    found = jigsaw.check(tmp_path / "cut.dxf", kerf=0.2, min_wall=2).report
    assert found.thinnest_wall_mm == pytest.approx(made.thinnest_wall_mm, abs=0.06)
