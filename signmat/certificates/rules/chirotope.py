"""Clauses that the signs of the determinants of k column vectors satisfy, if the sign rank is at most d.

Signs are strict, so the vectors can be moved until no d of them are dependent. There is a variable for each d-subset
s_0 < ... < s_(d-1) of the columns, true if its determinant [s] is positive, and numbered 1 + sum C(s_i, i + 1). Then:

- For a (d - 2)-set K and a < b < c < e outside it, [Kab][Kce] - [Kac][Kbe] + [Kae][Kbc] = 0 (Grassmann and Plücker), so
  the three terms do not have one sign. Sorting the subsets multiplies all three by the same sign.
- For a (d + 1)-set s, sum (-1)^i [s without s_i] v_(s_i) = 0 (Cramer). So for a row y that is observed on s, the
  numbers y(s_i) (-1)^i [s without s_i] do not have one sign.
- Variable 1 is true, since a reflection negates every determinant.

If the clauses cannot be satisfied, dc > d. If they can, nothing follows.
"""

from functools import cache
from itertools import combinations, product
from math import comb
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from signmat.matrix.kinds import Indices, Signs

# Clauses of one length, a row each. A literal is a variable's number, negated if the variable is to be false.
Clauses: TypeAlias = NDArray[np.int32]

_PAIRS = ((0, 1), (2, 3), (0, 2), (1, 3), (0, 3), (1, 2))
# The 16 ways in which the six determinants would give the three terms one sign.
_ONE_SIGN = np.array([x for x in product((1, -1), repeat=6) if x[0] * x[1] == -x[2] * x[3] == x[4] * x[5]], np.int32)


def formula(signs: Signs, rank: int) -> list[Clauses]:
    """For a rank of at least 2, and more columns than that."""
    return [clauses for k in range(rank + 1, signs.shape[1] + 1) for clauses in last_clauses(signs[:, :k], rank)]


def last_clauses(signs: Signs, rank: int) -> list[Clauses]:
    """What the last column adds. No variable's number depends on later columns, so a solver can go on from there."""
    k = signs.shape[1]
    reflection = [np.ones((1, 1), dtype=np.int32)] if k == rank + 1 else []
    return [*reflection, _row_clauses(signs, rank), _three_term_clauses(k, rank)]


def most_clauses(rows: int, columns: int, rank: int) -> int:
    """An upper bound on the size of the formula, to know before it is built."""
    return 1 + comb(columns, rank + 1) * 2 * min(rows, 2**rank) + 16 * comb(columns, rank + 2) * comb(rank + 2, 4)


def variables(subsets: Indices) -> Clauses:
    """The number of each sorted subset along the last axis."""
    size = subsets.shape[-1]
    binomials = np.array([[comb(n, i + 1) for i in range(size)] for n in range(subsets.max(initial=0) + 1)])
    return (1 + binomials[subsets, np.arange(size)].sum(axis=-1)).astype(np.int32)


def _subsets_with_last(k: int, size: int) -> Indices:
    return np.array([(*rest, k - 1) for rest in combinations(range(k - 1), size - 1)], dtype=np.intp).reshape(-1, size)


def last_relations(k: int, rank: int) -> Clauses:
    """The variables of [Kab], [Kce], [Kac], [Kbe], [Kae] and [Kbc], for each relation with the last of k columns."""
    return variables(_subsets_with_last(k, rank + 2)[:, _places_of_determinants(rank)]).reshape(-1, 6)


@cache
def _places_of_determinants(rank: int) -> Indices:
    """Within K + {a, b, c, e}: a determinant takes all places but the other pair."""
    places = [
        [[place for place in range(rank + 2) if place not in four or place in (four[i], four[j])] for i, j in _PAIRS]
        for four in combinations(range(rank + 2), 4)
    ]
    return np.array(places)


def _three_term_clauses(k: int, rank: int) -> Clauses:
    return (-_ONE_SIGN * last_relations(k, rank)[:, None]).reshape(-1, 6)


def _row_clauses(signs: Signs, rank: int) -> Clauses:
    subsets = _subsets_with_last(signs.shape[1], rank + 1)
    places = np.arange(rank + 1)
    minors = variables(subsets[:, [np.delete(places, place) for place in places]])
    clauses = []
    for subset, signed_minors in zip(subsets, minors * (-1) ** places, strict=True):
        part = signs[:, subset]
        part = part[part.all(axis=1)]
        codes = np.flatnonzero(np.bincount((part != part[:, :1]) @ (1 << places)))
        literals = (1 - 2 * (codes[:, None] >> places & 1)) * signed_minors
        clauses += [literals, -literals]
    return np.concatenate(clauses).astype(np.int32)
