"""From outlines to closed meshes: triangulate, extrude, bevel and shade."""
