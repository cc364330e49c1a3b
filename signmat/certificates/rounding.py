"""The checker's arithmetic: arrays in float64 under a bound on their error, scalars as exact fractions.

Assumed: IEEE double precision, and that a sum or a matrix product adds up its terms, in any order, fused or not.
"""

import math
from collections.abc import Callable, Iterator
from decimal import Decimal
from enum import IntEnum
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from signmat.errors import CertificateError
from signmat.matrix.kinds import Floats, Signs

_BLOCK_CELLS = 2**21


class SafetyFactor(IntEnum):
    """How many times the bound on the rounding error is allowed for.

    Once is rigorous. Claims are made with more, so that a machine that rounds differently still confirms them.
    """

    VERIFY = 1
    PROVE = 4


@lru_cache(maxsize=1024)
def allowance(terms: int, safety: SafetyFactor, *, exact: bool = False) -> Fraction:
    """Bounds the error of a sum of so many products, relative to the sum of their magnitudes.

    The classical bound is k u / (1 - k u) with u = 2^-53. Twice (k + 4) u leaves room for two more factors in each
    product, and for underflow wherever the magnitudes sum to 2^-900 or more.
    """
    return Fraction(0) if exact else Fraction(safety * (terms + 4), 2**52)


def rescaled(name: str, array: NDArray[Any], *, leeway: int = 0) -> Floats:
    """The array times the power of two that brings its largest magnitude into [1, 2).

    No bound depends on a witness's scale, but underflow does. Should tiny entries round here, the result is simply
    another witness, and that one is judged. Within `leeway` powers of two it is left as it is, which saves a copy.
    """
    array = np.asarray(array, dtype=np.float64)
    largest = max(float(array.max()), -float(array.min()))
    if not 0 < largest < math.inf:
        raise CertificateError(f"{name} is all zero" if largest == 0 else f"{name} overflows")
    shift = 1 - math.frexp(largest)[1]
    return np.ldexp(array, shift) if abs(shift) > leeway else array


def squared_row_norms(array: Floats) -> Floats:
    return np.einsum("ij,ij->i", array, array)


def squared_norm_above(array: Floats, safety: SafetyFactor, *, exact: bool = False) -> Fraction:
    """The sum of squares of a vector or matrix, from above."""
    matrix = np.atleast_2d(array)
    total = float(squared_row_norms(matrix).sum())
    above = Fraction(total) * (1 + allowance(sum(matrix.shape), safety, exact=exact))
    return above if exact or total > 2.0**-800 else above + Fraction(matrix.size, 2**1021)  # for underflow


def root_below(square: Fraction) -> float:
    """At most the square root, both as a float and as the decimal that `repr` and JSON write for it."""
    root = _near_root(square)
    while max(_excesses(root, square)) > 0:
        root = math.nextafter(root, 0)
    return root


def root_above(square: Fraction) -> float:
    root = _near_root(square)
    while min(_excesses(root, square)) < 0:
        root = math.nextafter(root, math.inf)
    return root


def float_below(value: Fraction) -> float:
    """For a value that is not negative."""
    return root_below(value**2)


def float_above(value: Fraction) -> float:
    return root_above(value**2)


def _near_root(square: Fraction) -> float:
    # The square itself may lie outside the range of floats.
    top, bottom = square.as_integer_ratio()
    half = (top.bit_length() - bottom.bit_length()) // 2
    return math.ldexp(math.sqrt((top << max(-2 * half, 0)) / (bottom << max(2 * half, 0))), half)


def _excesses(root: float, square: Fraction) -> list[int]:
    """Whole numbers with the sign of root^2 - square, for the float and for its decimal."""
    ratios = root.as_integer_ratio(), Decimal(repr(root)).as_integer_ratio()
    return [top**2 * square.denominator - bottom**2 * square.numerator for top, bottom in ratios]


def signed_products(signs: Signs, left: Floats, right: Floats) -> Iterator[tuple[slice, Floats]]:
    """Blocks of Y * (U V'), with infinity on the missing cells. The whole product is never held."""
    product = product_of(left, right)
    height = max(1, _BLOCK_CELLS // signs.shape[1])
    for start in range(0, len(signs), height):
        rows = slice(start, start + height)
        block = product(rows)
        block *= signs[rows]
        block[signs[rows] == 0] = np.inf
        yield rows, block


def product_of(left: Floats, right: Floats) -> Callable[[slice], Floats]:
    """Gives rows of U V'. Every search opens with X = X I, whose proof must cost no matrix product."""
    if _is_diagonal(right):
        return lambda rows: left[rows] * right.diagonal()
    if _is_diagonal(left):
        return lambda rows: left.diagonal()[rows, None] * right.T[rows]
    return lambda rows: left[rows] @ right.T


def _is_diagonal(matrix: Floats) -> bool:
    return len(matrix) == matrix.shape[1] and bool(np.count_nonzero(matrix) == np.count_nonzero(matrix.diagonal()))
