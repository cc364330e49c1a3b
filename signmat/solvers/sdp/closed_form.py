"""Witnesses straight from the singular value decomposition (Srebro and Shraibman, Theorem 8).

With Y = A diag(d) B', the factors A sqrt(d), B sqrt(d) and the weights Y * (A B') meet for tc if those weights are
non-negative, and for mc too if the factors' rows are equally long. Nothing tests those conditions: both witnesses are
valid for every matrix, and the checker sees whether they meet.
"""

import math
from typing import Any, TypeAlias

from signmat.solvers.device import Tensor, cast, margins, namespace, symmetric_spectrum
from signmat.solvers.sdp.hinge import loss_above, loss_below
from signmat.solvers.sdp.problem import Problem, lower_estimate, upper_estimate
from signmat.solvers.sdp.repair import repaired_upper
from signmat.solvers.search import Estimates

Triples: TypeAlias = tuple[Tensor, Tensor, Tensor]

_CLEARLY_NEGATIVE = 1e-2
# Eigenvalues of a float32 Gram matrix below this part of the largest may be 0.
_FLOAT32_NOISE = 5e-7


def singular_triples(tall: Tensor) -> Triples:
    """A, d and B for the non-zero singular values, ascending. Through the Gram matrix it costs half an SVD."""
    xp = namespace(tall)
    squares, right = symmetric_spectrum(tall.T @ tall)
    noise = _FLOAT32_NOISE if tall.dtype == xp.float32 else tall.shape[1] * 2.0**-50
    first = int(xp.count_nonzero(squares <= squares[-1] * noise))
    values, right = xp.sqrt(squares[first:]), right[:, first:]
    return tall @ (right / values), values, right


def weighted_triples(problem: Problem, dtype: Any = None) -> Triples:
    """Of diag(sqrt p) Y diag(sqrt q), for the problem's shares."""
    rows, columns = (cast(shares**0.5, dtype or shares.dtype) for shares in problem.placed_shares)
    return singular_triples(cast(problem.nearest_to_zero, rows.dtype) * rows[:, None] * columns)


def may_meet(problem: Problem, triples: Triples) -> bool:
    """False if the closed form's weights are clearly negative or, at full rank, clearly wanted on missing cells."""
    (left, values, right), signs = triples, problem.placed_signs
    polar = left @ right.T
    cells = signs * polar
    if len(values) == problem.shape[1] and problem.constraints < math.prod(problem.shape):
        cells -= problem.device.xp.abs(polar) * (signs == 0)
    return not _has_negative(cells)


def _has_negative(cells: Tensor) -> bool:
    return float(cells.min()) < -_CLEARLY_NEGATIVE * float(cells.max())


def closed_form(problem: Problem, triples: Triples) -> Estimates:
    xp, signs = problem.device.xp, problem.placed_signs
    (left, values, right), (rows, columns) = triples, problem.placed_shares
    row_scale, column_scale = xp.sqrt(rows)[:, None], xp.sqrt(columns)[:, None]
    if problem.hinge:  # where every cell has a loss, each weighs its price
        cells = xp.abs(signs) * problem.placed_prices[0][:, None] * problem.placed_prices[1]
        left, right = left * xp.sqrt(values) / row_scale, right * xp.sqrt(values) / column_scale
        return Estimates(loss_below(problem, cells, rows, columns), loss_above(problem, left, right, (rows, columns)))
    cells = signs * ((left * row_scale) @ (right * column_scale).T)
    if problem.limits:
        left, right = left * xp.sqrt(values) / row_scale, right * xp.sqrt(values) / column_scale
        return Estimates(lower_estimate(problem, cells, rows, columns), repaired_upper(problem, left, right))
    # With clearly negative weights the ends cannot meet. Splitting will improve on them, so float32 is enough.
    dtype = xp.float32 if _has_negative(cells) else xp.float64
    cells = xp.maximum(cells, 0)
    left, right = cast(left * xp.sqrt(values) / row_scale, dtype), cast(right * xp.sqrt(values) / column_scale, dtype)
    upper = upper_estimate(problem, left, right, cast(margins(signs, signs), dtype))
    return Estimates(lower_estimate(problem, cast(cells, dtype), rows, columns), upper)
