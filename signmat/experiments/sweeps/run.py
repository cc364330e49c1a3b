"""`sweep`: many matrices, one saved row each, resumed from the rows of an earlier run."""

import json
import math
import os
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from contextlib import closing
from itertools import repeat
from time import monotonic
from typing import Any

from signmat.arguments import real_number, whole_number
from signmat.budget import Status, budgeted
from signmat.certificates.rules.table import MEASURES
from signmat.complexity.settings import DEFAULT_TOL, DeviceName, Solver
from signmat.constructions.specs import is_spec
from signmat.errors import InputError
from signmat.experiments.sweeps.csv_copy import require_replaceable, write_copy
from signmat.experiments.sweeps.dispatch import Dispatch
from signmat.experiments.sweeps.job import Job, Row, SweepOptions, as_saved, has_status
from signmat.experiments.sweeps.rows import RowsFile, key_in, options_in
from signmat.experiments.sweeps.sources import Source, input_names
from signmat.experiments.sweeps.summary import CopyError, SweepSummary, Tally
from signmat.experiments.sweeps.workers import opened_workers
from signmat.files import PathLike, is_same_file, require_writable
from signmat.solvers.device import device_named


def sweep(
    inputs: PathLike | Iterable[PathLike],
    output: PathLike,
    *,
    measures: Iterable[str] | str = MEASURES,
    tol: float = DEFAULT_TOL,
    time_limit: float | None = None,
    time_limit_each: float | None = None,
    seed: int = 0,
    solver: Solver = "native",
    device: DeviceName = "cpu",
    reading: Mapping[str, Any] | None = None,
    executor: Executor | str | None = None,
    workers: int | None = None,
    threads: int = 1,
    redo: bool = False,
    csv: PathLike | None = None,
    force: bool = False,
    progress: Callable[[dict[str, Any], SweepSummary], None] | None = None,
    waiting: Callable[[str], None] | None = None,
) -> SweepSummary:
    """Analyze each input, and append its row to `output` as it finishes. A second run does only what is left.

    A bad input or a lost worker gives a row with an `error`. Ctrl-C ends the run, and the summary says so.

    Parameters
    ----------
    inputs
        Files and specs. A spec may hold ranges and lists: `hamming:n=3..8,k={1,2}`, `random:20,seed=0..9`.
    output
        A .jsonl or .csv file. If it exists, it must be from a sweep with the same options.
    measures
        Any of mc, tc, dc, rank, trace_norm, max_norm, dual_max_norm, infinity_to_one_norm, nu_norm and discrepancy.
    time_limit, time_limit_each
        Seconds for the whole run, which the inputs share, and for each input.
    reading
        Keywords of `signmat.read`, for the files. `diagonal` holds for the specs too.
    executor
        Any `concurrent.futures.Executor`, which is left open, or the address of a Dask scheduler. By default local
        processes. Files are read here and sent, so its workers need only signmat.
    workers
        How many inputs run at once. By default as many as the executor, or the cores, can take; on a GPU, one.
    threads
        BLAS threads for each worker.
    redo
        Drops and recomputes the rows that failed, that a time limit cut short, or whose file has changed.
    csv
        A file for a copy of all the rows as CSV, written when the run ends. It must hold no answer that `output` lacks.
    force
        Replaces such a `csv` all the same, and either file if it is not from a sweep. An input is never replaced.
    progress
        Called with each new row, once it is saved, and the summary so far.
    waiting
        Called with the reason when a Dask cluster has no worker that can start an input.
    """
    deadline = monotonic() + (math.inf if time_limit is None else real_number("the time limit", time_limit, least=0))
    options = SweepOptions.checked(measures, tol, time_limit_each, seed, solver, device, reading)
    threads = whole_number("the number of threads", threads, least=1)
    workers = None if workers is None else whole_number("the number of workers", workers, least=1)
    _require_usable(executor, device, {"progress": progress, "waiting": waiting})
    outputs = _checked_outputs(output, csv)
    try:
        given = input_names(inputs, output, max(deadline - monotonic(), 0))
    except KeyboardInterrupt:  # the inputs are not known yet, and no file has been touched
        return Tally(os.fspath(output), {}).summary(interrupted=True)
    names = _without_outputs(given, outputs)
    _require_file_for_reading_options(names.values(), options)
    left_out = [name for key, name in given.items() if key not in names]
    forced = [path for path in outputs if force and not any(is_same_file(path, name) for name in left_out)]

    def job_for(key: str, seconds: float) -> Job:
        each = math.inf if options.time_limit_each is None else options.time_limit_each
        return Job(Source.named(names[key], key), options, min(seconds, each), deadline - monotonic(), threads)

    with RowsFile(output, options.measures) as rows, opened_workers(executor, workers, threads, device) as pool:
        if output in forced and rows.is_foreign():
            rows.rewrite(())
        if csv is not None and csv not in forced:
            require_replaceable(csv, rows, zip(names, repeat(as_saved(options.to_dict()))))
        tally = Tally(rows.path, names)
        left = _resume(rows, names, options, tally, redo=redo)
        with (
            budgeted(max(deadline - monotonic(), 0)) as budget,
            closing(Dispatch(left, job_for, pool, budget, waiting).rows()) as finished,
        ):
            for row in finished:
                rows.append(row)
                tally.count(row, is_new=True)
                if progress is not None:
                    progress(row, tally.summary(fell_back=pool.has_fallen_back))
        summary = tally.summary(interrupted=budget.interruption.is_set(), fell_back=pool.has_fallen_back)
        if csv is not None:
            _save_copy(csv, rows, options, summary, is_forced=csv in forced)
    return summary


def _save_copy(path: PathLike, rows: RowsFile, options: SweepOptions, summary: SweepSummary, is_forced: bool) -> None:
    try:
        if not is_forced:
            require_replaceable(path, rows)  # again, since the run may have stopped short
        write_copy(path, rows, options.measures)
    except InputError as error:
        failure = CopyError(str(error))
        failure.summary = summary
        raise failure from error


def _require_usable(executor: object, device: DeviceName, callbacks: Mapping[str, object]) -> None:
    if executor is None:
        device_named(device)  # on other machines, only the workers can tell
    elif not isinstance(executor, Executor | str):
        raise InputError(
            f"executor is {executor!r:.60}; give a concurrent.futures.Executor, such as Dask's client.get_executor()"
        )
    for name, callback in callbacks.items():
        if callback is not None and not callable(callback):
            raise InputError(f"{name} is {callback!r:.40}; give a function")


def _checked_outputs(output: PathLike, csv: PathLike | None) -> list[PathLike]:
    outputs = [output] if csv is None else [output, csv]
    for path in outputs:
        if not isinstance(path, str | os.PathLike) or "\0" in os.fsdecode(path):
            raise InputError(f"{path!r:.40} is not a path; name a file for the rows")
    if csv is not None:
        if os.path.realpath(csv) == os.path.realpath(output) or is_same_file(csv, output):
            raise InputError(f"the rows and their CSV copy are both {os.fspath(csv)!r}; give each a file of its own")
        require_writable(csv)
    return outputs


def _without_outputs(names: dict[str, str], outputs: list[PathLike]) -> dict[str, str]:
    """On a second run, a pattern such as *.csv takes in the first run's output. Any other file there is refused."""
    places = {os.path.realpath(path) for path in outputs}
    kept = {key: name for key, name in names.items() if is_spec(name) or os.path.realpath(name) not in places}
    if not kept:
        raise InputError("the output would overwrite the input; give it another name")
    return kept


def _require_file_for_reading_options(names: Iterable[str], options: SweepOptions) -> None:
    for_files = [name for name in options.to_dict()["reading"] if name != "diagonal"]
    if for_files and all(map(is_spec, names)):
        raise InputError(f"--{for_files[0]} says how to read a file, and every input is a spec; leave that option out")


def _resume(rows: RowsFile, names: Mapping[str, str], options: SweepOptions, tally: Tally, *, redo: bool) -> list[str]:
    """The keys that are left. Kept rows are counted, and those to be done again are taken out of the file."""
    asked, left, stale = as_saved(options.to_dict()), dict(names), set()
    for row in rows.rows():
        if "error" not in row and options_in(row) != asked:
            raise InputError(
                f"{rows.path!r} holds rows with other options ({_difference(options_in(row), asked)}); "
                "give the same options to go on, or name another file"
            )
        key = key_in(row, rows.path)
        if key not in left or key in stale:
            continue
        if _is_kept(row, Source.named(left[key], key), asked, rows.path, redo):
            tally.count(row, is_new=False)
            del left[key]
        else:
            stale.add(key)
    rows.keep_only((lambda row: key_in(row, rows.path) not in stale) if stale else None)
    return list(left)


def _is_kept(row: Row, source: Source, asked: Mapping[str, Any], path: str, redo: bool) -> bool:
    # A file that has gone since cannot be done again, and its row is all that is left of it.
    has_changed = source.problem is None and source.sha256 != row["sha256"]
    if "error" in row:  # a mended file or other options may be the answer to the error
        return not (redo or has_changed or options_in(row) != asked)
    if has_changed and not redo:
        raise InputError(
            f"{source.name!r} has changed since its row in {path!r} was computed; "
            "pass --redo to replace that row, or name another file"
        )
    return not (has_changed or (redo and source.problem is None and has_status(row, Status.TIME_LIMIT)))


def _difference(stored: Mapping[str, Any], asked: Mapping[str, Any]) -> str:
    name = next(name for name in {**asked, **stored} if stored.get(name, ...) != asked.get(name, ...))
    return f"{name} was {json.dumps(stored.get(name)):.100} and is now {json.dumps(asked.get(name)):.100}"
