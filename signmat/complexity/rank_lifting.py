"""Carrying dc's witnesses from the core back to the user's matrix."""

from dataclasses import replace

import numpy as np

from signmat.certificates.witnesses import Factors, Obstruction, SignChanges
from signmat.complexity.core import Core
from signmat.matrix.storage import Signs


def lifted_lower(core: Core, witness: Obstruction) -> Obstruction:
    return replace(witness, rows=core.rows[witness.rows], columns=core.columns[witness.columns])


def lifted_upper(core: Core, signs: Signs, witness: Factors | SignChanges) -> Factors | SignChanges:
    return core.lifted(witness) if isinstance(witness, Factors) else _lifted_order(core, signs, witness)


def _lifted_order(core: Core, signs: Signs, witness: SignChanges) -> SignChanges:
    """A column that copies another stands next to it. One that came free in another way goes to the front."""
    view = signs.T if witness.transposed else signs
    # Signed places, as vectors of one dimension. The core gives a free column 0 or +-1, so they start at 2.
    places = np.zeros((len(witness.order), 1), dtype=np.intp)
    places[witness.order, 0] = witness.flips * (2 + np.arange(len(witness.order)))
    others = np.zeros((core.signs.size // len(places), 1), dtype=np.intp)
    if witness.transposed:
        signed_places = core.lifted(Factors(places, others)).U[:, 0]
    else:
        signed_places = core.lifted(Factors(others, places)).V[:, 0]
    order = np.argsort(np.abs(signed_places), kind="stable")
    flips = np.where(signed_places[order] < 0, np.int8(-1), np.int8(1))

    first = np.zeros(len(view), dtype=np.int8)  # each row's first observed sign, in the part arranged so far
    for place in reversed(range(len(order))):
        column = view[:, order[place]]
        if abs(signed_places[order[place]]) < 2:
            flips[place] = -1 if (column * first).sum() < 0 else 1
        first = np.where(column != 0, column * flips[place], first)
    return SignChanges(order, flips, witness.transposed)
