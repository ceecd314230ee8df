"""The stages from outline to beveled solid, as buffers for WebGL."""

import json
from dataclasses import replace
from typing import Any

import numpy as np

from jigsaw.errors import JigsawError
from jigsaw.formats.job import Job, check_bevel
from jigsaw.geometry.ragged import Floats, Ints
from jigsaw.options import Output
from jigsaw.options.table import parsed
from jigsaw.options.values import choice, whole
from jigsaw.puzzle import Puzzle
from jigsaw.solid.model import ModelOnBoard
from jigsaw.solid.shade import shade
from jigsaw.studio.order import Order
from jigsaw.studio.tasks import pictures
from jigsaw.studio.tasks.shown import shown
from jigsaw.verify.classify import classify

STAGES = ("outline", "triangles", "extruded", "beveled")
MOST_SOLIDS = 2_100
"""Pieces shown at once, at the usual detail."""

_USUAL = Output()
_MOST_MODEL_TRIANGLES = 500_000
_LEAST_UPWARD = 0.01  # of a normal, for its triangle to be part of the top


def solid(order: Order, stage: str, piece: str) -> bytes:
    """`piece` is an id, "all", or empty for a typical one.

    The bytes are a uint32 length, that much JSON, and the arrays that the JSON lists, all of 4-byte items.
    A vertex is a position, a normal, a uv and its piece's center on the table, which is the plane y = 0.
    """
    stage = parsed("stage", choice(*STAGES), stage)
    design, output = shown(order), order.output
    puzzle, asked = design.puzzle, design.made.design
    check_bevel(output, asked.cell)
    spec = Job(asked, output, len(puzzle)).solid_spec(for_printing=False)
    chosen = _chosen(puzzle, piece, MOST_SOLIDS * _detail(_USUAL) // _detail(output))
    solids = (spec if stage == "beveled" else replace(spec, bevel=0.0))(puzzle.select(chosen))
    surfaces, flat = shade(solids, puzzle.size), stage in STAGES[:2]

    low, high = solids.outlines.bounds()
    low, high = (low + solids.centers).min(axis=0), (high + solids.centers).max(axis=0)
    centers = np.repeat(solids.centers - (low + high) / 2, np.diff(surfaces.vertex_offsets), axis=0)
    vertices = np.hstack([surfaces.attributes, centers], dtype=np.float32)
    vertices[:, 1] = 0 if flat else vertices[:, 1] + spec.thickness / 2
    front, body = (part.among_all(surfaces.vertex_offsets) for part in (surfaces.front, surfaces.body))
    rim, wires = _edges(front, once=True), _edges(front if flat else np.vstack([front, body]), once=False)
    indices = {"front": front, "body": body[: 0 if flat else None], "rim": rim, "wires": wires}
    if stage == "outline":
        indices |= {"front": front[:0], "wires": rim}
    height, model = 0 if flat else spec.thickness, asked.recipe.model
    if model and not flat:
        vertices, indices = _of_model(ModelOnBoard(model, asked.size), puzzle.select(chosen), (low + high) / 2)
        height = float(vertices[:, 1].max())
    arrays = {"vertices": vertices} | {name: index.astype(np.uint32) for name, index in indices.items()}
    header = {
        "arrays": {name: array.size for name, array in arrays.items()},
        "extent": [*(high - low).tolist(), height],
        "size": puzzle.size,
        "pieces": len(puzzle),
        "piece": None if piece == "all" else int(puzzle.piece_id[chosen[0]]),
        "ids": puzzle.piece_id.tolist(),
        "picture": pictures.address(order, design.kept),
        "points": len(solids.outlines.points),
        "triangles": len(indices["front"]) + len(indices["body"]),
        "bevel": spec.bevel,
    }
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 4)
    return b"".join([np.uint32(len(text)).tobytes(), text, *(array.tobytes() for array in arrays.values())])


def _of_model(model: ModelOnBoard, pieces: Puzzle, middle: Floats) -> tuple[Any, dict[str, Ints]]:
    """Return the vertices and the indices of pieces that are cut from a model. Each triangle has its own vertices."""
    outlines, rows = pieces.flatten().to_shapely(), list[Any]()
    for outline, block in zip(outlines, model.blocks(outlines), strict=True):
        mesh = model.piece(block, outline).to_mesh()
        center = np.reshape(outline.bounds, (2, 2)).mean(axis=0)
        corners = (mesh.vert_properties[:, [0, 2, 1]] * [1, 1, -1] - [center[0], 0, center[1]])[mesh.tri_verts]
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-12)
        rest = np.broadcast_to([0, 0, *(center - middle)], (3 * len(corners), 4))
        rows.append(np.hstack([corners.reshape(-1, 3), normals.repeat(3, axis=0), rest], dtype=np.float32))
        if sum(map(len, rows)) > 3 * _MOST_MODEL_TRIANGLES:
            raise JigsawError(f"up to {_MOST_MODEL_TRIANGLES:,} triangles are shown: download a GLB", "scope")
    vertices = np.vstack(rows)
    faces = np.arange(len(vertices)).reshape(-1, 3)
    is_top = vertices[::3, 4] > _LEAST_UPWARD
    return vertices, {
        "front": faces[is_top],
        "body": faces[~is_top],
        "rim": faces[:0],
        "wires": _edges(faces, once=False),
    }


def _detail(output: Output) -> int:
    """Vertices on one side of a piece."""
    return output.points * (4 + output.bevel_segments)


def _chosen(puzzle: Puzzle, piece: str, most: int) -> Ints:
    if piece == "all":
        if len(puzzle) > most:
            raise JigsawError(
                f"at this detail, up to {most:,} pieces are shown: look at one, or download a GLB", "scope"
            )
        return np.arange(len(puzzle))
    if piece:
        try:
            number = whole(0, int(puzzle.piece_id[-1]))(piece)
        except ValueError as error:
            raise JigsawError(str(error), "piece") from None
        if number not in puzzle.piece_id:
            raise JigsawError(f"there is no piece {number} since the puzzle was edited", "piece")
        return np.flatnonzero(puzzle.piece_id == number)
    kinds = classify(puzzle)
    innermost = np.flatnonzero(kinds == kinds.max())
    return innermost[[len(innermost) // 2]]


def _edges(faces: Ints, *, once: bool) -> Ints:
    """The sides of the triangles, or only those that belong to one triangle."""
    pairs = np.sort(faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), axis=1).astype(np.int64)
    codes, counts = np.unique(pairs[:, 0] << 32 | pairs[:, 1], return_counts=True)
    codes = codes[counts == 1] if once else codes
    return np.stack([codes >> 32, codes & 0xFFFFFFFF], axis=1)
