"""The end of an upper search: the blocks stand still, as they will be stored, and the stars settle round them."""

import copy
import math
from collections.abc import Generator

import numpy as np

from signmat.solvers.search import Estimate, Step
from signmat.solvers.sparse.costs import Clock, DescentCosts, stars_seconds
from signmat.solvers.sparse.descent import Descent
from signmat.solvers.sparse.stars import Pace, Shortfalls, add_to_tally, between


def fit_stars(
    descent: Descent, costs: DescentCosts, clock: Clock, steps: int, barriers: tuple[float, float], *, in_place: bool
) -> Generator[Step, None, Estimate]:
    """The best that they reach makes the witness. Unless `in_place`, the descent keeps the stars that it had."""
    graph = descent.graph
    yield clock.announce(costs.step_seconds())
    dtype = descent.rounded()
    inside = [Shortfalls(*map(np.concatenate, zip(*descent.shortfalls(), strict=True)))] if descent.blocks else []
    count = costs.edges + sum(len(cells.rows) for cells in inside)
    stars = descent.stars if in_place else copy.deepcopy(descent.stars, {id(graph): graph})
    best, table = math.inf, stars.table
    for step in range(steps):
        yield clock.announce(stars_seconds(graph.size, count))
        tally = descent.between_homes(stars.table)[0]
        for cells in inside:
            add_to_tally(tally, stars.table, *cells)
        if (value := stars.measure(descent.squares, tally)) < best:
            best, table = value, stars.table.copy()
        stars.move(tally, Pace(0.25, 1e-6, between(*barriers, step / steps), is_brisk=True))
    witness = descent.witness(table, dtype)
    return Estimate(best, lambda: witness)
