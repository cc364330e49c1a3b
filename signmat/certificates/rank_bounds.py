"""Upper bounds on the sign rank: factors whose signs are decided exactly, or an order with few sign changes."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from signmat.certificates.factor_bounds import require_factors, wrong_sign
from signmat.certificates.products import signed_products
from signmat.certificates.rank_parts import require_distinct, whole_scalar
from signmat.certificates.rounding import Caution, allowance, require_real
from signmat.certificates.witnesses import Array, Factors, SignChanges
from signmat.errors import CertificateError
from signmat.matrix.storage import Floats, Indices, Signs

# Some seconds of fractions. Only factors whose columns differ wildly in size need any number of them.
_MOST_EXACT_TERMS = 1_000_000


def rank_upper(signs: Signs, factors: Factors, caution: Caution) -> int:
    require_factors("dc", signs, factors)
    for row, column in wrong_cells(signs, factors, caution):
        raise wrong_sign("dc", row, column)
    return factors.U.shape[1]


def wrong_cells(signs: Signs, factors: Factors, caution: Caution) -> Iterator[tuple[int, int]]:
    """Exactly the observed cells at which Y * (U V') is not positive in real arithmetic, row by row."""
    left, right = factors.U, factors.V
    reach = _largest_integer_sum(left, right)
    if reach is not None and reach <= 2**53:  # floats hold every partial sum, so their product is the integers'
        for rows, block in signed_products(signs, left.astype(np.float64), right.astype(np.float64)):
            yield from ((rows.start + offset, column) for offset, column in _places(block <= 0))
    elif reach is not None and reach < 2**63:
        right = right.astype(np.int64)
        for row, (vector, wanted) in enumerate(zip(left.astype(np.int64), signs, strict=True)):
            yield from ((row, column) for (column,) in _places((right @ vector * wanted <= 0) & (wanted != 0)))
    else:  # floats decide the signs that rounding cannot change, and fractions the others
        width = left.shape[1]
        # Entries are below 1 after scaling. The allowance's spare factors cover integers too long for a float.
        doubt = float(2 * allowance(width, caution) * width)
        exact_terms = 0
        for rows, block in signed_products(signs, _rows_rescaled(left), _rows_rescaled(right)):
            for offset, column in _places(~(block > doubt)):
                row = rows.start + offset
                exact_terms += width if block[offset, column] >= -doubt else 0
                if exact_terms > _MOST_EXACT_TERMS:
                    raise CertificateError(
                        "dc_U and dc_V leave too many signs to exact arithmetic; balance their columns' sizes"
                    )
                if block[offset, column] < -doubt or int(signs[row, column]) * _exact(left[row], right[column]) <= 0:
                    yield row, column


def changes_upper(signs: Signs, witness: SignChanges, caution: Caution) -> int:
    """Column j gets +-(1, t_j, ..., t_j^s), and a row the polynomial with a root wherever it changes sign."""
    view = signs.T if whole_scalar("dc_changes_transposed", witness.transposed, 0, 1) else signs
    m = view.shape[1]
    require_real("dc_changes_order", witness.order, (m,))
    require_distinct("dc_changes_order", witness.order, m)
    require_real("dc_changes_flips", witness.flips, (m,))
    if not np.isin(witness.flips, (-1, 1)).all():
        raise CertificateError("dc_changes_flips must hold only +1 and -1")
    return int(sign_changes(view[:, witness.order] * witness.flips.astype(np.int8)).max()) + 1


def sign_changes(signs: Signs) -> Indices:
    """How often each row changes sign along its observed entries."""
    if signs.all():
        return np.count_nonzero(signs[:, 1:] != signs[:, :-1], axis=1)
    observed = (row[row != 0] for row in signs)
    return np.array([np.count_nonzero(row[1:] != row[:-1]) for row in observed])


def _largest_integer_sum(left: Array, right: Array) -> int | None:
    """Bounds every entry, and every partial sum of a product of rows. None unless both factors hold integers."""
    if "f" in (left.dtype.kind, right.dtype.kind):
        return None

    def magnitudes(factor: Array) -> list[int]:
        extremes = zip(factor.min(axis=0).tolist(), factor.max(axis=0).tolist(), strict=True)
        return [max(-least, most, 1) for least, most in extremes]

    return sum(x * y for x, y in zip(magnitudes(left), magnitudes(right), strict=True))


def _places(marked: Array) -> Iterator[list[int]]:
    """One at a time, since the first is often all that is wanted."""
    return (place.tolist() for place in np.argwhere(marked)) if marked.any() else iter(())


def _rows_rescaled(factor: Array) -> Floats:
    factor = np.asarray(factor, dtype=np.float64)
    return np.ldexp(factor, -np.frexp(np.abs(factor).max(axis=1, keepdims=True))[1])


def _exact(left: Array, right: Array) -> Fraction:
    return sum((Fraction(x) * Fraction(y) for x, y in zip(left.tolist(), right.tolist(), strict=True)), Fraction(0))
