"""What each customer would cost from each site of a network with a ledger, for the estimate."""

import math

from rlgdm.arrays import Floats, Ints
from rlgdm.problems.compiled import inlined, kernel

from .layout import Layout, Routes
from .ledger import Ledger, stop_of
from .quotes import may_start
from .rules import bulk
from .settle import lone_trip
from .timing import is_timed


@inlined
def _share_of_time(ledger: Ledger, routes: Routes, base: int, vehicle: int, stop: int) -> float:
    """Of what a route has left after driving there and back."""
    if not is_timed(ledger):
        return 0.0
    site, here, home = ledger.stops[base], routes.place[stop], routes.place[base]
    day = min(ledger.vehicles[vehicle].longest, site.latest - site.earliest)
    left = day - ledger.minutes[home, here] - ledger.minutes[here, home]
    needed = ledger.stops[stop].service + ledger.typical_minutes
    return float(needed / max(left, needed))


@kernel
def survey(
    ledger: Ledger,
    layout: Layout,
    routes: Routes,
    group: Ints,
    cost: Floats,
    barred: Floats,
) -> None:
    """Fill in `layout.round_trip`, and add up two tables [site, group] of the visits.

    `cost` has their handling and their shares of a trip; `barred` counts those that another site
    could serve directly and this one cannot.
    """
    for stop in range(ledger.visits):
        period, column, reached = ledger.stops[stop].period, group[stop], False
        layout.round_trip[stop] = math.inf
        for site in range(len(cost)):
            base, least, direct, handling = stop_of(ledger, site, period), math.inf, False, 0.0
            for measure in range(ledger.cargo.shape[1]):
                account = ledger.accounts[ledger.stops[base].account + measure]
                handling += account.cost * ledger.cargo[stop, measure]
            for vehicle in range(len(ledger.vehicles)):
                if ledger.vehicles[vehicle].level == 0 and may_start(
                    ledger, routes, site, vehicle, stop
                ):
                    trip, late, _ = lone_trip(ledger, layout, routes, base, vehicle, stop)
                    share = _share_of_time(ledger, routes, base, vehicle, stop)
                    least = min(least, trip * max(share, bulk(ledger, vehicle, stop)))
                    layout.round_trip[stop] = min(layout.round_trip[stop], trip + handling)
                    direct |= late == 0
            cost[site, column] += handling + (least if least < math.inf else 0.0)
            barred[site, column] += not direct
            reached |= direct
        for site in range(0 if reached else len(cost)):
            barred[site, column] -= 1
