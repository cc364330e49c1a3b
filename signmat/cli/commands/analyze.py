"""`signmat analyze`."""

import argparse

from signmat.analysis.analysis import Analysis, AnalyzeOptions, analysis_ahead, analyze_within, chosen_measures
from signmat.budget import budgeted
from signmat.cli import options
from signmat.cli.inputs import add_input_arguments, load_input, without_folder
from signmat.cli.output import print_answer, status_after
from signmat.cli.progress_bar import progress_bar
from signmat.cli.saving import Output, certificate_output, require_outputs, saved_afterwards, time_for_work
from signmat.complexity.settings import Settings
from signmat.errors import InputError
from signmat.report.analysis import describe_analysis
from signmat.solvers.device import device_named


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add = parser.add_argument
    add("--measures", default="mc,tc,dc", metavar="LIST", help="which of mc,tc,dc to compute (default: all)")
    options.add_tol(parser)
    options.add_time_limit(parser)
    options.add_seed(parser, "dc's search and the shuffles")
    options.add_solver(parser)
    add("--null", type=int, default=0, metavar="N", help="compare with N shuffles of the signs")
    options.less_common(parser)(
        "--null-keeps",
        choices=("both", "columns"),
        help="whose counts the shuffles keep: both the rows' and the columns' (default), or only the columns'",
    )
    options.less_common(parser)(
        "--samples", type=options.count, metavar="S", help="bound the error of predicting from S drawn entries"
    )
    options.add_delta(parser)
    options.add_certificate(parser)
    options.add_report(parser, "the answer and its plots")


def run(arguments: argparse.Namespace) -> int:
    with progress_bar(arguments.tol, options.time_left(arguments)) as progress:
        measures = chosen_measures(arguments.measures)
        settings = Settings(
            tol=arguments.tol,
            solver=arguments.solver,
            seed=arguments.seed,
            device=device_named(arguments.device),
            progress=progress,
        )
        extras = AnalyzeOptions(
            null=arguments.null,
            null_keeps=arguments.null_keeps or "both",
            samples=arguments.samples,
            delta=arguments.delta,
        )
        if arguments.null_keeps and not extras.null:
            raise InputError("--null-keeps belongs to the shuffles; add --null 20 to get them")
        if extras.delta != options.DEFAULT_DELTA and extras.samples is None and arguments.report is None:
            raise InputError("--delta belongs to the bounds on the error; add --samples S to get them")
        require_outputs(arguments, arguments.input)
        with analysis_ahead(measures):
            matrix = load_input(arguments)
        with budgeted(time_for_work(arguments, matrix)) as budget:
            analysis = analyze_within(matrix, measures, settings, budget, extras)

    report = Output(arguments.report, "the report", lambda path: _write_report(analysis, path, arguments))
    with saved_afterwards(arguments, certificate_output(arguments.certificate, analysis.certificate), report):
        print_answer(
            arguments, analysis.to_dict, lambda: describe_analysis(analysis, arguments.input, verbose=arguments.verbose)
        )
    return status_after(budget)


def _write_report(analysis: Analysis, path: str, arguments: argparse.Namespace) -> None:
    from signmat.report.pages.analysis import save_report

    name = None if arguments.input == "-" else without_folder(arguments.input)
    save_report(analysis, path, name=name, time_limit=options.time_left(arguments))
