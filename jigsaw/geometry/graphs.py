"""Connected components."""

import numpy as np

from jigsaw.geometry.ragged import Ints


def components(count: int, links: Ints) -> Ints:
    """For each of `count` items, the least item that the (n, 2) links join it to."""
    label = np.arange(count)
    while True:
        a, b = label[links[:, 0]], label[links[:, 1]]
        if np.array_equal(a, b):
            return label
        np.minimum.at(label, np.maximum(a, b), np.minimum(a, b))
        while not np.array_equal(label, above := label[label]):
            label = above
