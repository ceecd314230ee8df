"""Stateless randomness: a draw depends on its seed, key and channel, and on nothing drawn before it.

That lets any window of a board be built alone, and keeps a seed's puzzle independent of numpy's generators.
"""

import zlib

import numpy as np
from numpy.typing import ArrayLike, NDArray

from jigsaw.geometry.ragged import Floats

_MASK = (1 << 64) - 1
_GOLDEN = 0x9E3779B97F4A7C15


def mix(bits: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """The SplitMix64 finalizer."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


class Dice:
    """One stream of named draws for each key."""

    def __init__(self, seed: int, keys: ArrayLike, attempt: int = 0) -> None:
        salt = mix(mix(np.array([(seed + _GOLDEN) & _MASK], dtype=np.uint64)) + np.uint64(attempt))
        self._state = mix(np.atleast_1d(keys).astype(np.uint64) * np.uint64(_GOLDEN) + salt)

    def bits(self, channel: str) -> NDArray[np.int64]:
        """53 random bits."""
        bits = mix(self._state + np.uint64(zlib.crc32(channel.encode()) * _GOLDEN & _MASK))
        return (bits >> np.uint64(11)).view(np.int64)

    def uniform(self, channel: str) -> Floats:
        """In [0, 1)."""
        return self.bits(channel) * 2.0**-53

    def signed(self, channel: str) -> Floats:
        """In [-1, 1)."""
        return 2 * self.uniform(channel) - 1

    def sign(self, channel: str) -> Floats:
        """-1 or 1."""
        return np.where(self.uniform(channel) < 0.5, -1.0, 1.0)
