"""The native solver beside its peers, case by case, and how each one's time grows."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import linear_regression
from typing import NamedTuple

import numpy as np

from signmat.experiments.case import Case, Conditions, Row
from signmat.experiments.isolation import row_for, run_isolated
from signmat.matrix import SignMatrix
from signmat.memory import format_bytes
from signmat.solvers.problem import Problem
from signmat.solvers.reference import reference_memory

# A peer's error is measured against a native run to this gap.
_TRUTH_TOL = 1e-6


class Growth(NamedTuple):
    """Time grows like size^exponent, where the size is sqrt(rows x columns)."""

    name: str
    measure: str
    solver: str
    exponent: float


def bench(
    matrices: Iterable[tuple[str, SignMatrix]], measures: Sequence[str], solvers: Sequence[str], conditions: Conditions
) -> Iterator[Row]:
    """Matrices of one name are a family, in growing size: a solver that failed on one is spared the larger ones."""
    failed_at: dict[tuple[str, str, str], int] = {}
    for name, matrix in matrices:
        cells = math.prod(matrix.shape)
        for measure in measures:
            truth: Row | None = None
            for solver in solvers:
                case = Case(name, matrix, measure, solver)
                if cells > failed_at.get((name, measure, solver), math.inf):
                    yield row_for(case, outcome="skipped: a smaller size failed")
                    continue
                row = _run_unless_hopeless(case, conditions)
                if row.outcome != "ok":
                    failed_at[name, measure, solver] = cells
                elif solver != "native":
                    truth = truth or _truth(case, conditions)
                    row = _with_error(row, truth)
                yield row


def _run_unless_hopeless(case: Case, conditions: Conditions) -> Row:
    if case.solver != "native":
        needed = reference_memory(Problem(case.matrix.to_dense()), case.solver)
        if needed > 2 * conditions.max_bytes:  # such a process could outrun the cap between two looks at it
            return row_for(case, outcome=f"not started: it would need about {format_bytes(needed)}")
    return run_isolated(case, conditions)


def _truth(case: Case, conditions: Conditions) -> Row:
    finer = replace(conditions, tol=min(conditions.tol, _TRUTH_TOL), repeats=1, time_limit=conditions.max_seconds / 2)
    return run_isolated(replace(case, solver="native"), finer)


def _with_error(row: Row, truth: Row) -> Row:
    if row.value is None or truth.lower is None or truth.upper is None:
        return row
    return replace(row, error=abs(2 * row.value / (truth.lower + truth.upper) - 1), error_resolution=truth.gap)


def timings(rows: Iterable[Row]) -> dict[tuple[str, str, str], list[tuple[float, float]]]:
    """Size and seconds of the finished cases, by name, measure and solver."""
    series = defaultdict(list)
    for row in rows:
        if row.seconds:
            series[row.name, row.measure, row.solver].append((math.sqrt(row.rows * row.columns), row.seconds))
    return dict(series)


def fitted_growth(rows: Iterable[Row]) -> list[Growth]:
    """The least-squares slope on logarithmic axes, wherever two sizes finished."""
    return [
        Growth(*key, linear_regression(*np.log(points).T.tolist()).slope)
        for key, points in timings(rows).items()
        if len({size for size, _ in points}) > 1
    ]
