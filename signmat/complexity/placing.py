"""The steps of an embedding on one matrix, each under the budget and each judged by the checker."""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from signmat.certificates.checker import prove
from signmat.certificates.rank_bounds import wrong_cells
from signmat.certificates.rounding import Caution
from signmat.certificates.witnesses import Factors
from signmat.complexity.core import Core, core_of
from signmat.errors import CertificateError
from signmat.matrix.storage import Indices, Signs
from signmat.memory import fits_in_memory
from signmat.solvers.budget import Budget
from signmat.solvers.rank.fewest_errors import fewest_errors
from signmat.solvers.rank.integers import on_sphere
from signmat.solvers.rank.schedule import default_seconds
from signmat.solvers.rank.small_integers import small_integers
from signmat.solvers.rank.starts import conditioned
from signmat.solvers.rank.widening import widening

# L-BFGS holds some forty copies of the vectors, and narrow ones have a few square matrices each.
_WIDENING_BYTES_PER_COORDINATE = 800
# Only narrow factors come from polynomials, and conditioning wide ones is slow.
_CONDITIONED_WIDTH = 24
_LEAST_SECONDS = 0.1
_MOST_SECONDS = 40


class Placing:
    def __init__(self, signs: Signs, budget: Budget, generator: np.random.Generator) -> None:
        self.budget, self._signs, self._generator = budget, signs, generator

    @cached_property
    def _core(self) -> Core:
        return core_of(self._signs)

    @property
    def enough(self) -> int:
        """A dimension at which the best margin of all, 1 / mc, can be had."""
        return max(min(self._core.signs.shape), 1)

    def wrong(self, factors: Factors) -> Indices:
        cells = wrong_cells(self._signs, factors, Caution.CLAIMING)
        return np.fromiter(cells, dtype=np.dtype((np.intp, 2)))

    def margin(self, factors: Factors) -> float:
        """The least cosine from below, for factors with no wrong sign; 0 if it is lost in rounding.

        Scaling the rows rounds each entry once more, which the claim's spare allowance covers.
        """
        try:
            bound = prove("mc", "upper", self._signs, on_sphere(factors)).value
        except CertificateError:
            return 0.0
        return 1.0 if bound == 1 else math.nextafter(1 / bound, 0)

    def widened(self, start: Factors, dimension: int, *, share: float) -> Factors:
        """Unit vectors, unless floats cannot keep the start's signs. Dimensions that cannot help are left out."""
        core, width = self._core, max(start.U.shape[1], min(dimension, self.enough))
        if not core.signs.size:
            return core.on_a_line()
        candidates = [on_sphere(start)]
        if start.U.shape[1] <= _CONDITIONED_WIDTH:
            candidates.append(conditioned(start))
        best = max(candidates, key=self.margin)
        if not self.budget.objection() and fits_in_memory(
            _WIDENING_BYTES_PER_COORDINATE * sum(core.full_shape) * width
        ):
            search = widening(core.signs, self._on_core(best), width, self._seconds(share), self._generator)
            best = core.lifted(self._last(search, share) or self._on_core(best))
        return best if self.margin(best) else start

    def with_fewest_errors(self, wider: Factors, dimension: int) -> Factors:
        """On the whole matrix, not its core, since a repeated row counts each time."""
        search = fewest_errors(self._signs, wider, dimension, self._seconds(1), self._generator)
        start = next(search)
        return self._last(search, 0.7) or start

    def in_small_integers(self, factors: Factors) -> Factors | None:
        core = self._core
        if not core.signs.size:
            return core.on_a_line(np.int64)
        found = self._last(small_integers(core.signs, self._on_core(factors), self._seconds(0.5), self._generator), 1)
        return found and core.lifted(found)

    def _on_core(self, factors: Factors) -> Factors:
        return Factors(factors.U[self._core.rows], factors.V[self._core.columns])

    def _seconds(self, share: float) -> float:
        """Nominal work. Under a time limit the clock decides, and each search has a last attempt."""
        if self.budget.deadline < math.inf:
            return math.inf
        return share * min(max(default_seconds(self._core.signs.shape), _LEAST_SECONDS), _MOST_SECONDS)

    def _last(self, search: Iterator[Factors], share: float) -> Factors | None:
        budget, found = self.budget.share(share), None
        for found in search:  # noqa: B007
            if budget.objection():
                break
        return found


def padded(factors: Factors, width: int) -> Factors:
    return Factors(*(np.pad(side, ((0, 0), (0, width - side.shape[1]))) for side in factors.arrays()))
