"""Anderson acceleration of a fixed-point iteration, with a safeguard."""

import math

import numpy as np

from signmat.solvers.device import Device, Tensor, cast, on_host

MEMORY = 5
# Each step goes this far along the iteration's own. Douglas-Rachford converges for any factor below 2.
_RELAXATION = 1.5


class Anderson:
    """Extrapolates from the last few steps. When the residual doubles, it returns to the last plain iterate.

    The history holds differences, so float32 is enough for it at any accuracy.
    """

    def __init__(self, size: int, device: Device) -> None:
        self._device = device
        self._image_steps, self._residual_steps = (
            device.xp.empty((MEMORY, size), dtype=device.xp.float32, device=device.name) for _ in range(2)
        )
        self._gram = np.empty((MEMORY, MEMORY))
        self.residual_length = math.inf
        self.restart()

    def restart(self) -> None:
        self._stored = 0
        self._last: tuple[Tensor, Tensor] | None = None

    def next_point(self, point: Tensor, change: Tensor) -> tuple[Tensor, bool]:
        """The point to try next, given the iteration's change to this one, and whether that is a retreat."""
        residual = cast(change, self._device.xp.float32)
        length = math.sqrt(float(residual @ residual))
        if self._last is not None and self._stored and not length <= 2 * self.residual_length:
            retreat = self._last[0]
            self.restart()
            return retreat, True
        if not math.isfinite(length):
            raise FloatingPointError("the iteration left the finite numbers")

        image = _RELAXATION * change
        image += point
        last, self._last, self.residual_length = self._last, (image, residual), length
        if last is None or length == 0:
            return image, False
        slot, used = self._stored % MEMORY, min(self._stored + 1, MEMORY)
        self._stored += 1
        self._image_steps[slot, :] = image - last[0]
        self._residual_steps[slot, :] = residual - last[1]
        steps = self._residual_steps[:used, :]
        self._gram[slot, :used] = self._gram[:used, slot] = on_host(steps @ steps[slot, :])
        gram = self._gram[:used, :used]
        ridge = np.diag(1e-6 * gram.diagonal() + 1e-8 * length**2)
        mix = np.linalg.solve(gram + ridge, on_host(steps @ residual))
        return image - self._device.put(mix, residual.dtype) @ self._image_steps[:used, :], False
