"""The upper echelons' part in a move: a site is on a route above for as long as it has stops."""

from rlgdm.problems.compiled import inlined

from .layout import REMOVED, TOUCHED, UNSERVED, Layout, Routes, push
from .ledger import FAULTS, UPPER_OVERLOAD, Ledger, has_supplier, skip_price
from .routes import penalised_cost, remove
from .settle import settle


@inlined
def note_link(ledger: Ledger | None, stop: int, change: float) -> None:
    """`change` is what supplying a site did to the penalised cost, which also ended a fault."""
    if ledger is not None:
        ledger.stops[stop].link = max(change + ledger.accounts[FAULTS].price, 0.0)


@inlined
def are_sites(ledger: Ledger | None, routes: Routes) -> bool:
    """Of the stops that wait."""
    if ledger is None:
        return False
    return bool(routes.counts[REMOVED] > 0 and routes.removed[0] >= ledger.visits)


@inlined
def _wait(routes: Routes, stop: int) -> None:
    for index in range(routes.counts[REMOVED]):
        if routes.removed[index] == stop:
            return
    push(routes.removed, routes, REMOVED, stop)


@inlined
def resupply(ledger: Ledger | None, layout: Layout, routes: Routes, depth: int) -> bool:
    """Settle, and take idle sites off their routes. Returns whether there are stops to place.

    At depth 0 those are the ruin's; after that, the sites that have stops and no supply.
    """
    if ledger is None:
        return depth == 0
    index, dropped, before = 0, -1, 0.0
    while True:
        settle(ledger, layout, routes)
        if dropped >= 0:
            saved = before - penalised_cost(routes) - ledger.accounts[FAULTS].price
            ledger.stops[dropped].link = max(saved, 0.0)
        dropped = -1
        while ledger.accounts[FAULTS].used and index < routes.counts[TOUCHED] and dropped < 0:
            base = ledger.tallies[routes.touched[index]].base
            index += 1
            if not ledger.stops[base].served:
                dropped = -1 if routes.route[base] == UNSERVED else base
            elif depth and routes.route[base] == UNSERVED and has_supplier(ledger, base):
                _wait(routes, base)
        if dropped < 0:
            return depth == 0 or (depth < ledger.levels and routes.counts[REMOVED] > 0)
        before = penalised_cost(routes)
        remove(layout, routes, dropped)
        index = 0  # which may leave its supplier idle too


@inlined
def recoverable(ledger: Ledger | None, routes: Routes, first: int) -> float:
    """The part of the penalised cost that placing the stops from `first` on might still undo."""
    if ledger is None:
        return 0.0
    faults, overload = ledger.accounts[FAULTS], ledger.accounts[UPPER_OVERLOAD]
    total: float = faults.price * faults.used + overload.price * overload.used
    for index in range(first, routes.counts[REMOVED]):
        if routes.removed[index] < ledger.visits:
            total += skip_price(ledger, routes.removed[index])
    return total
