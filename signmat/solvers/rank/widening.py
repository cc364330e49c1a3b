"""Widening the margin of unit vectors in a fixed dimension: L-BFGS on a soft minimum that grows ever sharper."""

import math
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from signmat.certificates.witnesses import Factors
from signmat.matrix.storage import Floats, Signs
from signmat.solvers.estimates import unit_rows
from signmat.solvers.rank.active_cells import LISTED_FROM_CELLS, cells_below, pulled
from signmat.solvers.rank.integers import least_margin, on_sphere
from signmat.solvers.rank.logistic import Fit
from signmat.solvers.rank.starts import cold_start

# The soft minimum's sharpness, times the margin at the start of a stage. A stage is repeated while the margin leaps.
_SHARPNESS = (6, 15, 40, 120, 400, 1500)
_LEAP = 1.3
_ITERATIONS_PER_STAGE = 150
_HISTORY = 12
# Cells this far above the minimum, in units of 1 / sharpness, weigh nothing.
_REACH = 20
_FRESH_STARTS = 8
_FITTING_ITERATIONS = 1500


class _Point(NamedTuple):
    vectors: Floats  # the rows of U and then of V, of length 1
    margin: float
    soft_margin: float
    ascent: Floats
    stiffness: Floats  # each vector's share of the cells' weight


def widening(signs: Signs, start: Factors, seconds: float, generator: np.random.Generator) -> Iterator[Factors]:
    """Yields the best factors so far after each evaluation. `start` gets every sign right, and so do they all.

    The margin has many local maxima in few dimensions, so work that is left goes to fresh starts.
    """
    n, m = signs.shape
    rank = start.U.shape[1]
    best = on_sphere(start)
    widest = least_margin(signs, best)
    cost = 1.5e-4 + (n + m) * rank * 6e-8 + n * m * (6e-9 + 1.5e-10 * rank)
    # A vector in a subspace would stay in it. This much noise frees it, and costs at most half the margin.
    vectors = np.concatenate([best.U, best.V])
    vectors = vectors + widest / 5 * unit_rows(generator.standard_normal(vectors.shape))
    yield best
    for _ in range(_FRESH_STARTS + 1):
        iterations = int(np.clip(seconds / cost / (2 * len(_SHARPNESS)), 20, _ITERATIONS_PER_STAGE))
        for point in _climb(signs, unit_rows(vectors), iterations):
            if point.margin > widest:
                best, widest = Factors(*np.split(point.vectors, [n])), point.margin
            yield best
            if (seconds := seconds - cost) <= 0:
                return
        fit = Fit(signs, cold_start((n, m), rank, generator))
        for _ in range(_FITTING_ITERATIONS):
            if (seconds := seconds - fit.seconds) <= 0:
                return
            if fit.measure() == 0:
                break
            fit.move()
            yield best
        vectors = np.concatenate(fit.factors().arrays())


def _climb(signs: Signs, vectors: Floats, iterations: int) -> Iterator[_Point]:
    margin = least_margin(signs, Factors(*np.split(vectors, [len(signs)])))
    if not margin > 0:
        return
    for sharpness in _SHARPNESS:
        before = 0.0
        while margin > _LEAP * before:
            before = margin
            for point in _stage(signs, vectors, sharpness / before, before, iterations):
                if point.margin > margin:
                    vectors, margin = point.vectors, point.margin
                yield point


def _stage(signs: Signs, vectors: Floats, sharpness: float, margin: float, iterations: int) -> Iterator[_Point]:
    point = _evaluated(signs, vectors, sharpness, margin)
    history: deque[tuple[Floats, Floats, float]] = deque(maxlen=_HISTORY)
    direction, length = _direction(point, history, sharpness), 1.0
    for _ in range(iterations):
        trial = _evaluated(signs, unit_rows(point.vectors + length * direction), sharpness, point.margin)
        yield trial
        promised = length * float(np.vdot(direction, point.ascent))
        if not promised * sharpness > 1e-7:
            return
        if trial.soft_margin < point.soft_margin + 1e-4 * promised:
            length /= 4
            continue
        moved, bent = trial.vectors - point.vectors, point.ascent - trial.ascent
        if (curvature := float(np.vdot(moved, bent))) > 0:
            history.append((moved, bent, curvature))
        point = trial
        direction, length = _direction(point, history, sharpness), 1.0


def _direction(point: _Point, history: deque[tuple[Floats, Floats, float]], sharpness: float) -> Floats:
    """The two-loop recursion. A vector that bears much of the weight, as a hub does, takes shorter steps."""
    direction, shares = point.ascent.copy(), []
    for moved, bent, curvature in reversed(history):
        shares.append(float(np.vdot(moved, direction)) / curvature)
        direction -= shares[-1] * bent
    ease = 1 / (point.stiffness + 0.3 * point.stiffness.mean())[:, None]
    direction *= ease * (history[-1][2] / np.vdot(history[-1][1], ease * history[-1][1]) if history else 1 / sharpness)
    for (moved, bent, curvature), share in zip(history, reversed(shares), strict=True):
        direction += (share - float(np.vdot(bent, direction)) / curvature) * moved
    return direction


def _evaluated(signs: Signs, vectors: Floats, sharpness: float, near: float) -> _Point:
    """`near` is a guess at the margin."""
    n, m = signs.shape
    if signs.size < LISTED_FROM_CELLS:
        margins = np.where(signs == 0, np.inf, vectors[:n] @ vectors[n:].T * signs)
    else:
        reach = _REACH / sharpness
        while not (found := cells_below(signs, vectors, near + reach, is_full=False))[0].size:
            reach *= 2
        cells, margins = found
    least = float(margins.min())
    weights = np.exp(np.maximum(sharpness * (least - margins), -2 * _REACH))
    total = float(weights.sum())
    weights /= total
    if signs.size < LISTED_FROM_CELLS:
        stiffness = np.concatenate([weights.sum(axis=1), weights.sum(axis=0)])
        weights *= signs
        ascent = np.concatenate([weights @ vectors[n:], weights.T @ vectors[:n]])
    else:
        stiffness = np.concatenate([np.bincount(cells // m, weights, n), np.bincount(cells % m, weights, m)])
        ascent = pulled(signs, vectors, cells, weights)
    ascent -= vectors * np.einsum("ij,ij->i", ascent, vectors)[:, None]
    return _Point(vectors, least, least - math.log(total) / sharpness, ascent, stiffness)
