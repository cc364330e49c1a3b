"""One solver on one matrix, and what was measured of it."""

from dataclasses import dataclass

from signmat.matrix import SignMatrix


@dataclass(frozen=True, kw_only=True)
class Conditions:
    """`max_seconds` and `max_bytes` cap the case's process. `time_limit` is the native solver's own, for each run."""

    tol: float = 1e-4
    repeats: int = 3
    threads: int = 1
    device: str = "cpu"
    max_seconds: float = 120
    max_bytes: int = 4 * 10**9
    time_limit: float | None = None


@dataclass(frozen=True)
class Case:
    name: str
    matrix: SignMatrix
    measure: str = "mc"
    solver: str = "native"


@dataclass(frozen=True, kw_only=True)
class Row:
    """`outcome` is "ok", or why there are no figures.

    `lower`, `upper` and `gap` are proved, for a peer too. `value` is the number that a peer itself reports, and `error`
    its relative distance from the middle of an interval of width `error_resolution` that holds the true value.
    `peak_bytes` is what the process took beyond its libraries.
    """

    name: str
    rows: int
    columns: int
    measure: str
    solver: str
    outcome: str
    status: str | None = None
    seconds: float | None = None
    repeats: int = 0
    svd_seconds: float | None = None
    peak_bytes: int | None = None
    steps: int | None = None
    lower: float | None = None
    upper: float | None = None
    gap: float | None = None
    value: float | None = None
    error: float | None = None
    error_resolution: float | None = None
