"""Binary glTF: meters, y up, one named node a piece with its pivot at its center, and the picture embedded once."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from jigsaw.errors import JigsawError
from jigsaw.formats.glb_file import LARGEST_FILE, Batch, GlbFile, Indices, text_a_piece
from jigsaw.formats.job import Job, Writer
from jigsaw.formats.poses import Poses, Scene, arranged
from jigsaw.geometry.ragged import Floats
from jigsaw.puzzle import ROLES, Puzzle
from jigsaw.solid.build import SolidSpec
from jigsaw.solid.shade import shade
from jigsaw.verify.classify import KINDS, classify

_METERS = 0.001


def prepare(job: Job, target: Path) -> Writer:
    return arranged(job, _Parts(job, target))


def _encode(spec: SolidSpec, poses: Poses | None, pieces: Puzzle) -> Batch:
    solids = spec(pieces)
    surfaces = shade(solids, pieces.size, _METERS)
    front, body = surfaces.front, surfaces.body
    counts = np.empty(len(front.stencils), dtype=np.int64)
    counts[front.stencil_of] = np.diff(surfaces.vertex_offsets)
    kinds = list(map(Indices.of, front.stencils, body.stencils, counts.tolist()))
    indices = [kinds[kind] for kind in front.stencil_of.tolist()]
    low, high = (np.float32(_METERS) * bound for bound in solids.outlines.bounds())
    half = repr(float(np.float32(spec.thickness / 2 * _METERS)))
    bounds = [
        f'"min":[{x0:.9g},-{half},{z0:.9g}],"max":[{x1:.9g},{half},{z1:.9g}]'
        for x0, z0, x1, z1 in np.hstack([low, high]).tolist()
    ]
    nodes = _nodes(pieces, solids.centers, spec.thickness, poses)
    return Batch(
        surfaces.attributes.astype("<f4", copy=False), surfaces.vertex_offsets.tolist(), indices, bounds, nodes
    )


def _nodes(pieces: Puzzle, centers: Floats, thickness: float, poses: Poses | None) -> list[str]:
    def vectors(places: Floats) -> list[str]:
        y = f"{thickness / 2 * _METERS:.7g}"
        return [f"[{x:.8f},{y},{z:.8f}]" for x, z in ((places - np.array(pieces.size) / 2) * _METERS).tolist()]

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
    columns = (pieces.names(), transforms, ids, classify(pieces).tolist(), pieces.role.tolist(), labels, solved)
    return [
        f'"name":"{name}","translation":{transform},"extras":{{"id":{number},"kind":"{KINDS[kind]}",'
        f'"role":"{ROLES[role]}"{label},"neighbors":[{",".join(neighbors[start:stop])}],"solved":{place}}}'
        for name, transform, number, kind, role, label, place, start, stop in zip(
            *columns, offsets, offsets[1:], strict=False
        )
    ]


class _Parts(Scene):
    """One file, or numbered files of `part_size` pieces."""

    pieces_at_once = 512

    def __init__(self, job: Job, target: Path) -> None:
        self._job, self._target, self._mold = job, target, job.solid_spec(for_printing=False)
        count = job.info.piece_count
        self._part_size = job.output.part_size or LARGEST_FILE
        # A ribbon's pieces share their indices. Other cuts' have their own, and half as many sides again.
        back, ring = (99, 33) if job.info.options.get("cut", "ribbon") == "ribbon" else (180, 66)
        each = text_a_piece(count) + (4 * self._mold.points + 4) * (back + ring * self._mold.bevel_segments)
        if min(count, self._part_size) * each > LARGEST_FILE:
            most = int(float(f"{0.7 * LARGEST_FILE / each:.0e}"))
            raise JigsawError(
                f"a GLB file holds 4 GiB, and this would be about {min(count, self._part_size) * each / 2**30:.1f}: "
                f"use --part-size {most} to write numbered parts",
                "part_size",
            )
        self._started = 0
        self._part = self._open(count * each)

    def _open(self, expected_bytes: int = 0) -> GlbFile:
        left = max(self._job.info.piece_count - self._started * self._part_size, 0)
        self._started += 1
        return GlbFile(self._job, self._name(self._started), min(left, self._part_size), expected_bytes)

    def _name(self, part: int) -> Path:
        target = self._target
        return target.with_stem(f"{target.stem}-{part:03}") if self._job.output.part_size else target

    def encoder(self, examples: Callable[[], Puzzle]) -> Callable[[Puzzle], Any]:
        return partial(_encode, self._mold.trained(examples()), self.poses)

    def add(self, encoded: Batch) -> None:
        start = 0
        while start < len(encoded.nodes):
            if self._part.count == self._part_size:
                self._part.finish()
                self._part = self._open()
            stop = min(len(encoded.nodes), start + self._part_size - self._part.count)
            self._part.add(encoded, slice(start, stop))
            start = stop

    def finish(self) -> None:
        self._part.finish()
        if self._job.output.part_size and (stale := self._name(self._started + 1)).exists():
            self._job.note(f"{stale.name!r} and any later parts are from an earlier run, not of this puzzle.")
