"""The native solver: which method runs when."""

import math
from collections import deque
from collections.abc import Iterator

import numpy as np

from signmat.memory import fits_in_memory
from signmat.solvers.closed_form import closed_form
from signmat.solvers.cone import cone
from signmat.solvers.costs import Cost, cone_cost, newton_cost, splitting_cost
from signmat.solvers.newton import newton
from signmat.solvers.problem import NOTHING_NEW, Estimates, Method, Problem, Search, Step
from signmat.solvers.splitting import splitting

_NEWTON_STEPS = 12
_CONE_STEPS = 200
_LEAST_STEPS = 40
# A method has stalled when so many steps fail to take a tenth off the gap.
_PATIENCE = 1000


def native(problem: Problem, tol: float) -> Search:
    """The closed form, then splitting until it has cost as much as a convergent method would, then that method."""
    first, second, third = splitting_cost(problem), cone_cost(problem), newton_cost(problem)
    yield Step(NOTHING_NEW, first.flops)
    found, singular_values = closed_form(problem)
    relay = _Relay(found)
    yield Step(found, first.flops)

    by_newton = _NEWTON_STEPS * third.flops if fits_in_memory(third.memory) else math.inf
    by_cone = _CONE_STEPS * second.flops if problem.shares is None and fits_in_memory(second.memory) else math.inf
    main = splitting(problem, singular_values, tol)
    yield from relay.run(main, first, min(by_newton, by_cone / 4))
    if by_cone < by_newton:
        yield from relay.run(cone(problem, relay.best), second, by_newton)
    if by_newton < math.inf:
        yield from relay.run(newton(problem), third)
    if by_newton <= by_cone:
        yield from relay.run(main if by_cone == math.inf else cone(problem, relay.best), second)


class _Relay:
    """Passes on the steps of one method after another, and keeps the best witnesses for the next to start from."""

    def __init__(self, best: Estimates) -> None:
        self.best = best

    def run(self, method: Method, cost: Cost, most_flops: float = math.inf) -> Iterator[Step]:
        gaps: deque[float] = deque(maxlen=_PATIENCE)
        yield Step(NOTHING_NEW, cost.flops)
        try:
            for steps, found in enumerate(method, 1):
                self.best = self.best.tightened(found)
                yield Step(found, cost.flops)
                gaps.append(self.best.gap)
                stalled = len(gaps) == _PATIENCE and not 0 < gaps[-1] < 0.9 * gaps[0]
                if stalled or (steps >= _LEAST_STEPS and steps * cost.flops >= most_flops):
                    return
        except (ArithmeticError, np.linalg.LinAlgError):
            return  # the next method takes over from the best witnesses so far
