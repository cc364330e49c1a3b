"""The time that a computation may take, and Ctrl-C."""

import math
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cache
from time import monotonic, perf_counter
from typing import Self

from signmat.arguments import real_number

# Work that cannot be cut short may end so long after the deadline.
_GRACE_SECONDS = 2.0


class Status(StrEnum):
    """Why a search ended. The interval is proved whatever the status."""

    CONVERGED = "converged"
    TIME_LIMIT = "time_limit"
    EFFORT_LIMIT = "effort_limit"
    STALLED = "stalled"
    INTERRUPTED = "interrupted"

    @property
    def description(self) -> str:
        return {
            Status.TIME_LIMIT: "stopped by the time limit",
            Status.EFFORT_LIMIT: "stopped at the default effort",
            Status.STALLED: "the solver got no further",
        }.get(self, self.value)


@dataclass(frozen=True)
class Budget:
    deadline: float = math.inf
    interruption: threading.Event = field(default_factory=threading.Event)

    @classmethod
    def lasting(cls, time_limit: float | None) -> Self:
        """From now on. Only `budgeted` ties a budget to Ctrl-C."""
        return cls(math.inf if time_limit is None else monotonic() + real_number("the time limit", time_limit, least=0))

    @property
    def seconds_left(self) -> float:
        return max(self.deadline - monotonic(), 0.0)

    def share(self, fraction: float) -> "Budget":
        """That part of the remaining time, with the same Ctrl-C."""
        return replace(self, deadline=monotonic() + fraction * self.seconds_left)

    def would_far_overrun(self, seconds: float) -> bool:
        """Whether work of that length, which cannot be cut short, is to be refused."""
        return seconds > self.seconds_left + _GRACE_SECONDS

    def stop_reason(self, *, flops: float = 0.0) -> Status | None:
        """Why work of that size must not start, or None if it may."""
        if self.interruption.is_set():
            return Status.INTERRUPTED
        seconds = flops / _flops_per_second() if self.deadline < math.inf and flops > 1e9 else 0.0
        return Status.TIME_LIMIT if monotonic() + seconds >= self.deadline else None


class StopRequest:
    """A signal handler. While it is patient, the first signal only sets `made`, for the work to end between two steps.

    A later one raises `KeyboardInterrupt` if `is_insistent`.
    """

    def __init__(self, *, is_insistent: bool) -> None:
        self.is_patient, self.is_insistent = True, is_insistent
        self.has_work = False
        self.made = threading.Event()
        self.first_signal: int | None = None

    def __call__(self, number: int, frame: object) -> None:
        if self.first_signal is None:
            self.first_signal = number
            self.made.set()
            if not self.is_patient:
                raise KeyboardInterrupt
        elif self.is_insistent:
            raise KeyboardInterrupt


def _handler_of_ctrl_c() -> object:
    """None off the main thread, where the signal is not ours to take."""
    return signal.getsignal(signal.SIGINT) if threading.current_thread() is threading.main_thread() else None


@contextmanager
def budgeted(time_limit: float | None) -> Iterator[Budget]:
    """A budget that the first Ctrl-C ends, between two steps. A second Ctrl-C raises `KeyboardInterrupt` as usual."""
    deadline, handler = Budget.lasting(time_limit).deadline, _handler_of_ctrl_c()
    if isinstance(handler, StopRequest):
        handler.is_patient = handler.has_work = True  # also after the block, when there is an answer to save
        yield Budget(deadline, handler.made)
    elif handler is signal.default_int_handler:
        request = StopRequest(is_insistent=True)
        signal.signal(signal.SIGINT, request)
        try:
            yield Budget(deadline, request.made)
        finally:
            signal.signal(signal.SIGINT, signal.default_int_handler)
    else:
        yield Budget(deadline)


@cache
def _flops_per_second() -> float:
    """The speed of a matrix product here, to foresee a step that would overrun the deadline."""
    import numpy as np  # the command takes over its signals before NumPy loads

    square = np.ones((400, 400))
    durations = []
    for _ in range(3):
        started = perf_counter()
        square @ square
        durations.append(perf_counter() - started)
    return 2 * len(square) ** 3 / min(durations)


@contextmanager
def interruptible(budget: Budget) -> Iterator[None]:
    """Within `budgeted`: the first Ctrl-C leaves the block at once, and ends the budget."""
    request = _handler_of_ctrl_c()
    if not isinstance(request, StopRequest):
        yield
        return
    try:
        request.is_patient = False
        yield
    except KeyboardInterrupt:
        budget.interruption.set()
    finally:
        request.is_patient = True
