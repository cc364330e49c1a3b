"""How the splitting stores its iterate, and its passes over the cells.

With B = a b' from the weights, the iterate is B * (X - C), where X is feasible and C is the dual part. It is stored as
the point X - H * C, where H is the squared sum of a cell's two `sways`. At the solution H * C hardly depends on the
weights, however light they are, so the weights can move while the point stays.

The passes end in the same arguments: the limits on X, the weights and the sways. For a hinge loss there follow the
lines' factors of a cap on C.
"""

from collections.abc import Iterator
from typing import Any

from signmat.solvers.device import Tensor
from signmat.solvers.fusion import Fused
from signmat.solvers.sdp.acceleration import RELAXATION

# Extrapolation fades on the cells whose H is below this. The residual hardly sees them, so there it only stirs.
_UNSEEN = 0.012


@Fused
def store(xp: Any, iterate: Tensor, *frame: Tensor) -> Iterator[Tensor]:
    """The point."""
    cells = _Cells(xp, *frame)
    yield cells.point(iterate / cells.B)


@Fused
def split(xp: Any, point: Tensor, *frame: Tensor) -> Iterator[Tensor]:
    """B * X and B * C."""
    cells = _Cells(xp, *frame)
    X = cells.feasible(point)
    yield cells.B * X
    yield (X - point) / cells.H * cells.B


@Fused
def reflect(xp: Any, point: Tensor, *frame: Tensor) -> Iterator[Tensor]:
    """B * (X + C)."""
    cells = _Cells(xp, *frame)
    X = cells.feasible(point)
    yield ((X - point) / cells.H + X) * cells.B


@Fused
def advance(xp: Any, reflected: Tensor, shrunk: Tensor, point: Tensor, *frame: Tensor) -> Iterator[Tensor]:
    """The next point, the residual, and a matrix whose lines sum to their vectors' weighted squared lengths."""
    cells = _Cells(xp, *frame)
    X = cells.feasible(point)
    primal = cells.B * X
    residual = shrunk - primal
    yield cells.point((primal - reflected + RELAXATION * residual) / cells.B + X)
    yield residual
    # What the shrinkage took off is a multiple of L R', for its singular vectors L and R.
    yield (reflected - shrunk) * shrunk


@Fused
def damp(_: Any, extrapolated: Tensor, plain: Tensor, sways: Tensor) -> Iterator[Tensor]:
    H = _squared_sum(*sways)
    yield plain + (extrapolated - plain) * (H / (H + _UNSEEN) * (1 + _UNSEEN))


class _Cells:
    def __init__(self, xp: Any, low: Tensor, high: Tensor, weights: Tensor, sways: Tensor, caps: Tensor = None) -> None:
        self._xp, self._low, self._high = xp, low, high
        self.B, self.H = weights[0] * weights[1], _squared_sum(*sways)
        self._cap = None if caps is None else caps[0] * caps[1]

    def feasible(self, point: Tensor) -> Tensor:
        """X."""
        return self._nearest(point, None if self._cap is None else self._cap * self.H)

    def point(self, difference: Tensor) -> Tensor:
        """From X - C."""
        X = self._nearest(difference, self._cap)
        return X - self.H * (X - difference)

    def _nearest(self, cells: Tensor, cap: Tensor) -> Tensor:
        """Within the limits. With a cap on the move, it is the hinge's proximal step."""
        xp = self._xp
        nearest = xp.minimum(xp.maximum(cells, self._low), self._high)
        return nearest if cap is None else xp.minimum(xp.maximum(nearest, cells - cap), cells + cap)


def _squared_sum(row: Tensor, column: Tensor) -> Tensor:
    total = row + column
    return total * total
