"""The arrays that the routing kernels work on.

A *place* is a customer or, from `first_site`, a site. A *stop* is a visit to a customer in one
period or, after those and only with a ledger, a site in one period. A *node* is a stop or, after
those, the head of a route. A route is a ring of nodes through its head, and is named by that head.
All echelons' routes share these arrays.
"""

from typing import NamedTuple

import numpy as np

from rlgdm.arrays import Floats, Indices, Ints, Singles
from rlgdm.problems.compiled import bundled, inlined

from .ledger import Ledger
from .points import Legs

UNSERVED = 0  # a stop's route when it has none; node 0 is never a head
SPARE_ROUTES = 64  # a move may open new routes before it frees those that it emptied

ROUTES, CHANGES, REMOVED, TOUCHED, OPTIONS, WORK = range(6)  # the entries of Routes.counts


@bundled
class Layout(NamedTuple):
    """All that a plain network needs. Never changed.

    With a ledger, demands and capacities here are of one measure, and only guide the search.
    """

    leaving: Legs  # [a, b] is the cost from place a to place b; further tables lie below
    arriving: Legs  # its transpose, so that both directions read along a row
    neighbours: Indices  # for each stop: itself, then the others of its lane from the nearest
    round_trip: Floats  # the least that a stop costs alone, besides `vehicle_cost`
    demand: Floats  # by stop
    site_capacity: Floats
    opening_cost: Floats
    level: Ints  # by site, rising from 0 at those that serve customers
    vehicle_capacity: float
    vehicle_cost: float
    first_site: int


class Links(NamedTuple):
    """The least that states a plan."""

    after: Indices  # by node; an unserved stop or an unused head points to itself
    place: Indices  # by node
    vehicle: Indices  # by head

    def copy(self) -> Links:
        return Links(self.after.copy(), self.place.copy(), self.vehicle.copy())


@bundled
class Routes(NamedTuple):
    """A plan under edit, with its running totals and the means to undo the present move."""

    after: Indices
    place: Indices
    vehicle: Indices
    before: Indices
    route: Indices
    arc: Singles  # the table's entry from each node to the next
    load: Floats  # by head
    size: Ints  # by head
    heads: Indices  # the first counts[ROUTES] are in use
    rank: Indices  # each head's position in `heads`
    site_load: Floats
    site_stops: Ints
    price: Floats  # the penalty for a unit of overload at each site, then on a vehicle
    toll: Floats  # a Lagrange multiplier on every unit that each site serves
    totals: Floats
    counts: Ints
    journal: Indices  # (stop, the node it followed) for each change
    touched: Indices  # the routes that this move changed
    is_touched: Ints
    removed: Indices  # the stops that wait to be reinserted
    urgency: Floats  # their sort keys
    options: Indices  # the routes that may take them
    ledger: Ledger | None


def node_count(stops: int) -> int:
    return 2 * stops + SPARE_ROUTES


def empty_links(places: Ints, first_site: int) -> Links:
    """For stops at these places."""
    nodes = np.arange(node_count(len(places)), dtype=np.uint32)
    place = np.full_like(nodes, first_site)
    place[: len(places)] = places
    return Links(nodes, place, np.zeros_like(nodes))


def empty_routes(layout: Layout, links: Links, ledger: Ledger | None) -> Routes:
    """Room for any plan. `load_plan` fills it."""
    stops, sites, nodes = len(layout.demand), len(layout.level), len(links.after)
    return Routes(
        *links.copy(),
        before=np.zeros(nodes, np.uint32),
        route=np.zeros(nodes, np.uint32),
        arc=np.zeros(nodes, np.float32),
        load=np.zeros(nodes),
        size=np.zeros(nodes, np.int64),
        heads=np.arange(stops, nodes, dtype=np.uint32),
        rank=np.zeros(nodes, np.uint32),
        site_load=np.zeros(sites),
        site_stops=np.zeros(sites, np.int64),
        price=np.zeros(sites + 1),
        toll=np.zeros(sites),
        totals=np.zeros(16),  # padded, as `counts` is, to a cache line of its own
        counts=np.zeros(16, np.int64),
        journal=np.zeros((4 * nodes, 2), np.uint32),
        touched=np.zeros(nodes, np.uint32),
        is_touched=np.zeros(nodes, np.int64),
        removed=np.zeros(nodes, np.uint32),
        urgency=np.zeros(nodes),
        options=np.zeros(nodes, np.uint32),
        ledger=ledger and ledger.copy(),
    )


@inlined
def site_of(layout: Layout, routes: Routes, route: int) -> int:
    return int(routes.place[route]) - layout.first_site


@inlined
def push(items: Indices, routes: Routes, count: int, item: int) -> None:
    items[routes.counts[count]] = item
    routes.counts[count] += 1
