"""The native solver: which method runs when.

The closed form comes first, then splitting on the weighted trace norm; or, where few cells are observed, the factored
method. Those are the cheapest methods, but they may stall, so they hand over to one that always converges: splitting on
the cone, or the interior-point method.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

from signmat.budget import Budget
from signmat.memory import fits_in_memory
from signmat.solvers.device import CPU, numerical_failures
from signmat.solvers.fusion import BACKLOG
from signmat.solvers.sdp.acceleration import Glimpse, Goal
from signmat.solvers.sdp.closed_form import closed_form, may_meet, weighted_triples
from signmat.solvers.sdp.cone import cone
from signmat.solvers.sdp.costs import (
    Cost,
    cone_cost,
    factored_cost,
    factoring_pays,
    interior_point_cost,
    splitting_cost,
)
from signmat.solvers.sdp.factored import factored
from signmat.solvers.sdp.interior_point import interior_point
from signmat.solvers.sdp.problem import Problem, Start
from signmat.solvers.sdp.splitting import splitting
from signmat.solvers.search import NOTHING_NEW, Method, Search, Step

# About how many steps each of the two later methods needs.
_INTERIOR_POINT_STEPS = 12
_CONE_STEPS = 180
# About 10,000 cells. Beyond, the default effort would not cover the steps that the interior-point method needs.
_MOST_INTERIOR_POINT_STEP_FLOPS = 6e11
# A method's rate is measured over the later half of its steps, once it has taken so many.
_LEAST_STEPS = 50
# After so many steps, a method has stalled if the later half of them took less than a tenth off the gap.
_STEPS_TO_STALL = 2000
# It is stuck if its gap is still so wide after so many steps.
_STEPS_TO_BE_STUCK, _WIDE_GAP = 200, 0.02
# With time for fewer steps than this, the ends are estimated as often as the schedule allows.
_LAST_STEPS = 30
# Down to this gap, float32 holds the state.
_FLOAT32_REACHES = 5e-5
# With steps of no more work than this, a whole search takes about a second. A tolerance above this one may be met by
# early ends, such as the closed form's.
_PATIENT_STEP_FLOPS, _PATIENT_TOL = 1.5e9, 0.01
# With so much time left, a search may wait for its first estimates, and for loops to be compiled.
_AMPLE_SECONDS = 10.0


def native(
    problem: Problem,
    tol: float,
    budget: Budget,
    *,
    closed_forms: bool = True,
    start: Start | None = None,
    needs_only_the_end: bool = False,
    shows_progress: bool = False,
) -> Search:
    """A `start` takes the place of the closed form, for splitting.

    With `needs_only_the_end`, the caller does not steer by ends that have not met, nor stop after a count of steps.
    """
    xp = problem.device.xp
    dtype = xp.float32 if tol >= _FLOAT32_REACHES else xp.float64
    splitting_step, is_factored = splitting_cost(problem), factoring_pays(problem)
    first_step = factored_cost(problem) if is_factored else splitting_step
    yield Step(NOTHING_NEW, first_step.flops, first_step.most_flops)

    def goal(cost: Cost) -> Goal:
        is_patient = (
            needs_only_the_end
            and cost.flops <= _PATIENT_STEP_FLOPS
            and tol <= _PATIENT_TOL
            and budget.seconds_left > _AMPLE_SECONDS
        )
        return Goal(
            tol, lambda: budget.stop_reason(flops=_LAST_STEPS * cost.flops) is not None, is_patient, shows_progress
        )

    methods, later, first_goal = _MethodRunner(problem, tol, budget), _Successors(problem), goal(first_step)
    if is_factored:
        first = factored(problem, first_goal, dtype)
    elif start and start.is_usable:
        first = splitting(problem, start, first_goal, dtype)
    else:
        # A patient search has use only for a closed form that meets, and float32 is enough to see that it will not.
        triples = weighted_triples(problem, dtype if first_goal.is_patient else xp.float64)
        if closed_forms and (not first_goal.is_patient or may_meet(problem, triples)):
            triples = triples if triples[1].dtype == xp.float64 else weighted_triples(problem)
            methods.best = methods.unreported = closed_form(problem, triples)
        first = splitting(problem, triples, first_goal, dtype)
        del triples
    del start

    def cone_from_best(dtype: Any) -> Method:
        best = methods.best
        if not (best.lower and best.upper):
            best = best.tightened(closed_form(problem, weighted_triples(problem)))
        if best.lower and best.upper:
            yield from cone(problem, best.lower.witness(), best.upper.witness(), goal(later.cone_step), dtype)

    def splitting_in_float64() -> Method:
        yield from splitting(problem, weighted_triples(problem), goal(splitting_step), xp.float64)

    yield from methods.run(first, first_step, lambda: min(later.cone_flops, later.interior_flops))
    del first
    if later.cone_flops < later.interior_flops:
        yield from methods.run(cone_from_best(dtype), later.cone_step, lambda: later.interior_flops)
    if later.interior_flops < math.inf:
        yield from methods.run(interior_point(replace(problem, device=CPU)), later.interior_step)
    # Float32 or a numerical failure has kept the gap open, so splitting runs once more, in float64.
    if later.cone_flops < math.inf:
        yield from methods.run(cone_from_best(xp.float64), later.cone_step)
    else:
        yield from methods.run(splitting_in_float64(), splitting_step)
    yield Step(methods.unreported, 0.0)


class _Successors:
    """The work that each later method needs in all, or infinity if it cannot serve. Most searches never ask."""

    def __init__(self, problem: Problem) -> None:
        self._problem, self.cone_step, self.interior_step = problem, cone_cost(problem), interior_point_cost(problem)

    @cached_property
    def cone_flops(self) -> float:
        serves = self._problem.shares is None and self._problem.device.has_room(self.cone_step.memory)
        return _CONE_STEPS * self.cone_step.flops if serves else math.inf

    @cached_property
    def interior_flops(self) -> float:
        step = self.interior_step
        serves = (
            not self._problem.hinge and step.flops <= _MOST_INTERIOR_POINT_STEP_FLOPS and fits_in_memory(step.memory)
        )
        return _INTERIOR_POINT_STEPS * step.flops if serves else math.inf


class _MethodRunner:
    """Passes on the steps of one method after another, and keeps the best witnesses for the next to start from."""

    def __init__(self, problem: Problem, tol: float, budget: Budget) -> None:
        self.best = self.unreported = NOTHING_NEW
        self._problem, self._tol, self._budget, self._gap = problem, tol, budget, math.inf

    def run(
        self, method: Method, cost: Cost, successor_flops: Callable[[], float] = lambda: math.inf
    ) -> Iterator[Step]:
        """Until the method ends, fails or stalls, or the next one, which needs `successor_flops`, should take over."""
        gaps: list[float] = []
        while not self._should_hand_over(gaps, cost, successor_flops):
            found, self.unreported = self.unreported, NOTHING_NEW
            yield Step(found, cost.flops, cost.most_flops)
            if BACKLOG.is_due and self._budget.seconds_left > _AMPLE_SECONDS:
                BACKLOG.compile()
            try:
                self.unreported = next(method)
            except numerical_failures(StopIteration, MemoryError):
                return
            if self._has_news:
                self.best = self.best.tightened(self.unreported)
                self._gap = self._problem.gap(self.best.lower_value, self.best.upper_value)
            gaps.append(self._gap)

    @property
    def _has_news(self) -> bool:
        return self.unreported is not NOTHING_NEW and not isinstance(self.unreported, Glimpse)

    def _should_hand_over(self, gaps: list[float], cost: Cost, successor_flops: Callable[[], float]) -> bool:
        """Whether the method has stalled, or would at its present rate finish later than its successor."""
        steps = len(gaps)
        if steps < _LEAST_STEPS:
            return False
        now, halfway = gaps[-1], gaps[steps // 2]
        if steps >= _STEPS_TO_STALL and not 0 < now < 0.9 * halfway:
            return True
        if not self._has_news:  # its rate counts only just after an estimate
            return False
        successor_steps = successor_flops() / cost.flops  # in steps of this method
        # A method first gets a quarter of them, and the time limit must not cut the successor short. Neither matters
        # much once it is stuck, since the successor's first steps will do better.
        is_stuck = steps >= _STEPS_TO_BE_STUCK and now > _WIDE_GAP
        if steps < successor_steps / (12 if is_stuck else 4):
            return False
        if self._budget.stop_reason(flops=(0.5 if is_stuck else 2) * successor_flops()):
            return False
        rate = math.log(halfway / now) / (steps / 2) if 0 < now < halfway else 0.0
        return steps > 2 * successor_steps or not (rate and math.log(now / self._tol) < rate * successor_steps)
