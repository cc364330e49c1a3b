"""From numbers to signs. What 0 means is settled here, once."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from signmat.errors import InputError, require_choice
from signmat.matrix.storage import SIGN_NAMED, SIGN_WORDS, Signs


class ZeroRule(NamedTuple):
    """The sign that 0 stands for, and the reason."""

    sign: int
    reason: str

    @property
    def convention(self) -> str:
        return f"0 is {SIGN_WORDS[self.sign]}, {self.reason}"


def zero_rule(values: NDArray[Any], zero: str | None) -> ZeroRule:
    if zero is not None:
        require_choice("zero", zero, ("negative", "missing"))
        return ZeroRule(SIGN_NAMED[zero], "as asked")
    if values.dtype.kind in "if" and (values == -1).any():
        return ZeroRule(0, "because -1 occurs too (the zero option overrides this)")
    return ZeroRule(-1, "because no -1 occurs (the zero option overrides this)")


def signs_of(values: NDArray[Any], zero: ZeroRule, locate: Callable[[int], str]) -> Signs:
    """A new array of signs, with NaN as missing. `locate` words the place of a flat index, for errors."""
    signs = np.zeros(values.shape, dtype=np.int8)
    understood = np.isnan(values)
    for value, sign in ((1, 1), (-1, -1), (0, zero.sign)):
        found = values == value
        signs[found] = sign
        understood |= found
    if not understood.all():
        index = int(np.argmin(understood))
        value = values.flat[index]
        way_out = (
            "mark missing entries with NaN"
            if np.isinf(value)
            else "for counts or ratings apply a threshold first, as in numpy.where(data >= 3, 1, -1)"
        )
        raise InputError(f"{locate(index)} is {value}, which is not a sign; {way_out}")
    return signs
