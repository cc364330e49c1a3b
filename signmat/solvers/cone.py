"""mc by Douglas-Rachford splitting on the semidefinite cone, with no moving weights.

It minimises M over positive semidefinite G of size n + m, with Y * G_12 >= 1 and diag(G) <= M w. That is convex, so it
converges where the main method stalls, at the price of decomposing the larger matrix.
"""

import math
from itertools import count

import numpy as np

from signmat.certificates.witnesses import Factors, Weights
from signmat.matrix.storage import Floats
from signmat.solvers.anderson import Anderson
from signmat.solvers.estimates import lower_estimate, spectral_norm, unit_rows
from signmat.solvers.problem import NOTHING_NEW, Estimates, Method, Problem
from signmat.solvers.repair import repaired_upper

MEMORY = 10
_STEPS_BETWEEN_ESTIMATES = 10
# The dual weights are 0 on many rows. These floors are tried under them, relative to their mean.
_WEIGHT_FLOORS = (1e-6, 1e-5, 1e-4, 1e-3, 1e-2)


def cone(problem: Problem, start: Estimates = NOTHING_NEW) -> Method:
    """Starts from the witnesses in `start` if it has both."""
    n, m = problem.shape
    balance = np.concatenate([np.full(n, math.sqrt(m / n)), np.full(m, math.sqrt(n / m))])
    if start.lower and start.upper:
        point, step_size = _warm_start(
            problem, balance, start.lower.value, start.lower.witness(), start.upper.witness()
        )
    else:
        point, step_size = _symmetric(problem.signs.astype(np.float64), 2 * balance), 2 * float(balance.sum())
    anderson = Anderson(point.size, MEMORY)
    best_lower, next_rescaling = start.lower_value, _STEPS_BETWEEN_ESTIMATES
    for step in count(1):
        correction = _correction(problem, point, balance, step_size)
        values, vectors = np.linalg.eigh(point + 2 * correction)
        factor = vectors[:, values > 0] * np.sqrt(values[values > 0])
        found = NOTHING_NEW
        if step % _STEPS_BETWEEN_ESTIMATES == 0:
            found = _estimates(problem, correction, factor, balance, best_lower)
            best_lower = max(best_lower, found.lower_value)
        yield found
        image = factor @ factor.T - correction
        point = anderson.next_point(point.ravel(), image.ravel())[0].reshape(image.shape)
        if step == next_rescaling:  # keep the primal and the dual part of the point equally large
            correction = _correction(problem, point, balance, step_size)
            feasible = point + correction
            ratio = float(np.clip(np.linalg.norm(feasible) / np.linalg.norm(correction), 0.1, 10))
            point, step_size = feasible - ratio * correction, ratio * step_size
            anderson.restart()
            next_rescaling *= 2


def _symmetric(block: Floats, diagonal: Floats) -> Floats:
    n = len(block)
    matrix = np.diag(diagonal)
    matrix[:n, n:], matrix[n:, :n] = block, block.T
    return matrix


def _correction(problem: Problem, point: Floats, balance: Floats, step_size: float) -> Floats:
    """The proximal step of the objective and the linear constraints, minus the point."""
    n = problem.shape[0]
    lacking: Floats = np.maximum(1 - point[:n, n:] * problem.signs, 0) * problem.signs
    # Cut the diagonal down to M w, with M such that the weighted cuts sum to the step size.
    diagonal = point.diagonal()
    order = np.argsort(-diagonal / balance)
    level = ((np.cumsum((balance * diagonal)[order]) - step_size) / np.cumsum(balance[order] ** 2)).max()
    return _symmetric(lacking, -np.maximum(diagonal - level * balance, 0))


def _estimates(problem: Problem, correction: Floats, factor: Floats, balance: Floats, best_lower: float) -> Estimates:
    n = problem.shape[0]
    cells, weights = np.abs(correction[:n, n:]), -balance * correction.diagonal()
    found = NOTHING_NEW
    for floor in _WEIGHT_FLOORS:
        floored = weights + floor * weights.mean()
        trial = Estimates(lower_estimate(problem, cells, floored[:n], floored[n:]))
        if trial.lower_value < found.lower_value:
            break
        found = trial
    upper = repaired_upper(problem, factor[:n], factor[n:], max(best_lower, found.lower_value))
    return Estimates(found.lower, upper)


def _warm_start(
    problem: Problem, balance: Floats, lower: float, weights: Weights, factors: Factors
) -> tuple[Floats, float]:
    roots = np.sqrt(balance)
    vectors = unit_rows(np.vstack([factors.U, factors.V])) * roots[:, None]
    primal = lower * (vectors @ vectors.T)
    a, b = weights.a / weights.a.sum(), weights.b / weights.b.sum()
    signed: Floats = weights.Q * problem.signs
    signed /= spectral_norm(signed / np.sqrt(np.outer(a, b)))
    dual = _symmetric(-signed, np.concatenate([a, b])) / np.outer(roots, roots)
    ratio = float(np.linalg.norm(primal) / np.linalg.norm(dual))
    return primal + ratio * dual, ratio * float(balance @ dual.diagonal())
