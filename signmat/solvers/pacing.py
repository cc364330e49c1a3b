"""When a splitting method pays for an exact decomposition, and when for estimates of its ends."""

import math
from collections.abc import Callable
from typing import NamedTuple, Protocol

from signmat.solvers.anderson import Anderson
from signmat.solvers.device import Tensor, length

_FIRST_ESTIMATES = 15
_LEAST_BETWEEN_ESTIMATES = 3
_MOST_BETWEEN_ESTIMATES = 20

# A first-order step errs by about the square of its distance from the decomposition. It is taken while that square is
# within a multiple of the residual, the trust, which follows how well such steps have done.
_FARTHEST = 0.15
_FIRST_TRUST, _MOST_TRUST = 0.7, 3.0
_TRUST_LOST, _TRUST_REGAINED = 0.3, 1.3
_TOLERATED_JUMP = 1.2


class Goal(NamedTuple):
    """The gap to reach, and whether time may run out before the next regular estimates."""

    tol: float
    ends_soon: Callable[[], bool] = lambda: False


class Linearised(Protocol):
    at: Tensor

    def near(self, change: Tensor) -> Tensor: ...


class Pacing:
    """Residuals and distances are relative to `unit`, the size of the method's dual matrix."""

    def __init__(self, goal: Goal, most_linear_steps: int) -> None:
        self._goal, self._most_linear_steps = goal, most_linear_steps
        self._linear_steps, self._trust = 0, _FIRST_TRUST
        self._until_estimates, self._since_estimates = _FIRST_ESTIMATES, 0
        self._residual, self._residual_to_reach = math.inf, 0.0

    def linear_step(self, exact: Linearised | None, matrix: Tensor, unit: float, anderson: Anderson) -> Tensor | None:
        """The method's map of `matrix` to first order, or None if an exact step is due."""
        if exact and self._linear_steps < self._most_linear_steps and not self._ends_may_have_met:
            change = matrix - exact.at
            if (length(change) / unit) ** 2 <= min(_FARTHEST**2, self._trust * self._residual):
                return exact.near(change)
        if self._linear_steps:
            anderson.expect_jump()
        return None

    @property
    def estimates_due(self) -> bool:
        """Estimates need an exact step. The regular ones wait for the next; those that may end the search do not."""
        if self._since_estimates >= _LEAST_BETWEEN_ESTIMATES and self._goal.ends_soon():
            return True
        return self._since_estimates >= self._until_estimates or self._ends_may_have_met

    def stepped(self, residual: float, *, exactly: bool, gap: float | None) -> None:
        """`gap` is that of the step's estimates, if it made any."""
        if exactly and self._linear_steps:  # a jump in the residual is the error that the first-order steps gathered
            self._trust *= _TRUST_LOST if residual > _TOLERATED_JUMP * self._residual else _TRUST_REGAINED
            self._trust = min(self._trust, _MOST_TRUST)
        self._linear_steps = 0 if exactly else self._linear_steps + 1
        self._since_estimates += 1
        self._residual = residual
        if gap is not None:
            self._until_estimates, self._since_estimates = _MOST_BETWEEN_ESTIMATES, 0
            self._residual_to_reach = residual * min(self._goal.tol / gap, 0.7) if gap > 0 else 0.0

    @property
    def _ends_may_have_met(self) -> bool:
        """The gap follows the residual, in about the proportion of the last estimates."""
        return self._since_estimates >= _LEAST_BETWEEN_ESTIMATES and self._residual <= self._residual_to_reach
