"""mc and tc on the dense form of a matrix."""

from dataclasses import replace

import numpy as np

from signmat.certificates.checker import Bracket, prove
from signmat.certificates.witnesses import CellWeights, Factors, Weights
from signmat.complexity.components import across_components, components_of
from signmat.complexity.plans.plan import Plan, Task
from signmat.complexity.plans.sdp import sdp_search
from signmat.complexity.reductions import Core, Merged, Part, core_of
from signmat.complexity.result import Result
from signmat.matrix.kinds import SignKind, Signs
from signmat.solvers.sdp.problem import Start
from signmat.solvers.search import Estimate, Estimates, Search, Step

# Witnesses speak of the user's matrix, however small it reduces: weights and factors, old and new, and their proof.
# The solver takes up to the second figure, if no lines repeat.
BYTES_PER_CELL = (80, 208)


class MaxPlan(Plan[Core]):
    def reduce(self) -> Core:
        return core_of(dense_signs(self.task))

    def search(self, reduced: Core) -> Search:
        return core_search(reduced, self.task, alone=not self.task.watch)

    def opening(self, reduced: Core) -> Bracket:
        return opening_bracket("mc", self.task.matrix._kind)


class TracePlan(Plan[Merged]):
    def reduce(self) -> Merged:
        return Merged.of(dense_signs(self.task))

    def search(self, reduced: Merged) -> Search:
        return sdp_search(
            reduced.signs, reduced.shares, self.task.settings, self.task.budget, alone=not self.task.watch
        )

    def opening(self, reduced: Merged) -> Bracket:
        return opening_bracket("tc", self.task.matrix._kind)


def core_search(core: Core, task: Task, start: Start | None = None, *, alone: bool = False) -> Search:
    """mc of each component. `start` is on the whole matrix. See `sdp_search` for `alone`."""
    if not core.signs.size:
        return iter([Step(Estimates(upper=Estimate(1.0, lambda: core.nothing(np.float64))), 0.0)])

    def search(part: Part) -> Search:
        own = Part(core.rows[part.rows], core.columns[part.columns])
        on_part = start and Start(own.of(start.X), own.of(start.Q), start.a[own.rows], start.b[own.columns])
        return sdp_search(
            part.of(core.signs), None, task.settings, task.budget, start=on_part, alone=alone and len(components) == 1
        )

    components = components_of(core.signs)
    return across_components(core.signs.shape, components, list(map(search, components)), task.settings.tol)


def opening_bracket(measure: str, kind: SignKind) -> Bracket:
    """What a few passes prove: Y = Y I from above, and from below one cell for mc, or equal weights for tc."""
    signs, (n, m) = kind.dense(), kind.shape
    upper = prove(measure, "upper", kind, Factors.trivial(signs), roughly=True)
    if measure == "tc":
        return Bracket(prove(measure, "lower", kind, CellWeights(np.abs(signs)), roughly=True), upper)
    row, column = divmod(int((signs != 0).argmax()), m)
    one_cell = Weights(np.zeros((n, m), dtype=np.int8), np.zeros(n), np.zeros(m))
    one_cell.Q[row, column] = one_cell.a[row] = one_cell.b[column] = 1
    return Bracket(prove(measure, "lower", kind, one_cell, roughly=True), upper)


def mc_of_cells(task: Task) -> Result:
    """mc with witnesses for every cell, for a measure that has no rule for a tensor power's factor."""
    _require_room(task)
    return task.solve("mc", task.matrix._built(), replace(task.settings, plain_witnesses=True), task.budget)


def _require_room(task: Task) -> None:
    least, most = (count * task.matrix._kind.size for count in BYTES_PER_CELL)
    task.require_room(least, "analyzing", most if task.settings.solver == "native" else None)


def dense_signs(task: Task) -> Signs:
    _require_room(task)
    return task.matrix.to_dense()
