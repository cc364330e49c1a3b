import subprocess
import sys

import numpy as np
import pytest

import signmat
from signmat.constructions import disjointness, planted, random
from signmat.solvers import fusion
from signmat.solvers.fusion import Backlog, Fused
from signmat.solvers.sdp import iterate, native, shrinkage, weights


@pytest.fixture
def backlog(monkeypatch):
    """As in a new process, where nothing is compiled. It never falls due by itself."""
    fresh = Backlog()
    fresh._load = np.inf
    for module in (fusion, native):
        monkeypatch.setattr(module, "BACKLOG", fresh)
    for module in (iterate, shrinkage, weights):
        for formula in vars(module).values():
            if isinstance(formula, Fused):
                monkeypatch.setattr(formula, "_loops", {})
    return fresh


def every_operation(xp, cells, other, lines, number):
    mixed = (0.1 + cells * lines[0] - other / lines[1]) * number
    yield xp.minimum(xp.maximum(mixed, -0.3), other) + 0.7
    yield (1 - mixed) / 3 + 0.2 * (2 / other) - 1e-3


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_loop_gives_the_bits_of_its_formula_at_any_shape(backlog, dtype):
    fused, generator = Fused(every_operation), np.random.default_rng(0)
    for n, m in [(4, 3), (1, 1), (5, 1), (37, 35)]:
        cells, other = generator.standard_normal((2, n, m)).astype(dtype)
        lines, results = generator.standard_normal(n + m).astype(dtype), np.empty((2, n, m), dtype)
        fused(tuple(results), cells, other, lines, 0.3)
        assert np.array_equal(results, list(every_operation(np, cells, other, (lines[:n, None], lines[n:]), 0.3)))
        backlog.compile()
        assert len(fused._loops) == 1


def test_an_answer_is_the_same_to_the_bit_before_and_after_the_loops_take_over(backlog):
    def answers():
        results = [signmat.max_complexity(matrix) for matrix in (planted(50, 44), disjointness(5))]
        results += [signmat.trace_complexity(random(30, 20, observed=0.6))]
        results += [signmat.least_hinge_loss(random(20), max_norm=2), signmat.max_complexity(random(14), tol=1e-7)]
        return [(result.lower, result.upper, result.steps) for result in results]

    on_arrays = answers()
    backlog.compile()
    assert answers() == on_arrays
    assert not backlog._waiting  # so nothing ran on arrays the second time


@pytest.mark.parametrize(("time_limit", "compiles"), [(None, True), (5, False)])
def test_loops_are_compiled_once_they_would_have_paid_unless_time_is_short(backlog, time_limit, compiles):
    backlog._load = 1e-3
    signmat.trace_complexity(random(40), time_limit=time_limit)
    assert bool(iterate.advance._loops) == compiles


def test_a_disk_that_is_too_full_for_the_loops_costs_no_answer(backlog, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Fused, "compile", full)
    backlog._load = 1e-3
    assert signmat.max_complexity(random(40)).status == "converged"
    assert backlog._load == np.inf


def test_a_few_small_matrices_do_not_import_numba():
    solves = "[signmat.max_complexity(signmat.constructions.random(size)) for size in (16, 64, 128)]"
    program = f"import sys, signmat; {solves}; print('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "False\n"
