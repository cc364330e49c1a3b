"""An analysis and a verdict, for the terminal."""

import math
from decimal import ROUND_FLOOR

from signmat.analysis import Analysis
from signmat.certificates import Verdict
from signmat.certificates.outward import interval_text, rounded
from signmat.complexity import Result, Status
from signmat.report.matrix import describe_matrix
from signmat.report.text import counted, printable
from signmat.report.witnesses import describe_witness

_NAMES = {"mc": "max complexity", "tc": "trace complexity", "dc": "sign rank"}
_STOPS = {
    Status.CONVERGED: "converged",
    Status.TIME_LIMIT: "stopped by the time limit",
    Status.EFFORT_LIMIT: "stopped at the default effort",
    Status.STALLED: "the solver got no further",
    Status.INTERRUPTED: "interrupted",
}


def describe_analysis(analysis: Analysis, name: str) -> str:
    return "\n\n".join([describe_matrix(analysis.matrix, name), *map(_describe_result, analysis.results)])


def describe_verdict(verdict: Verdict, name: str) -> str:
    lines = [describe_matrix(verdict.certificate.matrix, name), ""] if verdict.certificate else []
    lines += [f"{_headline(measure, *ends)}  proved" for measure, ends in verdict.intervals.items()]
    lines += [f"FAILED  {failure.part}: {printable(failure.reason)}" for failure in verdict.failures]
    closing = "proves every interval that it claims" if verdict.ok else "does not prove what it claims"
    return "\n".join([*lines, "", f"{printable(name)} {closing}."])


def _headline(measure: str, lower: float, upper: float) -> str:
    return f"{measure}  {_NAMES[measure]:<16}  {interval_text(lower, upper)}"


def _describe_result(result: Result) -> str:
    facts = [_STOPS[result.status], f"{result.seconds:.2f} s"]
    if result.measure != "dc" and result.gap > 0:
        facts.insert(1, f"gap {result.gap:.1e}")
    lines = [
        _meaning(result),
        f"lower end: {describe_witness(result.lower_witness, result.matrix)}",
        f"upper end: {describe_witness(result.upper_witness, result.matrix)}",
    ]
    if projection := result.projection:
        found = f"a draw worked at {projection.least_found:,}" if projection.least_found else "no draw worked in time"
        lines.append(
            f"estimate by random projection: {counted(projection.guaranteed, 'dimension')} guaranteed, {found}"
        )
    headline = f"{_headline(result.measure, result.lower, result.upper)}  ({', '.join(facts)})"
    return "\n    ".join([headline, *lines])


def _meaning(result: Result) -> str:
    side = min(result.matrix.shape)
    if result.measure == "dc":
        return f"The fewest dimensions in which row and column vectors get every sign right (at most {side:,} here)."
    if result.measure == "tc":
        return "The same as mc, with the vectors' average length in place of the longest (never above mc)."
    margin = rounded(1 if result.upper == 1 else math.nextafter(1 / result.upper, 0), 4, ROUND_FLOOR)
    return f"1 / the best margin: unit vectors can get every sign right by {margin} (mc is 1 to sqrt {side:,} here)."
