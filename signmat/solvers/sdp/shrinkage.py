"""Lowering a matrix's singular values by a threshold: exactly, to first order near there, or roughly by alternation."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from signmat.matrix.kinds import Floats
from signmat.solvers.device import Tensor, cast, inverse, multiplier, namespace, on_host, symmetric_spectrum
from signmat.solvers.fusion import Fused

# Directions this far below the threshold enter the derivative with a weight that vanishes as their value does.
_NEGLIGIBLE = 1e-3
# Products leave out the directions that are dropped only if there are so many, and such a share.
_LEAST_SKIPPED, _LEAST_SKIPPED_SHARE = 100, 0.46
# Alternation moves the right factor this far along its own step.
_RELAXATION = 1.5


def threshold_within(values: Floats, radius: float) -> float:
    """The least after which these singular values, in ascending order, sum to at most the radius. It may be -inf."""
    return float(((np.cumsum(values[::-1]) - radius) / np.arange(1, len(values) + 1)).max())


def typical_threshold(values: Floats) -> float:
    """The threshold that suits a solution with these singular values.

    Their mean would be misled by a graph's one huge value, and their median would jump where they come in clusters.
    """
    return 0.8 * float(np.sqrt(values).mean()) ** 2


class Shrinkage:
    """`result` is the tall matrix `at` with its singular values lowered; `values` are those that stay positive.

    An eigendecomposition costs as much as ten to thirty float32 matrix products, and on a GPU far more. But the matrix
    changes little from one step to the next, and the derivative of the shrinkage takes four products. It acts on the
    change only, so float32 is enough for it at any accuracy.
    """

    def __init__(
        self,
        at: Tensor,
        threshold: float,
        radius: float = math.inf,
        *,
        roughly: bool = False,
        spectrum: tuple[Tensor, Tensor] | None = None,
    ) -> None:
        """The threshold rises until the trace norm is within `radius`.

        `roughly` keeps to the precision of `at`. `spectrum` is that of its Gram matrix, if known.
        """
        self._xp = xp = namespace(at)
        self._times = times = multiplier(xp)
        precise = at if roughly else cast(at, xp.float64)
        squares, self._right = spectrum or symmetric_spectrum(times(precise.T, precise))
        least = threshold
        if radius < math.inf:
            threshold = max(least, threshold_within(on_host(squares).clip(0) ** 0.5, radius))
        self.at, self.threshold, self._is_raised = at, threshold, threshold > least
        self._before = xp.sqrt(xp.maximum(squares, (_NEGLIGIBLE * threshold) ** 2))
        self._first = first = int(xp.count_nonzero(self._before <= threshold))
        # Between two directions that are dropped the derivative is 0, so products may leave them out.
        self._skipped = first if first >= max(_LEAST_SKIPPED, _LEAST_SKIPPED_SHARE * len(squares)) else 0
        self.values = self._before[first:] - threshold
        self._left = times(precise, self._right / self._before)
        self.result = cast(self._left[:, first:] @ (self._right[:, first:] * self.values).T, at.dtype)

    def factors(self) -> tuple[Tensor, Tensor]:
        """L sqrt(s) and R sqrt(s), whose product is the result. After `near` they have the precision of float32."""
        roots = self._xp.sqrt(self.values)
        return self._left[:, self._first :] * roots, self._right[:, self._first :] * roots

    def near(self, change: Tensor) -> Tensor:
        """The shrinkage of `at + change`, to first order."""
        (kept_share, straight, crossed), xp, skipped = self._derivative, self._xp, self._skipped
        change, times = cast(change, xp.float32), xp.matmul if skipped else self._times
        left, right = self._left, self._right[:, skipped:]
        turned = times(change, right)
        inner = times(left.T, turned)
        if skipped:
            inner = xp.concat([xp.zeros_like(straight[:, :skipped]), inner], axis=1)
            inner[skipped:, :skipped] = _chained(left[:, skipped:].T, change, self._right[:, :skipped])
        mixed = xp.empty_like(inner)
        _mixed((mixed,), inner, straight, crossed)
        if self._is_raised:  # a threshold that holds the sum of the values that are kept follows their mean
            kept = slice(self._first * (len(inner) + 1), None, len(inner) + 1)
            mixed.reshape(-1)[kept] -= inner.reshape(-1)[kept].mean()
        del inner
        turned *= kept_share
        turned += times(left, mixed[:, skipped:])
        near = times(turned, right.T)
        if skipped:
            near += _chained(left[:, skipped:], mixed[skipped:, :skipped], self._right[:, :skipped].T)
        return self.result + near

    @cached_property
    def _derivative(self) -> tuple[Tensor, Tensor, Tensor]:
        """What lies outside the left basis is scaled by the share of the singular value that is kept."""
        xp, size = self._xp, len(self._before)
        self._left, self._right = cast(self._left, xp.float32), cast(self._right, xp.float32)
        before, excess = cast(self._before, xp.float32), cast(self._before - self.threshold, xp.float32)
        after, distance = xp.maximum(excess, 0), xp.abs(excess) + 1e-12 * self.threshold
        straight, crossed = xp.empty((2, size, size), dtype=xp.float32, device=before.device)
        _divided_differences((straight, crossed), before, after, distance)
        return (after / before)[self._skipped :], straight, crossed


def _chained(first: Tensor, second: Tensor, third: Tensor) -> Tensor:
    """Their product, in the cheaper order."""
    (a, b), (c, d) = first.shape, third.shape
    return (first @ second) @ third if a * c * (b + d) < b * d * (a + c) else first @ (second @ third)


@Fused
def _divided_differences(_: Any, before: Tensor, after: Tensor, distance: Tensor) -> Iterator[Tensor]:
    """In the singular bases, they scale a change's symmetric and skew parts. These act on it and its transpose."""
    both = 0.5 * after[0] + 0.5 * after[1]
    symmetric, skew = both / (distance[0] + distance[1]), both / (before[0] + before[1])
    yield symmetric + skew - after[1] / before[1]
    yield symmetric - skew


@Fused
def _mixed(_: Any, inner: Tensor, straight: Tensor, crossed: Tensor) -> Iterator[Tensor]:
    yield inner * straight + inner.T * crossed


class SymmetricShrinkage:
    """`Shrinkage` of a symmetric matrix, with no Gram matrix and about half the products.

    Its eigenvalues lose what lies between `floor` and the threshold. From -inf to 0, that leaves the positive part.
    """

    def __init__(self, at: Tensor, threshold: float, floor: float, *, roughly: bool = False) -> None:
        self._xp = xp = namespace(at)
        at = 0.5 * (at + at.T)  # a skew part from rounding would otherwise grow
        eigenvalues, self._vectors = symmetric_spectrum(at if roughly else cast(at, xp.float64))
        self._lost = xp.minimum(xp.maximum(eigenvalues, floor), threshold)
        self._after = eigenvalues - self._lost
        self._is_kept = self._after != 0
        self._kept, self._signed = self._vectors[:, self._is_kept], self._after[self._is_kept]
        self.at, self.threshold, self.values = at, threshold, xp.abs(self._signed)
        # What is lost is small, so its rounding is too. Summing what is kept would err in step with the largest value.
        self.result = xp.empty_like(at)
        _plus_both_halves((self.result,), at, cast((self._vectors * (-0.5 * self._lost)) @ self._vectors.T, at.dtype))

    def factors(self) -> tuple[Tensor, Tensor]:
        left = self._kept * self._xp.sqrt(self.values)
        return left, left * self._xp.sign(self._signed)

    def near(self, change: Tensor) -> Tensor:
        weights = self._derivative
        inner = self._vectors.T @ (cast(change, weights.dtype) @ self._kept)
        inner *= weights
        whole = self._xp.empty_like(self.result)
        _plus_both_halves((whole,), self.result, cast((self._vectors @ inner) @ self._kept.T, whole.dtype))
        return whole

    @cached_property
    def _derivative(self) -> Tensor:
        """Divided differences. Those of two kept eigenvalues are halved, since `near` adds the transpose."""
        xp = self._xp
        self._vectors, self._kept = cast(self._vectors, xp.float32), cast(self._kept, xp.float32)
        after, lost = cast(self._after, xp.float32), cast(self._lost, xp.float32)
        passed = xp.abs(after[:, None] - after[self._is_kept]) + 1e-30
        weights = passed / (passed + xp.abs(lost[:, None] - lost[self._is_kept]))
        weights *= (1 - 0.5 * cast(self._is_kept, xp.float32))[:, None]
        return weights


@Fused
def _plus_both_halves(_: Any, matrix: Tensor, half: Tensor) -> Iterator[Tensor]:
    yield matrix + (half + half.T)


def moved_factors(left: Tensor, right: Tensor, change: Tensor) -> tuple[Tensor, Tensor]:
    """A shrinkage's `factors` after a small change in their product. To first order they stay balanced."""
    left, right = cast(left, change.dtype), cast(right, change.dtype)
    values = namespace(left).sum(left * left, axis=0)
    by_rows, by_columns = change @ right, change.T @ left
    shared = (left.T @ by_rows) / (values[:, None] + values)
    return left + (by_rows - left @ shared) / values, right + (by_columns - right @ shared.T) / values


class Alternation:
    """The shrinkage is the U V' that minimises |U V' - M|^2 + threshold (|U|^2 + |V|^2). A call solves for U, then V.

    That follows a matrix which moves too fast for first-order steps, and decomposes nothing. But it is slow to settle
    the values near the threshold, and cannot pass the width of `right`, so it serves only far from the solution.
    """

    def __init__(self, right: Tensor) -> None:
        self._right = right
        # The relative residual down to which it serves. Narrow factors make it cheaper than a first-order step.
        self.reach = 0.14 * (right.shape[1] / right.shape[0]) ** 5
        self._identity = namespace(right).eye(right.shape[1], dtype=right.dtype, device=right.device)

    def __call__(self, matrix: Tensor, threshold: float) -> Tensor:
        old, ridge = self._right, threshold * self._identity
        left = (matrix @ old) @ inverse(old.T @ old + ridge)
        right = (matrix.T @ left) @ inverse(left.T @ left + ridge)
        self._right = old + _RELAXATION * (right - old)
        return left @ right.T
