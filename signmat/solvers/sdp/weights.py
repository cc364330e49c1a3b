"""The weights of rows and columns under which the trace norm is largest, and so is the max-norm."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from signmat.matrix.kinds import Floats
from signmat.solvers.device import Tensor, multiplier
from signmat.solvers.fusion import Fused
from signmat.solvers.sdp.acceleration import RELAXATION
from signmat.solvers.sdp.problem import Problem, Start

# A step multiplies a weight by about its vector's relative squared length to this power. Under a hinge loss the lengths
# answer more strongly, and the larger power would overshoot.
_EXPONENT, _HINGE_EXPONENT = 0.54, 0.38
# A line lighter than this moves slowly, since its vector follows the others' only with a lag.
_SLUGGISH = 0.6
# How much a weight's move counts in the residual, beside the cells that it scales.
_STRESS = 0.65
# The barrier fades above this squared weight, or a larger one on a tall matrix, whose rows are mostly light. The fewer
# lines are light, the more of it each gets, up to a factor.
_LIGHT, _MOST_BOOST = 0.09, 20.0
# How far the logarithm of an extrapolated weight may be from the plain step's.
_WIDEST = 1.0
# What is added to each weight of a given start, over the mean. With less, cells between light lines can stall.
_FLOOR = 0.01


class LineWeights:
    """`now` holds those of the rows and then those of the columns, each side with a mean square near 1.

    `sways` are the same with each side's squares summing alike, and say how far a line can pull the other side. Those
    of an average row and column add up to 1.

    Long vectors gain weight, and a barrier keeps every weight off 0. `barrier` is about the gap that it leaves.
    """

    def __init__(self, problem: Problem, shares: tuple[Floats, Floats], barrier: float, dtype: Any) -> None:
        (n, m), put = problem.shape, problem.device.put
        self._xp, self._times, self._n = problem.device.xp, multiplier(problem.device.xp), n
        lines = np.repeat([n, m], [n, m])
        self._lines, self._reach = put(lines, dtype), put(_STRESS * np.sqrt(n * m / lines), dtype)
        self._ones, self._sums = put(np.ones(n), dtype), put(np.empty(n + m), dtype)
        self._fading, self._is_symmetric = (m / n) ** 2 / _LIGHT, problem.is_symmetric
        self._exponent = _HINGE_EXPONENT if problem.hinge else _EXPONENT
        self._sluggish = _SLUGGISH * (m / n) ** 0.35  # on a tall matrix, a row hardly moves the others
        self.now = put(np.sqrt(lines * np.concatenate(shares)), dtype)
        self._sway_factors = put(lines**-0.5 / (n**-0.5 + m**-0.5), dtype)
        self._logarithms, self.sways = self._xp.log(self.now), self.now * self._sway_factors
        self.set_barrier(barrier)

    def set_barrier(self, barrier: float) -> None:
        light = self._light_share()
        self._push = barrier / (light + 1 / _MOST_BOOST)
        self.barrier = self._push * light

    def measure_barrier(self) -> None:
        self.barrier = self._push * self._light_share()

    def _light_share(self) -> float:
        return float(_lightness(self.now * self.now, self._fading).sum()) / len(self.now)

    def outer(self, lines: Tensor) -> Tensor:
        return lines[: self._n, None] * lines[self._n :]

    def propose(self, overlap: Tensor, image: Tensor, residual: Tensor) -> None:
        """Writes the next logarithms and their residual. A line of `overlap` sums to its weighted squared length."""
        n, ones, sums, times = self._n, self._ones, self._sums, self._times
        sums[:n] = by_rows = times(overlap, ones[: overlap.shape[1]])
        # On a symmetric matrix, a difference that rounding made between the sides would grow.
        sums[n:] = by_rows if self._is_symmetric else times(ones, overlap)
        total = float(by_rows.dot(ones))
        if 0 < total < math.inf:
            parts = self._logarithms, self.now, sums, self._lines, self._reach
            _grown((image, residual), *parts, total, self._push, self._fading, self._exponent, self._sluggish)
        else:
            image[...], residual[...] = self._logarithms, 0

    def follow(self, extrapolated: Tensor, plain: Tensor) -> None:
        """An extrapolated logarithm is put back near the plain step's, or NaN would soon appear."""
        _held_near((self._logarithms,), extrapolated, plain)
        self.now = self._xp.exp(self._logarithms)
        self.sways = self.now * self._sway_factors


def off_zero(start: Start) -> Start:
    """With weights that sum to 1 and can move. A line's cells gain with its weight, as they do at the solution."""
    raised, before = [], []
    for weights, sums in ((start.a, start.Q.sum(axis=1)), (start.b, start.Q.sum(axis=0))):
        own = weights / weights.sum()
        raised.append((own + _FLOOR / len(own)) / (1 + _FLOOR))
        before.append(np.clip(np.maximum(own, sums / (sums.sum() or 1)), 1e-6 * raised[-1], raised[-1]))
    now, then = ((rows[:, None] ** -0.5 + columns**-0.5) ** -2 for rows, columns in (raised, before))
    return Start(start.X, start.Q * now / then, *raised)


def _lightness(squares: Tensor, fading: Tensor) -> Tensor:
    """Nearly exp(-squares * fading)."""
    root = 4 / (4 + squares * fading)
    root = root * root
    return root * root


@Fused
def _grown(
    xp: Any,
    logarithms: Tensor,
    weights: Tensor,
    sums: Tensor,
    lines: Tensor,
    reach: Tensor,
    total: float,
    push: float,
    fading: float,
    exponent: float,
    sluggish: float,
) -> Iterator[Tensor]:
    squares = weights * weights
    ratio = xp.minimum(xp.maximum((sums * lines / total + _lightness(squares, fading) * push) / squares, 0.5), 2)
    pace = xp.minimum((weights + weights * sluggish) / (weights + sluggish), 1)
    # Nearly the logarithm of the ratio.
    growth = (ratio - 1) / (ratio + 1) * pace * exponent * 2
    yield logarithms + RELAXATION * growth
    yield growth * reach * weights


@Fused
def _held_near(xp: Any, values: Tensor, centres: Tensor) -> Iterator[Tensor]:
    yield xp.minimum(xp.maximum(values, centres - _WIDEST), centres + _WIDEST)
