"""When a splitting method pays for an exact decomposition, and when for estimates of its ends."""

import math

_FIRST_ESTIMATES = 12
_LEAST_BETWEEN_ESTIMATES = 3
_MOST_BETWEEN_ESTIMATES = 20
# A first-order step is trusted this far from its decomposition, in the method's own units.
TRUST = 0.15


class Pacing:
    """The gap follows the residual, so the ends are estimated when the residual says that they have met."""

    def __init__(self, tol: float, most_linear_steps: int) -> None:
        self._tol, self._most_linear_steps = tol, most_linear_steps
        self._linear_steps = most_linear_steps
        self._until_estimates, self._since_estimates = _FIRST_ESTIMATES, 0
        self._residual_to_reach = 0.0

    def wants_estimates(self, residual: float) -> bool:
        if self._since_estimates >= _LEAST_BETWEEN_ESTIMATES and residual <= self._residual_to_reach:
            return True
        return self._since_estimates >= self._until_estimates and self._linear_steps >= self._most_linear_steps // 2

    def allows_linear_step(self) -> bool:
        return self._linear_steps < self._most_linear_steps

    def stepped(self, *, exactly: bool) -> None:
        self._linear_steps = 0 if exactly else self._linear_steps + 1
        self._since_estimates += 1

    def estimated(self, residual: float, gap: float) -> None:
        self._until_estimates, self._since_estimates = _MOST_BETWEEN_ESTIMATES, 0
        self._residual_to_reach = residual * min(0.8 * self._tol / gap, 0.7) if 0 < gap < math.inf else 0.0
