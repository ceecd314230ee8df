"""Take apart what was joined on trial, unless a loop of joints has come to bear it out.

The parts are groups that were sure on their own. A false joint between two of them closes no loop.
"""

from collections import defaultdict

Link = tuple[int, int]
_BEARS_OUT = 4.0  # the least evidence of a link that closes a loop


def confirmed_clusters(links: dict[Link, float], sure: float) -> dict[int, int]:
    """Map each part that stays joined to a name for its cluster. A link that is in no loop needs to be `sure`."""
    links = {link: weight for link, weight in links.items() if weight >= _BEARS_OUT}
    near = defaultdict(list)
    for first, second in links:
        near[first].append(second)
        near[second].append(first)
    # Span the parts with trees. Each link that is in no tree then closes a loop, up to where its two ends meet.
    parents: dict[int, int] = {}
    depths: dict[int, int] = {}
    order: list[int] = []
    for root in near:
        queue = [] if root in depths else [root]
        depths.setdefault(root, 0)
        for part in queue:
            for other in near[part]:
                if other not in depths:
                    parents[other], depths[other] = part, depths[part] + 1
                    queue.append(other)
        order += queue
    in_a_loop = set()  # parts whose link to their parent lies in a loop
    for first, second in links:
        if parents.get(first) != second and parents.get(second) != first:
            while first != second:
                first, second = sorted((first, second), key=depths.__getitem__, reverse=True)
                in_a_loop.add(first)
                first = parents[first]
    clusters: dict[int, int] = {}
    for part in order:
        parent = parents.get(part, part)
        holds = part in in_a_loop or links.get((min(part, parent), max(part, parent)), 0) >= sure
        clusters[part] = clusters[parent] if holds else part
    return clusters
