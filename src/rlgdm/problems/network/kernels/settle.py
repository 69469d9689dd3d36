"""Keeping the ledger true. A changed route is costed afresh, and so is each route above it."""

import numpy as np

from rlgdm.problems.compiled import inlined

from .layout import TOUCHED, UNSERVED, WORK, Layout, Routes, site_of
from .ledger import (
    COST,
    FAULTS,
    LATE,
    OPEN,
    OVERLOAD,
    UPPER_OVERLOAD,
    Ledger,
    admitted,
    charge,
    full_loads,
    has_supplier,
    in_ticks,
    stop_of,
)
from .timing import is_timed, retime, time_alone, time_now

TALLY_WORK = 14


@inlined
def lone_trip(
    ledger: Ledger, layout: Layout, routes: Routes, base: int, vehicle: int, stop: int
) -> tuple[float, float, float]:
    """The cost, lateness and missing arcs of a route with one stop."""
    kind, home = ledger.vehicles[vehicle], routes.place[base]
    row = kind.row + routes.place[stop]
    out, back = np.float64(layout.arriving[row, home]), np.float64(layout.leaving[row, home])
    gaps = int(out >= ledger.missing) + int(back >= ledger.missing)
    hours, late = (
        time_alone(ledger, routes, base, vehicle, stop) if is_timed(ledger) else (0.0, 0.0)
    )
    return (kind.fixed + kind.rate * (out + back) + hours) * ledger.stops[stop].weight, late, gaps


@inlined
def open_route(ledger: Ledger | None, route: int, site: int, stop: int) -> None:
    """Enter a new route in the lane of `stop`."""
    if ledger is None:
        return
    ledger.tallies[route].base = stop_of(ledger, site, ledger.stops[stop].period)
    ledger.tallies[route].lane = ledger.stops[stop].lane


@inlined
def note_stop(
    ledger: Ledger | None, layout: Layout, routes: Routes, route: int, stop: int, sign: int
) -> None:
    """Enter that `stop` has joined (1) or left (-1) a route. `settle` does the rest.

    A site that has stops and no supply is a fault, and so is one that has supply and no stops.
    """
    if ledger is None:
        return
    site, base, totals = site_of(layout, routes, route), ledger.tallies[route].base, routes.totals
    ledger.tallies[route].stale = 1
    if stop < ledger.visits:
        charge(ledger, totals, ledger.stops[stop].account, -sign)
    else:
        charge(ledger, totals, FAULTS, -sign if ledger.stops[stop].served else sign)
    ledger.stops[base].served += sign
    if ledger.stops[base].served == (sign > 0):  # its first or its last
        if has_supplier(ledger, base):
            charge(ledger, totals, FAULTS, sign if routes.route[base] == UNSERVED else -sign)
        if routes.site_stops[site] == (sign > 0) and not ledger.forced[site]:
            totals[COST] += sign * layout.opening_cost[site]
            charge(ledger, totals, OPEN + layout.level[site], sign)


@inlined
def _drive(ledger: Ledger, layout: Layout, routes: Routes, route: int) -> None:
    """Enter the route's legs and hours, its full loads, and the rules that they break."""
    tally, vehicle, site = (
        ledger.tallies[route],
        routes.vehicle[route],
        site_of(layout, routes, route),
    )
    kind, base = ledger.vehicles[vehicle], ledger.stops[tally.base]
    cost = late = faults = vehicles = 0.0
    if routes.size[route]:
        travel = np.float64(routes.arc[route])
        faults += routes.arc[route] >= ledger.missing
        stop = routes.after[route]
        while stop != route:
            travel += routes.arc[stop]
            faults += routes.arc[stop] >= ledger.missing
            if stop < ledger.visits:
                faults += not admitted(ledger, routes.place[stop], site, vehicle)
            else:
                count, ledger.stops[stop].aboard = full_loads(ledger, vehicle, stop, stop, 0.0)
                if count:
                    trip = lone_trip(ledger, layout, routes, tally.base, vehicle, stop)
                    cost, late, faults = cost + count * trip[0], late + trip[1], faults + trip[2]
                    vehicles += count
            stop = routes.after[stop]
        faults += (kind.home >= 0) & (kind.home != site)
        cost += (kind.fixed + kind.rate * travel) * base.weight
        vehicles += 1
    if is_timed(ledger):
        retime(ledger, routes, route)
        hours, overdue = time_now(ledger, routes, route)
        cost, late = cost + hours * base.weight, late + overdue
    routes.totals[COST] += cost - tally.cost
    if late != tally.late or faults != tally.faults or vehicles != tally.vehicles:
        charge(ledger, routes.totals, LATE, late - tally.late)
        charge(ledger, routes.totals, FAULTS, faults - tally.faults)
        charge(ledger, routes.totals, kind.fleet + base.period, vehicles - tally.vehicles)
    tally.cost, tally.late, tally.faults, tally.vehicles = cost, late, faults, vehicles


@inlined
def _weigh(ledger: Ledger, routes: Routes, route: int) -> bool:
    """Enter the route's load, and its site's flow. Returns whether that flow changed."""
    tally, changed, overload = ledger.tallies[route], False, 0.0
    for measure in range(ledger.cargo.shape[1]):
        drawn, aboard, stop = 0.0, 0.0, routes.after[route]
        while stop != route:
            drawn += ledger.cargo[stop, measure]
            aboard += ledger.cargo[stop, measure] * ledger.stops[stop].aboard
            stop = routes.after[stop]
        overload += max(aboard - ledger.holds[routes.vehicle[route], measure], 0.0)
        change = drawn - ledger.drawn[route, measure]
        ledger.cargo[route, measure], ledger.drawn[route, measure] = aboard, drawn
        ledger.cargo[tally.base, measure] += change
        charge(ledger, routes.totals, ledger.stops[tally.base].account + measure, change)
        changed |= change != 0
    if overload or tally.overload:
        overload = in_ticks(overload / ledger.typical_demand)
        account = OVERLOAD if tally.lane < ledger.periods else UPPER_OVERLOAD
        charge(ledger, routes.totals, account, overload - tally.overload)
        tally.overload = overload
    return changed


@inlined
def settle(ledger: Ledger | None, layout: Layout, routes: Routes) -> None:
    """Bring the totals up to date with the present move."""
    if ledger is None:
        return
    for index in range(routes.counts[TOUCHED]):
        route = routes.touched[index]
        if ledger.tallies[route].stale:
            while route != UNSERVED:
                ledger.tallies[route].stale = 0
                routes.counts[WORK] += TALLY_WORK + routes.size[route] * (2 + 2 * is_timed(ledger))
                _drive(ledger, layout, routes, route)
                if not _weigh(ledger, routes, route):
                    break
                route = routes.route[ledger.tallies[route].base]


@inlined
def clear_ledger(ledger: Ledger | None, routes: Routes) -> None:
    """For a plan with no routes, whose totals are still 0."""
    if ledger is None:
        return
    for index in range(len(ledger.accounts)):
        ledger.accounts[index].used = 0.0
    for node in range(ledger.visits, len(routes.after)):
        tally = ledger.tallies[node]
        tally.cost = tally.late = tally.overload = tally.faults = tally.vehicles = 0.0
        for measure in range(ledger.cargo.shape[1]):
            ledger.cargo[node, measure] = ledger.drawn[node, measure] = 0.0
    for stop in range(len(ledger.stops)):
        ledger.stops[stop].served = 0
        if stop < ledger.visits:
            charge(ledger, routes.totals, ledger.stops[stop].account, 1.0)
