"""Witnesses: plain arrays that prove nothing until the checker has judged them.

A field named `f` is stored in a certificate under `<measure>_<PREFIX>f`. Rows and columns count from 0.
"""

from dataclasses import dataclass, fields
from typing import Any, ClassVar, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


@dataclass(frozen=True, eq=False, repr=False)
class Witness:
    PREFIX: ClassVar[str] = ""

    @classmethod
    def keys(cls, measure: str) -> list[str]:
        return [f"{measure}_{cls.PREFIX}{field.name}" for field in fields(cls)]

    def arrays(self) -> list[Array]:
        return [getattr(self, field.name) for field in fields(self)]

    def __repr__(self) -> str:
        shapes = (f"{field.name}: {' x '.join(map(str, getattr(self, field.name).shape))}" for field in fields(self))
        return f"{type(self).__name__}({', '.join(shapes)})"


@dataclass(frozen=True, eq=False, repr=False)
class Factors(Witness):
    """A vector for each row and each column, with Y * (U V') > 0 on the observed cells. Proves any upper end."""

    U: Array
    V: Array


@dataclass(frozen=True, eq=False, repr=False)
class CellWeights(Witness):
    """Non-negative weights on the observed cells. Proves tc's lower end."""

    Q: Array


@dataclass(frozen=True, eq=False, repr=False)
class Weights(Witness):
    """Non-negative weights on the observed cells, the rows and the columns. Proves mc's lower end."""

    Q: Array
    a: Array
    b: Array


@dataclass(frozen=True, eq=False, repr=False)
class AnyEntry(Witness):
    """Nothing to store: one observed entry proves dc >= 1."""


@dataclass(frozen=True, eq=False, repr=False)
class OddCycle(Witness):
    """The cells (rows[k], columns[k]) and (rows[k + 1], columns[k]), cyclically, multiply to -1. Proves dc >= 2."""

    PREFIX = "cycle_"
    rows: Array
    columns: Array


@dataclass(frozen=True, eq=False, repr=False)
class Forster(Witness):
    """A submatrix, positive weights r and c on its sides, and magnitudes A for its cells. Proves dc's lower end."""

    PREFIX = "forster_"
    rows: Array
    columns: Array
    r: Array
    c: Array
    A: Array
