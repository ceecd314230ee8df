"""The named meshes in an STL, GLB, OBJ or 3MF file. Nothing that the file links to is opened.

Only GLB goes through trimesh. Its other readers take ten times the memory, and it loses copies of 3MF components.
"""

import numpy as np

from jigsaw.errors import JigsawError
from jigsaw.inputs.files import one_line
from jigsaw.inputs.meshes.glb import read_glb
from jigsaw.inputs.meshes.mesh import MOST_TRIANGLES, Mesh
from jigsaw.inputs.meshes.obj import read_obj
from jigsaw.inputs.meshes.stl import read_stl
from jigsaw.inputs.meshes.threemf import read_threemf

__all__ = ["MOST_TRIANGLES", "Mesh", "read_meshes"]

_READERS = {"stl": read_stl, "glb": read_glb, "obj": read_obj, "3mf": read_threemf}


def read_meshes(data: bytes, kind: str, name: str) -> list[Mesh]:
    """One mesh for each object or node, however many primitives or materials it has."""
    try:
        with np.errstate(all="ignore"):
            meshes = [mesh for mesh in _READERS[kind](data) if len(mesh.faces)]
    except JigsawError as error:
        raise JigsawError(f"{name} {error}") from None
    except MemoryError:
        raise
    except Exception as error:  # zipfile, expat and trimesh raise many kinds on a damaged file
        raise JigsawError(f"{name} is a damaged {kind.upper()} file, or cut short ({one_line(error)})") from error
    if not meshes:
        raise JigsawError(f"{name} holds no triangles: it is not a whole {kind.upper()} file")
    return meshes
