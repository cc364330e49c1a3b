"""What every search yields and reads: estimates whose witnesses are built on demand, the work ahead, and its state."""

import math
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, NamedTuple, TypeAlias

from signmat.budget import Budget
from signmat.errors import SignmatWarning

# Methods that count their work in nominal seconds use formulas in the sizes, fitted on one core at this speed. No
# clock is read, so a run repeats.
FLOPS_PER_SECOND = 5e10
# More than the driver keeps for a step and its proof, so that the driver has no cause to end all methods at once.
_STEPS_NEEDED_TO_GO_ON = 2.5

# Called when a loop must be compiled, which takes seconds, once for each installation.
ON_COMPILATION: ContextVar[Callable[[], None]] = ContextVar("on_compilation", default=lambda: None)


@contextmanager
def announcing(compilation: Callable[[], None]) -> Iterator[None]:
    token = ON_COMPILATION.set(compilation)
    try:
        yield
    finally:
        ON_COMPILATION.reset(token)


@dataclass(frozen=True)
class Estimate:
    """What a witness should prove, in plain floating point. The witness is built only if it is wanted."""

    value: float
    witness: Callable[[], Any]

    def through(self, lift: Callable[[Any], Any], unit: float = 1) -> "Estimate":
        return Estimate(self.value * unit, lambda: lift(self.witness()))


@dataclass(frozen=True)
class Estimates:
    lower: Estimate | None = None
    upper: Estimate | None = None

    @property
    def lower_value(self) -> float:
        return self.lower.value if self.lower else 0.0

    @property
    def upper_value(self) -> float:
        return self.upper.value if self.upper else math.inf

    @property
    def gap(self) -> float:
        return self.upper_value / self.lower_value - 1 if self.lower_value > 0 else math.inf

    def tightened(self, other: "Estimates") -> "Estimates":
        """The better of each end. NaN never wins, and an upper end of 0 is a numerical failure unless it is a count."""
        if other is NOTHING_NEW:
            return self
        is_sound = other.upper_value > 0 or isinstance(other.upper_value, int)
        return Estimates(
            other.lower if self.lower_value < other.lower_value < math.inf else self.lower,
            other.upper if is_sound and other.upper_value < self.upper_value else self.upper,
        )

    def through(self, lower: Callable[[Any], Any], upper: Callable[[Any], Any], unit: float = 1) -> "Estimates":
        return Estimates(self.lower and self.lower.through(lower, unit), self.upper and self.upper.through(upper, unit))


def least(*estimates: Estimate | None) -> Estimate | None:
    return min(filter(None, estimates), key=attrgetter("value"), default=None)


class Step(NamedTuple):
    """What a step found, and the work of the one after it, counted in the flops of a matrix product."""

    found: Estimates
    next_flops: float
    # What it may cost at worst, if steps differ. Effort is counted by the average, and time kept for the worst.
    most_flops: float = 0.0

    @property
    def seconds(self) -> float:
        return self.next_flops / FLOPS_PER_SECOND


# A method yields once for each step, mostly with nothing new, and ends when it can get no further.
Method: TypeAlias = Iterator[Estimates]
# A search strings methods together. Its first item comes at once, and only announces the first step's work.
Search: TypeAlias = Iterator[Step]
NOTHING_NEW = Estimates()


@dataclass(eq=False, kw_only=True)
class SearchState:
    """The best ends so far, which the driver writes after every step. Searches for whole numbers steer by them."""

    lower: Any = 0
    upper: Any = math.inf
    upper_witness: Callable[[], Any] = lambda: None


def work(seconds: float) -> Step:
    """Announces the nominal time of what a method does next."""
    return Step(NOTHING_NEW, seconds * FLOPS_PER_SECOND)


def lower_found(count: int, witness: Any, seconds: float = 0.0) -> Step:
    return Step(Estimates(lower=Estimate(int(count), lambda: witness)), seconds * FLOPS_PER_SECOND)


def upper_found(count: int, witness: Any, seconds: float = 0.0) -> Step:
    return Step(Estimates(upper=Estimate(int(count), lambda: witness)), seconds * FLOPS_PER_SECOND)


def lifted(search: Search, lower: Callable[[Any], Any], upper: Callable[[Any], Any], unit: float = 1) -> Search:
    """The same search, with its witnesses carried over to another matrix, whose values are `unit` times these."""
    for step in search:
        yield step if step.found is NOTHING_NEW else step._replace(found=step.found.through(lower, upper, unit))


def within(seconds: float, search: Search) -> Search:
    """The search up to so much nominal work."""
    for step in search:
        yield step
        if (seconds := seconds - step.seconds) < 0:
            return


@dataclass
class Runner:
    """A method with its share of the work. One that starts with seconds `spent` lets the others go first."""

    search: Search
    share: float
    spent: float = 0.0
    announced: float = 0.0

    @property
    def due(self) -> float:
        return (self.spent + self.announced) / self.share


@contextmanager
def outliving_disk_errors() -> Iterator[None]:
    """A method that keeps something in a file, as the SAT solver does its proof, ends alone if the disk is full."""
    try:
        yield
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" in [")[0]
        note = f"A proof could not be kept in a temporary file ({cause}), so an interval may be wider"
        warnings.warn(f"{note}. Make room, or set TMPDIR to another folder.", SignmatWarning, stacklevel=1)


def in_turns(runners: list[Runner], seconds: float, budget: Budget, *, discount: float = 1.0) -> Search:
    """Fair queuing: the method that is furthest below its share takes the next step, within so many nominal seconds.

    When a method finds something, its past work is multiplied by `discount`, so below 1 it gets more turns.
    """
    while runners:
        runner = min(runners, key=attrgetter("due"))
        # A step that is too long for what is left ends its own method only. The driver stops the last, and says why.
        needed = _STEPS_NEEDED_TO_GO_ON * runner.announced * FLOPS_PER_SECOND
        if (len(runners) > 1 and budget.stop_reason(flops=needed)) or runner.announced > seconds:
            runners.remove(runner)
            continue
        seconds -= runner.announced
        yield work(runner.announced)
        runner.spent += runner.announced
        step = None
        with outliving_disk_errors():
            step = next(runner.search, None)
        if step is None:
            runners.remove(runner)
            continue
        runner.announced = step.seconds
        if step.found is not NOTHING_NEW:
            yield Step(step.found, 0.0)
            runner.spent *= discount
