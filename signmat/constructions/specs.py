"""Spec strings, which name a matrix on the command line.

A spec is `name:arguments`, followed by any number of `@name:arguments` that transform it, left to right. The arguments
are those of the Python function, by position or as `key=value`: `random:30x20,seed=1`, `paley:12@power:2@padded:200`.
"""

import inspect
import re
from collections.abc import Callable, Mapping
from difflib import get_close_matches

import numpy as np

from signmat.constructions.combinations import padded, tensor_power
from signmat.constructions.hadamard_matrices import hadamard, paley, sylvester
from signmat.constructions.random_matrices import planted, random
from signmat.constructions.triangular_matrices import triangular
from signmat.errors import InputError
from signmat.matrix.sign_matrix import SignMatrix, from_signs

_Builders = Mapping[str, Callable[..., SignMatrix]]

_FAMILIES: _Builders = {
    "hadamard": hadamard,
    "sylvester": sylvester,
    "paley": paley,
    "triangular": triangular,
    "random": random,
    "planted": planted,
}
_TRANSFORMS: _Builders = {"power": tensor_power, "padded": padded}
_SIGNS = {"+": 1, "-": -1, "−": -1, "?": 0}


def looks_like_spec(text: str) -> bool:
    """Whether text that names no file was meant as a spec. One letter before the colon is a Windows drive."""
    return bool(re.match(r"[A-Za-z][\w-]+:(?!//)", text)) or text in _FAMILIES


def from_spec(spec: str) -> SignMatrix:
    """The matrix that a spec string names.

    >>> from_spec("signs:++-/+-?")
    SignMatrix(2 x 3: 3 positive, 2 negative, 1 missing)
    >>> from_spec("triangular:3@power:2@padded:16").shape
    (16, 16)
    """
    first, *transforms = spec.split("@")
    try:
        matrix = _literal(first.removeprefix("signs:")) if first.startswith("signs:") else _built(first, _FAMILIES)
        for transform in transforms:
            matrix = _built(transform, _TRANSFORMS, matrix)
    except InputError as error:
        raise InputError(f"spec {spec!r:.80}: {error}") from error
    return matrix


def _literal(text: str) -> SignMatrix:
    rows = text.split("/")
    for number, row in enumerate(rows, 1):
        if stray := next((character for character in row if character not in _SIGNS), None):
            raise InputError(f"row {number} holds {stray!r}; write rows of +, - and ?, with / between rows")
        if len(row) != len(rows[0]):
            raise InputError(
                f"row {number} has length {len(row)} and row 1 has length {len(rows[0])}; write ? for a missing entry"
            )
    signs = np.array([[_SIGNS[character] for character in row] for row in rows])
    return from_signs(signs, "rows as written: + is +1, - is -1, ? is missing")


def _built(step: str, builders: _Builders, *operand: SignMatrix) -> SignMatrix:
    name, _, text = step.partition(":")
    if name not in builders:
        raise InputError(_unknown(name, builders))
    positional, named = _arguments(text)
    signature = inspect.signature(builders[name])
    try:
        bound = signature.bind(*operand, *positional, **named)
    except TypeError as error:
        raise InputError(f"{error}; write {name}:{_usage(signature, len(operand))}") from error
    return builders[name](*bound.args, **bound.kwargs)


def _unknown(name: str, builders: _Builders) -> str:
    if name in _TRANSFORMS:
        return f"{name} transforms another matrix; put it after one, as in triangular:3@{name}:4"
    names = [*builders, "signs"] if builders is _FAMILIES else list(builders)
    close = get_close_matches(name, [known for known in names if known != name], n=1)
    hint = f" (did you mean {close[0]}?)" if close else ""
    return f"{name!r} is not known here{hint}; write name:arguments with one of {', '.join(names)}"


def _usage(signature: inspect.Signature, skipped: int) -> str:
    parts = []
    for parameter in list(signature.parameters.values())[skipped:]:
        if parameter.default is parameter.empty:
            parts.append(parameter.name.upper())
        elif parameter.kind is parameter.KEYWORD_ONLY:
            parts.append(f"[,{parameter.name}={parameter.default}]")
        else:
            parts.append(f"[x{parameter.name.upper()}]")
    return "".join(parts)


def _arguments(text: str) -> tuple[list[float], dict[str, float]]:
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
    raise InputError(f"{text!r:.40} is not a number; write arguments as in random:30x20,seed=1")
