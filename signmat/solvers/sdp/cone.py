"""mc by Douglas-Rachford splitting on the semidefinite cone, with no moving weights.

It minimises M over positive semidefinite G of size n + m, with Y * G_12 >= sqrt(w w') and diag(G) <= M w. Any positive
w gives the same mc and only sets the metric. The problem is convex, so this converges where the main method stalls, at
the price of decomposing the larger matrix. A step is the proximal step of the objective and the linear constraints, a
reflection, and the projection on the cone, which `SymmetricShrinkage` takes exactly or to first order.

For a hinge loss, M is given, and the step size prices what the cells lack.
"""

import math
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from signmat.certificates.witnesses import Factors, Weights
from signmat.solvers.device import Tensor, cast, length, namespace, unit_rows
from signmat.solvers.sdp.acceleration import (
    RELAXATION,
    STEPS_BETWEEN_BALANCINGS,
    Anderson,
    Balance,
    DecompositionSchedule,
    Goal,
)
from signmat.solvers.sdp.hinge import dearest, loss_above, loss_below
from signmat.solvers.sdp.problem import Problem, lower_estimate, spectral_norm
from signmat.solvers.sdp.repair import repaired_upper
from signmat.solvers.sdp.shrinkage import SymmetricShrinkage
from signmat.solvers.search import NOTHING_NEW, Estimates, Method

_MOST_LINEAR_STEPS = 9
# The length of the first dual matrix, as a part of the primal's.
_FIRST_DUAL_SIZE = 0.6
# What is added to every weight of a lower witness.
_FLOOR_OVER_RESIDUAL = 0.3
# The primal part drifts among equally good solutions, which would drive the step size up without end.
_MOST_GROWTH = 3.0


class _Correction(NamedTuple):
    """The symmetric matrix [[0, C], [C', 0]] - diag(y), as C and y. At the solution, it is minus the dual matrix."""

    cells: Tensor
    cuts: Tensor


def cone(problem: Problem, weights: Weights, factors: Factors, goal: Goal, dtype: Any) -> Method:
    """Starts from any two witnesses, which need not be good."""
    state = _State(problem, weights, factors, dtype)
    del weights, factors
    schedule = DecompositionSchedule(goal, _MOST_LINEAR_STEPS)
    positive: SymmetricShrinkage | None = None
    best = NOTHING_NEW
    for step in count(1):
        correction = state.correction()
        reflected = state.plus(state.point, 2, correction)
        projected = schedule.linear_step(positive, reflected, state.unit, state.anderson)
        exactly = projected is None
        found = NOTHING_NEW
        if exactly:
            positive = None  # free its memory first
            positive = SymmetricShrinkage(reflected, 0.0, -math.inf)
            projected = positive.result
            if schedule.estimates_due(exactly=True):
                found = state.estimates(correction, positive.factors()[0])
                best = best.tightened(found)
        yield found
        state.advance(correction, projected)
        gap = None if found is NOTHING_NEW else problem.gap(best.lower_value, best.upper_value)
        schedule.record_step(state.residual, exactly=exactly, gap=gap)
        if step % STEPS_BETWEEN_BALANCINGS == 0 and state.balance_step_size():
            positive = None


class _State:
    def __init__(self, problem: Problem, weights: Weights, factors: Factors, dtype: Any) -> None:
        (n, m), put, xp = problem.shape, problem.device.put, problem.device.xp
        self.problem, self.xp, self.dtype, self.n = problem, xp, dtype, n
        a, b = weights.a / weights.a.sum(), weights.b / weights.b.sum()
        # The two sides count alike, and heavy rows somewhat more than light ones.
        self.metric = put(np.concatenate([np.sqrt((n * a + 0.1) * m / n), np.sqrt((m * b + 0.1) * n / m)]))
        self.roots = xp.sqrt(self.metric)
        bounds = self.roots[:n, None] * self.roots[n:]
        self.bounds = cast(bounds, dtype)
        self.limits = problem.scaled_limits(self.bounds, dtype)

        signed = put(weights.Q) * problem.placed_signs
        norm = spectral_norm(signed / put(np.sqrt(a))[:, None] / put(np.sqrt(b)))
        dual = _Correction(signed / (norm * bounds), put(np.concatenate([a, b])) / self.metric)
        vectors = put(np.vstack([factors.U, factors.V]))
        if problem.hinge:
            rows, columns = problem.placed_prices
            self.prices = cast(dearest(problem, put(weights.Q)) / (2 * norm) * rows[:, None] * columns / bounds, dtype)
        else:
            vectors = unit_rows(vectors) * math.sqrt(float(xp.sum(problem.worths(put(weights.Q)))) / norm)
        vectors = vectors * self.roots[:, None]
        primal = cast(vectors @ vectors.T, dtype)
        ratio = _FIRST_DUAL_SIZE * length(primal) / length(_flattened(dual))
        self.point, self.step_size = self.plus(primal, -ratio, dual), 2 * ratio
        self._largest_step_size = _MOST_GROWTH * self.step_size
        self.unit = _FIRST_DUAL_SIZE * length(primal)
        self.anderson = Anderson((n + m) ** 2, problem.device, dtype)
        self._balance = Balance()

    @property
    def residual(self) -> float:
        return self.anderson.residual_length / self.unit

    def correction(self) -> _Correction:
        """The proximal step of the objective and the linear constraints, minus the point."""
        xp, hinge = self.xp, self.problem.hinge
        cap = self.step_size * self.prices if hinge else None
        cells = self.limits.lacking(self.point[: self.n, self.n :], cap)
        diagonal = cast(xp.linalg.diagonal(self.point), xp.float64)
        if hinge:
            return _Correction(cells, xp.maximum(diagonal - hinge.limit * self.metric, 0))
        # Cut the diagonal down to M w, with M such that the weighted cuts sum to the step size.
        order = xp.argsort(-diagonal / self.metric)
        metric = xp.take(self.metric, order)
        levels = (xp.cumulative_sum(metric * xp.take(diagonal, order)) - self.step_size) / xp.cumulative_sum(metric**2)
        return _Correction(cells, xp.maximum(diagonal - xp.max(levels) * self.metric, 0))

    def plus(self, matrix: Tensor, multiple: float, correction: _Correction) -> Tensor:
        total, n = self.xp.asarray(matrix, copy=True), self.n
        cells = cast(multiple * correction.cells, self.dtype)
        total[:n, n:] += cells
        total[n:, :n] += cells.T
        self.xp.reshape(total, (-1,))[:: total.shape[0] + 1] -= cast(multiple * correction.cuts, self.dtype)
        return total

    def estimates(self, correction: _Correction, factor: Tensor) -> Estimates:
        n, xp, problem = self.n, self.xp, self.problem
        cells, weights = correction.cells * problem.placed_signs * self.bounds, self.metric * correction.cuts
        vectors = factor / self.roots[:, None]
        left, right = vectors[:n, :], vectors[n:, :]
        worths = cells * problem.placed_signs * (left @ right.T) if problem.hinge else problem.worths(cells)
        # At the solution the weights are the sums of the cells. Before it, a row may have cells but no weight yet.
        sums = cast(xp.concat([xp.sum(worths, axis=1), xp.sum(worths, axis=0)]), xp.float64)
        weights = xp.maximum(weights / (float(xp.mean(weights)) or 1), sums / (abs(float(xp.mean(sums))) or 1))
        weights += _FLOOR_OVER_RESIDUAL * min(max(self.residual, 1e-14), 1)
        sides = weights[:n], weights[n:]
        if problem.hinge:
            return Estimates(loss_below(problem, cells, *sides), loss_above(problem, left, right, sides))
        return Estimates(lower_estimate(problem, cells, *sides), repaired_upper(problem, left, right))

    def advance(self, correction: _Correction, projected: Tensor) -> None:
        change = self.plus(projected, -1, correction)
        change -= self.point
        image, residual = (blank.reshape(change.shape) for blank in self.anderson.blanks())
        residual[...] = change
        change *= RELAXATION
        self.xp.add(self.point, change, out=image)
        self.point = self.anderson.next_point()[0].reshape(change.shape)

    def balance_step_size(self) -> bool:
        """Balances the primal and dual progress, and says whether that changed the step size."""
        correction = self.correction()
        primal = self.plus(self.point, 1, correction)
        ratio = self._balance.factor(primal, _flattened(correction), self.step_size)
        ratio = min(ratio, self._largest_step_size / self.step_size)
        if 0.8 < ratio < 1.25:
            return False
        self.point, self.step_size = self.plus(primal, -ratio, correction), ratio * self.step_size
        self.anderson.restart()
        return True


def _flattened(correction: _Correction) -> Tensor:
    """A vector as long as the matrix, in which each cell stands twice."""
    xp, cells = namespace(correction.cells), correction.cells
    return xp.concat([math.sqrt(2) * xp.reshape(cells, (-1,)), cast(correction.cuts, cells.dtype)])
