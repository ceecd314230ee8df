"""Find a handsome, sound shape for a class of sides, by drawing a few and keeping the best."""

import math

import numpy as np

from jigsaw.cut.joints.connector import Connector
from jigsaw.cut.joints.spec import JointSpec
from jigsaw.cut.joints.tabs import Sides, draw_tabs
from jigsaw.geometry.chance import Dice
from jigsaw.geometry.curves import Chains
from jigsaw.geometry.ragged import Bools, Floats, Ints
from jigsaw.verify.bends import MOST_UNCUT
from jigsaw.verify.clearance import own_walls, sampled
from jigsaw.verify.locks import holds

SIZES = (1.0, 0.9, 0.8, 0.66)
"""The tabs of each *grade*, as shares of the usual size."""

LENGTH_STEP = 1.04
"""Between the lengths of two classes. A shape is stretched by up to half of that step to fit its side."""

SLANT_STEP = 0.5
"""In radians, between the slants of two classes. A shape's end handles are turned by up to half of that."""

_ROUND_LIP = 0.04
"""In cells: a shape is handsome if its shoulders bend no more tightly."""

_TRIES, _DRAWS_A_TRY = 5, 4
"""Each try is the best-looking of a few draws. A slot takes its first try that will do, or else the best."""

_BATCH = 48
"""Tries that take about as long to make as it takes to begin, so no fewer are made at a time."""

_BEND_PER_KERF = 0.6
"""A little over the cutter's radius, since a bend is only sampled."""

_LOOSE = 0.5
"""The soundness of a shape that has its walls and no lock."""

FINENESS = 3
"""Times the usual number of samples, where a shape is worth a closer look."""


def handsome_shapes(connector: Connector, spec: JointSpec, classes: Sides, codes: Ints) -> tuple[Floats, Floats, Bools]:
    """Return a shape from (0, 0) to (1, 0) for each class, its `own_walls`, and whether it is sure to lock.

    The draws depend only on each one's code.
    """
    best: Floats
    merit, locks = np.full(len(codes), -np.inf), np.zeros(len(codes), dtype=bool)
    walls = np.zeros(len(codes), dtype=np.float32)
    wanting, tried = np.arange(len(codes)), 0
    # Few shapes have lips that a wide cutter can follow.
    most, draws = (_TRIES, _DRAWS_A_TRY * (6 if spec.rules.kerf > MOST_UNCUT else 1)) if spec.variation else (1, 1)
    while len(wanting) and tried < most:
        count = min(max(_BATCH // len(wanting), tried, 1), most - tried)
        numbers = np.arange(tried * draws, (tried + count) * draws)
        sides = classes.take(wanting.repeat(len(numbers)))
        shapes = draw_tabs(connector, spec, sides, Dice(spec.seed, (codes[wanting, None] + (numbers << 56)).ravel()))
        shapes /= sides.span[:, None, None, None]
        looks = _looks(shapes, sides, spec)
        tries = _best_of_each(looks, draws)
        # A try can do no better than it looks, so only one that looks better than the best so far is measured.
        hopeful = np.flatnonzero(looks[tries] > merit[wanting].repeat(count))
        soundness, own, holding = np.full(len(tries), -np.inf), np.zeros(len(tries)), np.zeros(len(tries), dtype=bool)
        if len(hopeful):
            measured = _soundness(shapes[tries[hopeful]], sides.span[tries[hopeful]], connector, spec)
            soundness[hopeful], own[hopeful], holding[hopeful] = measured
        merits = np.where(soundness < 1, soundness - 1, looks[tries])
        chosen = _best_of_each(merits, count)
        is_better = merits[chosen] > merit[wanting]
        if not tried:
            best = shapes[tries[chosen]]
        rows, chosen = wanting[is_better], chosen[is_better]
        best[rows], merit[rows], locks[rows] = shapes[tries[chosen]], merits[chosen], holding[chosen]
        walls[rows] = own[chosen]
        wanting, tried = wanting[merit[wanting] < 1], tried + count
    return best, walls, locks


def _best_of_each(merits: Floats, count: int) -> Ints:
    """Return the place of the first best merit in each run of `count`."""
    return np.asarray(merits.reshape(-1, count).argmax(axis=1) + np.arange(0, len(merits), count))


def _looks(shapes: Floats, sides: Sides, spec: JointSpec) -> Floats:
    """Return 1 for a handsome shape, and less the tighter its lips are, or any bend that the cutter cannot follow."""
    kerf = spec.rules.kerf
    x, y, _ = sampled(shapes, FINENESS if kerf > MOST_UNCUT else 1)
    steps = np.diff(x + 1j * y, axis=0)
    turns, steps = np.abs(np.angle(steps[1:] * steps[:-1].conj())), np.abs(steps)
    radii = sides.span / math.sqrt(LENGTH_STEP) * (steps[1:] + steps[:-1]) / 2 / np.maximum(turns, 1e-6)
    shoulder = len(steps) // shapes.shape[1]
    lips = np.minimum(radii[:shoulder].min(axis=0), radii[-shoulder:].min(axis=0))
    looks = np.minimum(lips / (_ROUND_LIP * np.minimum(spec.cell, sides.cell / SIZES[2])), 1)
    return np.asarray(np.minimum(looks, radii.min(axis=0) / (_BEND_PER_KERF * kerf)) if kerf > MOST_UNCUT else looks)


def _soundness(shapes: Floats, spans: Floats, connector: Connector, spec: JointSpec) -> tuple[Floats, Floats, Bools]:
    """Return 1 or more for a shape that has its walls and its lock, its `own_walls`, and whether it locks.

    All hold for the shortest side of its class.
    """
    rules, shortest = spec.rules, (spans / math.sqrt(LENGTH_STEP)).astype(np.float32)
    own = own_walls(shapes, SLANT_STEP / 2, rules.width / shortest)
    wall, locks = own * shortest / rules.width, np.zeros(len(shapes), dtype=bool)
    if not (connector.locks and len(walled := np.flatnonzero(wall >= 1))):
        return wall, own, locks
    x, y, error = sampled(shapes[walled], 1, SLANT_STEP / 2)
    # An undercut runs between two steep places, which the play in the handles moves but little.
    play = np.where(np.diff(x, axis=0) < 0, error[1:], 0).max(axis=0) - error[len(error) // 2]
    scale = shortest[walled] / (rules.gap + 2 * shortest[walled] * play.clip(min=0))
    locks[walled] = holds(as_chains(x * scale, y * scale), np.arange(len(walled)), 1.0)
    return np.where(locks | (wall < 1), wall, _LOOSE), own, locks


def as_chains(x: Floats, y: Floats) -> Chains:
    """Return samples that are shaped (points, shapes) as a chain for each shape."""
    return Chains(np.stack([x.T.ravel(), y.T.ravel()], axis=1), np.arange(x.shape[1] + 1) * len(x))
