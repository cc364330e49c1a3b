"""Spec strings, which name a matrix on the command line, or with ranges and lists a family of matrices.

A spec is `name:arguments`, followed by any number of `@name:arguments` that transform it, left to right. The arguments
are those of the Python function, by position or as `key=value`: `random:30x20,seed=1`, `paley:12@power:2@padded:200`.
A graph's name comes before its arguments: `adjacency:petersen`, `adjacency:cycle,12`.
"""

import inspect
import math
import os
import re
from collections.abc import Callable, Collection, Mapping
from decimal import Decimal
from difflib import get_close_matches
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from signmat.budget import Budget
from signmat.constructions.building import written_signs
from signmat.constructions.combinations import padded, tensor_power
from signmat.constructions.communication import disjointness, greater_than, identity, inner_product
from signmat.constructions.equivalence_classes import classes_within, equivalence_classes
from signmat.constructions.graph_matrices import adjacency, biadjacency, graph_builder
from signmat.constructions.hadamard_matrices import hadamard, paley, sylvester
from signmat.constructions.projective_planes import projective_plane
from signmat.constructions.random_matrices import planted, random, sparse
from signmat.constructions.retrieval import top_k
from signmat.constructions.triangular_matrices import triangular
from signmat.constructions.xor_functions import distance, hamming, xor_function
from signmat.errors import InputError
from signmat.matrix.sign_matrix import SignMatrix, from_signs

_Builders = Mapping[str, Callable[..., Any]]

_FAMILIES: _Builders = {
    family.__name__: family
    for family in (
        *(hadamard, sylvester, paley, triangular, identity, disjointness, greater_than, inner_product, hamming),
        *(top_k, projective_plane, random, planted, sparse),
    )
}
_OF_GRAPHS: _Builders = {"adjacency": adjacency, "biadjacency": biadjacency}
_TRANSFORMS: _Builders = {"power": tensor_power, "padded": padded}
# These take one text of +, - and ?.
_WRITTEN: _Builders = {
    "signs": lambda text: _literal(text),
    "distance": distance,
    "xor": lambda text: xor_function(text),
}
FAMILY_NAMES = (*_FAMILIES, *_OF_GRAPHS, *_WRITTEN)
# Names that people try first.
_HINTS = {"graph": "adjacency", "equality": "identity", "plane": "projective_plane", "tensor_power": "power"}

# Ranges and lists.
MOST_SPECS = 10**6
_NUMBER = r"[0-9]{1,20}(?:\.[0-9]{1,20})?(?:[eE][+-]?[0-9]{1,2})?"
_RANGE = re.compile(rf"({_NUMBER})\.\.({_NUMBER})(?:\.\.({_NUMBER}))?")
_SEVERAL = re.compile(r"(\{[^{}]*\}|(?:[0-9][eE]|[0-9.+-])*\.\.(?:[0-9][eE]|[0-9.+-])*)")


def looks_like_spec(text: str) -> bool:
    """Whether text that names no file was meant as a spec. One letter before the colon is a Windows drive."""
    return bool(re.match(r"[A-Za-z][\w-]+:(?!//)", text)) or text in _FAMILIES


def is_spec(name: str) -> bool:
    """A file of the same name takes precedence."""
    return looks_like_spec(name) and not os.path.exists(name)


def from_spec(spec: str) -> SignMatrix:
    """The matrix that a spec string names.

    >>> from_spec("signs:++-/+-?")
    SignMatrix(2 x 3: 3 positive, 2 negative, 1 missing)
    >>> from_spec("triangular:3@power:2@padded:16").shape
    (16, 16)
    """
    try:
        first, *transforms = _parse(spec)
        matrix = first.builder(*first.bound.args, **first.bound.kwargs)
        if first.name in _OF_GRAPHS:
            matrix = _OF_GRAPHS[first.name](matrix)
        for transform in transforms:
            matrix = transform.builder(matrix, *transform.bound.args[1:], **transform.bound.kwargs)
    except InputError as error:
        raise InputError(f"spec {spec!r:.80}: {error}") from error
    return matrix


def spec_arguments(spec: str) -> dict[str, float]:
    """The numbers of a valid spec by name, with the defaults. That of a transform goes by the transform's name.

    >>> spec_arguments("hamming:3@power:2")
    {'n': 3, 'k': 1, 'power': 2}
    """
    first, *transforms = _parse(spec)
    first.bound.apply_defaults()
    numbers = {name: value for name, value in first.bound.arguments.items() if isinstance(value, int | float)}
    return numbers | {transform.name: transform.bound.args[1] for transform in transforms}


def expanded(spec: str, budget: Budget | None = None) -> list[str]:
    """The specs for every combination of the ranges FIRST..LAST or FIRST..LAST..STEP and the lists {A,B,C}.

    `all:NxM` stands for one matrix of each class under permuting and negating rows and columns.

    >>> expanded("random:4..8..4,seed={1,7}")
    ['random:4,seed=1', 'random:4,seed=7', 'random:8,seed=1', 'random:8,seed=7']
    """
    try:
        choices = [_choices(part) if index % 2 else [_fixed(part)] for index, part in enumerate(_SEVERAL.split(spec))]
        _require_few(math.prod(map(len, choices)))
        specs, budget = map("".join, product(*choices)), budget or Budget()
        return [single for one in specs for single in _classes_or_itself(one, budget)]
    except InputError as error:
        raise InputError(f"spec {spec!r:.80}: {error}") from error


def _classes_or_itself(spec: str, budget: Budget) -> list[str]:
    first, at, transforms = spec.partition("@")
    name, _, text = first.partition(":")
    if name != "all":
        return [spec]
    bound = _bind(name, equivalence_classes, "all:", text).bound
    return [single + at + transforms for single in classes_within(budget, *bound.args, **bound.kwargs)]


class _Call(NamedTuple):
    name: str
    builder: Callable[..., Any]
    bound: inspect.BoundArguments


def _parse(spec: str) -> list[_Call]:
    """All are parsed before any is built, so that a slip at the end costs no work."""
    first, *transforms = spec.split("@")
    calls = [_parse_first(*_name_and_arguments(first, FAMILY_NAMES))]
    for transform in transforms:
        name, text = _name_and_arguments(transform, _TRANSFORMS)
        calls.append(_bind(name, _TRANSFORMS[name], f"{name}:", text, "the matrix so far"))
    return calls


def _parse_first(name: str, text: str) -> _Call:
    if name in _WRITTEN:
        return _bind(name, _WRITTEN[name], f"{name}:", "", text)
    if name in _FAMILIES:
        return _bind(name, _FAMILIES[name], f"{name}:", text)
    graph_name, _, text = text.partition(",")
    return _bind(name, graph_builder(graph_name), f"{name}:{graph_name},", text)


def _literal(text: str) -> SignMatrix:
    advice = "write rows of +, - and ?, with / between rows"
    rows = [written_signs(row, f"row {number}", advice) for number, row in enumerate(text.split("/"), 1)]
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise InputError(
                f"row {number} has length {len(row)} and row 1 has length {len(rows[0])}; write ? for a missing entry"
            )
    return from_signs(np.array(rows), "rows as written: + is +1, - is -1, ? is missing")


def _name_and_arguments(call: str, names: Collection[str]) -> tuple[str, str]:
    written, _, text = call.partition(":")
    name = written.replace("-", "_")
    if name in names:
        return name, text
    if name == "all":
        raise InputError("all stands for several matrices; give it to signmat sweep or to a conjecture")
    if name in _TRANSFORMS:
        raise InputError(f"{name} transforms another matrix; put it after one, as in triangular:3@{name}:4")
    close = get_close_matches(_HINTS.get(name, name.lower()), names, n=1)
    hint = f" (did you mean {close[0]}?)" if close else ""
    raise InputError(f"{written!r} is not known here{hint}; write name:arguments with one of {', '.join(names)}")


def _bind(name: str, builder: Callable[..., Any], prefix: str, text: str, *operand: object) -> _Call:
    positional, named = _parse_arguments(text)
    signature = inspect.signature(builder)
    try:
        bound = signature.bind(*operand, *positional, **named)
    except TypeError as error:
        usage = (prefix + _usage(signature, len(operand))).replace(",[,", "[,").rstrip(",")
        raise InputError(f"{error}; write {usage}") from error
    return _Call(name, builder, bound)


def _usage(signature: inspect.Signature, skipped: int) -> str:
    parts = []
    for parameter in list(signature.parameters.values())[skipped:]:
        if parameter.default is parameter.empty:
            parts.append("," + parameter.name.upper())
        elif parameter.default is None:
            parts.append(f"[x{parameter.name.upper()}]")
        else:
            parts.append(f"[,{parameter.name}={parameter.default}]")
    return "".join(parts).removeprefix(",")


def _parse_arguments(text: str) -> tuple[list[float], dict[str, float]]:
    positional: list[float] = []
    named: dict[str, float] = {}
    for item in text.split(",") if text else ():
        key, equals, value = (part.strip() for part in item.partition("="))
        if not equals:
            positional += [_number(side) for side in key.split("x")]
        elif key in named:
            raise InputError(f"{key} is given twice; keep one")
        else:
            named[key] = _number(value)
    return positional, named


def _number(text: str) -> float:
    for convert in (int, float):
        try:
            return convert(text)
        except ValueError:
            continue
    if ".." in text or "{" in text:
        raise InputError(f"{text!r:.40} stands for several numbers; give one, or use signmat sweep")
    raise InputError(f"{text!r:.40} is not a number; write arguments as in random:30x20,seed=1")


def _fixed(text: str) -> str:
    if "{" in text or "}" in text:
        raise InputError("a brace has no partner; write a list as {4,8,12}")
    return text


def _choices(text: str) -> list[str]:
    choices: list[str] = []
    for item in map(str.strip, text.strip("{}").split(",")):
        if not item:
            raise InputError(f"the list {text:.40} has an empty item; write a list as {{4,8,12}}")
        choices += _range(item) if ".." in item else [item]
        _require_few(len(choices))
    return choices


def _range(text: str) -> list[str]:
    """In decimal arithmetic, so that 0.1..0.3..0.1 ends at 0.3."""
    found = _RANGE.fullmatch(text)
    if found is None or (found[3] is None and not set(found[1] + found[2]).isdisjoint(".-")):
        raise InputError(f"{text!r:.40} is not a range; write 3..8, or with a step 4..32..4 or 0.1..0.5..0.1")
    first, last, step = (Decimal(part) for part in found.groups("1"))
    if last < first or not step:
        raise InputError(f"the range {text} does not rise; give the least value first, and a step above 0")
    _require_few(count := int((last - first) / step) + 1)
    return [f"{(first + index * step).normalize():f}" for index in range(count)]


def _require_few(count: int) -> None:
    if count > MOST_SPECS:
        raise InputError(f"it stands for more than {MOST_SPECS:,} matrices; shorten its ranges")
