"""Functions of x xor y, against published values and the solver of dense matrices."""

import json
import math
from fractions import Fraction
from itertools import count, product

import numpy as np
import pytest

import signmat
from signmat import InputError, SignMatrix, TooLargeError, analyze, dimensional_complexity, max_complexity
from signmat.budget import Budget
from signmat.certificates.checker import prove
from signmat.cli.main import main
from signmat.complexity import approximate_max_norm, max_norm, nu_norm, trace_norm
from signmat.complexity.rank import exact_rank
from signmat.constructions import distance, from_spec, hamming, xor_function
from signmat.matrix.kinds import Xor
from signmat.matrix.xor_matrix import labelled_by_words
from signmat.theorems import conjecture, equal, verify


def gap_hamming(n):
    return distance(None if abs(w - n / 2) < math.sqrt(n) else w < n / 2 for w in range(n + 1))


def drawn(count, seed, missing=0.0):
    signs = np.random.default_rng(seed).choice([True, False, None], count, p=[(1 - missing) / 2] * 2 + [missing])
    return [True, False, True, *signs[3:]]


def overlap(first, second):
    return max(first.lower, second.lower) <= min(first.upper, second.upper)


@pytest.mark.parametrize(
    ("matrix", "value"),
    [
        (hamming(6, 1), "9/2"),
        (hamming(10, 1), "499/96"),
        (hamming(11, 1), "323/62"),
        (hamming(20, 1), "65/11"),
        (hamming(20, 0), 3 - Fraction(4, 2**20)),
        (hamming(64, 0), 3 - Fraction(4, 2**64)),
        (hamming(20, 2), "1693/198"),
        (hamming(40, 3), "162637/13113"),
        (hamming(64, 1), "113937/17152"),
        (hamming(64, 4), "7531649/468379"),
        (hamming(7, 3), 4),
        (hamming(21, 10), 11),
        (gap_hamming(16), 2),
        (gap_hamming(64), 4),
    ],
)
def test_known_values_are_proved_exactly(matrix, value):
    result = max_complexity(matrix)
    assert (result.exact, result.status, result.gap) == (Fraction(value), "converged", 0)
    assert result.lower <= Fraction(value) <= result.upper
    assert result.to_dict()["exact"] == str(value)
    assert signmat.check(result.certificate).exact == {"mc": Fraction(value)}


@pytest.mark.parametrize(("bits", "value"), [(8, "41/8"), (20, "453/76")])
def test_known_approximate_max_norms(bits, value):
    assert approximate_max_norm(hamming(bits), 2).exact == Fraction(value)


MEASURES = [max_complexity, signmat.trace_complexity, max_norm, trace_norm, lambda Y: approximate_max_norm(Y, 1.3)]


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize(
    "matrix",
    [
        distance(drawn(6, 1)),
        distance(drawn(6, 2, 0.4)),
        xor_function(drawn(16, 3)),
        xor_function(drawn(32, 4, 0.3)),
    ],
)
def test_exact_values_lie_in_the_dense_solvers_interval(matrix, measure):
    result, dense = measure(matrix), measure(SignMatrix(matrix))
    assert dense.lower <= result.exact <= dense.upper <= dense.lower * 1.001
    for end, witness in (("lower", result.lower_witness), ("upper", result.upper_witness)):
        assert type(witness) is type(getattr(dense, f"{end}_witness"))
        assert prove(result.measure, end, dense.matrix._kind, witness).value == pytest.approx(float(result.exact))


@pytest.mark.parametrize("matrix", [hamming(8, 2), xor_function(drawn(256, 5, 0.2))])
def test_mc_agrees_with_the_dense_solver_on_more_bits(matrix):
    result = max_complexity(matrix)
    assert result.gap <= 1e-4
    assert overlap(result, max_complexity(SignMatrix(matrix), tol=1e-3))


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("signs", ["++-----+--", "+?+-??--+-"])
def test_splitting_closes_on_the_value_of_the_simplex_method(signs, measure):
    by_distance = distance(signs)
    result = measure(labelled_by_words(Xor(by_distance.to_dense()[0].copy()), []))
    assert result.lower <= measure(by_distance).exact <= result.upper <= result.lower * 1.0001


def test_the_simplex_method_ends_at_the_optimum_of_every_short_function():
    for signs in product("+-?", repeat=4):
        assert approximate_max_norm(distance("+" + "".join(signs)), 1.1).exact is not None


def test_nu_is_the_max_norm_since_characters_are_sign_matrices():
    matrix = xor_function(drawn(8, 1))
    dense = nu_norm(SignMatrix(matrix))
    assert dense.lower <= nu_norm(matrix).exact == max_norm(matrix).exact <= dense.upper


def test_a_bent_function_has_the_root_of_its_side():
    bent = xor_function(lambda z: (z >> 7 & z).bit_count() % 2, 14)
    found = analyze(bent)
    assert (found.mc.exact, found.tc.exact, found.dc.lower) == (128, 128, 129)


@pytest.mark.parametrize("steps", [0, 1, 10, 17])
def test_a_starved_run_is_true_and_claims_no_exact_value(steps):
    result = max_complexity(hamming(40, 3), max_iterations=steps)
    assert result.lower < Fraction(162637, 13113) < result.upper
    assert (result.exact, result.status) == (None, "effort_limit")
    assert "exact" not in result.to_dict()


def test_an_interval_that_is_merely_narrow_is_not_exact():
    assert max_complexity(from_spec("hadamard:2")).exact is None
    assert max_complexity(xor_function(drawn(256, 0)), tol=1e-7).exact is None


@pytest.mark.parametrize(
    ("matrix", "ends"),
    [
        (hamming(64, 4), (11, 65)),
        (hamming(64, 59), (11, 65)),
        (hamming(200, 0), (3, 201)),
        (distance("+-" * 20), (1, 1)),
        (distance("+-" * 10 + "-+" * 10), (14, 40)),
        (gap_hamming(64), (4, 65)),
    ],
)
def test_the_simple_ends_of_the_sign_rank(matrix, ends):
    """A threshold is a polynomial of degree 1, which has n + 1 coefficients."""
    result = dimensional_complexity(matrix)
    assert ends[0] <= result.lower <= result.upper <= ends[1]
    assert signmat.check(result.certificate).ok


def test_the_sign_rank_of_a_function_with_three_coefficients_is_found():
    majority = xor_function(lambda z: sum((z & mask).bit_count() % 2 for mask in (5, 900, 77)) < 2, 10)
    assert analyze(majority).dc.exact == 3


@pytest.mark.parametrize("matrix", [hamming(5, 1), distance("+--+-+-"), xor_function(drawn(32, 0))])
def test_the_rank_is_that_of_the_cells(matrix):
    assert exact_rank(matrix, Budget())[:2] == (np.linalg.matrix_rank(matrix),) * 2


@pytest.mark.parametrize("solver", ["clarabel", "sparse"])
def test_another_solver_works_on_the_cells(solver):
    result = max_complexity(hamming(3), solver=solver)
    assert result.lower <= 2 <= result.upper
    assert signmat.check(result.certificate).ok


@pytest.mark.parametrize("spec", ["distance:++?--", "xor:+-+?--++"])
def test_the_matrix_is_read_back_from_its_certificate(spec, tmp_path):
    analyze(matrix := from_spec(spec)).certificate.save(tmp_path / "c.npz")
    assert np.array_equal(signmat.read(tmp_path / "c.npz").to_dense(), matrix.to_dense())


def test_a_matrix_too_large_to_build_is_not_read_back(tmp_path):
    max_complexity(hamming(64, 0)).certificate.save(tmp_path / "c.npz")
    with pytest.raises(TooLargeError, match="matrix of this certificate"):
        signmat.read(tmp_path / "c.npz")


def test_a_function_of_the_distance_is_recognised():
    assert max_complexity(xor_function(lambda z: z.bit_count() <= 1, 10)).exact == Fraction(499, 96)


def test_a_conjecture_on_an_unbuilt_matrix_is_decided_exactly():
    guess = conjecture("mc = 65/11", lambda Y: equal("", Y.mc, Fraction(65, 11)), [hamming(20), hamming(21)])
    assert [found.instance for found in verify(guess).findings[0].counterexamples] == ["matrix 2"]


def test_the_commands_answer_without_building(tmp_path, capsys):
    saved, page = str(tmp_path / "c.npz"), str(tmp_path / "c.html")
    assert main(["analyze", "hamming:n=20,k=1", "--certificate", saved, "--report", page]) == 0
    assert capsys.readouterr().out.count("exactly 65/11, about 5.909091") == 2
    assert main(["check", saved, "--json"]) == 0
    document = json.loads(capsys.readouterr().out)
    assert (document["tc"]["exact"], document["matrix"]["bits"], "exact" in document["dc"]) == ("65/11", 20, False)
    assert main(["norms", "hamming:n=20,k=1", "--json"]) == 0
    document = json.loads(capsys.readouterr().out)
    assert document["approximate_max_norm"]["exact"] == "453/76"
    assert "discrepancy" in document["left_out"]


@pytest.mark.parametrize(
    ("make", "error", "words"),
    [
        (lambda: distance("+"), InputError, "two at least"),
        (lambda: distance("+x-"), InputError, "holds 'x'"),
        (lambda: distance("???"), InputError, "undefined everywhere"),
        (lambda: distance([1, 0, -1]), InputError, "0 is unclear"),
        (lambda: distance({0: 1, 1: -1}), InputError, "no table"),
        (lambda: distance(True for _ in count()), TooLargeError, "256 bits"),
        (lambda: xor_function("+-+"), InputError, "power of two"),
        (lambda: xor_function(""), InputError, "power of two"),
        (lambda: xor_function("+-+-", 3), InputError, "8 for 3 bits"),
        (lambda: xor_function(lambda z: z, 2), InputError, r"f\(2\) is 2"),
        (lambda: xor_function(bool), InputError, "number of bits"),
        (lambda: xor_function(bool, 64), TooLargeError, "26 bits"),
        (lambda: hamming(64).to_dense(), TooLargeError, "fewer bits"),
        (lambda: signmat.explain(hamming(20)), InputError, "weigh the same"),
    ],
)
def test_refusals(make, error, words):
    with pytest.raises(error, match=words):
        make()
