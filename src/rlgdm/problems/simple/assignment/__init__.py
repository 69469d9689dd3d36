"""Linear assignment: pair agents with tasks, one to one, at the least cost."""

import numpy as np

from rlgdm.engine.state import Starter
from rlgdm.problems.family import Family

from .check import check
from .data import AssignmentPlan, LinearAssignment
from .formats import OR_LIBRARY
from .generate import example
from .sheets import FORM, plan_forms


def _prepare(problem: LinearAssignment, start: AssignmentPlan | None, elementary: bool) -> Starter:
    # Imported here, so that reading and checking do not wait for SciPy.
    from .state import AssignmentState

    cost = np.array([agent.costs for agent in problem.agents], float)
    return lambda seat: AssignmentState(problem, cost, start, elementary, seat.generator)


FAMILY = Family(
    LinearAssignment,
    AssignmentPlan,
    (OR_LIBRARY,),
    example,
    check,
    _prepare,
    FORM,
    plan_forms,
)
