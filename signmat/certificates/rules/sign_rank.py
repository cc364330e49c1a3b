"""Bounds on the sign rank: from above by factors or an order with few sign changes, from below by patterns of signs."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction

import numpy as np

from signmat.certificates.rounding import SafetyFactor, allowance, signed_products
from signmat.certificates.rules.listed_products import least_products
from signmat.certificates.rules.max_and_trace import wrong_sign
from signmat.certificates.witnesses import AnyEntry, Factors, Obstruction, OddCycle, Shattered, SignChanges, Unordered
from signmat.errors import CertificateError
from signmat.matrix.kinds import Floats, Indices, SignKind, Signs
from signmat.matrix.validation import Array, require_distinct, require_indices, require_real, whole_scalar

# Some seconds of fractions. Only factors whose columns differ wildly in size need any number of them.
_MOST_EXACT_TERMS = 1_000_000
_BUILT_CELLS = 2**21


def rank_upper(kind: SignKind, factors: Factors, safety: SafetyFactor, cancelled: Callable[[], object]) -> int:
    require_real("dc_U", factors.U, (kind.shape[0], None))
    width = factors.U.shape[1]
    require_real("dc_V", factors.V, (kind.shape[1], width))
    # A dense search opens with Y = Y I, which needs no arithmetic, and so no dense floats.
    if width == min(kind.shape) and all(map(np.array_equal, factors.arrays(), Factors.trivial(kind.dense()).arrays())):
        return width
    for row, column in wrong_entries(kind, factors, safety, cancelled):
        raise wrong_sign("dc", row, column)
    return width


def wrong_entries(
    kind: SignKind, factors: Factors, safety: SafetyFactor, cancelled: Callable[[], object] = lambda: False
) -> Iterator[tuple[int, int]]:
    """`wrong_cells` at any size. Of a listed matrix, only the rows that floats leave in doubt are built."""
    if kind.background is None:
        return wrong_cells(kind.dense(), factors, safety)
    least = least_products(kind.listed().cells, _rows_rescaled(factors.U), _rows_rescaled(factors.V), cancelled)
    doubted = np.flatnonzero(~(least > _doubt(factors.U.shape[1], safety)))
    height = max(1, _BUILT_CELLS // kind.shape[1])

    def built() -> Iterator[tuple[Indices, Signs]]:
        for start in range(0, len(doubted), height):
            if start and cancelled():
                raise CertificateError("the check of the vectors was cut short")
            yield (rows := doubted[start : start + height]), kind.submatrix(rows)

    return _wrong_in(built(), factors, safety)


def wrong_cells(signs: Signs, factors: Factors, safety: SafetyFactor) -> Iterator[tuple[int, int]]:
    """Exactly the observed cells at which Y * (U V') is not positive in real arithmetic, row by row."""
    return _wrong_in([(np.arange(len(signs)), signs)], factors, safety)


def _wrong_in(
    parts: Iterable[tuple[Indices, Signs]], factors: Factors, safety: SafetyFactor
) -> Iterator[tuple[int, int]]:
    """Each part is some rows with their signs."""
    left, right = factors.U, factors.V

    def blocks(left: Floats, right: Floats) -> Iterator[tuple[Indices, Signs, Floats]]:
        for rows, signs in parts:
            yield from ((rows[some], signs[some], block) for some, block in signed_products(signs, left[rows], right))

    reach = _largest_integer_sum(left, right)
    if reach is not None and reach <= 2**53:  # floats hold every partial sum, so their product is the integers'
        for rows, _, block in blocks(left.astype(np.float64), right.astype(np.float64)):
            yield from ((int(rows[offset]), column) for offset, column in _places(block <= 0))
    elif reach is not None and reach < 2**63:
        left, right = left.astype(np.int64), right.astype(np.int64)
        for rows, signs in parts:
            for row, wanted in zip(rows.tolist(), signs, strict=True):
                yield from ((row, column) for (column,) in _places((right @ left[row] * wanted <= 0) & (wanted != 0)))
    else:  # floats decide the signs that rounding cannot change, and fractions the others
        width, exact_terms = left.shape[1], 0
        doubt = _doubt(width, safety)
        for rows, signs, block in blocks(_rows_rescaled(left), _rows_rescaled(right)):
            for offset, column in _places(~(block > doubt)):
                row, sign = int(rows[offset]), int(signs[offset, column])
                exact_terms += width if block[offset, column] >= -doubt else 0
                if exact_terms > _MOST_EXACT_TERMS:
                    raise CertificateError(
                        "dc_U and dc_V leave too many signs to exact arithmetic; balance their columns' sizes"
                    )
                if block[offset, column] < -doubt or sign * _exact(left[row], right[column]) <= 0:
                    yield row, column


def _doubt(width: int, safety: SafetyFactor) -> float:
    """The error of a product of rows whose entries are below 1. Spare factors cover integers too long for a float."""
    return float(2 * allowance(width, safety) * width)


def changes_upper(signs: Signs, witness: SignChanges, safety: SafetyFactor) -> int:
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


def entry_lower(kind: SignKind, witness: AnyEntry, safety: SafetyFactor) -> int:
    return int(kind.count(0) < kind.size)


def cycle_lower(kind: SignKind, cycle: OddCycle, safety: SafetyFactor) -> int:
    """At rank one, the signs round a cycle multiply to a square."""
    require_indices("dc_cycle_rows", cycle.rows, kind.shape[0])
    require_indices("dc_cycle_columns", cycle.columns, kind.shape[1])
    if cycle.rows.shape != cycle.columns.shape:
        raise CertificateError("dc_cycle_rows and dc_cycle_columns differ in length")
    rows, columns = cycle.rows.astype(np.intp), cycle.columns.astype(np.intp)
    entries = np.concatenate([kind.entries(rows, columns), kind.entries(np.roll(rows, -1), columns)])
    if entries.prod() != -1:
        raise CertificateError("the cells of dc_cycle_rows and dc_cycle_columns do not multiply to -1")
    return 2


def unordered_lower(kind: SignKind, witness: Unordered, safety: SafetyFactor) -> int:
    if planar_order(_full_submatrix(kind, witness)) is not None:
        raise CertificateError("dc_unordered_rows and dc_unordered_columns select signs that two dimensions can give")
    return 3


def planar_order(full: Signs) -> Indices | None:
    """An order of the columns, each times its first entry, along which no row changes sign twice; None iff dc > 2.

    In the plane, the columns so negated lie on one side of the first row's line, and each other row cuts their order by
    angle at most once. The number of rows in which two columns differ is then their distance along a line. So the
    column farthest from any one is an end of that line, and the distance from it gives the order, up to equal columns.
    """
    agrees = full == full[0]
    end = np.argmax(np.count_nonzero(agrees != agrees[:, :1], axis=0))
    differs = agrees != agrees[:, end, None]
    order = np.argsort(np.count_nonzero(differs, axis=0), kind="stable")
    differs = differs[:, order]
    return None if (differs[:, :-1] & ~differs[:, 1:]).any() else order


def shattered_lower(kind: SignKind, witness: Shattered, safety: SafetyFactor) -> int:
    """k vectors in fewer dimensions have a dependence sum c_j v_j = 0, and no row has the signs of c or of -c."""
    part = _full_submatrix(kind, witness)
    tall = part if len(part) >= part.shape[1] else part.T
    k = tall.shape[1]
    shown = len({row.tobytes() for row in tall * tall[:, :1]})
    if shown != 2 ** (k - 1):
        raise CertificateError(
            f"dc_shattered_rows and dc_shattered_columns show {shown} patterns up to negation, not all 2^{k - 1}"
        )
    return k


def _full_submatrix(kind: SignKind, witness: Obstruction) -> Signs:
    part = witness.submatrix(kind)
    if not part.all():
        raise CertificateError(f"{' and '.join(witness.keys('dc'))} select a missing entry")
    return part
