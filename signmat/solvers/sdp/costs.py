"""What a step of each method costs, as a function of the size alone, so that choices between them are repeatable.

Time is counted in the flops that a float64 matrix product would do meanwhile. The constants were fitted on one core.
"""

import math
from typing import NamedTuple

import numpy as np

from signmat.solvers.sdp.problem import Problem

# The calls of a step, at any size and on any device.
_CALLS = 1.2e7
# The factored method's step is a round of so many moves.
MOVES_PER_ROUND = 15
# About how many rounds it needs, and how many steps splitting needs on a full matrix.
_ROUNDS, _FULL_STEPS = 30, 25
_MOST_FACTORED_SHARE = 0.1


class Cost(NamedTuple):
    """The work of an average step and of the costliest, and the peak memory in bytes."""

    flops: float
    most_flops: float
    memory: int


def linear_steps_pay(problem: Problem) -> bool:
    """First-order steps spare the decomposition, which is little of a step on a narrow or a very tall matrix."""
    n, m = problem.shape
    return m >= 12 and n <= 20 * m


def alternation_pays(problem: Problem, rank_share: float) -> bool:
    """It spares decompositions, at the price of products with factors of this share of the full width."""
    n, m = problem.shape
    return m >= 40 and n <= 2 * m and rank_share < 0.85 and not (problem.limits or problem.is_symmetric)


def splitting_cost(problem: Problem) -> Cost:
    n, m = problem.shape
    passes, exact = _CALLS + 600 * n * m, 5 * n * m**2 + _decomposition(m)
    average = (exact + 3 * 4 * n * m**2) / 4 if linear_steps_pay(problem) else exact
    return _on_device(Cost(passes + average, passes + 1.5 * exact, 8 * (20 * n * m + 6 * m**2)), problem)


def cone_cost(problem: Problem) -> Cost:
    size = sum(problem.shape)
    passes, exact = _CALLS + 500 * size**2, _decomposition(size)
    return _on_device(Cost(passes + (exact + 6 * size**3) / 7, passes + 1.3 * exact, 8 * 22 * size**2), problem)


def interior_point_cost(problem: Problem) -> Cost:
    size = sum(problem.shape)
    unknowns = size + problem.constraints
    flops = 4e7 + 500 * unknowns**2 + unknowns**3 / 2 + 30 * size**3 + 2 * _decomposition(size)
    return Cost(flops, flops, 8 * (unknowns**2 + 2500 * unknowns + 20 * size**2))


def factoring_pays(problem: Problem) -> bool:
    """Splitting needs more steps as the share of observed cells falls, and the factored method does not."""
    share = problem.constraints / math.prod(problem.shape)
    if problem.limits or problem.hinge or problem.device.xp is not np or share >= _MOST_FACTORED_SHARE:
        return False
    return _ROUNDS * factored_cost(problem).flops < _FULL_STEPS / share**0.7 * splitting_cost(problem).flops


def factored_width(problem: Problem) -> int:
    """Solutions for random signs have a rank of up to about this."""
    return min(8 + int(0.55 * math.sqrt(problem.constraints)), problem.shape[1] + 2)


def factored_cost(problem: Problem) -> Cost:
    (n, m), width = problem.shape, factored_width(problem)
    moves = MOVES_PER_ROUND * (1e7 + (80 * problem.constraints + 300 * (n + m)) * width)
    estimates = 1000 * n * m + n * m * (m + width) + _decomposition(m) / 4
    return Cost(moves + estimates / 10, moves + estimates, 8 * (10 * n * m + 20 * (n + m) * width))


def _on_device(cost: Cost, problem: Problem) -> Cost:
    """The proof stays on the host, and time is kept for it as for one more of the costliest steps."""
    (n, m), lead = problem.shape, problem.device.lead
    flops, most = (_CALLS + (work - _CALLS) / lead for work in (cost.flops, cost.most_flops))
    return cost if lead == 1 else Cost(flops, max(most, 4 * n * m**2), cost.memory)


def _decomposition(size: int) -> float:
    return 4000 * size**2 + 6 * size**3
