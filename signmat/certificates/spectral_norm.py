"""A spectral norm from above. An eigenvalue routine only suggests the value; matrix products prove it."""

from fractions import Fraction

import numpy as np

from signmat.certificates.rounding import SafetyFactor, allowance, root_above, squared_norm_above
from signmat.matrix.kinds import Floats
from signmat.matrix.validation import is_ternary

_ATTEMPTS = 6


def squared_spectral_norm_above(matrix: Floats, safety: SafetyFactor) -> Fraction:
    """At least ||matrix||_2^2, for a matrix whose largest magnitude is in [1, 2)."""
    tall = matrix if matrix.shape[0] >= matrix.shape[1] else matrix.T
    exact = is_ternary(tall)
    frobenius = squared_norm_above(tall, safety, exact=exact)
    gram = tall.T @ tall
    # The error of the Gram matrix is at most allowance * |M|'|M| entry by entry, whose norm is at most ||M||_F^2.
    gram_error = allowance(len(tall), safety, exact=exact) * frobenius
    bounds = [frobenius]
    if exact:  # Gershgorin's bound is then free of rounding, and sharp for orthogonal columns
        bounds.append(Fraction(float(np.abs(gram).sum(axis=1).max())))
        if min(bounds) == gram.diagonal().max():
            return min(bounds)

    estimate = float(np.linalg.eigvalsh(gram)[-1])
    headroom = float(allowance(len(gram), safety) * frobenius)
    for attempt in range(_ATTEMPTS):
        proved = _largest_eigenvalue_above(gram, estimate + headroom * 16**attempt, safety)
        if proved is not None:
            return min(*bounds, proved + gram_error)
    return min(bounds)


def _largest_eigenvalue_above(gram: Floats, level: float, safety: SafetyFactor) -> Fraction | None:
    """If level I - G = L L' + E, no eigenvalue of G exceeds level + ||E||. None if no such L is found.

    E is measured afterwards, so nothing is assumed of the Cholesky routine.
    """
    shifted = -gram
    shifted.flat[:: len(gram) + 1] += level
    forming_error = allowance(0, safety) * Fraction(float(np.abs(shifted.diagonal()).max()))
    try:
        factor = np.linalg.cholesky(shifted)
    except np.linalg.LinAlgError:
        return None
    shifted -= factor @ factor.T
    if not np.isfinite(shifted).all():
        return None
    residual = Fraction(root_above(squared_norm_above(shifted, safety))) * (1 + allowance(0, safety))
    product_error = allowance(len(gram), safety) * squared_norm_above(factor, safety)
    return Fraction(level) + forming_error + residual + product_error
