"""The one place where a witness becomes a bound."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, Literal, TypeAlias

import numpy as np

from signmat.certificates.factor_bounds import max_upper, trace_upper
from signmat.certificates.forster_bound import forster_lower
from signmat.certificates.pattern_bounds import cycle_lower, entry_lower, shattered_lower, unordered_lower
from signmat.certificates.rank_bounds import changes_upper, rank_upper
from signmat.certificates.refutation_bound import refutation_lower
from signmat.certificates.rounding import Caution
from signmat.certificates.weight_bounds import max_lower, trace_floor, trace_lower
from signmat.certificates.witnesses import (
    AnyEntry,
    CellWeights,
    Factors,
    Forster,
    OddCycle,
    Refutation,
    Shattered,
    SignChanges,
    Unordered,
    Weights,
    Witness,
)
from signmat.errors import CertificateError
from signmat.matrix.storage import Signs

End: TypeAlias = Literal["lower", "upper"]
ENDS: tuple[End, End] = ("lower", "upper")
MEASURES = ("mc", "tc", "dc")

# Which witnesses can prove each end, and by which rule. A file is searched for them in this order.
RULES: Mapping[tuple[str, End], Mapping[type[Witness], Callable[[Signs, Any, Caution], float]]] = {
    ("mc", "lower"): {Weights: max_lower},
    ("mc", "upper"): {Factors: max_upper},
    ("tc", "lower"): {CellWeights: trace_lower},
    ("tc", "upper"): {Factors: trace_upper},
    ("dc", "lower"): {
        Refutation: refutation_lower,
        Forster: forster_lower,
        Shattered: shattered_lower,
        Unordered: unordered_lower,
        OddCycle: cycle_lower,
        AnyEntry: entry_lower,
    },
    ("dc", "upper"): {SignChanges: changes_upper, Factors: rank_upper},
}


@dataclass(frozen=True)
class Bound:
    value: float
    witness: Witness


@dataclass(frozen=True)
class Bracket:
    lower: Bound
    upper: Bound

    def tightened(self, end: End, bound: Bound) -> "Bracket":
        by_value = attrgetter("value")
        if end == "lower":
            return Bracket(max(self.lower, bound, key=by_value), self.upper)
        return Bracket(self.lower, min(self.upper, bound, key=by_value))

    def closes(self, tol: float) -> bool:
        return self.upper.value <= self.lower.value * (1 + tol)


def prove(measure: str, end: End, signs: Signs, witness: Witness, caution: Caution = Caution.CLAIMING) -> Bound:
    """The bound that the witness proves in real arithmetic. Raises `CertificateError` if it proves none."""
    rule = RULES[measure, end].get(type(witness))
    if rule is None:
        raise CertificateError(f"{type(witness).__name__} is no witness for the {end} end of {measure}")
    with np.errstate(under="ignore"):  # it is accounted for, whatever the caller's settings
        return Bound(rule(signs, witness, caution), witness)


def opening_bracket(measure: str, signs: Signs) -> Bracket:
    """What holds before any search, at the cost of a few passes. The witnesses wait as int8, which is small."""
    n, m = signs.shape
    identity = np.eye(min(n, m), dtype=np.int8)
    itself = Factors(signs, identity) if n >= m else Factors(identity, signs.T)
    if measure == "dc":  # Y = Y I needs no arithmetic, and so no dense floats
        return Bracket(prove(measure, "lower", signs, AnyEntry()), Bound(min(n, m), itself))
    upper = prove(measure, "upper", signs, itself)
    if measure == "tc":
        return Bracket(Bound(trace_floor(signs), CellWeights(np.abs(signs))), upper)
    row, column = divmod(int(np.argmax(signs != 0)), m)
    one_cell = Weights(np.zeros_like(signs), np.zeros(n), np.zeros(m))
    one_cell.Q[row, column] = one_cell.a[row] = one_cell.b[column] = 1
    return Bracket(prove(measure, "lower", signs, one_cell), upper)
