"""Factors cut down to few dimensions: by random projection (Lemma 5 and Corollary 4), or by truncating their SVD."""

import math
from dataclasses import dataclass

import numpy as np

from signmat.budget import Budget
from signmat.certificates.rounding import signed_products
from signmat.certificates.witnesses import Factors
from signmat.matrix.kinds import Floats, Signs
from signmat.solvers.factors.integers import integer_factors
from signmat.solvers.sdp.closed_form import singular_triples
from signmat.solvers.search import Search, upper_found, work
from signmat.solvers.sign_rank.state import RankState

_MOST_DRAWS = 30
_FLOPS_PER_DIMENSION = 2e9
# Bisection stops when the two dimensions are this close: chance moves the answer by more.
_RESOLUTION = 1.02


# A decomposition holds several dense copies, and on larger matrices rank descent is quicker.
_MOST_CELLS = 4_000_000


@dataclass(frozen=True)
class RandomProjection:
    """The paper's estimate of the sign rank.

    At `guaranteed` = floor(2 mc^2 ln(observed entries)) + 1 dimensions, some Gaussian projection keeps every sign.
    `least_found` is the least dimension at which a draw did so, or None if none did in the time allowed.
    """

    guaranteed: int
    least_found: int | None


def guaranteed_dimension(mc: float, observed: int) -> int:
    """A sign goes wrong with probability at most exp(-k / (2 mc^2)). The last factor covers this line's rounding."""
    return math.floor(2 * mc**2 * math.log(observed) * (1 + 1e-12)) + 1


def random_projection(
    signs: Signs, max_margin: Factors, guaranteed: int, seed: int, budget: Budget
) -> tuple[RandomProjection, Factors | None]:
    """Also returns the best draw."""
    left, right = max_margin.U, max_margin.V
    width = left.shape[1]
    flops = 2 * width * (signs.size + sum(signs.shape) * min(width, guaranteed))
    draws = int(np.clip(_FLOPS_PER_DIMENSION / (flops + 50 * signs.size), 1, _MOST_DRAWS))
    generator = np.random.default_rng(seed)

    def attempt(dimension: int) -> Factors | None:
        for _ in range(draws):
            if budget.stop_reason(flops=flops):
                break
            projection = _gaussian_projection(width, dimension, generator)
            drawn = Factors(left @ projection, right @ projection)
            if all(block.min() > 0 for _, block in signed_products(signs, drawn.U, drawn.V)):
                return drawn
        return None

    fails, works, best = 0, guaranteed, attempt(guaranteed)
    if best is None:  # the guarantee is a positive chance; twice the dimension makes failure all but impossible
        fails, works, best = guaranteed, 2 * guaranteed, attempt(2 * guaranteed)
    while best and works > max(fails + 1, fails * _RESOLUTION):
        middle = (fails + works) // 2
        found = attempt(middle)
        fails, works, best = (fails, middle, found) if found else (middle, works, best)
    return RandomProjection(guaranteed, works if best else None), best


def _gaussian_projection(width: int, dimension: int, generator: np.random.Generator) -> Floats:
    if dimension <= width:
        return generator.standard_normal((width, dimension))
    # The products depend on G only through G G'. Bartlett's triangular factor has the same law, at a fixed cost.
    triangle = np.tril(generator.standard_normal((width, width)), -1)
    np.fill_diagonal(triangle, np.sqrt(generator.chisquare(dimension - np.arange(width))))
    return triangle


def truncation(state: RankState, max_margin: Factors | None) -> Search:
    signs = state.signs
    if signs.size > _MOST_CELLS:
        return
    for source in (None, max_margin) if max_margin else (None,):
        yield work(5e-4 + signs.size * (1e-7 + 6e-10 * min(signs.shape)))
        factors = truncated_factors(signs, source.U @ source.V.T if source else signs.astype(np.float64))
        if factors and factors.U.shape[1] < state.upper and (whole := integer_factors(signs, factors)):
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
