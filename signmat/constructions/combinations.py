"""Larger matrices made of a given one."""

from typing import Any

import numpy as np

from signmat.arguments import whole_number
from signmat.constructions.sizes import require_room
from signmat.errors import InputError, TooLargeError
from signmat.matrix.sign_matrix import SignMatrix, as_sign_matrix, from_signs

# Any side above 1 overflows every memory at this power; stopping here spares computing the size itself.
_HOPELESS_POWER = 1000


def tensor_power(Y: Any, p: int) -> SignMatrix:
    """The Kronecker product of p copies of Y. An entry is missing if one of its factors is.

    >>> tensor_power([[1, 1], [1, -1]], 3).shape
    (8, 8)
    """
    factor = as_sign_matrix(Y)
    p = whole_number("the power", p, least=1)
    rows, columns = factor.shape
    description = (*factor.conventions, f"tensor power {p} of that {rows} x {columns} matrix")
    if rows * columns == 1:
        return from_signs(factor.to_dense() ** (p % 2), *description)
    if p >= _HOPELESS_POWER:
        raise TooLargeError(f"tensor power {p} needs more than 2^{p} bytes of memory; choose a smaller power")
    require_room(rows**p, columns**p)
    signs = np.ones((1, 1), dtype=np.int8)
    for _ in range(p):
        signs = np.kron(signs, factor.to_dense()).astype(np.int8, copy=False)
    return from_signs(signs, *description)


def padded(Y: Any, n: int) -> SignMatrix:
    """The n x n matrix with Y in its top left corner and +1 elsewhere.

    Padding a Hadamard matrix keeps its max complexity, and brings its trace complexity down towards 1.
    """
    corner = as_sign_matrix(Y)
    n = whole_number("the padded size", n, least=1)
    rows, columns = corner.shape
    if n < max(rows, columns):
        raise InputError(f"cannot pad a {rows} x {columns} matrix to {n} x {n}; give at least {max(rows, columns)}")
    require_room(n, n)
    signs = np.pad(corner.to_dense(), ((0, n - rows), (0, n - columns)), constant_values=1)
    return from_signs(signs, *corner.conventions, f"that {rows} x {columns} matrix padded with +1 to {n} x {n}")
