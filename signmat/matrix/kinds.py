"""The kinds of matrix: the ways in which entries are held. Among signs, 0 stands for missing.

Each kind answers the same questions in its own terms, so that no caller asks which one it has. Sizes are Python
integers. A kind never looks at the free memory: `building_bytes` says what `dense` would take, and the caller decides.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from signmat.errors import CertificateError, TooLargeError
from signmat.matrix.cell_list import MOST_CELLS, CellList, is_worth_listing
from signmat.matrix.fourier import krawtchouk, walsh_hadamard
from signmat.matrix.validation import Array, first_place, is_ternary, require_real, take, whole_scalar

Signs: TypeAlias = NDArray[np.int8]
Floats: TypeAlias = NDArray[np.floating[Any]]
Indices: TypeAlias = NDArray[np.intp]

SIGN_NAMED = {"positive": 1, "negative": -1, "missing": 0}
SIGN_WORDS = {1: "+1", -1: "-1", 0: "missing"}

# Up to this side, every measure of a tensor power is within the range of floats.
_LONGEST_SIDE_IN_BITS = 1000
# Up to this many bits, a function of x xor y is also treated as cells: explained, shuffled, drawn and searched for dc.
_FEW_BITS = 8


class Kind(ABC):
    # The array by which a file shows that it holds this kind.
    KEY: ClassVar[str]
    # For a kind that holds no cells: what to do where they are needed and do not fit.
    WAY_OUT: ClassVar[str | None] = None

    @property
    def held_as(self) -> str | None:
        """What it is held as, if it is not to be treated as cells."""
        return None

    @property
    @abstractmethod
    def shape(self) -> tuple[int, int]: ...

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def base(self) -> "Kind":
        """The matrix that the witnesses of mc, tc and dc speak of. This one is its Kronecker power `exponent`."""
        return self

    @property
    def exponent(self) -> int:
        return 1

    @abstractmethod
    def values(self) -> Floats:
        """Every entry as a float, with NaN for missing."""

    @abstractmethod
    def to_arrays(self) -> dict[str, Array]:
        """Its keys in a file."""

    @classmethod
    @abstractmethod
    def take(cls, arrays: dict[str, Array]) -> Self:
        """From a file, which is not trusted. Removes the keys that it uses."""

    @classmethod
    def shape_stored_as(cls, shape: tuple[int, ...]) -> tuple[int, ...]:
        """The shape of the base, if the array under `KEY` has this one."""
        return shape


class SignKind(Kind):
    @property
    def background(self) -> int | None:
        """The sign of all cells that are not listed, if it is held as a list."""
        return None

    @property
    def building_bytes(self) -> int:
        return self.size

    @abstractmethod
    def count(self, sign: int) -> int: ...

    @abstractmethod
    def fullest_lines(self) -> tuple[int, int]:
        """The most entries observed in a row, and in a column."""

    def fullest_line(self) -> int:
        """The lesser of the two, which bounds dc and mc^2."""
        return min(self.fullest_lines())

    @abstractmethod
    def occupied_shape(self) -> tuple[int, int]:
        """How many rows, and how many columns, have an observed entry."""

    @abstractmethod
    def majority_errors(self) -> int:
        """The wrong signs if every row follows each column's majority."""

    @abstractmethod
    def transposed(self) -> Self: ...

    @abstractmethod
    def entries(self, rows: Indices, columns: Indices) -> Signs:
        """The cells (rows[k], columns[k]). The two arrays broadcast."""

    def submatrix(self, rows: Indices, columns: Indices | None = None) -> Signs:
        """By default with all columns."""
        return self.entries(rows[:, None], np.arange(self.shape[1]) if columns is None else columns)

    @abstractmethod
    def dense(self) -> Signs:
        """Every entry, read-only."""

    def commoner_background(self) -> int:
        """Of missing and -1, the one that leaves fewer cells to list."""
        return 0 if self.count(0) >= self.count(-1) else -1

    def listed(self, background: int | None = None) -> "Listed":
        """The cells that differ from the background, which is by default the commoner of -1 and missing."""
        if background is None:
            background = self.commoner_background()
        return Listed(CellList.of(self.dense(), background))

    def known_rank(self) -> int | None:
        """That of a full matrix, if it follows from how it is held."""
        return None

    def with_diagonal(self, sign: int) -> "SignKind":
        signs = self.dense().copy()
        np.fill_diagonal(signs, sign)
        return Dense(signs)

    def values(self) -> Floats:
        return np.array([np.nan, 1.0, -1.0])[self.dense()]

    def to_arrays(self) -> dict[str, Array]:
        """The size and the counts decide how cells are stored, not how they are held."""
        for background in (0, -1):
            if is_worth_listing(self.size, self.size - self.count(background)):
                return self.listed(background).cells.to_arrays("Y")
        return {"Y": self.dense()}


@dataclass(frozen=True, eq=False)
class Dense(SignKind):
    """Every cell. It takes over `signs`, which no one may change afterwards."""

    KEY = "Y"
    signs: Signs

    def __post_init__(self) -> None:
        _frozen(self.signs)

    @property
    def shape(self) -> tuple[int, int]:
        return self.signs.shape[0], self.signs.shape[1]

    @property
    def building_bytes(self) -> int:
        return 0

    def count(self, sign: int) -> int:
        return int(np.count_nonzero(self.signs == sign))

    def fullest_lines(self) -> tuple[int, int]:
        if self.signs.all():
            return self.shape[::-1]
        return int(np.count_nonzero(self.signs, axis=1).max()), int(np.count_nonzero(self.signs, axis=0).max())

    def occupied_shape(self) -> tuple[int, int]:
        return int(self.signs.any(axis=1).sum()), int(self.signs.any(axis=0).sum())

    def majority_errors(self) -> int:
        return int(np.minimum(*(np.count_nonzero(self.signs == sign, axis=0) for sign in (1, -1))).sum())

    def transposed(self) -> Self:
        return type(self)(self.signs.T.copy())

    def entries(self, rows: Indices, columns: Indices) -> Signs:
        return self.signs[rows, columns]

    def submatrix(self, rows: Indices, columns: Indices | None = None) -> Signs:
        return self.signs[rows] if columns is None else self.signs[np.ix_(rows, columns)]

    def dense(self) -> Signs:
        return _frozen(self.signs.view())  # a copy or a pickle of the array has lost the flag

    @classmethod
    def take(cls, arrays: dict[str, Array], key: str = KEY) -> Self:
        signs = take(arrays, key)
        require_real(key, signs, (None, None))
        if signs.dtype.kind == "b":
            raise CertificateError(f"{key} is boolean, so False could be -1 or missing")
        signs = _as_signs(key, signs)
        if not signs.any():
            raise CertificateError(f"{key} has no observed entry")
        return cls(signs)


@dataclass(frozen=True, eq=False)
class Listed(SignKind):
    """Distinct cells with their signs as int8. Every other cell holds the background, which is -1 or 0."""

    KEY = "Y_shape"
    cells: CellList

    def __post_init__(self) -> None:
        for array in (self.cells.rows, self.cells.columns, self.cells.values):
            _frozen(array)

    @classmethod
    def of(cls, shape: tuple[int, int], rows: Indices, columns: Indices, signs: Signs, background: int) -> Self:
        return cls(CellList(shape, background, rows, columns, signs))

    @property
    def shape(self) -> tuple[int, int]:
        return self.cells.shape

    @property
    def background(self) -> int:
        return self.cells.background

    def count(self, sign: int) -> int:
        signs = self.cells.values
        return int(np.count_nonzero(signs == sign)) + (self.size - signs.size if sign == self.background else 0)

    def fullest_lines(self) -> tuple[int, int]:
        cells, (n, m) = self.cells, self.shape
        departs = (cells.values != 0) != bool(self.background)
        fullest = []
        for lines, count, length in ((cells.rows, n, m), (cells.columns, m, n)):
            departures = np.unique(lines[departs], return_counts=True)[1]
            if self.background:
                fullest.append(length - (int(departures.min()) if len(departures) == count else 0))
            else:
                fullest.append(int(departures.max(initial=0)))
        return fullest[0], fullest[1]

    def occupied_shape(self) -> tuple[int, int]:
        cells, (n, m) = self.cells, self.shape
        departs = (cells.values != 0) != bool(self.background)
        in_rows, in_columns = (
            np.unique(lines[departs], return_counts=True)[1] for lines in (cells.rows, cells.columns)
        )
        if self.background:
            return n - int(np.count_nonzero(in_rows == m)), m - int(np.count_nonzero(in_columns == n))
        return len(in_rows), len(in_columns)

    def majority_errors(self) -> int:
        cells = self.cells
        _, columns, listed = np.unique(cells.columns, return_inverse=True, return_counts=True)
        positive, negative = (np.bincount(columns[cells.values == sign], minlength=len(listed)) for sign in (1, -1))
        return int(np.minimum(positive, negative + (self.shape[0] - listed) * bool(self.background)).sum())

    def transposed(self) -> Self:
        cells = self.cells
        return type(self)(cells._replace(shape=cells.shape[::-1], rows=cells.columns, columns=cells.rows))

    def entries(self, rows: Indices, columns: Indices) -> Signs:
        numbers, signs = self._in_order
        wanted = rows.astype(np.int64) * self.shape[1] + columns.astype(np.int64)
        places = np.searchsorted(numbers, wanted)
        return np.where(numbers[places] == wanted, signs[places], np.int8(self.background))

    def submatrix(self, rows: Indices, columns: Indices | None = None) -> Signs:
        """It goes through the listed cells of these rows, not through the cells of the answer."""
        (numbers, signs), m = self._in_order, self.shape[1]
        starts, ends = (np.searchsorted(numbers, (rows.astype(np.int64) + step) * m) for step in (0, 1))
        in_row = np.repeat(np.arange(len(rows)), ends - starts)
        places = np.arange(len(in_row)) + (ends - np.cumsum(ends - starts))[in_row]
        in_column, signs = numbers[places] % m, signs[places]
        if columns is None:
            return CellList((len(rows), m), self.background, in_row, in_column, signs).filled()
        distinct, back = np.unique(columns.astype(np.int64), return_inverse=True)
        kept = np.isin(in_column, distinct)
        cells = in_row[kept], np.searchsorted(distinct, in_column[kept]), signs[kept]
        return CellList((len(rows), len(distinct)), self.background, *cells).filled()[:, back]

    @cached_property
    def _in_order(self) -> tuple[NDArray[np.int64], Signs]:
        """The cells' numbers, row by row, and their signs. One more, past the last cell, ends every search."""
        if self.size > MOST_CELLS:
            raise TooLargeError("the matrix has too many cells to number them; leave out its empty rows and columns")
        numbers = np.append(self.cells.rows.astype(np.int64) * self.shape[1] + self.cells.columns, self.size)
        order = np.argsort(numbers, kind="stable")
        return numbers[order], np.append(self.cells.values, np.int8(0))[order]

    def dense(self) -> Signs:
        return _frozen(self.cells.filled())

    def listed(self, background: int | None = None) -> "Listed":
        if background not in (None, self.background):
            return super().listed(background)
        return self._keeping(self.cells.values != self.background)

    def with_diagonal(self, sign: int) -> "Listed":
        cells = self._keeping(self.cells.rows != self.cells.columns).cells
        changed = np.arange(0 if sign == self.background else min(self.shape))
        rows, columns = np.concatenate([cells.rows, changed]), np.concatenate([cells.columns, changed])
        signs = np.concatenate([cells.values, np.full(changed.size, sign, dtype=np.int8)])
        return Listed(cells._replace(rows=rows, columns=columns, values=signs))

    def _keeping(self, kept: NDArray[np.bool_]) -> "Listed":
        if kept.all():
            return self
        cells = self.cells
        return Listed(cells._replace(rows=cells.rows[kept], columns=cells.columns[kept], values=cells.values[kept]))

    @classmethod
    def take(cls, arrays: dict[str, Array]) -> Self:
        cells = CellList.take(arrays, "Y")
        kind = cls(cells._replace(values=_as_signs("Y_values", cells.values)))
        if kind.count(0) == kind.size:
            raise CertificateError("Y has no observed entry")
        return kind


@dataclass(frozen=True, eq=False)
class Power(SignKind):
    """The Kronecker product of so many copies of a factor that holds its cells."""

    KEY = "Y_factor"
    WAY_OUT = "choose a smaller power; only mc, tc and dc are answered from its factor"
    factor: SignKind
    copies: int

    def __post_init__(self) -> None:
        side = max(*self.factor.shape, 2)
        if self.copies >= _LONGEST_SIDE_IN_BITS or (side**self.copies).bit_length() > _LONGEST_SIDE_IN_BITS:
            raise TooLargeError(
                f"tensor power {self.copies} would take 2^{_LONGEST_SIDE_IN_BITS} bytes or more, "
                "and its measures could overflow a float; choose a smaller power"
            )

    @property
    def shape(self) -> tuple[int, int]:
        rows, columns = self.factor.shape
        return rows**self.copies, columns**self.copies

    @property
    def held_as(self) -> str:
        return "its factor and exponent"

    @property
    def base(self) -> SignKind:
        return self.factor

    @property
    def exponent(self) -> int:
        return self.copies

    @property
    def building_bytes(self) -> int:
        return 4 * self.size

    def count(self, sign: int) -> int:
        positive, negative = self.factor.count(1), self.factor.count(-1)
        observed, excess = (positive + negative) ** self.copies, (positive - negative) ** self.copies
        return (observed + sign * excess) // 2 if sign else self.size - observed

    def fullest_lines(self) -> tuple[int, int]:
        row, column = self.factor.fullest_lines()
        return row**self.copies, column**self.copies

    def occupied_shape(self) -> tuple[int, int]:
        rows, columns = self.factor.occupied_shape()
        return rows**self.copies, columns**self.copies

    def majority_errors(self) -> int:
        """The lead of a column's majority is a product of the leads in the factor's columns."""
        observed = self.factor.size - self.factor.count(0)
        return (observed**self.copies - (observed - 2 * self.factor.majority_errors()) ** self.copies) // 2

    def transposed(self) -> Self:
        return type(self)(self.factor.transposed(), self.copies)

    def entries(self, rows: Indices, columns: Indices) -> Signs:
        """Each digit of the two indices picks an entry of the factor."""
        (n, m), signs = self.factor.shape, np.ones((), dtype=np.int8)
        for _ in range(self.copies):
            signs = signs * self.factor.entries(rows % n, columns % m)
            rows, columns = rows // n, columns // m
        return signs

    def dense(self) -> Signs:
        factor, signs = self.factor.dense(), np.ones((1, 1), dtype=np.int8)
        for _ in range(self.copies):
            signs = np.kron(signs, factor).astype(np.int8, copy=False)
        return _frozen(signs)

    def to_arrays(self) -> dict[str, Array]:
        return {"Y_factor": self.factor.dense(), "Y_exponent": np.array(self.copies)}

    @classmethod
    def take(cls, arrays: dict[str, Array]) -> Self:
        factor = Dense.take(arrays, "Y_factor")
        try:
            return cls(factor, whole_scalar("Y_exponent", take(arrays, "Y_exponent"), 1, 2**62))
        except TooLargeError as error:
            raise CertificateError(f"Y_exponent is too large: {error}") from error


@dataclass(frozen=True, eq=False)
class XorKind(SignKind):
    """Y(x, y) = f(x xor y) on words of bits. The words fall into classes, and `signs` has f's value on each.

    The Fourier transform of a function of the classes is one too. Its values are int64, if their magnitudes over all
    words sum to less than 2^63, or else Python integers.
    """

    MOST_BITS: ClassVar[int]
    CLASSES: ClassVar[str]
    WAY_OUT = "choose fewer bits; only mc, tc, dc and the least norms are answered without the entries"
    signs: Signs

    def __post_init__(self) -> None:
        _frozen(self.signs)

    @property
    @abstractmethod
    def bits(self) -> int: ...

    @abstractmethod
    def classes(self, words: Array) -> Array: ...

    @abstractmethod
    def total(self, values: Array) -> int:
        """The sum over all words."""

    @abstractmethod
    def transform(self, values: Array) -> Array: ...

    @property
    def held_as(self) -> str | None:
        return None if self.bits <= _FEW_BITS else f"a sign for each {self.CLASSES}"

    @property
    def shape(self) -> tuple[int, int]:
        return 2**self.bits, 2**self.bits

    @property
    def building_bytes(self) -> int:
        return 2 * self.size

    def count(self, sign: int) -> int:
        return self.shape[0] * self.total(self.signs == sign)

    def fullest_lines(self) -> tuple[int, int]:
        observed = self.total(self.signs != 0)
        return observed, observed

    def occupied_shape(self) -> tuple[int, int]:
        return self.shape if self.signs.any() else (0, 0)

    def majority_errors(self) -> int:
        return min(self.count(1), self.count(-1))

    def known_rank(self) -> int:
        return self.total(self.transform(self.signs.astype(np.int64)) != 0)

    def transposed(self) -> Self:
        return self

    def entries(self, rows: Indices, columns: Indices) -> Signs:
        """An index is the word's last 64 bits, so one that has wrapped round to a negative number is still right."""
        return self.signs[self.classes(rows.astype(np.uint64) ^ columns.astype(np.uint64))]

    def dense(self) -> Signs:
        """Each further bit doubles the rows: the new ones are the old with that bit of the columns flipped."""
        side = self.shape[0]
        signs = self.signs[self.classes(np.arange(side, dtype=np.uint64))][None]
        for bit in range(self.bits):
            signs = np.concatenate([signs, signs[:, np.arange(side) ^ 2**bit]])
        return _frozen(signs)

    def listed(self, background: int | None = None) -> Listed:
        if background is None:
            background = self.commoner_background()
        words = np.arange(self.shape[0])
        first_row = self.signs[self.classes(words)]
        shifts = np.flatnonzero(first_row != background)
        rows, signs = np.repeat(words, len(shifts)), np.tile(first_row[shifts], len(words))
        return Listed.of(self.shape, rows, (words[:, None] ^ shifts).ravel(), signs, background)

    def to_arrays(self) -> dict[str, Array]:
        return {self.KEY: self.signs}

    @classmethod
    def take(cls, arrays: dict[str, Array]) -> Self:
        signs = take(arrays, cls.KEY)
        require_real(cls.KEY, signs, (None,))
        kind = cls(Dense.take({cls.KEY: signs[None]}, cls.KEY).signs[0])
        if not 1 <= kind.bits <= cls.MOST_BITS or kind.classes(np.array(2 ** min(kind.bits, 64) - 1)) >= len(signs):
            raise CertificateError(f"{cls.KEY} must hold a sign for each {cls.CLASSES}, on 1 to {cls.MOST_BITS} bits")
        return kind


class Xor(XorKind):
    """Each word is a class of its own."""

    KEY = "Y_xor"
    MOST_BITS = 26
    CLASSES = "value of x xor y"

    @property
    def bits(self) -> int:
        return (len(self.signs) - 1).bit_length()

    def classes(self, words: Array) -> Array:
        return words

    def total(self, values: Array) -> int:
        if values.dtype != np.int64:
            return int(values.sum())
        return (int((values >> 32).sum()) << 32) + int((values & (2**32 - 1)).sum())  # neither half can overflow

    def transform(self, values: Array) -> Array:
        return walsh_hadamard(values)

    @classmethod
    def shape_stored_as(cls, shape: tuple[int, ...]) -> tuple[int, ...]:
        return 2 * shape


class Distance(XorKind):
    """The class of a word is its number of ones, so that of x xor y is their Hamming distance."""

    KEY = "Y_distance"
    MOST_BITS = 256
    CLASSES = "Hamming distance"

    @property
    def bits(self) -> int:
        return len(self.signs) - 1

    def classes(self, words: Array) -> Array:
        return np.bitwise_count(words)

    def total(self, values: Array) -> int:
        return sum(math.comb(self.bits, ones) * int(value) for ones, value in enumerate(values))

    def transform(self, values: Array) -> Array:
        return values.astype(object) @ krawtchouk(self.bits)


@dataclass(frozen=True, eq=False)
class Real(Kind):
    """Finite numbers in float64, with NaN for missing, which the norms take. It takes over `floats`."""

    KEY = "X"
    floats: Floats

    @property
    def shape(self) -> tuple[int, int]:
        return self.floats.shape[0], self.floats.shape[1]

    def values(self) -> Floats:
        return _frozen(self.floats).view()  # frozen here, since a pickle of the array has lost the flag

    def to_arrays(self) -> dict[str, Array]:
        return {"X": self.floats}

    @classmethod
    def take(cls, arrays: dict[str, Array]) -> Self:
        values = take(arrays, "X")
        if values.ndim != 2 or values.dtype.kind != "f" or values.dtype.itemsize > 8:
            raise CertificateError("X is not a matrix of floats of up to 64 bits")
        if np.isinf(values).any():
            raise CertificateError(f"X is no real matrix: it is infinite at {first_place(np.isinf(values))}")
        if np.isnan(values).all():
            raise CertificateError("X is no real matrix: every entry is missing")
        return cls(values.astype(np.float64))


# A file does not keep Dense and Listed apart, so whatever serves one of them must serve both.
CELL_KINDS: tuple[type[Kind], ...] = (Dense, Listed)
XOR_KINDS: tuple[type[Kind], ...] = (Xor, Distance)
SIGN_KINDS: tuple[type[Kind], ...] = (*CELL_KINDS, Power, *XOR_KINDS)
KINDS: tuple[type[Kind], ...] = (*SIGN_KINDS, Real)


def take_kind(arrays: dict[str, Array]) -> Kind:
    """The matrix of a file. A second one is left over, and so refused by the caller."""
    return kind_stored_in(arrays).take(arrays)


def kind_stored_in(keys: Container[str]) -> type[Kind]:
    return next((kind for kind in KINDS if kind.KEY in keys), Dense)


def _as_signs(key: str, values: Array) -> Signs:
    if not is_ternary(values):
        raise CertificateError(f"{key} is not +1, -1 or 0 at {first_place(~np.isin(values, (-1, 0, 1)))}")
    return values.astype(np.int8)


def _frozen(array: Array) -> Array:
    array.flags.writeable = False
    return array
