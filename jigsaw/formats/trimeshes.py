"""Pieces as trimesh objects, for Python users."""

import numpy as np
import trimesh
from trimesh.visual import TextureVisuals
from trimesh.visual.material import PBRMaterial

from jigsaw.errors import JigsawError
from jigsaw.formats.job import Job, check_bevel
from jigsaw.formats.workshop.parts import PartMaker, count_triangles
from jigsaw.puzzle import Puzzle
from jigsaw.solid.extrude import FINEST_PITCH


def to_trimeshes(job: Job, puzzle: Puzzle, texture: bool = False) -> list[trimesh.Trimesh]:
    """A watertight mesh for each piece, in its place: mm, z up, from the board's bottom left corner.

    With `texture`, all share one material that holds the picture. It is projected straight down, so that no vertex
    is split and the meshes stay watertight: walls take the color of the edge above them.
    """
    check_bevel(job.output, job.design.cell)
    count_triangles(job)
    material = None
    if texture:
        if not job.design.picture:
            raise JigsawError("a texture needs a picture: give one to make or load", "texture")
        # glTF's defaults would make the pieces of metal.
        material = PBRMaterial(
            "picture", baseColorTexture=job.design.picture.image, metallicFactor=0, roughnessFactor=0.55
        )  # type: ignore[no-untyped-call]
    meshes = []
    for part in PartMaker(job, puzzle, FINEST_PITCH, for_printing=False)(np.arange(len(puzzle))):
        vertices = part.vertices + np.array([0, puzzle.size[1], 0])
        uv = (vertices[:, :2] / puzzle.size).clip(0, 1)
        visual = None if material is None else TextureVisuals(uv, material)  # type: ignore[no-untyped-call]
        meshes.append(trimesh.Trimesh(vertices, part.faces, visual=visual, metadata={"name": part.name}, process=False))
    return meshes
