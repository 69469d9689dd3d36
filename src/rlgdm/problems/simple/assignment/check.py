"""An assignment's cost and broken rules, in plain Python. Shares nothing with the search."""

import math
from collections import Counter
from collections.abc import Collection

from rlgdm.engine.result import Verdict
from rlgdm.errors import require_known

from .data import AssignmentPlan, LinearAssignment


def _faults(kind: str, names: Collection[str], paired: list[str], pairs: int) -> list[str]:
    require_known(kind, paired, names)
    times = Counter(paired)
    faults = [f"{kind} {name} is in {times[name]} pairs" for name in names if times[name] > 1]
    if len(names) == pairs:
        faults += [f"{kind} {name} is in no pair" for name in names if not times[name]]
    return faults


def check(problem: LinearAssignment, plan: AssignmentPlan) -> Verdict:
    costs = {agent.id: agent.costs for agent in problem.agents}
    columns = {task: column for column, task in enumerate(problem.tasks)}
    needed = min(len(costs), len(columns))
    violations = _faults("agent", costs, [pair.agent for pair in plan.pairs], needed)
    violations += _faults("task", columns, [pair.task for pair in plan.pairs], needed)
    total = math.fsum(costs[pair.agent][columns[pair.task]] for pair in plan.pairs)
    return Verdict({"pairs": total}, violations)
