"""Searching for k columns on which the rows show every pattern of signs, up to negation."""

from collections.abc import Generator
from functools import cache
from itertools import count
from math import comb

import numpy as np

from signmat.certificates.witnesses import Shattered
from signmat.matrix.kinds import Indices, Signs
from signmat.solvers.search import Search, Step, lower_found, work
from signmat.solvers.sign_rank.state import RankState

_TEMPERATURE = 0.35
_SWAPS_PER_START = 300
_SECONDS_PER_STEP = 0.004
_POOL_SIZES = (300, 80, 1000)
# Past this many cells, the table of which row is in which group is kept sparse.
_DENSE_MEMBERS = 500_000


class PatternCounter:
    """Counts the patterns, up to negation, that the fully observed rows show on some columns and any one more."""

    def __init__(self, signs: Signs) -> None:
        self.columns = signs.shape[1]
        self._entries = signs.astype(np.float32)
        self._observed = None if signs.all() else np.abs(self._entries)

    def seconds(self, k: int) -> float:
        """The nominal time of one count, for k columns in all."""
        n, m = self._entries.shape
        groups = 2 ** (k - 2) if 2 ** (k - 2) * n <= _DENSE_MEMBERS else 32
        products = (groups + 8) * n * m * (3e-11 if self._observed is None else 6e-11)
        return 7e-5 + 6e-8 * n + products + 2**k * m * 1e-9

    def with_each_column(self, kept: Indices) -> Indices:
        """Rows that agree on the kept columns form a group, and a column shows one sign or both within it."""
        part = self._entries[:, kept]
        rows = np.arange(len(part)) if self._observed is None else np.flatnonzero(part.all(axis=1))
        first = part[rows, 0]
        group = (part[rows, 1:] != first[:, None]) @ (1 << np.arange(len(kept) - 1))
        shape = 2 ** (len(kept) - 1), len(part)
        if shape[0] * shape[1] <= _DENSE_MEMBERS:
            members = np.zeros(shape, dtype=np.float32)
            members[group, rows] = first
        else:
            from scipy.sparse import csr_array

            members = csr_array((first, (group, rows)), shape=shape)
        sums = np.abs(members @ self._entries)
        if self._observed is None:
            sizes = np.bincount(group, minlength=shape[0]).astype(np.float32)
            return np.count_nonzero(sizes) + (sums < sizes[:, None]).sum(axis=0)
        counts = abs(members) @ self._observed
        return (counts > 0).sum(axis=0) + (sums < counts).sum(axis=0)


def shattering(state: RankState, generator: np.random.Generator) -> Search:
    """Tries one column more than the lower end, on both sides, for as long as a side has enough rows for that."""
    for start in count():
        k = state.lower + 1
        sides = [side for side in (False, True) if _has_room(state.view(side), k)]
        if not sides:
            return
        transposed = sides[start % len(sides)]
        pool = state.busiest_columns(transposed, max(k, _POOL_SIZES[start // 2 % len(_POOL_SIZES)]))
        part = state.view(transposed)[:, pool]
        chosen, patterns = yield from richest_columns(part, k, _SWAPS_PER_START, generator)
        if patterns == 2 ** (k - 1):
            rows = distinct_rows(part[:, chosen], np.flatnonzero(part[:, chosen].all(axis=1)))
            columns = np.sort(pool[chosen])
            yield lower_found(k, Shattered(columns, rows) if transposed else Shattered(rows, columns))
        elif len(sides) == 1 and state.view(transposed).shape[1] == k:
            return  # there was no choice to make


def richest_columns(
    signs: Signs, k: int, swaps: int, generator: np.random.Generator
) -> Generator[Step, None, tuple[Indices, int]]:
    """k >= 2 columns on which the fully observed rows show many patterns up to negation, and how many.

    A swap takes one column out, counts the patterns with every column in its place, and draws one by those counts.
    """
    n, m = signs.shape
    counter = PatternCounter(signs)

    @cache  # the search keeps coming back to its best sets
    def with_each_column(kept: frozenset[int]) -> Indices:
        columns = np.array(list(kept))
        patterns = counter.with_each_column(columns)
        patterns[columns] = -(2**k)
        return patterns

    chosen = generator.choice(m, k, replace=False)
    best, most = chosen.copy(), -1
    seconds = counter.seconds(k)
    per_step = max(1, int(_SECONDS_PER_STEP / seconds))
    swaps = min(swaps, 4 * comb(m, k) - 3)
    for swap in range(swaps):
        if swap % per_step == 0:
            yield work(min(per_step, swaps - swap) * seconds)
        chosen = generator.permutation(chosen)
        patterns = with_each_column(frozenset(chosen[1:].tolist()))
        chosen[0] = np.argmax(patterns + _TEMPERATURE * generator.gumbel(size=m))
        if patterns[chosen[0]] > most:
            best, most = chosen.copy(), int(patterns[chosen[0]])
            if most == min(2 ** (k - 1), n):
                break
    return best, most


def distinct_rows(signs: Signs, among: Indices) -> Indices:
    """One of those rows for each pattern up to negation, in order."""
    part = signs[among]
    leading = part[np.arange(len(part)), np.argmax(part != 0, axis=1)]
    return np.sort(among[np.unique(part * leading[:, None], axis=0, return_index=True)[1]])


def _has_room(signs: Signs, k: int) -> bool:
    return signs.shape[1] >= k and len(signs) >= 2 ** (k - 1)
