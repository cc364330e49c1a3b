"""The one place where a witness becomes a bound. Nothing else may make a `ProvedValue`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from signmat.certificates.rounding import SafetyFactor, float_above, float_below
from signmat.certificates.rules.table import End, Proof, known_measure, rule_for
from signmat.certificates.witnesses import Witness
from signmat.errors import CertificateError
from signmat.matrix.kinds import Kind


@dataclass(frozen=True)
class ClaimedValue:
    """An end with its witness, as a file states it."""

    value: float
    witness: Witness


@dataclass(frozen=True)
class ProvedValue(ClaimedValue):
    """One end of one measure of one matrix. `premise` is the value that it was derived from, if any.

    `fraction` is what the witness proves, where the rule needs no rounding. `value` is then that, rounded outward.
    """

    measure: str
    end: End
    kind: Kind
    premise: "ProvedValue | None" = None
    fraction: Fraction | None = None

    @property
    def sharpest(self) -> Fraction | float:
        return self.value if self.fraction is None else self.fraction

    def in_floats(self) -> "ProvedValue":
        """With float64 for the witness's int8 and float32, whose products would wrap or round in a user's hands."""
        arrays = (part.astype(float) if part.dtype in (np.int8, np.float32) else part for part in self.witness.arrays())
        return replace(self, witness=type(self.witness)(*arrays))


class Bracket(NamedTuple):
    lower: ProvedValue
    upper: ProvedValue

    def tightened(self, proved: ProvedValue) -> "Bracket":
        if proved.measure != self.lower.measure or proved.kind is not self.lower.kind:
            raise CertificateError(f"this end of {proved.measure} belongs to another measure or another matrix")
        by_value = attrgetter("sharpest")
        if proved.end == "lower":
            return Bracket(max(self.lower, proved, key=by_value), self.upper)
        return Bracket(self.lower, min(self.upper, proved, key=by_value))

    @property
    def exact(self) -> Fraction | None:
        """The value itself, if both ends prove that very number."""
        return Fraction(self.lower.sharpest) if self.lower.sharpest == self.upper.sharpest else None

    def closes(self, tol: float) -> bool:
        """With a tolerance of 0 this is exact, for whole numbers beyond the floats too."""
        lower, upper = self.lower.sharpest, self.upper.sharpest
        return upper <= lower or (tol > 0 and self.upper.value <= self.lower.value * (1 + tol))


def prove(
    measure: str,
    end: End,
    kind: Kind,
    witness: Witness,
    safety: SafetyFactor = SafetyFactor.PROVE,
    *,
    roughly: bool = False,
    cancelled: Callable[[], object] = lambda: False,
) -> ProvedValue:
    """The bound that the witness proves in real arithmetic. Raises `CertificateError` if it proves none.

    `roughly` is for the witness that a search opens with. It takes the rule's cheap bound, which is true whatever the
    witness. A check that can take seconds gives up, and so proves nothing, once `cancelled()` is true. The caller sees
    to the memory, which the rule states.
    """
    rule = rule_for(measure, end, kind, witness)
    proves = rule.roughly if roughly and rule.roughly else rule.proves
    with np.errstate(under="ignore"):  # it is accounted for, whatever the caller's settings
        value = proves(Proof(kind, witness, safety, cancelled))
    if isinstance(value, Fraction):
        outward = float_below if end == "lower" else float_above
        return ProvedValue(outward(value), witness, measure, end, kind, fraction=value)
    return ProvedValue(value, witness, measure, end, kind)


def derive(measure: str, end: End, kind: Kind, premise: ProvedValue) -> ProvedValue:
    """The bound that a theorem makes of a proved one, with the same witness and without a second proof."""
    for derivation in known_measure(measure).derivations:
        fits = (derivation.end, derivation.premise_end) == (end, premise.end) and type(kind) in derivation.kinds
        if fits and derivation.follows_from(premise.measure) and derivation.premise_kind(kind) is premise.kind:
            with np.errstate(under="ignore"):
                return ProvedValue(derivation.gives(kind, premise), premise.witness, measure, end, kind, premise)
    raise CertificateError(
        f"the {end} end of {measure} does not follow from that {premise.end} end of {premise.measure}"
    )


def confirm(measure: str, end: End, kind: Kind, claimed: ClaimedValue) -> ProvedValue:
    """Raises `CertificateError` unless the witness proves at least what is claimed."""
    try:
        proved = prove(measure, end, kind, claimed.witness, SafetyFactor.VERIFY)
    except OverflowError as error:
        raise CertificateError(f"the witness of {measure}_{end} proves no bound within the range of floats") from error
    if not (claimed.value <= proved.value if end == "lower" else claimed.value >= proved.value):
        witness = ", ".join(claimed.witness.keys(measure)) or "none is stored"
        raise CertificateError(
            f"{measure}_{end} claims {claimed.value!r}, but its witness ({witness}) proves {proved.value!r}"
        )
    return proved
