import itertools
import signal
import sys
import threading

import numpy as np
import pytest

import signmat
from signmat import InputError, TooLargeError, max_complexity, trace_complexity
from signmat.budget import Budget, Status
from signmat.certificates.checker import prove
from signmat.certificates.witnesses import Factors, Weights
from signmat.complexity.pipeline import solve
from signmat.complexity.plans.max_and_trace import opening_bracket
from signmat.complexity.settings import Settings
from signmat.constructions import planted, random
from signmat.solvers import driver
from signmat.solvers.driver import Stopping, drive
from signmat.solvers.search import NOTHING_NEW, Estimate, Estimates, Step
from tests.oracles import holds

MATRIX = planted(40)
SIGNS = MATRIX.to_dense()
OPENING = opening_bracket("mc", MATRIX._kind)
SOLVED = max_complexity(MATRIX, tol=1e-6)
GOOD_UPPER = Step(Estimates(upper=Estimate(SOLVED.upper, lambda: SOLVED.upper_witness)), 0)


def driven(search):
    return drive(
        search, OPENING, lambda end, witness: prove("mc", end, MATRIX._kind, witness), Stopping(1e-4, Budget()), print
    )


def test_a_solver_that_lies_widens_the_interval_and_no_more():
    wrong = Estimates(
        Estimate(5.0, lambda: Weights(-np.ones((40, 40)), np.ones(40), np.ones(40))),
        Estimate(5.0, lambda: Factors(np.ones((40, 1)), np.ones((40, 1)))),
    )
    outcome = driven(iter([Step(wrong, 0), GOOD_UPPER]))
    assert outcome.status == "stalled"
    assert (outcome.bracket.lower.value, outcome.bracket.upper.value) == (1, SOLVED.upper)


@pytest.mark.parametrize(
    ("failure", "status"),
    [(np.linalg.LinAlgError, "stalled"), (FloatingPointError, "stalled"), (KeyboardInterrupt, "interrupted")],
)
def test_a_failure_falls_back_to_the_best_so_far(failure, status):
    def search():
        yield GOOD_UPPER
        yield Step(Estimates(Estimate(np.nan, None), Estimate(np.nan, None)), 0)
        raise failure

    outcome = driven(search())
    assert (outcome.status, outcome.bracket.upper.value) == (status, SOLVED.upper)


def test_an_endless_search_ends_by_itself():
    outcome = driven(itertools.repeat(Step(NOTHING_NEW, driver._DEFAULT_FLOPS / 100)))
    assert (outcome.status, outcome.steps) == ("effort_limit", 100)


@pytest.mark.parametrize("solver", ["native", "scs", "clarabel"])
def test_limits_give_a_wide_interval_and_say_why(solver):
    matrix = random(10, seed=2)
    value = max_complexity(matrix, tol=1e-7).upper
    for limit, status in (({"time_limit": 0}, "time_limit"), ({"max_iterations": 2}, "effort_limit")):
        result = max_complexity(matrix, solver=solver, **limit)
        assert result.status == status
        assert result.gap > 1e-4
        assert holds(result, value)


def test_an_unreachable_tolerance_ends_as_stalled_with_a_narrow_interval():
    result = max_complexity(random(8, seed=2), tol=1e-17)
    assert result.status == "stalled"
    assert result.gap < 1e-8


def test_ctrl_c_returns_the_best_so_far_and_stops_the_later_measures():
    def press(progress):
        if progress.upper < 1.1 * progress.lower:
            signal.raise_signal(signal.SIGINT)

    analysis = signmat.analyze(MATRIX, tol=1e-9, progress=press)
    assert [result.status for result in analysis.results] == ["interrupted"] * 3
    assert analysis.tc.gap < 0.1
    assert signmat.check(analysis.certificate).ok
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_a_second_ctrl_c_raises():
    def press_twice(_):
        signal.raise_signal(signal.SIGINT)
        signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        max_complexity(MATRIX, progress=press_twice)


def test_a_thread_may_solve_too():
    results = []
    thread = threading.Thread(target=lambda: results.append(trace_complexity(MATRIX)))
    thread.start()
    thread.join()
    assert results[0].status == "converged"


def test_progress_never_widens():
    seen = []
    max_complexity(MATRIX, progress=seen.append)
    gaps = [progress.upper / progress.lower for progress in seen]
    assert gaps == sorted(gaps, reverse=True)
    assert gaps[-1] < 1.01 < gaps[0]


def test_a_size_that_would_exhaust_memory_is_refused_before_any_step():
    seen = []
    with pytest.raises(TooLargeError, match=r"with clarabel needs about .*TB.*use the native solver"):
        signmat.analyze(random(600), solver="clarabel", progress=seen.append)
    assert not seen


@pytest.mark.parametrize(
    "option",
    [
        {"tol": 0},
        {"tol": np.nan},
        {"tol": "1e-4"},
        {"time_limit": -1},
        {"time_limit": np.nan},
        {"solver": "mosek"},
        {"max_iterations": 1.5},
    ],
)
def test_a_bad_option_is_named(option):
    with pytest.raises(InputError, match=next(iter(option)).replace("time_", "time ")):
        max_complexity(MATRIX, **option)


def test_clarabel_is_asked_between_its_iterations_whether_to_stop():
    class Impatient(Budget):
        asked = itertools.count()

        def stop_reason(self, **_):
            return Status.INTERRUPTED if next(self.asked) > 5 else None

    result = solve("mc", random(10, seed=2), Settings(solver="clarabel", tol=1e-6), Impatient())
    assert result.status == "interrupted"
    assert 1e-6 < result.gap < 1


def test_the_interruption_that_scs_swallows_is_passed_on(monkeypatch, capsys):
    import scs

    def interrupted(*arguments, solve=scs.solve, **options):
        sys.stdout.write("Failure:interrupted")
        solution = solve(*arguments, **options)
        solution["info"]["status_val"] = scs.SIGINT
        return solution

    monkeypatch.setattr(scs, "solve", interrupted)
    assert max_complexity(random(10), solver="scs").status == "interrupted"
    assert capsys.readouterr().out == ""


def test_an_error_in_the_callers_progress_function_is_not_blamed_on_the_solver():
    with pytest.raises(ZeroDivisionError):
        max_complexity(MATRIX, progress=lambda progress: 1 / 0)


@pytest.mark.parametrize("measure", [max_complexity, trace_complexity])
@pytest.mark.parametrize("matrix", [random(16), planted(60), random(20, observed=0.25)], ids=repr)
def test_watching_shows_the_ends_close_in_and_changes_no_answer(measure, matrix):
    seen = []
    watched, unwatched = measure(matrix, progress=seen.append), measure(matrix)
    assert len({(progress.lower, progress.upper) for progress in seen}) >= 3
    assert (watched.lower, watched.upper, watched.steps) == (unwatched.lower, unwatched.upper, unwatched.steps)
