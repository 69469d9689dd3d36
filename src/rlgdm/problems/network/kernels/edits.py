"""The paper's elementary edits (A.9.1). They may overload vehicles as well as sites."""

import math

from rlgdm.problems.compiled import inlined, kernel

from .layout import ROUTES, UNSERVED, Layout, Routes, site_of
from .routes import (
    commit,
    exchange_tails,
    insert,
    move,
    new_route,
    penalised_cost,
    rehome,
    remove,
    roll_back,
    save_totals,
)
from .rules import site_charges
from .settle import settle

OPEN, CLOSE, INSERT, SWAP, TWO_OPT = range(5)


@inlined
def _reach(layout: Layout, routes: Routes, route: int, site: int) -> float:
    return float(layout.arriving[routes.place[routes.after[route]], layout.first_site + site])


@inlined
def _other_open_site(layout: Layout, routes: Routes, route: int, barred: int) -> int:
    least, best = math.inf, barred
    for site in range(len(routes.site_stops)):
        if (
            site != barred
            and routes.site_stops[site]
            and layout.level[site] == layout.level[barred]
        ):
            _, penalty, _ = site_charges(layout, routes, site, routes.load[route])
            cost = 2 * _reach(layout, routes, route, site) + penalty
            if cost < least:
                least, best = cost, site
    return best


@inlined
def _open_or_close(layout: Layout, routes: Routes, site: int, opening: bool) -> None:
    """An opened site takes the routes that are nearer to it; a closed one gives up its own."""
    for index in range(routes.counts[ROUTES]):
        route = routes.heads[index]
        home = target = site_of(layout, routes, route)
        if layout.level[home] != layout.level[site]:
            continue
        if opening and _reach(layout, routes, route, site) < _reach(layout, routes, route, home):
            target = site
        elif not opening and home == site:
            target = _other_open_site(layout, routes, route, site)
        if target != home and routes.counts[ROUTES] < len(routes.heads):
            rehome(layout, routes, route, target, routes.vehicle[route])


@inlined
def _swap(layout: Layout, routes: Routes, first: int, second: int) -> None:
    vacated = routes.before[first]
    move(layout, routes, first, second)
    move(layout, routes, second, first if vacated == second else vacated)


@inlined
def _reverse_between(layout: Layout, routes: Routes, first: int, second: int) -> None:
    node = first
    while node != second and node != routes.route[first]:
        node = routes.after[node]
    start, end = (first, second) if node == second else (second, first)
    while routes.after[start] != end:
        move(layout, routes, routes.after[start], end)


@kernel
def edit(layout: Layout, routes: Routes, kind: int, first: int, second: int, keep: bool) -> float:
    """Make an edit, and undo it unless `keep`. Returns the fall in penalised cost.

    To open or close, `first` is a site. Otherwise both are stops: `first` goes after
    `second` (or on a route of its own, if they are the same), they swap, or the edges that
    leave them are exchanged. If one of them is unserved, `first` is served or left out.
    """
    totals, before = save_totals(routes), penalised_cost(routes)
    if kind <= CLOSE:
        _open_or_close(layout, routes, first, kind == OPEN)
    elif routes.route[second] == UNSERVED:
        if routes.route[first] != UNSERVED:
            remove(layout, routes, first)
    elif routes.route[first] == UNSERVED:
        insert(layout, routes, first, second)
    elif first == second:
        route = routes.route[first]
        site, vehicle = site_of(layout, routes, route), routes.vehicle[route]
        move(layout, routes, first, new_route(layout, routes, site, vehicle, first))
    elif kind == INSERT:
        move(layout, routes, first, second)
    elif kind == SWAP:
        _swap(layout, routes, first, second)
    elif routes.route[first] == routes.route[second]:
        _reverse_between(layout, routes, first, second)
    else:
        exchange_tails(layout, routes, first, second)
    settle(routes.ledger, layout, routes)
    gain = before - penalised_cost(routes)
    if keep:
        commit(routes)
    else:
        roll_back(layout, routes, totals)
    return gain
