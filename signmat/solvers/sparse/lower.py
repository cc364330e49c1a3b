"""A stage of the lower search: the largest pieces that the time allows, split until only their finish is left."""

import math
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import Any

import numpy as np

from signmat.certificates.rules.pieces import piece_bytes
from signmat.solvers.compiled import in_threads
from signmat.solvers.search import Estimate, Step
from signmat.solvers.sparse.costs import Clock, largest, partition_seconds, piece_seconds
from signmat.solvers.sparse.descent import Descent
from signmat.solvers.sparse.graph import Graph, stored_type
from signmat.solvers.sparse.parts import partition
from signmat.solvers.sparse.pieces import MaxWeights, Piece, TraceWeights, witness_of

# These bound the certificate, and the memory of its check: mc's side, the cells of all pieces, and one piece's bytes.
_LONGEST_SIDE, _MOST_CELLS, _MOST_BYTES = 3600, 72_000_000, 1.1e9
_LEAST_SIDE = 24
# mc gains more from steps than from light lines.
_MAX_STEPS, _MOST_STEPS, _CLIPS = 26, 60, 3
# Over a missing background a cut loses so much that a few steps on the whole are better.
_STEPS_ON_RATINGS = 4
# In steps: the start; and what follows the clips, with the proof.
_STARTING, _FINISHING = 0.3, 2.0
_PROOF_SECONDS_PER_PIECE = 8e-4
# Below this side, a piece of tc costs more in calls than in arithmetic.
_CHEAPEST_SIDE = 60
# A line lighter than this, over the piece's side, adds nothing to mc's piece.
_NEGLIGIBLE = 1e-3
_COPIES = 0.1
_BATCH_SECONDS = 0.2


def lower_stage(descent: Descent, clock: Clock, seconds: float, threads: int) -> Generator[Step, None, Estimate | None]:
    graph, end = descent.graph, clock.now + seconds
    weights: MaxWeights | TraceWeights | None
    if graph.shares is None:
        weights = _max_piece(descent, seconds / clock.slowness / (_MAX_STEPS + 1 + _CLIPS + _FINISHING))
    else:
        weights = yield from _trace_pieces(descent, clock, seconds / clock.slowness)
    if weights is None:
        return None
    costs = [piece_seconds(*graph.sides_of(nodes), is_symmetric=graph.is_symmetric) for nodes in weights.layout]
    pieces: list[Any] = [None] * len(costs)

    def for_all(work: Callable[[int], None], share: float = 1.0) -> Iterator[Step]:
        for batch in _batches(costs, threads):
            yield clock.announce(share * sum(costs[index] for index in batch))
            in_threads(work, batch, threads)

    def start(index: int) -> None:
        pieces[index] = Piece(descent, weights.layout[index], weights.first(index), weights.tau)

    def steps_left() -> float:
        seconds = (end - clock.now) / clock.slowness - _PROOF_SECONDS_PER_PIECE * len(costs)
        return seconds / sum(costs) - _FINISHING - 1

    yield from for_all(start, _STARTING)
    clips = min(int(steps_left() / 5), _CLIPS)
    for _ in range(_MOST_STEPS):
        if steps_left() < 1 + max(clips, 0):
            break
        yield from for_all(lambda index: pieces[index].step(weights.moved))
        weights.synchronise(pieces)
    yield from for_all(lambda index: pieces[index].clip(1.0))
    for _ in range(clips):
        yield from for_all(lambda index: pieces[index].clip())
    dtype = stored_type(sum(piece.state.size for piece in pieces))
    yield from for_all(lambda index: pieces[index].finish(dtype), 0.6)
    value, witness = weights.settle(pieces), witness_of(graph, pieces)
    return Estimate(value, lambda: witness)


def _max_piece(descent: Descent, seconds: float) -> MaxWeights | None:
    graph, weights = descent.graph, descent.stars.weights

    def nodes_of(side: float) -> Any:
        nodes = order[: graph.fitting(order, side)]
        return np.sort(nodes[weights[nodes] * side > _NEGLIGIBLE])

    def step_seconds(side: float) -> float:
        return piece_seconds(*graph.sides_of(nodes_of(side)), is_symmetric=graph.is_symmetric)

    most = min(math.sqrt(math.prod(graph.shape)), _LONGEST_SIDE)
    order = graph.heaviest(weights, most)
    order = order[np.argsort(-weights[order], kind="stable")]
    nodes = nodes_of(largest(step_seconds, seconds, _LEAST_SIDE, most))
    return MaxWeights(descent, nodes) if all(graph.sides_of(nodes)) else None


def cover_seconds(graph: Graph, steps: float, side: float = _CHEAPEST_SIDE) -> float:
    """For tc, whose pieces must cover all lines: a stage of so many steps, with its proof."""
    whole = math.sqrt(math.prod(graph.shape))
    count = whole / min(side, whole)
    grown = min(1 + _COPIES, count) / count
    step = piece_seconds(grown * graph.shape[0], grown * graph.shape[1], is_symmetric=graph.is_symmetric)
    return _cutting_seconds(graph) + count * ((_STARTING + steps + 1 + _FINISHING) * step + _PROOF_SECONDS_PER_PIECE)


def _cutting_seconds(graph: Graph) -> float:
    return 1.5 * partition_seconds(graph.size, len(graph.neighbours) / 2)


def _trace_pieces(descent: Descent, clock: Clock, seconds: float) -> Generator[Step, None, TraceWeights | None]:
    graph = descent.graph
    whole = side = math.sqrt(math.prod(graph.shape))
    if whole > _CHEAPEST_SIDE and cover_seconds(graph, 0) > max(seconds, _BATCH_SECONDS):
        return None

    def stage_seconds(side: float) -> float:
        steps = _STEPS_ON_RATINGS if side == whole and not graph.background else 4 + math.sqrt(side) / 5
        return cover_seconds(graph, steps, side)

    if piece_bytes(graph.shape) > _MOST_BYTES or stage_seconds(whole) > seconds:
        most = min(0.53 * whole, _LONGEST_SIDE / (1 + _COPIES), _MOST_CELLS / whole / (1 + _COPIES) ** 2)
        most = max(most, min(whole, _LEAST_SIDE))
        side = largest(stage_seconds, seconds, _CHEAPEST_SIDE, most)
    yield clock.announce(_cutting_seconds(graph))
    parts = partition(graph, np.arange(graph.size, dtype=np.int32), descent.stars.shares, side)
    return TraceWeights(descent, parts, _COPIES) if parts else None


def _batches(costs: Sequence[float], threads: int) -> Iterator[range]:
    """Runs of pieces that are worth a step of their own, and that keep the threads busy."""
    start, seconds = 0, 0.0
    for index, cost in enumerate(costs):
        seconds += cost
        if (seconds >= _BATCH_SECONDS and (index + 1 - start) % threads == 0) or index + 1 == len(costs):
            yield range(start, index + 1)
            start, seconds = index + 1, 0.0
