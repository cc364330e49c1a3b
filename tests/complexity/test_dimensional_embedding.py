import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

import signmat
from signmat import InputError, Status, embed
from signmat.constructions import from_spec, planted, random, sylvester, triangular


def exact_products(embedding):
    left, right = ([[Fraction(x) for x in row] for row in side.tolist()] for side in (embedding.U, embedding.V))
    signs = embedding.matrix.to_dense()
    for i, j in np.argwhere(signs).tolist():
        product = int(signs[i, j]) * sum(x * y for x, y in zip(left[i], right[j], strict=True))
        yield [i, j], product, sum(x * x for x in left[i]) * sum(y * y for y in right[j])


def assert_true_to_its_word(embedding):
    cells = list(exact_products(embedding))
    assert embedding.wrong.tolist() == [cell for cell, product, _ in cells if product <= 0]
    assert (embedding.margin is None) == (len(embedding.wrong) > 0)
    if embedding.margin is not None:
        least = min(product**2 / lengths for _, product, lengths in cells)
        assert least * Fraction(0.999) < Fraction(embedding.margin) ** 2 <= least
    assert signmat.check(embedding.dc.certificate).ok


@pytest.mark.parametrize("integers", [False, True])
@pytest.mark.parametrize("dimension", [None, 1, 2, 9])
@pytest.mark.parametrize("spec", ["signs:+", "signs:+-?/???", "sylvester:4", "random:7x6,observed=0.8"])
def test_margin_and_wrong_entries_hold_in_exact_arithmetic(spec, dimension, integers, monkeypatch):
    if dimension in (1, 2):  # the search for few errors would use all its effort, in the same stages
        monkeypatch.setattr("signmat.complexity.embedders.embedder._MOST_SECONDS", 0.1)
    embedding = embed(from_spec(spec), dimension=dimension, integers=integers)
    assert_true_to_its_word(embedding)
    assert embedding.dimension == (dimension or embedding.dc.upper)
    assert (embedding.margin is not None) == (embedding.dimension >= embedding.dc.upper)
    assert embedding.U.dtype == embedding.V.dtype == (np.int64 if integers else np.float64)


@pytest.mark.parametrize("n", [5, 40])
def test_the_best_margin_in_the_plane_is_found(n):
    # The n columns and the n lines of the rows alternate round half a circle.
    assert embed(triangular(n)).margin == pytest.approx(math.sin(math.pi / (2 * n)), rel=5e-3)


@pytest.mark.usefixtures("without_final_polynomials")
def test_the_curve_rises_from_dc_to_one_over_mc():
    embedding = embed(sylvester(8), curve=True, dimension=6)
    dimensions, margins = zip(*embedding.curve, strict=True)
    assert dimensions[:2] == (embedding.dc.upper, 6)
    assert list(margins) == sorted(margins)
    assert dict(embedding.curve)[6] >= embedding.margin
    assert 0.98 * 8**-0.5 <= margins[-1] <= 8**-0.5 <= embedding.margin_limit < 1.002 * 8**-0.5


@pytest.mark.parametrize("spec", ["random:14x6", "random:6x14,observed=0.7", "sparse:12,per_row=1"])
def test_the_curve_ends_near_one_over_mc_even_if_no_climb_gains(spec, monkeypatch):
    monkeypatch.setattr("signmat.complexity.embedders.dense.max_margin", lambda *_: iter(()))
    matrix = from_spec(spec)
    dimension, margin = embed(matrix, curve=True).curve[-1]
    assert dimension <= min(matrix.shape)
    assert 0.98 <= margin * signmat.max_complexity(matrix).lower <= 1


def test_the_errors_in_one_dimension_are_as_few_as_brute_force_finds():
    signs = random(9, 8, seed=4).to_dense()
    columns = np.array(list(itertools.product((1, -1), repeat=8)))
    assert len(embed(signs, dimension=1).wrong) == (72 - np.abs(columns @ signs.T).sum(axis=1).max()) // 2


def test_noise_is_left_wrong():
    signs = planted(24, 20, rank=2).to_dense().copy()
    signs[[1, 5, 11, 20], [3, 17, 8, 0]] *= -1
    assert 1 <= len(embed(signs, dimension=2).wrong) <= 4


@pytest.mark.usefixtures("without_final_polynomials")
def test_whole_numbers_are_small():
    embedding = embed(sylvester(8), integers=True)
    assert_true_to_its_word(embedding)
    assert max(np.abs(embedding.U).max(), np.abs(embedding.V).max()) <= 9


def test_a_witness_from_polynomials_gets_a_usable_margin():
    embedding = embed([np.isin(range(14), three) for three in itertools.combinations(range(14), 3)])
    assert embedding.dimension == 7
    assert embedding.margin > 1e-4


def test_no_time_still_gives_true_vectors():
    for options in ({}, {"dimension": 2}, {"curve": True, "integers": True}):
        embedding = embed(random(8, 6), time_limit=0, **options)
        assert embedding.status == Status.TIME_LIMIT
        assert_true_to_its_word(embedding)


def test_the_same_seed_gives_the_same_vectors():
    assert np.array_equal(*(embed(random(6), seed=2).U for _ in range(2)))


@pytest.mark.parametrize("options", [{"dimension": 0}, {"dimension": 2.5}, {"curve": "no"}, {"seed": -1}])
def test_bad_options_are_refused(options):
    with pytest.raises(InputError, match=next(iter(options))):
        embed([[1]], **options)


def test_the_shorter_side_is_called_trivial_unless_it_is_needed_or_asked_for():
    matrix = signmat.constructions.from_spec("random:40")
    assert signmat.embed(matrix, time_limit=0).trivial
    assert not signmat.embed(matrix, dimension=40, time_limit=0).trivial
    assert not signmat.embed([[1, 1], [1, -1]]).trivial
