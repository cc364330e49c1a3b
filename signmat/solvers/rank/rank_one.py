"""The exact test for sign rank 1, with a witness for either answer."""

import numpy as np

from signmat.certificates.witnesses import Factors, OddCycle
from signmat.matrix.storage import Indices, Signs
from signmat.solvers.forest import spanning_forest


def rank_one_or_cycle(signs: Signs) -> Factors | OddCycle:
    """A spanning forest fixes every sign of a rank-one matrix. A cell that disagrees closes an odd cycle with it."""
    n = len(signs)
    forest = spanning_forest(signs)
    disagrees = signs * forest.sign[:n, None] * forest.sign[n:] < 0
    if not disagrees.any():
        return Factors(forest.sign[:n, None].astype(np.int64), forest.sign[n:, None].astype(np.int64))
    row, column = divmod(int(np.argmax(disagrees)), signs.shape[1])
    up, down = _path_to_root(forest.parent, row), _path_to_root(forest.parent, n + column)
    while min(len(up), len(down)) > 1 and up[-2] == down[-2]:
        up.pop()
        down.pop()
    cycle = np.array(up + down[-2::-1])
    return OddCycle(cycle[0::2], cycle[1::2] - n)


def _path_to_root(parent: Indices, node: int) -> list[int]:
    path = [node]
    while parent[path[-1]] != path[-1]:
        path.append(int(parent[path[-1]]))
    return path
