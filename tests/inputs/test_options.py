import numpy as np
import pytest

import jigsaw
from jigsaw.options import read_options


def test_numpy_values_are_read_as_the_plain_ones():
    plain = {"seed": 3, "kerf": 0.1, "size": (100, 60), "grid": (4, 3), "tray": True, "style": ["classic"]}
    assert read_options({name: np.array(value)[()] for name, value in plain.items()}) == read_options(plain)


def test_a_puzzle_is_made_and_written_with_numpy_values(tmp_path):
    for name, number in (("plain", int), ("numpy", np.int64)):
        made = jigsaw.make(pieces=number(6), seed=number(3))
        made.write(tmp_path / f"{name}.stl", thickness=number(4))
    assert (tmp_path / "plain.stl").read_bytes() == (tmp_path / "numpy.stl").read_bytes()


@pytest.mark.parametrize("preset", [3, [["laser"]], "lazer"])
def test_what_is_no_preset_is_refused(preset):
    with pytest.raises(jigsaw.JigsawError, match="there is no preset"):
        read_options({"preset": preset})


@pytest.mark.parametrize("name", ["sprites", "atlas", "print", "paper", "stl_pieces"])
def test_what_is_no_path_is_refused(name):
    with pytest.raises(jigsaw.JigsawError, match="3 is not a path"):
        read_options({name: 3})


def test_seconds_are_read_as_other_numbers_are():
    made = jigsaw.make(grid="2x2", seed=1)
    assert [jigsaw.solve(made, seconds=typed).seconds for typed in ("20", "20 s", "20,5", 20.5)] == [20, 20, 20.5, 20.5]
    with pytest.raises(jigsaw.JigsawError, match="could mean 1000 or"):
        jigsaw.solve(made, seconds="1,000")
    for typed in ("0", "5 min", "1e7"):
        with pytest.raises(jigsaw.JigsawError, match="is not a time"):
            jigsaw.solve(made, seconds=typed)
