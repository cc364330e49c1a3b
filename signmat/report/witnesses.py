"""How each end was proved, in a few words."""

from collections.abc import Hashable

import numpy as np

from signmat.certificates.witnesses import Array, CellWeights, Factors, Forster, OddCycle, Weights, Witness
from signmat.matrix import SignMatrix
from signmat.report.text import counted, printable

_MOST_NAMES = 6


def describe_witness(witness: Witness, matrix: SignMatrix) -> str:
    match witness:
        case Factors():
            return f"vectors in {counted(witness.U.shape[1], 'dimension')} that get every sign right"
        case Weights() | CellWeights():
            cells = counted(int(np.count_nonzero(witness.Q)), "cell")
            return f"weights on {cells}, under which no shorter vectors can fit (a dual solution)"
        case OddCycle():
            rows, columns = _names(witness.rows, matrix.row_labels), _names(witness.columns, matrix.column_labels)
            return f"rows {rows} and columns {columns} hold signs that one dimension cannot give"
        case Forster():
            return f"Forster's spectral bound, on {len(witness.rows):,} rows and {len(witness.columns):,} columns"
    return "any sign needs one dimension"


def _names(indices: Array, labels: tuple[Hashable, ...] | None) -> str:
    """Labels where they tell the rows apart, and otherwise numbers from 1."""
    shown = indices[:_MOST_NAMES].tolist()
    if labels is not None and len(set(map(str, labels))) == len(labels):
        names = [f"'{printable(labels[index])}'" for index in shown]
    else:
        names = [str(index + 1) for index in shown]
    more = f" and {len(indices) - len(shown):,} more" if len(indices) > len(shown) else ""
    return ", ".join(names) + more
