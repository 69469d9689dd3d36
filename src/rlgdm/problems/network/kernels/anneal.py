"""Annealed ruin and recreate, with prices that steer the plan towards its limits."""

from typing import Any, NamedTuple

import numpy as np

from rlgdm.arrays import Indices
from rlgdm.problems.compiled import Rng, below, inlined, kernel, tolerated_rise

from .layout import TOUCHED, WORK, Layout, Links, Routes
from .ledger import COST, EXCESS, FAULTS, PENALTY, Ledger
from .recreate import reinsert
from .regroup import regroup
from .routes import commit, penalised_cost, roll_back, save_totals, store_plan
from .ruin import remove_strings

# Chosen by random search on instances whose best plans fill their depots exactly.
ROUND = 64  # moves between changes of temperature and prices
PRICE_RISE = 1.07  # at an overloaded site
PRICE_FALL = 0.97  # at every site, when none is overloaded
PRICE_EASING = 0.9985  # at a site with room, while others are overloaded
PRICE_RANGE = (0.05, 1e7)  # in units of `Noise.unit_price`
TOLL_STEP = 0.02

MOVE_WORK = 50
MOST_COPIED = 2_000  # stops; past this, copying each new record would cost more than the moves


class Noise(NamedTuple):
    hot: float  # the temperature at the start of the call
    cold: float  # and at its end
    removals: float
    unit_price: float  # a typical leg's cost over a typical demand
    unit_demand: float


@inlined
def _closes_on_credit(ledger: Ledger | None, routes: Routes, penalty: float) -> bool:
    """Whether the move closes a site, leaves a limit passed, and mends no firm rule.

    Prices that suit a stop or two are far too low to set against a site's rent.
    """
    if ledger is None:
        return False
    closes = False
    for index in range(routes.counts[TOUCHED]):
        closes |= ledger.stops[ledger.tallies[routes.touched[index]].base].served == 0
    mends = routes.totals[PENALTY] < penalty - 0.9 * ledger.accounts[FAULTS].floor
    return bool(closes and routes.totals[EXCESS] > 0 and not mends)


@inlined
def _ruin_and_recreate(
    layout: Layout,
    routes: Routes,
    sites: Indices,
    seed: int,
    noise: Noise,
    rise: float,
    rng: Rng,
) -> None:
    """Rebuild the routes around `seed`; keep the change unless it costs more than `rise`."""
    totals, limit = save_totals(routes), penalised_cost(routes) + rise
    if regroup(routes.ledger, layout, routes, sites, seed, limit, rng):
        remove_strings(layout, routes, seed, noise.removals, rng)
    kept = reinsert(layout, routes, sites, limit, rng)
    if kept and not _closes_on_credit(routes.ledger, routes, totals[PENALTY]):
        commit(routes)
    else:
        roll_back(layout, routes, totals)
    routes.counts[WORK] += MOVE_WORK


@inlined
def _heat(ledger: Ledger | None, seed: int) -> float:
    """A period's noise is in proportion to its weight."""
    if ledger is None:
        return 1.0
    return float(ledger.stops[seed].weight / ledger.typical_weight)


@inlined
def _next_price(routes: Routes, price: float, over: float, lowest: float, highest: float) -> float:
    fall = PRICE_FALL if routes.totals[EXCESS] == 0 else PRICE_EASING
    return min(max(price * (PRICE_RISE if over > 0 else fall), lowest), highest)


@inlined
def _next_toll(toll: float, over: float, noise: Noise) -> float:
    step = TOLL_STEP * noise.unit_price * min(max(over / noise.unit_demand, -1.0), 1.0)
    return max(toll + step, 0.0)


@inlined
def _adapt_prices(
    ledger: Ledger | None, layout: Layout, routes: Routes, sites: Indices, noise: Noise
) -> None:
    penalty = 0.0
    if ledger is None:
        lowest, highest = PRICE_RANGE[0] * noise.unit_price, PRICE_RANGE[1] * noise.unit_price
        for site in sites:
            load = routes.site_load[site]
            over = load - layout.site_capacity[site]
            routes.price[site] = _next_price(routes, routes.price[site], over, lowest, highest)
            routes.toll[site] = _next_toll(routes.toll[site], over, noise)
            penalty += routes.price[site] * max(over, 0.0) + routes.toll[site] * load
    else:
        for index in range(len(ledger.accounts)):
            account = ledger.accounts[index]
            over = account.used - account.limit
            if account.tolled and not account.used:
                continue  # so that a closed site's price has not sunk when it opens
            account.price = _next_price(routes, account.price, over, account.floor, account.ceiling)
            if account.tolled:
                account.toll = _next_toll(account.toll, over, noise)
            penalty += account.price * max(over, 0.0) + account.toll * account.used
        routes.counts[WORK] += len(ledger.accounts)
    routes.totals[PENALTY] = penalty


@kernel
def anneal(
    layout: Layout,
    routes: Routes,
    sites: Indices,
    best: Links,
    record: float,
    noise: Noise,
    work: int,
    rng: Rng,
) -> float:
    """A feasible plan cheaper than `record` goes in `best`.

    Returns the new record. Every route must be from one of `sites`, and within its capacity.
    """
    routes.counts[WORK] = 0
    stops = len(layout.demand)
    stride = 1 if stops <= MOST_COPIED else ROUND
    while routes.counts[WORK] < work:
        temperature = noise.hot * (noise.cold / noise.hot) ** (routes.counts[WORK] / work)
        for move in range(1, ROUND + 1):
            seed: Any = np.uint32(below(rng, stops))  # unsigned, which is quicker to index by
            rise = tolerated_rise(rng, temperature)
            _ruin_and_recreate(
                layout, routes, sites, seed, noise, rise * _heat(routes.ledger, seed), rng
            )
            if routes.totals[EXCESS] == 0 and routes.totals[COST] < record and move % stride == 0:
                record = routes.totals[COST]
                store_plan(routes, best)
        _adapt_prices(routes.ledger, layout, routes, sites, noise)
    return record
