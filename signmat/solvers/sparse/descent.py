"""The upper search: blocks, a shared axis and stars move together, and every state of theirs is a witness.

Block 0 is the core. The other rows have at least g on the shared axis, and the other columns at least g', with
g g' >= 1. The core's rows need only 1 / g' there, and its columns 1 / g, so a larger g moves length from the hardest
lines to the rest.
"""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from signmat.certificates import witnesses
from signmat.matrix.kinds import Floats, Indices, Signs
from signmat.solvers.compiled import compiled, in_threads
from signmat.solvers.sparse.blocks import Block, Pulls
from signmat.solvers.sparse.graph import Edges, Graph, Nodes, end_to_end, stored_type
from signmat.solvers.sparse.parts import grouped
from signmat.solvers.sparse.stars import AXIS, LOAD, SPILL, STIFFNESS, WEIGHT, Pace, Shortfalls, Stars

STEPS_BETWEEN_ROTATIONS = 10
# With no line outside the core, this g leaves its first axis as good as free.
_UNBOUND = 1e3
_FETCHED = 1024
_OVER_FLOOR = 1 + 1e-6
_LEAST_FOR_LANES, _LEAST_NODES_FOR_LANES = 400, 50_000


class Home(NamedTuple):
    nodes: Nodes
    rank: int


class Descent:
    def __init__(self, graph: Graph, seed: int, threads: int) -> None:
        self.graph, self.stars, self._threads = graph, Stars(graph), threads
        self._generator = np.random.default_rng(seed)
        self.outside = np.full(2, float(-graph.background))
        self.blocks: list[Block] = []
        self.has_core, self.homes = False, np.full(graph.size, -1, dtype=np.int32)
        self.rehome([], has_core=False)

    @property
    def core(self) -> Nodes:
        return self.blocks[0].nodes if self.has_core else np.zeros(0, dtype=np.int32)

    def rehome(self, homes: Sequence[Home], *, has_core: bool) -> None:
        """A new block starts from the old one that held its first line, or the core from the core."""
        graph, old_blocks, old_homes = self.graph, self.blocks, self.homes
        old_core = old_blocks[0] if self.has_core else None
        self.has_core, self.blocks = has_core, []
        self.homes, places = np.full(graph.size, -1, dtype=np.int32), np.zeros(graph.size, dtype=np.int32)
        for index, home in enumerate(homes):
            self.homes[home.nodes], places[home.nodes] = index, np.arange(len(home.nodes))
        if graph.background:
            is_whole = len(homes) == 1 and len(homes[0].nodes) == graph.size
            kept = self.outside if has_core and self.outside.max() < _UNBOUND else np.ones(2)
            self.outside = np.full(2, _UNBOUND) if is_whole and has_core else kept

        rows, columns, signs = graph.edges()
        own = np.where(self.homes[rows] == self.homes[columns], self.homes[rows], -1)
        inside = grouped(np.flatnonzero(own >= 0), own[own >= 0], len(homes))
        for index, ((nodes, rank), cells) in enumerate(zip(homes, inside, strict=True)):
            vectors = self._generator.standard_normal((len(nodes), rank), dtype=np.float32)
            vectors *= 0.1 / math.sqrt(rank)
            if graph.background:
                vectors[:, 0] = 1
            block = Block(graph, nodes, Edges(places[rows[cells]], places[columns[cells]], signs[cells]), vectors)
            source = int(old_homes[nodes[0]])
            if has_core and index == 0:
                old = old_core
            else:
                old = old_blocks[source] if source >= 0 and old_blocks[source] is not old_core else None
            if old:
                block.take_over(old)
            self.blocks.append(block)
        self._settle(self._floors())

    def step(self, rate: float, pace: Pace) -> None:
        stars, floors = self.stars, self._floors()
        tally, outer = self.between_homes(stars.table)
        slopes, squares = self.shared + outer[:, 0], self.squares.copy()

        def descend(block: Block, lanes: int = 1) -> None:
            nodes, table = block.nodes, stars.table[block.nodes]
            pulls, *others = in_threads(partial(block.pulls, table, lanes=lanes), range(lanes), lanes)
            for other in others:
                pulls = Pulls(pulls.vectors + other.vectors, pulls.tally + other.tally, pulls.cells + other.cells)
            tally[nodes] += pulls.tally
            slopes[nodes] = block.descend(pulls, table, outer[nodes], floors[nodes], rate)

        alone = int(self.has_core and len(self.core) >= _LEAST_FOR_LANES)
        for block in self.blocks[:alone]:
            descend(block, self._threads)
        in_threads(descend, self.blocks[alone:], self._threads)
        stars.measure(squares, tally)
        if self.graph.background and self.outside[0] < _UNBOUND:
            self._move_outside(stars.weights * self.shared * slopes, 0.02 * min(1, 10 * rate))
        stars.move(tally, pace)
        self._settle(self._floors())

    def rotate(self) -> None:
        in_threads(lambda block: block.rotate(self.stars.weights[block.nodes]), self.blocks, self._threads)

    def between_homes(self, table: Floats) -> tuple[Floats, Floats]:
        """The tally of the listed cells between homes; and their pull and their stiffness on the shared axis."""
        graph = self.graph
        tally, outer, records = (
            np.empty((graph.size, 3)),
            np.empty((graph.size, 2)),
            _packed(table, self.shared, self.homes),
        )
        lanes = self._threads if graph.size >= _LEAST_NODES_FOR_LANES else 1
        ends = np.linspace(0, graph.size, lanes + 1).astype(int).tolist()
        work = partial(_sum_between, tally, outer, records, graph.starts, graph.neighbours, graph.signs)
        in_threads(lambda lane: work(ends[lane], ends[lane + 1]), range(lanes), lanes)
        return tally, outer

    def shortfalls(self) -> Iterator[Shortfalls]:
        """The cells in blocks with a margin below 1."""
        for block in self.blocks:
            rows, columns, lacking = zip(
                *([part.copy() for part in cells] for cells in block.shortfalls()), strict=True
            )
            nodes = block.nodes
            yield Shortfalls(nodes[np.concatenate(rows)], nodes[np.concatenate(columns)], np.concatenate(lacking))

    def rounded(self) -> type[np.floating[Any]]:
        """Rounds the vectors as they will be stored, upward on the shared axis, and returns that type."""
        dtype = stored_type(sum(sum(self.graph.sides_of(block.nodes)) * block.rank for block in self.blocks))
        if dtype is np.float16:
            for block in self.blocks:
                if self.graph.background:
                    block.vectors[:, 0] *= 1 + 2.0**-11
                block.vectors[...] = block.vectors.astype(dtype)
            self._settle(self._floors())
        return dtype

    def witness(self, table: Floats, dtype: type[np.floating[Any]]) -> witnesses.Stars:
        """With these stars, for the graph's own matrix."""
        graph, blocks = self.graph, self.blocks
        rows, columns = table[graph.sides[0]], table[graph.sides[-1]]
        return witnesses.Stars(
            *graph.own_classes(),
            np.array([(*graph.sides_of(block.nodes), block.rank) for block in blocks], dtype=np.int32).reshape(-1, 3),
            end_to_end([block.nodes[block.rows] for block in blocks], np.int32),
            end_to_end([block.nodes[block.columns] - graph.first_column for block in blocks], np.int32),
            end_to_end([block.vectors[block.rows] for block in blocks], dtype),
            end_to_end([block.factors()[1].astype(dtype) for block in blocks], dtype),
            self.outside * _OVER_FLOOR,
            *(part.astype(np.float32) for side in (rows, columns) for part in (side[:, AXIS], side.prod(axis=1))),
        )

    def products(self, nodes: Nodes) -> Floats:
        """z on the rows and columns among these nodes."""
        rows, columns = (nodes[side] for side in self.graph.split(nodes))
        products = np.outer(-self.shared[rows].astype(np.float32), self.shared[columns].astype(np.float32))
        row_homes, column_homes = self.homes[rows], self.homes[columns]
        homes, counts = np.unique(row_homes[row_homes >= 0], return_counts=True)
        for home in homes[counts > 1 if len(homes) > 8 else slice(None)]:
            block, own_rows, own_columns = self.blocks[home], row_homes == home, column_homes == home
            left = block.vectors[np.searchsorted(block.nodes, rows[own_rows])]
            right = block.vectors[np.searchsorted(block.nodes, columns[own_columns])] * block.signature
            products[np.ix_(own_rows, own_columns)] = left @ right.T
        return products

    def _floors(self) -> Floats:
        """The least coordinate that each node may have on the shared axis."""
        if not self.graph.background:
            return np.full(self.graph.size, -np.inf)
        floors, n = np.full(self.graph.size, self.outside[0]), self.graph.shape[0]
        floors[n:] = self.outside[1]
        floors[self.core] = np.where(self.core < n, 1 / self.outside[1], 1 / self.outside[0])
        return floors * _OVER_FLOOR

    def _settle(self, floors: Floats) -> None:
        """Raises the shared coordinates to their floors, and notes them and the vectors' squared lengths."""
        self.shared = floors if self.graph.background else np.zeros(self.graph.size)
        self.squares = self.shared**2
        for block in self.blocks:
            _settle(block.nodes, block.vectors, bool(self.graph.background), self.shared, self.squares)

    def _move_outside(self, slopes: Floats, rate: float) -> None:
        """`slopes` holds what each node would pay for a relative rise of its floor."""
        in_core = np.zeros(self.graph.size, dtype=bool)
        in_core[self.core] = True
        sides = self.graph.sides[0], self.graph.sides[-1]
        pay = np.array([max(slopes[side][~in_core[side]].sum(), 0) for side in sides])
        save = np.array([max(slopes[side][in_core[side]].sum(), 0) for side in reversed(sides)])
        outside = self.outside * np.exp(2 * rate * (save - pay) / (save.sum() + pay.sum() + 1e-300))
        outside = np.minimum(outside, math.sqrt(self.stars.mean))
        self.outside = outside / min(math.sqrt(outside.prod()), 1)


@compiled
def _packed(table: Floats, shared: Floats, homes: Nodes) -> Floats:
    """All that a neighbour needs of a node, side by side: in a large graph the time goes to fetching it."""
    records = np.empty((len(table), 4), np.float32)
    for a in range(len(table)):
        records[a, 0], records[a, 1] = table[a, WEIGHT], table[a, WEIGHT] * table[a, AXIS]
        records[a, 2], records[a, 3] = shared[a], homes[a]
    return records


@compiled
def _sum_between(
    tally: Floats,
    outer: Floats,
    records: Floats,
    starts: Indices,
    neighbours: Nodes,
    signs: Signs,
    first: int,
    end: int,
) -> None:
    fetched, low, high = np.empty((_FETCHED, 4), np.float32), 0, 0
    for a in range(first, end):
        A, x, home = records[a, 1], records[a, 2], records[a, 3]
        spill = load = stiffness = pull = 0.0
        for edge in range(starts[a], starts[a + 1]):
            if edge >= high:  # in a loop of their own, many fetches are under way at once
                low, high = edge, min(edge + _FETCHED, starts[end])
                for k in range(high - low):
                    for field in range(4):
                        fetched[k, field] = records[np.uint64(neighbours[np.uint64(low + k)]), field]
            b = np.uint64(edge - low)
            q, B, y = fetched[b, 0], fetched[b, 1], fetched[b, 2]
            ease = np.float64((signs[edge] != 0) & ((home < 0) | (home != fetched[b, 3]))) / (A + B)
            amount = (signs[edge] + np.float64(x) * y) * ease
            spill += amount * amount * B * q
            load += amount * amount * q
            stiffness += ease * q
            pull += amount * q * y
        tally[a, SPILL], tally[a, LOAD], tally[a, STIFFNESS] = spill, load, stiffness
        outer[a, 0], outer[a, 1] = pull, stiffness


@compiled
def _settle(nodes: Nodes, vectors: Floats, has_shared_axis: bool, shared: Floats, squares: Floats) -> None:
    for place in range(len(nodes)):
        u, square = vectors[place], np.float32(0)
        if has_shared_axis:
            u[0] = max(u[0], shared[nodes[place]])
            shared[nodes[place]] = u[0]
        for axis in range(len(u)):
            square += u[axis] * u[axis]
        squares[nodes[place]] = square
