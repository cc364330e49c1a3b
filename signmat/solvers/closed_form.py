"""Witnesses straight from the singular value decomposition (Srebro and Shraibman, Theorem 8).

With Y = A diag(d) B', the factors A sqrt(d), B sqrt(d) and the weights Y * (A B') meet for tc if those weights are
non-negative, and for mc too if the factors' rows are equally long. Nothing tests those conditions: both witnesses are
valid for every matrix, and the checker sees whether they meet.
"""

import numpy as np

from signmat.matrix.storage import Floats
from signmat.solvers.estimates import lower_estimate, upper_estimate
from signmat.solvers.problem import Estimates, Problem


def singular_triples(tall: Floats) -> tuple[Floats, Floats, Floats]:
    """A, d and B for the non-zero singular values, ascending. The Gram matrix is a third of the cost of an SVD."""
    squares, right = np.linalg.eigh(tall.T @ tall)
    kept = squares > squares[-1] * 4 * len(squares) * np.finfo(float).eps
    values, right = np.sqrt(squares[kept]), right[:, kept]
    return tall @ (right / values), values, right


def closed_form(problem: Problem) -> tuple[Estimates, Floats]:
    """The estimates, and the singular values of diag(sqrt p) Y diag(sqrt q)."""
    rows, columns = problem.starting_shares()
    row_scale, column_scale = np.sqrt(rows)[:, None], np.sqrt(columns)[:, None]
    scale = row_scale * column_scale.T
    left, values, right = singular_triples(problem.signs * scale)
    cells = np.maximum(problem.signs * (left @ right.T), 0) * scale
    roots = np.sqrt(values)
    upper = upper_estimate(problem, left * roots / row_scale, right * roots / column_scale)
    return Estimates(lower_estimate(problem, cells, rows, columns), upper), values
