"""The main method: Douglas-Rachford splitting on a weighted trace norm.

With B = a b', it minimises ||Z||_tr over Y * Z >= B, so that X = Z / B. For tc the weights a and b stay at the roots of
the shares. The max-norm is the largest weighted trace norm, so for mc they move towards the longest rows; that makes it
a heuristic, which may stall. A step decomposes a matrix of the smaller side's size.
"""

import math
from itertools import count

import numpy as np

from signmat.certificates.rounding import squared_row_norms
from signmat.matrix.storage import Floats
from signmat.solvers.anderson import Anderson
from signmat.solvers.estimates import lower_estimate
from signmat.solvers.problem import NOTHING_NEW, Estimates, Method, Problem
from signmat.solvers.repair import repaired_upper

MEMORY = 8
_STEPS_BETWEEN_ESTIMATES = 10
_THRESHOLD_OVER_MEDIAN = 0.7
_FIRST_BARRIER = 0.02
_WEIGHT_EXPONENT = 1 / 8


def splitting(problem: Problem, singular_values: Floats, tol: float) -> Method:
    """`singular_values` are those that `closed_form` returns."""
    state = _State(problem, singular_values)
    best = NOTHING_NEW
    next_rescaling = _STEPS_BETWEEN_ESTIMATES
    for step in count(1):
        correction = state.correction()
        left, values, right = _shrunk(state.point + 2 * correction, state.threshold)
        found = NOTHING_NEW
        if step % _STEPS_BETWEEN_ESTIMATES == 0:
            found = state.estimates(correction, left, right, best.lower_value)
            best = best.tightened(found)
        yield found
        state.advance(correction, left, values, right)
        if found is not NOTHING_NEW:
            state.lower_barrier(best.gap, tol)
        if step == next_rescaling:
            state.rescale(values)
            next_rescaling *= 2


def _shrunk(matrix: Floats, threshold: float) -> tuple[Floats, Floats, Floats]:
    """The singular values lowered by the threshold, as L sqrt(s), s and R sqrt(s)."""
    squares, right = np.linalg.eigh(matrix.T @ matrix)
    kept = squares > threshold**2
    before, right = np.sqrt(squares[kept]), right[:, kept]
    values = before - threshold
    right = right * np.sqrt(values)
    return matrix @ (right / before), values, right


class _State:
    def __init__(self, problem: Problem, singular_values: Floats) -> None:
        n, m = problem.shape
        self.problem = problem
        self.moves_weights = problem.shares is None
        self.signs = problem.signs.astype(np.float64)
        rows, columns = problem.starting_shares()
        self.a, self.b = np.sqrt(n * rows), np.sqrt(m * columns)
        self.bounds = np.outer(self.a, self.b)
        self.point = self.signs * self.bounds
        self.threshold = _THRESHOLD_OVER_MEDIAN * float(np.median(singular_values)) * math.sqrt(n * m)
        self.barrier = _FIRST_BARRIER
        self.anderson = Anderson(n * m + (n + m if self.moves_weights else 0), MEMORY)
        self._restart()

    def correction(self) -> Floats:
        """What the point lacks to be feasible. At the solution, this is the dual matrix."""
        return self.signs * np.maximum(self.bounds - self.signs * self.point, 0)

    def estimates(self, correction: Floats, left: Floats, right: Floats, best_lower: float) -> Estimates:
        rows, columns = self.problem.shares or (self.a**2, self.b**2)
        lower = lower_estimate(self.problem, np.abs(correction) * self.bounds, rows, columns)
        best_lower = max(best_lower, lower.value if lower else 0.0)
        return Estimates(
            lower, repaired_upper(self.problem, left / self.a[:, None], right / self.b[:, None], best_lower)
        )

    def advance(self, correction: Floats, left: Floats, values: Floats, right: Floats) -> None:
        if not self.moves_weights:
            image = left @ right.T - correction
            self.point = self.anderson.next_point(self.point.ravel(), image.ravel())[0].reshape(image.shape)
            return
        a, b = self._moved(self.a, left, values), self._moved(self.b, right, values)
        image = (left * (a / self.a)[:, None]) @ (right * (b / self.b)[:, None]).T - correction
        packed, retreated = self.anderson.next_point(
            self._packed(self.point, self.a, self.b), self._packed(image, a, b)
        )
        self._unpack(packed, None if retreated else (a, b))
        if retreated:
            self._restart()

    def lower_barrier(self, gap: float, tol: float) -> None:
        floor = 0.4 * tol
        wanted = max(gap / 10, floor)
        if self.moves_weights and (wanted <= self.barrier / 2 or wanted == floor < self.barrier):
            self.barrier = wanted
            self._restart()

    def rescale(self, values: Floats) -> None:
        """Follow the median singular value. A Frobenius norm would be misled by the one huge value of a graph."""
        wanted = _THRESHOLD_OVER_MEDIAN * float(np.median(values)) if values.size else self.threshold / 4
        if not 1 / 1.5 < wanted / self.threshold < 1.5:
            self.point = self.point + (1 - wanted / self.threshold) * self.correction()
            self.threshold = wanted
            self._restart()

    def _moved(self, weights: Floats, factor: Floats, values: Floats) -> Floats:
        """Long rows gain weight. The barrier keeps the weights of short rows off 0."""
        if not values.size:
            return weights
        growth = (squared_row_norms(factor) * (len(weights) / values.sum()) + self.barrier) / weights**2
        return _normalised(weights * np.clip(growth, 0.5, 2) ** _WEIGHT_EXPONENT)

    def _restart(self) -> None:
        """Anderson measures each coordinate by the weights as they are now."""
        self.anderson.restart()
        self.anchors = (self.a, self.b)

    def _packed(self, point: Floats, a: Floats, b: Floats) -> Floats:
        (n, m), (a0, b0) = point.shape, self.anchors
        unweighted = point * (a0 / a)[:, None] * (b0 / b)
        return np.concatenate([unweighted.ravel(), math.sqrt(m) * a0 * np.log(a), math.sqrt(n) * b0 * np.log(b)])

    def _unpack(self, packed: Floats, plain: tuple[Floats, Floats] | None) -> None:
        (n, m), (a0, b0) = self.point.shape, self.anchors
        logs = [packed[n * m : -m] / (math.sqrt(m) * a0), packed[-m:] / (math.sqrt(n) * b0)]
        if plain is not None:  # an extrapolated weight stays within a factor 2 of the plain step's
            logs = [np.clip(log, np.log(near / 2), np.log(near * 2)) for log, near in zip(logs, plain, strict=True)]
        self.a, self.b = (_normalised(np.exp(log)) for log in logs)
        self.bounds = np.outer(self.a, self.b)
        self.point = packed[: n * m].reshape(n, m) * (self.a / a0)[:, None] * (self.b / b0)


def _normalised(weights: Floats) -> Floats:
    return weights / math.sqrt(float(weights @ weights) / len(weights))
