"""The table of plans: for each measure and kind of matrix, how its witnesses are searched for."""

from collections.abc import Callable, Mapping
from pkgutil import resolve_name
from typing import Any, TypeAlias

from signmat.certificates.rules.table import known_measure
from signmat.complexity.plans import tensor_power
from signmat.complexity.plans.listed_sign_rank import plan_sign_rank
from signmat.complexity.plans.plan import Plan, Task
from signmat.complexity.plans.sparse import plan_max_or_trace
from signmat.matrix.kinds import KINDS, SIGN_KINDS, Dense, Distance, Kind, Listed, Power, Xor

Planner: TypeAlias = Callable[[Task], Plan[Any]]


def _later(name: str) -> Planner:
    """Imported on first use, so that mc, tc and dc of a small matrix do not wait for its solvers to load."""
    return lambda task: resolve_name(f"{__package__}.{name}")(task)


def _or_by_fourier(planners: Mapping[type[Kind], Planner]) -> Mapping[type[Kind], Planner]:
    """Adds the functions of x xor y, which are built only for a solver other than the native one."""

    def choosing(own: Planner) -> Planner:
        return lambda task: (own if task.settings.solver == "native" else planners[Dense])(task)

    return {
        **planners,
        Xor: choosing(_later("xor_functions:plan_xor_norm")),
        Distance: choosing(_later("xor_functions:ExactNormPlan")),
    }


# Every plan but those of a tensor power and of a function of x xor y builds the dense form, if that fits.
_PLANS: Mapping[str, Mapping[type[Kind], Planner]] = {
    "mc": _or_by_fourier({Dense: plan_max_or_trace, Listed: plan_max_or_trace, Power: tensor_power.PowerPlan}),
    "tc": _or_by_fourier({Dense: plan_max_or_trace, Listed: plan_max_or_trace, Power: tensor_power.PowerPlan}),
    "dc": {
        Dense: plan_sign_rank,
        Listed: plan_sign_rank,
        Power: tensor_power.PowerRankPlan,
        Xor: _later("xor_functions:plan_xor_rank"),
        Distance: _later("xor_functions:plan_distance_rank"),
    },
    "errors": dict.fromkeys(SIGN_KINDS, _later("fewest_errors:ErrorsPlan")),
    "approximate_max_norm": _or_by_fourier(dict.fromkeys(SIGN_KINDS, _later("norms:plan_approximate_max_norm"))),
    "hinge_loss_max_norm": dict.fromkeys(SIGN_KINDS, _later("hinge_loss:HingeMaxPlan")),
    "hinge_loss_trace_norm": dict.fromkeys(SIGN_KINDS, _later("hinge_loss:HingeTracePlan")),
    "discrepancy": dict.fromkeys(SIGN_KINDS, _later("dual_norms:DiscrepancyPlan")),
    "trace_norm": _or_by_fourier(dict.fromkeys(KINDS, _later("norms:plan_trace_norm"))),
    "max_norm": _or_by_fourier(dict.fromkeys(KINDS, _later("norms:MaxNormPlan"))),
    "nu_norm": _or_by_fourier(dict.fromkeys(KINDS, _later("norms:NuPlan"))),
    "dual_max_norm": dict.fromkeys(KINDS, _later("dual_norms:DualMaxNormPlan")),
    "infinity_to_one_norm": dict.fromkeys(KINDS, _later("dual_norms:InfinityToOnePlan")),
}


def planner_for(measure: str, kind: Kind) -> Planner:
    return _PLANS[known_measure(measure).family][type(kind)]
