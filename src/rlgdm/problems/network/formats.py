"""Readers for the location-routing benchmarks of Prodhon and of Schneider and Löffler."""

import re

import numpy as np
from pydantic import ConfigDict

from rlgdm.errors import InputError
from rlgdm.files.documents import parse_json
from rlgdm.files.numbers import Numbers, filled_lines, is_number, opens_like
from rlgdm.problems.family import Format
from rlgdm.problems.shop.formats import is_a_shop
from rlgdm.records import Amount, Number, Record

from .data import MOST_CUSTOMERS, MOST_DEPOTS, Network

WHOLE_COST_FACTOR = 100  # where costs are whole numbers, a leg costs ceil(100 × distance)


def _recognise_prodhon(text: str) -> bool:
    fits = opens_like(text, 1, lambda customers, depots: 5 + 3 * customers + 4 * depots)
    return fits and not is_a_shop(text)


def _parse_prodhon(text: str) -> Network:
    lines = filled_lines(text)
    counts = Numbers(lines)
    customers = counts.count("the number of customers", MOST_CUSTOMERS)
    depots = counts.count("the number of depots", MOST_DEPOTS)
    # One of Barreto's files has two zeros after each depot's position.
    depot_lines = [words for _, words in lines[2 : 2 + depots]]
    if all(
        len(words) == 4 and all(is_number(word) and not float(word) for word in words[2:])
        for words in depot_lines
    ):
        for words in depot_lines:
            del words[2:]

    numbers = Numbers(lines)
    numbers.each("the counts", 2)
    depot_at = [numbers.each(f"depot D{i + 1}'s position", 2) for i in range(depots)]
    customer_at = [numbers.each(f"customer C{i + 1}'s position", 2) for i in range(customers)]
    vehicle_capacity = numbers.one("the vehicle capacity")
    depot_capacity = numbers.each("depot D{}'s capacity", depots)
    demand = numbers.each("customer C{}'s demand", customers)
    opening_cost = numbers.each("depot D{}'s opening cost", depots)
    vehicle_cost = numbers.one("the cost of a route")
    real_costs = numbers.one("the closing 0 or 1")
    numbers.finish()
    if real_costs not in (0, 1):
        raise InputError(f"the last number must be 0 or 1 (found {real_costs:g})")
    return Network.from_arrays(
        depots=depot_at,
        customers=customer_at,
        demand=demand,
        vehicle_capacity=vehicle_capacity,
        depot_capacity=depot_capacity,
        opening_cost=opening_cost,
        vehicle_cost=vehicle_cost,
        distance_cost=1 if real_costs else WHOLE_COST_FACTOR,
        rounding="none" if real_costs else "up",
    )


class _Place(Record):
    x: Number
    y: Number
    index: int = 0


class _Depot(_Place):
    capacity: Amount
    costs: Amount


class _Customer(_Place):
    demand: Amount


class _Schneider(Record):
    model_config = ConfigDict(extra="ignore")

    depots: list[_Depot]
    customers: list[_Customer]
    vehicle_capacity: Amount
    vehicle_costs: Amount


def _recognise_schneider(text: str) -> bool:
    keys = re.search(r'"(vehicle_costs|vehicle_capacity|index)"\s*:', text)
    return text.lstrip().startswith("{") and bool(keys) and not re.search(r'"problem"\s*:', text)


def _parse_schneider(text: str) -> Network:
    data = _Schneider.from_dict(parse_json(text))
    return Network.from_arrays(
        depots=np.reshape([(depot.x, depot.y) for depot in data.depots], (-1, 2)),
        customers=np.reshape([(each.x, each.y) for each in data.customers], (-1, 2)),
        demand=[customer.demand for customer in data.customers],
        vehicle_capacity=data.vehicle_capacity,
        depot_capacity=[depot.capacity for depot in data.depots],
        opening_cost=[depot.costs for depot in data.depots],
        vehicle_cost=data.vehicle_costs,
        distance_cost=WHOLE_COST_FACTOR,
        rounding="up",
    )


PRODHON = Format("prodhon", _recognise_prodhon, _parse_prodhon)
SCHNEIDER = Format("schneider", _recognise_schneider, _parse_schneider)
