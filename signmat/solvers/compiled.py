"""Loops compiled by Numba, and the threads that share them. Small work avoids this slow import."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

import numba
from numba.core import event
from threadpoolctl import ThreadpoolController

from signmat.solvers.search import ON_COMPILATION

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Item = TypeVar("_Item")
_Answer = TypeVar("_Answer")

# Sums may be reordered, so that they vectorise. NaN and infinity keep their meaning.
_LIBERTIES = {"reassoc", "contract", "arcp", "nsz"}


def compiled(function: _Function, *, reorders: bool = True) -> _Function:
    """Compiles on the first call, and keeps the machine code on disk. Indices are not checked."""
    options: dict[str, Any] = {"nogil": True, "fastmath": reorders and _LIBERTIES, "error_model": "numpy"}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # no folder can be written, so every process compiles
        return numba.njit(**options)(function)


def thread_count() -> int:
    """As many as the linear algebra may use, so that one setting limits both."""
    return min((pool["num_threads"] for pool in _blas().info()), default=1)


def in_threads(work: Callable[[_Item], _Answer], items: Sequence[_Item], threads: int) -> list[_Answer]:
    """The answers in the order of the items. Compiled loops and NumPy's products release the interpreter's lock."""
    if min(threads, len(items)) <= 1:
        return [work(item) for item in items]
    with _blas().limit(limits=1), ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, items))


@cache
def _blas() -> Any:
    import scipy.linalg  # noqa: F401  (its own BLAS can be limited only once it is loaded)

    return ThreadpoolController().select(user_api="blas")


class _Announcer(event.Listener):  # type: ignore[misc]
    def on_start(self, _: object) -> None:
        ON_COMPILATION.get()()

    def on_end(self, _: object) -> None:
        pass


event.register("numba:compile", _Announcer())
