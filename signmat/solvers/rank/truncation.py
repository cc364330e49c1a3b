"""An upper bound on the sign rank from the rank: of a matrix with the right signs, and of its truncated SVDs."""

import numpy as np

from signmat.certificates.witnesses import Factors
from signmat.matrix.storage import Floats, Signs
from signmat.solvers.closed_form import singular_triples
from signmat.solvers.problem import Search
from signmat.solvers.rank.integers import integer_factors
from signmat.solvers.rank.standing import Standing, upper_found, work

# A decomposition holds several dense copies, and on larger matrices descent is there first.
_MOST_CELLS = 4_000_000


def truncation(standing: Standing, max_margin: Factors | None) -> Search:
    signs = standing.signs
    if signs.size > _MOST_CELLS:
        return
    for source in (None, max_margin) if max_margin else (None,):
        yield work(5e-4 + signs.size * (1e-7 + 6e-10 * min(signs.shape)))
        factors = truncated_factors(signs, source.U @ source.V.T if source else signs.astype(np.float64))
        if factors and factors.U.shape[1] < standing.upper and (whole := integer_factors(signs, factors)):
            yield upper_found(whole.U.shape[1], whole)


def truncated_factors(signs: Signs, matrix: Floats) -> Factors | None:
    """The leading singular directions of the matrix, as few as bisection finds to keep every sign."""
    if len(matrix) < matrix.shape[1]:
        turned = truncated_factors(signs.T, matrix.T)
        return turned and Factors(turned.V, turned.U)
    left, values, right = singular_triples(matrix)
    left, right = (left * np.sqrt(values))[:, ::-1], (right * np.sqrt(values))[:, ::-1]

    def keeps_signs(width: int) -> bool:
        return bool(((left[:, :width] @ right[:, :width].T * signs > 1e-7) | (signs == 0)).all())

    fails, works = 0, len(values)
    if not keeps_signs(works):
        return None
    while works - fails > 1:
        middle = (fails + works) // 2
        fails, works = (fails, middle) if keeps_signs(middle) else (middle, works)
    return Factors(left[:, :works].copy(), right[:, :works].copy())
