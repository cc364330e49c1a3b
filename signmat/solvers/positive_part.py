"""The positive semidefinite part of a symmetric matrix: exactly at one matrix, and near it by products alone."""

from signmat.solvers.device import Tensor, cast, namespace, symmetric_spectrum


class PositivePart:
    """`result` = `factor` `factor`' is the part of `at` with positive eigenvalues. See `Shrinkage` for the idea."""

    def __init__(self, at: Tensor) -> None:
        xp = namespace(at)
        values, vectors = symmetric_spectrum(cast(at, xp.float64))
        first = int(xp.count_nonzero(values <= 0))
        self.at, self.factor = at, vectors[:, first:] * xp.sqrt(values[first:])
        self.result = cast(self.factor @ self.factor.T, at.dtype)
        self._vectors = cast(vectors, xp.float32)
        self._kept = self._vectors[:, first:]
        # Divided differences. The block of two positive eigenvalues is halved, since `near` adds the transpose.
        weights = values[first:] / (values[first:] + xp.abs(values)[:, None])
        weights[first:, :] = 0.5
        self._weights = cast(weights, xp.float32)

    def near(self, change: Tensor) -> Tensor:
        """The positive part of `at + change`, to first order."""
        inner = self._vectors.T @ (cast(change, self._kept.dtype) @ self._kept)
        half = (self._vectors @ (self._weights * inner)) @ self._kept.T
        return self.result + (half + half.T)
