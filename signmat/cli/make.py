"""`signmat make`: build a named matrix."""

import argparse

from signmat.cli.read import OUTPUT_HELP, require_output, show_and_write

SUMMARY = "build a named matrix and write it to a file"
EXAMPLE = "signmat make hadamard:12 -o h12.csv"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "spec",
        metavar="SPEC",
        help="such as hadamard:12, triangular:64, random:30x20,seed=1, signs:++-/+-? or paley:12@power:2",
    )
    parser.add_argument("-o", "--output", metavar="FILE", help=OUTPUT_HELP)


def run(arguments: argparse.Namespace) -> int:
    from signmat.constructions.specs import from_spec

    require_output(arguments.output)
    return show_and_write(from_spec(arguments.spec), arguments.spec, arguments)
