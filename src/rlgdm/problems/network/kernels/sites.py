"""Annealing over sets of open sites, which keeps a shortlist of the best that it costs."""

import copy
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rlgdm.arrays import Flags, Floats, Indices
from rlgdm.problems.compiled import Rng, below, bundled, inlined, kernel, tolerated_rise, uniform

from .tiers import Tiers, supply_cost
from .transport import Flows, Market, priced_bound, transport

MEMORY = 2**15  # sets whose cost is remembered; a clash only costs the time to work it out again
MOVE_WORK = 20  # drawing a move and looking it up, in units of work
TRIMMING = 0.6  # the share of moves that go on to close sites whose capacity is not needed
REDRAW, REDRAW_ABOVE = 0.8, 0.3  # the shares of moves that change the lowest level, and each other


@bundled
class Walk(NamedTuple):
    is_open: Flags
    fixed: Flags  # sites that stay open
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
    tiers: Tiers


def new_walk(fixed: Flags, tiers: Tiers, shortlist: int, generator: np.random.Generator) -> Walk:
    sites = len(fixed)
    return Walk(
        is_open=np.ones(sites, np.bool_),
        fixed=fixed,
        price=np.zeros(sites),
        trial=fixed.copy(),
        listed=np.zeros(sites, np.uint32),
        tags=generator.integers(1, 2**62, sites),
        known_key=np.zeros(MEMORY, np.int64),
        known_cost=np.full(MEMORY, math.inf),
        known_exactly=np.zeros(MEMORY, np.bool_),
        best_sets=np.zeros((shortlist, sites), np.bool_),
        best_costs=np.full(shortlist, math.inf),
        best_keys=np.zeros(shortlist, np.int64),
        tiers=copy.deepcopy(tiers),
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
    count, key, opening, above = 0, 0, 0.0, 0.0
    for site in range(len(walk.trial)):
        walk.listed[count] = site
        count += walk.trial[site] & (walk.tiers.level[site] == 0)
        key ^= walk.tags[site] * walk.trial[site]
        opening += market.opening_cost[site] * walk.trial[site]
        above += market.opening_cost[site] * (walk.trial[site] & (walk.tiers.level[site] > 0))
    flows.work[0] += MOVE_WORK + len(walk.trial)
    if count == 0:
        return math.inf
    if opening > limit:
        return opening
    slot, sites = key % MEMORY, walk.listed[:count]
    if walk.known_key[slot] == key and (walk.known_exactly[slot] or walk.known_cost[slot] > limit):
        return float(walk.known_cost[slot])
    cost, exact = above + priced_bound(market, flows, sites, walk.price), False
    if cost <= limit:
        cost, exact = transport(market, flows, sites, limit - above)
        cost += above + (supply_cost(market, flows, walk.tiers, walk.trial) if exact else 0.0)
    walk.known_key[slot], walk.known_cost[slot], walk.known_exactly[slot] = key, cost, exact
    if exact:
        _shortlist(walk, key, cost)
        if cost <= limit:
            for site in sites:
                walk.price[site] = flows.price[site]
    return cost


@inlined
def _may_flip(
    market: Market, walk: Walk, level: int, site: int, state: bool, largest: float
) -> bool:
    unchanged = (walk.trial[site] == state) & (walk.is_open[site] == state)
    unchanged &= walk.tiers.level[site] == level
    return unchanged & (not walk.fixed[site]) & (market.capacity[site] <= largest)  # type: ignore[no-any-return]


@inlined
def _flip_one(
    market: Market, walk: Walk, level: int, state: bool, largest: float, rng: Rng
) -> float:
    """Flip a random site that is still in `state`. Returns its capacity: 0 if there is none."""
    count = 0
    for site in range(len(walk.trial)):
        count += _may_flip(market, walk, level, site, state, largest)
    chosen = below(rng, count)
    for site in range(len(walk.trial)):
        chosen -= _may_flip(market, walk, level, site, state, largest)
        if chosen < 0:
            walk.trial[site] = not state
            return float(market.capacity[site])
    return 0.0


@inlined
def _count_open(walk: Walk, level: int) -> int:
    count = 0
    for site in range(len(walk.trial)):
        count += walk.trial[site] & (walk.tiers.level[site] == level)
    return count


@inlined
def _redraw_level(market: Market, walk: Walk, level: int, rng: Rng) -> bool:
    """Close a few sites, open a few and as many more as demand needs, and perhaps trim."""
    spare = -walk.tiers.need[level]
    for site in range(len(walk.trial)):
        spare += market.capacity[site] * (walk.trial[site] & (walk.tiers.level[site] == level))
    closing = below(rng, 2.4) + (uniform(rng) < 0.3)
    for _ in range(closing):
        spare -= _flip_one(market, walk, level, True, math.inf, rng)
    for _ in range(max(below(rng, 2.2), closing == 0)):
        spare += _flip_one(market, walk, level, False, math.inf, rng)
    change = 1.0
    while spare < 0 and change > 0:
        change = _flip_one(market, walk, level, False, math.inf, rng)
        spare += change
    for _ in range(_count_open(walk, level) - walk.tiers.most[level]):
        spare -= _flip_one(market, walk, level, True, math.inf, rng)
    # Where sites differ in size, good sets are those with little to spare.
    change = 1.0 if uniform(rng) < TRIMMING else 0.0
    while spare > 0 and change > 0:
        change = _flip_one(market, walk, level, True, spare, rng)
        spare -= change
    count = _count_open(walk, level)
    return bool(spare >= 0 and walk.tiers.fewest[level] <= count <= walk.tiers.most[level])


@inlined
def _draw_trial(market: Market, walk: Walk, rng: Rng) -> bool:
    for site in range(len(walk.trial)):
        walk.trial[site] = walk.is_open[site]
    levels, usable = len(walk.tiers.need), True
    for level in range(levels):
        if levels == 1 or uniform(rng) < (REDRAW_ABOVE if level else REDRAW):
            usable &= _redraw_level(market, walk, level, rng)
    return usable


@kernel
def anneal_sites(
    market: Market, flows: Flows, walk: Walk, temperature: float, work: int, rng: Rng
) -> float:
    """Walk on from `walk.is_open`, which must have the capacity. Returns the last set's cost."""
    for site in range(len(walk.trial)):
        walk.trial[site] = walk.is_open[site]
    flows.work[0] = 0
    cost = cost_trial(market, flows, walk, math.inf)
    flows.work[0] = 0
    while flows.work[0] < work:
        flows.work[0] += MOVE_WORK + 3 * len(walk.trial)
        if _draw_trial(market, walk, rng):
            limit = cost + tolerated_rise(rng, temperature)
            trial_cost = cost_trial(market, flows, walk, limit)
            if trial_cost <= limit:
                cost = trial_cost
                for site in range(len(walk.trial)):
                    walk.is_open[site] = walk.trial[site]
    return cost
