"""All small sign matrices, up to permuting and negating rows and columns, which changes no measure."""

from itertools import combinations, permutations
from math import factorial, prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from signmat.arguments import whole_number
from signmat.budget import Budget
from signmat.errors import InputError

# 7 x 7 has 8,102 classes, and 8 x 8 some 650,000.
_MOST_CELLS = 49

# Rows as words of bits, with 1 for -1. Each is negated so that its highest bit is 0.
_Words = NDArray[np.signedinteger[Any]]
_Classes = tuple[_Words, tuple[int, ...]]

_LISTED: dict[tuple[int, int], _Classes] = {}


def equivalence_classes(n: int, m: int | None = None) -> dict[str, int]:
    """A `signs:` spec from each class of full n x m matrices, with the number of matrices in that class.

    The matrices are square by default, and may have 49 cells. Each spec is the first of its class, with + before -,
    read by rows, or by columns if the matrix is wider than high.

    >>> equivalence_classes(3)
    {'signs:+++/+++/+++': 32, 'signs:+++/+++/++-': 288, 'signs:+++/++-/+-+': 192}
    """
    return classes_within(Budget(), n, m)


def classes_within(budget: Budget, n: int, m: int | None = None) -> dict[str, int]:
    """A part of the list is of no use, so the end of the budget raises."""
    n = whole_number("the number of rows", n, least=1)
    m = n if m is None else whole_number("the number of columns", m, least=1)
    if n * m > _MOST_CELLS:
        raise InputError(f"{n} x {m} has too many classes; choose up to {_MOST_CELLS} cells, or sample with random")
    firsts, counts = _classes(max(n, m), width := min(n, m), budget)
    is_negative = firsts[:, :, None] >> np.arange(width)[::-1] & 1
    marks = np.where(is_negative if n >= m else is_negative.transpose(0, 2, 1), "-", "+")
    specs = ("signs:" + "/".join(map("".join, rows)) for rows in marks.tolist())
    return {spec: count * 2 ** (n + m - 1) for spec, count in zip(specs, counts, strict=True)}


def _classes(height: int, width: int, budget: Budget) -> _Classes:
    if (height, width) not in _LISTED:
        _LISTED[height, width] = _listed(height, width, budget)
    return _LISTED[height, width]


def _listed(height: int, width: int, budget: Budget) -> _Classes:
    """The first matrix of each class, and how many in the class have only +1 in their first row and column.

    Every class arises from one with a row less. Each new one strikes out the other candidates in its orbit.
    """
    if height == 1:
        return np.zeros((1, 1), dtype=np.int64), (1,)
    shorter, words, images = _classes(height - 1, width, budget)[0], np.arange(2 ** (width - 1)), _images(width)
    places = 2 ** (width * np.arange(height)[::-1])
    extended = np.vstack([np.repeat(shorter.T, len(words), axis=1), np.tile(words, len(shorter))])
    left, counts = np.unique(places @ _sorted(extended)), {}
    while len(left):
        if budget.stop_reason():
            raise InputError("listing the classes takes longer than the time limit; give more time, or a smaller size")
        rows = left[0] // places % 2**width
        # Every candidate has a row of +1, so it is enough to negate the columns in the ways that make one.
        distinct, repeats = np.unique(rows, return_counts=True)
        orbit = np.sort(np.einsum("i,ijk->jk", places, _sorted(images[rows[:, None] ^ distinct])), axis=None)
        left = left[orbit.take(np.searchsorted(orbit, left), mode="clip") != left]
        # The orders of the rows and of the columns give each such matrix once for every symmetry.
        orders = factorial(height) // prod(map(factorial, repeats)) * factorial(width)
        counts[int(orbit[0])] = orders // int(np.count_nonzero(orbit == orbit[0]))
    firsts = sorted(counts)
    return np.array(firsts)[:, None] // places % 2**width, tuple(map(counts.__getitem__, firsts))


def _sorted(rows: _Words) -> _Words:
    """Along the first axis, in place. That axis is short, so a sorting network beats sorting each line."""
    for first, second in combinations(rows, 2):
        first[:], second[:] = np.minimum(first, second), np.maximum(first, second)
    return rows


def _images(width: int) -> _Words:
    """What becomes of each word under each permutation of the columns."""
    bits = np.arange(2 ** (width - 1))[:, None] >> np.arange(width) & 1
    moved = bits @ 2 ** np.array(list(permutations(range(width)))).T
    return np.minimum(moved, moved ^ (2**width - 1)).astype(np.int8)
