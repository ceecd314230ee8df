"""GeoJSON and TopoJSON."""

import json
import re

import numpy as np
import pytest
import shapely

import jigsaw
from jigsaw.inputs.geojson import read_map


def box(west, south, east, north):
    return [[[west, south], [east, south], [east, north], [west, north], [west, south]]]


def geojson(key="name", **regions):
    features = [
        {
            "type": "Feature",
            "properties": {"code": f"X-{number}", "country": "Here", key: name.replace("_", " ")},
            "geometry": {"type": "MultiPolygon", "coordinates": polygons},
        }
        for number, (name, polygons) in enumerate(regions.items())
    ]
    return json.dumps({"type": "FeatureCollection", "features": features}).encode()


def bounds(data, size=(200, 200)):
    regions = jigsaw.read_regions(data, size)
    return dict(zip(regions.names, shapely.bounds(regions.drawn), strict=True)), regions


FOUR = {
    "South_West": [box(10, 59, 12, 60)],
    "Øst": [box(12, 59, 14, 60)],
    "Nord": [box(10, 60, 12, 61)],
    "Cape": [box(12, 60, 14, 61)],
}


@pytest.mark.parametrize("key", ["name", "NAME_1", "nom"])
def test_a_map_is_north_up_and_true_to_shape(key):
    found, regions = bounds(b"\xef\xbb\xbf" + geojson(key, **FOUR))
    assert found["Nord"][1] < found["South West"][1] and found["Nord"][0] < found["Cape"][0]
    assert regions.size[0] / regions.size[1] == pytest.approx(4 * np.cos(np.radians(59)) / 2, rel=0.015)
    assert len(regions.polygons) == 4 and not regions.notes


@pytest.mark.parametrize("middle", [[box(179, 0, 180, 2), box(-180, 0, -179, 2)], [box(179, 0, -179, 2)]])
def test_a_region_may_cross_the_antimeridian(middle):
    found, regions = bounds(geojson(west=[box(177, 0, 179, 2)], middle=middle, east=[box(-179, 0, -177, 2)]))
    assert len(regions.polygons) == 3 and regions.size == pytest.approx((200, 66.7), rel=0.01)
    assert found["west"][0] < found["middle"][0] < found["east"][0]


@pytest.mark.parametrize("latitudes", [[-70], [-89.999, -70]], ids=["a coast", "a ring at the pole comes first"])
def test_the_whole_world_keeps_its_areas(latitudes):
    cap = [[[longitude, latitude] for longitude in range(-180, 181, 60)] for latitude in latitudes]
    world = read_map(geojson(a=[box(-120, 0, -60, 30)], b=[box(90, 30, 150, 90)], pole=[cap]), "world")
    true = np.array([60 * 0.5, 60 * 0.5, 360 * (1 - np.sin(np.radians(70)))]) * np.pi / 180
    np.testing.assert_allclose(shapely.area(world.areas), true, rtol=0.002)


def test_meters_are_not_projected():
    found, regions = bounds(geojson(low=[box(4e5, 1e5, 6e5, 2e5)], high=[box(4e5, 2e5, 6e5, 2.5e5)]))
    assert regions.size == pytest.approx((200, 150)) and found["high"][3] == pytest.approx(50)


def test_topojson_gives_what_geojson_gives():
    topology = {
        "type": "Topology",
        "transform": {"scale": [0.5, 0.25], "translate": [10, 59]},
        "arcs": [[[4, 0], [0, 4]], [[4, 4], [-4, 0], [0, -4], [4, 0]], [[4, 0], [4, 0], [0, 4], [-4, 0]]],
        "objects": {
            "nation": {"type": "Polygon", "arcs": [[1, 2]]},
            "parts": {
                "type": "GeometryCollection",
                "geometries": [
                    {"type": "Polygon", "arcs": [[0, 1]], "properties": {"name": "a"}},
                    {"type": "MultiPolygon", "arcs": [[[2, -1]]], "properties": {"name": "b"}},
                    {"type": None},
                ],
            },
        },
    }
    found, expected = bounds(json.dumps(topology).encode())[0], bounds(geojson(a=FOUR["South_West"], b=FOUR["Øst"]))[0]
    np.testing.assert_allclose([found["a"], found["b"]], [expected["a"], expected["b"]], atol=0.01)


def test_far_flung_islands_do_not_shrink_the_board():
    land = {"a": [box(0, 0, 4, 2)], "b": [box(0, 2, 2, 4)]}
    far = land | {"a": [*land["a"], box(20, 1, 20.3, 1.3)], "isle": [box(9, 9, 9.5, 9.5)]}
    (plain, _), (found, regions) = bounds(geojson(**land)), bounds(geojson(**far))
    np.testing.assert_allclose(found["a"], plain["a"], atol=1)
    assert len(regions.polygons) == 3 and found["isle"][0] > found["b"][2]
    assert "moved isle in, beside the rest" in regions.notes and "left out 1 far-flung island" in regions.notes


def test_names_reach_the_report_the_meshes_and_the_pieces_and_are_saved():
    made = jigsaw.make(cut=geojson(**FOUR), size="120x120", engrave_names=True, strokes="single", seed=1)
    loaded = jigsaw.load(made.to_bytes("json"), name="map.json")
    names = ["Nord", "Cape", "South West", "Øst"]
    by_place = sorted(loaded.pieces, key=lambda piece: (piece.center[1] > 60, piece.center[0]))
    assert [piece.label for piece in by_place] == names
    assert {each["piece"]: each["name"] for each in made.report.regions} == {each.id: each.label for each in by_place}
    assert loaded.report.regions == made.report.regions
    assert re.search(rb"\no piece_\d_South_West\n", loaded.to_files("obj")["puzzle.obj"])
    assert b'"label":"South West"' in loaded.to_bytes("glb")
    for words in loaded.puzzle.inscriptions:
        (piece,) = (each for each in by_place if each.label == words.text.replace("\n", " "))
        assert shapely.contains_xy(piece.polygon, words.strokes.cubics[:, 0]).all()
    again = jigsaw.make(loaded, pieces=8, seed=2)
    assert len(again.report.regions) == len(again) > 4 and len(again.report.inscriptions) == 4


def test_the_size_that_is_advised_keeps_every_region():
    strips = {
        "a": [box(0, 0, 1, 3)],
        "thin": [box(1, 0, 1.15, 3)],
        "b": [box(1.15, 0, 1.6, 3)],
        "c": [box(1.6, 0, 4, 3)],
    }
    small = jigsaw.make(cut=geojson(**strips), size="120x90", min_wall=2, seed=1)
    size = re.search(r"1 region got no piece: thin\. At --size (\w+)", " ".join(small.report.notes))[1]
    large = jigsaw.make(cut=geojson(**strips), size=size, min_wall=2, seed=1)
    assert {each["name"] for each in large.report.regions} == set(strips) and int(size.split("x")[0]) < 260


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (geojson(**FOUR)[:-9], "not whole GeoJSON"),
        (b'{"type": "Point", "coordinates": [1, 2]}', "has no polygons"),
        (geojson(**FOUR).replace(b"MultiPolygon", b"multipolygon", 1), "no type 'multipolygon'"),
        (b'{"type": "Topology", "arcs": []}', "lacks 'objects'"),
        (geojson(a=[box(0, 0, float("nan"), 1)]), "no number"),
        (geojson(a=[box(0, 0, 1, 1)]), "1 region"),
    ],
    ids=range(6),
)
def test_a_bad_map_is_refused_with_the_cause(data, words):
    with pytest.raises(jigsaw.JigsawError, match=words):
        jigsaw.read_regions(data)


def test_a_narrow_strait_stays_open_and_a_loose_border_is_closed():
    north, south = {"a": [box(0, 0, 2, 2)], "b": [box(2.002, 0, 4, 2)]}, {"c": [box(3.9, -2, 6, -0.005)]}
    found, regions = bounds(geojson(**north, **south))
    assert len(regions.islands) == 1
    island = regions.polygons[regions.islands[0]]
    assert island.bounds == pytest.approx(found["c"], abs=0.01)
    assert min(island.distance(each) for each in regions.polygons if each is not island) > 2.9


@pytest.mark.parametrize("seed", [1, 2])
def test_an_isthmus_too_narrow_for_a_tab_costs_no_continent_its_pieces(seed):
    land = [
        shapely.box(x + left, y, x + left + 30, y + 30) for left in (0, 110) for x in (0, 30, 60) for y in (0, 30, 60)
    ]
    land[7] |= shapely.box(90, 43, 100, 47)
    land[10] |= shapely.box(100, 43, 110, 47)
    made = jigsaw.make(cut=land, preset="laser", seed=seed)
    assert made.report.sound and len(made) == 17


def test_a_map_keeps_its_names_through_an_added_inscription_and_another_seed():
    made = jigsaw.make(cut=geojson(**FOUR), size="160x160", engrave_names=True, strokes="single", seed=1)
    again = jigsaw.make(jigsaw.edit(made, "inscribe 2027@40,15,5"), seed=2)
    words = sorted(each["text"].replace("\n", " ") for each in again.report.inscriptions)
    assert words == ["2027", "Cape", "Nord", "South West", "Øst"]
