"""The search for close pairs of points."""

import numpy as np
import pytest
from scipy.spatial import KDTree

from jigsaw.geometry.nearby import close_pairs


@pytest.mark.parametrize(("count", "spread"), [(1, (1, 1)), (400, (14, 14)), (300, (0, 90)), (9000, (200, 60))])
def test_each_close_pair_comes_once(count, spread):
    points = np.random.default_rng(1).random((count, 2)) * spread - 5
    found = [tuple(sorted(pair)) for batch in close_pairs(points, 1.3) for pair in zip(*batch, strict=True)]
    assert sorted(found) == sorted(KDTree(points).query_pairs(1.3))
