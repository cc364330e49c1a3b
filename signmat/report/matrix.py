"""A matrix and how it was read, as the opening lines of every answer."""

from signmat.matrix import SignMatrix
from signmat.report.text import printable


def describe_matrix(matrix: SignMatrix, name: str) -> str:
    rows, columns = matrix.shape
    counts = f"{matrix.positive:,} positive, {matrix.negative:,} negative, {matrix.missing:,} missing"
    lines = [f"{printable(name)}: {rows:,} x {columns:,}; {counts}"]
    lines += [f"  - {printable(convention)}" for convention in matrix.conventions]
    return "\n".join(lines)
