"""Which lines get blocks, and of what rank, so that a step of the descent takes the time allowed."""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from signmat.matrix.kinds import Floats, Indices
from signmat.matrix.validation import Array
from signmat.solvers.search import Step
from signmat.solvers.sparse.costs import Clock, DescentCosts, largest, partition_seconds
from signmat.solvers.sparse.descent import STEPS_BETWEEN_ROTATIONS, Descent, Home
from signmat.solvers.sparse.graph import Nodes
from signmat.solvers.sparse.parts import partition
from signmat.solvers.sparse.stars import Pace

# The most numbers in the blocks' vectors, on both sides together, which bounds the certificate and the memory.
_MOST_NUMBERS = {"mc": 16_000_000, "tc": 60_000_000}
_FIRST_CORE, _GROWTH = 400, 1.3
# The side blocks of mc: their side and rank, and their part of a step's time.
_SIDE, _SIDE_RANK, _SIDE_SHARE = 200, 64, 0.3
# A line within this part of the mean length may need a block, once the mean has fallen.
_NEEDY = 0.2
# By what part the core may grow at a time, once the descent cools.
_ADMITTED = 0.05
_SMALL_COMPONENT = 64
# Smaller blocks for tc gain next to nothing over the stars.
_LEAST_PART, _LEAST_RANK = 100, 40


class Housing:
    def __init__(self, descent: Descent, costs: DescentCosts, clock: Clock) -> None:
        self._descent, self._costs, self._clock, self._graph = descent, costs, clock, descent.graph
        self._whole = math.sqrt(math.prod(self._graph.shape))
        self._most_numbers = _MOST_NUMBERS["mc" if self._graph.shares is None else "tc"]
        self._core_side = 0.0
        self._sides: list[Nodes] = []

    def whole_seconds(self) -> float:
        """A step with one block for all lines."""
        costs, nodes = self._costs, np.arange(self._graph.size, dtype=np.int32)
        return costs.base_seconds() + costs.block_seconds(len(nodes), costs.visited(nodes), self._rank(self._whole, 1))

    def cover(self, seconds: float, gap: float) -> None:
        """Over a missing background only the listed cells cost, so one block holds all lines."""
        size = self._graph.size
        most = min(128 if gap > 0.003 else 192, max(self._most_numbers // sum(self._graph.shape), 2), size)
        least = max([block.rank for block in self._descent.blocks] + [8])
        rank = largest(lambda rank: self._costs.block_seconds(size, self._costs.edges, int(rank)), seconds, least, most)
        self._descent.rehome([Home(np.arange(size, dtype=np.int32), rank)], has_core=True)

    def cut(self, seconds: float) -> Iterator[Step]:
        """tc weighs all lines, so all get a block, as large as the time and the room allow."""
        graph, descent = self._graph, self._descent

        def rank(side: float) -> int:
            return min(max(math.ceil(0.4 * side), _LEAST_RANK), 800, self._most_numbers // sum(graph.shape))

        def step_seconds(side: float) -> float:
            count = self._whole / side
            return self._costs.base_seconds() + count * self._costs.block_seconds(
                graph.size / count, self._costs.cells(side**2), rank(side)
            )

        roomy = max(4.0 * self._most_numbers / sum(graph.shape), _LEAST_PART)
        side: float = largest(step_seconds, seconds, _LEAST_PART, min(self._whole, roomy))
        side = self._whole if self._whole / _GROWTH < side and self._whole <= roomy else side
        if rank(side) < _LEAST_RANK or (step_seconds(side) > 2 * seconds and side < self._whole):
            return
        yield self._clock.announce(partition_seconds(graph.size, self._costs.edges))
        parts = partition(graph, np.arange(graph.size, dtype=np.int32), descent.stars.shares, side)
        homes = [Home(part, min(rank(side), len(part) + 1)) for part in parts]
        if len(parts) > 1:
            descent.rehome([], has_core=False)  # the old vectors would fit badly, and their memory is needed
        descent.rehome(homes, has_core=len(parts) == 1)

    def grow_core(self, steps: float, gap: float, end: float) -> Iterator[Step]:
        """mc's core takes the heaviest lines a few at a time, as their weights come out, and never drops one.

        It grows while so many steps would still fit. What a step costs shows only on the way.
        """
        graph, clock = self._graph, self._clock

        def step_seconds(side: float) -> float:
            nodes = graph.size * side / self._whole
            return self._costs.block_seconds(nodes, self._costs.cells(side**2), self._rank(side, gap))

        def allowed() -> float:
            return max(
                (end - clock.now) / clock.slowness / (steps + STEPS_BETWEEN_ROTATIONS) - self._costs.base_seconds(), 0
            )

        def next_side(least: float) -> float:
            needy = min(len(self._needy()), self._most_side_nodes())
            side_seconds = min(_SIDE_SHARE * allowed(), needy * self._seconds_per_side_node())
            wanted = largest(step_seconds, allowed() - side_seconds, least, most)
            if wanted > self._whole / _GROWTH:
                wanted = math.ceil(self._whole)
            return min(wanted, max(_GROWTH * self._core_side, _FIRST_CORE))

        def roomy(side: float) -> float:
            return 2 * side * self._rank(side, gap)

        most = largest(roomy, self._most_numbers / 2, _FIRST_CORE, self._whole)
        side, has_sides = next_side(max(self._core_side, _FIRST_CORE / 2)), False
        while True:
            is_grown, self._core_side = side < max(_GROWTH * self._core_side, _FIRST_CORE), side
            self._rehome(gap)
            if is_grown or not has_sides:
                nodes = self._neediest(_SIDE_SHARE * allowed() / self._seconds_per_side_node())
                yield clock.announce(partition_seconds(len(nodes), self._costs.edges * len(nodes) / graph.size))
                self._sides, has_sides = partition(graph, nodes, self._descent.stars.shares, _SIDE), True
                self._rehome(gap)
            if is_grown:
                return
            for _ in range(STEPS_BETWEEN_ROTATIONS):
                yield clock.announce(self._costs.step_seconds())
                self._descent.step(0.2, Pace(0.3, 0.1, 0.02))
            self._descent.rotate()
            side = next_side(side)

    def admit(self) -> None:
        """As the mean falls, it lays bare light groups of lines that stars cannot shorten. They join the core."""
        descent = self._descent
        is_rising = self._by_component(descent.stars.rising()) > 0.5
        is_rising[descent.core] = False
        nodes = np.flatnonzero(is_rising).astype(np.int32)
        longest = np.argsort(-self._by_component(descent.stars.excess())[nodes], kind="stable")
        if (nodes := nodes[longest[: int(_ADMITTED * len(descent.core))]]).size:
            core = np.union1d(descent.core, nodes)
            self._core_side = max(self._core_side, math.sqrt(math.prod(self._graph.sides_of(core))))
            self._house(core, descent.blocks[0].rank)

    def _rehome(self, gap: float) -> None:
        descent = self._descent
        weights = self._by_component(descent.stars.weights)
        weights[descent.core] = 2
        rank = max(self._rank(self._core_side, gap), descent.blocks[0].rank if descent.blocks else 0)
        self._house(self._graph.heaviest(weights, self._core_side), rank)

    def _house(self, core: Nodes, rank: int) -> None:
        graph, descent = self._graph, self._descent
        is_free = np.ones(graph.size, dtype=bool)
        is_free[core] = False
        self._sides = [part for part in (part[is_free[part]] for part in self._sides) if all(graph.sides_of(part))]
        homes = [Home(part, min(_SIDE_RANK, len(part) + 1)) for part in self._sides]
        descent.rehome([Home(core, rank), *homes], has_core=True)

    def _needy(self) -> Indices:
        """The lines beside the core that are long, or have a side block already."""
        descent = self._descent
        is_needy = self._by_component((descent.stars.excess() > -_NEEDY) | (descent.homes > 0)) > 0
        is_needy[descent.core] = False
        return np.flatnonzero(is_needy)

    def _most_side_nodes(self) -> int:
        return int(self._most_numbers / 2 / _SIDE_RANK / (2 if self._graph.is_symmetric else 1))

    def _neediest(self, most: float) -> Nodes:
        nodes, most = self._needy(), min(most, self._most_side_nodes())
        # A small clique is light until the mean falls to its length, but its degrees give it away.
        needs = self._by_component(self._descent.stars.weights * np.diff(self._graph.starts) ** 2)
        heaviest = np.argsort(-needs[nodes], kind="stable")[: int(most)]
        return np.sort(nodes[heaviest]).astype(np.int32)

    def _by_component(self, values: Array) -> Floats:
        """The lines of a small component all get their mean, so that it goes into a block whole."""
        (small, labels), means = self._small_components, values.astype(np.float64)
        means[small] = (np.bincount(labels, means[small]) / np.bincount(labels))[labels]
        return means

    @cached_property
    def _small_components(self) -> tuple[Array, Array]:
        graph = self._graph
        edges = csr_array((graph.signs, graph.neighbours, graph.starts), shape=(graph.size, graph.size))
        labels = connected_components(edges, connection="strong")[1]
        small = np.flatnonzero(np.bincount(labels)[labels] <= _SMALL_COMPONENT)
        return small, np.unique(labels[small], return_inverse=True)[1]

    def _rank(self, side: float, gap: float) -> int:
        return min(max(32 * math.ceil(side / 96), 64), 320 if gap > 0.02 else 416, self._graph.size + 1)

    def _seconds_per_side_node(self) -> float:
        nodes = _SIDE * (1 if self._graph.is_symmetric else 2)
        return self._costs.block_seconds(nodes, self._costs.cells(_SIDE**2), _SIDE_RANK) / nodes
