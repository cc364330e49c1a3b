"""The semidefinite program of mc, tc or a norm, and the value of a candidate witness in plain floating point."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from signmat.certificates.witnesses import Factors, Weights
from signmat.matrix.kinds import Floats, Signs
from signmat.solvers.device import (
    CPU,
    Device,
    Tensor,
    cast,
    margins,
    namespace,
    on_host,
    squared_lengths,
    symmetric_spectrum,
    unit_rows,
)
from signmat.solvers.search import Estimate

# A loss may be 0, so the gap of one that is below this is taken relative to this.
SMALL_LOSS = 0.01


class Hinge(NamedTuple):
    """The norm is held within `limit`, and a cell pays for what it lacks at its row's price times its column's.

    The prices of the observed cells sum to 1.
    """

    limit: float
    prices: tuple[Floats, Floats]

    def transposed(self) -> "Hinge":
        return self._replace(prices=self.prices[::-1])


@dataclass(frozen=True, eq=False)
class Problem:
    """Minimise ||diag(sqrt p) X diag(sqrt q)||_tr over Y * X >= 1.

    For tc, `shares` is (p, q): the part of the user's rows and columns that each row and column stands for. For mc it
    is None, and the worst probability vectors count. No row or column is empty, and there are at least as many rows as
    columns.

    `limits` are a pair (least, most), and replace the constraint by least <= Y * X <= most. They are 0 on the missing
    cells. The norms of a real matrix have its signs as Y and its magnitudes as both limits.

    With a `hinge`, norm and constraint change places: the norm has a limit, and the loss (1 - Y * X)+ is minimised.
    """

    signs: Signs
    shares: tuple[Floats, Floats] | None = None
    device: Device = CPU
    limits: tuple[Floats, Floats] | None = None
    hinge: Hinge | None = None

    @property
    def shape(self) -> tuple[int, int]:
        return self.signs.shape[0], self.signs.shape[1]

    @cached_property
    def constraints(self) -> int:
        second = np.count_nonzero(self.limits[0] < self.limits[1]) if self.limits else 0
        return int(np.count_nonzero(self.signs) + second)

    @cached_property
    def is_symmetric(self) -> bool:
        """Then so is a solution, and rows and columns have the same weights. A hinge loss makes no use of that."""
        matrices = (self.signs, *(self.limits or ()))
        if self.hinge or not all(np.array_equal(matrix, matrix.T) for matrix in matrices):
            return False
        return self.shares is None or np.array_equal(*self.shares)

    @cached_property
    def placed_signs(self) -> Tensor:
        """On the device, in float32, which takes on the precision of whatever it multiplies."""
        return self.device.put(self.signs, self.device.xp.float32)

    @cached_property
    def placed_limits(self) -> tuple[Tensor, Tensor] | None:
        return self.limits and (self.device.put(self.limits[0]), self.device.put(self.limits[1]))

    @cached_property
    def placed_prices(self) -> tuple[Tensor, Tensor]:
        assert self.hinge
        return self.device.put(self.hinge.prices[0]), self.device.put(self.hinge.prices[1])

    def gap(self, lower: float, upper: float) -> float:
        scale = max(lower, SMALL_LOSS) if self.hinge else lower
        return (upper - lower) / scale if scale > 0 else math.inf

    @property
    def nearest_to_zero(self) -> Tensor:
        """The feasible matrix with the least entries."""
        return self.placed_signs * self.placed_limits[0] if self.placed_limits else self.placed_signs

    def scaled_limits(self, scale: Tensor, dtype: Any) -> "Limits":
        low, high = self._limits_on_entries
        if not self.limits:  # they are held in float32, which would round a plain number
            low, high = cast(low, dtype), cast(high, dtype)
        return Limits(cast(scale * low, dtype), cast(scale * high, dtype))

    @cached_property
    def _limits_on_entries(self) -> tuple[Tensor, Tensor]:
        xp, signs = self.device.xp, self.placed_signs
        if not self.placed_limits:  # 1 / 0 is the infinity that is wanted, and `where` is slow
            with np.errstate(divide="ignore"):
                return 2 - 1 / cast(signs > 0, signs.dtype), 1 / cast(signs < 0, signs.dtype) - 2
        least, most = (signs * side for side in self.placed_limits)
        low, high = xp.minimum(least, most), xp.maximum(least, most)
        return xp.where(signs == 0, -math.inf, low), xp.where(signs == 0, math.inf, high)

    def worths(self, cells: Tensor) -> Tensor:
        """The least of cells * Y * X over the feasible X. Only with limits may a cell be negative."""
        return cells * self.device.xp.where(cells > 0, *self.placed_limits) if self.placed_limits else cells

    @cached_property
    def placed_shares(self) -> tuple[Tensor, Tensor]:
        """On the device; for mc, equal ones to start from."""
        n, m = self.shape
        rows, columns = self.shares or (np.full(n, 1 / n), np.full(m, 1 / m))
        return self.device.put(rows), self.device.put(columns)


class Start(NamedTuple):
    """A point near the solution: a nearly feasible X, and the parts of `Weights`. For tc, a and b are not read."""

    X: Floats
    Q: Floats
    a: Floats
    b: Floats

    @property
    def is_usable(self) -> bool:
        return bool(self.X.any()) and all(np.isfinite(part).all() for part in self[:2])

    def transposed(self) -> "Start":
        return Start(self.X.T, self.Q.T, self.b, self.a)


class Limits(NamedTuple):
    """The limits on X, in the scale and precision that a method works in. They are infinite where there is none."""

    low: Tensor
    high: Tensor

    def lacking(self, matrix: Tensor, cap: Tensor | None = None) -> Tensor:
        """What must be added for low <= X <= high. With a `cap` on its size, it is the hinge's proximal step."""
        xp = namespace(matrix)
        lacking = xp.maximum(matrix, self.low)
        xp.minimum(lacking, self.high, out=lacking)
        lacking -= matrix
        return lacking if cap is None else xp.maximum(xp.minimum(lacking, cap), -cap)


def spectral_norm(tall: Tensor) -> float:
    return math.sqrt(max(float(symmetric_spectrum(tall.T @ tall, vectors=False)[-1]), 0.0))


def lower_estimate(problem: Problem, cells: Tensor, rows: Tensor, columns: Tensor) -> Estimate | None:
    """From weights on the cells, and positive ones on the rows and columns, which for tc must be its shares."""
    xp = problem.device.xp
    if problem.shares is None:
        rows, columns = rows / xp.sum(rows), columns / xp.sum(columns)
    scaled = cells * problem.placed_signs
    scaled *= cast(rows**-0.5, cells.dtype)[:, None]
    scaled *= cast(columns**-0.5, cells.dtype)
    norm = spectral_norm(scaled)
    if not norm > 0:
        return None
    total = float(xp.sum(problem.worths(cells), dtype=xp.float64))
    return Estimate(total / norm, lambda: Weights(on_host(cells), on_host(rows), on_host(columns)))


def upper_estimate(problem: Problem, left: Tensor, right: Tensor, signed: Tensor | None = None) -> Estimate | None:
    """From factors as they stand, or None if they get a sign wrong. `signed` is their `margins`, if at hand."""
    xp = problem.device.xp
    if signed is None:
        signed = margins(problem.placed_signs, left @ right.T)
    margin = float(xp.min(signed))
    if not margin > 0:
        return None
    left_lengths, right_lengths = squared_lengths(left), squared_lengths(right)
    if problem.shares is None:
        # Lengthening every row to the longest can only raise the margin.
        by_row = xp.min(signed * cast(right_lengths**-0.5, signed.dtype), axis=1)
        cosine = float(xp.min(by_row * left_lengths**-0.5))
        return Estimate(1 / cosine, lambda: Factors(on_host(unit_rows(left)), on_host(unit_rows(right))))
    rows, columns = problem.placed_shares
    size = math.sqrt(float(rows @ left_lengths) * float(columns @ right_lengths))
    return Estimate(size / margin, lambda: Factors(on_host(left), on_host(right)))
