"""`signmat analyze`."""

import argparse
from time import monotonic

from signmat.arguments import real_number
from signmat.cli.inputs import add_input_arguments, load_input
from signmat.cli.output import ExitStatus, print_json, print_note
from signmat.errors import InputError
from signmat.files import is_same_file, require_writable

SUMMARY = "prove intervals for a matrix's max complexity (mc), trace complexity (tc) and sign rank (dc)"
EXAMPLE = "signmat analyze votes.csv --certificate votes.npz"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add = parser.add_argument
    add("--measures", default="mc,tc,dc", metavar="LIST", help="which of mc,tc,dc to compute (default: all)")
    add("--tol", type=float, default=1e-4, metavar="T", help="relative gap at which mc and tc stop (default: 1e-4)")
    add("--time-limit", type=float, metavar="SECONDS", help="for the whole command; gives the best intervals so far")
    add("--seed", type=int, default=0, metavar="N", help="for the random parts of dc's search (default: 0)")
    add("--solver", choices=("native", "scs", "clarabel"), default="native", help="for mc and tc (default: native)")
    add("--device", choices=("cpu", "cuda"), default="cpu", help="where the native solver runs (default: cpu)")
    add("--certificate", metavar="FILE.npz", help="save the witnesses, for 'signmat check'")


def run(arguments: argparse.Namespace) -> int:
    from signmat.analysis.analysis import analyze_within, chosen_measures
    from signmat.cli.progress_bar import progress_bar
    from signmat.complexity.settings import Settings
    from signmat.report.analysis import describe_analysis
    from signmat.solvers.budget import budgeted
    from signmat.solvers.device import device_named

    with progress_bar(arguments.tol) as progress:
        measures = chosen_measures(arguments.measures)
        settings = Settings(
            tol=arguments.tol,
            solver=arguments.solver,
            seed=arguments.seed,
            device=device_named(arguments.device),
            progress=progress,
        )
        time_limit = arguments.time_limit
        if time_limit is not None:
            real_number("--time-limit", time_limit, least=0)
        if arguments.certificate is not None:
            _require_certificate_path(arguments.certificate, arguments.input)
        matrix = load_input(arguments)
        if time_limit is not None:
            time_limit = max(time_limit - (monotonic() - arguments.started), 0)
        with budgeted(time_limit) as budget:
            analysis = analyze_within(matrix, measures, settings, budget)

    try:  # the answer comes first, and neither it nor the file is lost if the other cannot be written
        if arguments.json:
            print_json(analysis.to_dict())
        else:
            print(describe_analysis(analysis, arguments.input), flush=True)
    finally:
        if arguments.certificate is not None:
            analysis.certificate.save(arguments.certificate)
            print_note(f"Saved the certificate. To prove these intervals again: signmat check {arguments.certificate}")
    return ExitStatus.INTERRUPTED if budget.interruption.is_set() else ExitStatus.ANSWERED


def _require_certificate_path(certificate: str, source: str) -> None:
    require_writable(certificate)
    if is_same_file(certificate, source):
        raise InputError(f"the certificate would overwrite the input {source!r}; give it another name")
