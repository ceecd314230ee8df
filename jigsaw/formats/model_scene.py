"""The pieces of a 3D model as GLB or OBJ: y up, each a named object in its place. They are plain, with no texture."""

from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import trimesh
from trimesh.visual import TextureVisuals
from trimesh.visual.material import PBRMaterial

from jigsaw.design.picture import BLANK
from jigsaw.formats.job import Job, Writer
from jigsaw.formats.workshop.parts import PartMaker
from jigsaw.puzzle import Puzzle
from jigsaw.solid.extrude import FINEST_PITCH

_METERS = 0.001


def prepare(job: Job, target: Path) -> Writer:
    return partial(_write, job, job.files.file(target, 1 << 20), target.suffix[1:].lower())


def _write(job: Job, file: BinaryIO, kind: str, puzzle: Puzzle) -> None:
    scene: Any = trimesh.Scene()
    middle = np.array([puzzle.size[0], -puzzle.size[1], 0]) / 2
    for part in PartMaker(job, puzzle, FINEST_PITCH, for_printing=False)(np.arange(len(puzzle))):
        vertices = (part.vertices - middle)[:, [0, 2, 1]] * [1, 1, -1] * (_METERS if kind == "glb" else 1)
        mesh = trimesh.Trimesh(vertices, part.faces, metadata={"name": part.name}, process=False)
        if kind == "glb":  # whose default material is metal
            material = PBRMaterial("clay", baseColorFactor=BLANK, metallicFactor=0)  # type: ignore[no-untyped-call]
            mesh.visual = TextureVisuals(material=material)  # type: ignore[no-untyped-call]
        scene.add_geometry(mesh, part.name, part.name)
    data = scene.export(file_type=kind, include_normals=False)
    file.write(data.encode() if isinstance(data, str) else data)
