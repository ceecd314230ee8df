"""Binary glTF: meters, y up, one named node a piece with its pivot at its center, and the picture embedded once."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from jigsaw.errors import JigsawError
from jigsaw.formats.companions import remove_leftovers
from jigsaw.formats.glb_file import LARGEST_FILE, GlbFile, text_a_piece
from jigsaw.formats.glb_vertices import METERS, CompactVertices, FloatVertices, Packed, VertexFormat
from jigsaw.formats.job import Job, Writer
from jigsaw.formats.mesh_writer import MeshWriter, Posed, prepare_scene
from jigsaw.geometry.ragged import Floats
from jigsaw.puzzle import ROLES
from jigsaw.solid.build import SolidSpec
from jigsaw.solid.extrude import Solids
from jigsaw.solid.shade import shade
from jigsaw.verify.classify import KINDS, classify

MOST_WITH_COLLIDERS = 50_000
"""Pieces. Finding convex parts takes far longer than making a mesh."""


def prepare(job: Job, target: Path) -> Writer:
    spec, design = job.solid_spec(for_printing=False), job.design
    if job.output.colliders and job.piece_count > MOST_WITH_COLLIDERS:
        raise JigsawError(f"--colliders takes at most {MOST_WITH_COLLIDERS:,} pieces: use fewer", "colliders")
    kind: VertexFormat = FloatVertices()
    if job.output.compact:
        kind = CompactVertices.of(design.cell, design.picture)
        spec = kind.coarser(spec, design.cell)
    return prepare_scene(job, _GlbWriter(job, target, kind, spec), spec)


def _encode(kind: VertexFormat, colliders: bool, batch: Posed) -> tuple[Packed, list[tuple[int, str]]]:
    """The meshes, and each piece's id with the members of its node's JSON but for its mesh and its scale."""
    more_extras = _colliders(batch.solids) if colliders else [""] * len(batch.pieces)
    meshes = kind.pack(batch.solids, shade(batch.solids, batch.pieces.size, METERS, kind.crease))
    return meshes, list(zip(batch.pieces.piece_id.tolist(), _nodes(batch, more_extras), strict=True))


def _colliders(solids: Solids) -> list[str]:
    """For each piece, a JSON member with the (x, z) corners of its convex parts, in meters from its pivot."""
    from jigsaw.solid.convex import convex_parts

    pieces = map(convex_parts, solids.outlines.to_shapely())
    listed = ([(METERS * corners).round(6).tolist() for corners in parts] for parts in pieces)
    return [',"colliders":' + json.dumps(parts, separators=(",", ":")) for parts in listed]


def _nodes(batch: Posed, more_extras: list[str]) -> list[str]:
    pieces, poses, centers, thickness = batch.pieces, batch.poses, batch.solids.centers, batch.solids.thickness

    def vectors(places: Floats) -> list[str]:
        y = f"{thickness / 2 * METERS:.7g}"
        return [f"[{x:.8f},{y},{z:.8f}]" for x, z in ((places - np.array(pieces.size) / 2) * METERS).tolist()]

    transforms = solved = vectors(centers)
    if poses:
        places, turns = poses.of(pieces)
        halves = np.stack([np.sin(turns / 2), np.cos(turns / 2)], axis=1).tolist()
        transforms = [
            f'{place},"rotation":[0,{sine:.7f},0,{cosine:.7f}]' if sine else place
            for place, (sine, cosine) in zip(vectors(places), halves, strict=True)
        ]
    flat, offsets = (array.tolist() for array in pieces.neighbors())
    neighbors, ids = list(map(str, flat)), pieces.piece_id.tolist()
    labels = [f',"label":{json.dumps(pieces.labels[number])}' if number in pieces.labels else "" for number in ids]
    columns = (
        pieces.names(),
        transforms,
        ids,
        classify(pieces).tolist(),
        pieces.role.tolist(),
        labels,
        solved,
        more_extras,
    )
    return [
        f'"name":"{name}","translation":{transform},"extras":{{"id":{number},"kind":"{KINDS[kind]}",'
        f'"role":"{ROLES[role]}"{label},"neighbors":[{",".join(neighbors[start:stop])}],"solved":{place}{more}}}'
        for name, transform, number, kind, role, label, place, more, start, stop in zip(
            *columns, offsets, offsets[1:], strict=False
        )
    ]


class _GlbWriter(MeshWriter[Posed]):
    """One file, or numbered files of `part_size` pieces."""

    pieces_at_once = 512

    def __init__(self, job: Job, target: Path, kind: VertexFormat, spec: SolidSpec) -> None:
        self._job, self._target, self._kind = job, target, kind
        count = job.piece_count
        self._part_size = job.output.part_size or LARGEST_FILE
        # Bytes for each point of a four-sided piece, and more for each ring of its bevel. A ribbon's pieces share
        # their indices. Other cuts' have their own, and half as many sides again.
        body, ring = (99, 33) if job.design.recipe.cut == "ribbon" else (180, 66)
        floats = (4 * spec.points + 4) * (body + ring * spec.bevel_segments)
        each = text_a_piece(count) + floats * kind.stride // FloatVertices.stride
        if min(count, self._part_size) * each > LARGEST_FILE:
            most = int(float(f"{0.7 * LARGEST_FILE / each:.0e}"))
            raise JigsawError(
                f"a GLB file holds 4 GiB, and this would be about {min(count, self._part_size) * each / 2**30:.1f}: "
                f"use --part-size {most} to write numbered parts",
                "part_size",
                most,
            )
        self._started = 0
        self._part = self._open(count * each)

    def _open(self, expected_bytes: int = 0) -> GlbFile:
        left = max(self._job.piece_count - self._started * self._part_size, 0)
        self._started += 1
        return GlbFile(self._job, self._name(self._started), self._kind, min(left, self._part_size), expected_bytes)

    def _name(self, part: int) -> Path:
        target = self._target
        return target.with_stem(f"{target.stem}-{part:03}") if self._job.output.part_size else target

    def encoder(self) -> Callable[[Posed], tuple[Packed, list[tuple[int, str]]]]:
        return partial(_encode, self._kind, self._job.output.colliders)

    def add(self, encoded: tuple[Packed, list[tuple[int, str]]]) -> None:
        meshes, nodes = encoded
        start = 0
        while start < len(nodes):
            if self._part.count == self._part_size:
                self._part.finish()
                self._part = self._open()
            stop = min(len(nodes), start + self._part_size - self._part.count)
            self._part.add(meshes, nodes, slice(start, stop))
            start = stop

    def finish(self) -> None:
        self._part.finish()
        remove_leftovers(self._job, self._target)
