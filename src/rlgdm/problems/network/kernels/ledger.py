"""The books of a network that has more rules than a plain one.

Every limit and every cost for each unit is an *account*. A limit may be passed, at a price.
Kernels take the ledger as an argument of its own: where it is None, Numba drops the code behind
`ledger is None` tests before compiling, so a plain network pays for none of this.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rlgdm.arrays import Flags, Floats
from rlgdm.problems.compiled import bundled, inlined

from .points import Legs

COST, PENALTY, EXCESS = range(3)  # the entries of a plan's totals
# The first accounts. UPPER_OVERLOAD is of vehicles that supply sites. OPEN has one for each level.
LATE, OVERLOAD, UPPER_OVERLOAD, FAULTS, OPEN = range(5)
TICKS = 2.0**20  # lateness and overload are rounded up to these, so that their sums are exact

Records = NDArray[Any]


def _record(whole: str, real: str) -> np.dtype[Any]:
    fields = [(name, "i8") for name in whole.split()] + [(name, "f8") for name in real.split()]
    return np.dtype(fields)


# `unit` is a typical stop's share of `used`. `floor` and `ceiling` bound the price.
ACCOUNT = _record("tolled", "used limit cost price toll unit floor ceiling")
# A *lane* is one level in one period. A visit's `account` counts it while it is unserved, and a
# site's are its flows. Of a site: `served` is its number of stops, `aboard` the share of its flow
# that full loads leave over, and `link` what a place on a route above it last cost.
STOP = _record("lane period account served", "weight earliest latest service aboard link")
# `row` is where its table of legs begins, and `fleet` its account in the first period.
VEHICLE = _record("level home row fleet", "fixed rate per_minute longest")
# A route as it was last settled. Its `base` is its site's stop in its period.
TALLY = _record("base lane stale", "cost late overload faults vehicles")


@bundled
class Ledger(NamedTuple):
    accounts: Records
    stops: Records
    tallies: Records  # by head
    cargo: Floats  # [node, measure]: a stop's demand, or what is aboard a route
    drawn: Floats  # [head, measure]: what a route takes from its site, with its full loads
    spans: Floats  # [node, 8]: the route's times up to the node, and from it
    # The rest is never changed.
    vehicles: Records
    holds: Floats  # [vehicle, measure]
    admits: Flags  # [place, the sites and then the vehicles]
    forced: Flags  # the sites that must be open, which are paid for and counted beforehand
    minutes: Legs  # [place, place], or empty
    visits: int
    periods: int
    levels: int
    missing: float  # stands for a missing arc in the tables of legs
    typical_minutes: float
    typical_demand: float
    typical_weight: float

    def copy(self) -> Ledger:
        return self._replace(**{name: getattr(self, name).copy() for name in self._fields[:6]})


@inlined
def added_excess(load: float, demand: float, capacity: float) -> float:
    """How much of `demand` lies above `capacity`, on top of `load`."""
    return min(demand, max(load + demand - capacity, 0.0))


@inlined
def in_ticks(amount: float) -> float:
    return float(np.ceil(amount * TICKS) / TICKS)


@inlined
def quote(ledger: Ledger, index: int, amount: float) -> float:
    """What `charge` would add to the penalised cost."""
    account = ledger.accounts[index]
    over = account.used - account.limit
    excess = max(over + amount, 0.0) - max(over, 0.0)
    return float((account.cost + account.toll) * amount + account.price * excess)


@inlined
def charge(ledger: Ledger, totals: Floats, index: int, amount: float) -> None:
    """With a ledger, EXCESS is the number of accounts that are over their limits."""
    account = ledger.accounts[index]
    before = max(account.used - account.limit, 0.0)
    account.used += amount
    after = max(account.used - account.limit, 0.0)
    totals[COST] += account.cost * amount
    totals[PENALTY] += account.toll * amount + account.price * (after - before)
    totals[EXCESS] += int(after > 0) - int(before > 0)


@inlined
def stop_of(ledger: Ledger, site: int, period: int) -> int:
    return ledger.visits + site * ledger.periods + period


@inlined
def has_supplier(ledger: Ledger, stop: int) -> bool:
    """False of the top echelon's sites."""
    return bool(ledger.stops[stop].lane < ledger.levels * ledger.periods)


@inlined
def admitted(ledger: Ledger, place: int, site: int, vehicle: int) -> bool:
    home = ledger.vehicles[vehicle].home
    welcome = ledger.admits[place, site] & ledger.admits[place, len(ledger.forced) + vehicle]
    return bool(welcome & ((home < 0) | (home == site)))


@inlined
def spare_vehicles(ledger: Ledger, vehicle: int, period: int) -> float:
    account = ledger.accounts[ledger.vehicles[vehicle].fleet + period]
    return float(account.limit - account.used)


@inlined
def full_loads(
    ledger: Ledger, vehicle: int, site_stop: int, stop: int, times: float
) -> tuple[float, float]:
    """Their number and the share left over, for a site's flow and so many times a stop's."""
    loads = 0.0
    for measure in range(ledger.cargo.shape[1]):
        flow = ledger.cargo[site_stop, measure] + times * ledger.cargo[stop, measure]
        loads = max(loads, flow / ledger.holds[vehicle, measure])
    if loads <= 1:
        return 0.0, 1.0
    count = np.ceil(loads) - 1
    return count, 1 - count / loads


@inlined
def skip_price(ledger: Ledger | None, stop: int) -> float:
    """What an unserved stop adds to the penalised cost for as long as it waits."""
    if ledger is None:
        return math.inf
    return -quote(ledger, ledger.stops[stop].account, -1.0) if stop < ledger.visits else math.inf
