"""Graph colouring: the fewest colours such that no edge joins two nodes of one colour."""

from rlgdm.engine.state import Starter
from rlgdm.problems.family import Family

from .check import check
from .data import Colouring, ColouringPlan
from .formats import DIMACS
from .generate import example
from .sheets import FORM, plan_forms

SMALL_NODES = 60


def _prepare(problem: Colouring, start: ColouringPlan | None, elementary: bool) -> Starter:
    # Imported here, so that reading and checking do not wait for Numba.
    from .instance import Instance
    from .state import ColouringState

    instance = Instance.of(problem)
    return lambda seat: ColouringState(instance, start, elementary, seat.generator)


FAMILY = Family(
    Colouring,
    ColouringPlan,
    (DIMACS,),
    example,
    check,
    _prepare,
    FORM,
    plan_forms,
    is_small=lambda problem: len(problem.nodes) <= SMALL_NODES,
)
