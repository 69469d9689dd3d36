"""A network as arrays, made once and shared by all threads, and plans to and from arrays."""

from collections.abc import Sequence

import numpy as np

from rlgdm.arrays import Floats, Indices, Ints, Singles
from rlgdm.problems.family import TOLERANCE

from .capacity import holding_all, on_grid, usable
from .data import Network
from .kernels.layout import Echelon, Links, empty_links
from .kernels.transport import Market
from .plan import NetworkPlan

NEIGHBOURS = 48  # how far from its seed a ruin may reach
BLOCK = 2**16  # matrix cells worked out at a time, to stay in the cache
FEWEST_GROUPS = 96  # the estimate of a depot set treats close customers as one
TYPICAL_MOVE = 450  # the work of one ruin and recreate
OUTLIER = 8  # times the median
CHEAP = 3.0  # annealing itself opens and closes a depot that costs less than this many legs


def _typical_leg(costs: Singles, neighbours: Indices, round_trip: Floats) -> float:
    """Between near customers. Outliers and forbidding costs must not sway it."""
    near = np.take_along_axis(costs, neighbours[:, 1:6], 1).astype(float)
    apart, away = near[near > 0], round_trip[round_trip > 0]
    between = near.clip(max=OUTLIER * np.median(apart)).mean() if apart.size else 0
    spacing = np.quantile(away, 0.1) / 2 / len(near) ** 0.5 if away.size else 0  # if they coincide
    return float(max(between, spacing))


def _leg_costs(network: Network) -> Singles:
    """Between all places, the customers first."""
    order = np.roll(np.arange(len(network.places)), -len(network.depots))
    x, y = np.array([(place.x, place.y) for place in network.places], float)[order].T.copy()
    costs = np.empty((len(order), len(order)), np.float32)
    for rows in _blocks(len(order)):
        if network.distances is None:
            legs = np.sqrt((x[rows, None] - x) ** 2 + (y[rows, None] - y) ** 2)
        else:
            legs = np.array([network.distances[row] for row in order[rows]])[:, order]
        legs *= network.vehicle.distance_cost
        if network.rounding != "none":
            legs = np.ceil(legs - 1e-9) if network.rounding == "up" else np.floor(legs + 0.5)
        costs[rows] = legs
    np.fill_diagonal(costs, 0)
    return costs


def _blocks(size: int) -> list[slice]:
    rows = BLOCK // size + 1
    return [slice(first, min(first + rows, size)) for first in range(0, size, rows)]


def _neighbours(costs: Singles) -> Indices:
    width = min(NEIGHBOURS, len(costs))
    table = np.empty((len(costs), width), np.uint32)
    for rows in _blocks(len(costs)):
        block = costs[rows].copy()
        np.fill_diagonal(block[:, rows], -1)
        nearest = block.argpartition(width - 1)[:, :width]
        table[rows] = np.take_along_axis(
            nearest, np.take_along_axis(block, nearest, 1).argsort(), 1
        )
    return table


def _groups(costs: Singles, count: int) -> Ints:
    """Farthest-point clusters of the customers."""
    group, reach = np.zeros(len(costs), np.int64), costs[0].copy()
    for index in range(1, count):
        row = costs[reach.argmax()]
        group[row < reach] = index
        np.minimum(reach, row, out=reach)
    return group


class Instance:
    def __init__(self, network: Network, start: NetworkPlan | None = None) -> None:
        self.network = network
        self.customers = customers = len(network.customers)
        self.sweep_work = TYPICAL_MOVE * customers  # of one move for each customer
        demand, capacity = on_grid(
            [customer.demand for customer in network.customers],
            [*(depot.capacity for depot in network.depots), network.vehicle.capacity],
            slack=0.9 * TOLERANCE,
        )
        leaving = _leg_costs(network)
        arriving = leaving if network.distances is None else leaving.T.copy()
        self.round_trips = leaving[customers:, :customers] + arriving[customers:, :customers]
        self.echelon = echelon = Echelon(
            leaving,
            arriving,
            _neighbours(leaving[:customers, :customers]),
            self.round_trips.min(0).astype(float),
            demand,
            holding_all(capacity[:-1], demand),
            np.array([depot.opening_cost for depot in network.depots], float),
            float(capacity[-1]),
            float(network.vehicle.fixed_cost),
        )
        leg = _typical_leg(leaving[:customers], echelon.neighbours, echelon.round_trip)
        self.leg = leg or echelon.vehicle_cost or 1.0
        self.unit_demand = float(demand.mean())
        self.cheap = (echelon.opening_cost <= CHEAP * self.leg) | (len(network.depots) == 1)
        self.market = self._market()
        self.start = None if start is None else self.links_of(start)

    def _market(self) -> Market:
        """The location problem that estimates a depot set: each unit pays its share of a trip."""
        echelon, customers = self.echelon, self.customers
        count = min(customers, max(FEWEST_GROUPS, 3 * len(self.cheap)))
        group = _groups(echelon.leaving[:customers, :customers], count)
        shares = echelon.demand / echelon.vehicle_capacity
        cost = np.array([np.bincount(group, trips * shares) for trips in self.round_trips], float)
        demand = np.bincount(group, echelon.demand).astype(float)
        return Market(
            cost, demand, usable(echelon.site_capacity, echelon.demand), echelon.opening_cost
        )

    def link(self, routes: Sequence[tuple[int, Sequence[int]]]) -> Links:
        """Links from each route's site and customers."""
        links = empty_links(self.customers)
        filled = (route for route in routes if len(route[1]))
        for head, (site, stops) in enumerate(filled, self.customers):
            links.place[head] = self.customers + site
            links.after[[head, *stops]] = [*stops, head]
        return links

    def unlink(self, links: Links) -> list[tuple[int, list[int]]]:
        after, routes = links.after.tolist(), []
        for head in range(self.customers, len(after)):
            stops, node = [], after[head]
            while node != head:
                stops.append(node)
                node = after[node]
            if stops:
                routes.append((int(links.place[head]) - self.customers, stops))
        return routes

    def links_of(self, plan: NetworkPlan) -> Links:
        """A customer that the plan visits twice keeps its first visit."""
        sites = {depot.id: site for site, depot in enumerate(self.network.depots)}
        waiting = {customer.id: node for node, customer in enumerate(self.network.customers)}
        return self.link(
            [
                (sites[route.depot], [waiting.pop(stop) for stop in route.stops if stop in waiting])
                for route in plan.routes
            ]
        )

    def plan_of(self, links: Links) -> NetworkPlan:
        depots, customers = self.network.depots, self.network.customers
        routes = [
            {"from": depots[site].id, "stops": [customers[stop].id for stop in stops]}
            for site, stops in sorted(self.unlink(links))
        ]
        return NetworkPlan.from_dict({"routes": routes})
