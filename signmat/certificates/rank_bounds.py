"""Bounds on the sign rank that need only exact signs: factors from above, an odd cycle from below."""

from fractions import Fraction

import numpy as np

from signmat.certificates.factor_bounds import require_factors, wrong_sign
from signmat.certificates.products import signed_products
from signmat.certificates.rounding import Caution, allowance, require_indices
from signmat.certificates.witnesses import AnyEntry, Array, Factors, OddCycle
from signmat.errors import CertificateError
from signmat.matrix.storage import Floats, Signs


def rank_upper(signs: Signs, factors: Factors, caution: Caution) -> int:
    """The factors' width. Floats decide the signs that rounding cannot change, and exact arithmetic the others."""
    require_factors("dc", signs, factors)
    width = factors.U.shape[1]
    # Entries are below 1 after scaling. The allowance's spare factors cover integers too long for a float.
    doubt = float(2 * allowance(width, caution) * width)
    for rows, block in signed_products(signs, _rows_rescaled(factors.U), _rows_rescaled(factors.V)):
        for offset, column in np.argwhere(~(block > doubt)).tolist():
            row = rows.start + offset
            if int(signs[row, column]) * _exact_product(factors.U[row], factors.V[column]) <= 0:
                raise wrong_sign("dc", row, column)
    return width


def rank_at_least_one(signs: Signs, witness: AnyEntry, caution: Caution) -> int:
    return int(signs.any())


def rank_at_least_two(signs: Signs, cycle: OddCycle, caution: Caution) -> int:
    """At rank one, the signs round a cycle multiply to a square."""
    require_indices("dc_cycle_rows", cycle.rows, signs.shape[0])
    require_indices("dc_cycle_columns", cycle.columns, signs.shape[1])
    if cycle.rows.shape != cycle.columns.shape:
        raise CertificateError("dc_cycle_rows and dc_cycle_columns differ in length")
    entries = np.concatenate([signs[cycle.rows, cycle.columns], signs[np.roll(cycle.rows, -1), cycle.columns]])
    if entries.prod() != -1:
        raise CertificateError("the cells of dc_cycle_rows and dc_cycle_columns do not multiply to -1")
    return 2


def _rows_rescaled(factor: Array) -> Floats:
    factor = np.asarray(factor, dtype=np.float64)
    return np.ldexp(factor, -np.frexp(np.abs(factor).max(axis=1, keepdims=True))[1])


def _exact_product(left: Array, right: Array) -> Fraction:
    return sum((Fraction(x) * Fraction(y) for x, y in zip(left.tolist(), right.tolist(), strict=True)), Fraction(0))
