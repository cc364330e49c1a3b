"""Bounds on mc and tc: from above by factors that get every sign right, from below by non-negative weights.

From above. With g = min Y * (U V') > 0 over the observed cells, X = U V' / g is feasible, so
mc <= (longest row of U) (longest row of V) / g and tc <= ||U||_F ||V||_F / (g sqrt(nm)).

From below. Let M have the signs of Y, or 0, and let p, q >= 0. Every feasible X has
p'|M|q <= <M, diag(p) X diag(q)> <= ||M||_2 ||diag(p) X diag(q)||_tr <= ||M||_2 |p| |q| ||X||_max,
and for constant p and q the last step is an equality with tc in place of the max-norm. A witness (Q, a, b) gives
p = sqrt(a), q = sqrt(b) and M = Q * Y / (p q'). The chain holds for those as they were rounded, so forming them costs
no accuracy.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from signmat.certificates.rounding import (
    SafetyFactor,
    allowance,
    rescaled,
    root_above,
    root_below,
    signed_products,
    squared_norm_above,
    squared_row_norms,
)
from signmat.certificates.rules.listed_products import least_products
from signmat.certificates.spectral_norm import squared_spectral_norm_above
from signmat.certificates.witnesses import CellWeights, Factors, Weights
from signmat.errors import CertificateError
from signmat.matrix.kinds import Floats, Listed, SignKind, Signs
from signmat.matrix.validation import Array, first_place, is_ternary, require_real


def max_upper(signs: Signs, factors: Factors, safety: SafetyFactor, *, measure: str = "mc") -> float:
    left, right, exact = _prepared(measure, signs, factors)
    longest = longest_rows_squared(left, right, safety, exact)
    return root_above(longest / _margin_below(measure, signs, left, right, _doubt(longest, left, safety, exact)) ** 2)


def listed_max_upper(kind: Listed, factors: Factors, safety: SafetyFactor, cancelled: Callable[[], object]) -> float:
    """`max_upper` without building Y."""
    left, right, exact = _prepared("mc", kind, factors)
    least = least_products(kind.cells, left, right, cancelled)
    longest = longest_rows_squared(left, right, safety, exact)
    row, doubt = int(np.argmin(least)), _doubt(longest, left, safety, exact)
    if not float(least[row]) > doubt:
        ((_, products),) = signed_products(kind.submatrix(np.array([row])), left[[row]], right)
        raise wrong_sign("mc", row, int(np.argmin(products)))
    return root_above(longest / (Fraction(float(least[row])) - doubt) ** 2)


def trace_upper(signs: Signs, factors: Factors, safety: SafetyFactor) -> float:
    left, right, exact = _prepared("tc", signs, factors)
    size = squared_norm_above(left, safety, exact=exact) * squared_norm_above(right, safety, exact=exact)
    doubt = _doubt(longest_rows_squared(left, right, safety, exact), left, safety, exact)
    return root_above(size / signs.size / _margin_below("tc", signs, left, right, doubt) ** 2)


def max_ceiling(kind: SignKind) -> float:
    """What `Factors.trivial` proves: its longest vector is the fullest line of the longer side."""
    return root_above(Fraction(kind.fullest_lines()[kind.shape[0] < kind.shape[1]]))


def trace_ceiling(kind: SignKind) -> float:
    """Likewise: the squared norms of those factors are the number of observed cells and the shorter side."""
    return root_above(Fraction(kind.size - kind.count(0), max(kind.shape)))


def require_factors(measure: str, matrix: Array | Listed, factors: Factors) -> None:
    require_real(f"{measure}_U", factors.U, (matrix.shape[0], None))
    require_real(f"{measure}_V", factors.V, (matrix.shape[1], factors.U.shape[1]))


def wrong_sign(measure: str, row: int, column: int) -> CertificateError:
    place = f"row {row + 1}, column {column + 1} (counting from 1)"
    return CertificateError(f"{measure}_U and {measure}_V do not prove the sign of Y in {place}")


def _prepared(measure: str, signs: Signs | Listed, factors: Factors) -> tuple[Floats, Floats, bool]:
    require_factors(measure, signs, factors)
    left, right = rescaled(f"{measure}_U", factors.U, leeway=16), rescaled(f"{measure}_V", factors.V, leeway=16)
    return left, right, is_ternary(left, right)


def longest_rows_squared(left: Floats, right: Floats, safety: SafetyFactor, exact: bool) -> Fraction:
    growth = 1 + allowance(left.shape[1], safety, exact=exact)
    return Fraction(float(squared_row_norms(left).max())) * Fraction(float(squared_row_norms(right).max())) * growth**2


def _doubt(longest: Fraction, left: Floats, safety: SafetyFactor, exact: bool) -> Fraction:
    """By Cauchy-Schwarz, the magnitudes in one dot product sum to at most the product of the longest rows."""
    return allowance(left.shape[1], safety, exact=exact) * Fraction(root_above(longest))


def _margin_below(measure: str, signs: Signs, left: Floats, right: Floats, doubt: Fraction) -> Fraction:
    least = np.inf
    for rows, block in signed_products(signs, left, right):
        row, column = divmod(int(np.argmin(block)), block.shape[1])
        if not float(block[row, column]) > doubt:
            raise wrong_sign(measure, rows.start + row, column)
        least = min(least, float(block[row, column]))
    return Fraction(least) - doubt


def max_lower(signs: Signs, weights: Weights, safety: SafetyFactor, *, measure: str = "mc") -> float:
    cells = cell_weights(f"{measure}_Q", signs, weights.Q)
    rows, columns = side_roots(measure, cells, weights.a, weights.b)
    return max(_dual_value(f"{measure}_Q", signs, cells, rows, columns, safety), 1.0)


def trace_lower(signs: Signs, weights: CellWeights, safety: SafetyFactor) -> float:
    cells = cell_weights("tc_Q", signs, weights.Q)
    rows, columns = np.ones(signs.shape[0]), np.ones(signs.shape[1])
    return max(_dual_value("tc_Q", signs, cells, rows, columns, safety), trace_floor(signs))


def trace_floor(signs: Signs) -> float:
    """What equal weights prove with the Frobenius norm for the spectral one: 1, if no entry is missing."""
    return root_below(Fraction(int(np.count_nonzero(signs)), signs.size))


def side_roots(measure: str, cells: Floats, a: Array, b: Array) -> tuple[Floats, Floats]:
    """p and q."""
    roots = []
    for axis, (name, side) in enumerate(((f"{measure}_a", a), (f"{measure}_b", b))):
        _require_weights(name, side, (cells.shape[axis],))
        side = rescaled(name, side)
        uncovered = cells.any(axis=1 - axis) & (side == 0)
        if uncovered.any():
            raise CertificateError(f"{name} is 0 at {first_place(uncovered)}, where the cells have weight")
        roots.append(np.sqrt(side))
    return roots[0], roots[1]


def divided_by_sides(name: str, cells: Floats, rows: Floats, columns: Floats) -> tuple[Floats, Any, Floats, Floats]:
    """M on the rows and columns that have weight, the index that selects those, and p and q there."""
    used_rows, used_columns = cells.any(axis=1), cells.any(axis=0)
    used = slice(None) if used_rows.all() and used_columns.all() else np.ix_(used_rows, used_columns)
    left, right = rows[used_rows], columns[used_columns]
    with np.errstate(over="ignore"):
        matrix: Floats = cells[used] / left[:, None]
        matrix /= right
    return rescaled(name, matrix), used, left, right


def _require_weights(name: str, weights: Array, shape: tuple[int, ...]) -> None:
    require_real(name, weights, shape)
    if weights.min() < 0:
        raise CertificateError(f"{name} has a negative weight at {first_place(weights < 0)}")


def cell_weights(name: str, signs: Signs, cells: Array) -> Floats:
    _require_weights(name, cells, signs.shape)
    misplaced = (signs == 0) & (cells != 0)
    if misplaced.any():
        raise CertificateError(f"{name} has weight at {first_place(misplaced)}, where Y is missing")
    return rescaled(name, cells, leeway=64)


def _dual_value(name: str, signs: Signs, cells: Floats, rows: Floats, columns: Floats, safety: SafetyFactor) -> float:
    divided = divided_by_sides(name, cells, rows, columns)
    total, squared_dual_norm = total_and_squared_dual_norm(signs, divided, rows, columns, safety)
    return root_below(total**2 / squared_dual_norm)


def total_and_squared_dual_norm(
    signs: Signs, divided: tuple[Floats, Any, Floats, Floats], rows: Floats, columns: Floats, safety: SafetyFactor
) -> tuple[Fraction, Fraction]:
    """p'|M|q from below, and (||M||_2 |p| |q|)^2 from above. It gives the matrix in `divided` its signs."""
    matrix, used, left, right = divided
    exact = is_ternary(matrix, rows, columns)
    total = Fraction(float(left @ (matrix @ right)))
    if total < Fraction(1, 2**900):  # underflow would escape the allowance
        return Fraction(0), Fraction(1)
    total *= 1 - allowance(sum(matrix.shape), safety, exact=exact)
    matrix *= signs[used]
    sides = squared_norm_above(rows, safety, exact=exact) * squared_norm_above(columns, safety, exact=exact)
    return total, squared_spectral_norm_above(matrix, safety) * sides
