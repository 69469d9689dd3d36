"""Greedy reinsertion. In a plain network a site may be overloaded at a price, but no vehicle."""

import math

from rlgdm.arrays import Indices
from rlgdm.problems.compiled import Rng, inlined, kernel, uniform

from .layout import OPTIONS, REMOVED, ROUTES, TOUCHED, UNSERVED, WORK, Layout, Routes, push
from .ledger import Ledger, skip_price
from .regroup import random_new_route
from .routes import commit, insert, new_route, penalised_cost, remove
from .rules import best_new_route, best_position, joining_cost
from .settle import settle
from .supply import are_sites, note_link, recoverable, resupply

# Chosen by random search; quality is flat within a factor of two of each.
NEAR = 10  # a stop is offered the routes of this many neighbours
BLINK = 0.02  # the share of stops that take their second-best position
FORCE = 0.015  # the share of moves that begin with a new route

# Set by judgement, not tuned.
EVERY_ROUTE = 0.08  # the share of moves that offer all routes: one may pass by without stopping
MANY_ROUTES = 40  # past this many, that share falls in proportion
FORCE_SITE = 0.2  # FORCE where the stops are sites, which have few routes to choose from
HOPEFUL = 0.02  # the share of moves with a ledger that are hopeful

INSERTION_WORK = 30


@inlined
def _order_removed(layout: Layout, routes: Routes, rng: Rng) -> None:
    """At random, or by demand, or the far first, or the near first, in the odds 4:4:2:1."""
    draw = 11 * uniform(rng)
    for index in range(routes.counts[REMOVED]):
        stop = routes.removed[index]
        if draw < 4:
            key = uniform(rng)
        elif draw < 8:
            key = layout.demand[stop]
        else:
            key = layout.round_trip[stop] * (1 if draw < 10 else -1)
        while index > 0 and routes.urgency[index - 1] < key:
            routes.urgency[index] = routes.urgency[index - 1]
            routes.removed[index] = routes.removed[index - 1]
            index -= 1
        routes.urgency[index], routes.removed[index] = key, stop


@inlined
def _offer_every_route(routes: Routes) -> None:
    for index in range(routes.counts[ROUTES]):
        routes.options[index] = routes.heads[index]
    routes.counts[OPTIONS] = routes.counts[ROUTES]


@inlined
def _offer_near_routes(layout: Layout, routes: Routes) -> None:
    """The routes that this move has changed, and neighbours' routes that have room."""
    count = routes.counts[TOUCHED]
    for index in range(count):
        routes.options[index] = routes.touched[index]
    for index in range(routes.counts[REMOVED]):
        stop = routes.removed[index]
        room = layout.vehicle_capacity - layout.demand[stop]
        for rank in range(1, min(NEAR, layout.neighbours.shape[1])):
            route = routes.route[layout.neighbours[stop, rank]]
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
def _cheapest_position(layout: Layout, routes: Routes, stop: int, barred: int) -> tuple[float, int]:
    """The least that `stop` adds on an offered route, and the node that it would follow."""
    demand, ledger = layout.demand[stop], routes.ledger
    least, best, work = math.inf, stop, 0
    for index in range(routes.counts[OPTIONS]):
        route = routes.options[index]
        if routes.load[route] + demand > layout.vehicle_capacity:
            continue
        cost = joining_cost(ledger, layout, routes, route, stop)
        if cost >= least:
            continue
        travel, where = best_position(ledger, layout, routes, route, stop, barred, least - cost)
        work += routes.size[route] + 4
        total = cost + travel
        best = where if total < least else best
        least = min(total, least)
    routes.counts[WORK] += work + routes.counts[OPTIONS] + INSERTION_WORK
    return least, best


@inlined
def _place(
    layout: Layout,
    routes: Routes,
    stop: int,
    sites: Indices,
    looks: int,
    hopeful: bool,
    limit: float,
    rng: Rng,
) -> bool:
    """Insert `stop`, or leave it out if that is cheaper. False if the cost would pass `limit`.

    One look finds the best position, two the second best, and none forces a new route.
    `hopeful` expects other stops to share a new route's cost, and so leaves nobody out by choice.
    """
    ledger, least, node = routes.ledger, math.inf, stop
    for _ in range(looks):
        least, node = _cheapest_position(layout, routes, stop, node)
    skip = skip_price(ledger, stop)
    worth = math.inf if hopeful or not looks else skip
    alone, site, vehicle = math.inf, 0, 0
    if not looks:
        alone, site, vehicle = random_new_route(ledger, layout, routes, stop, sites, rng)
    if alone == math.inf and min(least, worth) > layout.vehicle_cost + layout.round_trip[stop]:
        bound = min(least, worth)
        alone, site, vehicle = best_new_route(ledger, layout, routes, stop, sites, bound, hopeful)
    left_out = min(least, alone) >= worth
    before = penalised_cost(routes)
    if left_out:
        note_link(ledger, stop, 0.0)
    if before + (skip if left_out else min(least, alone)) > limit:
        return False
    if not left_out:
        if alone < least:
            node = new_route(layout, routes, site, vehicle, stop)
            push(routes.options, routes, OPTIONS, node)
        insert(layout, routes, stop, node)
        settle(ledger, layout, routes)
        note_link(ledger, stop, penalised_cost(routes) - before)
    return True


@inlined
def _draw_mood(ledger: Ledger | None, routes: Routes, rng: Rng) -> tuple[bool, bool]:
    """Whether to force a new route, and whether to be hopeful."""
    if ledger is None:
        return uniform(rng) < FORCE, False
    forced = uniform(rng) < (FORCE_SITE if are_sites(ledger, routes) else FORCE)
    return forced, uniform(rng) < (0.5 if forced else HOPEFUL)


@inlined
def reinsert(layout: Layout, routes: Routes, sites: Indices, limit: float, rng: Rng) -> bool:
    """Put the removed stops back, then any sites that they leave without supply, level by level.

    Gives up, with False, once the cost passes `limit`.
    """
    ledger, depth = routes.ledger, 0
    while resupply(ledger, layout, routes, depth):
        _order_removed(layout, routes, rng)
        draw = uniform(rng) * max(routes.counts[ROUTES], MANY_ROUTES)
        if draw < EVERY_ROUTE * MANY_ROUTES or are_sites(ledger, routes):
            _offer_every_route(routes)
        else:
            _offer_near_routes(layout, routes)
        forced, hopeful = _draw_mood(ledger, routes, rng)
        for index in range(routes.counts[REMOVED]):
            looks = 0 if forced and index == 0 else 1 + (uniform(rng) < BLINK)
            stop, bound = routes.removed[index], limit + recoverable(ledger, routes, index)
            if not _place(layout, routes, stop, sites, looks, hopeful, bound, rng):
                return False
        routes.counts[REMOVED] = 0
        depth += 1
    return penalised_cost(routes) <= limit


@kernel
def serve(
    layout: Layout,
    routes: Routes,
    dropped: Indices,
    stops: Indices,
    sites: Indices,
    hopeful: bool,
    rng: Rng,
) -> None:
    """Take off `dropped`, then insert `stops` in the order given, each where it costs least."""
    for stop in dropped:
        remove(layout, routes, stop)
    settle(routes.ledger, layout, routes)
    commit(routes)
    for stop in stops:
        _offer_every_route(routes)
        _place(layout, routes, stop, sites, 1, hopeful, math.inf, rng)
        commit(routes)
