"""An assignment problem and its plans as tables."""

from rlgdm.files.tables.schema import Form, Hint, Hints, PlanForms, Shape
from rlgdm.problems.simple.costs import costs_hint, flatten_costs, nest_costs

from .data import Agent, AssignmentPlan, LinearAssignment, Pair

HINTS: Hints = {
    LinearAssignment: {
        "tasks": Hint("What is to be done.", shape=Shape.NAMES),
        "agents": "Who does it.",
    },
    Agent: {"id": "Its name.", "costs": costs_hint("A column `costs: T1` for each task.", "tasks")},
    AssignmentPlan: {"pairs": "Who does what."},
    Pair: {"agent": Hint("Its id.", "agents"), "task": Hint("Its id.", "tasks")},
}
FORM = Form(
    LinearAssignment,
    HINTS,
    lambda document: flatten_costs(document["agents"], document["tasks"]),
    lambda document, faults: nest_costs(
        document.get("agents", []), document.get("tasks", []), faults
    ),
)


def plan_forms(problem: LinearAssignment, report: None) -> PlanForms:
    ids = {"tasks": problem.tasks, "agents": [agent.id for agent in problem.agents]}
    return PlanForms([Form(AssignmentPlan, HINTS)], ids)
