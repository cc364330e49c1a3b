"""Dimensional complexity, also called sign rank."""

from dataclasses import replace
from time import monotonic
from typing import Any

import numpy as np

from signmat.certificates.witnesses import Factors, Forster, OddCycle
from signmat.complexity.core import Core, core_of
from signmat.complexity.margin import measure_max
from signmat.complexity.measuring import lifted, measured
from signmat.complexity.result import Result
from signmat.complexity.settings import OnProgress, Settings
from signmat.matrix import SignMatrix, as_sign_matrix
from signmat.matrix.storage import Signs
from signmat.solvers.budget import Budget, Status, budgeted
from signmat.solvers.driver import Stopping
from signmat.solvers.problem import Estimate, Estimates, Search, Step
from signmat.solvers.rank.projection import random_projection
from signmat.solvers.rank.schedule import rank_search

# Random projection needs good max-margin factors, not the best.
_ROUGH_MARGIN = Settings(tol=1e-2, max_iterations=60)


def dimensional_complexity(
    Y: Any, *, time_limit: float | None = None, seed: int = 0, progress: OnProgress | None = None
) -> Result:
    """A proved interval for dc(Y): the least rank of an X with Y * X > 0 on the observed entries.

    That is the fewest dimensions in which vectors for the rows and columns get every sign right. Computing it is hard,
    so the ends often stay apart; the status is then "effort_limit". The result's `projection` holds the estimate by
    random projection of Srebro and Shraibman's Lemma 5.

    Examples
    --------
    >>> dimensional_complexity([[1, 1, 1], [1, -1, 1]])
    Result(dc: exactly 2, converged)
    """
    settings = Settings(seed=seed, progress=progress)
    with budgeted(time_limit) as budget:
        return measure_dimension(as_sign_matrix(Y), settings, budget)


def measure_dimension(matrix: SignMatrix, settings: Settings, budget: Budget, margin: Result | None = None) -> Result:
    """`margin` is the matrix's mc, if it has been computed."""
    started = monotonic()
    margin = margin or measure_max(matrix, replace(_ROUGH_MARGIN, progress=settings.progress), budget.share(1 / 3))
    factors = margin.upper_witness

    def plan(signs: Signs) -> Search:
        core = core_of(signs)
        if not core.signs.size:
            on_a_line = Estimate(1, lambda: core.lifted(Factors(np.ones((0, 1)), np.ones((0, 1)))))
            return iter([Step(Estimates(upper=on_a_line), 0.0)])
        search = rank_search(core.signs, Factors(factors.U[core.rows], factors.V[core.columns]))
        return lifted(search, lambda witness: _renumbered(core, witness), core.lifted)

    stopping = Stopping(0.0, budget, when_exhausted=Status.EFFORT_LIMIT, proves_at_once=True)
    result = measured("dc", matrix, plan, stopping, settings)
    projection, bound = random_projection(matrix.to_dense(), margin._bracket.upper, settings.seed, budget)
    bracket = result._bracket.tightened("upper", bound) if bound else result._bracket
    status = Status.CONVERGED if bracket.closes(0) else budget.objection() or result.status
    return replace(result, _bracket=bracket, status=status, seconds=monotonic() - started, projection=projection)


def _renumbered(core: Core, witness: OddCycle | Forster) -> OddCycle | Forster:
    return replace(witness, rows=core.rows[witness.rows], columns=core.columns[witness.columns])
