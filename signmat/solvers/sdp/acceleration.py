"""What speeds up a splitting method: Anderson acceleration, a balanced step size, and few exact decompositions."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np

from signmat.solvers.device import Device, Tensor, length, multiplier, on_host, solved
from signmat.solvers.search import Estimates

# Anderson acceleration combines so many past steps; fewer on long vectors, to save memory.
_MEMORY, _SHORT_MEMORY, _LONG = 9, 5, 2**17
_RIDGE = 4e-6
# Each step goes this far along the iteration's own. Douglas-Rachford converges for any factor below 2.
RELAXATION = 1.85
# A residual that grows by more than this factor at an exact step shows that the first-order steps had drifted.
_JUMP = 1.2

STEPS_BETWEEN_BALANCINGS = 20

# In steps: before the ends are first estimated, the same for a patient goal, and between later estimates.
_FIRST_ESTIMATES, _FIRST_PATIENT_ESTIMATES = 13, 55
_LEAST_BETWEEN_ESTIMATES, _MOST_BETWEEN_ESTIMATES = 3, 25
# They wait for an exact step, and after so many steps they force one.
_MOST_OVERDUE = 5
# Until estimates say otherwise, the residual is taken to be this part of the gap.
_RESIDUAL_OVER_GAP = 0.42
# A residual of so many tolerances leaves the gap open.
_WIDE = 10.0

# A first-order step errs by about the square of its distance from the decomposition. It is taken while that square is
# within a multiple of the residual, the trust, which follows how well such steps have done.
_FARTHEST = 0.45
_FIRST_TRUST, _MOST_TRUST = 0.9, 1.5
_TRUST_LOST, _TRUST_REGAINED = 0.45, 1.3
# Within this factor of its last residual, a search keeps that square within a part of the tolerance, so that it can end
# without another decomposition.
_HOME_STRETCH, _LAST_TRUST = 4.0, 0.25
# A gap of so many residuals at a first-order step is put down to its error, and later estimates are exact.
_SUSPECT = 5.0


class Anderson:
    """Goes to the affine combination of the last few images whose residuals cancel best.

    When the residual doubles, it returns to the last image. Only angles between residuals matter, so float32 is enough
    for them at any accuracy.
    """

    def __init__(self, size: int, device: Device, dtype: Any) -> None:
        self._size, self._device, self._dtype, self._times = size, device, dtype, multiplier(device.xp)
        memory = _MEMORY if size <= _LONG else _SHORT_MEMORY
        self._gram, self._ones = np.zeros((memory, memory)), np.ones(memory)
        self.residual_length = math.inf
        self.release()

    def release(self) -> None:
        """Restart, and give back the history's memory until it is needed again."""
        self._images: Tensor = None
        self._residuals: Tensor = None
        self.restart()

    def restart(self) -> None:
        self._stored, self._jump_expected = 0, False

    def expect_jump(self) -> None:
        """An exact step follows rougher ones. A jump in the residual then is no failure, but outdates the history."""
        self._jump_expected = True

    def blanks(self) -> tuple[Tensor, Tensor]:
        """Where to write the point's image under a relaxed step, and its residual in any fixed metric."""
        if self._images is None:
            xp, shape, name = self._device.xp, (len(self._gram), self._size), self._device.name
            self._images = xp.empty(shape, dtype=self._dtype, device=name)
            self._residuals = xp.empty(shape, dtype=xp.float32, device=name)
        slot = self._stored % len(self._gram)
        return self._images[slot], self._residuals[slot]

    def next_point(self) -> tuple[Tensor, Tensor]:
        """Once the blanks are filled: the point to try next, and the image that it was extrapolated from."""
        gram, memory, stored = self._gram, len(self._gram), self._stored
        slot, used = stored % memory, min(stored + 1, memory)
        overlaps = on_host(self._times(self._residuals[:used], self._residuals[slot]))
        norm, jump_expected, self._jump_expected = math.sqrt(overlaps[slot]), self._jump_expected, False
        if not norm <= 2 * self.residual_length and stored > 1 and not (jump_expected and norm < math.inf):
            return self._restart_at((stored - 1) % memory)
        if not math.isfinite(norm):
            raise FloatingPointError("the iteration left the finite numbers")
        is_outdated, self.residual_length = jump_expected and norm > 2 * self.residual_length, norm
        if is_outdated or norm == 0:
            return self._restart_at(slot)
        self._stored += 1
        gram[slot, :used] = gram[:used, slot] = overlaps
        gram[slot, slot] = norm * norm * (1 + _RIDGE)
        shares = solved(gram[:used, :used], self._ones[:used])
        if not 0 < (total := shares.dot(self._ones[:used])) < math.inf:
            return self._restart_at(slot)
        shares /= total
        return self._times(self._device.put(shares, self._dtype), self._images[:used]), self._images[slot]

    def _restart_at(self, slot: int) -> tuple[Tensor, Tensor]:
        self.restart()
        return self._device.xp.asarray(self._images[slot], copy=True), self._images[slot]


class Balance:
    """Chooses the step size so that the primal and the dual part move equally far between two calls."""

    def __init__(self) -> None:
        self._before: tuple[Tensor, Tensor] | None = None

    def factor(self, primal: Tensor, dual: Tensor, step_size: float) -> float:
        """What to multiply the step size by: halfway to balance, on a logarithmic scale. `dual` includes the size."""
        before, self._before = self._before, (primal, dual / step_size)
        dual_distance = step_size * length(self._before[1] - before[1]) if before else 0.0
        if not (before and dual_distance):
            return 1.0
        return min(max(math.sqrt(length(primal - before[0]) / dual_distance), 0.25), 4.0)


class Goal(NamedTuple):
    """The gap to reach, and whether time may run out before the next regular estimates.

    A goal `is_patient` if it will be reached so soon that ends which have not met are of no use but to show progress.
    With `shows_progress` they are then given as a `Glimpse`.
    """

    tol: float
    ends_soon: Callable[[], bool] = lambda: False
    is_patient: bool = False
    shows_progress: bool = False


class Glimpse(Estimates):
    """Estimates by which no method steers, so that an answer does not depend on whether somebody watched."""


class Linearised(Protocol):
    """A map that was taken exactly `at` one matrix, and is known to first order `near` it."""

    at: Tensor

    def near(self, change: Tensor) -> Tensor: ...


class DecompositionSchedule:
    """Decides which steps decompose exactly and which are taken to first order, and when the ends are estimated.

    Residuals and distances are relative to `unit`, the size of the method's dual matrix.
    """

    def __init__(self, goal: Goal, most_linear_steps: int, *, estimates_linearly: bool = False) -> None:
        """With `estimates_linearly`, the method can estimate the ends at a first-order step too."""
        self._estimates_linearly = estimates_linearly
        self._goal, self._most_linear_steps = goal, most_linear_steps
        self._linear_steps, self._trust = 0, _FIRST_TRUST
        self._until_estimates = _FIRST_PATIENT_ESTIMATES if goal.is_patient else _FIRST_ESTIMATES
        self._since_estimates, self._gives_glimpses = 0, goal.is_patient and goal.shows_progress
        self._residual, self._residual_to_reach = math.inf, _RESIDUAL_OVER_GAP * goal.tol

    def linear_step(self, exact: Linearised | None, matrix: Tensor, unit: float, anderson: Anderson) -> Tensor | None:
        """The method's map of `matrix` to first order, or None if an exact step is due."""
        if (
            exact
            and self._linear_steps < self._most_linear_steps
            and self._since_estimates < self._until_estimates + _MOST_OVERDUE
            and (self._estimates_linearly or not self._ends_may_have_met)
        ):
            change, allowed = matrix - exact.at, min(_FARTHEST**2, self._trust * self._residual)
            if self._estimates_linearly and self._residual <= _HOME_STRETCH * self._residual_to_reach:
                allowed = min(allowed, _LAST_TRUST * self._goal.tol)
            if (length(change) / unit) ** 2 <= allowed:
                return exact.near(change)
        if self._linear_steps:
            anderson.expect_jump()
        return None

    def estimates_due(self, *, exactly: bool) -> bool:
        """Estimates come at exact steps at regular intervals, and sooner if the search may be about to end."""
        if not exactly:
            return self._estimates_linearly and self._ends_may_have_met
        if self._since_estimates >= _LEAST_BETWEEN_ESTIMATES and self._goal.ends_soon():
            return True
        return self._since_estimates >= self._until_estimates or self._ends_may_have_met

    @property
    def glimpse_due(self) -> bool:
        """Asked at an exact step. Glimpses end while the gap is too wide for them to end the search."""
        return self._gives_glimpses and _WIDE * self._goal.tol < self._residual < math.inf

    def record_step(self, residual: float, *, exactly: bool, gap: float | None) -> None:
        """`gap` is that of the step's estimates, if it made any."""
        if exactly and self._linear_steps:  # a jump in the residual is the error that the first-order steps gathered
            self._trust *= _TRUST_LOST if residual > _JUMP * self._residual else _TRUST_REGAINED
            self._trust = min(self._trust, _MOST_TRUST)
        self._linear_steps = 0 if exactly else self._linear_steps + 1
        self._since_estimates += 1
        self._residual = residual
        if gap is not None and not exactly and gap > _SUSPECT * residual:
            self._linear_steps, self._since_estimates, self._estimates_linearly = self._most_linear_steps, 0, False
        elif gap is not None:
            self._until_estimates, self._since_estimates, self._gives_glimpses = _MOST_BETWEEN_ESTIMATES, 0, False
            self._residual_to_reach = residual * min(self._goal.tol / gap, 0.7) if gap > 0 else 0.0

    @property
    def _ends_may_have_met(self) -> bool:
        """Predicts the gap from the residual, by their ratio at the last estimates."""
        return self._since_estimates >= _LEAST_BETWEEN_ESTIMATES and self._residual <= self._residual_to_reach
