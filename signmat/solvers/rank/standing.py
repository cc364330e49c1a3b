"""What the methods for the sign rank share: the proved ends, and how they announce work and witnesses."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from signmat.certificates.witnesses import Witness
from signmat.matrix.storage import Floats, Indices, Signs
from signmat.solvers.problem import NOTHING_NEW, Estimate, Estimates, Step

# Work is counted in nominal seconds: formulas in the sizes, fitted on one core. No clock is read, so a run repeats.
FLOPS_PER_SECOND = 5e10


@dataclass(eq=False)
class Standing:
    """The ends are set by whoever runs the checker. A method reads them, and so never builds on an unproved claim."""

    signs: Signs
    lower: int
    upper: int
    # For each row and each column, how much of the blame for the last failed descent it bears.
    strain: tuple[Floats, Floats] | None = None

    def view(self, transposed: bool) -> Signs:
        return self.signs.T if transposed else self.signs

    @cached_property
    def _by_minority(self) -> tuple[Indices, Indices]:
        signs = self.signs
        for axis in (1, 0):  # negating rows and columns must not hide that most entries are alike
            signs = signs * np.where(signs.sum(axis=axis, keepdims=True) > 0, np.int8(-1), np.int8(1))
        rows, columns = (np.argsort(-np.count_nonzero(signs > 0, axis=axis), kind="stable") for axis in (1, 0))
        return rows, columns

    def busiest_columns(self, transposed: bool, count: int) -> Indices:
        """The columns of that view with most entries of their rarer sign: in a graph, the hubs."""
        return self._by_minority[not transposed][:count]


def work(seconds: float) -> Step:
    """Announces the work that a method does next."""
    return Step(NOTHING_NEW, seconds * FLOPS_PER_SECOND)


def lower_found(rank: int, witness: Witness) -> Step:
    return Step(Estimates(lower=Estimate(rank, lambda: witness)), 0.0)


def upper_found(rank: int, witness: Witness) -> Step:
    return Step(Estimates(upper=Estimate(rank, lambda: witness)), 0.0)
