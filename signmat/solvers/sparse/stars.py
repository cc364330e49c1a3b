"""The stars: a private axis for each line, which makes up what its cells lack.

A line has a weight w and an axis of squared length alpha. With the share A = alpha w, a cell that lacks t has
e = t / (A + B), and the weighted sum of the squared lengths is a squared hinge loss. The axes descend on that sum. For
mc the weights ascend, towards the longest lines, which evens out the lengths.
"""

import math
from typing import NamedTuple

import numpy as np

from signmat.matrix.kinds import Floats
from signmat.matrix.validation import Array
from signmat.solvers.compiled import compiled
from signmat.solvers.sparse.graph import Graph, Nodes

# The columns of a tally, which sums over the cells of each node: e^2 B^2 / beta, q e^2, and q / (A + B).
SPILL, LOAD, STIFFNESS = range(3)
# The columns of `Stars.table`.
WEIGHT, AXIS = range(2)


class Shortfalls(NamedTuple):
    """Cells by their two nodes, with Y t for each."""

    rows: Nodes
    columns: Nodes
    lacking: Floats


class Pace(NamedTuple):
    """How the stars move. `floor` is the least axis, over the measure; `barrier` keeps the weights off 0."""

    rate: float
    floor: float
    barrier: float
    most_gain: float = 10.0
    is_brisk: bool = False


def between(first: float, last: float, done: float) -> float:
    """What falls geometrically from `first` to `last`, when that part of the way is `done`."""
    return first * (last / first) ** done


class Stars:
    def __init__(self, graph: Graph) -> None:
        self.graph, self.table = graph, np.ones((graph.size, 2))
        for side in graph.sides:
            self.table[side, WEIGHT] = 1 / (side.stop - side.start) if graph.shares is None else graph.shares[side]
        # The sign tells which way the weight last moved, and the magnitude grows while it keeps that way.
        self._gains = np.ones(graph.size, dtype=np.float32)
        self.lengths, self.mean = np.ones(graph.size), 1.0

    @property
    def weights(self) -> Floats:
        return self.table[:, WEIGHT]

    @property
    def shares(self) -> Floats:
        return self.table[:, WEIGHT] * self.table[:, AXIS]

    def measure(self, squares: Floats, tally: Floats) -> float:
        """The upper end that they give now, beside vectors of these squared lengths."""
        sides = [
            _lengths(self.table[side], squares[side], tally[side], self.lengths[side]) for side in self.graph.sides
        ]
        self._means = [mean for mean, _ in sides]
        self.mean = math.sqrt(sides[0][0] * sides[-1][0])
        return math.sqrt(sides[0][1] * sides[-1][1]) if self.graph.shares is None else self.mean

    def move(self, tally: Floats, pace: Pace) -> None:
        """After `measure`, with the same tally."""
        for side, mean in zip(self.graph.sides, self._means, strict=True):
            _move_axes(self.table[side], tally[side], pace.floor * self.mean, pace.is_brisk)
            if self.graph.shares is None:
                parts = self.table[side], self._gains[side], self.lengths[side]
                _move_weights(*parts, mean, pace.rate, pace.barrier, pace.most_gain)

    def rising(self) -> Array:
        """Which lines have been too long for a dozen steps on end."""
        return (self._gains > 3) & (self.excess() > 0.003)

    def excess(self) -> Floats:
        """How far each line is longer than the weighted mean of its side, as a part of that."""
        sides = zip(self.graph.sides, self._means, strict=True)
        return np.concatenate([self.lengths[side] / mean - 1 for side, mean in sides])


@compiled
def add_to_tally(tally: Floats, table: Floats, rows: Nodes, columns: Nodes, lacking: Floats) -> None:
    for cell in range(len(rows)):
        a, b = rows[cell], columns[cell]
        p, q = table[a, WEIGHT], table[b, WEIGHT]
        A, B = p * table[a, AXIS], q * table[b, AXIS]
        ease = 1 / (A + B)
        square = (lacking[cell] * ease) ** 2
        tally[a, SPILL] += square * B * q
        tally[a, LOAD] += square * q
        tally[a, STIFFNESS] += ease * q
        if a != b:
            tally[b, SPILL] += square * A * p
            tally[b, LOAD] += square * p
            tally[b, STIFFNESS] += ease * p


@compiled
def _lengths(table: Floats, squares: Floats, tally: Floats, lengths: Floats) -> tuple[float, float]:
    mean = longest = 0.0
    for a in range(len(table)):
        lengths[a] = squares[a] + table[a, AXIS] + tally[a, SPILL]
        mean += table[a, WEIGHT] * lengths[a]
        longest = max(longest, lengths[a])
    return mean, longest if math.isfinite(mean) else math.inf


@compiled
def _move_axes(table: Floats, tally: Floats, floor: float, is_brisk: bool) -> None:
    """An axis is best where p sum(q e^2) = 1."""
    for a in range(len(table)):
        factor = math.sqrt(min(max(table[a, WEIGHT] * tally[a, LOAD], 0.25), 4.0))
        table[a, AXIS] = max(floor, table[a, AXIS] * (factor if is_brisk else math.sqrt(factor)))


@compiled
def _move_weights(
    table: Floats, gains: Floats, lengths: Floats, mean: float, rate: float, barrier: float, most_gain: float
) -> None:
    total = 0.0
    for a in range(len(table)):
        excess = lengths[a] / mean - 1 + barrier / (len(table) * table[a, WEIGHT])
        gain = min(1.1 * abs(gains[a]), most_gain) if excess * gains[a] > 0 else max(abs(gains[a]) / 2, 1.0)
        gains[a] = math.copysign(gain, excess)
        change = min(max(rate * gain * excess, -0.3), 0.3)
        table[a, WEIGHT] *= (2 + change) / (2 - change)
        total += table[a, WEIGHT]
    for a in range(len(table)):
        table[a, WEIGHT] /= total
