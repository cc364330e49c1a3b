"""Where the solver's large arrays live. Its methods are written once, against the array API."""

import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.linalg import _umath_linalg

from signmat.errors import InputError, TooLargeError, require_choice
from signmat.matrix.kinds import Floats
from signmat.memory import fits_in_memory, format_bytes, require_memory

# A NumPy array or a PyTorch tensor.
Tensor: TypeAlias = Any

# How many times as fast as the host a GPU is taken to be. Too low a guess only ends a timed search a little early.
_GPU_LEAD = 10.0


@dataclass(frozen=True)
class Device:
    xp: Any = np
    name: str = "cpu"
    lead: float = 1.0

    @contextmanager
    def in_full_precision(self) -> Iterator[None]:
        """The caller may have let float32 products drop to TF32, with which a search takes ten times the steps."""
        if self.xp is np:
            yield
            return
        import torch

        products = torch.backends.cuda.matmul
        # PyTorch 2.9 replaced the switch, and refuses to read the old one once the new one is set.
        switch, full = ("fp32_precision", "ieee") if hasattr(products, "fp32_precision") else ("allow_tf32", False)
        before = getattr(products, switch)
        setattr(products, switch, full)
        try:
            yield
        finally:
            setattr(products, switch, before)

    def put(self, array: Any, dtype: Any = None) -> Tensor:
        """A copy on the device, in float64 unless told otherwise."""
        if self.xp is np:
            return np.array(array, dtype or np.float64, order="C")
        return self.xp.asarray(np.array(array, order="C"), dtype=dtype or self.xp.float64, device=self.name)

    def has_room(self, needed: int) -> bool:
        return fits_in_memory(needed) if self.name == "cpu" else needed <= self._free_on_gpu()

    def require_room(self, needed: int, work: str) -> None:
        if self.name == "cpu":
            require_memory(needed, work)
        elif not self.has_room(needed):
            sizes = f"about {format_bytes(needed)} of GPU memory, and {format_bytes(self._free_on_gpu())} is free"
            raise TooLargeError(f"{work} needs {sizes}; use the device cpu")

    def _free_on_gpu(self) -> int:
        import torch

        cached = torch.cuda.memory_reserved() - torch.cuda.memory_allocated()
        return int(torch.cuda.mem_get_info()[0] + cached)


CPU = Device()


def device_named(name: str) -> Device:
    require_choice("device", name, ("cpu", "cuda"))
    if name == "cpu":
        return CPU
    try:
        import array_api_compat.torch
        import torch
    except ImportError as error:
        way_out = "install the gpu extra (pip install '.[gpu]' in signmat's folder), or use the device cpu"
        raise InputError(f"the device cuda needs PyTorch and array-api-compat; {way_out}") from error
    if not torch.cuda.is_available():
        raise InputError("the device cuda was asked for, but PyTorch finds no CUDA GPU here; use the device cpu")
    return Device(array_api_compat.torch, name, _GPU_LEAD)


def numerical_failures(*others: type[Exception]) -> tuple[type[Exception], ...]:
    """What ends a method and leaves the interval so far standing. A full GPU raises no `MemoryError`."""
    torch = sys.modules.get("torch")
    return (*others, ArithmeticError, np.linalg.LinAlgError, *([torch.cuda.OutOfMemoryError] if torch else []))


def namespace(tensor: Tensor) -> Any:
    if isinstance(tensor, np.ndarray):
        return np
    from array_api_compat import array_namespace

    return array_namespace(tensor)


def on_host(tensor: Tensor) -> Floats:
    """As a NumPy array of float64, which is what witnesses are made of."""
    return np.asarray(tensor if isinstance(tensor, np.ndarray) else tensor.cpu().numpy(), dtype=np.float64)


def cast(tensor: Tensor, dtype: Any) -> Tensor:
    # Called dozens of times a step, so on small matrices the namespace's own checks would show.
    return tensor.astype(dtype, copy=False) if isinstance(tensor, np.ndarray) else tensor.to(dtype)


def length(tensor: Tensor) -> float:
    """The Euclidean length of all entries together."""
    flat = tensor.reshape(-1)
    return float(flat.dot(flat)) ** 0.5


def multiplier(xp: Any) -> Callable[..., Tensor]:
    """The matrix product. On small whole arrays, NumPy's `dot` takes half the time of its `@`."""
    return np.ndarray.dot if xp is np else xp.matmul


def inverse(matrix: Tensor) -> Tensor:
    """Of a matrix that is far from singular, in its own precision and with no wait for a GPU."""
    if isinstance(matrix, np.ndarray):
        return _umath_linalg.inv(matrix)
    import torch

    return torch.linalg.inv_ex(matrix).inverse


def solved(system: Floats, right_side: Floats) -> Floats:
    """NaN if the system is singular. On a few unknowns, the checks of NumPy's public routine take most of its time."""
    return _umath_linalg.solve1(system, right_side)


def symmetric_spectrum(matrix: Tensor, *, vectors: bool = True) -> Any:
    """`eigh` or `eigvalsh` in the matrix's own precision, failing alike on every device."""
    xp = namespace(matrix)
    if not math.isfinite(matrix.sum()):  # NaN can crash a GPU's routine, process and all
        raise FloatingPointError("the iteration left the finite numbers")
    if xp is np:
        # The routines behind NumPy's public ones, which would work in float64 and take up to twice as long.
        found = _umath_linalg.eigh_lo(matrix) if vectors else _umath_linalg.eigvalsh_lo(matrix)
        if math.isnan((found[0] if vectors else found)[0]):
            raise FloatingPointError("an eigendecomposition failed")
        return found
    try:
        return (xp.linalg.eigh if vectors else xp.linalg.eigvalsh)(matrix)
    except getattr(xp.linalg, "LinAlgError", np.linalg.LinAlgError) as error:
        raise FloatingPointError("an eigendecomposition failed") from error


def squared_lengths(factor: Tensor) -> Tensor:
    xp = namespace(factor)
    return cast(xp.vecdot(factor, factor), xp.float64)


def unit_rows(factor: Tensor) -> Tensor:
    xp = namespace(factor)
    return factor / xp.sqrt(xp.maximum(squared_lengths(factor), 1e-300))[:, None]


def margins(signs: Tensor, product: Tensor) -> Tensor:
    """Y * X, with infinity on the missing cells."""
    signed, missing = signs * product, signs == 0
    return namespace(product).where(missing, math.inf, signed) if missing.any() else signed
