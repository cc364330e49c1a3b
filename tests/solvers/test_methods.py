"""Each method alone, without reductions or a successor to cover for it."""

import itertools
from dataclasses import astuple

import numpy as np
import pytest

import signmat
from signmat.budget import Budget, Status
from signmat.certificates.witnesses import CellWeights, Factors, Weights
from signmat.complexity.pipeline import solve
from signmat.complexity.plans.sdp import sdp_search
from signmat.complexity.settings import Settings
from signmat.constructions import planted, random, sylvester
from signmat.solvers.device import CPU
from signmat.solvers.sdp import native
from signmat.solvers.sdp.acceleration import Anderson, Goal
from signmat.solvers.sdp.closed_form import weighted_triples
from signmat.solvers.sdp.cone import cone
from signmat.solvers.sdp.factored import factored
from signmat.solvers.sdp.interior_point import interior_point
from signmat.solvers.sdp.problem import Problem, Start, upper_estimate
from signmat.solvers.sdp.reference import DualProgram
from signmat.solvers.sdp.repair import repaired_upper
from signmat.solvers.sdp.shrinkage import Alternation, Shrinkage, SymmetricShrinkage, moved_factors
from signmat.solvers.sdp.splitting import splitting
from signmat.solvers.search import NOTHING_NEW
from tests.checking import prove
from tests.oracles import by_clarabel


def problem_of(matrix, measure):
    n, m = matrix.shape
    return Problem(matrix.to_dense(), None if measure == "mc" else (np.full(n, 1 / n), np.full(m, 1 / m)))


def cold_cone(problem, tol):
    n, m = problem.shape
    signs = problem.signs.astype(float)
    return cone(
        problem, Weights(np.abs(signs), np.ones(n), np.ones(m)), Factors(signs, np.eye(m)), Goal(tol), np.float64
    )


METHODS = {
    "splitting": lambda problem, tol: splitting(problem, weighted_triples(problem), Goal(tol), np.float64),
    "factored": lambda problem, tol: factored(problem, Goal(tol), np.float64),
    "cone": cold_cone,
    "interior_point": lambda problem, tol: interior_point(problem),
}


@pytest.mark.parametrize(
    ("method", "measure", "most_steps"),
    [
        ("splitting", "mc", 400),
        ("splitting", "tc", 400),
        ("factored", "mc", 100),
        ("factored", "tc", 100),
        ("cone", "mc", 400),
        ("interior_point", "mc", 20),
        ("interior_point", "tc", 20),
    ],
)
@pytest.mark.parametrize("matrix", [random(12, 10), random(13, 9, observed=0.8, seed=1)], ids=["full", "partial"])
def test_a_method_reaches_clarabels_value_and_proves_what_it_estimated(matrix, method, measure, most_steps):
    problem, best = problem_of(matrix, measure), NOTHING_NEW
    for found in itertools.islice(METHODS[method](problem, 1e-6), most_steps):
        best = best.tightened(found)
        if best.gap <= 1e-6:
            break
    weights = best.lower.witness()
    lower = prove(measure, "lower", problem.signs, weights if measure == "mc" else CellWeights(weights.Q)).value
    upper = prove(measure, "upper", problem.signs, best.upper.witness()).value
    assert lower == pytest.approx(best.lower_value, rel=1e-9)
    assert upper <= best.upper_value * (1 + 1e-9)  # a repair may need less room than it set aside
    assert (lower, upper) == pytest.approx([by_clarabel(problem.signs, measure)] * 2, rel=1.1e-6)


@pytest.mark.parametrize("solver", ["scs", "clarabel"])
@pytest.mark.parametrize("measure", ["mc", "tc"])
@pytest.mark.parametrize("matrix", [random(14, 5), random(6, 11, observed=0.6, seed=1)], ids=["tall", "wide"])
def test_the_dual_program_has_the_value_of_the_definition_and_both_witnesses(matrix, measure, solver):
    problem = problem_of(matrix, measure)
    program = DualProgram(problem, solver)
    solution = program.solve(1e-8, Budget())
    found = program.estimates(solution)
    assert solution.status == "optimal"
    values = (solution.value, found.lower_value, found.upper_value)
    assert values == pytest.approx([by_clarabel(problem.signs, measure)] * 3, rel=1e-6)


@pytest.mark.parametrize("solver", ["scs", "clarabel"])
def test_the_dual_program_weighs_rows_and_columns_by_their_shares(solver):
    signs = random(5, 4, observed=0.8).to_dense().repeat([6, 1, 2, 1, 1], axis=0).repeat([1, 1, 4, 1], axis=1)
    result = signmat.trace_complexity(signmat.SignMatrix(signs, zero="missing"), solver=solver, tol=1e-6)
    assert (result.lower, result.upper) == pytest.approx([by_clarabel(signs, "tc")] * 2, rel=1.1e-6)


@pytest.mark.parametrize(("spec", "measure"), [("planted:48", "mc"), ("random:80x16", "mc"), ("planted:48", "tc")])
def test_scs_gets_settings_with_which_it_needs_few_iterations(spec, measure):
    program = DualProgram(problem_of(signmat.constructions.from_spec(spec), measure), "scs")
    assert program.solve(1e-4, Budget(), max_iterations=250).status == "optimal"


def shrunk(matrix, threshold):
    left, values, right = np.linalg.svd(matrix, full_matrices=False)
    return left * np.maximum(values - threshold, 0) @ right


@pytest.mark.parametrize(("n", "m", "rank"), [(9, 9, 9), (20, 7, 7), (12, 10, 4)])
def test_shrinkage_is_exact_at_its_matrix_and_right_to_second_order_near_it(n, m, rank):
    generator = np.random.default_rng(0)
    matrix = generator.standard_normal((n, rank)) @ generator.standard_normal((rank, m))
    change = 1e-4 * generator.standard_normal((n, m))
    shrinkage = Shrinkage(matrix, 6.0)
    assert 0 < len(shrinkage.values) < m
    np.testing.assert_allclose(shrinkage.result, shrunk(matrix, 6.0), atol=1e-12)
    np.testing.assert_allclose(shrinkage.near(change), shrunk(matrix + change, 6.0), atol=1e-7)


@pytest.mark.parametrize(("n", "kept"), [(210, 30), (260, 105)])
def test_products_that_leave_out_the_dropped_directions_give_the_same_derivative(n, kept):
    matrix, change = np.random.default_rng(0).standard_normal((2, n, 210))
    threshold = float(np.linalg.svd(matrix, compute_uv=False)[kept - 1 : kept + 1].mean())
    shrinkage = Shrinkage(matrix, threshold)
    assert shrinkage._skipped == 210 - kept
    np.testing.assert_allclose(shrinkage.near(1e-4 * change), shrunk(matrix + 1e-4 * change, threshold), atol=1e-7)


@pytest.mark.parametrize("repeats", [1, 3])
def test_symmetric_shrinkage_agrees_with_that_of_the_singular_values(repeats):
    generator = np.random.default_rng(0)
    block, change = (half + half.T for half in (generator.standard_normal((size, size)) for size in (9, 9 * repeats)))
    matrix = np.kron(np.eye(repeats), block)
    shrinkage = SymmetricShrinkage(matrix, 3.0, -3.0)
    left, right = shrinkage.factors()
    assert 0 < len(shrinkage.values) < len(matrix)
    np.testing.assert_allclose([shrinkage.result, left @ right.T], [shrunk(matrix, 3.0)] * 2, atol=1e-12)
    np.testing.assert_allclose(shrinkage.near(1e-4 * change), shrunk(matrix + 1e-4 * change, 3.0), atol=1e-6)


def test_moved_factors_have_the_new_product_and_the_lengths_of_its_own_factors():
    matrix, change = np.random.default_rng(0).standard_normal((2, 12, 9))
    before, after = Shrinkage(matrix, 2.0), Shrinkage(matrix + 1e-5 * change, 2.0)
    left, right = moved_factors(*before.factors(), after.result - before.result)
    np.testing.assert_allclose(left @ right.T, after.result, atol=1e-8)
    for moved, own in zip((left, right), after.factors(), strict=True):
        np.testing.assert_allclose(moved @ moved.T, own @ own.T, atol=1e-8)


def test_alternation_tends_to_the_shrinkage():
    generator = np.random.default_rng(0)
    matrix, alternation = generator.standard_normal((12, 10)), Alternation(generator.standard_normal((10, 7)))
    *_, last = (alternation(matrix, 3.0) for _ in range(200))
    np.testing.assert_allclose(last, shrunk(matrix, 3.0), atol=1e-6)


@pytest.mark.parametrize("measure", ["mc", "tc"])
def test_a_symmetric_matrix_is_solved_as_one_and_has_clarabels_value(measure, monkeypatch):
    monkeypatch.setattr("signmat.solvers.sdp.splitting.Shrinkage", None)
    half = np.tril(random(13, observed=0.9).to_dense())
    matrix = signmat.SignMatrix(half + np.tril(half, -1).T, zero="missing")
    result = solve(measure, matrix, Settings(tol=1e-6), Budget())
    assert (result.lower, result.upper) == pytest.approx([by_clarabel(matrix.to_dense(), measure)] * 2, rel=1.1e-6)


def test_symmetric_signs_with_other_shares_or_limits_are_no_symmetric_problem():
    signs, even, ones = sylvester(4).to_dense(), np.full(4, 0.25), np.ones((4, 4))
    assert Problem(signs, (even, even), limits=(ones, ones)).is_symmetric
    assert not Problem(signs, (even, np.arange(1, 5) / 10)).is_symmetric
    assert not Problem(signs, limits=(ones, ones + np.tri(4))).is_symmetric


def test_the_positive_part_is_right_to_second_order_near_its_matrix():
    matrix, change = (half + half.T for half in np.random.default_rng(0).standard_normal((2, 9, 9)))
    values, vectors = np.linalg.eigh(matrix + 1e-4 * change)
    expected = vectors * np.maximum(values, 0) @ vectors.T
    np.testing.assert_allclose(SymmetricShrinkage(matrix, 0.0, -np.inf).near(1e-4 * change), expected, atol=1e-6)


@pytest.mark.parametrize("measure", ["mc", "tc"])
@pytest.mark.parametrize("shape", [(30, 8), (15, 15)])
def test_repair_mends_wrong_signs_at_the_cost_that_it_promised(measure, shape):
    matrix = random(*shape, observed=0.9)
    problem, noise = problem_of(matrix, measure), np.random.default_rng(0).standard_normal(shape)
    left, right = problem.signs + 0.6 * noise, np.eye(shape[1])
    assert upper_estimate(problem, left, right) is None
    repaired = repaired_upper(problem, left, right)
    assert prove(measure, "upper", problem.signs, repaired.witness()).value == pytest.approx(repaired.value, rel=1e-9)


def test_a_wrong_sign_between_two_short_vectors_costs_the_repair_next_to_nothing():
    signs = np.zeros((17, 17), dtype=np.int8)
    signs[:16, :16], signs[16, 16] = sylvester(16).to_dense(), -1
    left, right = np.zeros((2, 17, 16))
    left[:16], right[:16], left[16, 0], right[16, 0] = signs[:16, :16] / 2, 2 * np.eye(16), 0.5, 0.5
    repaired = repaired_upper(Problem(signs), left, right)
    assert prove("mc", "upper", signs, repaired.witness()).value == pytest.approx(4, rel=1e-9)


def test_anderson_solves_a_slow_linear_iteration_and_retreats_from_a_bad_point():
    rates, point, anderson = np.array([0.5, 0.05, 0.01]), np.ones(3), Anderson(3, CPU, np.float64)

    def after(change):
        image, residual = anderson.blanks()
        image[:], residual[:] = point + change, change
        return anderson.next_point()[0]

    for _ in range(6):
        before, point = point, after(-rates * point)
    assert np.abs(point).max() < 1e-3
    np.testing.assert_allclose(after(np.full(3, np.nan)), before * (1 - rates))


def broken(*_):
    yield NOTHING_NEW
    raise FloatingPointError


def idle(*_):
    return itertools.repeat(NOTHING_NEW)


@pytest.mark.parametrize("failing", [{"splitting": broken}, {"splitting": broken, "interior_point": broken}])
def test_a_later_method_takes_over_from_one_that_fails(monkeypatch, failing):
    for name, method in failing.items():
        monkeypatch.setattr(native, name, method)
    assert signmat.max_complexity(planted(14)).status == "converged"


def test_methods_that_get_nowhere_end_as_stalled(monkeypatch):
    for name in METHODS:
        monkeypatch.setattr(native, name, idle)
    assert signmat.max_complexity(planted(14)).status == "stalled"


@pytest.mark.parametrize(
    ("spec", "most_steps"),
    [
        ("random:96", 45),
        ("planted:96", 80),
        ("random:96,observed=0.2", 160),
        ("random:96,positive=0.04", 350),
        ("random:3000x12", 200),
        ("planted:12000x40", 400),
    ],
)
def test_the_usual_families_need_few_steps(spec, most_steps):
    for measure in (signmat.max_complexity, signmat.trace_complexity):
        assert measure(signmat.constructions.from_spec(spec), max_iterations=most_steps).status == "converged"


def test_twenty_steps_end_with_ends_of_their_own():
    half = np.tril(random(120).to_dense())
    result = signmat.max_complexity(half + np.tril(half, -1).T, tol=1e-6, max_iterations=20)
    assert result.upper < 1.01 * result.lower


def test_a_low_threshold_beside_one_huge_singular_value_is_no_obstacle():
    sets = np.arange(200)
    assert signmat.trace_complexity(sets[:, None] & sets == 0, max_iterations=400).status == "converged"


def test_weights_that_settle_on_a_few_rows_are_no_obstacle():
    sets = np.arange(64)
    for matrix in (sets[:, None] & sets == 0, random(150, observed=0.02), random(8000, 24, observed=0.3)):
        assert signmat.max_complexity(matrix, max_iterations=600).status == "converged"


def pairs_with_one_negative(columns):
    """A row for each pair of columns. One cycle of six cells cannot be satisfied in a line, so mc = 1 / cos 30."""
    pairs = np.array(list(itertools.combinations(range(columns), 2)))
    signs = np.zeros((len(pairs), columns), dtype=np.int8)
    np.put_along_axis(signs, pairs, 1, axis=1)
    signs[0, 0] = -1
    return signmat.SignMatrix(signs, zero="missing")


@pytest.mark.parametrize("tol", [1e-4, 1e-7])
def test_a_mostly_missing_matrix_needs_no_dense_method(monkeypatch, tol):
    for name in ("splitting", "cone", "interior_point"):
        monkeypatch.setattr(native, name, None)
    result = signmat.max_complexity(pairs_with_one_negative(46), tol=tol, max_iterations=50)
    assert result.status == "converged"
    assert result.lower <= 2 / 3**0.5 <= result.upper


def test_factors_weigh_lines_by_shares_that_leave_out_the_empty_ones(monkeypatch):
    monkeypatch.setattr(native, "factoring_pays", lambda problem: True)
    signs = np.pad(random(7, 6, observed=0.6).to_dense().repeat([3, 1, 1, 2, 1, 1, 1], axis=0), ((0, 5), (0, 1)))
    result = signmat.trace_complexity(signmat.SignMatrix(signs, zero="missing"), max_iterations=25)
    assert (result.lower, result.upper) == pytest.approx([by_clarabel(signs, "tc")] * 2, rel=1.1e-4)


def test_factors_that_are_too_narrow_are_widened(monkeypatch):
    monkeypatch.setattr("signmat.solvers.sdp.factored.factored_width", lambda problem: 4)
    problem, best = problem_of(random(16, observed=0.6), "mc"), NOTHING_NEW
    for found in itertools.islice(factored(problem, Goal(1e-4), np.float32), 150):
        if (best := best.tightened(found)).gap <= 1e-4:
            break
    assert best.upper_value == pytest.approx(by_clarabel(problem.signs, "mc"), rel=1.1e-4)
    assert best.gap <= 1e-4


def test_a_dense_method_takes_over_from_factors_that_fail(monkeypatch):
    monkeypatch.setattr(native, "factoring_pays", lambda problem: True)
    monkeypatch.setattr(native, "factored", broken)
    for measure in (signmat.max_complexity, signmat.trace_complexity):
        assert measure(random(30, observed=0.3)).status == "converged"


def test_there_is_no_handover_to_a_method_that_the_time_left_would_not_cover(monkeypatch):
    class RoomForStepsOnly(Budget):
        def stop_reason(self, *, flops=0.0):
            return Status.TIME_LIMIT if flops > 1e9 else None

    started = []
    for name in ("cone", "interior_point"):
        monkeypatch.setattr(native, name, lambda *_, name=name: started.append(name) or iter(()))
    for budget, hands_over in ((RoomForStepsOnly(), False), (Budget(), True)):
        solve("mc", random(40, positive=0.1), Settings(tol=1e-15, max_iterations=600), budget)
        assert bool(started) == hands_over


def steps_to_close(signs, shares, start):
    best = NOTHING_NEW
    for steps, step in enumerate(sdp_search(signs, shares, Settings(), Budget(), start=start)):
        best = best.tightened(step.found)
        if best.gap <= 1e-4:
            return steps, best
    pytest.fail("the gap stayed open")


@pytest.mark.parametrize("measure", ["mc", "tc"])
def test_a_good_start_saves_steps_and_a_useless_one_does_no_harm(measure):
    problem = problem_of(random(90, 110, positive=0.05), measure)
    signs, shares, (n, m) = problem.signs, problem.shares, problem.shape
    cold_steps, cold = steps_to_close(signs, shares, None)
    (U, V), (Q, a, b) = astuple(cold.upper.witness()), astuple(cold.lower.witness())
    X, generator = U @ V.T, np.random.default_rng(0)
    X /= (signs * X).min()
    near = Start(*(part * generator.uniform(0.99, 1.01, part.shape) for part in (X, Q, a * (a > 0.01 / n), b)))
    assert steps_to_close(signs, shares, near)[0] < 0.8 * cold_steps
    one_row, noise = np.eye(n)[0], generator.standard_normal((n, m))
    for useless in (Start(noise, noise**2, one_row, b), Start(-X, 0 * Q, 0 * a, 0 * b), Start(0 * X, Q, a, b)):
        assert steps_to_close(signs, shares, useless)[1].upper_value == pytest.approx(cold.upper_value, rel=1e-4)
