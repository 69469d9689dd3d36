"""The changes that every move is made of, and how a move is kept or undone."""

import numpy as np

from rlgdm.arrays import Indices
from rlgdm.problems.compiled import inlined, kernel

from .layout import (
    CHANGES,
    COST,
    EXCESS,
    PENALTY,
    REMOVED,
    ROUTES,
    TOUCHED,
    UNSERVED,
    Echelon,
    Links,
    Routes,
)
from .rules import route_charges, site_of


@inlined
def penalised_cost(routes: Routes) -> float:
    return float(routes.totals[COST] + routes.totals[PENALTY])


@inlined
def push(items: Indices, routes: Routes, count: int, item: int) -> None:
    items[routes.counts[count]] = item
    routes.counts[count] += 1


@inlined
def _join(echelon: Echelon, routes: Routes, node: int, following: int) -> float:
    """Make one node follow another. Returns the new arc's cost."""
    routes.after[node], routes.before[following] = following, node
    routes.arc[node] = echelon.leaving[routes.place[node], routes.place[following]]
    return np.float64(routes.arc[node])


@inlined
def _carry(echelon: Echelon, routes: Routes, route: int, customer: int, sign: int) -> None:
    site, demand = site_of(echelon, routes, route), sign * echelon.demand[customer]
    routes.load[route] += demand
    routes.size[route] += sign
    routes.site_load[site] += demand
    routes.site_stops[site] += sign


@inlined
def _link(echelon: Echelon, routes: Routes, customer: int, node: int) -> float:
    """Put `customer` after `node`. Returns the travel added."""
    following, saved = routes.after[node], routes.arc[node]
    routes.route[customer] = routes.route[node]
    _carry(echelon, routes, routes.route[node], customer, 1)
    added = _join(echelon, routes, node, customer) + _join(echelon, routes, customer, following)
    return float(added - saved)


@inlined
def _unlink(echelon: Echelon, routes: Routes, customer: int) -> float:
    """Take `customer` off its route. Returns the travel saved."""
    node, following = routes.before[customer], routes.after[customer]
    saved = np.float64(routes.arc[node]) + routes.arc[customer]
    _carry(echelon, routes, routes.route[customer], customer, -1)
    routes.route[customer], routes.after[customer] = UNSERVED, customer
    return float(saved - _join(echelon, routes, node, following))


@inlined
def _charge(echelon: Echelon, routes: Routes, route: int, customer: int, sign: int) -> None:
    cost, penalty, excess = route_charges(echelon, routes, route, echelon.demand[customer])
    routes.totals[COST] += sign * cost
    routes.totals[PENALTY] += sign * penalty
    routes.totals[EXCESS] += sign * excess


@inlined
def _record(routes: Routes, customer: int, node: int) -> None:
    change, route = routes.counts[CHANGES], routes.route[node]
    routes.journal[change, 0], routes.journal[change, 1] = customer, node
    routes.counts[CHANGES] += 1
    routes.touched[routes.counts[TOUCHED]] = route
    routes.counts[TOUCHED] += 1 - routes.is_touched[route]
    routes.is_touched[route] = 1


@inlined
def insert(echelon: Echelon, routes: Routes, customer: int, node: int) -> None:
    _record(routes, customer, node)
    _charge(echelon, routes, routes.route[node], customer, 1)
    travel = _link(echelon, routes, customer, node)
    routes.totals[COST] += travel


@inlined
def remove(echelon: Echelon, routes: Routes, customer: int) -> None:
    route = routes.route[customer]
    _record(routes, customer, routes.before[customer])
    travel = _unlink(echelon, routes, customer)
    routes.totals[COST] -= travel
    _charge(echelon, routes, route, customer, -1)


@inlined
def new_route(echelon: Echelon, routes: Routes, site: int) -> int:
    """An empty route from `site`. The move must put a customer on it."""
    route = routes.heads[routes.counts[ROUTES]]
    routes.counts[ROUTES] += 1
    routes.place[route] = len(echelon.demand) + site
    return route  # type: ignore[no-any-return]


@inlined
def next_customer(routes: Routes, node: int) -> int:
    """The customer after `node`, passing over the route's head."""
    following = routes.after[node]
    return routes.after[following] if following == routes.route[node] else following  # type: ignore[no-any-return]


@inlined
def previous_customer(routes: Routes, node: int) -> int:
    previous = routes.before[node]
    return routes.before[previous] if previous == routes.route[node] else previous  # type: ignore[no-any-return]


@inlined
def rehome(echelon: Echelon, routes: Routes, route: int, site: int) -> None:
    """Move a whole route to another site, at its best rotation."""
    place = len(echelon.demand) + site
    customer = first = routes.after[route]
    least = np.inf
    for _ in range(routes.size[route]):
        following = next_customer(routes, customer)
        cost = echelon.leaving[customer, place] + echelon.arriving[following, place]
        cost -= echelon.leaving[customer, following]
        if cost < least:
            least, first = cost, following
        customer = following
    target = new_route(echelon, routes, site)
    for _ in range(routes.size[route]):
        following = next_customer(routes, first)
        remove(echelon, routes, first)
        insert(echelon, routes, first, routes.before[target])
        first = following


@inlined
def commit(routes: Routes) -> None:
    """End the move, and free the routes that it left empty."""
    for index in range(routes.counts[TOUCHED]):
        route = routes.touched[index]
        routes.is_touched[route] = 0
        if routes.size[route] == 0:
            routes.counts[ROUTES] -= 1
            end, rank = routes.counts[ROUTES], routes.rank[route]
            last = routes.heads[end]
            routes.heads[rank], routes.rank[last] = last, rank
            routes.heads[end], routes.rank[route] = route, end
    routes.counts[CHANGES] = routes.counts[TOUCHED] = routes.counts[REMOVED] = 0


@inlined
def save_totals(routes: Routes) -> tuple[float, float, float]:
    return routes.totals[COST], routes.totals[PENALTY], routes.totals[EXCESS]


@inlined
def roll_back(echelon: Echelon, routes: Routes, totals: tuple[float, float, float]) -> None:
    """Undo the move that began with these totals."""
    for change in range(routes.counts[CHANGES] - 1, -1, -1):
        customer = routes.journal[change, 0]
        if routes.route[customer] == UNSERVED:
            _link(echelon, routes, customer, routes.journal[change, 1])
        else:
            _unlink(echelon, routes, customer)
    routes.totals[COST], routes.totals[PENALTY], routes.totals[EXCESS] = totals
    commit(routes)


@inlined
def store_plan(routes: Routes, links: Links) -> None:
    for node in range(len(links.after)):
        links.after[node] = routes.after[node]
    for node in range(len(links.place)):
        links.place[node] = routes.place[node]


@kernel
def load_plan(echelon: Echelon, routes: Routes, links: Links) -> None:
    """Make `routes` the plan in `links`, with every total worked out afresh."""
    customers = len(echelon.demand)
    for node in range(len(routes.after)):
        routes.after[node] = routes.before[node] = node
        routes.place[node] = min(node, customers)
        routes.route[node] = UNSERVED if node < customers else node
        routes.arc[node] = routes.load[node] = routes.size[node] = 0
    for rank in range(len(routes.heads)):
        routes.heads[rank], routes.rank[customers + rank] = customers + rank, rank
    for site in range(len(routes.site_load)):
        routes.site_load[site] = routes.site_stops[site] = 0
    routes.totals[COST] = routes.totals[PENALTY] = routes.totals[EXCESS] = 0.0
    routes.counts[ROUTES] = 0
    for head in range(customers, len(links.after)):
        customer = links.after[head]
        if customer != head:
            route = new_route(echelon, routes, links.place[head] - customers)
            while customer != head:
                insert(echelon, routes, customer, routes.before[route])
                customer = links.after[customer]
            commit(routes)
