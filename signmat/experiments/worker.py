"""The process of one case. It reads a job from a folder, and appends its figures there after every repeat."""

import json
import math
import statistics
import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

from signmat.certificates.checker import opening_bracket, prove
from signmat.certificates.witnesses import CellWeights, Weights, Witness
from signmat.complexity import max_complexity, trace_complexity
from signmat.constructions import random
from signmat.errors import SignmatError
from signmat.matrix.sign_matrix import SignMatrix, from_signs
from signmat.memory import peak_memory
from signmat.solvers.budget import Budget
from signmat.solvers.driver import Stopping, drive
from signmat.solvers.problem import Problem, Step
from signmat.solvers.reference import MarginProgram

Figures = dict[str, Any]


def _native(matrix: SignMatrix, job: Figures) -> Callable[[], Figures]:
    measure = max_complexity if job["measure"] == "mc" else trace_complexity
    result = measure(matrix, tol=job["tol"], time_limit=job["time_limit"], device=job["device"])
    figures = {"status": str(result.status), "steps": result.steps, "lower": result.lower, "upper": result.upper}
    return lambda: figures


def _peer(matrix: SignMatrix, job: Figures) -> Callable[[], Figures]:
    """As its users run it: the whole matrix, and the default tolerance. Its proof is left out of its time."""
    signs, (n, m), measure = matrix.to_dense(), matrix.shape, job["measure"]
    program = MarginProgram(Problem(signs, None if measure == "mc" else (np.full(n, 1 / n), np.full(m, 1 / m))))
    value = program.solve(job["solver"], Budget())
    if math.isnan(value):
        raise SignmatError(f"{job['solver']} found no solution")

    def as_stored(witness: Witness) -> Witness:
        return CellWeights(witness.Q) if measure == "tc" and isinstance(witness, Weights) else witness

    def figures() -> Figures:
        bracket = drive(
            (Step(program.estimates(), 0.0) for _ in range(1)),
            opening_bracket(measure, signs),
            lambda end, witness: prove(measure, end, signs, as_stored(witness)),
            Stopping(0.0, Budget()),
            lambda *_: None,
        ).bracket
        ends = {"lower": bracket.lower.value, "upper": bracket.upper.value}
        return {"status": program.status, "steps": program.iterations, "value": value, **ends}

    return figures


def _seconds(work: Callable[[], object]) -> float:
    started = perf_counter()
    work()
    return perf_counter() - started


def run(folder: Path, report: Callable[[Figures], None]) -> None:
    began = perf_counter()
    job = json.loads((folder / "job.json").read_text())
    solve = _native if job["solver"] == "native" else _peer
    import_module("scipy.linalg")  # imports are no part of any solver's time
    solve(random(9), job | {"time_limit": None})
    before = peak_memory()
    matrix = from_signs(np.load(folder / "signs.npy"))
    decompose = partial(np.linalg.svd, full_matrices=False)
    durations: list[float] = []
    svd_durations: list[float] = []
    for _ in range(job["repeats"]):
        started = perf_counter()
        figures = solve(matrix, job)
        durations.append(perf_counter() - started)
        if len(durations) == 1:
            report({"peak_bytes": peak_memory() - before, **figures()})
        del figures
        report({"seconds": statistics.median(durations), "repeats": len(durations)})
        if job["solver"] == "native":  # between the repeats, so that both feel the same load on the machine
            entries = matrix.to_dense().astype(np.float64)
            svd_durations += [_seconds(partial(decompose, entries)) for _ in range(3 if entries.size < 1e6 else 1)]
            report({"svd_seconds": statistics.median(svd_durations)})
        if perf_counter() - began + 1.2 * durations[-1] > job["max_seconds"]:
            return


def main(folder: Path) -> None:
    with (folder / "figures.jsonl").open("a") as log:

        def report(figures: Figures) -> None:
            log.write(json.dumps(figures) + "\n")
            log.flush()

        try:
            run(folder, report)
        except SignmatError as error:
            report({"outcome": f"refused: {error}"})


if __name__ == "__main__":
    main(Path(sys.argv[1]))
