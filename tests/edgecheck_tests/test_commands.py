import csv
import io
import json
import runpy
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import pytest

from edgecheck import Pile, Reading, parse_piles, read_piles, to_csv, to_html
from edgecheck.reading import MODEL_LIMITS

EXAMPLES = Path(__file__).parents[2] / "examples"
PILES = "Harbor | 30 | 20 | 92\nOrchard | 12 | 8 | 36\n"
LABELS = [
    "=1+1",
    "'=A1",
    "@x",
    "-5",
    "\uff1dA1",
    "a;=b",
    'say "hi", | ok',
    "<script>x</script>",
    "[bold]x[/]",
    "'Tis 雪",
]
AWKWARD = Reading(tuple(Pile(label, 30, 20, 92) for label in LABELS), mark=3)


def test_json_has_the_promised_keys(run):
    result = run("piles", "--json", stdin=PILES)
    reading = json.loads(result.stdout)
    harbor = {"label": "Harbor", "columns": 30, "rows": 20, "total": 600, "interior": 504, "expected": 96}
    assert (harbor | {"observed": 92, "gap": 4, "review": True}).items() <= reading["rows"][0].items()
    assert (result.exit_code, reading["mark"], reading["total_discrepancy"]) == (1, 0, 4)
    assert reading == parse_piles(PILES).to_dict()
    assert run("piles", "-", "--mark", 4, stdin=PILES).exit_code == 0


@pytest.mark.parametrize("form", ["text", "json", "html"])
def test_the_limits_are_stated_once_and_no_piece_is_called_missing(run, form):
    words = " ".join(run("piles", "--format", form, stdin=PILES + "Tiny|3|3|9").stdout.split())
    assert words.count(MODEL_LIMITS) == 1
    assert "missing" not in words
    assert "Look in the other piles first" in words


@pytest.mark.parametrize("form", ["csv", "json"])
def test_our_output_reads_back(run, form):
    box_totals = read_piles(EXAMPLES / "second_hand.csv", set_aside=True)
    for reading in AWKWARD, box_totals:
        written = run("piles", "--set-aside", "--format", form, stdin=json.dumps(reading.to_dict())).stdout_bytes
        assert parse_piles(written, set_aside=True) == reading


def test_csv_holds_no_formula_and_numbers_stay_numbers():
    text = to_csv(Reading((*AWKWARD.piles, Pile("\t=x", 3, 3, 9))))
    assert text.startswith("\ufeff")
    rows = list(csv.DictReader(io.StringIO(text[1:])))
    assert not any(row["label"].lstrip().startswith(tuple("=+-@\uff1d")) for row in rows)
    assert (rows[0]["label"], rows[-1]["gap"]) == ("'=1+1", "-1")


def test_the_page_has_a_stub_and_diagram_for_each_puzzle_and_labels_stay_text():
    tags, texts = [], []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.extend([tag, *dict(attributes)])
    parser.handle_data = texts.append
    parser.feed(to_html(AWKWARD))
    assert tags.count("article") == tags.count("svg") == len(LABELS)
    assert not {"script", "src", "href"} & set(tags)
    assert set(LABELS) <= set(texts)
    assert len(to_html(Reading((Pile("vast", 10**6, 10**6, 0),)))) < 10_000


def test_labels_cannot_steer_the_terminal(run):
    row = "[bold]x[/] \x1b[2J\x9b\u202e|3|3|"
    for result in run("piles", "--save", stdin=row + "8"), run("history"):
        assert "[bold]x[/]" in result.stdout
        assert not set("\x1b\x9b\u202e") & set(result.stdout)
    assert "\\x1b" in run("piles", stdin="A|3|3|\x1b[2J").stderr


def test_bad_rows_give_no_partial_sum(run, history_folder):
    result = run("piles", "--json", "--save", stdin=PILES + "A|0|3|1\nB|3|3|1.5")
    assert (result.exit_code, list(json.loads(result.stdout)), history_folder.exists()) == (2, ["error"], False)
    assert 'line 3, column "columns"' in result.stderr
    assert 'line 4, column "counted"' in result.stderr


@pytest.mark.parametrize("grid", [["38x27"], ["38X27"], ["38\u00d727"], ["38*27"], ["38 27"], ["38", "x", "27"]])
def test_grid(run, grid):
    result = run("grid", *grid, "--counted", 130, "--json")
    facts = json.loads(result.stdout)
    assert (result.exit_code, facts["border"], facts["shared_cuts"], facts["gap"]) == (1, 126, 1987, -4)
    assert parse_piles(result.stdout).piles == (Pile("38x27", 38, 27, 130),)


def test_box(run):
    assert "38x27" in run("box", "1,000").stdout
    first = json.loads(run("box", 1000, "--size", "70x50cm", "--json").stdout)["scenarios"][0]
    assert (first["columns"], first["border"], first["piece_mm"]) == (38, 126, [18.4, 18.5])


def test_box_gives_a_gap_for_each_scenario_with_the_common_grids_first(run):
    result = run("box", 1000, "--counted", 121, "--json")
    facts = json.loads(result.stdout)
    first = [(entry["columns"], entry["rows"], entry["gap"]) for entry in facts["scenarios"][:3]]
    assert (result.exit_code, first, facts["gap_range"]) == (0, [(38, 27, 5), (40, 25, 5), (36, 28, 3)], [1, 23])
    assert "the gap is +1 to +23, and +3 to +5 in the common grids" in run("box", 1000, "--counted", 121).stdout
    assert "depends on the grid" in run("box", 1000, "--counted", 126).stdout
    assert json.loads(run("box", 2000, "--json").stdout)["scenarios"][0]["columns"] == 50


def test_box_ends_with_the_range_of_its_borders(run):
    # 4x3 has 10, 6x2 has 12, and 7x2 is too long.
    assert run("box", 12).stdout.endswith("the border is 10 to 12 pieces.\n")
    assert run("box", 4).stdout.endswith("the border is 4 pieces.\n")


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("grid 0x5", "at least 1"),
        ("grid -3x5", "at least 1"),
        ("grid 1000", "edgecheck box 1000"),
        ("grid round", "does not apply"),
        ("grid 3x3 --counted 10", "above"),
        ("grid 3x3 --counted -1", "--counted"),
        ("grid 3x3 --countd 4", "No such option"),
        ("grid -q 3x3", "No such option"),
        ("box 1000 --counted 5000", "above all the pieces"),
        ("piles mine.csv -o MINE.csv", "replace the input"),
        ("piles mine.csv -o a.csv -o A.csv", "may be one file"),
        ("box 0", "from 1 to"),
        ("box -5", "negative"),
        ("box 99999999999", "from 1 to"),
        ("box 1000 --size 0x5", "above 0"),
        ("box 1000 --size 1,200x800", "could mean 1200 or 1.200"),
        ("box 1000 --size nanx5", "not a size"),
        ("box 1000 --size 1x900000", "check --size"),
        ("piles absent.csv", "cannot read absent.csv"),
        ("piles .", "cannot read"),
        ("piles --json --format csv", "give one"),
        ("piles --format pdf", "html"),
        ("piles mine.csv -o x.pdf", ".html"),
        ("piles mine.csv -o absent/x.csv", "cannot write"),
        ("piles mine.csv -o ./mine.csv", "replace the input"),
        ("layout mine.csv", "not a whole JSON"),
        ("layout absent.json", "cannot read"),
    ],
)
def test_bad_input_gets_one_line(run, tmp_path, monkeypatch, command, words):
    monkeypatch.chdir(tmp_path)
    Path("mine.csv").write_text(PILES)
    result = run(*command.split())
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    assert list(json.loads(result.stdout)) == ["error"] if "--json" in command else result.stdout == ""
    assert words in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == [PILES]


def test_the_suffix_picks_the_format(run, tmp_path):
    assert "Harbor" in run("piles", "-o", tmp_path / "a.html", stdin=PILES).stdout
    assert (tmp_path / "a.html").read_text() == to_html(parse_piles(PILES))


def test_second_hand_puzzles(run, tmp_path, capsys):
    refused = run("piles", EXAMPLES / "second_hand.csv")
    assert (refused.exit_code, refused.stderr.count("`edgecheck box 1")) == (2, 2)
    runpy.run_path(str(EXAMPLES / "second_hand.py"))["main"](tmp_path / "out")
    assert "12 pieces. 4 of 8 puzzles to review (gap above 0). 2 more not checked." in capsys.readouterr().out
    assert (tmp_path / "out" / "stubs.html").read_text(encoding="utf-8").count("<article") == 10


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [(["-c", "import edgecheck"], {"click"}), (["-m", "edgecheck", "grid", "3x3"], set())],
)
def test_start_up_imports_nothing_heavy(arguments, unwanted):
    done = subprocess.run([sys.executable, "-X", "importtime", *arguments], capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip().split(".")[0] for line in done.stderr.splitlines()}
    assert "edgecheck" in imported
    assert not imported & (unwanted | {"jigsaw", "shapely", "trimesh", "numpy", "rich", "openpyxl", "platformdirs"})
