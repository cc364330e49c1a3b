"""The sparse method on small matrices, where the dense one knows the answer."""

import math

import numpy as np
import pytest
import scipy.sparse

import signmat
from signmat import SignMatrix, max_complexity, trace_complexity
from signmat.analysis.generalization import matrix_question
from signmat.certificates.witnesses import Factors, Pieces, Stars
from signmat.complexity.plans import sparse as plan
from signmat.errors import TooLargeError
from signmat.solvers.sparse import housing, lower, rounds
from tests.oracles import odd_matrix

MEASURES = {"mc": max_complexity, "tc": trace_complexity}


def example(name, n=30, seed=0):
    generator = np.random.default_rng(seed)
    m = n if name.startswith("square") or "graph" in name else n + 15
    signs = np.where(generator.random((n, m)) < 3 / n, 1, -1)
    if "ratings" in name:
        signs = generator.choice([1, -1, 0], (n, m), p=[0.12, 0.08, 0.8])
    if "graph" in name:
        signs = np.triu(signs) + np.triu(signs, 1).T
        np.fill_diagonal(signs, {"graph with loops": 1, "graph": -1}.get(name, 0))
    else:
        signs[1], signs[2], signs[:, 3] = signs[0], -signs[0] if "ratings" in name else -1, signs[:, 4]
    if name == "wide ratings":
        signs[5] = 0
    return signs.T.copy() if name.startswith("tall") else signs


NAMES = [
    "square",
    "wide",
    "tall",
    "graph",
    "graph with loops",
    "graph without diagonal",
    "wide ratings",
    "graph of ratings",
]


def as_matrix(signs):
    return SignMatrix(np.where(signs == 0, np.nan, signs))


def written_out(result, signs):
    """The upper end as plain arithmetic on the factors gives it."""
    left, right = (side.toarray() for side in result.factors())
    margin = (signs * (left @ right.T))[signs != 0].min()
    size = np.max if result.measure == "mc" else np.mean
    return margin, math.sqrt(size((left**2).sum(axis=1)) * size((right**2).sum(axis=1)))


def assert_holds(result, signs, truth):
    assert result.lower <= truth.upper
    assert truth.lower <= result.upper
    margin, size = written_out(result, signs)
    assert margin >= 1 - 1e-9
    assert size == pytest.approx(result.upper, rel=1e-9)
    assert signmat.check(result.certificate).ok


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("name", NAMES)
def test_the_interval_holds_the_dense_one_starved_or_not(measure, name):
    signs = example(name)
    matrix, solve = as_matrix(signs), MEASURES[measure]
    truth = solve(matrix)
    for steps in (0, 70):
        assert_holds(solve(matrix, solver="sparse", max_iterations=steps), signs, truth)
    result = solve(matrix, solver="sparse", tol=0.02)
    assert (type(result.lower_witness), type(result.upper_witness), result.status) == (Pieces, Stars, "converged")
    assert_holds(result, signs, truth)


@pytest.mark.parametrize("seed", range(12))
def test_odd_tiny_matrices(seed):
    signs = odd_matrix(seed, largest=5)
    for solve in MEASURES.values():
        assert_holds(solve(as_matrix(signs), solver="sparse", tol=0.05), signs, solve(as_matrix(signs)))


@pytest.mark.parametrize("signs", [[[-1, -1]], [[1]], [[-1, 0], [-1, -1]], [[0, 0], [0, 1]]])
def test_matrices_of_one_sign(signs):
    for solve in MEASURES.values():
        matrix = as_matrix(np.array(signs))
        assert_holds(solve(matrix, solver="sparse", tol=0.05), np.array(signs), solve(matrix))


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("name", ["graph", "wide", "wide ratings"])
def test_many_blocks_and_pieces_in_half_precision(name, measure, threads, monkeypatch):
    """The limits are shrunk, so that a small matrix is cut as a large one would be."""
    for module, constant, value in [
        (housing, "_FIRST_CORE", 42),
        (housing, "_SIDE", 12),
        (housing, "_SIDE_RANK", 12),
        (housing, "_LEAST_PART", 20),
        (housing, "_LEAST_RANK", 8),
        (housing, "_MOST_NUMBERS", {"mc": 4000, "tc": 1700}),
        (lower, "_MOST_BYTES", 0),
        (signmat.solvers.sparse.graph, "_MOST_IN_SINGLE_PRECISION", 0),
        (signmat.solvers.sparse.descent, "_LEAST_FOR_LANES", 0),
        (signmat.solvers.sparse.descent, "_LEAST_NODES_FOR_LANES", 0),
        (rounds, "thread_count", lambda: threads),
        (plan, "_DEFAULT_SECONDS", {"mc": 0.15, "tc": 0.15}),
    ]:
        monkeypatch.setattr(module, constant, value)
    signs = example(name, 70)
    result = MEASURES[measure](as_matrix(signs), solver="sparse")
    assert result.upper_witness.U.dtype == result.lower_witness.M.dtype == np.float16
    assert len(result.upper_witness.sizes) > 1 or "ratings" in name
    assert len(result.lower_witness.sizes) > 1 or measure == "mc"
    truth = MEASURES[measure](as_matrix(signs), tol=1e-3)
    assert 0.7 * truth.upper < result.lower < result.upper < 1.15 * truth.lower
    assert_holds(result, signs, truth)


def test_a_run_without_a_limit_repeats_and_more_steps_never_widen_it():
    matrix = as_matrix(example("graph"))
    results = [max_complexity(matrix, solver="sparse", max_iterations=steps) for steps in (70, 600, 600, 1500)]
    assert (results[1].lower, results[1].upper) == (results[2].lower, results[2].upper)
    assert results[0].gap > results[1].gap >= results[3].gap


@pytest.mark.parametrize("measure", MEASURES)
def test_the_weights_written_out_prove_the_lower_end(measure):
    signs = example("graph without diagonal", seed=3)
    result = MEASURES[measure](as_matrix(signs), solver="sparse", tol=0.02)
    (piece,) = result.lower_witness.pieces()
    cells = result.weights().toarray()
    assert not cells[signs == 0].any()
    firsts = [np.flatnonzero(result.lower_witness.row_classes == row + 1)[0] for row in piece.rows]
    scaled = (cells * signs)[np.ix_(firsts, firsts)] / np.sqrt(np.outer(piece.p, piece.q))
    assert cells.sum() / np.linalg.norm(scaled, 2) == pytest.approx(result.lower, rel=1e-5)


@pytest.mark.parametrize("measure", MEASURES)
def test_native_hands_over_to_the_dense_method(measure, monkeypatch):
    matrix = as_matrix(example("graph", 60))
    truth = MEASURES[measure](matrix)
    monkeypatch.setattr(plan, "_CHEAP_STEP_FLOPS", 0)
    starts, search = [], plan.SparsePlan._dense_search
    monkeypatch.setattr(
        plan.SparsePlan, "_dense_search", lambda self, start: starts.append(start) or search(self, start)
    )
    result = MEASURES[measure](matrix)
    assert starts[0] is not None
    assert (result.status, type(result.upper_witness)) == ("converged", Factors)
    assert result.lower == pytest.approx(truth.lower, rel=2e-4)


def huge(block, side):
    rows, columns = np.nonzero(block > 0)
    return SignMatrix(scipy.sparse.coo_array((np.ones(len(rows)), (7 * rows, 11 * columns)), shape=(side, side)))


def test_a_huge_matrix_of_few_distinct_lines_closes_without_being_built(tmp_path, monkeypatch):
    block = example("square", 12)
    matrix = huge(block, 30_000)
    monkeypatch.setattr(SignMatrix, "to_dense", lambda self: self._kind.dense() if self.shape[0] < 99 else 1 / 0)
    analysis = signmat.analyze(matrix, measures="mc,tc", samples=1000)
    assert analysis.mc.status == analysis.tc.status == "converged"
    assert analysis.mc.lower == pytest.approx(max_complexity(np.pad(block, (0, 1), constant_values=-1)).lower, rel=2e-4)
    assert analysis.mc.factors()[0].shape[0] == 30_000
    assert analysis.explanation.cells.weights.sum() == pytest.approx(1)
    assert all(item.index % 7 == 0 or item.index == 1 for item in analysis.explanation.rows.heaviest())
    analysis.certificate.save(tmp_path / "c.npz")
    assert signmat.check(tmp_path / "c.npz").intervals["mc"] == (analysis.mc.lower, analysis.mc.upper)
    signmat.report.save_report(analysis, tmp_path / "r.html")
    assert "The picture is left out" in (page := (tmp_path / "r.html").read_text())
    assert "--null" not in page


def test_the_bounds_of_a_huge_graph_without_its_diagonal_need_no_list_of_its_entries():
    nodes = np.arange(100_000)
    matrix = SignMatrix(scipy.sparse.coo_array((np.ones(len(nodes)), (nodes, np.roll(nodes, 1)))), diagonal="missing")
    sample = matrix_question(matrix, 1000, 0.05).sample
    assert sample.heaviest_line == pytest.approx(1 / len(nodes), rel=1e-12)


def test_weights_on_the_background_alone_explain_nothing():
    signs = np.triu(np.ones((12, 12), dtype=int), 5) - 1
    analysis = signmat.analyze(as_matrix(signs), measures="tc", solver="sparse", tol=0.02)
    assert analysis.tc.lower > math.sqrt(np.mean(signs != 0))
    assert analysis.to_dict()["explanation"] is None


def test_what_would_not_fit_is_refused_from_its_size(monkeypatch):
    matrix = huge(example("square", 12), 30_000)
    monkeypatch.setattr(signmat.memory, "free_memory", lambda: 10**8)
    monkeypatch.setattr(plan.MergedList, "of", None)
    with pytest.raises(TooLargeError, match="analyzing a 30,000 x 30,000 matrix needs"):
        max_complexity(matrix)


def test_the_command_forces_the_sparse_solver_beside_dc(command):
    status, output, _ = command("analyze", "adjacency:cycle,9", "--solver", "sparse", "--tol", "0.02", "--verbose")
    assert status == 0
    assert output.count("(stars)") == 2
    assert "dimensions guaranteed" in output


def test_a_small_matrix_loads_no_compiler(assert_loads):
    assert_loads("import signmat; signmat.analyze(signmat.constructions.identity(40))", "numpy", never=["numba"])
