"""The chirotope formula against real determinants, and the proof checker against a naive one."""

import itertools
from dataclasses import replace
from math import comb

import numpy as np
import pytest
from pysat.solvers import Glucose4

from signmat import CertificateError, dimensional_complexity
from signmat.certificates.rules import propagation, refutation
from signmat.certificates.rules.chirotope import formula, most_clauses
from signmat.certificates.rules.propagation import first_unproved
from signmat.certificates.witnesses import Refutation
from signmat.constructions import paley, planted, random
from tests.checking import prove


@pytest.mark.parametrize("rank", [2, 3, 4, 5, 6])
def test_the_determinants_of_real_vectors_satisfy_the_formula(rank):
    generator = np.random.default_rng(rank)
    k = rank + 4
    vectors = generator.normal(size=(k, rank))
    signs = np.sign(generator.normal(size=(200, rank)) @ vectors.T).astype(np.int8)
    signs[generator.random(signs.shape) < 0.1] = 0
    subsets = sorted(itertools.combinations(range(k), rank), key=lambda subset: subset[::-1])
    truth = np.sign([0, *(np.linalg.det(vectors[list(subset)]) for subset in subsets)])
    truth *= truth[1]
    groups = formula(signs, rank)
    assert 16 * comb(k, rank - 2) * comb(6, 4) < sum(map(len, groups)) <= most_clauses(200, k, rank)
    for clauses in groups:
        assert (truth[np.abs(clauses)] * clauses > 0).any(axis=1).all()


def follows(lemma, clauses):
    false = set(lemma)
    while not any(-literal in false for literal in false):
        rests = [[x for x in clause if x not in false] for clause in clauses if not any(-x in false for x in clause)]
        if [] in rests:
            return True
        if not (units := {-rest[0] for rest in rests if len(rest) == 1}):
            return False
        false |= units
    return True


def checked(clauses, lemmas, variables):
    flat = np.array([literal for lemma in lemmas for literal in (*lemma, 0)], dtype=np.int64)
    return first_unproved([np.array(clauses, dtype=np.int32)], flat, variables, lambda words: None)


@pytest.fixture(scope="module")
def random_proofs():
    """Half of them lack a lemma. With each, whether its clauses can be satisfied, and which of its lemmas follow."""
    generator, proofs = np.random.default_rng(0), []
    for _ in range(120):
        clauses = [
            ((generator.choice(22, 3, replace=False) + 1) * generator.choice([1, -1], 3)).tolist() for _ in range(112)
        ]
        with Glucose4(bootstrap_with=clauses, with_proof=True) as solver:
            satisfiable = solver.solve()
            lemmas = [list(map(int, line.split()[:-1])) for line in solver.get_proof() if line[0] != "d"]
        if lemmas and generator.random() < 0.5:
            del lemmas[generator.integers(len(lemmas))]
        valid = [follows(lemma, clauses + lemmas[:place]) for place, lemma in enumerate([*lemmas, []])]
        proofs.append((clauses, lemmas, satisfiable, valid))
    return proofs


@pytest.mark.parametrize(("lanes", "chunk"), [(2048, 16384), (8, 30)])
def test_the_checker_agrees_with_naive_propagation(monkeypatch, random_proofs, lanes, chunk):
    monkeypatch.setattr(propagation, "_LANES", lanes)
    monkeypatch.setattr(propagation, "_CHUNK_LITERALS", chunk)
    outcomes = []
    for clauses, lemmas, satisfiable, valid in random_proofs:
        unproved = checked(clauses, lemmas, 22)
        assert all(valid) if unproved is None else not valid[unproved]
        assert not (satisfiable and unproved is None)
        outcomes.append(unproved is None)
    assert 20 < sum(outcomes) < 100


def test_a_false_lemma_that_waits_for_the_next_batch_is_still_refused(monkeypatch):
    monkeypatch.setattr(propagation, "_LANES", 8)
    # The first is the only one of its batch that is open after a sweep. Once it stands, all the others follow.
    assert checked([[1, 2], [-1, 3], [-1, -3]], [[1], *[[3]] * 20], 3) == 0


def test_lemmas_cannot_support_each_other_in_a_circle():
    assert checked([[1, 2, 3]], [[1], [1], [-1], [-1]], 3) == 0


@pytest.fixture(scope="module")
def refuted():
    result = dimensional_complexity(paley(12))
    assert isinstance(result.lower_witness, Refutation)
    return result.matrix.to_dense(), result.lower_witness


def test_a_proof_is_not_valid_for_a_matrix_of_that_rank(refuted):
    signs, witness = refuted
    assert prove("dc", "lower", signs, witness).value == 5
    for seed in range(5):
        with pytest.raises(CertificateError, match="does not refute rank 4"):
            prove("dc", "lower", planted(12, rank=4, seed=seed).to_dense(), witness)


def test_a_check_that_is_cut_short_proves_nothing(refuted, monkeypatch):
    with pytest.raises(CertificateError, match="too long"):
        prove("dc", "lower", *refuted, cancelled=lambda: True)
    monkeypatch.setattr(refutation, "_MOST_WORDS", 1000)
    with pytest.raises(CertificateError, match="too long"):
        prove("dc", "lower", *refuted)


@pytest.mark.parametrize(("columns", "rank"), [(30, 12), (200, 2), (32, 5)])
def test_a_huge_formula_is_refused_before_it_is_built(refuted, columns, rank):
    witness = replace(
        refuted[1], rows=np.arange(200), columns=np.arange(columns), transposed=np.array(0), rank=np.array(rank)
    )
    with pytest.raises(CertificateError, match="too large a formula"):
        prove("dc", "lower", random(200).to_dense(), witness)
