"""Y and Q of a very large matrix, stored as listed cells over a background."""

from collections.abc import Mapping

import numpy as np

from signmat.certificates.rounding import require_indices, require_real
from signmat.certificates.witnesses import Array
from signmat.errors import CertificateError
from signmat.memory import require_memory

LISTED_ABOVE = 20_000_000
_KEYS = ("Y", "mc_Q", "tc_Q")
_PARTS = ("shape", "background", "rows", "columns", "values")


def with_cells_listed(arrays: Mapping[str, Array]) -> dict[str, Array]:
    """Lists each large array in which one value fills three cells in four. The others are smaller as they are."""
    stored = dict(arrays)
    for key in _KEYS:
        if key not in stored or stored[key].size <= LISTED_ABOVE:
            continue
        array = stored[key]
        for background in (0, -1):
            listed = array != background
            if 0 < np.count_nonzero(listed) <= array.size / 4:
                parts = (np.array(array.shape), np.array(background), *np.nonzero(listed), stored.pop(key)[listed])
                stored |= {f"{key}_{part}": value for part, value in zip(_PARTS, parts, strict=True)}
                break
    return stored


def with_cells_filled(stored: Mapping[str, Array]) -> dict[str, Array]:
    arrays = dict(stored)
    for key in _KEYS:
        names = [f"{key}_{part}" for part in _PARTS]
        if not any(name in arrays for name in names):
            continue
        if key in arrays or not all(name in arrays for name in names):
            raise CertificateError(f"the file must hold either {key} or all of {', '.join(names)}")
        arrays[key] = _filled(key, *(arrays.pop(name) for name in names))
    return arrays


def _filled(key: str, shape: Array, background: Array, rows: Array, columns: Array, values: Array) -> Array:
    require_real(f"{key}_shape", shape, (2,))
    require_indices(f"{key}_shape", shape, 2**63)
    n, m = shape.tolist()
    require_real(f"{key}_background", background, ())
    require_indices(f"{key}_rows", rows, n)
    require_real(f"{key}_columns", columns, rows.shape)
    require_indices(f"{key}_columns", columns, m)
    require_real(f"{key}_values", values, rows.shape)
    if background.item() not in (0, -1) or values.dtype.kind not in "if":
        raise CertificateError(f"{key}_background must be 0 or -1, and {key}_values signed numbers")
    require_memory(n * m * (values.itemsize + 4), f"the dense form of {key}, {n:,} x {m:,},", "use a larger machine")
    if len(np.unique(rows.astype(np.int64) * m + columns.astype(np.int64))) < len(rows):
        raise CertificateError(f"{key}_rows and {key}_columns list a cell twice")
    array = np.full((n, m), background.item(), dtype=values.dtype)
    array[rows, columns] = values
    return array
