"""The changes of site and vehicle that may begin a move, which reinsertion alone would not make."""

import math

from rlgdm.arrays import Indices
from rlgdm.problems.compiled import Rng, below, called, inlined, uniform

from .layout import REMOVED, ROUTES, TOUCHED, UNSERVED, WORK, Layout, Routes, push, site_of
from .ledger import Ledger, admitted, spare_vehicles
from .quotes import may_start
from .routes import penalised_cost, rehome, remove
from .tails import cross_tails
from .timing import is_timed

REHOME = 0.03  # the share of moves that begin by moving a route to another site; by random search

# With a ledger. Shares of moves, set by judgement.
TAILS = 0.15  # exchange two routes' tails, where there are time rules
RETYPE = 0.04  # give a route another type of vehicle
DISSOLVE = 0.01  # take all the stops off a route
EVACUATE = 0.01  # move all of a site's routes; in proportion less often past FEW_STOPS
FEW_STOPS = 12
UPPER = 5.0  # times as often on the routes that supply sites
TO_OPEN = 0.6  # the share of drawn sites that are among the open ones
PICKED_UP = 16  # a move offers a place to the unserved among up to this many neighbours

SHIFT_WORK = 25  # of moving one stop


@inlined
def _nearby_site(layout: Layout, stop: int, sites: Indices, rng: Rng) -> int:
    """The nearest of a random half of the sites."""
    best, first = sites[below(rng, len(sites))], layout.first_site
    for _ in range(len(sites) // 2):
        site = sites[below(rng, len(sites))]
        if layout.leaving[stop, first + site] < layout.leaving[stop, first + best]:
            best = site
    return best  # type: ignore[no-any-return]


@inlined
def _draw_site(
    ledger: Ledger, layout: Layout, routes: Routes, stop: int, sites: Indices, rng: Rng
) -> int:
    """Any of the stop's level, which must have one, and more often a near one."""
    level, closed_too = ledger.stops[stop].lane // ledger.periods, uniform(rng) > TO_OPEN
    best, least = 0, (2, 0.0)
    for site in sites:
        if layout.level[site] == level:
            distance = float(layout.leaving[routes.place[stop], layout.first_site + site])
            shunned = int(not (closed_too or routes.site_stops[site] > 0))
            rank = shunned, (distance + 1e-30) * uniform(rng) ** 1.5
            if rank < least:
                best, least = int(site), rank
    return best


@inlined
def _draw_vehicle(ledger: Ledger, level: int, site: int, rng: Rng) -> int:
    """Any of the level that may start from `site`, or from anywhere if that is -1; else -1."""
    best, seen = -1, 0
    for vehicle in range(len(ledger.vehicles)):
        kind = ledger.vehicles[vehicle]
        if kind.level == level and (site < 0 or kind.home < 0 or kind.home == site):
            seen += 1
            best = vehicle if below(rng, seen) == 0 else best
    return best


@inlined
def random_new_route(
    ledger: Ledger | None, layout: Layout, routes: Routes, stop: int, sites: Indices, rng: Rng
) -> tuple[float, int, int]:
    """0 with a site and a vehicle that could serve `stop`, or infinity if the draw gave none."""
    if ledger is None:
        return math.inf, 0, 0
    site = _draw_site(ledger, layout, routes, stop, sites, rng)
    vehicle = _draw_vehicle(ledger, layout.level[site], site, rng)
    usable = vehicle >= 0 and routes.counts[ROUTES] < len(routes.heads)
    usable = usable and may_start(ledger, routes, site, vehicle, stop)
    return (0.0 if usable else math.inf), site, vehicle


@inlined
def _shed(ledger: Ledger, layout: Layout, routes: Routes, route: int, everyone: bool) -> None:
    """Take off the customers that the route cannot carry or does not suit, or all its stops."""
    site, vehicle = site_of(layout, routes, route), routes.vehicle[route]
    for measure in range(ledger.cargo.shape[1]):
        room, stop = ledger.holds[vehicle, measure], routes.after[route]
        while stop != route:
            following, demand = routes.after[stop], ledger.cargo[stop, measure]
            suits = demand <= room and admitted(ledger, routes.place[stop], site, vehicle)
            if everyone or (stop < ledger.visits and not suits):
                remove(layout, routes, stop)
                push(routes.removed, routes, REMOVED, stop)
            else:
                room -= demand
            stop = following


@called
def _shift(
    ledger: Ledger, layout: Layout, routes: Routes, route: int, site: int, vehicle: int, rng: Rng
) -> None:
    """Drive a route from `site`, by `vehicle` if that may start there. Site -1 dissolves it."""
    routes.counts[WORK] += SHIFT_WORK * routes.size[route]
    if site >= 0 and ledger.vehicles[vehicle].home not in (-1, site):
        vehicle = _draw_vehicle(ledger, layout.level[site], site, rng)
    moved = site >= 0 and vehicle >= 0 and routes.counts[ROUTES] < len(routes.heads)
    if moved:
        route = rehome(layout, routes, route, site, vehicle)
    _shed(ledger, layout, routes, route, not moved)


@inlined
def _other_route(ledger: Ledger, routes: Routes, route: int, vehicle: int, rng: Rng) -> int:
    """A random other route of the same lane that `vehicle` drives, or UNSERVED."""
    count, offset = routes.counts[ROUTES], below(rng, routes.counts[ROUTES])
    for index in range(count):
        other = routes.heads[(index + offset) % count]
        alike = ledger.tallies[other].lane == ledger.tallies[route].lane
        if alike and other != route and routes.vehicle[other] == vehicle:
            return int(other)
    return UNSERVED


@inlined
def _retype(ledger: Ledger, layout: Layout, routes: Routes, seed: int, rng: Rng) -> None:
    """If no vehicle of the new type is spare, another route gives one up."""
    route = int(routes.route[seed])
    site, old = site_of(layout, routes, route), int(routes.vehicle[route])
    vehicle = _draw_vehicle(ledger, layout.level[site], -1, rng)
    if vehicle == old:
        return
    if spare_vehicles(ledger, vehicle, ledger.stops[seed].period) < 1:
        other = _other_route(ledger, routes, route, vehicle, rng)
        if other != UNSERVED:
            home = ledger.vehicles[old].home
            home = site_of(layout, routes, other) if home < 0 else home
            _shift(ledger, layout, routes, other, home, old, rng)
    elif uniform(rng) < 0.5:  # a larger vehicle pays only if it takes over a neighbour's stops
        near = layout.neighbours[seed, below(rng, min(PICKED_UP, layout.neighbours.shape[1]))]
        if routes.route[near] != route and routes.route[near] != UNSERVED:
            _shift(ledger, layout, routes, int(routes.route[near]), -1, 0, rng)
    home = ledger.vehicles[vehicle].home
    _shift(ledger, layout, routes, route, site if home < 0 else home, vehicle, rng)


@inlined
def _relocate(
    ledger: Ledger, layout: Layout, routes: Routes, seed: int, sites: Indices, whole: bool, rng: Rng
) -> None:
    """Move the seed's route to another site, or its site's routes in every period if `whole`."""
    home, site = (
        site_of(layout, routes, routes.route[seed]),
        _draw_site(ledger, layout, routes, seed, sites, rng),
    )
    first = 0 if whole else int(routes.rank[routes.route[seed]])
    if site != home or whole:
        for index in range(first, routes.counts[ROUTES] if whole else first + 1):
            route = int(routes.heads[index])
            if site_of(layout, routes, route) == home:
                goal = -1 if site == home else site
                _shift(ledger, layout, routes, route, goal, int(routes.vehicle[route]), rng)


@inlined
def _pick_up(ledger: Ledger, layout: Layout, routes: Routes, seed: int, rng: Rng) -> None:
    for rank in range(1 + below(rng, min(PICKED_UP, layout.neighbours.shape[1]))):
        stop = layout.neighbours[seed, rank]
        # A small lane's row of neighbours is filled up with the seed.
        if routes.route[stop] == UNSERVED and stop < ledger.visits and (stop != seed or not rank):
            push(routes.removed, routes, REMOVED, stop)


@inlined
def regroup(
    ledger: Ledger | None,
    layout: Layout,
    routes: Routes,
    sites: Indices,
    seed: int,
    limit: float,
    rng: Rng,
) -> bool:
    """Now and then, change a route's site or vehicle. Returns whether a ruin should follow."""
    if ledger is None:
        if len(sites) > 1 and uniform(rng) < REHOME:
            rehome(layout, routes, routes.route[seed], _nearby_site(layout, seed, sites, rng), 0)
        return bool(routes.counts[TOUCHED] == 0 or penalised_cost(routes) > limit)
    _pick_up(ledger, layout, routes, seed, rng)
    route, draw = int(routes.route[seed]), uniform(rng) / (1 if seed < ledger.visits else UPPER)
    if route != UNSERVED and is_timed(ledger) and uniform(rng) < TAILS:
        cross_tails(ledger, layout, routes, seed, rng)
        return bool(routes.counts[TOUCHED] == 0 or uniform(rng) < 0.3)
    if route == UNSERVED or draw > REHOME + RETYPE + DISSOLVE + EVACUATE:
        return True
    if draw < RETYPE:
        _retype(ledger, layout, routes, seed, rng)
    elif draw < RETYPE + DISSOLVE:
        if uniform(rng) * routes.size[route] < FEW_STOPS:
            _shift(ledger, layout, routes, route, -1, 0, rng)
    else:
        stops = routes.site_stops[site_of(layout, routes, route)]
        whole = draw < RETYPE + DISSOLVE + EVACUATE and uniform(rng) * stops < FEW_STOPS
        _relocate(ledger, layout, routes, seed, sites, whole, rng)
    return bool(routes.counts[TOUCHED] == 0 or uniform(rng) < 0.5)
