"""The arrays that the routing kernels work on.

A *place* is a customer (0 … n-1) or a site (n … n+m-1). A *node* is a customer or the head of a
route (n and up). A route is a ring of nodes through its head, and is named by that head.
"""

from typing import NamedTuple

import numpy as np

from rlgdm.arrays import Floats, Indices, Ints, Singles

UNSERVED = 0  # a customer's route when it has none; node 0 is never a head
SPARE_ROUTES = 64  # a move may open new routes before it frees those that it emptied

COST, PENALTY, EXCESS = range(3)  # the entries of Routes.totals
ROUTES, CHANGES, REMOVED, TOUCHED, OPTIONS, WORK = range(6)  # the entries of Routes.counts


class Echelon(NamedTuple):
    """One tier of sites, the customers that they serve, and their vehicles. Never changed."""

    leaving: Singles  # [a, b] is the cost from place a to place b
    arriving: Singles  # its transpose, so that both directions read along a row
    neighbours: Indices  # for each customer: itself, then the others from the nearest
    round_trip: Floats  # from each customer's nearest site and back
    demand: Floats
    site_capacity: Floats
    opening_cost: Floats
    vehicle_capacity: float
    vehicle_cost: float


class Links(NamedTuple):
    """The least that states a plan."""

    after: Indices  # by node; an unserved customer or an unused head points to itself
    place: Indices  # by node

    def copy(self) -> "Links":
        return Links(self.after.copy(), self.place.copy())


class Routes(NamedTuple):
    """A plan under edit, with its running totals and the means to undo the present move."""

    after: Indices
    place: Indices
    before: Indices
    route: Indices
    arc: Singles  # the cost from each node to the next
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
    journal: Indices  # (customer, the node it followed) for each change
    touched: Indices  # the routes that this move changed
    is_touched: Ints
    removed: Indices  # the customers that wait to be reinserted
    urgency: Floats  # their sort keys
    options: Indices  # the routes that may take them


def empty_links(customers: int) -> Links:
    nodes = np.arange(2 * customers + SPARE_ROUTES, dtype=np.uint32)
    return Links(after=nodes, place=np.minimum(nodes, np.uint32(customers)))


def empty_routes(echelon: Echelon) -> Routes:
    """Room for any plan of the echelon. `load_plan` fills it."""
    customers, sites = len(echelon.demand), len(echelon.site_capacity)
    links = empty_links(customers)
    nodes = len(links.after)
    return Routes(
        *links,
        before=np.zeros(nodes, np.uint32),
        route=np.zeros(nodes, np.uint32),
        arc=np.zeros(nodes, np.float32),
        load=np.zeros(nodes),
        size=np.zeros(nodes, np.int64),
        heads=np.arange(customers, nodes, dtype=np.uint32),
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
    )
