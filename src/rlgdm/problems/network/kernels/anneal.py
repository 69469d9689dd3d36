"""Annealed ruin and recreate, with prices that steer the sites towards their capacity."""

from typing import NamedTuple

from rlgdm.arrays import Indices
from rlgdm.problems.compiled import Rng, below, inlined, kernel, tolerated_rise, uniform

from .layout import COST, EXCESS, PENALTY, TOUCHED, WORK, Echelon, Links, Routes
from .recreate import reinsert
from .routes import commit, penalised_cost, rehome, roll_back, save_totals, store_plan
from .ruin import remove_strings

# Chosen by random search on instances whose best plans fill their depots exactly.
REHOME = 0.03  # the share of moves that begin by moving a route to another site
ROUND = 64  # moves between changes of temperature and prices
PRICE_RISE = 1.07  # at an overloaded site
PRICE_FALL = 0.97  # at every site, when none is overloaded
PRICE_EASING = 0.9985  # at a site with room, while others are overloaded
PRICE_RANGE = (0.05, 1e7)  # in units of `Noise.unit_price`
TOLL_STEP = 0.02

MOVE_WORK = 50


class Noise(NamedTuple):
    hot: float  # the temperature at the start of the call
    cold: float  # and at its end
    removals: float
    unit_price: float  # a typical leg's cost over a typical demand
    unit_demand: float


@inlined
def _nearby_site(echelon: Echelon, customer: int, sites: Indices, rng: Rng) -> int:
    """The nearest of a random half of the sites."""
    best, first = sites[below(rng, len(sites))], len(echelon.demand)
    for _ in range(len(sites) // 2):
        site = sites[below(rng, len(sites))]
        if echelon.leaving[customer, first + site] < echelon.leaving[customer, first + best]:
            best = site
    return best  # type: ignore[no-any-return]


@inlined
def _ruin_and_recreate(
    echelon: Echelon,
    routes: Routes,
    sites: Indices,
    seed: int,
    removals: float,
    rise: float,
    rng: Rng,
) -> None:
    """Rebuild the routes around `seed`; keep the change unless it costs more than `rise`."""
    totals, limit = save_totals(routes), penalised_cost(routes) + rise
    if len(sites) > 1 and uniform(rng) < REHOME:
        rehome(echelon, routes, routes.route[seed], _nearby_site(echelon, seed, sites, rng))
    if routes.counts[TOUCHED] == 0 or penalised_cost(routes) > limit:
        remove_strings(echelon, routes, seed, removals, rng)
    if reinsert(echelon, routes, sites, limit, rng):
        commit(routes)
    else:
        roll_back(echelon, routes, totals)
    routes.counts[WORK] += MOVE_WORK


@inlined
def _adapt_prices(echelon: Echelon, routes: Routes, sites: Indices, noise: Noise) -> None:
    fall = PRICE_FALL if routes.totals[EXCESS] == 0 else PRICE_EASING
    lowest, highest = PRICE_RANGE[0] * noise.unit_price, PRICE_RANGE[1] * noise.unit_price
    penalty = 0.0
    for site in sites:
        over = routes.site_load[site] - echelon.site_capacity[site]
        price = routes.price[site] * (PRICE_RISE if over > 0 else fall)
        routes.price[site] = min(max(price, lowest), highest)
        step = TOLL_STEP * noise.unit_price * min(max(over / noise.unit_demand, -1.0), 1.0)
        routes.toll[site] = max(routes.toll[site] + step, 0.0)
        penalty += routes.price[site] * max(over, 0.0) + routes.toll[site] * routes.site_load[site]
    routes.totals[PENALTY] = penalty


@kernel
def anneal(
    echelon: Echelon,
    routes: Routes,
    sites: Indices,
    seeds: Indices,
    best: Links,
    record: float,
    noise: Noise,
    work: int,
    rng: Rng,
) -> float:
    """Search around `seeds`. A feasible plan cheaper than `record` goes in `best`.

    Returns the new record. Every route must be from one of `sites`, and within its capacity.
    """
    routes.counts[WORK] = 0
    while routes.counts[WORK] < work:
        temperature = noise.hot * (noise.cold / noise.hot) ** (routes.counts[WORK] / work)
        for _ in range(ROUND):
            seed, rise = seeds[below(rng, len(seeds))], tolerated_rise(rng, temperature)
            _ruin_and_recreate(echelon, routes, sites, seed, noise.removals, rise, rng)
            if routes.totals[EXCESS] == 0 and routes.totals[COST] < record:
                record = routes.totals[COST]
                store_plan(routes, best)
        _adapt_prices(echelon, routes, sites, noise)
    return record
