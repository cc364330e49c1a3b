"""The main method: Douglas-Rachford splitting on a weighted trace norm.

With B = a b', it minimises ||Z||_tr over Y * Z >= B, so that X = Z / B. For tc the weights a and b stay at the roots of
the shares. The max-norm is the largest weighted trace norm, so for mc they move towards the longest rows; that makes it
a heuristic, which may stall. Only matrices of the smaller side's size are decomposed.

A step projects on the constraints, reflects, and shrinks the singular values by a threshold, which is the step size.
`acceleration` extrapolates the steps, and says which of them may take the shrinkage to first order only. The first
steps may take it by alternation.

For a hinge loss, the projection becomes the loss's proximal step, and the threshold is whatever brings the weighted
trace norm within its limit. The step size is then the price of the loss.
"""

import math
from itertools import count
from typing import Any

from signmat.solvers.device import Tensor, cast, on_host
from signmat.solvers.sdp import iterate
from signmat.solvers.sdp.acceleration import (
    STEPS_BETWEEN_BALANCINGS,
    Anderson,
    Balance,
    DecompositionSchedule,
    Glimpse,
    Goal,
)
from signmat.solvers.sdp.beginning import from_closed_form, from_start
from signmat.solvers.sdp.closed_form import Triples
from signmat.solvers.sdp.costs import linear_steps_pay
from signmat.solvers.sdp.hinge import loss_above, loss_below, step_factor
from signmat.solvers.sdp.problem import Problem, Start, lower_estimate
from signmat.solvers.sdp.repair import repaired_upper
from signmat.solvers.sdp.shrinkage import Shrinkage, SymmetricShrinkage, moved_factors, typical_threshold
from signmat.solvers.search import NOTHING_NEW, Estimates, Method

# In a row. For a hinge loss there are fewer, since its threshold moves.
_MOST_LINEAR_STEPS, _MOST_HINGE_LINEAR_STEPS, _MOST_ALTERNATIONS = 30, 10, 18
# The threshold first follows the singular values at this step. Any change restarts the acceleration, so it waits for a
# factor: one for that rule, and one for those that balance the two sides.
_FIRST_RESCALING, _LEAST_RESCALING, _LEAST_BALANCING = 3, 1.8, 1.4
# What the barrier on light weights may cost falls with the residual, down to a part of the tolerance. It too waits for
# a factor, which is smaller at the end.
_BARRIER_OVER_RESIDUAL, _BARRIER_OVER_TOL, _LEAST_FALL, _LEAST_LAST_FALL = 0.012, 0.6, 4.0, 1.25
# That part is halved, down to a limit, while a gap that has nearly closed is so many times the residual.
_LEAST_BARRIER_OVER_TOL, _BARRIER_TO_BLAME = 0.15, 4.0
# The residual's part grows on a tall matrix, up to this. Most rows must get light there, and stall under a low barrier.
_MOST_BARRIER_OVER_RESIDUAL = 0.2
# Float32 blurs the values near the threshold: by these parts of the largest one, and of its square in a Gram matrix.
_BLUR, _GRAM_BLUR = 7e-7, 6e-8
# Estimates within this part of the tolerance leave room for their rounding.
_SAFELY_WITHIN = 0.9
# For a hinge loss, the threshold falls at most to this part between two adjustments. Where the limit leaves no loss,
# that draws the point inside it, so that a loss of exactly 0 is proved.
_STEEPEST_FALL = 0.3
# What the barrier costs grows as the loss gets small, so it falls further there.
_HINGE_BARRIER = 0.04
# Once some loss is proved, the step size follows the end that lags, but no more often than this.
_STEPS_BETWEEN_FACTORS = 22


def splitting(problem: Problem, origin: Triples | Start, goal: Goal, dtype: Any) -> Method:
    """It begins at a `Start`, or from the problem's `weighted_triples`. `dtype` is the precision of the state."""
    state = _State(problem, origin, dtype)
    del origin
    most_linear_steps = _MOST_HINGE_LINEAR_STEPS if problem.hinge else _MOST_LINEAR_STEPS
    # First-order steps round the factors to float32. On a large matrix an exact step costs less than a vain estimate.
    linearly = dtype == problem.device.xp.float32 and problem.shape[1] <= 384 and not problem.hinge
    schedule = DecompositionSchedule(goal, most_linear_steps * linear_steps_pay(problem), estimates_linearly=linearly)
    best_lower, next_rescaling, next_factor, barrier_share = 0.0, _FIRST_RESCALING, 0, _BARRIER_OVER_TOL
    for step in count(1):
        reflected = state.reflected()
        if state.alternation and (
            step >= _MOST_ALTERNATIONS or state.residual < max(state.alternation.reach, goal.tol) or goal.ends_soon()
        ):
            state.alternation = None
            state.anderson.expect_jump()
        if state.alternation:
            shrunk = state.alternation(reflected, state.threshold)
        else:
            shrunk = schedule.linear_step(state.shrinkage, reflected, state.unit, state.anderson)
        exactly = shrunk is None
        found, gap = NOTHING_NEW, None
        if exactly:
            shrunk = state.shrink_exactly(reflected)
        if not state.alternation and schedule.estimates_due(exactly=exactly):
            found = state.estimates(reflected, shrunk, goal.tol)
            best_lower = max(best_lower, found.lower_value)
            gap = problem.gap(best_lower, found.upper_value)
            if gap <= goal.tol:  # free memory for the proof, which comes next
                state.shrinkage = None
                state.anderson.release()
        elif exactly and schedule.glimpse_due:
            found = Glimpse(**vars(state.estimates(reflected, shrunk, goal.tol)))
        yield found
        state.advance(reflected, shrunk)
        del reflected, shrunk
        schedule.record_step(state.residual, exactly=exactly or bool(state.alternation), gap=gap)
        if state.moves_weights:
            if gap is not None and _BARRIER_TO_BLAME * state.residual < gap < 2 * goal.tol:
                barrier_share = max(barrier_share / 2, _LEAST_BARRIER_OVER_TOL)
            state.lower_barrier(barrier_share * goal.tol, anew=exactly)
        if state.step_factor:
            if gap is not None and step >= next_factor:
                next_factor = step + _STEPS_BETWEEN_FACTORS
                state.even_out_ends()
        elif not state.moves_weights and step >= STEPS_BETWEEN_BALANCINGS:
            if step % STEPS_BETWEEN_BALANCINGS == 0:
                state.balance_threshold()
        elif exactly and step >= next_rescaling:
            next_rescaling = 2 * step
            state.follow_singular_values()


class _State:
    shrinkage: Shrinkage | SymmetricShrinkage | None

    def __init__(self, problem: Problem, origin: Triples | Start, dtype: Any) -> None:
        n, m = problem.shape
        self.problem, self.xp, self.dtype = problem, problem.device.xp, dtype
        self.moves_weights = problem.shares is None
        self._limits, self._balance, self._root_of_side = problem.scaled_limits(1.0, dtype), Balance(), math.sqrt(m)
        self._barrier_over_residual = min(_BARRIER_OVER_RESIDUAL * math.sqrt(n / m), _MOST_BARRIER_OVER_RESIDUAL)
        self._gram_blur = 0.0 if problem.is_symmetric else _GRAM_BLUR * (n / m) ** 0.4  # long sums blur more
        # For a hinge loss: the step size, and the trace norm that the shrinkage may leave.
        self.price = float(n * m)
        self.step_factor: float | None = None
        self.radius = problem.hinge.limit * math.sqrt(n * m) if problem.hinge else math.inf
        # It sees one vector: the point, and then the logarithms of the weights if they move.
        self.anderson = Anderson(n * m + (n + m if self.moves_weights else 0), problem.device, dtype)
        first, self.weights, self.threshold, self.values, self.shrinkage, self.alternation = (
            from_start(problem, origin, dtype)
            if isinstance(origin, Start)
            else from_closed_form(problem, origin, self.radius, dtype)
        )
        self.least_threshold = _STEEPEST_FALL * self.threshold
        self.point = self.xp.empty_like(first)
        iterate.store((self.point,), 0.5 * (first + first.T) if problem.is_symmetric else first, *self._frame())

    @property
    def unit(self) -> float:
        """The length of a dual matrix of full rank."""
        return self.threshold * self._root_of_side

    @property
    def residual(self) -> float:
        return self.anderson.residual_length / self.unit

    def _frame(self) -> tuple[Tensor, ...]:
        """What the formulas need to read a point: the limits, the weights, and for a hinge loss the caps on C."""
        frame = (*self._limits, self.weights.now, self.weights.sways)
        if not self.problem.hinge:
            return frame
        prices = cast(self.xp.concat(self.problem.placed_prices), self.dtype) * math.sqrt(self.price)
        return (*frame, prices / self.weights.now**2)

    def reflected(self) -> Tensor:
        reflected = self.xp.empty_like(self.point)
        iterate.reflect((reflected,), self.point, *self._frame())
        return reflected

    def _parts(self) -> tuple[Tensor, Tensor]:
        """The primal and the dual part, in the present weights."""
        parts = self.xp.empty_like(self.point), self.xp.empty_like(self.point)
        iterate.split(parts, self.point, *self._frame())
        return parts

    def shrink_exactly(self, reflected: Tensor) -> Tensor:
        spread = 1 + float(self.values.max(initial=0)) / self.threshold
        blur = max(_BLUR * spread, self._gram_blur * spread**2)
        roughly = blur < min(self.residual, 0.1)  # where it is harmless
        self.shrinkage = None  # free its memory first
        if self.problem.is_symmetric:
            self.shrinkage = SymmetricShrinkage(reflected, self.threshold, -self.threshold, roughly=roughly)
        else:
            least = self.least_threshold if self.problem.hinge else self.threshold
            self.shrinkage = Shrinkage(reflected, least, self.radius, roughly=roughly)
        self.threshold, self.values = self.shrinkage.threshold, on_host(self.shrinkage.values)
        return self.shrinkage.result

    def estimates(self, reflected: Tensor, shrunk: Tensor, tol: float) -> Estimates:
        assert self.shrinkage is not None
        problem, shrinkage, now = self.problem, self.shrinkage, self.weights.now
        n, scale = problem.shape[0], self.weights.outer(now)
        squares = cast(now, self.xp.float64) ** 2
        weights = (squares[:n], squares[n:]) if self.moves_weights else problem.placed_shares
        left, right = shrinkage.factors()
        if shrunk is not shrinkage.result:
            left, right = moved_factors(left, right, shrunk - shrinkage.result)
        left /= now[:n, None]
        right /= now[n:, None]
        if problem.hinge:
            cells = self._parts()[1] * problem.placed_signs * scale
            found = Estimates(loss_below(problem, cells, *weights), loss_above(problem, left, right, weights))
            self.step_factor = step_factor(problem, cells, found)
            return found
        # What the shrinkage took off has the right spectral norm, and errs only on the cells that are not tight.
        cells = (reflected - shrunk) * problem.placed_signs * scale
        cells *= self._parts()[1] != 0 if problem.limits else cells > 0
        lower = lower_estimate(problem, cells, *weights)
        enough = lower.value * (1 + _SAFELY_WITHIN * tol) if lower else 0.0
        product = shrunk / scale if shrunk is shrinkage.result else None
        return Estimates(lower, repaired_upper(problem, left, right, product, enough))

    def advance(self, reflected: Tensor, shrunk: Tensor) -> None:
        shape, (image, residual) = shrunk.shape, self.anderson.blanks()
        size = shape[0] * shape[1]
        results = image[:size].reshape(shape), residual[:size].reshape(shape)
        if self.moves_weights:
            overlap = self.xp.empty_like(shrunk)
            iterate.advance((*results, overlap), reflected, shrunk, self.point, *self._frame())
            self.weights.propose(overlap, image[size:], residual[size:])
        else:
            iterate.advance(results, reflected, shrunk, self.point, *self._frame())
        extrapolated, plain = self.anderson.next_point()
        point = extrapolated[:size].reshape(shape)
        if self.moves_weights:
            iterate.damp((self.point,), point, plain[:size].reshape(shape), self.weights.sways)
            self.weights.follow(extrapolated[size:], plain[size:])
        else:
            self.point = point

    def lower_barrier(self, least: float, *, anew: bool) -> None:
        """With `anew`, its cost is measured first, since that grows as more lines get light."""
        if anew:
            self.weights.measure_barrier()
        floor = least * (_HINGE_BARRIER if self.problem.hinge else 1)
        wanted = max(self._barrier_over_residual * self.residual, floor)
        if self.weights.barrier > wanted * (_LEAST_LAST_FALL if wanted == floor else _LEAST_FALL):
            self.weights.set_barrier(wanted)
            self.anderson.restart()

    def follow_singular_values(self) -> None:
        factor = typical_threshold(self.values) / self.threshold if self.values.size else 0.25
        self._move_threshold(factor, _LEAST_RESCALING)

    def balance_threshold(self) -> None:
        """Balances the primal and dual progress. For fixed weights; it pays most where few cells are observed."""
        self._move_threshold(self._balance.factor(*self._parts(), self.threshold), _LEAST_BALANCING)

    def even_out_ends(self) -> None:
        self._move_threshold(self.step_factor or 1, _LEAST_BALANCING)

    def _move_threshold(self, factor: float, least: float) -> None:
        if not 1 / least < factor < least:
            primal, dual = self._parts()
            self.price *= factor
            self.least_threshold *= factor
            self.threshold, self.shrinkage = self.threshold * factor, None
            iterate.store((self.point,), primal - factor * dual, *self._frame())
            self.anderson.restart()
        self.least_threshold = min(self.least_threshold, _STEEPEST_FALL * self.threshold)
