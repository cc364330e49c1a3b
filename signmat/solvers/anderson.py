"""Anderson acceleration of a fixed-point iteration, with a safeguard."""

import math

import numpy as np

from signmat.matrix.storage import Floats


class Anderson:
    """Extrapolates from the last few steps. When the residual doubles, it returns to the last plain iterate."""

    def __init__(self, size: int, memory: int) -> None:
        self._image_steps = np.empty((memory, size))
        self._residual_steps = np.empty((memory, size))
        self._gram = np.empty((memory, memory))
        self.restart()

    def restart(self) -> None:
        self._stored = 0
        self._last: tuple[Floats, Floats] | None = None
        self._last_norm = math.inf

    def next_point(self, point: Floats, image: Floats) -> tuple[Floats, bool]:
        """The point to map next, given that the iteration maps `point` to `image`, and whether it is a retreat."""
        residual = image - point
        norm = float(residual @ residual)
        if self._last is not None and self._stored and not norm <= 4 * self._last_norm:
            retreat = self._last[0]
            self.restart()
            return retreat, True
        if not math.isfinite(norm):
            raise FloatingPointError("the iteration left the finite numbers")

        last, self._last, self._last_norm = self._last, (image, residual), norm
        if last is None or norm == 0:
            return image, False
        memory = len(self._gram)
        slot, used = self._stored % memory, min(self._stored + 1, memory)
        self._stored += 1
        np.subtract(image, last[0], out=self._image_steps[slot])
        np.subtract(residual, last[1], out=self._residual_steps[slot])
        steps = self._residual_steps[:used]
        self._gram[slot, :used] = self._gram[:used, slot] = steps @ steps[slot]
        gram = self._gram[:used, :used]
        ridge = 1e-10 * gram.trace() + 1e-8 * norm
        mix = np.linalg.solve(gram + ridge * np.eye(used), steps @ residual)
        return image - mix @ self._image_steps[:used], False
