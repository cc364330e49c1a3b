"""One case of the benchmark: a solver on a matrix, a timed run of it, and the row of figures that results."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from importlib import import_module
from time import perf_counter
from typing import Any, TypeAlias, cast

import numpy as np

from signmat.budget import Budget
from signmat.certificates.checker import prove
from signmat.certificates.witnesses import CellWeights, Weights, Witness
from signmat.complexity.max_complexity import max_complexity
from signmat.complexity.plans.max_and_trace import opening_bracket
from signmat.complexity.settings import DeviceName, Solver
from signmat.complexity.trace_complexity import trace_complexity
from signmat.constructions import adjacency, disjointness, planted, random
from signmat.constructions.graph_matrices import graph_builder
from signmat.errors import SignmatError
from signmat.matrix.cell_list import LISTED_ABOVE
from signmat.matrix.kinds import Dense
from signmat.matrix.sign_matrix import SignMatrix, from_signs
from signmat.memory import peak_memory
from signmat.solvers.driver import Stopping, drive
from signmat.solvers.fusion import BACKLOG
from signmat.solvers.sdp.problem import Problem
from signmat.solvers.sdp.reference import DualProgram
from signmat.solvers.search import Step

Figures: TypeAlias = dict[str, Any]

LEAST_SIZE = 8
PEERS = ("scs", "clarabel")


def _disjointness(n: int) -> SignMatrix:
    """Of the first n subsets, so that n need not be a power of two."""
    return from_signs(disjointness((n - 1).bit_length()).to_dense()[:n, :n])


FAMILIES: Mapping[str, Callable[[int], SignMatrix]] = {
    "random": random,
    "planted": planted,
    "partial": lambda n: random(n, observed=0.2),
    "sparse": lambda n: random(n, positive=4 / n),
    "graph": lambda n: adjacency(graph_builder("barabasi_albert")(n, 3, seed=0)),
    "disjointness": _disjointness,
}


@dataclass(frozen=True, kw_only=True)
class Conditions:
    """`tol` is the gap that the native solver proves, and a peer's own tolerance.

    `max_seconds` and `max_bytes` cap the case's process. `time_limit` is the native solver's own, for each run.
    """

    tol: float = 1e-4
    repeats: int = 3
    threads: int = 1
    device: str = "cpu"
    max_seconds: float = 120
    max_bytes: int = 4 * 10**9
    time_limit: float | None = None


@dataclass(frozen=True)
class Case:
    name: str
    matrix: SignMatrix
    measure: str = "mc"
    solver: str = "native"


@dataclass(frozen=True, kw_only=True)
class Timing:
    """`outcome` is "ok", or why there are no figures.

    `lower`, `upper` and `gap` are proved, for a peer too. `value` is the number that a peer itself reports, and `error`
    its relative distance from the middle of an interval of width `error_resolution` that holds the true value.
    `peak_bytes` is what the process took beyond its libraries.
    """

    name: str
    rows: int
    columns: int
    measure: str
    solver: str
    outcome: str
    status: str | None = None
    seconds: float | None = None
    repeats: int = 0
    svd_seconds: float | None = None
    peak_bytes: int | None = None
    steps: int | None = None
    lower: float | None = None
    upper: float | None = None
    gap: float | None = None
    value: float | None = None
    error: float | None = None
    error_resolution: float | None = None


def row_for(case: Case, **figures: Any) -> Timing:
    rows, columns = case.matrix.shape
    return Timing(name=case.name, rows=rows, columns=columns, measure=case.measure, solver=case.solver, **figures)


def warm_up(measure: str, solver: str, conditions: Conditions) -> int:
    """Solves tiny matrices, since imports and compilation are no part of any solver's time. Returns the peak memory."""
    import_module("scipy.linalg")
    for matrix in (random(9),) if solver in PEERS else (random(16), _disjointness(24)):
        _solve(Case("tiny", matrix, measure, solver), replace(conditions, time_limit=None))
    BACKLOG.compile()
    return peak_memory()


def time_run(case: Case, conditions: Conditions, *, with_figures: bool) -> tuple[float, Figures]:
    """The seconds of one run and, if asked, the peak memory and what the solver found."""
    started = perf_counter()
    figures = _solve(case, conditions)
    return perf_counter() - started, {"peak_bytes": peak_memory(), **figures()} if with_figures else {}


def time_svds(matrix: SignMatrix) -> list[float]:
    """None are timed for a matrix that is only solved from its listed cells."""
    if matrix._kind.size > LISTED_ABOVE and matrix._kind.background is not None:
        return []
    entries, durations = matrix.to_dense().astype(np.float64), []
    for _ in range(3 if entries.size < 1e6 else 1):
        started = perf_counter()
        np.linalg.svd(entries, full_matrices=False)
        durations.append(perf_counter() - started)
    return durations


def _solve(case: Case, conditions: Conditions) -> Callable[[], Figures]:
    """Does the work that is timed, and returns a function that does the rest."""
    return _solve_natively(case, conditions) if case.solver not in PEERS else _solve_by_peer(case, conditions)


def _solve_natively(case: Case, conditions: Conditions) -> Callable[[], Figures]:
    measure = max_complexity if case.measure == "mc" else trace_complexity
    device, solver = cast(DeviceName, conditions.device), cast(Solver, case.solver)
    result = measure(case.matrix, tol=conditions.tol, time_limit=conditions.time_limit, solver=solver, device=device)
    figures = {"status": str(result.status), "steps": result.steps, "lower": result.lower, "upper": result.upper}
    return lambda: figures


def _solve_by_peer(case: Case, conditions: Conditions) -> Callable[[], Figures]:
    """One solve of the whole matrix, with `tol` as the peer's own tolerance. Its proof is left out of its time."""
    signs, (n, m), measure = case.matrix.to_dense(), case.matrix.shape, case.measure
    problem = Problem(signs, None if measure == "mc" else (np.full(n, 1 / n), np.full(m, 1 / m)))
    program = DualProgram(problem, case.solver)
    solution = program.solve(conditions.tol, Budget())
    if solution is None:
        raise SignmatError(f"{case.solver} found no solution")

    def as_stored(witness: Witness) -> Witness:
        return CellWeights(witness.Q) if measure == "tc" and isinstance(witness, Weights) else witness

    def figures() -> Figures:
        bracket = drive(
            (Step(program.estimates(solution), 0.0) for _ in range(1)),
            opening_bracket(measure, kind := Dense(signs)),
            lambda end, witness: prove(measure, end, kind, as_stored(witness)),
            Stopping(0.0, Budget()),
            lambda *_: None,
        ).bracket
        ends = {"lower": bracket.lower.value, "upper": bracket.upper.value}
        return {"status": solution.status, "steps": solution.iterations, "value": solution.value, **ends}

    return figures
