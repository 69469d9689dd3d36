"""Partition crossover: where two plans route the same customers differently, take the cheaper."""

from rlgdm.problems.compiled import inlined, kernel

from .layout import COST, EXCESS, REMOVED, ROUTES, Echelon, Links, Routes
from .routes import commit, insert, new_route, next_customer, push, remove, roll_back, save_totals


@inlined
def _visit(routes: Routes, customer: int) -> None:
    if not routes.urgency[customer]:
        routes.urgency[customer] = 1
        push(routes.removed, routes, REMOVED, customer)


@inlined
def _list_group(routes: Routes, other: Links, first: int, customers: int) -> None:
    """The fewest customers, from `first`, that make whole routes in both plans."""
    _visit(routes, first)
    index = 0
    while index < routes.counts[REMOVED]:
        customer = routes.removed[index]
        following = other.after[customer]
        _visit(routes, following if following < customers else other.after[following])
        _visit(routes, next_customer(routes, customer))
        index += 1


@inlined
def _copy_group(echelon: Echelon, routes: Routes, other: Links) -> bool:
    """Route the listed customers as `other` does. False if there are no routes to spare."""
    customers = len(echelon.demand)
    for index in range(routes.counts[REMOVED]):
        remove(echelon, routes, routes.removed[index])
    for index in range(routes.counts[REMOVED]):
        head = other.after[routes.removed[index]]
        if head >= customers:
            if routes.counts[ROUTES] == len(routes.heads):
                return False
            route, customer = (
                new_route(echelon, routes, other.place[head] - customers),
                other.after[head],
            )
            while customer != head:
                insert(echelon, routes, customer, routes.before[route])
                customer = other.after[customer]
    return True


@kernel
def merge(echelon: Echelon, routes: Routes, other: Links) -> None:
    """Take from `other` each group of routes that lowers the cost. Both plans must be feasible."""
    customers = len(echelon.demand)
    for customer in range(customers):
        routes.urgency[customer] = 0
    for customer in range(customers):
        if not routes.urgency[customer]:
            totals = save_totals(routes)
            _list_group(routes, other, customer, customers)
            copied = _copy_group(echelon, routes, other)
            if copied and routes.totals[EXCESS] == 0 and routes.totals[COST] < totals[COST]:
                commit(routes)
            else:
                roll_back(echelon, routes, totals)
