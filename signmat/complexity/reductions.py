"""Smaller or simpler matrices with the same measure, each with the maps that lift its witnesses back."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import DTypeLike

from signmat.certificates.rules.boxes import scaled_values
from signmat.certificates.witnesses import CellWeights, Factors, Obstruction, OnClasses, SignChanges, Weights, Witness
from signmat.matrix.cell_list import CellList
from signmat.matrix.kinds import Floats, Indices, Listed, Signs
from signmat.matrix.validation import Array

# Comparing all pairs of rows is quadratic in them, so it is skipped where it would cost more than many solver steps.
_FREE_COMPARISON_FLOPS = 2e10
_MOST_ROWS_PER_COLUMN = 50
_BLOCK_ROWS = 512


class Reduction:
    """This one changes nothing."""

    @property
    def unit(self) -> float:
        """The user's matrix has so many times the value of the reduced one."""
        return 1

    def lift_lower(self, witness: Any) -> Witness:
        return witness

    def lift_upper(self, witness: Any) -> Witness:
        return witness


@dataclass(frozen=True, eq=False)
class Scaled(Reduction):
    """Real numbers over the power of two that brings the largest near 1, for witnesses that have no scale."""

    values: Floats
    exponent: int

    @classmethod
    def of(cls, values: Floats) -> Self:
        return cls(*scaled_values(values))

    @property
    def unit(self) -> float:
        return 2.0**self.exponent


@dataclass(frozen=True, eq=False)
class Part:
    """Some rows and columns, in their order."""

    rows: Indices
    columns: Indices

    def of(self, array: Array) -> Array:
        return array if array.shape == (len(self.rows), len(self.columns)) else array[np.ix_(self.rows, self.columns)]

    def spread(self, shape: tuple[int, ...], weights: Weights) -> Weights:
        """A submatrix's lower witness holds for the whole matrix, with no weight elsewhere."""
        if shape == weights.Q.shape:
            return weights
        whole = Weights(np.zeros(shape), np.zeros(shape[0]), np.zeros(shape[1]))
        whole.Q[np.ix_(self.rows, self.columns)] = weights.Q
        whole.a[self.rows], whole.b[self.columns] = weights.a, weights.b
        return whole


class RowClasses(NamedTuple):
    """Row i is sign[i] times row kept[member_of[i]]. An empty row has sign 0, and no class of its own."""

    kept: Indices
    member_of: Indices
    sign: Signs

    @property
    def sizes(self) -> Indices:
        return np.bincount(self.member_of[self.sign != 0], minlength=len(self.kept))

    def spread(self, vectors: Floats) -> Floats:
        """From a vector for each class to one for each row."""
        if len(self.kept) == len(self.sign):
            return vectors
        return vectors[self.member_of] * self.sign[:, None]


def row_classes(signs: Signs) -> RowClasses:
    """Each class is represented by its first row, and the classes keep the order of the matrix."""
    return _classes_by(*_first_equals(signs))


def _first_equals(signs: Signs) -> tuple[Indices, Signs]:
    """For each row, the first that equals it up to sign; and each row's first sign."""
    leading = signs[np.arange(len(signs)), (signs != 0).argmax(axis=1)]
    keys = np.multiply(signs, leading[:, None], order="C").view(f"V{signs.shape[1]}").ravel().tolist()
    first: dict[bytes, int] = {}
    return np.array(list(map(first.setdefault, keys, range(len(keys))))), leading


def listed_row_classes(cells: CellList) -> RowClasses:
    """The same for cells that all differ from their background. Over -1, only equal rows join, and empty ones too.

    Rows are compared by a 64-bit hash. Should two ever collide, the checker would refuse the lifted witness.
    """
    n, m = cells.shape
    keys = np.random.default_rng(0).integers(2**64, size=m, dtype=np.uint64)
    leading = np.ones(n, dtype=np.int8)
    if not cells.background:
        first = np.full(n, 2 * m)
        np.minimum.at(first, cells.rows, 2 * cells.columns + (cells.values > 0))
        leading = np.where(first < 2 * m, 2 * (first % 2) - 1, 0).astype(np.int8)
    hashes = np.zeros(n, dtype=np.uint64)
    np.add.at(hashes, cells.rows, keys[cells.columns] * (2 + cells.values * leading[cells.rows]).astype(np.uint64))
    _, first, inverse = np.unique(hashes, return_index=True, return_inverse=True)
    return _classes_by(first[inverse], leading)


def _classes_by(sources: Indices, leading: Signs) -> RowClasses:
    """From the two arrays of `_first_equals`."""
    is_kept = (sources == np.arange(len(sources))) & (leading != 0)
    kept, member_of = np.flatnonzero(is_kept), np.where(leading, is_kept.cumsum()[sources] - 1, 0)
    return RowClasses(kept, member_of, leading * leading[kept[member_of]])


@dataclass(frozen=True, eq=False)
class Merged(Reduction):
    """For tc: rows and columns that are equal up to sign are merged, and weigh as much as they were many."""

    whole: Signs
    rows: RowClasses
    columns: RowClasses

    @classmethod
    def of(cls, signs: Signs) -> Self:
        return cls(signs, row_classes(signs), row_classes(signs.T))

    @property
    def signs(self) -> Signs:
        return self.whole[np.ix_(self.rows.kept, self.columns.kept)]

    @property
    def shares(self) -> tuple[Floats, Floats]:
        return self.rows.sizes / self.whole.shape[0], self.columns.sizes / self.whole.shape[1]

    def lift_lower(self, witness: Weights) -> CellWeights:
        rows, columns = self.rows, self.columns
        cells = (witness.Q / rows.sizes[:, None])[np.ix_(rows.member_of, columns.member_of)]
        cells /= columns.sizes[columns.member_of]
        cells *= self.whole != 0
        return CellWeights(cells)

    def lift_upper(self, witness: Factors) -> Factors:
        return Factors(self.rows.spread(witness.U), self.columns.spread(witness.V))


@dataclass(frozen=True, eq=False)
class MergedList:
    """The same for listed cells, for mc too. Stars and pieces carry the classes, and the checker merges the lines."""

    kind: Listed
    rows: RowClasses
    columns: RowClasses

    @classmethod
    def of(cls, whole: Listed) -> Self:
        cells = whole.cells
        rows, columns = listed_row_classes(cells), listed_row_classes(whole.transposed().cells)
        in_row, in_column = rows.member_of[cells.rows], columns.member_of[cells.columns]
        kept = (rows.kept[in_row] == cells.rows) & (columns.kept[in_column] == cells.columns)
        shape = len(rows.kept), len(columns.kept)
        in_row, in_column = in_row[kept].astype(np.int32), in_column[kept].astype(np.int32)
        return cls(Listed.of(shape, in_row, in_column, cells.values[kept], cells.background), rows, columns)

    @property
    def shares(self) -> tuple[Floats, Floats]:
        return self.rows.sizes / len(self.rows.sign), self.columns.sizes / len(self.columns.sign)

    @cached_property
    def classes(self) -> OnClasses:
        numbers = (((side.member_of + 1) * side.sign).astype(np.int32) for side in (self.rows, self.columns))
        return OnClasses(np.array(self.kind.background), *numbers)

    def lifted(self, witness: OnClasses) -> OnClasses:
        return replace(witness, row_classes=self.classes.row_classes, column_classes=self.classes.column_classes)


class _Copies(NamedTuple):
    """Each of `nodes` takes the vector of its source, times its sign. Nodes are the n rows, then the m columns."""

    nodes: Indices
    sources: Indices
    signs: Signs


@dataclass(frozen=True, eq=False)
class Core(Reduction):
    """For mc and dc: the submatrix `signs` that is left without the rows and columns that come free.

    A row comes free if another equals or extends it up to sign, and then takes that row's vector; or if it has at most
    one observed cell, and then takes that column's vector. The core may be empty, and then mc = dc = 1.
    """

    signs: Signs
    rows: Indices
    columns: Indices
    whole: Signs
    _copies: tuple[_Copies, ...]

    def lift_lower(self, witness: Weights | Obstruction) -> Witness:
        if isinstance(witness, Weights):
            return Part(self.rows, self.columns).spread(self.whole.shape, witness)
        return replace(witness, rows=self.rows[witness.rows], columns=self.columns[witness.columns])

    def lift_upper(self, witness: Factors | SignChanges) -> Witness:
        return self.lifted(witness) if isinstance(witness, Factors) else _lifted_order(self, witness)

    def restricted(self, factors: Factors) -> Factors:
        return Factors(factors.U[self.rows], factors.V[self.columns])

    def lifted(self, factors: Factors) -> Factors:
        """Factors for the whole matrix. For mc, all rows of the given ones must have length 1."""
        n, m = self.whole.shape
        if self.signs.shape == (n, m):
            return factors
        vectors = np.zeros((n + m, factors.U.shape[1]), dtype=np.result_type(factors.U, factors.V))
        vectors[:, 0] = 1  # for the nodes that are free of any constraint
        vectors[self.rows], vectors[n + self.columns] = factors.U, factors.V
        for copies in reversed(self._copies):
            vectors[copies.nodes] = copies.signs[:, None] * vectors[copies.sources]
        return Factors(vectors[:n], vectors[n:])

    @staticmethod
    def nothing(dtype: DTypeLike) -> Factors:
        """The factors of an empty core, in one dimension."""
        return Factors(np.ones((0, 1), dtype=dtype), np.ones((0, 1), dtype=dtype))


def core_of(signs: Signs) -> Core:
    n, m = signs.shape
    view, own, other = signs, np.arange(n), n + np.arange(m)
    copies: list[_Copies] = []
    idle_sides = 0
    while idle_sides < 2 and view.size:
        before = len(own) + len(other)
        is_full = min(view.shape) > 1 and view.all()  # then only a repeated row comes free
        if not is_full:
            view, own, other = _without_leaves(view, own, other, copies)
        for covered_rows in (_repeated_rows,) if is_full else (_repeated_rows, _extended_rows):
            if view.size and (covered := covered_rows(view)).nodes.size:
                copies.append(_Copies(own[covered.nodes], own[covered.sources], covered.signs))
                view, own = np.delete(view, covered.nodes, axis=0), np.delete(own, covered.nodes)
        idle_sides = idle_sides + 1 if len(own) + len(other) == before else 0
        view, own, other = view.T, other, own
    if not view.size:
        view, own, other = view[:0, :0], own[:0], other[:0]
    elif own[0] >= n:
        view, own, other = view.T, other, own
    return Core(np.array(view, order="C"), own, other - n, signs, tuple(copies))


def _without_leaves(
    signs: Signs, rows: Indices, columns: Indices, copies: list[_Copies]
) -> tuple[Signs, Indices, Indices]:
    """Peels both sides with running counts, since a long chain would otherwise take a pass for every link."""
    views, nodes = (signs, signs.T), (rows, columns)
    counts = [np.count_nonzero(view, axis=1) for view in views]
    if min(counts[0].min(), counts[1].min()) > 1:
        return signs, rows, columns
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
    return signs[alive[0]][:, alive[1]], rows[alive[0]], columns[alive[1]]


def _repeated_rows(signs: Signs) -> _Copies:
    sources, leading = _first_equals(signs)
    (repeated,) = ((sources != np.arange(len(signs))) * leading).nonzero()
    return _Copies(repeated, sources[repeated], (leading * leading[sources])[repeated])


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


def _lifted_order(core: Core, witness: SignChanges) -> SignChanges:
    """A column that copies another stands next to it. One that came free in another way goes to the front."""
    view = core.whole.T if witness.transposed else core.whole
    # Signed places, as vectors of one dimension. The core gives a free column 0 or +-1, so they start at 2.
    places = np.zeros((len(witness.order), 1), dtype=np.intp)
    places[witness.order, 0] = witness.flips * (2 + np.arange(len(witness.order)))
    others = np.zeros((core.signs.size // len(places), 1), dtype=np.intp)
    if witness.transposed:
        signed_places = core.lifted(Factors(places, others)).U[:, 0]
    else:
        signed_places = core.lifted(Factors(others, places)).V[:, 0]
    order = np.argsort(np.abs(signed_places), kind="stable")
    flips = np.where(signed_places[order] < 0, np.int8(-1), np.int8(1))

    first = np.zeros(len(view), dtype=np.int8)  # each row's first observed sign, in the part arranged so far
    for place in reversed(range(len(order))):
        column = view[:, order[place]]
        if abs(signed_places[order[place]]) < 2:
            flips[place] = -1 if (column * first).sum() < 0 else 1
        first = np.where(column != 0, column * flips[place], first)
    return SignChanges(order, flips, witness.transposed)
