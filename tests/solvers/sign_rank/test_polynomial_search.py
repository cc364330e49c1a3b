"""The search for final polynomials, and for the symmetries that multiply them."""

import itertools
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from signmat import Certificate, dimensional_complexity
from signmat.certificates.witnesses import FinalPolynomials
from signmat.constructions import paley, planted, random, sylvester
from signmat.solvers.sign_rank import refutation
from signmat.solvers.sign_rank.final_polynomials import PolynomialFinder
from signmat.solvers.sign_rank.state import RankState
from signmat.solvers.sign_rank.symmetries import column_symmetries
from tests.checking import prove
from tests.searches import returned

SAMPLE = Path(__file__).parents[2] / "certificates" / "samples" / "format-1-polynomials.npz"


def scrambled(signs, seed=0):
    generator = np.random.default_rng(seed)
    signs = signs * generator.choice([1, -1], signs.shape[1]) * generator.choice([1, -1], (len(signs), 1))
    return generator.permutation(generator.permutation(signs), axis=1).astype(np.int8)


def symmetries(signs, most=2000):
    search = column_symmetries(signs, most, np.random.default_rng(0))
    return [tuple(permutation) for permutation in returned(search).tolist()]


def is_symmetry(signs, permutation):
    def lines(matrix):
        return sorted(np.vstack([matrix, -matrix]).tolist())

    flips = itertools.product((1, -1), repeat=signs.shape[1])
    return any(lines(signs[:, permutation] * flip) == lines(signs) for flip in flips)


def offered(signs, rank, *, only_if_quick=False):
    """The first witness if there is one, and the nominal work."""
    state, seconds = RankState(signs, lower=rank), 0
    for step in refutation.polynomial_refutation(state, np.random.default_rng(0), only_if_quick=only_if_quick):
        seconds += step.seconds
        if step.found.lower:
            return step.found.lower.witness(), seconds
    return None, seconds


@pytest.mark.parametrize(("rows", "observed"), [(2, 1), (3, 1), (6, 1), (3, 0.7), (4, 0.5)])
def test_the_symmetries_are_those_of_brute_force(rows, observed):
    signs = random(rows, 5, observed=observed, seed=rows).to_dense()
    assert sorted(symmetries(signs)) == list(filter(partial(is_symmetry, signs), itertools.permutations(range(5))))


@pytest.mark.parametrize("seed", range(3))
def test_hadamard_8_has_the_symmetries_of_an_affine_space(seed):
    assert len(set(symmetries(scrambled(sylvester(8).to_dense(), seed)))) == 8 * 7 * 6 * 4


def test_a_sample_of_the_symmetries_starts_with_the_identity():
    signs = scrambled(sylvester(8).to_dense())
    found = symmetries(signs, most=4)
    assert (found[0], len(set(found))) == (tuple(range(8)), 4)
    assert all(is_symmetry(signs, permutation) for permutation in found)


def test_a_default_run_settles_hadamard_8_however_it_is_written():
    result = dimensional_complexity(scrambled(sylvester(8).to_dense(), seed=1))
    assert (result.lower, result.upper, type(result.lower_witness)) == (5, 5, FinalPolynomials)


@pytest.mark.parametrize("transposed", [False, True])
def test_polynomials_work_on_either_side_with_little_symmetry(transposed):
    signs = scrambled(Certificate.load(SAMPLE).matrix.to_dense())
    signs = signs.T if transposed else signs
    witness, _ = offered(signs, 4)
    assert (type(witness), witness.transposed) == (FinalPolynomials, transposed)
    assert prove("dc", "lower", signs, witness).value == 5


@pytest.mark.parametrize("matrix", [random(8, 8, seed=1), random(30, 9), paley(12)])
def test_a_default_run_spends_next_to_nothing_on_other_matrices(matrix):
    witness, seconds = offered(matrix.to_dense(), 4, only_if_quick=True)
    assert witness is None
    assert seconds < 0.1


@pytest.mark.parametrize("observed", [1, 0.8])
@pytest.mark.parametrize(("shape", "rank"), [((40, 8), 3), ((60, 8), 4), ((8, 8), 4), ((8, 60), 5)])
def test_a_planted_rank_is_never_refuted(shape, rank, observed, monkeypatch):
    against, answers = PolynomialFinder.against, []

    def recorded(*arguments):
        answers.append(against(*arguments))
        return answers[-1]

    monkeypatch.setattr(PolynomialFinder, "against", recorded)
    witness, _ = offered(planted(*shape, rank=rank, observed=observed, seed=rank).to_dense(), rank)
    assert witness is None
    assert answers[-1] is None  # it ended at a model with no polynomial
