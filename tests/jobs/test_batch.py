"""Several pictures in one command."""

import json

import pytest
from PIL import Image

import jigsaw
from jigsaw.cli import main


@pytest.fixture
def pictures(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "b").mkdir()
    sizes = {"ann.png": (80, 40), "b/Ann.jpg": (40, 80), "ann (2).png": (40, 40)}
    for name, size in sizes.items():
        Image.new("RGB", size).save(name)
    (tmp_path / "broken.png").write_text("no picture")
    return ["ann.png", "broken.png", "b/Ann.jpg", "ann (2).png"]


def run(*arguments):
    with pytest.raises(SystemExit) as stopped:
        main(["make", *arguments, "--pieces", "8", "--seed", "1"])
    return stopped.value.code


def test_one_bad_picture_stops_no_other_and_namesakes_keep_their_files(pictures, tmp_path, capsys):
    assert run(*pictures, "-o", "out/{name}/cut.svg", "--print", "out/{name}/print.pdf", "--json") == 2
    printed = capsys.readouterr()
    result = json.loads(printed.out)
    assert [each.get("grid") for each in result["puzzles"]] == [[4, 2], None, [2, 4], [3, 3]] and result["failed"] == 1
    assert "broken.png is not a JPEG" in printed.err
    assert {path.name for path in (tmp_path / "out").iterdir()} == {"ann", "Ann (3)", "ann (2)"}
    assert len(list((tmp_path / "out").glob("*/*"))) == 6
    assert run("ann.png", "b/Ann.jpg", "-o", "{name}.svg") == 0


def test_an_output_without_the_name_is_refused_before_any_work(pictures, tmp_path, capsys):
    assert run(*pictures, "-o", "cut.svg") == 2
    assert '"{name}.svg"' in capsys.readouterr().err and not (tmp_path / "cut.svg").exists()


def test_no_picture_or_earlier_sheet_is_written_over(pictures, tmp_path):
    Image.new("RGB", (40, 40)).save("ann-1.png")
    first, second = jigsaw.make_each(["ann-1.png", "ann.png"], pieces=8, sheet="70x70", outputs="{name}.svg")
    assert first.report.files == ("ann-1.svg",) and "ann-1.svg" in second.error
    before = (tmp_path / "ann.png").read_bytes()
    assert all(each.error for each in jigsaw.make_each(["ann.png", "ann-1.png"], pieces=8, outputs="{name}.png"))
    assert (tmp_path / "ann.png").read_bytes() == before
