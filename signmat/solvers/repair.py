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
from signmat.solvers.device import Tensor, cast, namespace, on_host
from signmat.solvers.estimates import margins, squared_lengths, upper_estimate
from signmat.solvers.problem import Estimate, Problem, least

# Margins to try, as parts of the gap below 1; and lengths to allow the longest column, likewise above its own.
_CONCESSIONS = (0.0, 1 / 30, 1 / 8, 1 / 3)
_ROOM = 2.0 ** np.arange(-12, 2)


def repaired_upper(
    problem: Problem, left: Tensor, right: Tensor, lower: float, product: Tensor | None = None
) -> Estimate | None:
    """The best of the factors as they stand and their repairs. Their product should aim at the margin 1."""
    xp = problem.device.xp
    if left.shape[1] == 0:
        return None
    signed = margins(problem.placed_signs, left @ right.T if product is None else product)
    best = upper_estimate(problem, left, right, signed)
    lengths = (squared_lengths(left), squared_lengths(right))
    gap = min(max(best.value / lower - 1, 1e-14), 1.0) if best and lower > 0 else 1.0
    for concession in _CONCESSIONS:
        theta = 1 - gap * concession
        squares = xp.maximum(theta - signed, 0)
        squares *= squares
        for side, oriented in ((1, squares), (0, squares.T)):
            if problem.shares is None:
                size, extra = _cheapest_for_max(
                    oriented, lengths[side], lengths[1 - side], problem.device.put(gap * _ROOM)
                )
            else:
                shares = problem.placed_shares
                size, extra = _cheapest_for_trace(
                    oriented, lengths[side], lengths[1 - side], shares[side], shares[1 - side]
                )
            build = partial(_repaired, problem.placed_signs, left, right, theta, extra, by_columns=side == 1)
            best = least(best, Estimate(size / theta, build))
    return best


def _cheapest_for_max(squares: Tensor, own: Tensor, other: Tensor, room: Tensor) -> tuple[float, Tensor]:
    """The side with the new axes is filled up to a common length; the other side pays the rest."""
    xp = namespace(own)
    longest = xp.max(own)
    extra = (longest - own)[:, None] + longest * room
    sizes = longest * (1 + room) * xp.max(other[:, None] + squares @ cast(1 / extra, squares.dtype), axis=0)
    choice = int(xp.argmin(sizes))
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


def _repaired(signs: Tensor, left: Tensor, right: Tensor, theta: float, extra: Tensor, *, by_columns: bool) -> Factors:
    if not by_columns:
        turned = _repaired(signs.T, right, left, theta, extra, by_columns=True)
        return Factors(turned.V, turned.U)
    xp, width = namespace(left), left.shape[1]
    # In float64, so that what is added is what the checker will find lacking.
    lacking = cast(left, xp.float64) @ cast(right, xp.float64).T
    lacking *= signs
    lacking = xp.maximum(theta - lacking, 0)
    lacking *= signs
    lacking = on_host(lacking)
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
