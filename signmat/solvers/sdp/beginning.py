"""Where the splitting begins, and with which threshold: at the closed form, or at a point near the solution."""

import math
from typing import Any, NamedTuple

import numpy as np

from signmat.matrix.kinds import Floats
from signmat.solvers.device import Tensor, cast, on_host, symmetric_spectrum
from signmat.solvers.sdp.closed_form import Triples
from signmat.solvers.sdp.costs import alternation_pays, linear_steps_pay
from signmat.solvers.sdp.problem import Problem, Start, spectral_norm
from signmat.solvers.sdp.shrinkage import Alternation, Shrinkage, threshold_within, typical_threshold
from signmat.solvers.sdp.weights import LineWeights, off_zero

# The barrier on light weights, from the closed form and from a given start.
_BARRIER, _WARM_BARRIER = 0.006, 3e-4
# The threshold over Y's mean singular value, where the solution has full rank. It grows as a power of a lower rank.
_THRESHOLD, _GROWTH = 0.74, -1.2
# Where the weights move, it falls with this power of the ratio of the sides.
_TALL = 0.12
# For a hinge loss, it is this multiple of the median singular value.
_HINGE_THRESHOLD = 1.1
# The width of alternation's factors, over the rank that is guessed.
_WIDTH = 0.93
# The singular values of a given start that are noise, over their mean.
_NOISE = 0.1


class Beginning(NamedTuple):
    """`values` are singular values like those of the iterate's primal part. The last two serve the first steps."""

    iterate: Tensor
    weights: LineWeights
    threshold: float
    values: Floats
    shrinkage: Shrinkage | None = None
    alternation: Alternation | None = None


def from_closed_form(problem: Problem, triples: Triples, radius: float, dtype: Any) -> Beginning:
    """Y is the primal part and its polar factor the dual. For a hinge loss, Y is shrunk to a trace norm of `radius`."""
    (n, m), xp = problem.shape, problem.device.xp
    left, values, right = (cast(part, dtype) for part in triples)
    values = values * math.sqrt(n * m)
    weights, known = LineWeights(problem, _own_shares(problem), _BARRIER, dtype), on_host(values)
    if problem.hinge:
        threshold = _HINGE_THRESHOLD * float(known[len(known) // 2])
        cut = max(threshold, threshold_within(known, radius))
        return Beginning((left * xp.maximum(values - cut, 0)) @ right.T, weights, threshold, known)

    primal, dual = cast(problem.nearest_to_zero, dtype) * weights.outer(weights.now), left @ right.T
    share = _rank_share(problem, dual)
    threshold = _THRESHOLD * float(known.mean()) * share**_GROWTH * ((m / n) ** _TALL if problem.shares is None else 1)
    dual *= threshold
    beginning = Beginning(primal - dual, weights, threshold, known)
    if alternation_pays(problem, share):
        widest = slice(-int(_WIDTH * share * m) - 2, None)
        return beginning._replace(alternation=Alternation(right[:, widest] * xp.sqrt(values[widest])))
    if len(values) == m and linear_steps_pay(problem) and not problem.is_symmetric:
        # Where the closed form nearly meets, this is near the first reflection, and its decomposition is at hand.
        spectrum = (values + threshold) ** 2, right
        return beginning._replace(shrinkage=Shrinkage(primal + dual, threshold, roughly=True, spectrum=spectrum))
    return beginning


def from_start(problem: Problem, start: Start, dtype: Any) -> Beginning:
    """At the solution, the iterate is the weighted X less a dual matrix whose spectral norm is the threshold."""
    put, shares = problem.device.put, _own_shares(problem)
    if problem.shares is None and start.a.sum() > 0 and start.b.sum() > 0:
        start = off_zero(start)
        shares = ((start.a + start.b) / 2,) * 2 if problem.is_symmetric else (start.a, start.b)
    weights = LineWeights(problem, shares, _WARM_BARRIER, dtype)
    scale = weights.outer(weights.now)
    primal, dual = put(start.X) * scale, put(start.Q) * problem.placed_signs / scale
    values = on_host(symmetric_spectrum(primal.T @ primal, vectors=False)).clip(0) ** 0.5
    values = values[values > _NOISE * values.mean()]
    threshold = typical_threshold(values)
    return Beginning(cast(primal - dual * (threshold / (spectral_norm(dual) or 1)), dtype), weights, threshold, values)


def _own_shares(problem: Problem) -> tuple[Floats, Floats]:
    rows, columns = problem.placed_shares
    return on_host(rows), on_host(columns)


def _rank_share(problem: Problem, polar: Tensor) -> float:
    """A guess at the solution's rank, over the full one, fitted on random families.

    The rank follows the number of tight cells, and those are about the observed ones where Y's polar factor agrees.
    """
    observed = int(np.count_nonzero(problem.signs))
    agreeing = int(problem.device.xp.count_nonzero(polar * problem.placed_signs > 0))
    return (observed / problem.signs.size) ** 0.63 * (max(agreeing, 1) / observed) ** 1.2
