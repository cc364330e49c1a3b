"""The interval with which mc and tc open comes from counts, and its witnesses must prove as much."""

import numpy as np
import pytest

from signmat.certificates.checker import confirm
from signmat.complexity.plans.max_and_trace import opening_bracket
from signmat.matrix.kinds import Dense
from tests.oracles import odd_matrix


@pytest.mark.parametrize("measure", ["mc", "tc"])
def test_the_opening_witnesses_prove_the_opening_ends(measure):
    for seed in range(30):
        dense = Dense(np.array(odd_matrix(seed, largest=9), dtype=np.int8))
        for kind in (dense, dense.transposed(), dense.listed()):
            lower, upper = opening_bracket(measure, kind)
            assert confirm(measure, "lower", kind, lower).value >= lower.value
            assert confirm(measure, "upper", kind, upper).value == upper.value
