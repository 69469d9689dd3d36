"""Annealing over sets of open sites, which keeps a shortlist of the best that it costs."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rlgdm.arrays import Flags, Floats, Indices
from rlgdm.problems.compiled import Rng, below, inlined, kernel, tolerated_rise, uniform

from .transport import Flows, Market, priced_bound, transport

MEMORY = 2**15  # sets whose cost is remembered; a clash only costs the time to work it out again
MOVE_WORK = 20  # drawing a move and looking it up, in units of work


class Walk(NamedTuple):
    is_open: Flags
    price: Floats  # the capacity prices last seen at each site
    trial: Flags
    listed: Indices  # room for the trial's sites, as a list
    tags: NDArray[np.int64]  # random; a set's key is the exclusive or of its sites' tags
    known_key: NDArray[np.int64]
    known_cost: Floats
    known_exactly: Flags  # otherwise the cost is a lower bound
    best_sets: Flags  # the shortlist, in no order
    best_costs: Floats
    best_keys: NDArray[np.int64]


def new_walk(sites: int, shortlist: int, generator: np.random.Generator) -> Walk:
    return Walk(
        is_open=np.ones(sites, np.bool_),
        price=np.zeros(sites),
        trial=np.zeros(sites, np.bool_),
        listed=np.zeros(sites, np.uint32),
        tags=generator.integers(1, 2**62, sites),
        known_key=np.zeros(MEMORY, np.int64),
        known_cost=np.full(MEMORY, math.inf),
        known_exactly=np.zeros(MEMORY, np.bool_),
        best_sets=np.zeros((shortlist, sites), np.bool_),
        best_costs=np.full(shortlist, math.inf),
        best_keys=np.zeros(shortlist, np.int64),
    )


@inlined
def _shortlist(walk: Walk, key: int, cost: float) -> None:
    worst = 0
    for index in range(len(walk.best_costs)):
        if walk.best_keys[index] == key:
            return
        if walk.best_costs[index] > walk.best_costs[worst]:
            worst = index
    if cost < walk.best_costs[worst]:
        walk.best_costs[worst], walk.best_keys[worst] = cost, key
        for site in range(len(walk.trial)):
            walk.best_sets[worst, site] = walk.trial[site]


@kernel
def cost_trial(market: Market, flows: Flows, walk: Walk, limit: float) -> float:
    """The cost of `walk.trial`, or a lower bound on it that lies above `limit`."""
    count, key, opening = 0, 0, 0.0
    for site in range(len(walk.trial)):
        walk.listed[count] = site
        count += walk.trial[site]
        key ^= walk.tags[site] * walk.trial[site]
        opening += market.opening_cost[site] * walk.trial[site]
    flows.work[0] += MOVE_WORK + len(walk.trial)
    if count == 0:
        return math.inf
    if opening > limit:
        return opening
    slot, sites = key % MEMORY, walk.listed[:count]
    if walk.known_key[slot] == key and (walk.known_exactly[slot] or walk.known_cost[slot] > limit):
        return float(walk.known_cost[slot])
    cost, exact = priced_bound(market, flows, sites, walk.price), False
    if cost <= limit:
        cost, exact = transport(market, flows, sites, limit)
    walk.known_key[slot], walk.known_cost[slot], walk.known_exactly[slot] = key, cost, exact
    if exact:
        _shortlist(walk, key, cost)
        if cost <= limit:
            for site in sites:
                walk.price[site] = flows.price[site]
    return cost


@inlined
def _flip_one(trial: Flags, was: Flags, state: bool, rng: Rng) -> int:
    """Flip a random site that is still in `state`. Returns it, or -1 if there is none."""
    count = 0
    for site in range(len(trial)):
        count += (trial[site] == state) & (was[site] == state)
    chosen = below(rng, count)
    for site in range(len(trial)):
        chosen -= (trial[site] == state) & (was[site] == state)
        if chosen < 0:
            trial[site] = not state
            return site
    return -1


@inlined
def _draw_trial(market: Market, walk: Walk, demand: float, rng: Rng) -> bool:
    """Close up to two sites, then open up to two and as many more as demand needs."""
    for site in range(len(walk.trial)):
        walk.trial[site] = walk.is_open[site]
    closing = below(rng, 2.4) + (uniform(rng) < 0.3)
    for _ in range(closing):
        _flip_one(walk.trial, walk.is_open, True, rng)
    capacity = 0.0
    for site in range(len(walk.trial)):
        capacity += market.capacity[site] * walk.trial[site]
    opening = max(below(rng, 2.2), closing == 0)
    while opening > 0 or capacity < demand:
        site = _flip_one(walk.trial, walk.is_open, False, rng)
        if site < 0:
            break
        opening, capacity = opening - 1, capacity + market.capacity[site]
    return capacity >= demand


@kernel
def anneal_sites(
    market: Market, flows: Flows, walk: Walk, temperature: float, work: int, rng: Rng
) -> float:
    """Walk on from `walk.is_open`, which must have the capacity. Returns the last set's cost."""
    demand = 0.0
    for customer in range(len(market.demand)):
        demand += market.demand[customer]
    for site in range(len(walk.trial)):
        walk.trial[site] = walk.is_open[site]
    flows.work[0] = 0
    cost = cost_trial(market, flows, walk, math.inf)
    flows.work[0] = 0
    while flows.work[0] < work:
        flows.work[0] += MOVE_WORK + 2 * len(walk.trial)
        if _draw_trial(market, walk, demand, rng):
            limit = cost + tolerated_rise(rng, temperature)
            trial_cost = cost_trial(market, flows, walk, limit)
            if trial_cost <= limit:
                cost = trial_cost
                for site in range(len(walk.trial)):
                    walk.is_open[site] = walk.trial[site]
    return cost
