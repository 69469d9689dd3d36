"""Capacitated facility location, in which a customer's demand may split between depots."""

from rlgdm.engine.state import Starter
from rlgdm.problems.family import Family

from .check import check, obstacles
from .data import FacilityLocation, LocationPlan
from .formats import OR_LIBRARY
from .generate import example
from .sheets import FORM, plan_forms

SMALL_DEPOTS, SMALL_CUSTOMERS = 50, 200


def _prepare(problem: FacilityLocation, start: LocationPlan | None, elementary: bool) -> Starter:
    # Imported here, so that reading and checking do not wait for Numba.
    from .state import LocationState, market_of

    market = market_of(problem)
    return lambda seat: LocationState(problem, market, start, elementary, seat)


FAMILY = Family(
    FacilityLocation,
    LocationPlan,
    (OR_LIBRARY,),
    example,
    check,
    _prepare,
    FORM,
    plan_forms,
    obstacles=obstacles,
    is_small=lambda problem: (
        len(problem.depots) <= SMALL_DEPOTS and len(problem.customers) <= SMALL_CUSTOMERS
    ),
)
