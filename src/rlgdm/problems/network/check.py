"""A network plan's cost and broken rules, in plain Python. Shares nothing with the kernels."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import pairwise

from rlgdm.engine.result import Verdict
from rlgdm.errors import InputError, abridged
from rlgdm.problems.family import exceeds

from .data import Network, NetworkPlan, Site


def require_known(kind: str, names: Iterable[str], known: Collection[str]) -> None:
    if unknown := list(dict.fromkeys(name for name in names if name not in known)):
        raise InputError(f"the problem has no {kind} {', '.join(abridged(unknown))}")


def overloaded_sites(sites: Sequence[Site], loads: Mapping[str, float]) -> list[str]:
    return [
        f"depot {site.id} serves {loads[site.id]:.12g}, above its capacity of {site.capacity:.12g}"
        for site in sites
        if exceeds(loads.get(site.id, 0), site.capacity)
    ]


def _site_capacities(sites: Sequence[Site]) -> list[float]:
    return [math.inf if site.capacity is None else site.capacity for site in sites]


def shortfall(sites: Sequence[Site], demands: Iterable[float]) -> list[str]:
    demand, capacity = math.fsum(demands), math.fsum(_site_capacities(sites))
    if exceeds(demand, capacity):
        return [f"demand is {demand:.12g} in all, but the depots together hold {capacity:.12g}"]
    return []


def leg_cost(network: Network, distance: float) -> float:
    cost = network.vehicle.distance_cost * distance
    if network.rounding == "up":
        return math.ceil(cost - 1e-9)
    return math.floor(cost + 0.5) if network.rounding == "nearest" else cost


def check(network: Network, plan: NetworkPlan) -> Verdict:
    places, vehicle = network.places, network.vehicle
    depots = {depot.id: row for row, depot in enumerate(network.depots)}
    customers = {each.id: row for row, each in enumerate(network.customers, len(depots))}
    demand = {customer.id: customer.demand for customer in network.customers}
    visits = Counter(stop for route in plan.routes for stop in route.stops)
    require_known("depot", (route.depot for route in plan.routes), depots)
    require_known("customer", visits, customers)

    def distance(start: int, end: int) -> float:
        if network.distances is not None:
            return network.distances[start][end]
        a, b = places[start], places[end]
        return math.dist((a.x or 0, a.y or 0), (b.x or 0, b.y or 0))

    violations = [
        f"customer {name} is " + (f"visited {visits[name]} times" if visits[name] else "not served")
        for name in customers
        if visits[name] != 1
    ]
    legs, vehicles = [], 0
    loads: dict[str, float] = defaultdict(float)
    for number, route in enumerate(plan.routes, start=1):
        if not route.stops:
            continue
        rows = [depots[route.depot], *map(customers.__getitem__, route.stops), depots[route.depot]]
        legs += [leg_cost(network, distance(start, end)) for start, end in pairwise(rows)]
        load = math.fsum(demand[stop] for stop in route.stops)
        loads[route.depot] += load
        vehicles += 1
        if exceeds(load, vehicle.capacity):
            violations.append(
                f"route {number} from {route.depot} carries {load:.12g}, "
                f"above the vehicle's capacity of {vehicle.capacity:.12g}"
            )
    costs = {
        "depots": math.fsum(depot.opening_cost for depot in network.depots if depot.id in loads),
        "vehicles": vehicles * float(vehicle.fixed_cost),
        "travel": math.fsum(legs),
    }
    return Verdict(costs, violations + overloaded_sites(network.depots, loads))


def obstacles(network: Network) -> list[str]:
    limits = {"vehicle": network.vehicle.capacity, "depot": max(_site_capacities(network.depots))}
    return [
        f"customer {customer.id} needs {customer.demand:.12g}, "
        f"but no {holder} holds more than {limit:.12g}"
        for customer in network.customers
        for holder, limit in limits.items()
        if exceeds(customer.demand, limit)
    ] + shortfall(network.depots, (customer.demand for customer in network.customers))
