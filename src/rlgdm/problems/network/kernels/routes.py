"""The changes that every move is made of, and how a move is kept or undone."""

import numpy as np

from rlgdm.problems.compiled import inlined, kernel

from .layout import CHANGES, REMOVED, ROUTES, TOUCHED, UNSERVED, Layout, Links, Routes, site_of
from .ledger import COST, EXCESS, PENALTY, Ledger
from .rules import route_charges
from .settle import clear_ledger, note_stop, open_route, settle
from .timing import is_timed


@inlined
def penalised_cost(routes: Routes) -> float:
    return float(routes.totals[COST] + routes.totals[PENALTY])


@inlined
def _first_row(ledger: Ledger | None, routes: Routes, node: int) -> int:
    """Of the table of legs that the node's vehicle uses."""
    if ledger is None:
        return 0
    return int(ledger.vehicles[routes.vehicle[routes.route[node]]].row)


@inlined
def _join(layout: Layout, routes: Routes, node: int, following: int) -> float:
    """Make one node follow another. Returns the new arc's cost."""
    routes.after[node], routes.before[following] = following, node
    row = np.uint32(_first_row(routes.ledger, routes, node) + routes.place[node])
    routes.arc[node] = layout.leaving[row, routes.place[following]]
    return np.float64(routes.arc[node])


@inlined
def _carry(layout: Layout, routes: Routes, route: int, stop: int, sign: int) -> None:
    site, demand = site_of(layout, routes, route), sign * layout.demand[stop]
    routes.load[route] += demand
    routes.size[route] += sign
    routes.site_load[site] += demand
    routes.site_stops[site] += sign
    note_stop(routes.ledger, layout, routes, route, stop, sign)


@inlined
def _link(layout: Layout, routes: Routes, stop: int, node: int) -> float:
    """Put `stop` after `node`. Returns the travel added."""
    following, saved = routes.after[node], routes.arc[node]
    routes.route[stop] = routes.route[node]
    _carry(layout, routes, routes.route[node], stop, 1)
    added = _join(layout, routes, node, stop) + _join(layout, routes, stop, following)
    return float(added - saved)


@inlined
def _unlink(layout: Layout, routes: Routes, stop: int) -> float:
    """Take `stop` off its route. Returns the travel saved."""
    node, following = routes.before[stop], routes.after[stop]
    saved = np.float64(routes.arc[node]) + routes.arc[stop]
    _carry(layout, routes, routes.route[stop], stop, -1)
    routes.route[stop], routes.after[stop] = UNSERVED, stop
    return float(saved - _join(layout, routes, node, following))


@inlined
def _charge(
    ledger: Ledger | None, layout: Layout, routes: Routes, route: int, stop: int, sign: int
) -> None:
    """A plain network's totals follow each change at once; a ledger's wait for `settle`."""
    if ledger is None:
        cost, penalty, excess = route_charges(layout, routes, route, layout.demand[stop])
        routes.totals[COST] += sign * cost
        routes.totals[PENALTY] += sign * penalty
        routes.totals[EXCESS] += sign * excess


@inlined
def _charge_travel(ledger: Ledger | None, routes: Routes, travel: float) -> None:
    if ledger is None:
        routes.totals[COST] += travel


@inlined
def _record(routes: Routes, stop: int, node: int) -> None:
    change, route = routes.counts[CHANGES], routes.route[node]
    routes.journal[change, 0], routes.journal[change, 1] = stop, node
    routes.counts[CHANGES] += 1
    routes.touched[routes.counts[TOUCHED]] = route
    routes.counts[TOUCHED] += 1 - routes.is_touched[route]
    routes.is_touched[route] = 1


@inlined
def insert(layout: Layout, routes: Routes, stop: int, node: int) -> None:
    _record(routes, stop, node)
    _charge(routes.ledger, layout, routes, routes.route[node], stop, 1)
    _charge_travel(routes.ledger, routes, _link(layout, routes, stop, node))


@inlined
def remove(layout: Layout, routes: Routes, stop: int) -> None:
    route = routes.route[stop]
    _record(routes, stop, routes.before[stop])
    _charge_travel(routes.ledger, routes, -_unlink(layout, routes, stop))
    _charge(routes.ledger, layout, routes, route, stop, -1)


@inlined
def move(layout: Layout, routes: Routes, stop: int, node: int) -> None:
    remove(layout, routes, stop)
    insert(layout, routes, stop, node)


@inlined
def exchange_tails(layout: Layout, routes: Routes, first: int, second: int) -> None:
    route, other = routes.route[first], routes.route[second]
    last = second
    while routes.after[first] != route:
        stop = routes.after[first]
        move(layout, routes, stop, last)
        last = stop
    while routes.after[last] != other:
        move(layout, routes, routes.after[last], routes.before[route])


@inlined
def new_route(layout: Layout, routes: Routes, site: int, vehicle: int, stop: int) -> int:
    """An empty route from `site`. The move must put `stop` on it."""
    route = routes.heads[routes.counts[ROUTES]]
    routes.counts[ROUTES] += 1
    routes.place[route], routes.vehicle[route] = layout.first_site + site, vehicle
    open_route(routes.ledger, route, site, stop)
    return route  # type: ignore[no-any-return]


@inlined
def next_stop(routes: Routes, node: int) -> int:
    """The stop after `node`, passing over the route's head."""
    following = routes.after[node]
    return routes.after[following] if following == routes.route[node] else following  # type: ignore[no-any-return]


@inlined
def previous_stop(routes: Routes, node: int) -> int:
    previous = routes.before[node]
    return routes.before[previous] if previous == routes.route[node] else previous  # type: ignore[no-any-return]


@inlined
def rehome(layout: Layout, routes: Routes, route: int, site: int, vehicle: int) -> int:
    """Move a whole route to another site or vehicle, at its best rotation unless it is timed."""
    place = layout.first_site + site
    stop = first = routes.after[route]
    least = np.inf
    for _ in range(0 if is_timed(routes.ledger) else routes.size[route]):
        following = next_stop(routes, stop)
        end, start = routes.place[stop], routes.place[following]
        cost = layout.leaving[end, place] + layout.arriving[start, place]
        cost -= layout.leaving[end, start]
        if cost < least:
            least, first = cost, following
        stop = following
    target = new_route(layout, routes, site, vehicle, first)
    for _ in range(routes.size[route]):
        following = next_stop(routes, first)
        remove(layout, routes, first)
        insert(layout, routes, first, routes.before[target])
        first = following
    return target


@inlined
def commit(routes: Routes) -> None:
    """End the move, which must be settled, and free the routes that it left empty."""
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
def roll_back(layout: Layout, routes: Routes, totals: tuple[float, float, float]) -> None:
    """Undo the move that began with these totals."""
    for change in range(routes.counts[CHANGES] - 1, -1, -1):
        stop = routes.journal[change, 0]
        if routes.route[stop] == UNSERVED:
            _link(layout, routes, stop, routes.journal[change, 1])
        else:
            _unlink(layout, routes, stop)
    settle(routes.ledger, layout, routes)
    routes.totals[COST], routes.totals[PENALTY], routes.totals[EXCESS] = totals
    commit(routes)


@inlined
def store_plan(routes: Routes, links: Links) -> None:
    for node in range(len(links.after)):
        links.after[node] = routes.after[node]
    for node in range(len(links.place)):
        links.place[node] = routes.place[node]
    for node in range(len(links.vehicle)):
        links.vehicle[node] = routes.vehicle[node]


@inlined
def copy_route(layout: Layout, routes: Routes, links: Links, head: int) -> None:
    stop, site = links.after[head], links.place[head] - layout.first_site
    route = new_route(layout, routes, site, links.vehicle[head], stop)
    while stop != head:
        insert(layout, routes, stop, routes.before[route])
        stop = links.after[stop]


@kernel
def load_plan(layout: Layout, routes: Routes, links: Links) -> None:
    """Make `routes` the plan in `links`, with every total worked out afresh."""
    stops = len(layout.demand)
    for node in range(len(routes.after)):
        routes.after[node] = routes.before[node] = node
        routes.route[node] = UNSERVED if node < stops else node
        routes.arc[node] = routes.load[node] = routes.size[node] = 0
    for rank in range(len(routes.heads)):
        routes.heads[rank], routes.rank[stops + rank] = stops + rank, rank
    for site in range(len(routes.site_load)):
        routes.site_load[site] = routes.site_stops[site] = 0
    routes.totals[COST] = routes.totals[PENALTY] = routes.totals[EXCESS] = 0.0
    routes.counts[ROUTES] = 0
    clear_ledger(routes.ledger, routes)
    for head in range(stops, len(links.after)):
        if links.after[head] != head:
            copy_route(layout, routes, links, head)
            settle(routes.ledger, layout, routes)
            commit(routes)
