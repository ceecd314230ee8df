"""The one protocol of the mesh formats, and the two ways to feed it: all at once, or as a stream."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

import numpy as np

from jigsaw.arrange.poses import Poses, exploded, scattered
from jigsaw.formats.job import Job, Stream, Writer
from jigsaw.geometry.chance import Dice
from jigsaw.puzzle import Puzzle
from jigsaw.solid.build import SolidSpec
from jigsaw.solid.extrude import Solids

Batch = TypeVar("Batch")

_CLEARANCE = 0.08  # of a cell, between pieces that are spread or scattered
_EXAMPLES = 256  # pieces from which triangulation templates are learned


class MeshWriter(ABC, Generic[Batch]):
    """Takes meshes a batch at a time, in order. Its bytes must not depend on where the batches are divided.

    A batch is `Posed` pieces in a format for the screen, and a `Part` in a format for printing.
    """

    pieces_at_once: int = 256

    @abstractmethod
    def encoder(self) -> Callable[[Batch], Any]:
        """The heavy part, which can be pickled to run in another process."""

    @abstractmethod
    def add(self, encoded: Any) -> None: ...

    @abstractmethod
    def finish(self) -> None: ...

    def write(self, batches: Iterable[Batch]) -> None:
        for encoded in map(self.encoder(), batches):
            self.add(encoded)
        self.finish()


class MeshStream(Stream, Generic[Batch]):
    """Feeds a mesh writer from a board that is never held whole. `build` makes a batch of some pieces."""

    def __init__(self, writer: MeshWriter[Batch], spec: SolidSpec, build: Callable[[SolidSpec, Puzzle], Batch]) -> None:
        self._writer, self._spec, self._build = writer, spec, build
        self.pieces_at_once = writer.pieces_at_once

    def encoder(self, examples: Callable[[], Puzzle]) -> Callable[[Puzzle], Any]:
        return partial(_built_and_encoded, partial(self._build, self._spec.trained(examples())), self._writer.encoder())

    def add(self, encoded: Any) -> None:
        self._writer.add(encoded)

    def finish(self) -> None:
        self._writer.finish()


def _built_and_encoded(build: Callable[[Puzzle], Batch], encode: Callable[[Batch], Any], pieces: Puzzle) -> Any:
    return encode(build(pieces))


@dataclass(frozen=True, eq=False)
class Posed:
    """Some pieces of a scene. With no poses, they are in their solved places."""

    pieces: Puzzle
    solids: Solids
    poses: Poses | None

    @staticmethod
    def of(spec: SolidSpec, pieces: Puzzle, poses: Poses | None = None) -> Posed:
        return Posed(pieces, spec(pieces), poses)


def prepare_scene(job: Job, writer: MeshWriter[Posed], spec: SolidSpec) -> Writer:
    """An assembled scene streams. Any other needs the whole board first, so that no two pieces overlap."""
    output = job.output
    if job.design.recipe.inscribe or job.design.recipe.engrave_names:
        job.note("GLB and OBJ leave out inscriptions: sprites show them, and STL and 3MF have them cut in.")
    if output.layout in (None, "assembled") and not output.scatter:
        return MeshStream(writer, spec, Posed.of)
    if output.layout in ("sheets", "panels") and not output.scatter:
        job.note("GLB and OBJ have no sheets, so their pieces are spread apart instead.")

    def write(puzzle: Puzzle) -> None:
        seed, everyone = job.design.recipe.seed or 0, np.arange(len(puzzle))
        dice = Dice(seed, puzzle.piece_id)
        poses = (scattered if output.scatter else exploded)(puzzle, _CLEARANCE * job.design.cell, dice)
        trained = spec.trained(puzzle.select(everyone[:_EXAMPLES]))
        batches = np.split(everyone, everyone[writer.pieces_at_once :: writer.pieces_at_once])
        writer.write(Posed.of(trained, puzzle.select(some), poses) for some in batches)

    return write
