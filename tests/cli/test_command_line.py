import errno
import json
import subprocess
import sys

import pytest
from PIL import Image

import jigsaw
from jigsaw.cli import main
from jigsaw.formats import glb
from jigsaw.options import Output, Recipe, read_options, specs
from jigsaw.options.table import flag

SHARED_KEYS = """pieces corner edge interior border size_mm expected_border crossings weak_pieces loose_joints
    false_fits thinnest_wall_mm cut_length_mm double_cut_mm travel_mm"""


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line):
        with pytest.raises(SystemExit) as stop:
            main(line.split(" "))
        return stop.value.code, *capsys.readouterr()

    return run


def test_make_prints_the_border_check_and_the_drawn_seed(run, tmp_path):
    status, out, _ = run("make --grid 5x4 -o a.svg")
    assert status == 0
    assert out.startswith("20 pieces: 4 corner, 10 edge, 6 interior; border 14, as the formula says")
    run(f"make --grid 5x4 -o b.svg --seed {out.split('seed ')[1].split()[0]}")
    assert (tmp_path / "a.svg").read_bytes() == (tmp_path / "b.svg").read_bytes()


def test_make_and_check_share_their_keys_and_agree(run):
    made = json.loads(run("make --grid 6x4 --seed 1 --kerf 0.2 --fits varied -o p.json --json")[1])
    checked = json.loads(run("check p.json --json")[1])
    assert made["seed"] == 1
    for key in SHARED_KEYS.split():
        assert checked[key] == pytest.approx(made[key], abs=0.03), key


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("--grid 0x5", "0 is out of range"),
        ("--grid 3.5x2", "not a whole number"),
        ("--grid 12", "two numbers"),
        ("--grid 3x3 --size -5x40", "-5 mm is out of range"),
        ("--grid 3x3 --size nanxnan", "not a number"),
        ("--grid 3x3 --size 1,000x500", "could mean 1000 or 1.000"),
        ("--grid 3x3 --size 3x2ft", "not a unit"),
        ("--grid 300x300 --size 10x10", "too small"),
        ("--grid 3x3 --thickness inf", "not a number"),
        ("--grid 3x3 --bevel 4", "too large for a piece 3 mm thick"),
        ("--grid 3x3 --corner-radius 15", "use 10 or less"),
        ("--grid 3x3 --jiggle 10", "out of range"),
        ("--grid 3x3 --pieces 9", "give one"),
        ("--seed 1", "say how many pieces"),
        ("--grid 3x3 --style clasic", "choose from classic"),
        ("--grid 3x3 --fits identical --jiggle 0.1", "--jiggle 0"),
        ("--grid 3x3 --gird 2", "No such option"),
        ("--grid 3x3 -o x.docx", "end it in one of"),
        ("--grid 3x3 -o nowhere/x.stl", "no folder"),
        ("--grid 3x3 -o folder.glb", "a folder"),
        ("--grid 3x3 cut.dxf", "put -o before it"),
        ("--pieces 500 --size 30x20 --preset laser", "30x20cm"),
        ("--grid 3x3 broken.jpg", "broken.jpg"),
        ("--grid 3x3 absent\x1b[2J.jpg", "absent"),
        ("--grid 3x3 photo.png -o photo.png", "is an input"),
    ],
)
def test_bad_input_gets_one_line_and_harms_no_file(run, tmp_path, line, says):
    (tmp_path / "old.svg").write_text("old")
    (tmp_path / "broken.jpg").write_bytes(b"\xff\xd8\xff junk")
    (tmp_path / "folder.glb").mkdir()
    Image.new("RGB", (9, 9)).save(tmp_path / "photo.png")
    before = {path: path.is_dir() or path.read_bytes() for path in tmp_path.iterdir()}
    status, out, err = run(f"make -o old.svg {line}")
    assert (status, out, err.count("\n"), "\x1b" in err) == (2, "", 1, False)
    assert says in err
    assert {path: path.is_dir() or path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_disk_that_fills_up_leaves_every_old_file(run, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "a.svg").write_text("old")
    monkeypatch.setattr(glb, "shade", full)
    status, _, err = run("make --grid 3x3 -o a.svg -o b.glb")
    assert (status, "No space left" in err) == (2, True)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a.svg": "old"}


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [
        *(("grid", text, (38, 27)) for text in ("38x27", "38X27", "38 \xd7 27", "38*27", "38 27", " 38 by 27 ")),
        *(("size", text, (700, 500)) for text in ("700x500", "70x50cm", "70 cm x 500mm", "70cm 50cm", "700.0X500")),
        ("size", "10x8in", (254, 203.2)),
        ("size", "1,000.5x500", (1000.5, 500)),
        ("kerf", "0,2", 0.2),
        ("kerf", "0,125", 0.125),
        ("jiggle", "10%", 0.1),
        ("pieces", "1,000", 1000),
        ("cut", "HEX", "hex"),
    ],
)
def test_values_as_people_type_them(name, typed, value):
    assert getattr(Recipe(**{name: typed}), name) == value


def test_an_explicit_option_wins_over_a_preset():
    recipe, _ = read_options({"preset": "laser", "kerf": 0})
    assert (recipe.kerf, recipe.min_wall) == (0, 2)


def test_a_picture_is_turned_upright_first_and_cropped_with_a_note(run, tmp_path):
    exif = Image.Exif()
    exif[274] = 6
    Image.new("RGB", (300, 200)).save(tmp_path / "p.jpg", exif=exif)
    report = json.loads(run("make p.jpg --pieces 24 --json")[1])
    assert (report["grid"], report["size_mm"]) == ([4, 6], [80, 120])
    assert "cropped" in run("make p.jpg --grid 3x3 --size 60x60")[2].lower()


def test_styles_lists_and_draws(run, tmp_path):
    styles = json.loads(run("styles --json -o sheet.svg")[1])["styles"]
    assert [style["name"] for style in styles if not style["locks"]] == ["none"]
    assert all(f">{style['name']}<" in (tmp_path / "sheet.svg").read_text() for style in styles)


def test_a_plain_cut_imports_no_slow_library(tmp_path):
    script = (
        "import sys, atexit; from jigsaw.cli import main; atexit.register(lambda: print(*sys.modules));"
        "main('make --grid 6x6 -o c.svg'.split())"
    )
    loaded = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True).stdout.split()
    assert {"trimesh", "scipy", "shapely", "rich", "PIL", "ezdxf", "numpy.ma"} & set(loaded) == set()
    assert "svgwrite" in loaded


def test_svgwrite_still_validates_for_whoever_uses_it_next(tmp_path):
    script = (
        "import jigsaw; jigsaw.make(grid='2x2', outputs='c.svg'); import svgwrite;"
        "print(svgwrite.Drawing().path('M1 2').tostring()); svgwrite.Drawing().path('M1 oops').tostring()"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert "M1 2" in done.stdout
    assert "not a valid value" in done.stderr


def test_an_unknown_python_option_gets_a_hint():
    with pytest.raises(jigsaw.JigsawError, match="did you mean min_wall"):
        jigsaw.make(grid="2x2", minwall=2)


def test_export_is_held_to_its_presets_kerf_and_wall(run):
    run("make --grid 3x2 --cell 30 --seed 1 -o p.json")
    report = json.loads(run("export p.json --preset laser -o a.svg --json")[1])
    assert (report["kerf_mm"], report["min_wall_mm"], report["notes"]) == (0.2, 2, [])
    assert json.loads(run("export p.json --preset laser --kerf 0 -o a.svg --json")[1])["kerf_mm"] == 0


def test_exporting_one_piece_tells_only_of_that_piece(run):
    run("make --grid 3x2 --seed 1 -o p.json")
    whole, one = (run(f"export p.json {more}-o a.svg")[1] for more in ("", "--piece 4 "))
    assert whole.startswith("6 pieces") and "walls" in whole and "not measured" not in whole
    assert [line.split()[0] for line in one.splitlines()] == ["cutting", "wrote"]


def test_a_print_job_reports_its_solids_and_no_cutting(run):
    out = run("make --grid 3x2 --seed 1 --gap 0.25 -o p.stl -o p.json")[1]
    assert "3 mm thick, with a gap of 0.25 mm" in out
    assert "cutting" not in out


@pytest.mark.parametrize("command", ["check p.svg", "solve p.svg", "styles"])
def test_a_command_that_writes_one_file_refuses_two(command, run):
    run("make --grid 2x2 -o p.svg")
    status, _, err = run(f"{command} -o a.svg -o b.svg")
    assert (status, "give -o once" in err) == (2, True)


def test_the_help_is_short_and_every_option_is_under_a_topic(capsys):
    def printed(*arguments):
        with pytest.raises(SystemExit, match="0"):
            main(["make", *arguments])
        return capsys.readouterr().out

    short, whole = printed("-h"), printed("--help-on", "all")
    assert len(short.splitlines()) < 55 and "--pieces" in short and "--concavity" not in short
    assert "--timings" in whole and "--timings" not in short
    assert "--concavity" in printed("--help-on", "connectors")
    assert [name for name in (*specs(Recipe), *specs(Output)) if f"  {flag(name)} " not in whole] == []


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("make --cut r", ["plain,ribbon", "plain,random", "plain,rings"]),
        ("ed", ["plain,edit"]),
        ("check c", ["file,c"]),
    ],
)
def test_a_shell_is_offered_names_and_files(typed, offered, monkeypatch, capfd):
    monkeypatch.setenv("_JIGSAW_COMPLETE", "bash_complete")
    monkeypatch.setenv("COMP_WORDS", f"jigsaw {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    with pytest.raises(SystemExit):
        main([])
    assert capfd.readouterr().out.split() == offered


def test_a_wildcard_that_the_shell_left_alone_names_its_pictures(run, tmp_path):
    (tmp_path / "[new]").mkdir()
    for name in ("a", "b"):
        Image.new("RGB", (30, 20)).save(tmp_path / "[new]" / f"{name}.jpg")
    assert run("make [new]/*.jpg --grid 3x2 -o {name}.svg")[0] == 0
    assert sorted(path.name for path in tmp_path.glob("*.svg")) == ["a.svg", "b.svg"]
    assert "*.png: there is no such file" in run("make *.png --grid 3x2")[2]
