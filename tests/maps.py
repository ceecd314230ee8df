"""Made-up maps whose borders wiggle at every scale, as real ones do."""

import numpy as np
import shapely


def wiggly_map(seed, countries=18, size=(360, 250), roughness=1.0):
    """The countries of one continent, with a lake and an island."""
    luck = np.random.default_rng(seed)
    turns = np.linspace(0, 2 * np.pi, 40, endpoint=False)
    radius = 0.4 + 0.035 * sum(np.sin(n * turns + luck.uniform(0, 7)) for n in (2, 3, 5))
    coast = shapely.Polygon((0.5 + radius[:, None] * np.stack([np.cos(turns), np.sin(turns)], axis=1)) * size)
    capitals = luck.uniform(0, 1, (20 * countries, 2)) * size
    capitals = capitals[shapely.contains_xy(coast, *capitals.T)][:countries]
    borders = shapely.voronoi_polygons(shapely.multipoints(capitals), extend_to=coast, only_edges=True)
    lake, island = shapely.Point(capitals[0]).buffer(9), shapely.Point(0.02 * size[0], 0.04 * size[1]).buffer(13)
    lines = shapely.union_all([borders, coast.boundary, lake.boundary, island.boundary]).segmentize(0.7)
    faces = shapely.get_parts(shapely.polygonize(shapely.get_parts(lines)))
    land = coast.union(island).difference(lake)
    faces = faces[shapely.contains(land, shapely.point_on_surface(faces))]
    waves = [
        (wavelength, luck.normal(size=2), luck.uniform(0, 7)) for wavelength in np.geomspace(120, 2.5, 60).tolist()
    ]

    def warped(points):
        """Shears, one after another, never make two borders cross."""
        for wavelength, way, phase in waves:
            way = way / np.hypot(*way)
            height = roughness * 0.03 * wavelength * np.sin(2 * np.pi * (points @ way) / wavelength + phase)
            points = points + height[:, None] * [-way[1], way[0]]
        return points

    return list(shapely.transform(faces, warped))
