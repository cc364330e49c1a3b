"""A stage of the upper search: the lines are housed in blocks, the descent on them cools, and the stars are fitted."""

import math
from collections.abc import Generator, Iterator

from signmat.solvers.search import Estimate, Step
from signmat.solvers.sparse.costs import Clock, DescentCosts
from signmat.solvers.sparse.descent import STEPS_BETWEEN_ROTATIONS, Descent
from signmat.solvers.sparse.housing import Housing
from signmat.solvers.sparse.star_fit import fit_stars
from signmat.solvers.sparse.stars import Pace, between

_MOST_EXTRA = 8
_FIT_STEPS = 150
# When in a descent the core takes more lines.
_ADMISSIONS = (0.3, 0.45, 0.6, 0.72)


class UpperSearch:
    def __init__(self, descent: Descent, clock: Clock) -> None:
        self._descent, self._graph, self._costs, self._clock = descent, descent.graph, DescentCosts(descent), clock
        self._housing = Housing(descent, self._costs, clock)

    def base_seconds(self) -> float:
        return self._costs.base_seconds()

    def whole_seconds(self) -> float:
        return self._housing.whole_seconds()

    def stars_alone(self) -> Generator[Step, None, Estimate]:
        steps = 60 if self._graph.shares is None else 25
        return fit_stars(self._descent, self._costs, self._clock, steps, (0.05, 0.02), in_place=True)

    def stage(self, seconds: float, gap: float) -> Generator[Step, None, Estimate | None]:
        """The narrower the gap, the more the time goes to steps rather than to larger blocks."""
        graph, costs, clock = self._graph, self._costs, self._clock
        end = clock.now + 0.98 * seconds
        steps = min(max(60 * math.sqrt(0.08 / max(gap, 1e-6)), 50), 400)
        per_step = seconds / clock.slowness / (steps + 10)
        if not graph.background:
            self._housing.cover(per_step / 3, gap)
        elif graph.shares is None:
            yield from self._housing.grow_core(steps, gap, end - 0.08 * seconds)
        else:
            yield from self._housing.cut(1.4 * per_step)  # larger blocks have fewer short cells than the present ones
        if not self._descent.blocks:
            return None
        # mc is the longest of all lines, so its stars need many steps to settle every one.
        fit = _FIT_STEPS if graph.shares is None else _FIT_STEPS // 5
        end -= min(fit * costs.fit_seconds() * clock.slowness, 0.15 * seconds)
        # Where no larger block is to be had, time is left over, and the lower search has more use for it.
        yield from self._anneal(min(end, clock.now + _MOST_EXTRA * steps * costs.step_seconds() * clock.slowness))
        fit = min(fit, max(round(0.15 * seconds / clock.slowness / costs.fit_seconds()), _FIT_STEPS // 5))
        barriers = 3 * self._last_barrier(), self._last_barrier() / 2
        return (yield from fit_stars(self._descent, costs, clock, fit, barriers, in_place=False))

    def _last_barrier(self) -> float:
        """Outside the core, light lines push each other's weights up and down unless the barrier damps them."""
        return 0.001 if len(self._descent.core) == self._graph.size else 0.003

    def _anneal(self, end: float) -> Iterator[Step]:
        """All rates fall geometrically until `end`. A long descent takes smaller steps throughout."""
        clock, graph, seconds = self._clock, self._graph, self._costs.step_seconds()
        start = clock.now
        calm = min((160 * seconds * clock.slowness / max(end - start, 1e-9)) ** 0.35, 1)
        last_floor = (0.015 if graph.background else 0.01) * calm
        step, admissions = 0, list(_ADMISSIONS) if graph.shares is None and graph.background else []
        while clock.now < end or step < STEPS_BETWEEN_ROTATIONS:
            if step and step % STEPS_BETWEEN_ROTATIONS == 0:
                self._descent.rotate()
            if step % STEPS_BETWEEN_ROTATIONS == 2:
                seconds = self._costs.step_seconds()
            done = min((clock.now - start) / max(end - start, 1e-9), 1)
            if admissions and done > admissions[0]:
                del admissions[0]
                self._housing.admit()
            yield clock.announce(seconds)
            pace = Pace(
                calm * between(0.3, 0.05, done),
                between(0.1, last_floor, done),
                between(0.02, self._last_barrier(), done),
                8.0 if graph.background else 3.0,
            )
            self._descent.step(calm * between(0.2, 0.007, done), pace)
            step += 1
