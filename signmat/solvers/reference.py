"""The CVXPY back end: the semidefinite program in margin form, for SCS or Clarabel.

Maximise g over positive semidefinite Z = [[A, X], [X', B]] with Y * X >= g on the observed cells, and diag(Z) = 1 for
mc, or a share-weighted trace of 2 for tc. The measure is 1 / g. Neither the solver's value nor its "optimal" proves
anything, so only its points are used, as witnesses.
"""

import math
import warnings
from typing import Any

import numpy as np

from signmat.solvers.budget import Budget
from signmat.solvers.estimates import lower_estimate
from signmat.solvers.problem import NOTHING_NEW, Estimates, Problem, Search, Step
from signmat.solvers.repair import repaired_upper

_SCS_FINEST = 1e-10


def reference_memory(problem: Problem, solver: str) -> int:
    size = sum(problem.shape)
    unknowns = size * (size + 1) // 2
    # Clarabel factorises a dense block with a row and a column for each entry of Z.
    return 4000 * unknowns + (60 * unknowns**2 if solver == "clarabel" else 0)


class MarginProgram:
    def __init__(self, problem: Problem) -> None:
        import cvxpy

        n, m = problem.shape
        self._problem = problem
        self._cells = rows, columns = np.nonzero(problem.signs)
        self._gram = cvxpy.Variable((n + m, n + m), PSD=True)
        self._margin = cvxpy.Variable()
        signs = problem.signs[rows, columns].astype(np.float64)
        self._signs_hold = cvxpy.multiply(signs, self._gram[rows, n + columns]) >= self._margin
        diagonal = cvxpy.diag(self._gram)
        if problem.shares is None:
            self._lengths = diagonal == 1
        else:
            self._lengths = math.sqrt(n * m) * (np.concatenate(problem.shares) @ diagonal) == 2 * math.sqrt(n * m)
        self._program = cvxpy.Problem(cvxpy.Maximize(self._margin), [self._signs_hold, self._lengths])

    def solve(self, solver: str, **options: Any) -> float:
        """The solver's own value of the measure, or NaN if it failed."""
        import cvxpy

        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # "may be inaccurate": the checker says how inaccurate
            try:
                self._program.solve(solver=solver.upper(), **options)
            except cvxpy.SolverError:
                return math.nan
        return 1 / float(self._margin.value) if self._margin.value else math.nan

    @property
    def status(self) -> str:
        return str(self._program.status)

    @property
    def iterations(self) -> int:
        return int(self._program.solver_stats.num_iters)

    def estimates(self) -> Estimates:
        problem, n = self._problem, self._problem.shape[0]
        cells = np.zeros(problem.shape)
        cells[self._cells] = np.maximum(self._signs_hold.dual_value, 0)
        found = NOTHING_NEW
        if problem.shares is None:
            # The multipliers of the diagonal and the sums of Q agree at the optimum; short of it, either may be better.
            sums = np.concatenate([cells.sum(axis=1), cells.sum(axis=0)])
            for weights in (np.abs(self._lengths.dual_value), sums):
                for floor in (1e-12, 1e-7, 1e-5):
                    floored = weights + floor * weights.mean()
                    found = found.tightened(Estimates(lower_estimate(problem, cells, floored[:n], floored[n:])))
        else:
            found = Estimates(lower_estimate(problem, cells, *problem.shares))
        values, vectors = np.linalg.eigh(self._gram.value)
        factor = vectors[:, values > 0] * np.sqrt(values[values > 0] / abs(self._margin.value))
        return Estimates(found.lower, repaired_upper(problem, factor[:n], factor[n:], found.lower_value))


def reference(problem: Problem, tol: float, *, solver: str, budget: Budget, max_iterations: int | None) -> Search:
    """A step is one solve. SCS's tolerance bounds no error, so it is run again, finer, while the gap stays open."""
    yield Step(NOTHING_NEW, 0.0)
    program = MarginProgram(problem)
    accuracy = max(min(tol / 10, 1e-5), _SCS_FINEST)
    while not budget.objection():
        options: dict[str, Any] = {"eps": accuracy} if solver == "scs" else {}
        if budget.deadline < math.inf:
            options["time_limit_secs" if solver == "scs" else "time_limit"] = max(budget.seconds_left, 1e-3)
        if max_iterations is not None:
            options["max_iters" if solver == "scs" else "max_iter"] = max_iterations
        if math.isnan(program.solve(solver, **options)):
            return
        yield Step(program.estimates(), 0.0)
        if solver != "scs" or max_iterations is not None or accuracy <= _SCS_FINEST:
            return
        accuracy = max(accuracy / 10, _SCS_FINEST)
