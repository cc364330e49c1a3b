"""What the sparse searches' steps take, in nominal seconds on one core, and the clock that stages are timed by."""

import math
from collections.abc import Callable
from time import monotonic

from signmat.budget import Budget
from signmat.solvers.search import Step, work
from signmat.solvers.sparse.descent import Descent
from signmat.solvers.sparse.graph import Nodes

# The speed is judged from about so many nominal seconds of recent work, and at first taken to be the nominal one.
_MEMORY, _FIRST_TRUST = 2.0, 0.2
# A step that seems slower than this had a compilation or a proof in it.
_SLOWEST = 8.0


class Clock:
    """Under a time limit it tells the time. Without one it counts nominal seconds, so that a run repeats."""

    def __init__(self, budget: Budget) -> None:
        self._is_timed, self._nominal = budget.deadline < math.inf, 0.0
        self._records: dict[str, list[float]] = {}
        self.turn_to("upper")

    @property
    def now(self) -> float:
        return monotonic() if self._is_timed else self._nominal

    @property
    def slowness(self) -> float:
        """Seconds on this clock for each nominal one of the present search."""
        return self._record[0] / self._record[1] if self._is_timed else 1.0

    def turn_to(self, search: str) -> None:
        """Each search has its own speed, as a machine may be quick at products and slow at decompositions."""
        self._record = self._records.setdefault(search, [_FIRST_TRUST, _FIRST_TRUST])
        self._last = self.now, 0.0

    def announce(self, seconds: float) -> Step:
        (then, nominal), self._last = self._last, (self.now, seconds)
        kept = math.exp(-nominal / _MEMORY)
        self._record[0] = kept * self._record[0] + min(self.now - then, _SLOWEST * nominal)
        self._record[1] = kept * self._record[1] + nominal
        self._nominal += seconds
        return work(seconds)


def stars_seconds(nodes: int, cells: float) -> float:
    """A pass of the stars over so many short cells. Beyond the caches it is slower."""
    return 3e-5 + nodes * 2.5e-8 + cells * (4e-9 + min(nodes * 1e-14, 1e-8))


class DescentCosts:
    """They depend on how many of the blocks' cells are short, which shows only on the way."""

    def __init__(self, descent: Descent) -> None:
        self._descent, self._graph, self.edges = descent, descent.graph, len(descent.graph.neighbours) / 2
        self._short_share = 0.15 if self._graph.background else 0.5

    def cells(self, product: float) -> float:
        return product / 2 if self._graph.is_symmetric else product

    def visited(self, nodes: Nodes) -> float:
        """A block visits all of its cells, or over a missing background only those listed."""
        return self.cells(math.prod(self._graph.sides_of(nodes))) if self._graph.background else self.edges

    def base_seconds(self) -> float:
        """A step without its blocks."""
        return 1.5 * stars_seconds(self._graph.size, self.edges) + 2e-4

    def block_seconds(self, nodes: float, cells: float, rank: int) -> float:
        """A step of a block that visits so many cells."""
        visit = 1e-9 + 2.3e-11 * rank if self._graph.background else 4e-9 + 1.1e-10 * rank
        short = self._short_share * cells
        return 2.5e-4 + cells * visit + short * (1e-8 + 2.2e-10 * rank) + nodes * rank * (2.5e-9 + 7e-12 * rank)

    def step_seconds(self) -> float:
        """A step with the present blocks. It notes how many of their cells were short in the last one."""
        blocks = self._descent.blocks
        visited = [self.visited(block.nodes) for block in blocks]
        if blocks and all(block.short_cells is not None for block in blocks):
            self._short_share = sum(block.short_cells or 0 for block in blocks) / sum(visited)
        costs = (
            self.block_seconds(len(block.nodes), cells, block.rank)
            for block, cells in zip(blocks, visited, strict=True)
        )
        return self.base_seconds() + sum(costs)

    def fit_seconds(self) -> float:
        """A step of the stars alone, beside the present blocks."""
        visited = sum(self.visited(block.nodes) for block in self._descent.blocks)
        return stars_seconds(self._graph.size, self.edges + self._short_share * visited)


def piece_seconds(rows: float, columns: float, *, is_symmetric: bool) -> float:
    """A step of the splitting, which decomposes a matrix of the shorter side."""
    short = min(rows, columns)
    products = rows * columns * (5e-9 + short * (1e-11 if is_symmetric else 3e-11))
    return 2.2e-4 + products + short**2 * (5.5e-8 + 4.5e-11 * short)


def partition_seconds(nodes: int, edges: float) -> float:
    return 2e-3 + 1.5e-6 * edges + 1e-6 * nodes


def largest(seconds_of: Callable[[float], float], seconds: float, least: float, most: float) -> int:
    """About the largest size from `least` to `most` that takes no longer, or else the least."""
    size = most
    while size > least and seconds_of(size) > seconds:
        size /= 1.04
    return math.ceil(max(size, min(least, most)))
