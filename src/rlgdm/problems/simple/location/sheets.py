"""A facility-location problem and its plans as tables."""

from rlgdm.files.tables.faults import Entry, Faults
from rlgdm.files.tables.schema import Document, Form, Hint, Hints, PlanForms
from rlgdm.problems.simple.costs import costs_hint, flatten_costs, nest_costs

from .data import Assignment, Buyer, FacilityLocation, LocationPlan, Site

HINTS: Hints = {
    FacilityLocation: {"depots": "The sites that could open.", "customers": "Who must be served."},
    Site: {
        "id": "Its name.",
        "capacity": "No limit if empty.",
        "opening_cost": "Paid if it is open.",
    },
    Buyer: {
        "id": "Its name.",
        "demand": "What it needs.",
        "costs": costs_hint(
            "Of its whole demand, in a column `costs: D1` for each depot.", "depots"
        ),
    },
    LocationPlan: {"assignments": "Who serves whom."},
    Assignment: {
        "customer": Hint("Its id.", "customers"),
        "depot": Hint("Its id.", "depots"),
        "share": "Of the customer's demand.",
    },
}


def _ids(document: Document) -> list[str]:
    return [depot["id"] for depot in document.get("depots", []) if "id" in depot]


def _nest(document: Entry, faults: Faults) -> None:
    nest_costs(document.get("customers", []), _ids(document), faults)


FORM = Form(
    FacilityLocation, HINTS, lambda each: flatten_costs(each["customers"], _ids(each)), _nest
)


def plan_forms(problem: FacilityLocation, report: None) -> PlanForms:
    ids = {kind: [each.id for each in getattr(problem, kind)] for kind in ("depots", "customers")}
    return PlanForms([Form(LocationPlan, HINTS)], ids)
