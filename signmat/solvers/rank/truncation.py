"""An upper bound on the sign rank from the rank: of a matrix with the right signs, and of its truncated SVDs."""

import numpy as np

from signmat.certificates.witnesses import Factors
from signmat.matrix.storage import Floats, Signs
from signmat.solvers.closed_form import singular_triples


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
