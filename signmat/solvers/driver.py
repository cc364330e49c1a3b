"""The one loop that decides when a search stops, keeps the best interval, and reports progress."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from signmat.budget import Budget, Status
from signmat.certificates.checker import Bracket, ProvedValue
from signmat.certificates.rules.table import ENDS, End
from signmat.certificates.witnesses import Witness
from signmat.errors import CertificateError
from signmat.solvers.device import numerical_failures
from signmat.solvers.search import NOTHING_NEW, Search, SearchState, announcing, outliving_disk_errors

# Time is kept for the next step and for the proof after it, which costs about as much.
_STEPS_IN_RESERVE = 2
# The effort of a run with no limit of its own: some minutes on one core, or what a huge matrix needs to get going.
_DEFAULT_FLOPS = 1.5e13
_LEAST_DEFAULT_STEPS = 60


class Outcome(NamedTuple):
    bracket: Bracket
    status: Status
    steps: int


@dataclass(frozen=True)
class Stopping:
    tol: float
    budget: Budget
    max_steps: int | None = None
    when_exhausted: Status = Status.STALLED
    proves_at_once: bool = False
    # For a measure that may be 0: ends that differ by this much have met, whatever their ratio.
    negligible: float = 0.0

    def closes(self, bracket: Bracket) -> bool:
        return bracket.closes(self.tol) or self.neglects(bracket.lower.value, bracket.upper.value)

    def wants_proof(self, lower: float, upper: float) -> bool:
        return self.proves_at_once or upper <= lower * (1 + self.tol) or self.neglects(lower, upper)

    def neglects(self, lower: float, upper: float) -> bool:
        return self.negligible > 0 and upper - lower <= self.negligible

    def stop_reason(self, steps: int, flops: float, next_flops: float) -> Status | None:
        """Why the next step must not be taken, if so. `flops` includes it."""
        if self.max_steps is not None:
            spent = steps >= self.max_steps
        else:  # counted, not timed, so that a run without a time limit always ends at the same place
            spent = self.budget.deadline == math.inf and flops > _DEFAULT_FLOPS and steps >= _LEAST_DEFAULT_STEPS
        return self.budget.stop_reason(flops=_STEPS_IN_RESERVE * next_flops) or (Status.EFFORT_LIMIT if spent else None)


class _Best:
    """The proved bracket, and the witnesses that promise more. Proofs cost steps, so they wait until they matter."""

    def __init__(self, bracket: Bracket, prove: Callable[[End, Witness], ProvedValue]) -> None:
        self.bracket, self.unproved, self._prove = bracket, NOTHING_NEW, prove

    def promised(self) -> tuple[float, float]:
        return (
            max(self.bracket.lower.value, self.unproved.lower_value),
            min(self.bracket.upper.value, self.unproved.upper_value),
        )

    def tell(self, state: SearchState) -> None:
        state.lower, state.upper = self.promised()
        proved, waiting = self.bracket.upper, self.unproved.upper
        state.upper_witness = waiting.witness if waiting and waiting.value < proved.value else lambda: proved.witness

    def settle(self) -> None:
        """Has the waiting witnesses proved."""
        waiting, self.unproved = self.unproved, NOTHING_NEW
        # A gain within the rounding allowance could not be proved.
        gains = (
            waiting.lower_value > self.bracket.lower.value * (1 + 1e-14),
            waiting.upper_value < self.bracket.upper.value * (1 - 1e-14),
        )
        for end, estimate, gain in zip(ENDS, (waiting.lower, waiting.upper), gains, strict=True):
            if estimate and gain:
                try:
                    self.bracket = self.bracket.tightened(self._prove(end, estimate.witness()))
                except numerical_failures(CertificateError):
                    continue  # a solver's mistake widens the interval, and no more


def drive(
    search: Search,
    opening: Bracket,
    prove: Callable[[End, Witness], ProvedValue],
    stopping: Stopping,
    report: Callable[[int, float, float, bool], None],
    state: SearchState | None = None,
) -> Outcome:
    best, state = _Best(opening, prove), state or SearchState()
    best.tell(state)
    steps, flops = 0, 0.0
    status = Status.CONVERGED
    # A method that overflows yields NaN, which never wins; warnings would only alarm.
    with np.errstate(all="ignore"), announcing(lambda: report(steps, state.lower, state.upper, True)):
        try:
            for steps, step in enumerate(() if stopping.closes(opening) else _until_failure(search)):
                if is_new := step.found is not NOTHING_NEW:
                    best.unproved = best.unproved.tightened(step.found)
                    if stopping.wants_proof(*best.promised()):
                        best.settle()
                    best.tell(state)
                report(steps, state.lower, state.upper, False)
                if is_new and stopping.closes(best.bracket):
                    break
                flops += step.next_flops
                if reason := stopping.stop_reason(steps, flops, max(step.next_flops, step.most_flops)):
                    status = reason
                    break
            else:
                status = stopping.budget.stop_reason() or stopping.when_exhausted
        except KeyboardInterrupt:
            if stopping.budget.interruption.is_set():  # the second one
                raise
            stopping.budget.interruption.set()
            status = Status.INTERRUPTED
        best.settle()
    return Outcome(best.bracket, Status.CONVERGED if stopping.closes(best.bracket) else status, steps)


def _until_failure(search: Search) -> Search:
    """A numerical failure only ends the search. Errors of the caller's `report` are not caught here."""
    with outliving_disk_errors(), suppress(*numerical_failures()):
        yield from search
