"""Mending factors whose few worst cells would otherwise set the margin.

Let E hold what each cell lacks to reach the margin theta. Give column j one more coordinate, of squared size e_j and
on an axis of its own, and row i the coordinates Y_ij E_ij / sqrt(e_j). That adds exactly Y * E to the product. The
worst cells lie mostly in rows and columns of small weight, which have length to spare, so this costs far less than
scaling. Rows and columns may swap their parts.
"""

import math
from functools import partial

import numpy as np

from signmat.certificates.witnesses import Factors
from signmat.matrix.kinds import Floats
from signmat.solvers.device import Tensor, cast, margins, namespace, on_host, squared_lengths
from signmat.solvers.sdp.problem import Problem, upper_estimate
from signmat.solvers.search import Estimate, least

# The margins theta to try after 1: 1 less these parts of what the repair at 1 costs.
_CONCESSIONS = (0.1, 0.35)
# For mc, how much the longest vector's squared length may grow: at first, and then in multiples of that cost.
_ANY_ROOM = 2.0 ** np.concatenate([np.arange(-46, -20, 3), np.arange(-20, -10, 0.75), np.arange(-10, 3, 2)])
_NEAR_ROOM = 2.0 ** np.arange(-10, 2, 0.75)


def repaired_upper(
    problem: Problem, left: Tensor, right: Tensor, product: Tensor | None = None, enough: float = 0.0
) -> Estimate | None:
    """The best of the factors as they stand and their repairs, or the first repair whose value is low `enough`.

    Their product should aim at the margin 1.
    """
    if left.shape[1] == 0:
        return None
    product = left @ right.T if product is None else product
    lengths, shares = (squared_lengths(left), squared_lengths(right)), problem.placed_shares

    def repair(theta: float, squares: Tensor, side: int, room: Floats) -> Estimate:
        """That side gets the new axes."""
        own, other, oriented = lengths[side], lengths[1 - side], squares if side else squares.T
        if problem.shares is None:
            size, extra = _cheapest_for_max(oriented, own, other, problem.device.put(room))
        else:
            size, extra = _cheapest_for_trace(oriented, own, other, shares[side], shares[1 - side])
        return Estimate(size / theta, partial(_repaired, problem, left, right, theta, extra, by_columns=side == 1))

    squares = _lacking(problem, product, 1.0) ** 2
    by_columns = repair(1.0, squares, 1, _ANY_ROOM)
    if by_columns.value <= enough:
        return by_columns
    in_full = [repair(1.0, squares, 0, _ANY_ROOM), by_columns]
    side = int(in_full[1].value <= in_full[0].value)
    if problem.shares is None:
        size = math.sqrt(float(lengths[0].max()) * float(lengths[1].max()))
    else:
        size = math.sqrt(float(shares[0] @ lengths[0]) * float(shares[1] @ lengths[1]))
    # The worst cell says nothing of the others: between light lines it may have the wrong sign, and cost nothing.
    cost = min(max(in_full[side].value / size - 1, 1e-14), 1.0) if size > 0 else 1.0
    thetas = (1 - cost * concession for concession in _CONCESSIONS)
    in_part = [repair(theta, _lacking(problem, product, theta) ** 2, side, cost * _NEAR_ROOM) for theta in thetas]
    # No product lies between two limits as it stands.
    plain = None if problem.limits else upper_estimate(problem, left, right, margins(problem.placed_signs, product))
    return least(plain, in_full[side], *in_part)


def _lacking(problem: Problem, product: Tensor, theta: float) -> Tensor:
    return problem.scaled_limits(theta, product.dtype).lacking(product)


def _cheapest_for_max(squares: Tensor, own: Tensor, other: Tensor, room: Tensor) -> tuple[float, Tensor]:
    """The side with the new axes is filled up to a common length; the other side pays the rest."""
    xp = namespace(own)
    longest = own.max()
    extra = (longest - own)[:, None] + longest * room
    sizes = longest * (1 + room) * xp.max(other + cast(1 / extra, squares.dtype).T @ squares.T, axis=1)
    choice = int(sizes.argmin())
    return math.sqrt(float(sizes[choice])), extra[:, choice]


def _cheapest_for_trace(
    squares: Tensor, own: Tensor, other: Tensor, own_shares: Tensor, other_shares: Tensor
) -> tuple[float, Tensor]:
    """Each new axis is a rank-one term, split between the sides in the proportion that they already have."""
    xp = namespace(own)
    own_size, other_size = float(own_shares @ own), float(other_shares @ other)
    terms = xp.sqrt(own_shares * (cast(other_shares, squares.dtype) @ squares))
    extra = terms / own_shares * math.sqrt(own_size / other_size)
    return math.sqrt(own_size * other_size) + float(xp.sum(terms)), extra


def _repaired(
    problem: Problem, left: Tensor, right: Tensor, theta: float, extra: Tensor, *, by_columns: bool
) -> Factors:
    xp = problem.device.xp
    # In float64, so that what is added is what the checker will find lacking.
    lacking = on_host(_lacking(problem, cast(left, xp.float64) @ cast(right, xp.float64).T, theta))
    if by_columns:
        factors = _with_new_axes(left, right, lacking, extra)
    else:
        turned = _with_new_axes(right, left, lacking.T, extra)
        factors = Factors(turned.V, turned.U)
    # Between limits, the scale matters.
    return Factors(factors.U / math.sqrt(theta), factors.V / math.sqrt(theta)) if problem.limits else factors


def _with_new_axes(left: Tensor, right: Tensor, lacking: Floats, extra: Tensor) -> Factors:
    width = left.shape[1]
    mended = np.flatnonzero(lacking.any(axis=0) & (on_host(extra) > 0))
    lengths = np.sqrt(on_host(extra)[mended])
    lacking = lacking[:, mended]
    lacking /= lengths
    whole = np.zeros((right.shape[0], width + min(lacking.shape)))
    whole[:, :width] = on_host(right)
    if len(mended) > len(lacking):  # more axes than rows: keep only their span, which changes no product
        basis, triangle = np.linalg.qr(lacking.T)
        lacking, whole[mended, width:] = triangle.T, lengths[:, None] * basis
    else:
        whole[mended, width + np.arange(len(mended))] = lengths
    return Factors(np.hstack([on_host(left), lacking]), whole)
