"""The parts that several of dc's witnesses have, checked before they are used."""

import numpy as np

from signmat.certificates.rounding import require_indices, require_real
from signmat.certificates.witnesses import Array, Obstruction
from signmat.errors import CertificateError
from signmat.matrix.storage import Signs


def submatrix(signs: Signs, witness: Obstruction) -> Signs:
    """No index may repeat, so a file cannot ask for more than the matrix holds."""
    row_key, column_key = witness.keys("dc")[:2]
    require_distinct(row_key, witness.rows, signs.shape[0])
    require_distinct(column_key, witness.columns, signs.shape[1])
    return signs[np.ix_(witness.rows, witness.columns)]


def require_distinct(name: str, indices: Array, limit: int) -> None:
    require_indices(name, indices, limit)
    if len(np.unique(indices)) < len(indices):
        raise CertificateError(f"{name} lists an index twice")


def whole_scalar(name: str, array: Array, least: int, most: int) -> int:
    require_real(name, array, ())
    if array.dtype.kind == "f" or not least <= int(array) <= most:
        raise CertificateError(f"{name} is {array}, where a whole number from {least} to {most} is needed")
    return int(array)
