"""The keys that every JSON document about a matrix starts with."""

from typing import Any

from signmat.matrix import SignMatrix

JSON_FORMAT = 1


def matrix_json(matrix: SignMatrix) -> dict[str, Any]:
    rows, columns = matrix.shape
    return {
        "format": JSON_FORMAT,
        "matrix": {
            "rows": rows,
            "columns": columns,
            "positive": matrix.positive,
            "negative": matrix.negative,
            "missing": matrix.missing,
        },
        "conventions": list(matrix.conventions),
    }
