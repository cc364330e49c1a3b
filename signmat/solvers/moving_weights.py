"""The weights of one side, rows or columns, as they move towards the longest vectors.

They are scaled to a mean square of 1. Anderson acceleration sees their logarithms, relative to an anchor: the weights
as they were when it last restarted.
"""

import math

from signmat.solvers.device import Tensor, cast, namespace

_EXPONENT = 0.35


class MovingWeights:
    def __init__(self, weights: Tensor, other_side: int) -> None:
        self.now = self.anchor = weights
        self._xp, self._scale = namespace(weights), math.sqrt(other_side)

    @property
    def drift(self) -> Tensor:
        return self.now / self.anchor

    def moved(self, weighted_lengths: Tensor, barrier: float) -> Tensor:
        """Long vectors gain weight, and light ones move slowly. The barrier keeps the weights of short ones off 0."""
        xp = self._xp
        lengths = cast(weighted_lengths, xp.float64)
        mean = float(lengths.sum()) / lengths.shape[0]
        if not mean > 0:
            return self.now
        growth = xp.minimum(xp.maximum((lengths / mean + barrier) / self.now**2, 0.5), 2)
        return self._normalised(self.now * growth ** (_EXPONENT * xp.sqrt(xp.minimum(self.now, 1))))

    def packed(self, weights: Tensor) -> Tensor:
        return self._scale * self.anchor * self._xp.log(weights / self.anchor)

    def unpack(self, packed: Tensor, plain: Tensor | None) -> None:
        """An extrapolated weight stays within a factor 2 of the plain step's, or NaN would soon appear."""
        xp = self._xp
        weights = self.anchor * xp.exp(packed / (self._scale * self.anchor))
        self.now = self._normalised(weights if plain is None else xp.minimum(xp.maximum(weights, plain / 2), plain * 2))

    def _normalised(self, weights: Tensor) -> Tensor:
        return weights / math.sqrt(float(weights @ weights) / weights.shape[0])
