"""Each public stage takes what the one before it returns, and shapely polygons."""

import numpy as np
import pytest
import shapely

import jigsaw

L_SHAPE = [(0, 0), (6, 0), (6, 2), (2, 2), (2, 5), (0, 5)]
HOLE = [(0.5, 0.5), (1.5, 0.5), (1.5, 1.5), (0.5, 1.5)]


@pytest.mark.parametrize(
    ("shell", "holes"),
    [
        (L_SHAPE, []),
        (L_SHAPE[::-1], []),
        (L_SHAPE, [HOLE]),
        (L_SHAPE[::-1], [HOLE[::-1]]),
        (L_SHAPE[:2] + L_SHAPE[1:], []),
    ],
)
def test_triangles_count_through_a_polygons_own_points_however_it_is_wound(shell, holes):
    polygon = shapely.Polygon(shell, holes)
    triangles = jigsaw.triangulate(polygon)
    tiles = shapely.polygons(np.concatenate([shell, *holes])[triangles[0]])
    assert shapely.union_all(tiles).equals(polygon) and shapely.area(tiles).sum() == polygon.area
    (mesh,) = jigsaw.extrude(polygon, 3, triangles).meshes().to_trimesh(5)
    assert mesh.is_watertight and mesh.volume == pytest.approx(3 * polygon.area)


def test_the_stages_chain_from_a_puzzle_its_outlines_or_its_polygons():
    made = jigsaw.make(grid="3x2", seed=1)
    for shapes in (made, made.puzzle, made.puzzle.flatten(), made.to_shapely(), list(made.to_shapely())):
        triangles = jigsaw.triangulate(shapes)
        solids = jigsaw.bevel(jigsaw.extrude(shapes, 3, triangles), 0.4)
        assert sum(mesh.volume for mesh in solids.meshes().to_trimesh(40)) == pytest.approx(60 * 40 * 3, rel=0.01)
    assert repr(solids) == "<Solids of 6 pieces, 3 mm thick, with a bevel of 0.4 mm>"
    assert max(len(repr(result)) for result in (triangles, solids.meshes())) < 60


def test_extrude_keeps_the_triangles_that_it_is_given():
    outlines = jigsaw.make(grid="2x1", seed=1).puzzle.flatten()
    triangles = jigsaw.triangulate(outlines)
    rolled = type(triangles)([np.roll(corners, 1, axis=0) for corners in triangles], np.arange(2))
    assert np.array_equal(jigsaw.extrude(outlines, 3, rolled).top[1], rolled[1])


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda: jigsaw.triangulate("cut.svg"), "not str"),
        (lambda: jigsaw.triangulate(shapely.LineString(L_SHAPE)), "not LineString"),
        (lambda: jigsaw.triangulate([]), "no polygon"),
        (lambda: jigsaw.triangulate(shapely.Polygon([(0, 0), (1, 1), (1, 0), (0, 1)])), "not a simple polygon"),
        (
            lambda: jigsaw.extrude(shapely.Polygon(HOLE), 3, jigsaw.triangulate(shapely.Polygon(L_SHAPE))),
            "other outlines",
        ),
        (lambda: jigsaw.bevel(shapely.Polygon(HOLE), 0.3), "solids that extrude returns"),
    ],
)
def test_a_stage_names_what_it_cannot_take(call, said):
    with pytest.raises(jigsaw.JigsawError, match=said):
        call()
