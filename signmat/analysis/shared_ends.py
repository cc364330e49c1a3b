"""tc <= mc: where a search was cut short, the other measure's witness may prove more than its own."""

from dataclasses import replace

import numpy as np

from signmat.certificates.checker import End, prove
from signmat.certificates.witnesses import Weights, Witness
from signmat.complexity import Result, Status


def with_shared_ends(mc: Result, tc: Result, tol: float) -> tuple[Result, Result]:
    n, m = mc.matrix.shape

    def offered(result: Result, end: End, witness: Witness) -> Result:
        bracket = result._bracket.tightened(end, prove(result.measure, end, result.matrix.to_dense(), witness))
        return replace(result, _bracket=bracket, status=Status.CONVERGED if bracket.closes(tol) else result.status)

    if tc.upper > mc.upper * (1 + tol):
        tc = offered(tc, "upper", mc.upper_witness)
    if tc.lower > mc.lower * (1 + tol):
        mc = offered(mc, "lower", Weights(tc.lower_witness.Q, np.ones(n), np.ones(m)))
    return mc, tc
