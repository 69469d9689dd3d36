"""The location and routing levels as the encoders see them."""

from typing import NamedTuple

import numpy as np

from rlgdm.arrays import Flags, Floats, Ints
from rlgdm.model.graph import EDGE_FEATURES, NEIGHBOURS, NODE_FEATURES, Graph, Level, LevelType

from .annealer import Annealer
from .instance import Instance
from .kernels.transport import Market

TINY = 1e-30


def _first(order: np.ndarray) -> Ints:
    """Each row's first few entries, repeated where there are too few."""
    return order[:, np.arange(NEIGHBOURS) % order.shape[1]].astype(np.int64)


def _ratio(values: np.ndarray, scale: np.ndarray | float) -> np.ndarray:
    """About values ÷ scale when that is small, and bounded when it is not."""
    return np.asarray(np.minimum(np.log1p(values / (scale + TINY)), 4))


class LocationGraphs:
    """Nodes are the sites, then the customers. Each is joined to its cheapest of the other kind."""

    def __init__(self, market: Market) -> None:
        self._market = market
        sites, customers = market.cost.shape
        total = market.demand.sum()
        unit = market.cost / np.maximum(market.demand, 1e-3 * total / customers)
        scale = unit.mean()  # of a unit from a random site
        near_customers, near_sites = _first(unit.argsort(1)), _first(unit.T.argsort(1))
        self.neighbours = np.vstack([near_customers + sites, near_sites])
        self.sites_of_nodes = np.r_[np.arange(sites), near_sites[:, 0]]
        own_site, own_customer = (
            np.indices(near_customers.shape)[0],
            np.indices(near_sites.shape)[0],
        )
        self.edge_site = np.vstack([own_site, near_sites])
        self.edge_customer = np.vstack([near_customers, own_customer])

        share = market.capacity / total
        rent = market.opening_cost / (share + 1e-3)  # for the capacity to hold all demand
        self._nodes = np.zeros((sites + customers, NODE_FEATURES), np.float32)
        self._nodes[:sites, 2:] = np.transpose(
            np.broadcast_arrays(
                1,
                2 * share,
                _ratio(market.opening_cost, scale * total / 10),
                np.clip(5 * (rent / (rent.mean() + TINY) - 1), -3, 3),
                np.clip(5 * (market.opening_cost / (market.opening_cost.mean() + TINY) - 1), -3, 3),
                np.clip(4 * (market.cost.sum(1) / (scale * total + TINY) - 1), -3, 3),
                2 / share.sum(),
                10 / (sites + 5),
            )
        )
        self._nodes[sites:, 3] = _ratio(market.demand, total / customers)
        self._nodes[sites:, 4] = _ratio(unit.min(0), scale / 4)
        along = unit[self.edge_site, self.edge_customer]
        self._edges = np.zeros((*along.shape, EDGE_FEATURES), np.float32)
        self._edges[..., 1] = _ratio(along, scale / 4)
        self._edges[..., 2] = _ratio(along - unit.min(0)[self.edge_customer], scale / 8)
        self._edges[..., 3] = np.arange(NEIGHBOURS) / NEIGHBOURS

    def graph(self, is_open: Flags) -> Graph:
        """The plan in which each customer goes to its cheapest open site."""
        market, sites = self._market, len(is_open)
        home = np.where(is_open[:, None], market.cost, np.inf).argmin(0)
        nodes, edges = self._nodes.copy(), self._edges.copy()
        nodes[:sites, 0] = is_open
        load = np.bincount(home, market.demand, sites)
        nodes[:sites, 1] = _ratio(load, np.minimum(market.capacity, load.sum() / is_open.sum()))
        edges[..., 0] = home[self.edge_customer] == self.edge_site
        return Graph(nodes, self.neighbours, edges)

    def level(self, is_open: Flags, touched_sites: np.ndarray) -> Level:
        touched = np.zeros((len(touched_sites), len(self._nodes)), np.float32)
        touched[:, : len(is_open)] = touched_sites
        whole = np.ones((1, len(self._nodes)), np.float32)
        return Level(LevelType.LOCATION, self.graph(is_open), whole, touched)


class Visits(NamedTuple):
    """How a plan serves each stop."""

    at_end: Flags  # next to the depot
    route_size: np.ndarray
    arriving: np.ndarray  # the leg's cost
    leaving: np.ndarray
    round_trip: np.ndarray
    demand: Floats
    load: Floats  # of its vehicle
    capacity: Floats | float


class RoutingFeatures:
    """Arrays only, so that any family can use it. `legs` lead to the `neighbours`."""

    def __init__(self, neighbours: Ints, legs: np.ndarray, typical_leg: float) -> None:
        self._neighbours, self._leg = neighbours, typical_leg
        self._nodes = np.zeros((len(legs), NODE_FEATURES), np.float32)
        self._nodes[:, 9] = _ratio(legs.mean(1), self._leg)
        self._edges = np.zeros((*legs.shape, EDGE_FEATURES), np.float32)
        self._edges[..., 3] = 2 * _ratio(legs, self._leg)

    def of(self, visits: Visits, driven: Flags, same_route: Flags) -> Graph:
        at_end, route_size, arriving, leaving, trip, demand, load, capacity = visits
        nodes, edges, leg = self._nodes.copy(), self._edges.copy(), self._leg
        nodes[:, 0] = at_end
        nodes[:, 1] = np.minimum(load / capacity, 2)
        nodes[:, 2] = 2 / route_size.clip(min=1)
        nodes[:, 3] = _ratio(np.minimum(leaving, arriving), leg)
        nodes[:, 4] = _ratio(np.maximum(leaving, arriving), leg)
        nodes[:, 5] = _ratio(trip, 4 * leg)
        nodes[:, 6] = 2 * _ratio(trip, float(trip.mean()))
        nodes[:, 7] = 4 * np.minimum(demand / capacity, 1)
        nodes[:, 8] = _ratio(demand, float(demand.mean()))
        edges[..., 0], edges[..., 1] = driven, same_route
        edges[..., 2] = np.tanh((trip[self._neighbours] - trip[:, None]) / (2 * leg))
        return Graph(nodes, self._neighbours, edges)


class RoutingGraphs:
    """Nodes are a level's stops in the busiest period, each joined to its nearest.

    Each site's are a subproblem. Of more than `most` customers, it shows those around the first.
    """

    def __init__(self, instance: Instance, level: int, most: int | None = None) -> None:
        self._instance, layout = instance, instance.layout
        rows, self.sites = instance.stops_at[level], instance.sites_at[level]
        busiest = np.bincount(instance.period).argmax()
        self.stops = rows.start + np.flatnonzero(instance.period[rows] == busiest)
        if most and not level:
            away = layout.leaving[instance.place[self.stops[0]], instance.place[self.stops]]
            self.stops = np.sort(self.stops[away.argsort()[:most]])
        leg = instance.leg if instance.plain else instance.spacing[level] or 1.0
        self._places = instance.place[self.stops]
        self._near = _first(np.roll(layout.neighbours[self.stops], -1, axis=1))
        own, shown = np.arange(len(self.stops))[:, None], np.isin(self._near, self.stops)
        self.neighbours = np.where(shown, self.stops.searchsorted(self._near), own)
        legs = layout.leaving[self._places[:, None], instance.place[self._near]]
        self._features = RoutingFeatures(self.neighbours, legs, leg)

    def graph(self, annealer: Annealer) -> Graph:
        routes, near = annealer.routes, self._near
        route, after, before = (
            each[self.stops] for each in (routes.route, routes.after, routes.before)
        )
        homes = annealer.homes[self.stops].clip(min=self.sites.start)
        visits = Visits(
            np.maximum(after, before) >= len(self._instance.place),
            routes.size[route],
            routes.arc[before],
            routes.arc[self.stops],
            self._instance.round_trips(homes, self._places),
            *annealer.loads(self.stops),
        )
        driven = (near == after[:, None]) | (near == before[:, None])
        return self._features.of(visits, driven, routes.route[near] == route[:, None])

    def level(self, annealer: Annealer, touched: Flags, has_parents: bool) -> Level:
        homes = (annealer.homes[self.stops] - self.sites.start).clip(min=0)
        parts = (np.unique(homes)[:, None] == homes).astype(np.float32)
        graph, parents = self.graph(annealer), homes if has_parents else None
        return Level(LevelType.ROUTING, graph, parts, touched.astype(np.float32), parents)


def routing_graphs(instance: Instance, most: int | None = None) -> list[RoutingGraphs]:
    return [RoutingGraphs(instance, level, most) for level in range(len(instance.sites_at))]


def stack(
    location: list[LocationGraphs],
    routing: list[RoutingGraphs],
    annealer: Annealer,
    sites: Flags,
    stops: Flags,
) -> list[Level]:
    """Each echelon's levels from the top down, given what each action touches.

    An echelon with one site has no location level, so a VRP is routing alone.
    """
    levels: list[Level] = []
    for choice, routes in zip(location[::-1], routing[::-1], strict=True):
        used = annealer.used[routes.sites]
        if len(used) > 1:
            level = choice.level(used | ~used.any(), sites[:, routes.sites])
            # Each site is a stop in the routing level above.
            levels.append(level._replace(parents=choice.sites_of_nodes if levels else None))
        levels.append(routes.level(annealer, stops[:, routes.stops], len(used) > 1))
    return levels
