"""mc of a matrix whose observed cells fall into blocks that share no row or column: the largest of the blocks'."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from signmat.certificates.witnesses import Factors
from signmat.complexity.reductions import Part
from signmat.matrix.kinds import Signs
from signmat.solvers.device import unit_rows
from signmat.solvers.forest import spanning_forest
from signmat.solvers.search import NOTHING_NEW, Estimate, Estimates, Search, Step, lifted


def components_of(signs: Signs) -> list[Part]:
    n, m = signs.shape
    if signs.all():
        return [Part(np.arange(n), np.arange(m))]
    root = spanning_forest(signs).root
    roots = np.flatnonzero(root == np.arange(n + m))
    return [Part(np.flatnonzero(root[:n] == one), np.flatnonzero(root[n:] == one)) for one in roots]


def across_components(shape: tuple[int, int], blocks: Sequence[Part], searches: Sequence[Search], tol: float) -> Search:
    """One search of the whole matrix, whose vectors have length 1."""
    if len(blocks) == 1:
        return lifted(searches[0], lambda weights: weights, lambda found: Factors(*map(unit_rows, found.arrays())))
    return _worst_first(shape, blocks, searches, tol)


def _worst_first(shape: tuple[int, int], blocks: Sequence[Part], searches: Sequence[Search], tol: float) -> Search:
    """It always advances the block whose upper end is worst."""
    best = [NOTHING_NEW] * len(blocks)
    running = {index: next(search) for index, search in enumerate(searches)}
    found = NOTHING_NEW
    while running:
        index = max(running, key=lambda index: best[index].upper_value)
        # If the block with the worst upper end has ended, the others run on only while they might raise the lower end.
        settled = best[index].upper_value <= max(block.lower_value for block in best) * (1 + tol)
        if settled and best[index].upper_value < max(block.upper_value for block in best):
            break
        yield running[index]._replace(found=found)
        found = NOTHING_NEW
        step = next(searches[index], None)
        if step is None:
            del running[index]
            continue
        running[index] = step._replace(found=NOTHING_NEW)
        if step.found is not NOTHING_NEW:
            best[index] = best[index].tightened(step.found)
            lower = step.found.lower and step.found.lower.through(partial(blocks[index].spread, shape))
            found = Estimates(lower, _joined(shape, blocks, [block.upper for block in best]))
    if found is not NOTHING_NEW:
        yield Step(found, 0.0)


def _joined(shape: tuple[int, int], blocks: Sequence[Part], uppers: Sequence[Estimate | None]) -> Estimate | None:
    parts = [upper for upper in uppers if upper]
    if len(parts) < len(blocks):
        return None

    def factors() -> Factors:
        """The blocks share their dimensions, since no observed cell lies between two of them."""
        pieces = [part.witness() for part in parts]
        width = max(piece.U.shape[1] for piece in pieces)
        whole = Factors(np.zeros((shape[0], width)), np.zeros((shape[1], width)))
        for block, piece in zip(blocks, pieces, strict=True):
            whole.U[block.rows, : piece.U.shape[1]] = unit_rows(piece.U)
            whole.V[block.columns, : piece.V.shape[1]] = unit_rows(piece.V)
        return whole

    return Estimate(max(part.value for part in parts), factors)
