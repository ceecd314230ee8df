"""The numbers of assemblies that can be built: k pieces of one shape trade places in k! ways."""

import math
from functools import cache

_MOST = 2 * 10**9


@cache
def buildable() -> dict[int, tuple[int, ...]]:
    """For each product of factorials, the sizes of the groups that give it with the fewest pieces, largest first."""
    best: dict[int, tuple[int, ...]] = {1: ()}
    for size in range(12, 1, -1):
        for count, groups in list(best.items()):
            while (count := count * math.factorial(size)) <= _MOST:
                groups = (*groups, size)
                if count not in best or sum(groups) < sum(best[count]):
                    best[count] = groups
    return best


def by_nearness(wanted: int) -> list[int]:
    """Every count that can be built, nearest first, and of two as near the lower."""
    return sorted(buildable(), key=lambda count: (abs(count - wanted), count))
