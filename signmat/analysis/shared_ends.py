"""tc <= mc: where a search was cut short, the other measure's witness may prove more than its own."""

import numpy as np

from signmat.certificates.witnesses import Weights
from signmat.complexity.result import Result, tightened


def with_shared_ends(mc: Result, tc: Result, tol: float) -> tuple[Result, Result]:
    n, m = mc.matrix.shape
    if tc.upper > mc.upper * (1 + tol):
        tc = tightened(tc, "upper", mc.upper_witness, tol)
    if tc.lower > mc.lower * (1 + tol):
        mc = tightened(mc, "lower", Weights(tc.lower_witness.Q, np.ones(n), np.ones(m)), tol)
    return mc, tc
