import math
from fractions import Fraction

import numpy as np
import pytest

import signmat
from signmat import SignMatrix, max_complexity, trace_complexity
from signmat.constructions import from_spec, sylvester, triangular
from tests.oracles import holds, triangular_value


def disjointness(bits):
    sets = np.arange(2**bits)
    return sets[:, None] & sets == 0


def padded_trace(k, n):
    return ((k - 2) * math.sqrt(k) + math.sqrt((n - k) ** 2 + 4 * k * (n - k + 1))) / n


def named(spec, mc, tc=None):
    return pytest.param(from_spec(spec), mc, tc or mc, id=spec)


# Closed forms, but for disjointness, whose values are Clarabel's at a tolerance of 1e-10.
REFERENCE = [
    *(named(f"triangular:{n}", triangular_value(n)) for n in (2, 3, 4, 5, 6, 8, 12, 16)),
    *(named(f"hadamard:{n}", math.sqrt(n)) for n in (4, 8, 12)),
    *(pytest.param(np.eye(n), 3 - 4 / n, 3 - 4 / n, id=f"2I-J:{n}") for n in (4, 8, 16)),
    pytest.param(disjointness(2), 1.86851709, 1.86602540, id="disjointness:2"),
    pytest.param(disjointness(3), 2.36514063, 2.35397826, id="disjointness:3"),
    named("triangular:3@power:2", 25 / 9),
    *(named(f"hadamard:{k}@padded:{n}", math.sqrt(k), padded_trace(k, n)) for k, n in ((4, 8), (4, 16), (8, 16))),
]
SMALL = [
    named("signs:+++/+-+", math.sqrt(2), (2 + math.sqrt(2)) / math.sqrt(6)),
    named("signs:++/+-/++", math.sqrt(2), (2 + math.sqrt(2)) / math.sqrt(6)),
    named("signs:+?/?-", 1),
    named("signs:+-/??", 1, math.sqrt(0.5)),
    named("signs:++?/?++/-?+", 2 / math.sqrt(3)),
]


@pytest.mark.parametrize(("solver", "tol"), [("native", 1e-4), ("native", 1e-8), ("scs", 1e-4), ("clarabel", 1e-4)])
@pytest.mark.parametrize(("matrix", "mc", "tc"), REFERENCE + SMALL)
def test_every_solver_encloses_the_reference_values(matrix, mc, tc, solver, tol):
    for measure, value in ((max_complexity, mc), (trace_complexity, tc)):
        result = measure(matrix, solver=solver, tol=tol)
        assert result.status == "converged"
        assert result.upper <= result.lower * (1 + tol)
        assert holds(result, value, accuracy=2e-8)
        assert signmat.check(result.certificate).ok


def test_the_singular_vectors_alone_do_not_bound_mc():
    """This circulant's trace norm over 11 is 2.8026963, and its polar factor has a wrong sign."""
    circulant = [np.roll([1, -1, -1, -1, 1, 1, 1, 1, 1, 1, 1], shift) for shift in range(11)]
    assert holds(max_complexity(circulant), 2.7923485)
    assert holds(trace_complexity(circulant), 2.7923485)


@pytest.mark.parametrize("spec", ["triangular:200", "hadamard:48", "hadamard:64@padded:512", "triangular:5@power:3"])
def test_the_closed_form_answers_in_one_step(spec):
    for measure in (max_complexity, trace_complexity):
        result = measure(from_spec(spec), tol=1e-8)
        assert (result.status, result.steps) == ("converged", 1)


def test_blown_up_cells_are_merged_away():
    analysis = signmat.analyze(np.kron(np.asarray(triangular(4)), np.ones((75, 75))))
    assert holds(analysis.mc, 1.84775907, 1e-8)
    assert (analysis.mc.steps, analysis.mc.upper_witness.U.shape) == (1, (300, 4))
    assert (analysis.dc.lower, analysis.dc.upper) == (2, 2)


def test_int8_input_does_not_wrap_round():
    result = max_complexity(np.array(sylvester(256).to_dense()))
    assert result.upper_witness.U.dtype == result.lower_witness.Q.dtype == np.float64
    assert Fraction(result.lower) <= 16 <= Fraction(result.upper) < result.lower * (1 + 1e-9)


def test_factors_from_scs_get_every_sign_right():
    result = max_complexity(triangular(6), solver="scs")
    factors = result.upper_witness
    assert holds(result, 2.10439768, 1e-8)
    assert (np.asarray(triangular(6)) * (factors.U @ factors.V.T) > 0).all()


@pytest.mark.parametrize("data", [[[1, -1, -1, 1]], [[1], [-1]], [[-1]], np.ones((5, 7))])
def test_rank_one_is_exactly_one(data):
    assert [(result.lower, result.upper) for result in signmat.analyze(data).results] == [(1, 1)] * 3


def test_zero_as_negative_or_missing():
    assert holds(max_complexity([[1, 1], [1, 0]]), math.sqrt(2))
    assert max_complexity(SignMatrix([[1, 1], [1, 0]], zero="missing")).upper == 1
