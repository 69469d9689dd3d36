"""Partition crossover: where two plans route the same stops differently, take the cheaper."""

from rlgdm.problems.compiled import inlined, kernel

from .layout import REMOVED, ROUTES, UNSERVED, Layout, Links, Routes, push
from .ledger import COST, EXCESS
from .routes import commit, copy_route, next_stop, remove, roll_back, save_totals
from .settle import settle


@inlined
def _visit(routes: Routes, stop: int) -> None:
    if not routes.urgency[stop]:
        routes.urgency[stop] = 1
        push(routes.removed, routes, REMOVED, stop)


@inlined
def _list_group(routes: Routes, other: Links, first: int, stops: int) -> None:
    """The fewest stops, from `first`, that make whole routes in both plans."""
    _visit(routes, first)
    index = 0
    while index < routes.counts[REMOVED]:
        stop = routes.removed[index]
        following = other.after[stop]
        _visit(routes, following if following < stops else other.after[following])
        _visit(routes, next_stop(routes, stop))
        index += 1


@inlined
def _copy_group(layout: Layout, routes: Routes, other: Links) -> bool:
    """Route the listed stops as `other` does. False if there are no routes to spare."""
    stops = len(layout.demand)
    for index in range(routes.counts[REMOVED]):
        if routes.route[routes.removed[index]] != UNSERVED:
            remove(layout, routes, routes.removed[index])
    for index in range(routes.counts[REMOVED]):
        head = other.after[routes.removed[index]]
        if head >= stops:
            if routes.counts[ROUTES] == len(routes.heads):
                return False
            copy_route(layout, routes, other, head)
    return True


@kernel
def merge(layout: Layout, routes: Routes, other: Links) -> None:
    """Take from `other` each group of routes that lowers the cost. Both plans must be feasible."""
    stops = len(layout.demand)
    for stop in range(stops):
        routes.urgency[stop] = 0
    for stop in range(stops):
        if not routes.urgency[stop]:
            totals = save_totals(routes)
            _list_group(routes, other, stop, stops)
            copied = _copy_group(layout, routes, other)
            settle(routes.ledger, layout, routes)
            if copied and routes.totals[EXCESS] == 0 and routes.totals[COST] < totals[COST]:
                commit(routes)
            else:
                roll_back(layout, routes, totals)
