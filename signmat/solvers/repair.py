"""Mending factors whose few worst cells would otherwise set the margin.

Let E hold what each cell lacks to reach the margin theta. Give column j one more coordinate, of squared size e_j and
its own axis, and row i the coordinates Y_ij E_ij / sqrt(e_j). That adds exactly Y * E to the product. The worst cells
lie mostly in rows and columns of small weight, which have length to spare, so the cost is far below that of scaling.
"""

import math
from functools import partial

import numpy as np

from signmat.certificates.rounding import squared_row_norms
from signmat.certificates.witnesses import Factors
from signmat.matrix.storage import Floats, Signs
from signmat.solvers.estimates import margins, upper_estimate
from signmat.solvers.problem import Estimate, Problem, least

# Margins to try, as parts of the gap below 1; and lengths to allow the longest column, likewise above its own.
_CONCESSIONS = (0.0, 1 / 30, 1 / 8, 1 / 3)
_ROOM = 2.0 ** np.arange(-9, 2)


def repaired_upper(problem: Problem, left: Floats, right: Floats, lower: float) -> Estimate | None:
    """The best of the factors as they stand and their repairs. They should aim at the margin 1."""
    signed = margins(problem.signs, left @ right.T)
    best = upper_estimate(problem, left, right, signed)
    left_norms, right_norms = squared_row_norms(left), squared_row_norms(right)
    if not (left_norms.max() > 0 and right_norms.max() > 0):
        return best
    gap = min(max(best.value / lower - 1, 1e-14), 1.0) if best and lower > 0 else 1.0
    for concession in _CONCESSIONS:
        theta = 1 - gap * concession
        lacking = np.maximum(theta - signed, 0)
        lacking *= lacking
        for by_columns in (True, False):
            squares, own, other = (
                (lacking, right_norms, left_norms) if by_columns else (lacking.T, left_norms, right_norms)
            )
            if problem.shares is None:
                size, extra = _cheapest_for_max(squares, own, other, gap)
            else:
                own_shares, other_shares = problem.shares[::-1] if by_columns else problem.shares
                size, extra = _cheapest_for_trace(squares, own, other, own_shares, other_shares)
            build = partial(_repaired, problem.signs, left, right, theta, extra, by_columns)
            best = least(best, Estimate(size / theta, build))
    return best


def _cheapest_for_max(squares: Floats, own: Floats, other: Floats, gap: float) -> tuple[float, Floats]:
    """The side with the new axes is filled up to a common length; the other side pays the rest."""
    lengths = own.max() * (1 + gap * _ROOM)
    extra = lengths - own[:, None]
    sizes = lengths * (other[:, None] + squares @ (1 / extra)).max(axis=0)
    choice = int(np.argmin(sizes))
    return math.sqrt(sizes[choice]), extra[:, choice]


def _cheapest_for_trace(
    squares: Floats, own: Floats, other: Floats, own_shares: Floats, other_shares: Floats
) -> tuple[float, Floats]:
    """Each new axis is a rank-one term, split between the sides in the proportion that they already have."""
    own_size, other_size = float(own_shares @ own), float(other_shares @ other)
    terms = np.sqrt(own_shares * (other_shares @ squares))
    extra = terms / own_shares * math.sqrt(own_size / other_size)
    return math.sqrt(own_size * other_size) + float(terms.sum()), extra


def _repaired(signs: Signs, left: Floats, right: Floats, theta: float, extra: Floats, by_columns: bool) -> Factors:
    if not by_columns:
        turned = _repaired(signs.T, right, left, theta, extra, True)
        return Factors(turned.V, turned.U)
    lacking = np.maximum(theta - margins(signs, left @ right.T), 0)
    mended = np.flatnonzero(lacking.any(axis=0) & (extra > 0))
    lengths = np.sqrt(extra[mended])
    coordinates = (lacking * signs)[:, mended] / lengths
    if len(mended) > len(signs):  # more axes than rows: keep only their span, which shortens no product
        basis, triangle = np.linalg.qr(coordinates.T)
        coordinates, axes = triangle.T, basis
    else:
        axes = np.eye(len(mended))
    added = np.zeros((len(right), axes.shape[1]))
    added[mended] = lengths[:, None] * axes
    return Factors(np.hstack([left, coordinates]), np.hstack([right, added]))
