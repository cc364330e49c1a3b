"""The benchmark's n x n matrices. The closed form answers none of them."""

from collections.abc import Callable, Mapping

import numpy as np

from signmat.constructions import planted, random
from signmat.constructions.sizes import require_room
from signmat.matrix import SignMatrix


def _graph(n: int) -> SignMatrix:
    import networkx

    return SignMatrix(networkx.barabasi_albert_graph(n, 3, seed=0))


def _disjointness(n: int) -> SignMatrix:
    require_room(n, n, bytes_per_cell=10)
    sets = np.arange(n)
    return SignMatrix(sets[:, None] & sets == 0)


LEAST_SIZE = 8

FAMILIES: Mapping[str, Callable[[int], SignMatrix]] = {
    "random": random,
    "planted": planted,
    "partial": lambda n: random(n, observed=0.2),
    "sparse": lambda n: random(n, positive=4 / n),
    "graph": _graph,
    "disjointness": _disjointness,
}
