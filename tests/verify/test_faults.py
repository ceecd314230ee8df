"""The one fault finder, on known answers and against its own slow path."""

import json

import judges
import numpy as np
import pytest
import shapely
from sweep import EXAMPLES, advice, assert_proven

import jigsaw
from jigsaw.cut.board import Board
from jigsaw.cut.joints.styles import STYLES
from jigsaw.cut.plan import plan_for
from jigsaw.cut.repair import repair
from jigsaw.geometry.curves import Curves
from jigsaw.options import read_options
from jigsaw.verify.clearance import clear_by_own_cuts
from jigsaw.verify.fits import count_false_fits
from jigsaw.verify.locks import grips
from jigsaw.verify.walls import Gauge


def drawn(*paths, size=(60, 30)):
    lines = "".join(f'<path d="{d}"/>' for d in (f"M0 0H{size[0]}V{size[1]}H0Z", *paths))
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="{size[0]}mm" viewBox="0 0 {size[0]} {size[1]}">'
    return f'{head}<g fill="none" stroke="red">{lines}</g></svg>'.encode()


def checked(*paths, size=(60, 30), **limits):
    return jigsaw.check(drawn(*paths, size=size), name="cut.svg", **limits)


@pytest.mark.parametrize("seed", range(16))
def test_the_tables_claim_no_wall_or_lock_that_a_measurement_denies(seed):
    luck = np.random.default_rng(seed)
    style, cut = list(STYLES)[seed % len(STYLES)], luck.choice(["ribbon", "hex", "cairo", "rings"])
    options = {"style": style, "cut": str(cut), "jiggle": luck.uniform(0, 0.2), "variation": luck.uniform()}
    plan = plan_for(read_options({"pieces": 60, "seed": seed, "fits": "varied", "min_wall": 0.3} | options)[0])
    repaired = repair(Board.of(plan, []).lay_out(0), plan.joints, None)
    puzzle, proven = repaired.layout.puzzle, repaired.faults.proven
    pieces = np.arange(len(puzzle))
    measured = Gauge(puzzle, 0.4).measure(pieces, 12).widths
    for bounds in (proven.walls, clear_by_own_cuts(puzzle, pieces, 0.4)):
        assert (bounds <= measured + 0.005).all() and (bounds > 0.4).sum() > 5
        cleared = bounds >= (middling := np.median(bounds[bounds > 0.4]))
        assert judges.weak(puzzle.flatten(0.005).to_shapely()[cleared], 0.99 * middling).tolist() == []
    assert (grips(puzzle.curves.take(np.flatnonzero(proven.locked)), 0.001) > plan.rules.gap).all()
    assert repaired.faults.thinnest_wall == pytest.approx(measured.min() - plan.rules.kerf, abs=0.01)


def test_a_stub_that_hardly_widens_is_a_wall_if_it_comes_off_under_shaving():
    stub = "M30 0V14L33.4 13.85V16.15L30 16V30"
    pieces = jigsaw.load(drawn(stub), name="cut.svg", min_wall=0, kerf=0).to_shapely()
    assert len(judges.weak(pieces, 2.1)) == checked(stub, min_wall=2.1, kerf=0).report.weak_pieces == 1


def test_a_bend_that_the_cutter_cannot_follow_is_a_fault():
    """A bit of radius r leaves r(√2 - 1) uncut in a square corner: 0.66 mm for an eighth of an inch."""
    square_tab = "M30 0V10h10v10h-10V30"
    assert checked(square_tab, size=(70, 30), kerf=3.175).report.tight_bends == 1
    assert checked(square_tab, size=(70, 30), kerf=0.2).report.tight_bends == 0
    assert (
        checked("M30 0V3a6 6 0 0 0 6 6a6 6 0 0 1 0 12a6 6 0 0 0 -6 6V30", size=(70, 30), kerf=3.175).report.tight_bends
        == 0
    )


@pytest.mark.parametrize("seed", range(3))
def test_a_router_bit_reaches_every_bend_of_a_tab(seed):
    pieces = jigsaw.make(grid="4x3", cell=50, kerf=3.175, seed=seed).to_shapely(0.002)
    left_by_the_bit = shapely.buffer(shapely.buffer(pieces, 3.175 / 2, quad_segs=32), -3.175 / 2, quad_segs=32)
    assert shapely.covers(shapely.buffer(pieces, 0.3), left_by_the_bit).all()


def test_a_lower_wall_is_never_less_sound_and_the_thinnest_wall_agrees_with_the_count():
    puzzle = jigsaw.make(pieces=30, cut="random", whimsy="fish", seed=2, min_wall=1).puzzle
    reports = [jigsaw.check(puzzle, min_wall=wall).report for wall in (0, 0.5, 1, 1.5, 2, 3, 5, 9, 40)]
    weak = [report.weak_pieces for report in reports]
    assert weak == sorted(weak) and (weak[0], weak[-1]) == (0, 30)
    assert all((report.thinnest_wall_mm < report.min_wall_mm) == bool(report.weak_pieces) for report in reports)


@pytest.mark.parametrize(("degrees", "needles"), [(20, 1), (28, 1), (33, 0), (50, 0)])
def test_a_tip_under_30_degrees_is_a_needle(degrees, needles):
    verdict = checked(f"M20 0L{20 + 30 / np.tan(np.radians(degrees)):.3f} 30", size=(140, 30), min_wall=2)
    assert (verdict.report.needles, verdict.sound) == (2 * needles, not needles)
    assert ('id="needles"' in verdict.marked_svg()) == bool(needles)


def test_a_piece_needs_two_locks_and_a_fair_size():
    def across(x, y, locks=True):
        return f"M{x} {y}V{y + 12}l6 -3v12l-6 -3V{y + 30}" if locks else f"M{x} {y}v30"

    held = checked(across(30, 0), across(60, 0), size=(90, 30), min_wall=1).report
    loose = checked(across(30, 0), across(60, 0, locks=False), size=(90, 30), min_wall=1).report
    assert (held.sound, held.unheld_pieces, loose.sound, loose.unheld_pieces) == (True, 0, False, 2)
    runt = checked(*(f"M{x} 0V30" for x in (30, 60, 90, 96, 126)), size=(156, 30), min_wall=1).report
    assert (runt.runts, runt.sound) == (1, False)


def test_joints_that_fit_only_after_a_shift_are_a_false_fit_either_way_round():
    puzzle = jigsaw.make(grid="2x1", seed=1, fits="identical").puzzle
    joint = puzzle.curves[int(puzzle.joints[0])]

    def fits(lift):
        """The knob is moved off its chord, so the best shift halves the distance."""
        other = joint.copy()
        other.reshape(-1, 2)[2:-2, 0] += lift
        both = Curves.of([joint, other @ [[0, 1], [-1, 0]] + 50])
        return [count_false_fits(both.take(np.arange(2), np.array([False, way])), 0.3)[0] for way in (False, True)]

    assert (fits(0.5), fits(0.8)) == ([1, 1], [0, 0])


@pytest.mark.long
@pytest.mark.parametrize("style", ["classic", "heart", "dovetail"])
def test_the_count_of_false_fits_is_near_the_judges(style):
    made = jigsaw.make(grid="7x5", cell=14, style=style, fits="varied", variation=0.3, seed=3)
    expected = len(judges.false_fits([line for *_, line in judges.joints(made.to_shapely())], 0.3))
    assert expected > 5 and 0.95 * expected <= made.report.false_fits <= 1.35 * expected + 2


@pytest.mark.long
@pytest.mark.parametrize(
    "options",
    [
        {"pieces": 100, "size": "280x200", "cut": "random", "seed": 1, "whimsy": "text:Bella"},
        {"picture": EXAMPLES / "harbor.jpg", "pieces": 48, "color_line": True, "seed": 3},
        {"pieces": 48, "cut": "hex", "seed": 1},
    ],
)
def test_check_and_export_agree_with_make(options, tmp_path):
    made = jigsaw.make(preset="laser", **options)
    assert made.report.false_fits == 0
    assert_proven(made, tmp_path)


@pytest.mark.long
@pytest.mark.parametrize(
    "options",
    [
        {"grid": "8x6", "min_wall": 7},
        {"pieces": 20, "size": "30x20", "cut": "random", "preset": "laser"},
        {"pieces": 30, "size": "60x50", "cut": "grown", "preset": "laser"},
        {"grid": "6x5", "whimsy": "cat", "whimsy_size": 110},
        {"grid": "12x10", "cell": 6, "fits": "unique"},
    ],
)
def test_advice_works_when_it_is_followed(options):
    with pytest.raises(jigsaw.JigsawError) as refusal:
        jigsaw.make(seed=1, **options)
    assert "--assemblies" not in str(refusal.value)
    assert jigsaw.make(seed=1, **options | advice(str(refusal.value))).report.sound


def test_a_board_whose_curves_were_not_built_is_not_called_sound(tmp_path):
    counted = jigsaw.make(grid="600x500", seed=1)
    assert counted.report.sound is None and counted.report.crossings is None
    with pytest.raises(jigsaw.JigsawError, match="whole board in memory"):
        counted.write(tmp_path / "preview.png")


def test_a_saved_puzzle_that_passed_an_earlier_check_is_written_with_a_warning(tmp_path):
    saved = json.loads(jigsaw.make(grid="3x2", seed=1).to_bytes("json"))
    saved["proven"]["min_wall_mm"] = 5
    loaded = jigsaw.load(json.dumps(saved).encode(), name="old.json")
    assert "today's stricter check" in loaded.write(tmp_path / "lost.svg", pieces=[2]).notes[-1]
    stricter = jigsaw.load(json.dumps(saved).encode(), name="old.json", min_wall=6)
    with pytest.raises(jigsaw.UnsoundError, match="--force"):
        stricter.write(tmp_path / "cut.svg")
    assert "--force" in stricter.write(tmp_path / "cut.svg", force=True).notes[-1]


@pytest.mark.parametrize(("name", "is_sound"), [("name.json", True), ("needle.json", False)])
def test_puzzles_that_the_first_release_called_sound_still_give_every_piece(name, is_sound, outside_files, tmp_path):
    loaded = jigsaw.load(outside_files / "stored" / name)
    report = loaded.write(tmp_path / "all.stl")
    pieces = loaded.to_shapely()
    assert loaded.report.sound is is_sound is (not len(judges.weak(pieces, 2.18)) and not judges.needles(pieces, 2))
    assert any("stricter check" in note for note in report.notes) is not is_sound
    assert jigsaw.check(tmp_path / "all.stl").report.pieces == len(loaded)


@pytest.mark.parametrize(("key", "value"), [("locks_at_gap_mm", -1), ("min_wall_mm", "thick"), ("kerf_mm", -0.2)])
def test_a_saved_puzzle_with_impossible_limits_is_refused_as_damaged(key, value):
    saved = json.loads(jigsaw.make(grid="2x2", seed=1).to_bytes("json"))
    saved["proven"][key] = value
    with pytest.raises(jigsaw.JigsawError, match="is damaged"):
        jigsaw.load(json.dumps(saved).encode(), name="p.json")


@pytest.mark.parametrize(("longer", "fits"), [(20.59, 1), (20.61, 0)])
def test_straight_joints_fit_if_their_lengths_differ_by_twice_the_tolerance(longer, fits):
    straight = [np.linspace((0, 0), (length, 0), 4)[None] for length in (20, longer)]
    assert count_false_fits(Curves.of(straight), 0.3)[0] == fits


@pytest.mark.parametrize(
    ("kink", "wall"),
    [("L29.7 14.3L29.9 14.35L29.6 14.6", 29.6), ("V15L29.3 15.7L31.5 15.8L34 17", 26), ("L24 12V15H30", 1)],
    ids=["a step", "a tooth", "a lobe on a neck"],
)
def test_a_corner_that_juts_in_makes_a_thin_wall_only_at_the_neck_of_a_lobe(kink, wall):
    report = checked(f"M30 0V14{kink}L30 30", min_wall=2).report
    assert report.weak_pieces == (wall < 2)
    assert report.thinnest_wall_mm == pytest.approx(wall, rel=0.06)


@pytest.mark.parametrize("side", [24, 120, 600])
def test_a_blunt_bump_is_no_thin_wall_however_large_its_piece(side):
    bump = "l-0.6 1.3h0.7v1.2c-0.2 0.5 -2 0.5 -3 0.2s-7.1 3.3 2.9 7.3"
    report = checked(f"M{side / 2} 0V{side / 4}{bump}V{side}", size=(side, side), min_wall=2).report
    assert report.weak_pieces == 0


def test_two_joints_fit_though_their_corners_fall_between_samples():
    """Two scallops of a shell, which a direct search lays within 0.3 mm of each other and no nearer than 0.29."""
    x = [36.022, 35.931, 35.615, 35.071, 34.422, 33.468, 32.346, 32.94, 33.245, 33.209, 33.173, 32.846, 32.31]
    x += [31.899, 31.366, 30.747, 29.324, 27.453, 25.598, 25.185, 24.346, 23.193, 22.893, 22.573, 22.233]
    y = [53.285, 52.298, 51.297, 50.347, 49.215, 48.364, 47.718, 46.753, 45.647, 44.511, 43.4, 42.408, 41.574]
    y += [40.934, 40.387, 39.951, 38.946, 38.528, 38.908, 37.227, 35.966, 35.082, 34.852, 34.648, 34.469]
    cubics = np.column_stack([x, y])[3 * np.arange(8)[:, None] + np.arange(4)]
    joints = Curves.of([cubics[:4], cubics[4:]])
    assert [count_false_fits(joints, tolerance)[0] for tolerance in (0.28, 0.32)] == [0, 1]


@pytest.mark.long
@pytest.mark.parametrize("seed", range(3))
def test_an_edit_that_carries_its_proof_over_reports_what_a_fresh_check_finds(seed):
    made = jigsaw.make(pieces=48, cut="random", cell=24, whimsy="cat", fit_tolerance=0.3 + 0.4 * seed, seed=seed)
    cat = made.report.whimsies[0]
    edited = jigsaw.edit(made, f"remove {cat['piece']}", f"whimsy fish@{cat['x']},{cat['y']},36")
    fresh = jigsaw.check(edited.to_bytes("json"), name="a.json").report
    for key in ("sound", "false_fits", "thinnest_wall_mm", "loose_joints"):
        assert getattr(edited.report, key) == getattr(fresh, key), key
