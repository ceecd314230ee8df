"""The objects of an OBJ file, whatever their materials. A file with none is parted by its groups."""

import re
from array import array
from collections.abc import Iterator

import numpy as np

from edgecheck.text import read_text
from jigsaw.inputs.files import one_line
from jigsaw.inputs.meshes.mesh import Mesh, blocks_of_lines, require_within_limits


def read_obj(data: bytes) -> Iterator[Mesh]:
    text = read_text(data).content.replace("\\\n", " ")
    marker = "o" if re.search(r"^[ \t]*o[ \t]", text, re.M) else "g"
    statement = re.compile(rf"^[ \t]*([vf{marker}])[ \t]+([^\n#]*)", re.M)
    coordinates, triangles, starts = array("d"), array("i"), [("", 0)]
    for block in blocks_of_lines(text):
        for word, rest in statement.findall(block):
            if word == "v":
                x, y, z, *_ = rest.split()
                coordinates.extend((float(x), float(y), float(z)))
            elif word == "f":
                # Numbers count from 1, or back from the latest vertex.
                numbers = [int(corner.partition("/")[0]) for corner in rest.split()]
                corners = [number - 1 if number >= 0 else len(coordinates) // 3 + number for number in numbers]
                for at in range(2, len(corners)):
                    triangles.extend((corners[0], corners[at - 1], corners[at]))
            else:
                starts.append((one_line(rest), len(triangles) // 3))
        require_within_limits(len(triangles) // 3, len(coordinates) // 3, len(starts))
    whole = Mesh("", np.asarray(coordinates).reshape(-1, 3), np.asarray(triangles).reshape(-1, 3))
    for (name, start), (_, stop) in zip(starts, [*starts[1:], ("", len(whole.faces))], strict=True):
        used, faces = np.unique(whole.faces[start:stop], return_inverse=True)
        yield Mesh.welded(name, whole.vertices[used], faces.reshape(-1, 3))
