"""A quick estimate of what the upper echelons' routes cost, for a set of sites and their flows."""

import math
from typing import Any, NamedTuple

import numpy as np

from rlgdm.arrays import Flags, Floats, Ints
from rlgdm.problems.compiled import bundled, inlined

from .ledger import added_excess
from .transport import Flows, Market

SHIFT = 2.0  # moving a unit to another site, over what a unit costs from its nearest
TOUR_WORK = 3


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
    aboard: Floats  # by tour
    urgency: Floats  # negative unless it waits


def room_to_work(sites: int) -> list[Any]:
    return [np.zeros(sites, kind) for kind in (float, np.int64, np.int64, float, float)]


def one_tier(market: Market) -> Tiers:
    sites, none = len(market.capacity), np.zeros(0)
    return Tiers(
        np.zeros(sites, np.int64),
        np.array([market.demand.sum()]),
        np.zeros(1, np.int64),
        np.array([sites]),
        np.zeros((0, 0)),
        none,
        none,
        none,
        *room_to_work(0),
    )


@inlined
def _best_suppliers(
    market: Market, tiers: Tiers, is_open: Flags, site: int, shift: float
) -> tuple[int, float]:
    """The best for what they already have to serve, and by how much it beats the second."""
    best, least, second, flow = site, math.inf, math.inf, tiers.flow[site]
    for other in range(len(tiers.leg)):
        if is_open[other] and tiers.level[other] == tiers.level[site] + 1:
            cost = 2 * tiers.leg[site, other] * max(flow / tiers.holds[site], 0.5)
            cost += tiers.handling[other] * flow
            cost += shift * added_excess(tiers.flow[other], flow, market.capacity[other])
            best, second = other if cost < least else best, min(second, max(cost, least))
            least = min(cost, least)
    return best, second - least


@inlined
def _join_tour(tiers: Tiers, site: int, shift: float, spare: float) -> float:
    """Its full loads, and the rest beside a site that already has a tour, or on its own."""
    supplier, holds, tour = tiers.supplier[site], tiers.holds[site], site
    loads = np.ceil(tiers.flow[site] / holds) - 1
    rest = tiers.flow[site] - loads * holds
    least = trip = tiers.fixed[site] + 2 * tiers.leg[site, supplier]
    tiers.aboard[site] = 0.0
    for other in range(len(tiers.leg)):
        if tiers.tour[other] >= 0 and tiers.supplier[other] == supplier:
            detour = tiers.leg[site, other] + tiers.leg[site, supplier] - tiers.leg[other, supplier]
            detour = max(detour, 0.5 * tiers.leg[site, other])
            excess = added_excess(tiers.aboard[tiers.tour[other]], rest, holds)
            detour += shift * excess
            if detour < least and excess <= spare:
                least, tour = detour, tiers.tour[other]
    tiers.tour[site] = tour
    tiers.aboard[tour] += rest
    return float(least + loads * trip + tiers.handling[supplier] * tiers.flow[site])


@inlined
def _most_urgent(tiers: Tiers) -> int:
    """Takes it off the list."""
    best = 0
    for site in range(len(tiers.leg)):
        best = site if tiers.urgency[site] > tiers.urgency[best] else best
    tiers.urgency[best] = -1.0
    return best


@inlined
def _supply_level(market: Market, tiers: Tiers, is_open: Flags, count: int, shift: float) -> float:
    """Of the `count` sites that wait: suppliers by regret, then tours from the far end."""
    total = spare = 0.0  # a vehicle's excess can only go to sites that have room for it
    for _ in range(count):
        site = _most_urgent(tiers)
        supplier, _regret = _best_suppliers(market, tiers, is_open, site, shift)
        flow, tiers.supplier[site] = tiers.flow[site], supplier
        total += shift * added_excess(tiers.flow[supplier], flow, market.capacity[supplier])
        tiers.flow[supplier] += flow
        spare += max(market.capacity[site] - flow, 0.0)
    for site in range(len(tiers.leg)):
        if tiers.supplier[site] >= 0 and tiers.tour[site] < 0:
            tiers.urgency[site] = tiers.leg[site, tiers.supplier[site]]
    for _ in range(count):
        total += _join_tour(tiers, _most_urgent(tiers), shift, spare)
    return total


@inlined
def supply_cost(market: Market, flows: Flows, tiers: Tiers, is_open: Flags) -> float:
    """After `transport`. A unit that does not fit above pays for going to another site below."""
    total = trips = 0.0
    if len(tiers.need) == 1:
        return total
    for site in range(len(tiers.leg)):
        serves = is_open[site] and tiers.level[site] == 0
        tiers.flow[site] = market.capacity[site] - flows.room[site] if serves else 0.0
        tiers.tour[site] = tiers.supplier[site] = tiers.urgency[site] = -1
    for customer in range(len(market.demand)):
        trips += flows.cheapest[customer]
    shift = SHIFT * trips / tiers.need[0]
    for level in range(len(tiers.need) - 1):
        count = 0
        for site in range(len(tiers.leg)):
            if tiers.level[site] == level and tiers.flow[site] > 0:
                tiers.urgency[site] = _best_suppliers(market, tiers, is_open, site, shift)[1]
                count += 1
        total += _supply_level(market, tiers, is_open, count, shift)
        flows.work[0] += TOUR_WORK * count * len(tiers.leg)
    return total
