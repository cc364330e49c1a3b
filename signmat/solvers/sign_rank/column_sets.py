"""On a narrow side, counting the patterns of every set of columns, and ranking larger sets by those counts."""

from collections.abc import Generator
from math import comb

import numpy as np

from signmat.matrix.kinds import Indices, Signs
from signmat.solvers.search import Step, work

_MOST_COLUMNS = 18
_MOST_CODES = 10_000_000
_CODES_PER_STEP = 200_000


def can_count(shape: tuple[int, ...], size: int) -> bool:
    n, m = shape
    return size <= m <= _MOST_COLUMNS and comb(m, size) * max(n, 2**size) <= _MOST_CODES


def absent_patterns(signs: Signs, size: int) -> Generator[Step, None, Indices]:
    """For each set of so many columns, in the order of `sets_of`: the patterns, up to negation, that no row shows."""
    n, m = signs.shape
    members, patterns = sets_of(m, size)[:, None] >> np.arange(m) & 1, 2 ** (size - 1)
    # Signs times half of 1, 2, 4, ... sum to a size that names the pattern. A missing cell takes it out of range.
    places = (members << members.cumsum(axis=1)).astype(np.float32) / 4
    entries = np.where(signs.T == 0, 8 * patterns, signs.T.astype(np.float32))
    counts, height = [], max(_CODES_PER_STEP // n, 1)
    for start in range(0, len(places), height):
        block = places[start : start + height]
        yield work(6e-9 * len(block) * n)
        codes = np.minimum(np.abs(block @ entries), patterns).astype(np.intp)
        codes += np.arange(len(block))[:, None] * (patterns + 1)
        shown = np.zeros((len(block), patterns + 1), dtype=bool)
        shown.reshape(-1)[codes] = True
        counts.append(patterns - np.count_nonzero(shown[:, :patterns], axis=1))
    return np.concatenate(counts)


def tightest_sets(absent: Indices, columns: int, size: int, larger: int, count: int) -> list[Indices]:
    """The sets of `larger` columns whose subsets of that size have the least product of their absent patterns."""
    scores = np.zeros(2**columns)
    scores[sets_of(columns, size)] = np.log(absent + 0.01)
    for column in range(columns):  # each set gathers the scores of its subsets
        halves = scores.reshape(-1, 2, 2**column)
        halves[:, 1] += halves[:, 0]
    sets = sets_of(columns, larger)
    return [
        np.flatnonzero(one >> np.arange(columns) & 1) for one in sets[np.argsort(scores[sets], kind="stable")[:count]]
    ]


def sets_of(columns: int, size: int) -> Indices:
    """As bits, in ascending order."""
    return np.flatnonzero(np.bitwise_count(np.arange(2**columns)) == size)
