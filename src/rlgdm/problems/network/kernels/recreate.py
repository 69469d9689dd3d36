"""Greedy reinsertion. A vehicle's capacity is never passed; a site's may be, at a price."""

import math

import numpy as np

from rlgdm.arrays import Indices
from rlgdm.problems.compiled import Rng, inlined, kernel, uniform

from .layout import OPTIONS, REMOVED, ROUTES, TOUCHED, UNSERVED, WORK, Echelon, Routes
from .routes import commit, insert, new_route, penalised_cost, push
from .rules import detour, route_charges, site_charges

# Chosen by random search; quality is flat within a factor of two of each.
NEAR = 10  # a customer is offered the routes of this many neighbours
BLINK = 0.02  # the share of customers that take their second-best position
FORCE = 0.015  # the share of moves that begin with a new route

# Set by judgement, not tuned.
EVERY_ROUTE = 0.08  # the share of moves that offer all routes: one may pass by without stopping
MANY_ROUTES = 40  # past this many, that share falls in proportion

INSERTION_WORK = 30


@inlined
def _order_removed(echelon: Echelon, routes: Routes, rng: Rng) -> None:
    """At random, or by demand, or the far first, or the near first, in the odds 4:4:2:1."""
    draw = 11 * uniform(rng)
    for index in range(routes.counts[REMOVED]):
        customer = routes.removed[index]
        if draw < 4:
            key = uniform(rng)
        elif draw < 8:
            key = echelon.demand[customer]
        else:
            key = echelon.round_trip[customer] * (1 if draw < 10 else -1)
        while index > 0 and routes.urgency[index - 1] < key:
            routes.urgency[index] = routes.urgency[index - 1]
            routes.removed[index] = routes.removed[index - 1]
            index -= 1
        routes.urgency[index], routes.removed[index] = key, customer


@inlined
def _offer_every_route(routes: Routes) -> None:
    for index in range(routes.counts[ROUTES]):
        routes.options[index] = routes.heads[index]
    routes.counts[OPTIONS] = routes.counts[ROUTES]


@inlined
def _offer_near_routes(echelon: Echelon, routes: Routes) -> None:
    """The routes that this move has changed, and neighbours' routes that have room."""
    count = routes.counts[TOUCHED]
    for index in range(count):
        routes.options[index] = routes.touched[index]
    for index in range(routes.counts[REMOVED]):
        customer = routes.removed[index]
        room = echelon.vehicle_capacity - echelon.demand[customer]
        for rank in range(1, min(NEAR, echelon.neighbours.shape[1])):
            route = routes.route[echelon.neighbours[customer, rank]]
            # Without branches, which would be mispredicted. `is_touched` marks those listed.
            wanted = (route != UNSERVED) & (routes.is_touched[route] == 0)
            wanted &= routes.load[route] <= room
            routes.options[count] = route
            routes.is_touched[route] |= wanted
            count += wanted
    for index in range(routes.counts[TOUCHED], count):
        routes.is_touched[routes.options[index]] = 0
    routes.counts[OPTIONS] = count


@inlined
def _cheapest_position(
    echelon: Echelon, routes: Routes, customer: int, barred: int
) -> tuple[float, int]:
    """The least that `customer` adds on an offered route, and the node that it would follow."""
    demand = echelon.demand[customer]
    least, best, work = math.inf, customer, 0
    for index in range(routes.counts[OPTIONS]):
        route = routes.options[index]
        if routes.load[route] + demand > echelon.vehicle_capacity:
            continue
        cost, penalty, _ = route_charges(echelon, routes, route, demand)
        if cost + penalty >= least:
            continue
        shortest, where, node = np.float32(math.inf), route, route
        for _ in range(routes.size[route] + 1):
            travel = detour(echelon, routes, customer, node)
            better = (travel < shortest) & (node != barred)
            shortest = travel if better else shortest
            where = node if better else where
            node = routes.after[node]
        work += routes.size[route] + 4
        total = cost + penalty + float(shortest)
        best = where if total < least else best
        least = min(total, least)
    routes.counts[WORK] += work + routes.counts[OPTIONS] + INSERTION_WORK
    return least, best


@inlined
def _cheapest_site(
    echelon: Echelon, routes: Routes, customer: int, sites: Indices
) -> tuple[float, int]:
    """The least that a route for `customer` alone adds, and its site."""
    least, best = math.inf, 0
    for index in range(len(sites)):
        site = sites[index]
        place = len(echelon.demand) + site
        cost, penalty, _ = site_charges(echelon, routes, site, echelon.demand[customer])
        total = cost + penalty + echelon.arriving[customer, place]
        total += echelon.leaving[customer, place]
        best = site if total < least else best
        least = min(total, least)
    routes.counts[WORK] += len(sites)
    return least + echelon.vehicle_cost, best


@inlined
def _place(
    echelon: Echelon, routes: Routes, customer: int, sites: Indices, looks: int, limit: float
) -> bool:
    """Insert `customer`, unless the cost would pass `limit`.

    One look finds the best position, two the second best, and none forces a new route.
    """
    least, node = math.inf, customer
    for _ in range(looks):
        least, node = _cheapest_position(echelon, routes, customer, node)
    alone, site = math.inf, 0
    if least > echelon.vehicle_cost + echelon.round_trip[customer]:
        alone, site = _cheapest_site(echelon, routes, customer, sites)
    if penalised_cost(routes) + min(least, alone) > limit:
        return False
    if alone < least or node == customer:
        node = new_route(echelon, routes, site)
        push(routes.options, routes, OPTIONS, node)
    insert(echelon, routes, customer, node)
    return True


@inlined
def reinsert(echelon: Echelon, routes: Routes, sites: Indices, limit: float, rng: Rng) -> bool:
    """Put the removed customers back. Gives up, with False, once the cost passes `limit`."""
    _order_removed(echelon, routes, rng)
    if uniform(rng) * max(routes.counts[ROUTES], MANY_ROUTES) < EVERY_ROUTE * MANY_ROUTES:
        _offer_every_route(routes)
    else:
        _offer_near_routes(echelon, routes)
    forced = uniform(rng) < FORCE
    for index in range(routes.counts[REMOVED]):
        looks = 0 if forced and index == 0 else 1 + (uniform(rng) < BLINK)
        if not _place(echelon, routes, routes.removed[index], sites, looks, limit):
            return False
    return penalised_cost(routes) <= limit


@kernel
def serve(echelon: Echelon, routes: Routes, customers: Indices, sites: Indices) -> None:
    """Insert unserved customers in the order given, each where it costs least."""
    for customer in customers:
        _offer_every_route(routes)
        _place(echelon, routes, customer, sites, 1, math.inf)
        commit(routes)
