"""What a step of each method costs, as a function of the size alone, so that choices between them are repeatable.

Time is counted in the flops that a matrix product would do meanwhile. The constants were fitted on one core.
"""

from typing import NamedTuple

from signmat.solvers.problem import Problem


class Cost(NamedTuple):
    flops: float
    memory: int


def splitting_cost(problem: Problem) -> Cost:
    n, m = problem.shape
    return Cost(1e7 + 2000 * n * m + 6 * n * m**2 + 12 * m**3, 8 * (30 * n * m + 6 * m**2))


def cone_cost(problem: Problem) -> Cost:
    size = sum(problem.shape)
    return Cost(1e7 + 3000 * size**2 + 14 * size**3, 8 * 34 * size**2)


def newton_cost(problem: Problem) -> Cost:
    size = sum(problem.shape)
    unknowns = size + problem.cells
    return Cost(
        4e7 + 600 * unknowns**2 + unknowns**3 / 2 + 60 * size**3, 8 * (unknowns**2 + 2500 * unknowns + 20 * size**2)
    )
