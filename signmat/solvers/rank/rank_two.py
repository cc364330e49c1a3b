"""The exact test for sign rank at most 2 on a full matrix, with a witness for either answer."""

import numpy as np

from signmat.certificates.pattern_bounds import planar_order
from signmat.certificates.witnesses import SignChanges, Unordered
from signmat.matrix.storage import Indices, Signs

# Shrinking an obstacle only makes it easier to read, so it gets a fixed allowance of cells to test.
_SHRINKING_CELLS = 5e7
_CELLS_PER_TEST = 20_000


def order_or_obstacle(full: Signs) -> SignChanges | Unordered:
    order = planar_order(full)
    if order is not None:
        return SignChanges(order, full[0, order], np.array(False))
    return _small_obstacle(full)


def _small_obstacle(full: Signs) -> Unordered:
    """Drops halves, then quarters and so on of the rows and columns, while the rest needs three dimensions."""
    kept: list[Indices] = [np.arange(size) for size in full.shape]
    allowance = _SHRINKING_CELLS + full.size
    chunk = max(full.shape)
    while chunk > 1:
        chunk = (min(chunk, max(map(len, kept))) + 1) // 2
        for side in (0, 1):
            start = 0
            while start < len(kept[side]) and allowance > 0:
                trial = kept.copy()
                trial[side] = np.delete(kept[side], slice(start, start + chunk))
                allowance -= len(trial[0]) * len(trial[1]) + _CELLS_PER_TEST
                if len(trial[side]) >= 3 and planar_order(full[trial[0]][:, trial[1]]) is None:
                    kept = trial
                else:
                    start += chunk
    return Unordered(*kept)
