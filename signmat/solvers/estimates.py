"""The value of a candidate witness, in plain floating point."""

import math

import numpy as np

from signmat.certificates.rounding import squared_row_norms
from signmat.certificates.witnesses import Factors, Weights
from signmat.matrix.storage import Floats, Signs
from signmat.solvers.problem import Estimate, Problem


def spectral_norm(tall: Floats) -> float:
    return math.sqrt(max(float(np.linalg.eigvalsh(tall.T @ tall)[-1]), 0.0))


def unit_rows(factor: Floats) -> Floats:
    return factor / np.sqrt(np.maximum(squared_row_norms(factor), 1e-300))[:, None]


def margins(signs: Signs, product: Floats) -> Floats:
    """Y * X, with infinity on the missing cells."""
    return np.where(signs == 0, np.inf, signs * product)


def lower_estimate(problem: Problem, cells: Floats, rows: Floats, columns: Floats) -> Estimate | None:
    """From weights on the cells, and positive ones on the rows and columns, which for tc must be its shares."""
    if problem.shares is None:
        rows, columns = rows / rows.sum(), columns / columns.sum()
    norm = spectral_norm(cells * problem.signs / np.sqrt(rows)[:, None] / np.sqrt(columns))
    return Estimate(float(cells.sum()) / norm, lambda: Weights(cells, rows, columns)) if norm > 0 else None


def upper_estimate(problem: Problem, left: Floats, right: Floats, signed: Floats | None = None) -> Estimate | None:
    """From factors as they stand, or None if they get a sign wrong. `signed` is their `margins`, if at hand."""
    if signed is None:
        signed = margins(problem.signs, left @ right.T)
    if not signed.min() > 0:
        return None
    left_norms, right_norms = squared_row_norms(left), squared_row_norms(right)
    if problem.shares is None:
        # Lengthening every row to the longest can only raise the margin.
        cosine = ((signed / np.sqrt(right_norms)).min(axis=1) / np.sqrt(left_norms)).min()
        return Estimate(1 / float(cosine), lambda: Factors(unit_rows(left), unit_rows(right)))
    size = math.sqrt(float(problem.shares[0] @ left_norms) * float(problem.shares[1] @ right_norms))
    return Estimate(size / float(signed.min()), lambda: Factors(left, right))
