"""`signmat sweep`: many matrices, one saved row each."""

import argparse
import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from signmat.cli.inputs import add_reading_options, reading_options
from signmat.cli.options import add_seed, add_solver, add_time_limit, add_tol, less_common, time_left
from signmat.cli.output import ExitStatus, print_answer, print_note
from signmat.experiments import SweepSummary, sweep
from signmat.experiments.sweeps.sources import input_names
from signmat.experiments.sweeps.summary import CopyError
from signmat.report.sweep import describe_finished, describe_sweep


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "inputs",
        nargs="+",
        metavar="INPUT",
        help="files and specs; a spec may hold ranges, as 3..8 or 4..32..4, and lists, as {4,12,20}",
    )
    add(
        "-o",
        "--output",
        required=True,
        metavar="ROWS.jsonl",
        help="where rows are saved as they finish, as .jsonl or .csv; a second run does only what is left",
    )
    add("--csv", metavar="FILE.csv", help="also write all the rows as CSV, at the end")
    add(
        "--measures",
        default="mc,tc,dc",
        metavar="LIST",
        help="any of mc, tc, dc, rank, trace_norm, max_norm, dual_max_norm, infinity_to_one_norm, nu_norm, discrepancy "
        "(default: mc,tc,dc)",
    )
    add_tol(parser)
    add_time_limit(parser)
    add("--time-limit-each", type=float, metavar="SECONDS", help="for each input")
    add_seed(parser, "the random parts of dc's search; a family has its own, as in random:20,seed=0..9")
    add_solver(parser)
    add("--workers", type=int, metavar="N", help="inputs that run at once (default: all that the cores can take)")
    less_common(parser)("--threads", type=int, default=1, metavar="N", help="BLAS threads for each worker (default: 1)")
    less_common(parser)(
        "--cluster", metavar="ADDRESS", help="run on the Dask cluster of this scheduler; needs the cluster extra"
    )
    add(
        "--redo",
        action="store_true",
        help="drop and compute again the rows that failed, that met a time limit, or whose file has changed",
    )
    add_reading_options(parser)


def run(arguments: argparse.Namespace) -> int:
    names = input_names(arguments.inputs, arguments.output, time_left(arguments))

    def print_summary(summary: SweepSummary) -> None:
        print_answer(arguments, summary.to_dict, lambda: describe_sweep(summary, names, verbose=arguments.verbose))

    try:
        with _without_logs():
            summary = _sweep(arguments, names)
    except CopyError as error:
        print_summary(error.summary)
        raise
    print_summary(summary)
    if summary.interrupted:
        return ExitStatus.INTERRUPTED
    return ExitStatus.BAD_INPUT if summary.failed == summary.inputs else ExitStatus.ANSWERED


@contextmanager
def _without_logs() -> Iterator[None]:
    """Dask logs pages of tracebacks about a failure that the sweep reports in one line."""
    before = logging.root.manager.disable
    logging.disable()
    try:
        yield
    finally:
        logging.disable(before)


def _sweep(arguments: argparse.Namespace, names: Mapping[str, str]) -> SweepSummary:
    return sweep(
        arguments.inputs,
        arguments.output,
        measures=arguments.measures,
        tol=arguments.tol,
        time_limit=time_left(arguments),
        time_limit_each=arguments.time_limit_each,
        seed=arguments.seed,
        solver=arguments.solver,
        device=arguments.device,
        reading=reading_options(arguments),
        executor=arguments.cluster,
        workers=arguments.workers,
        threads=arguments.threads,
        redo=arguments.redo,
        csv=arguments.csv,
        force=arguments.force,
        progress=lambda row, so_far: print_note(describe_finished(row, so_far, names)),
        waiting=lambda reason: print_note(f"Waiting: {reason}"),
    )
