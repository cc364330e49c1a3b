"""The inputs of a sweep, and the keys under which a file of rows knows them."""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePath
from typing import Self

from signmat.budget import Budget
from signmat.constructions.specs import expanded, is_spec, looks_like_spec
from signmat.errors import InputError, SignmatError
from signmat.files import PathLike
from signmat.formats.reading import file_content
from signmat.text import printable

# Under any time limit, a short list of classes is written out, and its inputs are left for a later run.
_LEAST_SECONDS = 1.0


@dataclass(frozen=True)
class Source:
    """A spec, or a file with its content or the reason why that could not be had. `name` is its key."""

    name: str
    content: bytes | None = None
    problem: str | None = None

    @classmethod
    def named(cls, name: str, key: str) -> Self:
        if is_spec(name):
            return cls(key)
        try:
            return cls(key, file_content(name))
        except SignmatError as error:
            return cls(key, problem=str(error).removeprefix(printable(f"{name}: ")))

    @property
    def file_name(self) -> str:
        """Without its folder, for messages that are saved."""
        return os.path.basename(self.name)

    @property
    def sha256(self) -> str | None:
        return None if self.content is None else hashlib.sha256(self.content).hexdigest()


def key_of(name: str, rows: PathLike) -> str:
    """A spec itself, or a file's path from the folder of the rows. So it is the same from any working folder."""
    return name if is_spec(name) else _path_from(rows, name)


def moved_key(key: str, rows: PathLike, copy: PathLike) -> str:
    """The key that the same input has in a copy of the rows."""
    return key if looks_like_spec(key) else _path_from(copy, os.path.join(os.path.dirname(rows), key))


def _path_from(rows: PathLike, name: str) -> str:
    """The shorter of the ways with links followed and not, so that neither spells out the folders above both."""
    folder, file_name = os.path.split(os.path.abspath(name))
    start, ways = os.path.dirname(os.path.abspath(rows)), []
    for settled in (os.path.abspath, os.path.realpath):
        with suppress(ValueError):  # no path leads from one Windows drive to another
            ways.append(PurePath(os.path.relpath(os.path.join(settled(folder), file_name), settled(start))))
    path = min(ways, key=lambda way: len(way.parts), default=PurePath(folder, file_name)).as_posix()
    return f"./{path}" if looks_like_spec(path) else path


def input_names(inputs: PathLike | Iterable[PathLike], rows: PathLike, time_limit: float | None) -> dict[str, str]:
    """Each input once, by its key, with the ranges of specs written out."""
    budget = Budget.lasting(None if time_limit is None else max(time_limit, _LEAST_SECONDS))
    names: dict[str, str] = {}
    for given in [inputs] if isinstance(inputs, str) or not isinstance(inputs, Iterable) else inputs:
        if not isinstance(given, str | os.PathLike) or "\0" in (name := os.fsdecode(given)):
            raise InputError(f"{given!r:.40} is neither a path nor a spec; save a matrix with signmat.write first")
        if name == "-":
            raise InputError("a sweep cannot be resumed from standard input; save it as a file")
        for single in expanded(name, budget) if is_spec(name) else [name]:
            names.setdefault(key_of(single, rows), single)
    if not names:
        raise InputError("there is no input; give files or specs")
    return names
