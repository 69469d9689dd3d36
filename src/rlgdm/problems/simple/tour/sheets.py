"""A travelling salesman problem and its plans as tables."""

from rlgdm.files.tables.cells import Number
from rlgdm.files.tables.faults import Entry, Faults
from rlgdm.files.tables.matrices import flatten_matrix, nest_matrix
from rlgdm.files.tables.schema import Document, Form, Hint, Hints, PlanForms, Shape
from rlgdm.records import Id, Record

from .data import City, TourPlan, TravellingSalesman


class _Visit(Record):
    city: Id


HINTS: Hints = {
    TravellingSalesman: {
        "metric": "How a distance follows from coordinates.",
        "rounding": "Of each leg.",
        "cities": "The places to visit.",
        "distances": Hint(
            "In place of coordinates. Ids head the rows (from) and the columns (to).",
            "cities",
            cell=Number(),
            shape=Shape.GRID,
        ),
    },
    City: {"id": "Its name.", **dict.fromkeys("xyz", "A coordinate.")},
    TourPlan: {"tour": Hint("The cities in order.", row=_Visit)},
    _Visit: {"city": Hint("Its id.", "cities", "id")},
}


def _ids(document: Document) -> list[str]:
    return [city.get("id") for city in document.get("cities", [])]


FORM = Form(
    TravellingSalesman,
    HINTS,
    lambda document: flatten_matrix(document, "distances", _ids(document)),
    lambda document, faults: nest_matrix(document, "distances", _ids(document), faults, True),
)


def _flatten_tour(document: Document) -> None:
    document["tour"] = [{"city": city} for city in document["tour"]]


def _nest_tour(document: Entry, faults: Faults) -> None:
    document["tour"] = [row["city"] for row in document.get("tour", []) if "city" in row]


def plan_forms(problem: TravellingSalesman, report: None) -> PlanForms:
    ids = {"cities": [city.id for city in problem.cities]}
    return PlanForms([Form(TourPlan, HINTS, _flatten_tour, _nest_tour)], ids)
