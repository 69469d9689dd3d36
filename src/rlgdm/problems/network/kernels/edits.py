"""The paper's elementary edits (A.9.1). They may overload vehicles as well as sites."""

import math

from rlgdm.problems.compiled import inlined, kernel

from .layout import ROUTES, Echelon, Routes
from .routes import (
    commit,
    insert,
    new_route,
    penalised_cost,
    rehome,
    remove,
    roll_back,
    save_totals,
)
from .rules import site_charges, site_of

OPEN, CLOSE, INSERT, SWAP, TWO_OPT = range(5)


@inlined
def _reach(echelon: Echelon, routes: Routes, route: int, site: int) -> float:
    return float(echelon.arriving[routes.after[route], len(echelon.demand) + site])


@inlined
def _other_open_site(echelon: Echelon, routes: Routes, route: int, barred: int) -> int:
    least, best = math.inf, barred
    for site in range(len(routes.site_stops)):
        if site != barred and routes.site_stops[site] > 0:
            _, penalty, _ = site_charges(echelon, routes, site, routes.load[route])
            cost = 2 * _reach(echelon, routes, route, site) + penalty
            if cost < least:
                least, best = cost, site
    return best


@inlined
def _open_or_close(echelon: Echelon, routes: Routes, site: int, opening: bool) -> None:
    """An opened site takes the routes that are nearer to it; a closed one gives up its own."""
    for index in range(routes.counts[ROUTES]):
        route = routes.heads[index]
        home = target = site_of(echelon, routes, route)
        if opening and _reach(echelon, routes, route, site) < _reach(echelon, routes, route, home):
            target = site
        elif not opening and home == site:
            target = _other_open_site(echelon, routes, route, site)
        if target != home and routes.counts[ROUTES] < len(routes.heads):
            rehome(echelon, routes, route, target)


@inlined
def _move(echelon: Echelon, routes: Routes, customer: int, node: int) -> None:
    remove(echelon, routes, customer)
    insert(echelon, routes, customer, node)


@inlined
def _swap(echelon: Echelon, routes: Routes, first: int, second: int) -> None:
    vacated = routes.before[first]
    _move(echelon, routes, first, second)
    _move(echelon, routes, second, first if vacated == second else vacated)


@inlined
def _exchange_tails(echelon: Echelon, routes: Routes, first: int, second: int) -> None:
    route, other = routes.route[first], routes.route[second]
    last = second
    while routes.after[first] != route:
        customer = routes.after[first]
        _move(echelon, routes, customer, last)
        last = customer
    while routes.after[last] != other:
        _move(echelon, routes, routes.after[last], routes.before[route])


@inlined
def _reverse_between(echelon: Echelon, routes: Routes, first: int, second: int) -> None:
    node = first
    while node != second and node != routes.route[first]:
        node = routes.after[node]
    start, end = (first, second) if node == second else (second, first)
    while routes.after[start] != end:
        _move(echelon, routes, routes.after[start], end)


@kernel
def edit(echelon: Echelon, routes: Routes, kind: int, first: int, second: int, keep: bool) -> float:
    """Make an edit, and undo it unless `keep`. Returns the fall in penalised cost.

    To open or close, `first` is a site. Otherwise both are customers: `first` goes after
    `second` (or on a route of its own, if they are the same), they swap, or the edges that
    leave them are exchanged.
    """
    totals, before = save_totals(routes), penalised_cost(routes)
    if kind <= CLOSE:
        _open_or_close(echelon, routes, first, kind == OPEN)
    elif first == second:
        site = site_of(echelon, routes, routes.route[first])
        _move(echelon, routes, first, new_route(echelon, routes, site))
    elif kind == INSERT:
        _move(echelon, routes, first, second)
    elif kind == SWAP:
        _swap(echelon, routes, first, second)
    elif routes.route[first] == routes.route[second]:
        _reverse_between(echelon, routes, first, second)
    else:
        _exchange_tails(echelon, routes, first, second)
    gain = before - penalised_cost(routes)
    if keep:
        commit(routes)
    else:
        roll_back(echelon, routes, totals)
    return gain
