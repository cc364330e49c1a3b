"""The order in which witnesses for the sign rank are sought, cheapest first."""

import math

import numpy as np

from signmat.certificates.witnesses import Factors, Forster, OddCycle
from signmat.matrix.storage import Signs
from signmat.solvers.problem import NOTHING_NEW, Estimate, Estimates, Search, Step
from signmat.solvers.rank.rank_one import rank_one_or_cycle
from signmat.solvers.rank.truncation import truncated_factors


def rank_search(signs: Signs, max_margin: Factors) -> Search:
    n, m = signs.shape
    decomposition_flops = 20 * n * m * min(n, m)
    yield Step(NOTHING_NEW, 0.0)
    witness = rank_one_or_cycle(signs)
    exact = Estimates(Estimate(2, lambda: witness)) if isinstance(witness, OddCycle) else _upper(witness)
    yield Step(exact, decomposition_flops)
    yield Step(_upper(truncated_factors(signs, signs.astype(np.float64))), decomposition_flops)
    yield Step(_forster(signs), decomposition_flops)
    yield Step(_upper(truncated_factors(signs, max_margin.U @ max_margin.V.T)), 0.0)


def _upper(factors: Factors | None) -> Estimates:
    return Estimates(upper=Estimate(factors.U.shape[1], lambda: factors)) if factors else NOTHING_NEW


def _forster(signs: Signs) -> Estimates:
    n, m = signs.shape
    witness = Forster(np.arange(n), np.arange(m), np.ones(n), np.ones(m), np.ones((n, m), dtype=np.int8))
    # Only the checker knows on which side of a whole number the bound falls, so the most that it can be is offered.
    return Estimates(Estimate(math.isqrt(min(n, m)) + 1, lambda: witness))
