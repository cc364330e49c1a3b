"""The one type that every measure returns."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

from signmat.certificates import Certificate
from signmat.certificates.checker import Bracket, End, prove
from signmat.certificates.outward import interval_text
from signmat.certificates.witnesses import Witness
from signmat.matrix import SignMatrix
from signmat.solvers.budget import Status
from signmat.solvers.rank.projection import RandomProjection


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """A proved interval for one measure of one matrix.

    Attributes
    ----------
    measure
        "mc", "tc" or "dc".
    status
        Why the search ended. The interval is proved whatever it says.
    seconds, steps
        What the search and its proof took.
    projection
        For dc, the estimate by random projection, unless that was too dear; otherwise None.
    """

    measure: str
    matrix: SignMatrix
    _bracket: Bracket
    status: Status
    seconds: float
    steps: int
    projection: RandomProjection | None = None

    @property
    def lower(self) -> float:
        """An int for dc."""
        return self._bracket.lower.value

    @property
    def upper(self) -> float:
        """An int for dc."""
        return self._bracket.upper.value

    @property
    def gap(self) -> float:
        """upper / lower - 1."""
        return self.upper / self.lower - 1

    @property
    def lower_witness(self) -> Any:
        """For mc, weights `Q`, `a` and `b`; for tc, weights `Q`; for dc, one of the kinds in docs/sign-rank.md."""
        return self._bracket.lower.witness

    @property
    def upper_witness(self) -> Any:
        """Factors `U` and `V`, with a row for each row and each column of the matrix, in the order of its labels.

        For dc it may be an order with few sign changes instead, where the factors would overflow int64.
        """
        return self._bracket.upper.witness

    @property
    def row_labels(self) -> tuple[Hashable, ...] | None:
        return self.matrix.row_labels

    @property
    def column_labels(self) -> tuple[Hashable, ...] | None:
        return self.matrix.column_labels

    @property
    def certificate(self) -> Certificate:
        return Certificate(self.matrix, {self.measure: self._bracket})

    def __repr__(self) -> str:
        return f"Result({self.measure}: {interval_text(self.lower, self.upper)}, {self.status})"


def tightened(result: Result, end: End, witness: Witness, tol: float) -> Result:
    """The result with what one more witness proves, if that is better."""
    bracket = result._bracket.tightened(end, prove(result.measure, end, result.matrix.to_dense(), witness))
    return replace(result, _bracket=bracket, status=Status.CONVERGED if bracket.closes(tol) else result.status)
