"""What a stop would add to the penalised cost, by the ledger, in its own echelon and all above."""

import math

from rlgdm.problems.compiled import inlined

from .layout import UNSERVED, Layout, Routes, site_of
from .ledger import (
    FAULTS,
    LATE,
    OPEN,
    OVERLOAD,
    UPPER_OVERLOAD,
    Ledger,
    added_excess,
    admitted,
    full_loads,
    quote,
    spare_vehicles,
    stop_of,
)
from .settle import lone_trip
from .timing import is_timed, time_now, time_with


@inlined
def _quote_trips(
    ledger: Ledger, trip: tuple[float, float, float], vehicle: int, stop: int, count: float
) -> float:
    """So many more lone trips to `stop`."""
    broken = ledger.accounts[LATE].price * trip[1] + ledger.accounts[FAULTS].price * trip[2]
    fleet = ledger.vehicles[vehicle].fleet + ledger.stops[stop].period
    return float(count * (trip[0] + broken) + quote(ledger, fleet, count))


@inlined
def _quote_haul(
    ledger: Ledger, layout: Layout, routes: Routes, route: int, site_stop: int, stop: int
) -> float:
    """Bringing the demand of `stop` to a site on `route`; or the site's all, if they are one."""
    vehicle, low = routes.vehicle[route], -1.0 * (site_stop == stop)
    count, share = full_loads(ledger, vehicle, site_stop, stop, low)
    new_count, new_share = full_loads(ledger, vehicle, site_stop, stop, low + 1)
    overload = 0.0
    for measure in range(ledger.cargo.shape[1]):
        flow = ledger.cargo[site_stop, measure] + low * ledger.cargo[stop, measure]
        over = ledger.cargo[route, measure] - ledger.holds[vehicle, measure]
        added = (flow + ledger.cargo[stop, measure]) * new_share - flow * share
        overload += max(over + added, 0.0) - max(over, 0.0)
    cost: float = ledger.accounts[UPPER_OVERLOAD].price * overload / ledger.typical_demand
    if new_count != count:
        trip = lone_trip(ledger, layout, routes, ledger.tallies[route].base, vehicle, site_stop)
        cost += _quote_trips(ledger, trip, vehicle, stop, new_count - count)
    return cost


@inlined
def _quote_supply(ledger: Ledger, layout: Layout, routes: Routes, base: int, stop: int) -> float:
    """Passing the demand of `stop` through a site, and through all that supply it."""
    cost = 0.0
    while True:
        site = site_of(layout, routes, base)
        if routes.site_stops[site] == 0 and not ledger.forced[site]:
            cost += layout.opening_cost[site] + quote(ledger, OPEN + layout.level[site], 1.0)
        for measure in range(ledger.cargo.shape[1]):
            cost += quote(ledger, ledger.stops[base].account + measure, ledger.cargo[stop, measure])
        route = routes.route[base]
        if route == UNSERVED:
            return float(cost + ledger.stops[base].link * (ledger.stops[base].served == 0))
        cost += _quote_haul(ledger, layout, routes, route, base, stop)
        base = ledger.tallies[route].base


@inlined
def _overload(ledger: Ledger, vehicle: int, route: int, stop: int) -> float:
    """What a visit adds on `route`, or alone if that is `stop` itself, in typical demands."""
    excess = 0.0
    for measure in range(ledger.cargo.shape[1]):
        load, holds = ledger.cargo[route, measure] * (route != stop), ledger.holds[vehicle, measure]
        excess += added_excess(load, ledger.cargo[stop, measure], holds)
    return excess / ledger.typical_demand


@inlined
def quote_route(ledger: Ledger, layout: Layout, routes: Routes, route: int, stop: int) -> float:
    """All but the travel and time. A customer never takes a vehicle that the fleet lacks."""
    vehicle, own = routes.vehicle[route], ledger.stops[stop]
    if ledger.tallies[route].lane != own.lane:
        return math.inf
    if stop >= ledger.visits:
        cost = _quote_haul(ledger, layout, routes, route, stop, stop)
    elif admitted(ledger, routes.place[stop], site_of(layout, routes, route), vehicle):
        cost = ledger.accounts[OVERLOAD].price * _overload(ledger, vehicle, route, stop)
    else:
        return math.inf
    if routes.size[route] == 0:
        if stop < ledger.visits and spare_vehicles(ledger, vehicle, own.period) < 1:
            return math.inf
        fixed = ledger.vehicles[vehicle].fixed * own.weight
        cost += _quote_trips(ledger, (fixed, 0.0, 0.0), vehicle, stop, 1.0)
    return cost + _quote_supply(ledger, layout, routes, ledger.tallies[route].base, stop)


@inlined
def _leg(ledger: Ledger, entry: float, rate: float, gap: float) -> float:
    return entry * rate + (gap if entry >= ledger.missing else 0.0)


@inlined
def quote_position(
    ledger: Ledger, layout: Layout, routes: Routes, route: int, stop: int, barred: int, least: float
) -> tuple[float, int]:
    """The least travel and time that `stop` adds, if below `least`, and the node to follow."""
    vehicle, weight = routes.vehicle[route], ledger.stops[stop].weight
    row, rate = ledger.vehicles[vehicle].row + routes.place[stop], ledger.vehicles[vehicle].rate
    gap, lateness, present = ledger.accounts[FAULTS].price, ledger.accounts[LATE].price, 0.0
    if is_timed(ledger):
        hours, late = time_now(ledger, routes, route)
        present = hours * weight + late * lateness
    where, node, rate = stop, route, rate * weight
    for _ in range(routes.size[route] + 1):
        following = routes.after[node]
        cost = _leg(ledger, layout.arriving[row, routes.place[node]], rate, gap)
        cost += _leg(ledger, layout.leaving[row, routes.place[following]], rate, gap)
        cost -= _leg(ledger, routes.arc[node], rate, gap)
        if is_timed(ledger) and cost < least:
            hours, late = time_with(ledger, routes, vehicle, stop, node)
            cost += hours * weight + late * lateness - present
        better = (cost < least) & (node != barred)
        least, where = cost if better else least, node if better else where
        node = following
    return (least if where != stop else math.inf), where


@inlined
def may_start(ledger: Ledger, routes: Routes, site: int, vehicle: int, stop: int) -> bool:
    """Whether `stop` may have a new route. A site may even if the fleet is used up."""
    spare = spare_vehicles(ledger, vehicle, ledger.stops[stop].period) >= 1
    able = stop >= ledger.visits or (spare and not _overload(ledger, vehicle, stop, stop))
    return able and admitted(ledger, routes.place[stop], site, vehicle)


@inlined
def quote_new_route(
    ledger: Ledger, layout: Layout, routes: Routes, site: int, vehicle: int, stop: int, least: float
) -> tuple[float, float]:
    """A route for `stop` alone, if below `least`; and the part of that which is the drive."""
    if not may_start(ledger, routes, site, vehicle, stop):
        return math.inf, 0.0
    count = 1.0 if stop < ledger.visits else 1 + full_loads(ledger, vehicle, stop, stop, 0.0)[0]
    base = stop_of(ledger, site, ledger.stops[stop].period)
    trip = lone_trip(ledger, layout, routes, base, vehicle, stop)
    cost = _quote_trips(ledger, trip, vehicle, stop, count)
    if cost < least:
        cost += _quote_supply(ledger, layout, routes, base, stop)
    return (cost if cost < least else math.inf), trip[0]
