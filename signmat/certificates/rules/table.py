"""The table of rules: for each measure, end and kind of matrix, the witnesses that can prove it, and how."""

import math
import re
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, partial
from operator import attrgetter
from typing import Any, Literal, NamedTuple, TypeAlias

from signmat.certificates import witnesses as by
from signmat.certificates.rounding import SafetyFactor
from signmat.certificates.rules import (
    dual_norms,
    fewest_errors,
    hinge_loss,
    max_and_trace,
    norms,
    sign_rank,
    tensor_power,
)
from signmat.certificates.rules.boxes import LARGEST_SCALE, Box, box_of_margins, box_of_values
from signmat.certificates.rules.forster import forster_lower
from signmat.certificates.rules.peeling import peeling_upper
from signmat.certificates.rules.pieces import floor_of, pieces_bytes, pieces_lower
from signmat.certificates.rules.refutation import refutation_lower
from signmat.certificates.rules.stars import stars_bytes, stars_upper
from signmat.certificates.rules.xor_functions import xor_bytes, xor_forster_lower, xor_lower, xor_rank_upper, xor_upper
from signmat.errors import CertificateError
from signmat.matrix.kinds import CELL_KINDS, KINDS, SIGN_KINDS, XOR_KINDS, Kind, Power, SignKind

End: TypeAlias = Literal["lower", "upper"]
ENDS: tuple[End, End] = ("lower", "upper")
MEASURES = ("mc", "tc", "dc")

# Bytes for each cell: of the signs with blocks of products; with a spectral norm to prove; and with limits in floats.
_WITH_PRODUCTS = 20
_WITH_SPECTRAL_NORM = 56
_WITH_LIMITS = 104
# The kinds of signs whose witnesses speak of the matrix itself.
_OWN_BASE = (*CELL_KINDS, *XOR_KINDS)


class Proof(NamedTuple):
    """What a rule is given. A check that can take long gives up once `cancelled()` is true."""

    kind: Any
    witness: Any
    safety: SafetyFactor
    cancelled: Callable[[], object]


Proves: TypeAlias = Callable[[Proof], float | Fraction]


class Rule(NamedTuple):
    """`proves` gives a number that is true in real arithmetic, or raises `CertificateError`.

    A `Fraction` is rounded outward by the checker, and kept.
    """

    end: End
    witness: type[by.Witness]
    kinds: tuple[type[Kind], ...]
    proves: Proves
    # In bytes, from the kind and a witness whose arrays may have any shapes.
    memory: Callable[[Any, Any], int]
    # True whatever the witness, and for the one that a search opens with, no better than `proves` gives. It takes a
    # few passes over the cells.
    roughly: Proves | None = None
    # For users, where the witness speaks of another matrix than theirs.
    statement: str | None = None


class Derivation(NamedTuple):
    """The end that `gives` makes of a proved one. It is no more than a rule proves with the same witness."""

    end: End
    follows_from: Callable[[str], bool]
    premise_end: End
    gives: Callable[[Any, Any], float] = lambda kind, premise: premise.value
    kinds: tuple[type[Kind], ...] = KINDS
    # The matrix that the premise must be about.
    premise_kind: Callable[[Any], Kind] = lambda kind: kind


class Measure(NamedTuple):
    """A file is searched for the witnesses of an end in the order of the rules, so one without keys comes last."""

    family: str
    rules: tuple[Rule, ...]
    derivations: tuple[Derivation, ...] = ()
    has_whole_ends: bool = False
    # The rank of a count of errors, the alpha of an approximate max-norm, or the norm allowed a hinge loss.
    parameter: float | None = None


def _per_cell(count: int) -> Callable[[Any, Any], int]:
    return lambda kind, witness: count * kind.size


def _with_signs(rule: Callable[..., float]) -> Proves:
    return lambda proof: rule(proof.kind.dense(), proof.witness, proof.safety)


def _with_values(name: str, rule: Callable[..., float]) -> Proves:
    return lambda proof: rule(name, proof.kind.values(), proof.witness, proof.safety)


def _dense(
    end: End,
    witness: type[by.Witness],
    rule: Callable[..., float],
    per_cell: int,
    kinds: tuple[type[Kind], ...] = _OWN_BASE,
    **more: Any,
) -> Rule:
    """A rule that reads every sign. It serves any kind whose dense form fits."""
    return Rule(end, witness, kinds, _with_signs(rule), _per_cell(per_cell), **more)


def _listed(name: str) -> tuple[Rule, Rule]:
    """mc's or tc's rules whose cost follows the listed cells and the witness."""

    def proves(rule: Callable[..., float]) -> Proves:
        return lambda proof: rule(name, proof.kind, proof.witness, proof.safety)

    return (
        Rule(
            "lower", by.Pieces, _OWN_BASE, proves(pieces_lower), pieces_bytes, lambda proof: floor_of(name, proof.kind)
        ),
        Rule("upper", by.Stars, _OWN_BASE, proves(stars_upper), stars_bytes),
    )


def _by_fourier(name: str, alpha: float = math.inf) -> tuple[Rule, Rule]:
    """For the least norm with 1 <= Y * X <= alpha. The trace norm is the side times each of the others."""

    def proves(rule: Callable[..., Fraction]) -> Proves:
        power = int(name == "trace_norm")
        return lambda proof: rule(name, proof.kind, proof.witness, alpha) * proof.kind.shape[0] ** power

    return (
        Rule("lower", by.XorMultipliers, XOR_KINDS, proves(xor_lower), xor_bytes),
        Rule("upper", by.XorValues, XOR_KINDS, proves(xor_upper), xor_bytes),
    )


def _margin_rule() -> Rule:
    """mc from factors. A listed matrix is built only for factors that are nearly as large as it."""

    def is_tiled(kind: Any, factors: by.Factors) -> bool:
        return kind.background is not None and 2 * (factors.U.size + factors.V.size) < kind.size

    def proves(proof: Proof) -> float:
        if is_tiled(proof.kind, proof.witness):
            return max_and_trace.listed_max_upper(proof.kind.listed(), proof.witness, proof.safety, proof.cancelled)
        return max_and_trace.max_upper(proof.kind.dense(), proof.witness, proof.safety)

    def memory(kind: Any, factors: by.Factors) -> int:
        return (_memory_of_tiles if is_tiled(kind, factors) else _per_cell(_WITH_PRODUCTS))(kind, factors)

    return Rule("upper", by.Factors, _OWN_BASE, proves, memory, lambda proof: max_and_trace.max_ceiling(proof.kind))


def _memory_of_list(kind: Any, witness: by.Witness) -> int:
    return 100 * (kind.size - max(kind.count(0), kind.count(-1))) + 16 * sum(part.size for part in witness.arrays())


def _memory_of_tiles(kind: Any, factors: by.Factors) -> int:
    return _memory_of_list(kind, factors) + 16 * (factors.U.size + factors.V.size)


def _obstruction(witness: type[by.Witness], rule: Callable[..., float], per_cell: int = _WITH_PRODUCTS) -> Rule:
    """A rule that reads only the witness's rows and columns, and so serves a matrix of any size."""

    def memory(kind: Kind, part: by.Obstruction) -> int:
        return per_cell * min(part.rows.size, kind.shape[0]) * min(part.columns.size, kind.shape[1])

    return Rule("lower", witness, _OWN_BASE, lambda proof: rule(proof.kind, proof.witness, proof.safety), memory)


def _with_powers(name: str, *rules: Rule, has_whole_ends: bool = False) -> Measure:
    """These rules, and those that raise their results from a factor to its tensor power."""

    def on_power(rule: Rule) -> Rule:
        def proves(proof: Proof) -> float:
            value: Any = rule.proves(proof._replace(kind=proof.kind.factor))
            return tensor_power.raised(name, rule.end, proof.kind, proof.witness, value, proof.safety)

        def memory(kind: Power, witness: by.Witness) -> int:
            return rule.memory(kind.factor, witness)

        return Rule(rule.end, rule.witness, (Power,), proves, memory, statement=tensor_power.STATEMENTS[name])

    def raised(kind: Power, premise: Any) -> float:
        return tensor_power.raised(name, premise.end, kind, premise.witness, premise.value, SafetyFactor.PROVE)

    on_powers = (on_power(rule) for rule in rules if set(CELL_KINDS) <= set(rule.kinds))
    derivations = (Derivation(end, name.__eq__, end, raised, (Power,), attrgetter("factor")) for end in ENDS)
    return Measure(name, (*rules, *on_powers), tuple(derivations), has_whole_ends)


def _in_box(
    name: str,
    box_of: Callable[[Any], Box],
    kinds: tuple[type[Kind], ...],
    end: End,
    witness: type[by.Witness],
    rule: Callable[..., float],
) -> Rule:
    def proves(proof: Proof) -> float:
        return rule(name, box_of(proof.kind), proof.witness, proof.safety)

    return Rule(end, witness, kinds, proves, _per_cell(_WITH_LIMITS))


def _least_norm(name: str, end: End, witness: type[by.Witness], rule: Callable[..., float]) -> Rule:
    return _in_box(name, lambda kind: box_of_values(kind.values()), KINDS, end, witness, rule)


def _dual_norm(name: str, end: End, witness: type[by.Witness], rule: Callable[..., float], **more: Any) -> Rule:
    return Rule(end, witness, KINDS, _with_values(name, rule), _per_cell(_WITH_LIMITS), **more)


def _dimension_rules() -> tuple[Rule, ...]:
    def refuted(proof: Proof) -> float:
        return refutation_lower(proof.kind, proof.witness, proof.cancelled)

    def memory_of_cycle(kind: Kind, cycle: by.OddCycle) -> int:
        return 64 * cycle.rows.size

    def fitted(proof: Proof) -> float:
        return sign_rank.rank_upper(proof.kind, proof.witness, proof.safety, proof.cancelled)

    def memory_of_products(kind: Any, factors: by.Factors) -> int:
        return _WITH_PRODUCTS * kind.size if kind.background is None else _memory_of_tiles(kind, factors)

    def of_function(end: End, witness: type[by.Witness], rule: Callable[..., int]) -> Rule:
        return Rule(end, witness, XOR_KINDS, lambda proof: rule(proof.kind, proof.witness), xor_bytes)

    return (
        of_function("lower", by.XorMultipliers, xor_forster_lower),
        of_function("upper", by.XorValues, xor_rank_upper),
        _obstruction(by.FinalPolynomials, refutation_lower)._replace(proves=refuted),
        _obstruction(by.Refutation, refutation_lower)._replace(proves=refuted),
        _obstruction(by.Forster, forster_lower, _WITH_SPECTRAL_NORM),
        _obstruction(by.Shattered, sign_rank.shattered_lower),
        _obstruction(by.Unordered, sign_rank.unordered_lower),
        _obstruction(by.OddCycle, sign_rank.cycle_lower)._replace(memory=memory_of_cycle),
        _obstruction(by.AnyEntry, sign_rank.entry_lower)._replace(memory=_per_cell(0)),
        _dense("upper", by.SignChanges, sign_rank.changes_upper, _WITH_PRODUCTS),
        Rule("upper", by.Peeling, CELL_KINDS, lambda proof: peeling_upper(proof.kind, proof.witness), _memory_of_list),
        Rule("upper", by.Factors, _OWN_BASE, fitted, memory_of_products),
    )


_NAMED = (
    _with_powers(
        "mc",
        *_by_fourier("mc"),
        *_listed("mc"),
        _dense("lower", by.Weights, max_and_trace.max_lower, _WITH_SPECTRAL_NORM, roughly=lambda proof: 1.0),
        _margin_rule(),
    ),
    _with_powers(
        "tc",
        *_by_fourier("tc"),
        *_listed("tc"),
        _dense(
            "lower",
            by.CellWeights,
            max_and_trace.trace_lower,
            _WITH_SPECTRAL_NORM,
            roughly=lambda proof: max_and_trace.trace_floor(proof.kind.dense()),
        ),
        _dense(
            "upper",
            by.Factors,
            max_and_trace.trace_upper,
            _WITH_PRODUCTS,
            roughly=lambda proof: max_and_trace.trace_ceiling(proof.kind),
        ),
    ),
    _with_powers("dc", *_dimension_rules(), has_whole_ends=True),
    Measure(
        "trace_norm",
        (
            *_by_fourier("trace_norm", 1),
            _least_norm("trace_norm", "lower", by.Functional, norms.trace_norm_lower),
            _least_norm("trace_norm", "upper", by.Factors, norms.trace_norm_upper),
        ),
    ),
    Measure(
        "max_norm",
        (
            *_by_fourier("max_norm", 1),
            _least_norm("max_norm", "lower", by.Multipliers, norms.max_norm_lower),
            _least_norm("max_norm", "upper", by.Factors, norms.max_norm_upper),
        ),
    ),
    Measure(
        "nu_norm",
        (
            *_by_fourier("nu_norm", 1),
            _least_norm("nu_norm", "lower", by.Functional, norms.nu_lower),
            _least_norm("nu_norm", "lower", by.Multipliers, norms.max_norm_lower),
            _least_norm("nu_norm", "upper", by.Factors, norms.nu_upper),
        ),
        (
            Derivation("lower", "max_norm".__eq__, "lower"),
            Derivation("upper", "max_norm".__eq__, "upper", lambda kind, premise: norms.nu_upper_from(premise.value)),
        ),
    ),
    Measure(
        "dual_max_norm",
        (
            _dual_norm("dual_max_norm", "lower", by.Factors, dual_norms.vectors_lower),
            _dual_norm(
                "dual_max_norm",
                "upper",
                by.Scaling,
                dual_norms.scaling_upper,
                roughly=_with_values("dual_max_norm", partial(dual_norms.scaling_upper, roughly=True)),
            ),
        ),
    ),
    Measure(
        "infinity_to_one_norm",
        (
            _dual_norm("infinity_to_one_norm", "lower", by.Factors, dual_norms.signs_lower),
            _dual_norm("infinity_to_one_norm", "upper", by.Scaling, dual_norms.signs_upper),
            _dual_norm("infinity_to_one_norm", "upper", by.Enumeration, dual_norms.enumeration_upper),
        ),
        (
            Derivation(
                "upper",
                "dual_max_norm".__eq__,
                "upper",
                lambda kind, premise: dual_norms.signs_upper_from(kind.values(), premise.value),
            ),
        ),
    ),
    Measure(
        "discrepancy",
        (
            _dense("lower", by.Factors, dual_norms.discrepancy_lower, _WITH_PRODUCTS, SIGN_KINDS),
            _dense("upper", by.Weights, dual_norms.discrepancy_upper, _WITH_SPECTRAL_NORM, SIGN_KINDS),
        ),
        (
            Derivation(
                "lower", "mc".__eq__, "upper", lambda kind, premise: dual_norms.discrepancy_lower_from(premise.value)
            ),
            Derivation(
                "upper", "mc".__eq__, "lower", lambda kind, premise: dual_norms.discrepancy_upper_from(premise.value)
            ),
        ),
    ),
)


def _errors(rank: int) -> Measure:
    def at_rank(end: End, witness: type[by.Witness], rule: Callable[..., float]) -> Rule:
        return _dense(end, witness, partial(rule, rank), _WITH_PRODUCTS, SIGN_KINDS)

    def memory_of_packing(kind: Kind, packing: by.Packing) -> int:
        width = packing.groups.shape[-1] if packing.groups.ndim else 0
        return _WITH_PRODUCTS * kind.size + 64 * width * packing.lines.size

    def is_narrower(name: str) -> bool:
        other = measure_named(name)
        return other is not None and other.family == "errors" and (other.parameter or 0) <= rank

    scales = _dense("lower", by.Scales, fewest_errors.scales_lower, fewest_errors.SCALES_BYTES_PER_CELL, SIGN_KINDS)
    rules = (
        at_rank("lower", by.Packing, fewest_errors.packing_lower)._replace(memory=memory_of_packing),
        at_rank("lower", by.Blocks, fewest_errors.blocks_lower),
        *([scales] if rank == 1 else []),
        Rule("lower", by.NoError, SIGN_KINDS, lambda proof: 0, _per_cell(0)),
        at_rank("upper", by.Factors, fewest_errors.errors_upper),
    )
    return Measure("errors", rules, (Derivation("upper", is_narrower, "upper"),), True, rank)


def _approximate_max_norm(alpha: float) -> Measure:
    in_box = partial(_in_box, approximate_measure(alpha), lambda kind: box_of_margins(kind.dense(), alpha), SIGN_KINDS)
    rules = in_box("lower", by.Multipliers, norms.max_norm_lower), in_box("upper", by.Factors, norms.max_norm_upper)
    return Measure("approximate_max_norm", (*_by_fourier(approximate_measure(alpha), alpha), *rules), parameter=alpha)


def _hinge_loss(norm: Any, limit: float) -> Measure:
    weights: type[by.Witness] = by.Weights if norm == "max_norm" else by.CellWeights
    rules = (
        _dense("lower", weights, partial(hinge_loss.hinge_lower, norm, limit), _WITH_SPECTRAL_NORM, SIGN_KINDS),
        Rule("lower", by.NoError, SIGN_KINDS, lambda proof: 0.0, _per_cell(0)),
        _dense("upper", by.Factors, partial(hinge_loss.hinge_upper, norm, limit), _WITH_PRODUCTS, SIGN_KINDS),
    )
    return Measure(f"hinge_loss_{norm}", rules, parameter=limit)


def approximate_measure(alpha: float) -> str:
    """The parameter is part of the name, so that the two ends cannot speak of different ones."""
    return f"approximate_max_norm({float(alpha)!r})"


@lru_cache(maxsize=256)
def measure_named(name: str) -> Measure | None:
    if found := re.fullmatch(r"errors([1-9][0-9]{0,8})", name):
        return _errors(int(found[1]))
    if found := re.fullmatch(r"approximate_max_norm\(([0-9]+(\.[0-9]+)?(e\+[0-9]+)?)\)", name):
        alpha = float(found[1])
        if 1 <= alpha <= LARGEST_SCALE and name == approximate_measure(alpha):
            return _approximate_max_norm(alpha)
    if found := re.fullmatch(r"hinge_loss\((max_norm|trace_norm)=([0-9]+(\.[0-9]+)?(e-[0-9]+)?)\)", name):
        norm: Any = found[1]
        if (limit := float(found[2])) <= hinge_loss.LARGEST_NORM and name == hinge_loss.hinge_measure(norm, limit):
            return _hinge_loss(norm, limit)
    return next((measure for measure in _NAMED if measure.family == name), None)


def known_measure(name: str) -> Measure:
    if (measure := measure_named(name)) is None:
        raise CertificateError(f"{name} is no measure that the checker knows")
    return measure


def rule_for(measure: str, end: End, kind: Kind, witness: by.Witness) -> Rule:
    fitting = [rule for rule in known_measure(measure).rules if (rule.end, rule.witness) == (end, type(witness))]
    if not fitting:
        raise CertificateError(f"{type(witness).__name__} is no witness for the {end} end of {measure}")
    for rule in fitting:
        if type(kind) in rule.kinds:
            return rule
    if not isinstance(kind, SignKind):
        raise CertificateError(
            f"{measure} is a measure of signs, and has no rule for the matrix {kind.KEY} of this file"
        )
    raise CertificateError(f"{', '.join(witness.keys(measure))} cannot speak of the matrix {kind.KEY} of this file")
