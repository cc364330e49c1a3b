"""A lower bound on the sign rank from a stored proof that a formula, rebuilt from Y, cannot be satisfied.

A SAT solver found the proof, but none is trusted or even run here.
"""

from collections.abc import Callable
from math import comb

import numpy as np

from signmat.certificates.rules.chirotope import formula, most_clauses
from signmat.certificates.rules.final_polynomials import polynomial_clauses, term_count
from signmat.certificates.rules.propagation import first_unproved
from signmat.certificates.witnesses import FinalPolynomials, Refutation
from signmat.errors import CertificateError
from signmat.matrix.kinds import SignKind
from signmat.matrix.validation import require_real, whole_scalar

# What a file may ask for: some hundred megabytes, and a few minutes. These may grow, but never shrink.
_MOST_RANK = 12
_MOST_COLUMNS = 32
_MOST_CLAUSES = 3_000_000
_MOST_LITERALS = 20_000_000
_MOST_CELL_VISITS = 2_000_000_000
_MOST_WORDS = 90_000_000_000


def refutation_lower(kind: SignKind, witness: Refutation, cancelled: Callable[[], object]) -> int:
    key = f"dc_{witness.PREFIX}"
    part = witness.submatrix(kind)
    if whole_scalar(f"{key}transposed", witness.transposed, 0, 1):
        part = part.T
    rank = whole_scalar(f"{key}rank", witness.rank, 2, _MOST_RANK)
    n, k = part.shape
    if k <= rank:
        raise CertificateError(f"{key}rank is {rank}, and {k} vectors always fit in so many dimensions")
    if not within_limits(n, k, rank):
        raise CertificateError(f"{key}rows, {key}columns and {key}rank give too large a formula")
    variables, lemmas, added = comb(k, rank), witness.lemmas, []
    if isinstance(witness, FinalPolynomials):
        added = polynomial_clauses(witness, k, rank)
        variables += term_count(k, rank)
    require_real(f"{key}lemmas", lemmas, (None,))
    if lemmas.dtype.kind != "i" or int(lemmas.min()) < -variables or int(lemmas.max()) > variables or lemmas[-1]:
        raise CertificateError(f"{key}lemmas must hold integers from -{variables} to {variables}, and end in 0")
    if len(lemmas) > _MOST_LITERALS or np.diff(np.flatnonzero(lemmas == 0), prepend=-1).max() > variables + 1:
        raise CertificateError(
            f"{key}lemmas holds more than {_MOST_LITERALS:,} numbers, or a lemma of more than {variables}"
        )
    words_left = _MOST_WORDS

    def spend(words: int) -> None:
        nonlocal words_left
        words_left -= words
        if words_left < 0 or cancelled():
            raise CertificateError(f"{key}lemmas takes too long to check, so it proves nothing")

    unproved = first_unproved([*formula(part, rank), *added], lemmas.astype(np.int64), variables, spend)
    if unproved is not None:
        raise CertificateError(
            f"{key}lemmas does not refute rank {rank}: step {unproved + 1} does not follow from Y's clauses"
        )
    return rank + 1


def within_limits(rows: int, columns: int, rank: int) -> bool:
    return (
        rank <= _MOST_RANK
        and columns <= _MOST_COLUMNS
        and most_clauses(rows, columns, rank) <= _MOST_CLAUSES
        and rows * (rank + 1) * comb(columns, rank + 1) <= _MOST_CELL_VISITS
    )
