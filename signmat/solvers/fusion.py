"""Elementwise formulas that run on whole arrays at first, and as compiled loops once those would pay for their import.

A formula is written once, as array code. Its loop is made by running it on `_Term`s, which note each operation. IEEE
arithmetic rounds + - * / in one way only, and the loop reorders nothing. So both give the same
bits, and no answer depends on when the loops took over.
"""

import math
import zlib
from collections.abc import Callable, Iterator
from functools import partialmethod
from typing import Any, TypeAlias

import numpy as np

from signmat.solvers.device import Tensor, namespace

# It takes an array namespace and the arguments, and yields the results.
Formula: TypeAlias = Callable[..., Iterator[Tensor]]

# In seconds: what importing Numba and loading the first loops costs, and loading later ones.
_FIRST_LOAD, _LATER_LOAD = 0.6, 0.03
# What a loop saves on each argument of its formula, for the calls and for each cell.
_SAVED_CALLS, _SAVED_PER_CELL = 2e-6, 6e-10


class Fused:
    """Writes a formula's first results to arrays of one shape and type.

    An argument is a Python float, an array of that shape or, beside matrices, a vector for the lines. The formula gets
    that as a pair: its first entries for the rows, and its last for the columns.
    """

    def __init__(self, formula: Formula) -> None:
        self._formula = formula
        self._loops: dict[tuple[Any, int, int], Callable[..., None]] = {}

    def __call__(self, results: tuple[Tensor, ...], *arguments: Tensor) -> None:
        first = results[0]
        variant = first.dtype, len(results), len(arguments)
        if loop := self._loops.get(variant):
            loop(*results, *arguments)
            return
        xp = namespace(first)
        if xp is np:
            BACKLOG.note(self, variant, (*results, *arguments))
        if first.ndim == 2:
            n, m = first.shape
            arguments = tuple((part[:n, None], part[-m:]) if _axes(part) == 1 else part for part in arguments)
        for result, values in zip(results, self._formula(xp, *arguments), strict=False):
            result[...] = values

    def compile(self, variant: tuple[Any, int, int], specimens: list[Any]) -> None:
        from signmat.solvers.compiled import compiled

        source = _loop_source(self._formula, variant[1], list(map(_axes, specimens)))
        # Numba keeps machine code by the function's file and name, so the name must follow the text.
        name = f"{self._formula.__name__}_{variant[0]}_{zlib.crc32(source.encode())}"
        scope = {"__name__": __name__, "number": variant[0].type}
        exec(compile(f"def {name}{source}", __file__, "exec"), scope)
        loop = compiled(scope[name], reorders=False)
        loop(*specimens)
        self._loops[variant] = loop


class Backlog:
    """The formulas that have run on arrays in this process, and about how much time their loops would have saved."""

    def __init__(self) -> None:
        self._waiting: dict[tuple[Fused, Any], list[Any]] = {}
        self._lost, self._load = 0.0, _FIRST_LOAD

    def note(self, fused: Fused, variant: Any, operands: tuple[Any, ...]) -> None:
        self._lost += len(operands) * (_SAVED_CALLS + _SAVED_PER_CELL * operands[0].size)
        if (fused, variant) not in self._waiting:
            specimens = [np.ones((1,) * part.ndim, part.dtype) if _axes(part) else 1.0 for part in operands]
            self._waiting[fused, variant] = specimens

    @property
    def is_due(self) -> bool:
        """Once as much is lost as loading costs. That takes at most twice the time of the better choice."""
        return self._lost > self._load

    def compile(self) -> None:
        """It takes seconds unless Numba has kept the machine code on disk."""
        waiting, self._waiting, self._lost, self._load = self._waiting, {}, 0.0, _LATER_LOAD
        try:
            for (fused, variant), specimens in list(waiting.items()):
                fused.compile(variant, specimens)
        except OSError:  # the disk is full, and arrays give the same answers
            self._load = math.inf


BACKLOG = Backlog()


def _axes(operand: Any) -> int:
    return getattr(operand, "ndim", 0)


def _loop_source(formula: Formula, results: int, axes: list[int]) -> str:
    """A function's text, from its parameters on. They are the results and then the arguments, with so many axes."""
    names, body = [f"x{place}" for place in range(len(axes))], list[str]()
    on_cells = axes[0] == 2
    before, terms = ["n, m = x0.shape" if on_cells else "n, m = 1, len(x0)"], list[Any]()
    for name, count in zip(names[results:], axes[results:], strict=True):
        if count == 0:
            terms.append(_Term(body, f"number({name})"))
        elif count == 2:
            terms.append(_Term(body, f"{name}[i, j]", transposed=f"{name}[j, i]"))
        else:
            before.append(f"{name}_last = {name}[-m:]")
            last = _Term(body, f"{name}_last[j]")
            terms.append((_Term(body, f"{name}[i]"), last) if on_cells else last)
    place = "i, j" if on_cells else "j"
    body += [f"{name}[{place}] = {term}" for name, term in zip(names[:results], formula(_Term, *terms), strict=False)]
    lines = [*before, "for i in range(n):", " for j in range(m):", *(f"  {line}" for line in body)]
    return "\n ".join([f"({', '.join(names)}):", *lines])


class _Term:
    """One cell's value, as a variable of the loop's body. The class serves as the array namespace too."""

    def __init__(self, body: list[str], expression: str, transposed: str = "") -> None:
        self._body, self._name, self._transposed = body, f"v{len(body)}", transposed
        body.append(f"{self._name} = {expression}")

    def __str__(self) -> str:
        return self._name

    @property
    def T(self) -> "_Term":
        """Only of an argument."""
        return _Term(self._body, self._transposed)

    def _apply(self, template: str, other: "_Term | float") -> "_Term":
        # A plain number takes the arrays' precision, as it does in NumPy.
        return _Term(self._body, template.format(self, other if isinstance(other, _Term) else f"number({other})"))

    __add__ = __radd__ = partialmethod(_apply, "{0} + {1}")
    __mul__ = __rmul__ = partialmethod(_apply, "{0} * {1}")
    __sub__, __rsub__ = partialmethod(_apply, "{0} - {1}"), partialmethod(_apply, "{1} - {0}")
    __truediv__, __rtruediv__ = partialmethod(_apply, "{0} / {1}"), partialmethod(_apply, "{1} / {0}")
    maximum, minimum = (
        partialmethod(_apply, "{1} if {0} < {1} else {0}"),
        partialmethod(_apply, "{1} if {1} < {0} else {0}"),
    )
