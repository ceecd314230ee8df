"""Written files as outside programs see them. Nothing here comes from jigsaw."""

import io
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import ezdxf
import judges
import lib3mf
import numpy as np
import shapely
import trimesh
from PIL import Image


def svg_layers(path):
    """The points of each stroke, by layer."""
    groups = ElementTree.parse(path).iterfind("{*}g")
    return {group.get("id"): judges.svg_strokes(io.BytesIO(ElementTree.tostring(group))) for group in groups}


def svg_size(path):
    root = ElementTree.parse(path).getroot()
    assert root.get("viewBox") == f"0 0 {root.get('width')} {root.get('height')}".replace("mm", "")
    return np.array(root.get("viewBox").split()[2:], dtype=float)


def svg_pieces(path):
    """The polygons of a file of closed outlines."""
    layers = svg_layers(path)
    holes = [shapely.Polygon(points) for points in layers.get("voids", [])]
    assert all(np.array_equal(points[0], points[-1]) for points in layers["border"])
    return shapely.difference([shapely.Polygon(points) for points in layers["border"]], shapely.union_all(holes))


def dxf_layers(path):
    """The points of each stroke, by layer, y up. The audit must find nothing."""
    drawing = ezdxf.readfile(path)
    audit = drawing.audit()
    assert not audit.errors and not audit.fixes
    assert (drawing.dxfversion, drawing.header["$INSUNITS"]) == ("AC1015", 4)
    layers = {}
    for line in drawing.modelspace():
        assert line.dxftype() == "LWPOLYLINE" and line.dxf.layer in drawing.layers
        points = np.array(line.get_points("xy"))
        assert not (line.closed and np.array_equal(points[0], points[-1]))
        layers.setdefault(line.dxf.layer, []).append(np.vstack([points, points[:1]]) if line.closed else points)
    return layers


def pdf_pages(path, per_mm=10):
    """Each page as poppler draws it, once qpdf has found no fault."""
    assert subprocess.run([judges.program("qpdf"), "--check", path], capture_output=True).returncode == 0
    stem = f"{path}.drawn"
    drawn = subprocess.run([judges.program("pdftoppm"), "-r", str(25.4 * per_mm), path, stem], capture_output=True)
    assert (drawn.returncode, drawn.stderr) == (0, b"")
    return [np.array(Image.open(page)) for page in sorted(Path().glob(f"{stem}-*.ppm"))]


def svg_picture(path, per_mm=10):
    dpi = str(25.4 * per_mm)
    command = [judges.program("rsvg-convert"), "-d", dpi, "-p", dpi, "-b", "white", path]
    return np.array(Image.open(io.BytesIO(subprocess.run(command, capture_output=True, check=True).stdout)))[..., :3]


def ink(picture, per_mm=10):
    """Where it is not white, in mm."""
    return (np.argwhere(picture.min(axis=2) < 200)[:, ::-1] + 0.5) / per_mm


def threemf_objects(path):
    """Meshes by name, from lib3mf in strict mode. Each must be manifold, outward and in the positive octant."""
    model = lib3mf.get_wrapper().CreateModel()
    reader = model.QueryReader("3mf")
    reader.SetStrictModeActive(True)
    reader.ReadFromFile(str(path))
    assert reader.GetWarningCount() == 0 and model.GetUnit() == lib3mf.ModelUnit.MilliMeter
    meshes, found = {}, model.GetMeshObjects()
    while found.MoveNext():
        mesh = found.GetCurrentMeshObject()
        assert mesh.IsManifoldAndOriented()
        vertices, faces = (
            np.frombuffer(b"".join(map(bytes, rows)), kind).reshape(-1, 3)
            for rows, kind in ((mesh.GetVertices(), np.float32), (mesh.GetTriangleIndices(), np.uint32))
        )
        solid = meshes[mesh.GetName()] = trimesh.Trimesh(vertices, faces, process=False)
        assert solid.volume > 0 and vertices.min() >= 0
    assert model.GetBuildItems().Count() == len(meshes)
    return meshes


def face_at(mesh, z=0.0):
    """The polygon made of its level triangles at this height."""
    level = mesh.triangles[(np.abs(mesh.triangles[..., 2] - z) < 1e-4).all(axis=1)]
    return shapely.coverage_union_all(shapely.polygons(level[..., :2]))


def lines(strokes):
    return shapely.MultiLineString(list(strokes))


def within(one, other, distance):
    """Whether two sets of lines stay this near each other everywhere."""
    return all(
        shapely.dwithin(b, shapely.points(shapely.get_coordinates(shapely.segmentize(a, 1))), distance).all()
        for a, b in ((one, other), (other, one))
        if shapely.prepare(b) is None
    )


def least_distance(polygons):
    one, other = shapely.STRtree(polygons).query(polygons, predicate="dwithin", distance=10)
    return shapely.distance(polygons[one[one < other]], polygons[other[one < other]]).min(initial=np.inf)
