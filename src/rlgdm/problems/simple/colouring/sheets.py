"""A colouring problem and its plans as tables."""

from rlgdm.files.tables.schema import Form, Hint, Hints, PlanForms, Shape

from .data import Colouring, ColouringPlan

HINTS: Hints = {
    Colouring: {
        "nodes": Hint("What is to be coloured.", shape=Shape.NAMES),
        "edges": Hint("Pairs of nodes that need different colours.", "nodes", shape=Shape.PAIRS),
    },
    ColouringPlan: {"colours": Hint("Each node's colour.", shape=Shape.MAPPING)},
}
FORM = Form(Colouring, HINTS)


def plan_forms(problem: Colouring, report: None) -> PlanForms:
    return PlanForms([Form(ColouringPlan, HINTS)], {})
