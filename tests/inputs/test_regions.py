import io

import ezdxf
import numpy as np
import pytest
import shapely
import shapely.affinity
import shapely.ops

from jigsaw.errors import JigsawError
from jigsaw.inputs.regions import read_regions

SIZE = (300, 200)


def coastal_map(seed, count=12):
    """Voronoi countries in an ellipse, with all borders bent by waves of many lengths, as a coastline is."""
    random = np.random.RandomState(seed)
    land = shapely.affinity.scale(shapely.Point(150, 100).buffer(95), 1.5, 1)
    sites = np.stack(np.meshgrid(np.linspace(55, 245, count // 3), [50, 100, 150]), axis=-1).reshape(-1, 2)
    cells = shapely.voronoi_polygons(shapely.multipoints(sites + random.uniform(-16, 16, sites.shape)), extend_to=land)
    edges = shapely.union_all([land.boundary, *(cell.boundary & land.buffer(0.01) for cell in cells.geoms)])
    lines = shapely.segmentize(
        shapely.line_merge(shapely.union_all(shapely.boundary(shapely.get_parts(shapely.polygonize(edges.geoms))))), 0.5
    )
    for wavelength in np.repeat([60, 30, 14, 7, 3.5], 3):
        across, phase = np.exp(2j * np.pi * random.rand()), random.uniform(0, 7)
        way, along = np.array([across.real, across.imag]), np.array([-across.imag, across.real])
        lines = shapely.transform(
            lines,
            lambda p, w=wavelength, a=way, b=along, f=phase: p + b * w / 16 * np.sin(p @ a * 6.28 / w + f)[:, None],
        )
    faces = shapely.get_parts(shapely.polygonize(shapely.get_parts(shapely.union_all(lines))))
    faces = faces[shapely.area(faces) > 50]
    left, top, right, bottom = shapely.total_bounds(faces)
    return shapely.transform(faces, lambda p: (p - (left, top)) / (right - left, bottom - top) * SIZE)


def roughened(polygons, seed):
    """Each country as if traced by hand: off by up to half a millimeter, and a little too large or too small."""
    random = np.random.RandomState(seed)
    return [
        shapely.affinity.translate(polygon.buffer(random.uniform(-0.3, 0.3)), *random.uniform(-0.25, 0.25, 2))
        for polygon in polygons
    ]


def svg(geometries, style, before=""):
    def data(line):
        return "M" + " ".join(f"{x:.3f},{y:.3f}" for x, y in line.coords) + ("Z" if line.is_closed else "")

    paths = ("".join(map(data, shapely.get_parts(item.boundary if item.area else item))) for item in geometries)
    body = "".join(f'<path d="{path}"/>' for path in paths)
    return f'<svg viewBox="-20 -20 400 300">{before}<g fill-rule="evenodd" {style}>{body}</g></svg>'.encode()


def borders_with_misses(polygons, seed):
    """Each border once, with ends that stop short of their junction."""
    random = np.random.RandomState(seed)
    lines = shapely.get_parts(shapely.line_merge(shapely.union_all(shapely.boundary(polygons))))
    return [shapely.ops.substring(line, random.uniform(0, 0.5), line.length - random.uniform(0, 0.5)) for line in lines]


def dxf(lines):
    document, text = ezdxf.new(units=4), io.StringIO()
    for line in lines:
        document.modelspace().add_lwpolyline([(x, -y) for x, y in line.coords])
    document.write(text)
    return text.getvalue().encode()


WAYS = {
    "polygons": roughened,
    "fills": lambda land, seed: svg(
        roughened(land, seed), 'fill="tan"', '<rect x="-20" y="-20" width="400" height="300"/>'
    ),
    "outlines": lambda land, seed: svg(roughened(land, seed), 'fill="none" stroke="black"'),
    "lines": lambda land, seed: svg(borders_with_misses(land, seed), 'stroke="black"'),
    "dxf": lambda land, seed: dxf(borders_with_misses(land, seed)),
}


@pytest.mark.parametrize("way", WAYS)
def test_a_hand_drawn_map_gives_its_countries_back(way, seed=1):
    land = coastal_map(seed, 6)
    regions = read_regions(WAYS[way](land, seed), SIZE)
    found = np.array(regions.polygons)
    assert (len(found), regions.islands) == (len(land), ())
    assert shapely.is_valid(found).all() and shapely.coverage_is_valid(found)
    whole = shapely.coverage_union_all(found)
    assert (whole.geom_type, len(whole.interiors)) == ("Polygon", 0)
    assert regions.size == pytest.approx(SIZE, abs=1.5)
    for country in land:
        assert shapely.area(shapely.intersection(found, country)).max() > 0.96 * country.area
    assert not any(word in " ".join(regions.notes) for word in ("gaps", "line end")), "slips are mended in silence"


def test_a_clean_map_is_left_alone():
    land = coastal_map(2, 6)
    regions = read_regions(land)
    assert regions.notes == ()
    for country in land:
        assert shapely.area(shapely.symmetric_difference(regions.polygons, country)).min() < 0.001 * country.length


def test_slivers_merge_while_islands_lakes_and_enclaves_stay():
    west = shapely.box(0, 0, 100, 100) - shapely.Point(30, 30).buffer(12)
    parts = [west, shapely.box(100, 0, 103, 60), shapely.box(100, 0, 200, 100) - shapely.box(100, 0, 103, 60)]
    parts += [shapely.box(140, 40, 160, 60), shapely.box(0, 110, 20, 130), shapely.Point(50, 120).buffer(0.2)]
    regions = read_regions(parts, (400, 400), narrowest=8)
    assert regions.size == (400, 260)
    assert sorted(round(polygon.area / 4) for polygon in regions.polygons) == [400, 400, 9548, 9600]
    assert [regions.polygons[number].bounds for number in regions.islands] == [(0, 220, 40, 260)]
    assert [note.split()[:2] for note in regions.notes] == [["merged", "1"], ["left", "out"], ["kept", "1"]]


def test_lines_divide_a_filled_shape():
    land = '<path fill="green" d="M0,0H200V100H0Z M20,20v20h20v-20Z"/>'
    regions = read_regions(svg([shapely.LineString([(100, 0.4), (100, 103)])], 'stroke="red"', land), (200, 200))
    assert [round(polygon.area) for polygon in regions.polygons] == [9600, 10_000]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ([], "no regions"),
        (b"<svg/>", "no regions"),
        (shapely.box(0, 0, 9, 9), "1 region, and a puzzle needs two"),
        (shapely.LineString([(0, 0), (9, 0)]), "0 regions"),
        ([(0, 0), (1, 1)], "not tuple"),
        ("absent.svg", "no such file"),
    ],
)
def test_what_has_no_two_regions_is_refused(source, words):
    with pytest.raises(JigsawError, match=words):
        read_regions(source, SIZE)


def page_of(body):
    return f'<svg viewBox="0 0 200 100"><path d="M5 5H100V95H5Z" fill="tan"/>{body}</svg>'.encode()


@pytest.mark.parametrize(
    ("body", "width"),
    [
        ('<path d="M100 5H195V95H100Z" fill="red"/><path d="M360 30h35v35h-35Z"/>', 190),
        ('<path d="M100 5H195V95H100ZM30 -90h35v35h-35Z" fill="red"/>', 190),
        ('<path d="M100 5H900V95H100Z" fill="red"/>', 195),
        ('<path d="M100 5H900V95H100Z" fill="none" stroke="red"/>', 195),
    ],
    ids=["a shape", "part of a path", "a region that the page crops", "the same in lines"],
)
def test_what_lies_off_the_page_is_left_out(body, width):
    regions = read_regions(page_of(body), (width, 200))
    assert (len(regions.polygons), regions.size, regions.islands) == (2, pytest.approx((width, 90), abs=0.01), ())
    assert regions.notes == ("left out what lies off the page",)


def test_a_region_that_barely_overhangs_the_page_stays_whole():
    regions = read_regions(page_of('<path d="M100 5H201V95H100Z" fill="red"/>'), (196, 200))
    assert (regions.size, regions.notes) == (pytest.approx((196, 90), abs=0.01), ())
