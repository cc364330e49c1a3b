"""mc and tc at the cost of the listed cells; when that beats the dense method, and when it hands over to that."""

import math
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from signmat.budget import Status
from signmat.certificates.checker import Bracket
from signmat.certificates.witnesses import OnClasses, Pieces, Stars
from signmat.complexity.plans.max_and_trace import MaxPlan, TracePlan, core_search
from signmat.complexity.plans.plan import Plan, Task
from signmat.complexity.plans.sdp import sdp_search
from signmat.complexity.reductions import Merged, MergedList, Part, Reduction, core_of
from signmat.complexity.result import Result
from signmat.complexity.unfolding import as_one_block, as_one_piece, piece_weights, star_factors
from signmat.matrix.cell_list import LISTED_ABOVE
from signmat.matrix.kinds import Indices, Listed, Signs
from signmat.memory import fits_in_memory
from signmat.solvers.device import CPU
from signmat.solvers.driver import Stopping
from signmat.solvers.sdp.costs import Cost, factoring_pays, splitting_cost
from signmat.solvers.sdp.problem import Problem, Start
from signmat.solvers.search import FLOPS_PER_SECOND, NOTHING_NEW, Estimates, Search, lifted

# Where a dense step takes less, at about 800 x 800, the dense method closes before compiled loops would pay.
_CHEAP_STEP_FLOPS = 4e9
# A matrix is sparse if it lists at most this part of its cells; or the larger part, if the dense method would not fit.
_SPARSE, _SPARSE_AT_NEED = 0.1, 0.25
# The dense method takes over if so many of its steps fit the time limit, or else this work.
_DENSE_STEPS, _DENSE_FLOPS = 200, 1.5e13
# Before it does, the sparse method gets the time of so many dense steps, unless it can reach the tolerance by itself.
_STEPS_BEFORE, _WITHIN_REACH = 25, 5e-3
# The nominal seconds of a run with no limit.
_DEFAULT_SECONDS = {"mc": 35.0, "tc": 25.0}
_BYTES_PER_LISTED_CELL, _BYTES_PER_LINE = 110, 150
# The blocks and the pieces, with their proof, take so much for each cell of the matrix, up to their own limits.
_BYTES_PER_CELL, _MOST_WORKING_BYTES = 100, 700_000_000


def plan_max_or_trace(task: Task) -> Plan[Any]:
    settings, kind = task.settings, task.matrix._kind
    dense = (MaxPlan if task.measure == "mc" else TracePlan)(task)
    if settings.solver == "sparse" and not settings.plain_witnesses:
        return SparsePlan(task)
    if settings.solver != "native" or settings.device is not CPU or settings.plain_witnesses:
        return dense
    if (cost := _dense_cost(kind.shape)).flops <= _CHEAP_STEP_FLOPS and kind.size <= LISTED_ABOVE:
        return dense
    listed = kind.size - kind.count(kind.commoner_background())
    if listed > (_SPARSE if fits_in_memory(2 * cost.memory) else _SPARSE_AT_NEED) * kind.size:
        return dense
    sparse = SparsePlan(task)
    return dense if kind.size <= LISTED_ABOVE and sparse.dense_cost.flops <= _CHEAP_STEP_FLOPS else sparse


class SparsePlan(Plan[Reduction]):
    """Two searches with a lift each, so the reduction that the pipeline sees changes nothing."""

    @cached_property
    def merged(self) -> MergedList:
        kind = self.task.matrix._kind
        background = kind.commoner_background()
        needed = _BYTES_PER_LISTED_CELL * (kind.size - kind.count(background)) + _BYTES_PER_LINE * sum(kind.shape)
        self.task.require_room(needed + min(_BYTES_PER_CELL * kind.size, _MOST_WORKING_BYTES), "analyzing")
        return MergedList.of(kind.listed(background))

    @cached_property
    def dense_cost(self) -> Cost:
        return _dense_cost(self.merged.kind.shape)

    @cached_property
    def hands_over(self) -> bool:
        task, cost = self.task, self.dense_cost
        if task.settings.solver == "sparse" or not fits_in_memory(2 * cost.memory):
            return False
        allowed = task.budget.seconds_left * FLOPS_PER_SECOND if task.budget.deadline < math.inf else _DENSE_FLOPS
        return cost.flops <= _CHEAP_STEP_FLOPS or _DENSE_STEPS * cost.flops <= allowed

    def reduce(self) -> Reduction:
        return Reduction()

    def search(self, reduced: Reduction) -> Search:
        best = NOTHING_NEW
        if not (self.hands_over and (self.dense_cost.flops <= _CHEAP_STEP_FLOPS or self._is_factored())):
            from signmat.solvers.sparse.rounds import rounds

            task, shares = self.task, self.merged.shares if self.task.measure == "tc" else None
            for step in rounds(self.merged.kind.cells, shares, task.settings.seed, task.budget, self._effort()):
                best = best.tightened(step.found) if self.hands_over else best
                yield step._replace(found=step.found.through(self.merged.lifted, self.merged.lifted))
        if self.hands_over:
            yield from self._dense_search(self._start(best))

    def opening(self, reduced: Reduction) -> Bracket:
        """One observed cell from below, and from above stars whose shares favour the lines with fewest cells."""
        task, merged = self.task, self.merged
        cells, none = merged.kind.cells, np.zeros(0, dtype=np.int32)
        rows = 1 + np.bincount(cells.rows, minlength=cells.shape[0]).astype(np.float32)
        columns = 1 + np.bincount(cells.columns, minlength=cells.shape[1]).astype(np.float32)
        stars = np.sqrt(rows), rows**2, np.sqrt(columns), columns**2
        blocks = none.reshape(0, 3), none, none, np.zeros(0), np.zeros(0)
        upper = Stars(*merged.classes.head, *blocks, np.full(2, -float(cells.background)), *stars)

        row, column, sign = _observed_cell(merged.kind)
        lower = Pieces(*merged.classes.head, np.array([[1, 1]]), row, column, np.ones(1), np.ones(1), 1.0 * sign)
        return Bracket(task.prove("lower", lower, roughly=True), task.prove("upper", upper))

    def stopping(self) -> Stopping:
        stopping = super().stopping()
        if self.hands_over:
            return stopping
        is_timed = self.task.budget.deadline < math.inf
        return replace(stopping, when_exhausted=Status.TIME_LIMIT if is_timed else Status.EFFORT_LIMIT)

    def finished(self, result: Result) -> Result:
        """Stars and pieces stay in their short floats, which only their own methods read."""
        ends = (one if isinstance(one.witness, OnClasses) else one.in_floats() for one in result._bracket)
        return replace(result, _bracket=Bracket(*ends))

    @cached_property
    def _merged_signs(self) -> Signs:
        return self.merged.kind.dense()

    def _is_factored(self) -> bool:
        """The dense solver then works on the observed cells alone, and has no use for a start."""
        signs = self._merged_signs
        return factoring_pays(Problem(signs if len(signs) >= signs.shape[1] else signs.T))

    def _effort(self) -> float:
        task = self.task
        default = _DEFAULT_SECONDS[task.measure]
        if self.hands_over:
            steps = _STEPS_BEFORE * (4 if task.settings.tol >= _WITHIN_REACH else 1)
            return steps * self.dense_cost.flops / FLOPS_PER_SECOND
        return math.inf if task.budget.deadline < math.inf or task.settings.max_iterations is not None else default

    def _start(self, best: Estimates) -> Start | None:
        if not (best.lower and best.upper):
            return None
        (left, right), kind = star_factors(self.merged.kind, best.upper.witness()), self.merged.kind
        cells, rows, columns = piece_weights(kind, best.lower.witness())
        product = left.astype(np.float32).toarray() @ right.astype(np.float32).toarray().T
        return Start(product, cells.toarray(), rows, columns)

    def _dense_search(self, start: Start | None) -> Search:
        """On the merged matrix. Its witnesses are plain, unless the whole matrix is too large for that."""
        task, merged, kind = self.task, self.merged, self.task.matrix._kind
        signs = self._merged_signs
        if task.measure == "mc":
            core = core_of(signs)
            search = lifted(core_search(core, task, start), core.lift_lower, core.lift_upper)
        else:
            search = sdp_search(signs, merged.shares, task.settings, task.budget, start=start)
        if kind.size > LISTED_ABOVE or not fits_in_memory(_dense_cost(kind.shape).memory):
            classes = merged.classes
            return lifted(search, lambda w: as_one_piece(classes, signs, w), lambda w: as_one_block(classes, signs, w))
        plain, kept = Merged(kind.dense(), merged.rows, merged.columns), Part(merged.rows.kept, merged.columns.kept)
        lift_lower = plain.lift_lower if task.measure == "tc" else lambda weights: kept.spread(kind.shape, weights)
        return lifted(search, lift_lower, plain.lift_upper)


def _observed_cell(kind: Listed) -> tuple[Indices, Indices, Signs]:
    cells = kind.cells
    if cells.values.any():
        first = np.argmax(cells.values != 0, keepdims=True)
        return cells.rows[first], cells.columns[first], cells.values[first]
    row = np.argmin(np.bincount(cells.rows, minlength=kind.shape[0]), keepdims=True)
    return row, np.argmax(kind.submatrix(row)[0] != 0, keepdims=True), np.full(1, -1, dtype=np.int8)


@lru_cache(maxsize=64)
def _dense_cost(shape: tuple[int, int]) -> Cost:
    return splitting_cost(Problem(np.broadcast_to(np.int8(1), (max(shape), min(shape)))))
