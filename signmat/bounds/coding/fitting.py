"""Atoms for a scheme, fitted by scikit-learn. The bounds hold for any atoms, so a poor fit only makes them larger."""

import math
import warnings
from dataclasses import KW_ONLY, dataclass, replace
from time import monotonic
from typing import Any, NamedTuple

import numpy as np

from signmat.arguments import failure_probability, whole_number
from signmat.bounds.coding.certification import (
    DOUBLE_ROUNDING,
    CertifiedAtoms,
    certify_within,
    checked_samples,
    complete,
    require_known_codes,
)
from signmat.bounds.coding.estimators import scikit_learn
from signmat.bounds.coding.scheme import Scheme, clip_rows, normalize_rows
from signmat.bounds.coding.sign_bridge import certify_columns, columns_as_samples, require_room_for_samples
from signmat.budget import Budget, Status, interruptible
from signmat.errors import InputError
from signmat.matrix.kinds import Floats
from signmat.matrix.real_matrix import RealMatrix
from signmat.matrix.sign_matrix import SignMatrix
from signmat.memory import require_memory
from signmat.text import counted, size_text

_RESTARTS, _EPOCHS = 4, 20
# A dictionary for constrained codes is learned by the lasso too, with this penalty on data of radius 1.
_STAND_IN_ALPHA = 0.1
# Its steps encode one sample at a time, and more samples than these hardly change the atoms.
_DICTIONARY_SAMPLES = 20_000
# scikit-learn has no time limit, so it is run on growing parts of the data, and the last finished fit is kept. They
# grow slowly under a deadline, and otherwise fast, where they only leave something to show after Ctrl-C.
_GROWTH_TIMED, _GROWTH_UNTIMED = 3, 20
_FEWEST_SAMPLES = 200
# The rest of the time is for measuring the training error.
_FITTING_SHARE = 0.7
# Scaling, checking and measuring go over every cell, and cannot be cut short.
_SECONDS_PER_CELL = 1e-7


class FittedAtoms(NamedTuple):
    """`stopped` says why the fit or the search for codes was cut short, if it was. The bounds hold all the same."""

    found: CertifiedAtoms
    stopped: Status | None


@dataclass(frozen=True)
class AtomFitter:
    """Fits a scheme to data and certifies the atoms. It is checked before any data is read, which then gives m."""

    scheme: Scheme
    _: KW_ONLY
    seed: int
    delta: float
    tried: int

    def __post_init__(self) -> None:
        if self.scheme.name == "general":
            raise InputError("the general scheme names no way to fit data; choose nmf, dictionary, sparse or kmeans")
        require_known_codes(self.scheme)
        whole_number("seed", self.seed, least=0)
        failure_probability(self.delta)
        scikit_learn()

    def of_rows(self, data: RealMatrix, limiting: str | None, budget: Budget) -> FittedAtoms:
        """`limiting` is "normalize" or "clip", to bring the rows within the radius first."""
        _require_time(data.shape, budget)
        scheme = replace(self.scheme, m=data.shape[1])
        if limiting is not None:
            rows = {"normalize": normalize_rows, "clip": clip_rows}[limiting](complete(data, "the data"), scheme.r)
            data = RealMatrix(rows, row_labels=data.row_labels, column_labels=data.column_labels)
        atoms, stopped = _fit_atoms(scheme, data, self.seed, budget.share(_FITTING_SHARE))
        found = certify_within(
            scheme, atoms, data, DOUBLE_ROUNDING, delta=self.delta, tried=self.tried, held_out=False, budget=budget
        )
        return FittedAtoms(found, budget.stop_reason() or stopped)

    def of_signs(self, matrix: SignMatrix, budget: Budget) -> FittedAtoms:
        if self.scheme.name == "nmf" or self.scheme.nonnegative:
            raise InputError("a sign matrix has negative entries; use a scheme that allows them")
        require_room_for_samples(matrix)
        _require_time(matrix.shape, budget)
        scheme = replace(self.scheme, m=matrix.shape[0])
        columns = RealMatrix(columns_as_samples(matrix, scheme.r))
        atoms, stopped = _fit_atoms(scheme, columns, self.seed, budget.share(_FITTING_SHARE))
        found = certify_columns(scheme, atoms, matrix, delta=self.delta, tried=self.tried, budget=budget)
        return FittedAtoms(found, budget.stop_reason() or stopped)


def _require_time(shape: tuple[int, int], budget: Budget) -> None:
    if budget.would_far_overrun(seconds := _SECONDS_PER_CELL * math.prod(shape)):
        raise InputError(
            f"coding {size_text(*shape)} numbers takes at least {seconds:.0f} s, far past the time limit; "
            "give more time, or fewer samples"
        )


def _fit_atoms(scheme: Scheme, data: RealMatrix, seed: int, budget: Budget) -> tuple[Floats, Status | None]:
    """Those of the largest part of the data that there is time for; with no time at all, k of the samples."""
    samples = checked_samples(scheme, data, DOUBLE_ROUNDING)
    n, k = len(samples), scheme.k
    if k > n:
        raise InputError(f"k is {k:,}, and the data has {counted(n, 'sample')}; give a smaller k")
    require_memory(32 * (samples.size + (n + k) * k * (scheme.name != "kmeans")), f"fitting {k:,} atoms", "use fewer")
    generator = np.random.default_rng(seed)
    state = int(generator.integers(2**32))
    shuffled = generator.permutation(samples) / scheme.r
    growth = _GROWTH_UNTIMED if budget.deadline == math.inf else _GROWTH_TIMED
    sizes = [n if scheme.name in ("kmeans", "nmf") else min(n, _DICTIONARY_SAMPLES)]
    while sizes[0] // growth >= max(_FEWEST_SAMPLES, k):
        sizes.insert(0, sizes[0] // growth)
    atoms, expected = _scale_to_limits(scheme, shuffled[:k]), 0.0
    for size in sizes:
        if budget.stop_reason() or expected > budget.seconds_left:
            return atoms, budget.stop_reason() or Status.TIME_LIMIT
        started = monotonic()
        with interruptible(budget):
            atoms = _scale_to_limits(scheme, _learn_atoms(scheme, shuffled[:size], state))
        expected = growth * (monotonic() - started)
    return atoms, None


def _learn_atoms(scheme: Scheme, scaled: Floats, state: int) -> Floats:
    sklearn = scikit_learn()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # all are about the quality of the fit, which the training error shows
        if scheme.name == "kmeans":
            return sklearn.cluster.KMeans(scheme.k, n_init=_RESTARTS, random_state=state).fit(scaled).cluster_centers_
        if scheme.name == "nmf":
            return sklearn.decomposition.NMF(scheme.k, max_iter=500, random_state=state).fit(scaled).components_
        return _dictionary_learner(scheme, state).fit(scaled).components_


def _scale_to_limits(scheme: Scheme, atoms: Floats) -> Floats:
    """From atoms for data of radius 1."""
    if scheme.name == "kmeans":
        return scheme.r * clip_rows(np.maximum(atoms, 0) if scheme.nonnegative else atoms, 1.0)
    return scheme.c * normalize_rows(atoms, 1.0)


def _dictionary_learner(scheme: Scheme, state: int) -> Any:
    alpha = _STAND_IN_ALPHA if scheme.alpha is None else scheme.alpha / (scheme.r * scheme.c)
    return scikit_learn().decomposition.MiniBatchDictionaryLearning(
        scheme.k,
        alpha=alpha,
        max_iter=_EPOCHS,
        fit_algorithm="cd",
        positive_code=scheme.positive_codes,
        random_state=state,
    )
