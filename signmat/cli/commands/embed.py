"""`signmat embed`."""

import argparse
from typing import get_args

from signmat.arguments import whole_number
from signmat.budget import Budget, budgeted
from signmat.cli import products
from signmat.cli.inputs import add_input_arguments, load_input
from signmat.cli.options import add_seed, add_time_limit, less_common, time_left
from signmat.cli.output import print_answer, print_note, status_after
from signmat.cli.progress_bar import progress_bar
from signmat.cli.saving import Output, require_outputs, saved_afterwards, time_for_work
from signmat.complexity.embedding import CURVE_TOL, EmbedOptions, embed_within
from signmat.complexity.settings import Settings
from signmat.constructions.building import work_ahead
from signmat.errors import SignmatError
from signmat.formats.vectors import Vectors, write_vectors
from signmat.report.embedding import describe_embedding
from signmat.solvers.factors.precision import Precision


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add = parser.add_argument
    add("-o", "--output", metavar="FILE", help="where to save the labelled vectors: a .csv or an .npz file")
    add("--dimension", type=int, metavar="D", help="of the vectors (default: the least found to get every sign right)")
    add("--precision", choices=get_args(Precision), help="the number type, in which every sign must still be right")
    add("--curve", action="store_true", help="also show the margin at growing dimensions, until it nears 1/mc")
    less_common(parser)("--integers", action="store_true", help="small whole numbers in place of unit vectors")
    add_time_limit(parser, "vectors")
    add_seed(parser, "the search")


def run(arguments: argparse.Namespace) -> int:
    output = arguments.output
    if arguments.dimension is not None:
        whole_number("--dimension", arguments.dimension, least=1)
    options = EmbedOptions(arguments.dimension, arguments.integers, arguments.curve, arguments.precision)
    time_left(arguments)
    require_outputs(arguments, arguments.input, output=products.VECTORS)

    with progress_bar(CURVE_TOL, time_left(arguments)) as progress:
        settings = Settings(seed=arguments.seed, progress=progress)
        with work_ahead("embedding", 40):
            matrix = load_input(arguments)
        with budgeted(time_for_work(arguments, matrix)) as budget:
            embedding = embed_within(matrix, options, settings, budget)

    def save(path: str) -> None:
        seconds = products.seconds_for_coordinates(path, embedding.U.size + embedding.V.size)
        # No work is lost with trivial vectors.
        if embedding.trivial and Budget.lasting(time_left(arguments)).would_far_overrun(seconds):
            raise SignmatError(
                f"the trivial vectors would take about {seconds:.0f} s more, far past the time limit; "
                "give more time, or a --dimension"
            )
        vectors = Vectors(embedding.U, embedding.V, embedding.row_labels, embedding.column_labels)
        write_vectors(path, vectors, wrong=embedding.wrong)

    with saved_afterwards(arguments, Output(output, "the vectors", save)):
        print_answer(
            arguments,
            embedding.to_dict,
            lambda: describe_embedding(embedding, arguments.input, verbose=arguments.verbose),
        )
    if output is None:
        print_note("To save the vectors, add -o FILE.npz or -o FILE.csv")
    return status_after(budget)
