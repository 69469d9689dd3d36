"""A reader for the capacitated warehouse location files of Beasley's OR-Library."""

from rlgdm.files.numbers import Numbers, filled_lines, opens_like
from rlgdm.problems.family import Format, Sign
from rlgdm.problems.network.data import MOST_CUSTOMERS, MOST_DEPOTS

from .data import FacilityLocation


def _recognise(text: str) -> bool:
    return opens_like(text, 2, lambda depots, customers: 2 + 2 * depots + customers * (depots + 1))


def _parse(text: str) -> FacilityLocation:
    numbers = Numbers(filled_lines(text))
    depots = numbers.count("the number of depots", MOST_DEPOTS)
    customers = numbers.count("the number of customers", MOST_CUSTOMERS)
    capacity, opening_cost, demand, costs = [], [], [], []
    for depot in range(1, depots + 1):
        capacity.append(numbers.one(f"depot D{depot}'s capacity"))
        opening_cost.append(numbers.one(f"depot D{depot}'s opening cost"))
    for customer in range(1, customers + 1):
        demand.append(numbers.one(f"customer C{customer}'s demand"))
        costs.append(numbers.each(f"customer C{customer}'s cost from D{{}}", depots))
    numbers.finish()
    return FacilityLocation.from_arrays(
        costs=costs, demand=demand, opening_cost=opening_cost, depot_capacity=capacity
    )


OR_LIBRARY = Format("or-library-cap", {Sign.COUNTS: _recognise}, _parse)
