import json
import re

import judges
import numpy as np
import pytest
import shapely
from formats.workshop import readers
from shapely import affinity

import jigsaw
from jigsaw import JigsawError
from jigsaw.cli import main


def closed_up(left, right, distance):
    """The right piece, moved so that the pair's far sides are this far apart."""
    return affinity.translate(right, left.bounds[0] + distance - right.bounds[2], left.bounds[1] - right.bounds[1])


@pytest.mark.parametrize("style", ["classic", "dovetail", "none"])
def test_each_printed_pair_has_the_gap_that_it_is_named_for(style):
    made = jigsaw.coupon("a.3mf", "a.stl", least=0.1, most="0.4mm", steps=4, style=style)
    assert made.gaps_mm == (0.1, 0.2, 0.3, 0.4) and not made.kerfs_mm
    meshes = readers.threemf_objects("a.3mf")
    for gap in made.gaps_mm:
        left, right = (readers.face_at(meshes[f"gap_{gap}_{side}"]) for side in "ab")
        assert left.distance(closed_up(left, right, 40 - gap)) == pytest.approx(gap, abs=0.006)
        assert readers.face_at(meshes[f"gap_{gap}_a"], 2.4).area > 5
    assert judges.admesh("a.stl")[::2] == (8, 0)


def test_each_cut_pair_is_grown_for_its_kerf_and_labeled(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["coupon", "-o", "a.svg", "-o", "a.dxf", "-o", "a.pdf", "--preset", "laser", "--json"])
    kerfs = json.loads(capsys.readouterr().out)["kerfs_mm"]
    pieces, numbers = readers.svg_pieces("a.svg"), readers.svg_layers("a.svg")["numbers"]
    assert kerfs == [0.05, 0.1, 0.15, 0.2, 0.25, 0.3] and readers.least_distance(pieces) > 2
    for kerf, pair in zip(kerfs, pieces.reshape(-1, 2), strict=True):
        left, right = sorted(shapely.buffer(pair, -kerf / 2), key=lambda piece: piece.bounds[0])
        assert (shapely.box(0, 0, 40, 20).area - left.area - right.area) == pytest.approx(0, abs=0.3)
        assert (left & closed_up(left, right, 40)).area < 0.1
        assert sum(left.contains(shapely.LineString(stroke)) for stroke in numbers) == len(str(kerf))
    assert len(readers.dxf_layers("a.dxf")["BORDER"]) == 12
    assert np.shape(readers.pdf_pages("a.pdf", 1)[0])[1] < 130


@pytest.mark.parametrize("wide", [{"most": 5}, {"least": 2}])
def test_a_range_that_would_unlock_is_refused_with_one_that_works(wide):
    with pytest.raises(JigsawError, match="unlock") as refusal:
        jigsaw.coupon("a.svg", **wide)
    assert jigsaw.coupon("a.svg", **wide | dict(re.findall(r"--(\w+) ([\d.]+)", str(refusal.value)))).files


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.glb", {}), ("a.svg", {"least": 0.3, "most": 0.1}), ("a.svg", {"steps": 1}), ("a.svg", {"grid": "3x3"})],
)
def test_bad_requests_are_refused(name, options):
    with pytest.raises(JigsawError):
        jigsaw.coupon(name, **options)
