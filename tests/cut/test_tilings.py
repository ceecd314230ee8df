"""What each tiling is to look like, and the regions of a drawing as pieces."""

import judges
import maps
import numpy as np
import pytest
import shapely
from sweep import assert_proven

import jigsaw
from jigsaw.cut.joints.styles import STYLES
from jigsaw.cut.tilings import TILINGS


def bare(**options):
    """The polygons of a tiling, and how many neighbors each inner one has."""
    puzzle = jigsaw.tile(**options)
    inner = np.array(jigsaw.classify(puzzle)) == "interior"
    return puzzle.flatten().to_shapely(), np.diff(puzzle.neighbors()[1])[inner]


@pytest.mark.parametrize(("cut", "sides"), [("triangle", 3), ("ribbon", 4), ("cairo", 5), ("hex", 6)])
def test_most_inner_pieces_have_the_sides_of_their_tiling(cut, sides):
    _, neighbors = bare(cut=cut, pieces=150, size="300x200")
    assert np.mean(neighbors == sides) > 0.6


def test_blocks_are_one_to_five_cells():
    areas = shapely.area(bare(cut="blocks", pieces=60, size="240x160")[0])
    cells = areas / areas.min()
    assert np.abs(cells - cells.round()).max() < 0.05
    assert set(cells.round()) == {1, 2, 3, 4, 5}


def test_rings_are_concentric():
    puzzle = jigsaw.tile(cut="rings", outline="circle", pieces=80, size="200x200")
    radii = np.sort(np.hypot(*(puzzle.nodes - 100).T))
    assert 4 <= 1 + np.count_nonzero(np.diff(radii) > 3) <= 6, "all junctions lie on a few circles"


@pytest.mark.long
@pytest.mark.parametrize("cut", [cut for cut in TILINGS if cut != "grown"])
def test_every_style_works_on_every_tiling_for_a_laser(cut):
    for style in STYLES:
        report = jigsaw.make(cut=cut, style=style, pieces=12, preset="laser", fits="varied", seed=1).report
        assert report.sound and (style == "none" or report.loose_joints < 10), style


@pytest.mark.long
@pytest.mark.parametrize("pieces", [None, 30])
def test_a_maps_borders_stay_cuts(pieces, tmp_path):
    countries = maps.wiggly_map(2, countries=7, size=(220, 160))
    left, top, right, bottom = shapely.total_bounds(countries)
    countries = shapely.transform(countries, lambda points: points - [left, top])
    made = jigsaw.make(cut=list(countries), size=(right - left, bottom - top), pieces=pieces, preset="laser", seed=1)
    assert (len(made), made.report.islands) == (pieces or len(countries), 1)
    assert_proven(made, tmp_path)
    cuts = shapely.union_all(shapely.boundary(made.to_shapely())).buffer(1.2)
    borders = shapely.union_all(shapely.boundary(countries))
    assert borders.intersection(cuts).length > 0.88 * borders.length, "only the necks of tabs are lost"
    shares = shapely.area(shapely.intersection(made.to_shapely()[:, None], countries)).max(axis=1)
    assert (shares > 0.7 * shapely.area(made.to_shapely())).all()


@pytest.mark.long
@pytest.mark.parametrize("seed", [2, 4])
def test_the_nibs_of_a_jagged_coast_are_smoothed_and_cost_no_country(seed, tmp_path):
    countries = maps.wiggly_map(seed, countries=8, size=(200, 140), roughness=2)
    made = jigsaw.make(cut=countries, preset="laser", seed=1)
    assert len(made) == len(countries)
    assert_proven(made, tmp_path)


def test_a_map_is_read_from_a_file_and_its_sliver_is_merged(tmp_path):
    boxes = [(0, 0, 60, 80), (60.2, 0, 2, 80), (62.2, 0, 58, 40), (62.2, 39.9, 58, 40.1)]
    shapes = "".join(
        f'<rect x="{x}" y="{y}" width="{w}" height="{h}" fill="#{n}0{n}"/>' for n, (x, y, w, h) in enumerate(boxes)
    )
    (tmp_path / "map.svg").write_text(f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 120.2 80">{shapes}</svg>')
    made = jigsaw.make(cut=tmp_path / "map.svg", size="120x80", seed=1, outputs=tmp_path / "cut.svg")
    assert len(judges.svg_regions(tmp_path / "cut.svg")) == 3 and made.report.loose_joints == 0
    assert any(note.startswith("Merged 1 region") for note in made.report.notes)
