"""A network plan's cost and broken rules, in plain Python. Shares no logic with the search."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from rlgdm.engine.result import Verdict
from rlgdm.errors import InputError, require_known
from rlgdm.problems.family import TOLERANCE, exceeds

from .data import Depot, Network, Vehicle
from .driving import Driver
from .plan import DepotLoad, NetworkPlan, Report, Route, RouteLoad, Skipped

Amounts = tuple[float, ...]  # one for each measure


class Trip(NamedTuple):
    """A route with its ids resolved. Places are numbered as in `Network.places`."""

    number: int
    level: int
    period: str | None
    vehicle: Vehicle
    depot: int
    stops: list[int]
    name: str  # for messages


def during(period: str | None) -> str:
    return f" in {period}" if period else ""


def unit_names(network: Network) -> list[str]:
    return [f" {measure}" for measure in network.measures] or [""]


def _chosen(kind: str, name: str | None, ids: list[str | None], route: str) -> str | None:
    if name is None and len(ids) > 1:
        raise InputError(f"{route} must name its {kind}")
    return name or ids[0]


def trips_of(network: Network, plan: NetworkPlan) -> list[Trip]:
    """The routes that have stops. Refuses a plan that names what the problem lacks."""
    tiers, periods = network.tiers, list(network.period_weights)
    depots = {depot.id: row for row, depot in enumerate(network.depots)}
    vehicles = {vehicle.id: vehicle for vehicle in network.fleet}
    require_known("depot", (route.depot for route in plan.routes), depots)
    require_known("vehicle", (each.vehicle for each in plan.routes if each.vehicle), vehicles)
    require_known("period", (each.period for each in plan.routes if each.period), periods)
    levels = {depot.id: network.level_of(depot) for depot in network.depots}
    served = [{each.id: row for row, each in enumerate(network.customers, len(depots))}]
    for level in range(len(tiers) - 1):
        served.append({name: row for name, row in depots.items() if levels[name] == level})
    fleets = []
    for level, known in enumerate(served):
        stops = (stop for each in plan.routes if levels[each.depot] == level for stop in each.stops)
        require_known(f"{tiers[level - 1].id} named" if level else "customer", stops, known)
        fleets.append([each.id for each in network.fleet if network.level_of(each) == level])

    def trip(number: int, route: Route) -> Trip:
        level, name = levels[route.depot], f"route {route.name or number} from {route.depot}"
        vehicle = _chosen("vehicle", route.vehicle, fleets[level], name)
        if vehicle not in fleets[level]:
            raise InputError(f"{name}: {vehicle} is not a vehicle of the {tiers[level].id}")
        period, stops = _chosen("period", route.period, periods, name), route.stops
        rows = [served[level][stop] for stop in stops]
        return Trip(number, level, period, vehicles[vehicle], depots[route.depot], rows, name)

    return [trip(number, route) for number, route in enumerate(plan.routes, 1) if route.stops]


def _total(loads: Iterable[Amounts]) -> Amounts:
    return tuple(map(math.fsum, zip(*loads, strict=True)))


class _Audit:
    """Works up from the customers: the depots that one echelon uses are the next one's stops."""

    def __init__(self, network: Network) -> None:
        self.network, self._places, self._driver = network, network.places, Driver(network)
        self._units, self._nothing = unit_names(network), network.amounts(None)
        self._weights = network.period_weights
        self.costs: list[dict[str, list[float]]] = [defaultdict(list) for _ in network.tiers]
        self.violations: list[str] = []
        self.depots: list[DepotLoad] = []
        self.routes: list[RouteLoad] = []
        self.unserved: list[Skipped] = []

    def _weigh(
        self, load: Amounts, holder: Depot | Vehicle, doing: str, whose: str
    ) -> dict[str, object]:
        capacity = self.network.amounts(holder.capacity, math.inf)
        for amount, most, unit in zip(load, capacity, self._units, strict=True):
            if exceeds(amount, most):
                fault = f"{doing} {amount:.12g}{unit}, above {whose} capacity of {most:.12g}"
                self.violations.append(fault)
        shares = [a / most for a, most in zip(load, capacity, strict=True) if 0 < most < math.inf]
        return {
            "load": dict(zip(self.network.measures, load, strict=False)) or load[0],
            "filled": max(shares, default=None),
        }

    def _count_visits(
        self, level: int, period: str | None, trips: list[Trip], wanted: dict[int, Amounts]
    ) -> None:
        visits = Counter(stop for trip in trips for stop in trip.stops)
        for row in (row for row in wanted | visits if visits[row] != (row in wanted)):
            place = self._places[row]
            price = None if isinstance(place, Depot) else place.skip_cost
            if not visits[row] and price is not None:
                self.costs[0]["unserved"].append(price * self._weights[period])
                self.unserved.append(Skipped(customer=place.id, period=period))
                continue
            fault = f"visited {visits[row]} times" if visits[row] else "not served"
            fault = fault if row in wanted else "visited, but needs nothing"
            kind = "depot" if level else "customer"
            self.violations.append(f"{kind} {place.id} is {fault}{during(period)}")

    def _admissions(self, trip: Trip) -> list[str]:
        depot, vehicle, faults = self._places[trip.depot].id, trip.vehicle, []
        if vehicle.home not in (None, depot):
            faults.append(f"uses a vehicle whose home is {vehicle.home}")
        for stop in map(self._places.__getitem__, trip.stops):
            if not isinstance(stop, Depot):
                if stop.depots and depot not in stop.depots:
                    faults.append(f"serves {stop.id}, which is tied to {', '.join(stop.depots)}")
                if stop.vehicles and vehicle.id not in stop.vehicles:
                    faults.append(f"serves {stop.id}, which does not admit {vehicle.id}")
        return faults

    def _drive(self, trip: Trip, wanted: dict[int, Amounts]) -> int:
        """Returns the number of vehicles that it takes, with its full loads."""
        name, vehicle = trip.name, trip.vehicle
        drive = self._driver.drive(vehicle, trip.depot, trip.stops)
        self.violations += [f"{name} {fault}" for fault in self._admissions(trip) + drive.faults]
        costs, full_loads = Counter(drive.costs), {}
        aboard = [wanted.get(stop, self._nothing) for stop in trip.stops]
        capacity = self.network.amounts(vehicle.capacity, math.inf)
        for index, stop in enumerate(trip.stops if trip.level else []):
            loads = max(amount / most for amount, most in zip(aboard[index], capacity, strict=True))
            if (count := math.ceil(min(loads / (1 + TOLERANCE), 1e18)) - 1) > 0:
                aboard[index] = tuple(amount * (1 - count / loads) for amount in aboard[index])
                direct, site = (
                    self._driver.drive(vehicle, trip.depot, [stop]),
                    self._places[stop].id,
                )
                self.violations += [f"{name}: a full load to {site} {f}" for f in direct.faults]
                costs.update({kind: count * cost for kind, cost in direct.costs.items()})
                full_loads[site] = count
        for kind, cost in costs.items():
            self.costs[trip.level][kind].append(cost * self._weights[trip.period])
        account = self._weigh(_total(aboard), vehicle, f"{name} carries", "the vehicle's") | {
            "route": trip.number,
            "distance": drive.distance,
            "cost": math.fsum(costs.values()),
            "full_loads": full_loads,
            "times": drive.times,
        }
        self.routes.append(RouteLoad.from_dict(account))
        return 1 + sum(full_loads.values())

    def echelon(
        self, level: int, period: str | None, trips: list[Trip], wanted: dict[int, Amounts]
    ) -> dict[int, Amounts]:
        """Check one echelon's routes in one period. Returns the flow through each of its depots."""
        network, when = self.network, during(period)
        self._count_visits(level, period, trips, wanted)
        driven = Counter[str | None]()
        served: dict[int, list[Amounts]] = defaultdict(list)
        for trip in trips:
            driven[trip.vehicle.id] += self._drive(trip, wanted)
            served[trip.depot] += [wanted.get(stop, self._nothing) for stop in trip.stops]
        self.violations += [
            f"{driven[each.id]} {each.id or 'vehicle'} trips are driven{when}, "
            f"but the fleet has {each.count}"
            for each in network.fleet
            if exceeds(driven[each.id], each.count)
        ]
        flows = {row: _total(served[row]) for row in sorted(served)}
        for row, flow in flows.items():
            depot = network.depots[row]
            account = self._weigh(flow, depot, f"depot {depot.id}{when} serves", "its")
            self.depots.append(DepotLoad.from_dict({"depot": depot.id, "period": period} | account))
            for amount, cost in zip(flow, network.amounts(depot.handling_cost), strict=True):
                self.costs[level]["handling"].append(amount * cost * self._weights[period])
        return flows

    def open_depots(self, used: set[int]) -> None:
        network, opened = self.network, Counter[int]()
        for row, depot in enumerate(network.depots):
            if row in used or depot.must_be == "open":
                opened[network.level_of(depot)] += 1
                self.costs[network.level_of(depot)]["depots"].append(depot.opening_cost)
                if depot.must_be == "closed":
                    self.violations.append(f"depot {depot.id} has routes, but must be closed")
        self.violations += [
            f"{opened[level]} {echelon.id} are open, above the limit of {echelon.max_open}"
            for level, echelon in enumerate(network.tiers)
            if exceeds(opened[level], echelon.max_open)
        ]


def _kinds_of_cost(network: Network) -> list[str]:
    used = {
        "hours": any(vehicle.hourly_cost for vehicle in network.fleet),
        "handling": any(depot.handling_cost for depot in network.depots),
        "unserved": any(customer.skip_cost is not None for customer in network.customers),
    }
    return ["depots", "vehicles", "travel", *filter(used.get, used)]


def check(network: Network, plan: NetworkPlan) -> Verdict:
    trips, audit, tiers = trips_of(network, plan), _Audit(network), network.tiers
    driven = defaultdict(list)
    for trip in trips:
        driven[trip.level, trip.period].append(trip)
    for period in network.period_weights:
        orders = network.orders(period)
        wanted = {len(network.depots) + index: demand for index, demand in orders.items()}
        for level in range(len(tiers)):
            wanted = audit.echelon(level, period, driven[level, period], wanted)
    audit.open_depots({trip.depot for trip in trips})

    kinds = _kinds_of_cost(network)
    by_echelon = {
        echelon.id: {kind: math.fsum(costs[kind]) for kind in kinds}
        for echelon, costs in reversed(list(zip(tiers, audit.costs, strict=True)))
    }
    routes = sorted(audit.routes, key=lambda each: each.route)
    report = Report(costs=by_echelon, depots=audit.depots, routes=routes, unserved=audit.unserved)
    costs = {kind: math.fsum(each[kind] for each in by_echelon.values()) for kind in kinds}
    return Verdict(costs, audit.violations, report)
