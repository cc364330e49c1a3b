"""The checker's bounds against exact arithmetic, where one last place on the wrong side fails."""

import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import signmat
from signmat import CertificateError
from signmat.certificates import spectral_norm
from signmat.certificates.outward import interval_text
from signmat.certificates.rounding import SafetyFactor, rescaled, root_above, root_below, squared_norm_above
from signmat.certificates.spectral_norm import squared_spectral_norm_above
from signmat.certificates.witnesses import CellWeights, Factors, Weights
from tests.checking import prove
from tests.oracles import exactly, is_positive_semidefinite, odd_matrix

TIGHTEST = SafetyFactor.VERIFY


def awkward(generator, shape):
    return generator.standard_normal(shape) * 10.0 ** generator.integers(-3, 4, size=shape)


def bounds_the_norm(square, matrix):
    return is_positive_semidefinite(square * exactly(np.eye(matrix.shape[1])) - exactly(matrix).T @ exactly(matrix))


@pytest.mark.parametrize("seed", range(40))
def test_the_spectral_norm_is_bounded_from_above_and_closely(seed):
    generator = np.random.default_rng(seed)
    shape = generator.integers(1, 7, size=2)
    kinds = [
        awkward(generator, shape),
        np.linalg.qr(generator.standard_normal((6, 4)))[0],
        np.outer(awkward(generator, shape[0]), awkward(generator, shape[1])),
        generator.choice([-1.0, 1.0], size=shape),
    ]
    matrix = rescaled("M", kinds[seed % 4])
    square = squared_spectral_norm_above(matrix, TIGHTEST)
    assert bounds_the_norm(square, matrix)
    assert not bounds_the_norm(square * (1 - Fraction(1, 10**12)), matrix)


@pytest.mark.parametrize("exponent", [0, -399, -402, -520, -540])
def test_a_sum_of_squares_is_bounded_though_its_terms_underflow(exponent):
    matrix = np.ldexp(np.random.default_rng(0).random((4, 4)) * [1, 2.0**-130, 2.0**-140, 2.0**-600], exponent)
    assert squared_norm_above(matrix, TIGHTEST) >= (exactly(matrix) ** 2).sum()


@pytest.mark.parametrize("routine", ["eigvalsh", "cholesky"])
def test_a_wrong_decomposition_cannot_lower_the_bound(monkeypatch, routine):
    matrix = rescaled("M", np.random.default_rng(0).standard_normal((6, 5)))
    true_values = np.linalg.eigvalsh
    monkeypatch.setattr(spectral_norm.np.linalg, "eigvalsh", lambda gram: true_values(gram) / 2)
    if routine == "cholesky":
        monkeypatch.setattr(spectral_norm.np.linalg, "cholesky", np.zeros_like)
    assert bounds_the_norm(squared_spectral_norm_above(matrix, TIGHTEST), matrix)


@pytest.mark.parametrize("seed", range(40))
def test_upper_ends_hold_in_exact_arithmetic(seed):
    generator = np.random.default_rng(seed)
    left, right = generator.standard_normal((5, 6)), generator.standard_normal((4, 6))
    if seed % 2:  # one product all but cancels, so that the margin is mostly rounding error
        left[0] -= right[0] * (left[0] @ right[0] - 1e-11) / (right[0] @ right[0])
    product = exactly(left) @ exactly(right).T
    signs = np.sign(product).astype(np.int8)
    lengths = [(exactly(factor) ** 2).sum(axis=1) for factor in (left, right)]
    sizes = {"mc": lengths[0].max() * lengths[1].max(), "tc": lengths[0].sum() * lengths[1].sum() / 20}
    for measure, size in sizes.items():
        true_square = size / abs(product).min() ** 2
        proved = Fraction(prove(measure, "upper", signs, Factors(left, right), TIGHTEST).value) ** 2
        assert true_square <= proved <= true_square * (1.1 if seed % 2 else 1 + 1e-9)


@pytest.mark.parametrize("seed", range(30))
def test_lower_ends_hold_in_exact_arithmetic(seed):
    signs = odd_matrix(seed, largest=6)
    matrix = signmat.SignMatrix(signs, zero="missing")
    weights = signmat.max_complexity(matrix).lower_witness
    cells = signmat.trace_complexity(matrix).lower_witness.Q
    uniform = Weights(cells, np.ones(signs.shape[0]), np.ones(signs.shape[1]))
    for measure, witness, (q, a, b) in (
        ("mc", weights, weights.arrays()),
        ("tc", CellWeights(cells), uniform.arrays()),
    ):
        proved = Fraction(prove(measure, "lower", signs, witness, TIGHTEST).value)
        # The bound is sum(Q) / c, for the least c that makes this matrix positive semidefinite.
        q, a, b = exactly(q), exactly(a), exactly(b)
        c = q.sum() / proved
        dual = np.block([[np.diag(c * a / a.sum()), q * signs], [(q * signs).T, np.diag(c * b / b.sum())]])
        assert is_positive_semidefinite(dual) or (measure, proved) == ("mc", 1)


@pytest.mark.parametrize(("left_scale", "right_scale"), [(1e-170, 1e150), (1e-300, 1e-300), (1e300, 1e300)])
def test_scale_does_not_move_an_upper_end(left_scale, right_scale):
    signs = np.array([[1, 1], [1, -1]], dtype=np.int8)
    for measure in ("mc", "tc"):
        value = prove(measure, "upper", signs, Factors(signs * left_scale, np.eye(2) * right_scale)).value
        assert 2 <= Fraction(value) ** 2 <= 2 + 1e-12


@pytest.mark.parametrize("scale", [5e-324, 1.5e-323, 1e-310, 1e308])
def test_extreme_weights_prove_no_more_than_is_true(scale):
    signs = np.ones((2, 2), dtype=np.int8)
    cells = np.full((2, 2), scale)
    assert prove("tc", "lower", signs, CellWeights(cells)).value == 1
    assert prove("mc", "lower", signs, Weights(cells, np.full(2, scale), np.array([1e-300, 1]))).value == 1


def test_a_margin_within_rounding_is_no_proof():
    left, right = np.array([[1.0, 0.1]]), np.array([[0.1 + 2e-17, -1.0]])
    with pytest.raises(CertificateError, match="row 1, column 1"):
        prove("mc", "upper", np.ones((1, 1), dtype=np.int8), Factors(left, right))


@pytest.mark.parametrize(
    "square", [Fraction(2), Fraction(28), Fraction(1, 3), Fraction(10**500), Fraction(7, 10**400), Fraction(0)]
)
def test_roots_round_outward(square):
    below, above = root_below(square), root_above(square)
    assert Fraction(below) ** 2 <= square <= Fraction(above) ** 2
    assert Fraction(repr(below)) ** 2 <= square <= Fraction(repr(above)) ** 2
    assert above <= below * (1 + 1e-15)


@pytest.mark.parametrize(
    ("lower", "upper"),
    [
        (math.nextafter(2, 0), math.nextafter(2, 3)),
        (0.1, 0.3),
        (1.9999999, 2.0001001),
        (0.5, 0.5),
        (1e-9, 1e40),
        (-1e308, 1e308),
    ],
)
def test_printed_ends_round_outward(lower, upper):
    printed_lower, printed_upper = map(Decimal, interval_text(lower, upper).split(" to "))
    assert lower - 1.1e-6 <= printed_lower <= Decimal(lower)
    assert Decimal(upper) <= printed_upper <= upper + 1.1e-6
