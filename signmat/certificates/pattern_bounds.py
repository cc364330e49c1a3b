"""Lower bounds on the sign rank that follow from patterns of signs alone, with no arithmetic to round."""

import numpy as np

from signmat.certificates.rank_parts import submatrix
from signmat.certificates.rounding import Caution, require_indices
from signmat.certificates.witnesses import AnyEntry, Obstruction, OddCycle, Shattered, Unordered
from signmat.errors import CertificateError
from signmat.matrix.storage import Indices, Signs


def entry_lower(signs: Signs, witness: AnyEntry, caution: Caution) -> int:
    return int(signs.any())


def cycle_lower(signs: Signs, cycle: OddCycle, caution: Caution) -> int:
    """At rank one, the signs round a cycle multiply to a square."""
    require_indices("dc_cycle_rows", cycle.rows, signs.shape[0])
    require_indices("dc_cycle_columns", cycle.columns, signs.shape[1])
    if cycle.rows.shape != cycle.columns.shape:
        raise CertificateError("dc_cycle_rows and dc_cycle_columns differ in length")
    entries = np.concatenate([signs[cycle.rows, cycle.columns], signs[np.roll(cycle.rows, -1), cycle.columns]])
    if entries.prod() != -1:
        raise CertificateError("the cells of dc_cycle_rows and dc_cycle_columns do not multiply to -1")
    return 2


def unordered_lower(signs: Signs, witness: Unordered, caution: Caution) -> int:
    if planar_order(_full_submatrix(signs, witness)) is not None:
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


def shattered_lower(signs: Signs, witness: Shattered, caution: Caution) -> int:
    """k vectors in fewer dimensions have a dependence sum c_j v_j = 0, and no row has the signs of c or of -c."""
    part = _full_submatrix(signs, witness)
    tall = part if len(part) >= part.shape[1] else part.T
    k = tall.shape[1]
    shown = len(np.unique(tall * tall[:, :1], axis=0))
    if shown != 2 ** (k - 1):
        raise CertificateError(
            f"dc_shattered_rows and dc_shattered_columns show {shown} patterns up to negation, not all 2^{k - 1}"
        )
    return k


def _full_submatrix(signs: Signs, witness: Obstruction) -> Signs:
    part = submatrix(signs, witness)
    if not part.all():
        raise CertificateError(f"{' and '.join(witness.keys('dc'))} select a missing entry")
    return part
