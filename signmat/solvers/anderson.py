"""Anderson acceleration of a fixed-point iteration, with a safeguard."""

import math

import numpy as np

from signmat.solvers.device import Device, Tensor, cast, on_host

MEMORY = 4
# Each step goes this far along the iteration's own. Douglas-Rachford converges for any factor below 2.
_RELAXATION = 1.7
_JUMP = 1.2
_LEAST_ADVANCE = 0.2


class Anderson:
    """Extrapolates from the last few steps. When the residual doubles, it returns to the last plain iterate.

    The history holds differences, so float32 is enough for it at any accuracy.
    """

    def __init__(self, size: int, device: Device) -> None:
        self._size, self._device = size, device
        self._gram = np.empty((MEMORY, MEMORY))
        self.residual_length = math.inf
        self.release()

    def release(self) -> None:
        """Restart, and give back the history's memory until it is needed again."""
        self._image_steps: Tensor = None
        self._residual_steps: Tensor = None
        self.restart()

    def restart(self) -> None:
        self._stored = 0
        self._last: tuple[Tensor, Tensor] | None = None
        self._jump_expected = False

    def expect_jump(self) -> None:
        """The map is about to be corrected. If the residual rises, that is no news about its slope, nor a failure."""
        self._jump_expected = True

    def next_point(self, point: Tensor, change: Tensor) -> tuple[Tensor, bool]:
        """The point to try next, given the iteration's change to this one, and whether that is a retreat."""
        residual = cast(change, self._device.xp.float32)
        length = math.sqrt(float(residual @ residual))
        if self._jump_expected and _JUMP * self.residual_length < length < math.inf:
            self._last = None
        self._jump_expected = False
        if self._last is not None and self._stored and not length <= 2 * self.residual_length:
            retreat = self._last[0]
            self.restart()
            return retreat, True
        if not math.isfinite(length):
            raise FloatingPointError("the iteration left the finite numbers")

        image = _RELAXATION * change
        image += point
        last, self._last, self.residual_length = self._last, (image, residual), length
        if last is not None:
            self._remember(image - last[0], residual - last[1])
        used = min(self._stored, MEMORY)
        if not used or length == 0:
            return image, False
        steps = self._residual_steps[:used, :]
        gram = self._gram[:used, :used]
        ridge = np.diag(1e-6 * gram.diagonal() + 1e-8 * length**2)
        mix = np.linalg.solve(gram + ridge, on_host(steps @ residual))
        shortcut = self._device.put(mix, residual.dtype) @ self._image_steps[:used, :]
        # The solution lies ahead, along the residual. Extrapolation that leads back has found a point where the
        # residual is merely least, and would stay there for hundreds of steps.
        if _RELAXATION - float(shortcut @ residual) / length**2 < _LEAST_ADVANCE:
            self._stored = 0
            return image, False
        return image - shortcut, False

    def _remember(self, image_step: Tensor, residual_step: Tensor) -> None:
        if self._image_steps is None:
            xp, shape = self._device.xp, (2, MEMORY, self._size)
            self._image_steps, self._residual_steps = xp.empty(shape, dtype=xp.float32, device=self._device.name)
        slot, used = self._stored % MEMORY, min(self._stored + 1, MEMORY)
        self._stored += 1
        self._image_steps[slot, :], self._residual_steps[slot, :] = image_step, residual_step
        self._gram[slot, :used] = self._gram[:used, slot] = on_host(self._residual_steps[:used, :] @ residual_step)
