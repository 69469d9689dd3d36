"""What a stop would cost on a route or alone: directly in a plain network, or by the ledger."""

import math

import numpy as np

from rlgdm.arrays import Indices
from rlgdm.problems.compiled import inlined

from .layout import ROUTES, WORK, Layout, Routes, site_of
from .ledger import Ledger, added_excess
from .quotes import quote_new_route, quote_position, quote_route

LONGEST_ROUTE = 40  # stops; none is expected to take a smaller share of a vehicle than this allows


@inlined
def site_charges(
    layout: Layout, routes: Routes, site: int, demand: float
) -> tuple[float, float, float]:
    """The cost, penalty and overload that one more stop brings on a site of a plain network."""
    excess = added_excess(routes.site_load[site], demand, layout.site_capacity[site])
    opening = layout.opening_cost[site] * (routes.site_stops[site] == 0)
    return opening, routes.price[site] * excess + routes.toll[site] * demand, excess


@inlined
def route_charges(
    layout: Layout, routes: Routes, route: int, demand: float
) -> tuple[float, float, float]:
    """The same for a route and its site."""
    cost, penalty, site_excess = site_charges(
        layout, routes, site_of(layout, routes, route), demand
    )
    excess = added_excess(routes.load[route], demand, layout.vehicle_capacity)
    cost += layout.vehicle_cost * (routes.size[route] == 0)
    return cost, penalty + routes.price[len(routes.price) - 1] * excess, site_excess + excess


@inlined
def joining_cost(
    ledger: Ledger | None, layout: Layout, routes: Routes, route: int, stop: int
) -> float:
    """What `stop` adds wherever it goes on `route`, if it has room by `Layout.demand`."""
    if ledger is None:
        cost, penalty, _ = route_charges(layout, routes, route, layout.demand[stop])
        return cost + penalty
    routes.counts[WORK] += 4 * ledger.levels
    return quote_route(ledger, layout, routes, route, stop)


@inlined
def best_position(
    ledger: Ledger | None,
    layout: Layout,
    routes: Routes,
    route: int,
    stop: int,
    barred: int,
    least: float,
) -> tuple[float, int]:
    """What `stop` adds besides, and the node to follow. From `least` up, neither matters."""
    if ledger is None:
        shortest, where, node = np.float32(math.inf), route, route
        for _ in range(routes.size[route] + 1):
            travel = layout.arriving[stop, routes.place[node]]
            travel += layout.leaving[stop, routes.place[routes.after[node]]]
            travel -= routes.arc[node]
            better = (travel < shortest) & (node != barred)
            shortest = travel if better else shortest
            where = node if better else where
            node = routes.after[node]
        return float(shortest), where
    routes.counts[WORK] += routes.size[route] * (1 + (ledger.minutes.shape[0] > 0))
    return quote_position(ledger, layout, routes, route, stop, barred, least)


@inlined
def bulk(ledger: Ledger, vehicle: int, stop: int) -> float:
    """The share of a vehicle that `stop` takes."""
    share = 1 / LONGEST_ROUTE
    for measure in range(ledger.cargo.shape[1]):
        share = max(share, ledger.cargo[stop, measure] / ledger.holds[vehicle, measure])
    return min(share, 1.0)


@inlined
def best_new_route(
    ledger: Ledger | None,
    layout: Layout,
    routes: Routes,
    stop: int,
    sites: Indices,
    least: float,
    hopeful: bool,
) -> tuple[float, int, int]:
    """The least that a route for `stop` alone adds, with its site and its vehicle.

    `hopeful` chooses the vehicle as if other stops will fill it.
    """
    routes.counts[WORK] += len(sites)
    alone, best_site, best_vehicle = math.inf, 0, 0
    if ledger is None:
        for index in range(len(sites)):
            site = sites[index]
            place = layout.first_site + site
            cost, penalty, _ = site_charges(layout, routes, site, layout.demand[stop])
            total = cost + penalty + layout.arriving[stop, place]
            total += layout.leaving[stop, place]
            best_site = site if total < alone else best_site
            alone = min(total, alone)
        return alone + layout.vehicle_cost, best_site, 0
    level, first = ledger.stops[stop].lane // ledger.periods, math.inf
    for index in range(len(sites) if routes.counts[ROUTES] < len(routes.heads) else 0):
        site = sites[index]
        if layout.level[site] == level and (
            routes.site_stops[site] or layout.opening_cost[site] < least
        ):
            for vehicle in range(len(ledger.vehicles)):
                if ledger.vehicles[vehicle].level == level:
                    routes.counts[WORK] += 8
                    total, drive = quote_new_route(
                        ledger, layout, routes, site, vehicle, stop, least
                    )
                    rank = total - drive * (1 - bulk(ledger, vehicle, stop)) if hopeful else total
                    if rank < first:
                        first, alone, best_site, best_vehicle = rank, total, site, vehicle
                        least = least if hopeful else total
    return alone, best_site, best_vehicle
