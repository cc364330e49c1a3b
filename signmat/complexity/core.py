"""The core of a matrix: what is left without the rows and columns that come free. It has the same mc and dc.

A row comes free if another equals or extends it up to sign, and then takes that row's vector; or if it has at most one
observed cell, and then takes that column's vector.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from signmat.certificates.witnesses import Factors
from signmat.complexity.duplicates import row_classes
from signmat.matrix.storage import Indices, Signs

# Comparing all pairs of rows is quadratic in them, so it is skipped where it would cost more than many solver steps.
_FREE_COMPARISON_FLOPS = 2e10
_MOST_ROWS_PER_COLUMN = 50
_BLOCK_ROWS = 512


class _Copies(NamedTuple):
    """Each of `nodes` takes the vector of its source, times its sign. Nodes are the n rows, then the m columns."""

    nodes: Indices
    sources: Indices
    signs: Signs


@dataclass(frozen=True, eq=False)
class Core:
    """`signs` is the submatrix on `rows` and `columns`. It may be empty, and then mc = dc = 1."""

    signs: Signs
    rows: Indices
    columns: Indices
    full_shape: tuple[int, int]
    _copies: tuple[_Copies, ...]

    def lifted(self, factors: Factors) -> Factors:
        """Factors for the whole matrix. For mc, all rows of the given ones must have length 1."""
        n, m = self.full_shape
        if self.signs.shape == (n, m):
            return factors
        vectors = np.zeros((n + m, factors.U.shape[1]), dtype=np.result_type(factors.U, factors.V))
        vectors[:, 0] = 1  # for the nodes that are free of any constraint
        vectors[self.rows], vectors[n + self.columns] = factors.U, factors.V
        for copies in reversed(self._copies):
            vectors[copies.nodes] = copies.signs[:, None] * vectors[copies.sources]
        return Factors(vectors[:n], vectors[n:])

    def on_a_line(self, dtype: DTypeLike = np.float64) -> Factors:
        """Factors of one dimension for the whole matrix, whose core must be empty."""
        nothing = np.ones((0, 1), dtype=dtype)
        return self.lifted(Factors(nothing, nothing))


def core_of(signs: Signs) -> Core:
    n, m = signs.shape
    view, own, other = signs, np.arange(n), n + np.arange(m)
    copies: list[_Copies] = []
    idle_sides = 0
    while idle_sides < 2 and view.size:
        before = len(own) + len(other)
        view, own, other = _without_leaves(view, own, other, copies)
        for covered_rows in (_repeated_rows, _extended_rows):
            if view.size and (covered := covered_rows(view)).nodes.size:
                copies.append(_Copies(own[covered.nodes], own[covered.sources], covered.signs))
                view, own = np.delete(view, covered.nodes, axis=0), np.delete(own, covered.nodes)
        idle_sides = idle_sides + 1 if len(own) + len(other) == before else 0
        view, own, other = view.T, other, own
    nodes = np.sort(np.concatenate([own, other])) if view.size else own[:0]
    rows, columns = nodes[nodes < n], nodes[nodes >= n] - n
    return Core(np.ascontiguousarray(signs[rows][:, columns]), rows, columns, (n, m), tuple(copies))


def _without_leaves(
    signs: Signs, rows: Indices, columns: Indices, copies: list[_Copies]
) -> tuple[Signs, Indices, Indices]:
    """Peels both sides with running counts, since a long chain would otherwise take a pass for every link."""
    views, nodes = (signs, signs.T), (rows, columns)
    counts = [np.count_nonzero(view, axis=1) for view in views]
    alive = [np.ones(len(view), dtype=bool) for view in views]
    side, idle_sides = 0, 0
    while idle_sides < 2:
        leaves = np.flatnonzero(alive[side] & (counts[side] <= 1))
        idle_sides = 0 if leaves.size else idle_sides + 1
        block = views[side][leaves] * alive[1 - side]
        held, partners = np.nonzero(block)
        if held.size:
            copies.append(_Copies(nodes[side][leaves[held]], nodes[1 - side][partners], block[held, partners]))
        alive[side][leaves] = False
        counts[1 - side] -= np.bincount(partners, minlength=block.shape[1])
        side = 1 - side
    if alive[0].all() and alive[1].all():
        return signs, rows, columns
    return signs[alive[0]][:, alive[1]], rows[alive[0]], columns[alive[1]]


def _repeated_rows(signs: Signs) -> _Copies:
    classes = row_classes(signs)
    sources = classes.kept[classes.member_of]
    repeated = np.flatnonzero((sources != np.arange(len(signs))) & (classes.sign != 0))
    return _Copies(repeated, sources[repeated], classes.sign[repeated])


def _extended_rows(signs: Signs) -> _Copies:
    """Each is matched with the fullest row that extends it, which no row extends in turn."""
    n, m = signs.shape
    counts = np.count_nonzero(signs, axis=1)
    short = np.flatnonzero((counts < counts.max()) & (counts > 0))
    if len(short) * n * m > max(_FREE_COMPARISON_FLOPS, _MOST_ROWS_PER_COLUMN * n * m * min(n, m)) or m >= 2**24:
        short = short[:0]
    sources, flips = np.zeros(len(short), dtype=np.intp), np.zeros(len(short), dtype=np.int8)
    if short.size:
        fullest_first = np.argsort(-counts, kind="stable")
        candidates = signs[fullest_first].astype(np.float32)  # exact for sums below 2^24
        for start in range(0, len(short), _BLOCK_ROWS):
            block = slice(start, start + _BLOCK_ROWS)
            agreement = signs[short[block]].astype(np.float32) @ candidates.T
            first = np.argmax(np.abs(agreement) == counts[short[block], None].astype(np.float32), axis=1)
            sources[block], flips[block] = fullest_first[first], np.sign(agreement[np.arange(len(first)), first])
    extended = sources != short
    return _Copies(short[extended], sources[extended], flips[extended])
