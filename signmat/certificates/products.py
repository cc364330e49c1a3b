"""U V' against the signs, a block of rows at a time, so that the whole product is never held."""

from collections.abc import Iterator

import numpy as np

from signmat.matrix.storage import Floats, Signs

_BLOCK_CELLS = 2**21


def signed_products(signs: Signs, left: Floats, right: Floats) -> Iterator[tuple[slice, Floats]]:
    """Blocks of Y * (U V'), with infinity on the missing cells."""
    if _is_large_and_sparse(left) or _is_large_and_sparse(right):
        from scipy.sparse import csr_array

        # The first witness of every search has an identity matrix as one factor, and must cost next to nothing.
        left, right = (csr_array(left), right) if _is_large_and_sparse(left) else (left, csr_array(right))
    height = max(1, _BLOCK_CELLS // signs.shape[1])
    for start in range(0, len(signs), height):
        rows = slice(start, start + height)
        block = left[rows] @ right.T
        block *= signs[rows]
        block[signs[rows] == 0] = np.inf
        yield rows, block


def _is_large_and_sparse(factor: Floats) -> bool:
    return factor.shape[1] > 1000 and int(np.count_nonzero(factor)) < factor.size / 200
