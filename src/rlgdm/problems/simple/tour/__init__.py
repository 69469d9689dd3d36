"""The travelling salesman problem: the shortest round trip through every city."""

from rlgdm.engine.state import Starter
from rlgdm.problems.family import Family

from .check import check
from .data import TourPlan, TravellingSalesman
from .formats import TSPLIB, parse_tour
from .generate import example
from .sheets import FORM, plan_forms

SMALL_CITIES = 200


def _prepare(problem: TravellingSalesman, start: TourPlan | None, elementary: bool) -> Starter:
    # Imported here, so that reading and checking do not wait for Numba.
    from .instance import Instance
    from .state import TourState

    instance = Instance.of(problem)
    rows = {city: row for row, city in enumerate(instance.cities)}
    given = [rows[city] for city in dict.fromkeys(start.tour if start else [])]
    first = instance.completed(given) if given or not elementary else None
    return lambda seat: TourState(instance, first, elementary, seat.generator)


FAMILY = Family(
    TravellingSalesman,
    TourPlan,
    (TSPLIB,),
    example,
    check,
    _prepare,
    FORM,
    plan_forms,
    parse_tour,
    is_small=lambda problem: len(problem.cities) <= SMALL_CITIES,
)
