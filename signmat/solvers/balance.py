"""The step size of a convex splitting: best where its primal and its dual part have equally far to go."""

import math

from signmat.solvers.device import Tensor, length

STEPS_BETWEEN_BALANCINGS = 20


class Balance:
    """Takes how far each part has lately moved for how far it has yet to go."""

    def __init__(self) -> None:
        self._before: tuple[Tensor, Tensor] | None = None

    def factor(self, primal: Tensor, dual: Tensor, step_size: float) -> float:
        """What to multiply the step size by: halfway to balance, on a logarithmic scale. `dual` includes the size."""
        before, self._before = self._before, (primal, dual / step_size)
        dual_way = step_size * length(self._before[1] - before[1]) if before else 0.0
        if not (before and dual_way):
            return 1.0
        return min(max(math.sqrt(length(primal - before[0]) / dual_way), 0.25), 4.0)
