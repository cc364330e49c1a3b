"""Handing a semidefinite program of any shape to the chosen solver."""

from signmat.budget import Budget
from signmat.certificates.witnesses import Factors, Weights
from signmat.complexity.settings import Settings
from signmat.matrix.kinds import Floats, Signs
from signmat.memory import require_memory
from signmat.solvers.sdp.costs import splitting_cost
from signmat.solvers.sdp.native import native
from signmat.solvers.sdp.problem import Hinge, Problem, Start
from signmat.solvers.sdp.reference import reference, reference_memory
from signmat.solvers.search import Search, lifted


def sdp_search(
    signs: Signs,
    shares: tuple[Floats, Floats] | None,
    settings: Settings,
    budget: Budget,
    limits: tuple[Floats, Floats] | None = None,
    start: Start | None = None,
    hinge: Hinge | None = None,
    *,
    alone: bool = False,
) -> Search:
    """See `Problem`. Only the native solver takes a `start` or a `hinge`. What would not fit is refused at once.

    A search runs `alone` if its steps go straight to the driver, and nothing else acts on its early ends.
    """
    n, m = signs.shape
    if n < m:
        turned_limits = limits and (limits[0].T.copy(), limits[1].T.copy())
        turned = turned_limits, start and start.transposed(), hinge and hinge.transposed()
        return transposed(sdp_search(signs.T.copy(), shares and shares[::-1], settings, budget, *turned, alone=alone))
    problem = Problem(signs, shares, settings.device, limits, hinge)
    work = f"solving a matrix of {n:,} by {m:,} distinct rows and columns"
    if settings.solver in ("native", "sparse"):  # the sparse method has plans of its own, where it applies
        settings.device.require_room(splitting_cost(problem).memory, work)
        return native(
            problem,
            settings.tol,
            budget,
            closed_forms=settings.closed_forms,
            start=start,
            needs_only_the_end=alone and settings.max_iterations is None,
            shows_progress=settings.progress is not None,
        )
    needed = reference_memory(problem, settings.solver)
    require_memory(needed, f"{work} with {settings.solver}", "use the native solver, which needs far less")
    return reference(problem, solver=settings.solver, budget=budget, max_iterations=settings.max_iterations)


def transposed(search: Search) -> Search:
    return lifted(search, lambda found: Weights(found.Q.T, found.b, found.a), lambda found: Factors(found.V, found.U))
