"""A run replaces only the files that it names, and those that an earlier run wrote as part of the same output."""

from pathlib import Path

import numpy as np
import pytest

import jigsaw

PHOTO = np.random.default_rng(0).integers(0, 256, (60, 80, 3), dtype=np.uint8)
SHEETS = {"sheet": "70x70"}
OUTPUTS = [
    ({"atlas": "a.json"}, "a.png"),
    ({"atlas": "a.json", "atlas_page": 64}, "a-2.json"),
    ({"sprites": "."}, "piece_0_0.png"),
    ({"stl_pieces": "."}, "piece_0_0.stl"),
    ({"outputs": "a.obj"}, "a.mtl"),
    ({"outputs": "a.obj"}, "a-picture.jpg"),
    ({"outputs": "a.glb", "part_size": 2}, "a-001.glb"),
    *(({"outputs": f"a.{suffix}", **SHEETS}, f"a-1.{suffix}") for suffix in ("svg", "dxf", "stl", "3mf")),
]


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def names():
    return sorted(path.name for path in Path().iterdir())


@pytest.mark.parametrize(("options", "other"), OUTPUTS, ids=[name for _, name in OUTPUTS])
def test_an_unrelated_file_stays_and_an_earlier_run_leaves_nothing(options, other):
    Path(other).write_text("mine")
    with pytest.raises(jigsaw.JigsawError, match=f"would replace .*{other}"):
        jigsaw.make(PHOTO, grid="4x3", seed=1, **options)
    assert names() == [other] and Path(other).read_text() == "mine"
    Path(other).unlink()

    jigsaw.make(grid="2x1", seed=1, **options | {"sprite_width": 60})
    expected = names()
    jigsaw.make(PHOTO, grid="4x3", seed=1, **options)
    assert other in names()
    jigsaw.make(grid="2x1", seed=1, **options | {"sprite_width": 60})
    assert names() == expected


@pytest.mark.parametrize("suffix", ["svg", "dxf", "stl", "3mf"])
def test_a_numbered_sheet_still_opens(suffix):
    made = jigsaw.make(grid="4x3", seed=1, outputs=f"a.{suffix}", **SHEETS)
    assert sum(jigsaw.check(file).to_dict()["pieces"] for file in made.report.files) == 12


def test_a_file_that_was_named_like_a_sheet_is_no_leftover():
    jigsaw.make(grid="2x1", outputs="order-7.svg")
    jigsaw.make(grid="2x1", outputs="order.svg")
    assert names() == ["order-7.svg", "order.svg"]


def test_a_saved_puzzle_that_another_cut_replaces_is_kept_beside_it():
    first = jigsaw.make(grid="3x2", seed=1, outputs="a.json").to_bytes("json")
    jigsaw.make(grid="3x2", seed=1, outputs="a.json")
    assert names() == ["a.json"]
    jigsaw.edit("a.json", "merge 0:1", outputs="a.json")
    jigsaw.make(grid="2x2", seed=1, outputs="b.json")
    assert Path("a.json.bak").read_bytes() == first and len(jigsaw.load("a.json.bak")) == 6
    Path("b.json.bak").write_text("mine")
    with pytest.raises(jigsaw.JigsawError, match="would replace"):
        jigsaw.make(grid="2x2", seed=2, outputs="b.json")
