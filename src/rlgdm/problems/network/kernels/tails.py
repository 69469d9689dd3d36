"""Exchanging two routes' tails. Under time windows, strings are too short to do that."""

import math

from rlgdm.problems.compiled import Rng, inlined, uniform

from .layout import ROUTES, UNSERVED, WORK, Layout, Routes, site_of
from .ledger import LATE, Ledger, spare_vehicles
from .routes import exchange_tails, move, new_route
from .ruin import LONGEST_STRING, remove_string
from .timing import is_timed, late_if_joined

# Set by judgement.
PARTNERS = 20  # the neighbours that the seed may lead to
OWN_ROUTE = 0.1  # the share of these moves that give the seed's tail a route of its own
PASSED_OVER = 0.3  # the share of partners
MEND = 0.7  # the share of joints at which a string is then removed

TAIL_WORK = 12  # for each stop of the two routes


@inlined
def _joint(ledger: Ledger, layout: Layout, routes: Routes, node: int, following: int) -> float:
    """What leading `node` to another route's stop adds, by the table and in lateness."""
    rate = ledger.vehicles[routes.vehicle[routes.route[node]]].rate * ledger.typical_weight
    leg = layout.leaving[routes.place[node], routes.place[following]] - routes.arc[node]
    late = late_if_joined(ledger, routes, node, following) if is_timed(ledger) else 0.0
    return float(rate * leg + ledger.accounts[LATE].price * late)


@inlined
def _split(ledger: Ledger, layout: Layout, routes: Routes, seed: int) -> int:
    route = routes.route[seed]
    vehicle, first = routes.vehicle[route], routes.after[seed]
    spare = spare_vehicles(ledger, vehicle, ledger.stops[seed].period) >= 1
    if first == route or not spare or routes.counts[ROUTES] == len(routes.heads):
        return seed
    target = new_route(layout, routes, site_of(layout, routes, route), vehicle, first)
    while routes.after[seed] != route:
        move(layout, routes, routes.after[seed], routes.before[target])
    return int(first)


@inlined
def _partner(ledger: Ledger, layout: Layout, routes: Routes, seed: int, rng: Rng) -> int:
    """The node whose tail the seed would best take, or the seed itself if there is none."""
    least, best = math.inf, seed
    for rank in range(1, min(PARTNERS, layout.neighbours.shape[1])):
        near = layout.neighbours[seed, rank]
        elsewhere = routes.route[near] != UNSERVED and routes.route[near] != routes.route[seed]
        if elsewhere and uniform(rng) > PASSED_OVER:
            cost = _joint(ledger, layout, routes, seed, near)
            cost += _joint(ledger, layout, routes, routes.before[near], routes.after[seed])
            if cost < least:
                least, best = cost, routes.before[near]
    return best


@inlined
def cross_tails(ledger: Ledger, layout: Layout, routes: Routes, seed: int, rng: Rng) -> None:
    """Give the seed a neighbour's tail, or none, and loosen the joints."""
    joint = int(routes.after[seed])
    routes.counts[WORK] += TAIL_WORK * 2 * routes.size[routes.route[seed]]
    if uniform(rng) < OWN_ROUTE:
        joint = _split(ledger, layout, routes, seed)
    else:
        partner = _partner(ledger, layout, routes, seed, rng)
        if partner == seed:
            return
        exchange_tails(layout, routes, seed, partner)
    for stop in (int(seed), int(joint)):
        if stop < len(ledger.stops) and routes.route[stop] != UNSERVED and uniform(rng) < MEND:
            remove_string(layout, routes, stop, LONGEST_STRING, rng)
