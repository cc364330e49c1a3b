"""The INPUT of a command, and the options that say how to read it."""

import argparse
import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from signmat.matrix import SignMatrix


def add_input_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="INPUT", help="a file, or a spec such as hadamard:12")


def load_input(arguments: argparse.Namespace) -> "SignMatrix":
    from signmat.constructions.specs import from_spec, looks_like_spec
    from signmat.formats import read

    if not os.path.exists(arguments.input) and looks_like_spec(arguments.input):
        return from_spec(arguments.input)
    return read(arguments.input)
