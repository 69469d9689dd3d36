"""A quick estimate of what the upper echelons' routes cost, for a set of sites and their flows."""

import math
from typing import NamedTuple

import numpy as np

from rlgdm.arrays import Flags, Floats, Ints
from rlgdm.problems.compiled import bundled, inlined

from .transport import Flows, Market

TOUR_WORK = 4


@bundled
class Tiers(NamedTuple):
    """The levels of a market's sites. Only the lowest serves its customers."""

    level: Ints  # by site
    need: Floats  # by level: the capacity that must be open
    fewest: Ints  # by level: of sites open
    most: Ints
    # For the vehicles that supply a site. All are empty where there is one level.
    leg: Floats  # [site, site of its level or the next]: the cost one way
    fixed: Floats  # by site
    holds: Floats  # by site
    handling: Floats  # by site, for each unit that it serves
    # Room to work in, by site.
    flow: Floats
    supplier: Ints
    tour: Ints  # named by its first site; -1 until it has one
    room: Floats  # by tour


def one_tier(market: Market) -> Tiers:
    sites, none = len(market.capacity), np.zeros(0)
    return Tiers(
        np.zeros(sites, np.int64),
        np.array([market.demand.sum()]),
        np.zeros(1, np.int64),
        np.array([sites]),
        np.zeros((0, 0)),
        *(none, none, none, none, none.astype(np.int64), none.astype(np.int64), none),
    )


@inlined
def _choose_supplier(tiers: Tiers, is_open: Flags, site: int) -> None:
    least, flow = math.inf, tiers.flow[site]
    for other in range(len(tiers.leg)):
        if is_open[other] and tiers.level[other] == tiers.level[site] + 1:
            cost = 2 * tiers.leg[site, other] * max(flow / tiers.holds[site], 0.5)
            cost += tiers.handling[other] * flow
            if cost < least:
                least, tiers.supplier[site] = cost, other
    tiers.flow[tiers.supplier[site]] += flow


@inlined
def _join_tour(tiers: Tiers, site: int) -> float:
    """Its full loads, and the rest beside a site that already has a tour, or on its own."""
    supplier, holds, tour = tiers.supplier[site], tiers.holds[site], site
    loads = np.ceil(tiers.flow[site] / holds) - 1
    rest = tiers.flow[site] - loads * holds
    least = trip = tiers.fixed[site] + 2 * tiers.leg[site, supplier]
    tiers.room[site] = holds
    for other in range(len(tiers.leg)):
        beside = tiers.tour[other] >= 0 and tiers.supplier[other] == supplier
        if beside and tiers.room[tiers.tour[other]] >= rest:
            detour = tiers.leg[site, other] + tiers.leg[site, supplier] - tiers.leg[other, supplier]
            detour = max(detour, 0.5 * tiers.leg[site, other])
            if detour < least:
                least, tour = detour, tiers.tour[other]
    tiers.tour[site] = tour
    tiers.room[tour] -= rest
    return float(least + loads * trip + tiers.handling[supplier] * tiers.flow[site])


@inlined
def _farthest_waiting(tiers: Tiers, level: int) -> int:
    best, farthest = -1, -1.0
    for site in range(len(tiers.leg)):
        if tiers.level[site] == level and tiers.flow[site] > 0 and tiers.tour[site] < 0:
            distance = tiers.leg[site, tiers.supplier[site]]
            if distance > farthest:
                best, farthest = site, distance
    return best


@inlined
def supply_cost(market: Market, flows: Flows, tiers: Tiers, is_open: Flags) -> float:
    """After `transport`. It leaves out the upper sites' capacities."""
    total = 0.0
    for site in range(len(tiers.leg)):
        serves = is_open[site] and tiers.level[site] == 0
        tiers.flow[site] = market.capacity[site] - flows.room[site] if serves else 0.0
        tiers.tour[site] = -1
    for level in range(len(tiers.need) - 1):
        for site in range(len(tiers.leg)):
            if tiers.level[site] == level and tiers.flow[site] > 0:
                _choose_supplier(tiers, is_open, site)
        site = _farthest_waiting(tiers, level)
        while site >= 0:
            total += _join_tour(tiers, site)
            site = _farthest_waiting(tiers, level)
            flows.work[0] += TOUR_WORK * len(tiers.leg)
    return total
