"""Checks of arrays that come from a file or a solver, before any use: their presence, shape, type and range."""

import sys
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from signmat.errors import CertificateError

Array: TypeAlias = NDArray[Any]


def take(arrays: dict[str, Array], key: str) -> Array:
    """Removes the array, so that whatever nobody took is left over and can be refused."""
    if key not in arrays:
        raise CertificateError(f"{key} is absent")
    return arrays.pop(key)


def require_real(name: str, array: Array, shape: tuple[int | None, ...]) -> None:
    """Check the shape, since NumPy would broadcast a wrong one. None stands for any positive length."""
    if array.dtype.kind not in "biuf" or array.dtype.itemsize > 8:
        raise CertificateError(f"{name} holds {array.dtype}, not integers or floats of up to 64 bits")
    fits = array.ndim == len(shape) and all(
        size == wanted or (wanted is None and size > 0) for size, wanted in zip(array.shape, shape, strict=True)
    )
    if not fits:
        wanted_shape = ", ".join("any" if size is None else str(size) for size in shape)
        raise CertificateError(f"{name} has shape {array.shape}, where ({wanted_shape}) is needed")
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise CertificateError(f"{name} is NaN or infinite at {first_place(~np.isfinite(array))}")


def require_indices(name: str, array: Array, limit: int, length: int | None = None) -> None:
    require_real(name, array, (length,))
    if array.dtype.kind not in "iu" or (array.size and (array.min() < 0 or array.max() >= limit)):
        raise CertificateError(f"{name} must hold whole numbers from 0 to {limit - 1}")


def require_distinct(name: str, indices: Array, limit: int) -> None:
    require_indices(name, indices, limit)
    if (np.diff(np.sort(indices)) == 0).any():
        raise CertificateError(f"{name} lists an index twice")


def whole_scalar(name: str, array: Array, least: int, most: int) -> int:
    require_real(name, array, ())
    if array.dtype.kind == "f" or not least <= int(array) <= most:
        raise CertificateError(f"{name} is {array}, where a whole number from {least} to {most} is needed")
    return int(array)


def is_ternary(*arrays: Array) -> bool:
    """Whether all entries are 0, +1 or -1. Sums of their products are then computed without error."""

    def holds(part: Array) -> bool:
        return bool(((part == 0) | (part == 1) | (part == -1)).all())

    return all(holds(array[:1]) for array in arrays) and all(map(holds, arrays))


def is_text(items: Array) -> bool:
    if items.dtype.kind != "U" or items.ndim != 1:
        return False
    return bool(items.view(f"{items.dtype.byteorder}u4").max(initial=0) <= sys.maxunicode)


def first_place(wrong: NDArray[np.bool_]) -> str:
    return f"index {[int(index) for index in np.unravel_index(np.argmax(wrong), wrong.shape)]}"
