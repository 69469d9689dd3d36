"""The cheapest way to serve customers from given sites when demand may split.

Successive shortest paths over the sites: everyone starts at their cheapest site, and overload
is then pushed, customer by customer, towards sites with room. The cost only rises, so a poor
choice of sites is abandoned early.
"""

import math
from typing import NamedTuple

import numpy as np

from rlgdm.arrays import Flags, Floats, Indices, Ints
from rlgdm.problems.compiled import bundled, inlined, kernel


@bundled
class Market(NamedTuple):
    """A facility-location problem. Never changed."""

    cost: Floats  # [site, customer], for the customer's whole demand
    demand: Floats
    capacity: Floats
    opening_cost: Floats


@bundled
class Flows(NamedTuple):
    """The solution for one set of sites, and room to find it. All are indexed by site."""

    amount: Floats  # [site, customer]
    price: Floats  # what one more unit of capacity would save
    room: Floats  # negative when overloaded
    step_cost: Floats  # [a, b] is the least cost of moving a unit from a to b
    step_customer: Indices  # and whose unit that is
    stale: Flags  # whose row of steps must be worked out again
    distance: Floats
    source: Indices
    settled: Flags
    cheapest: Floats  # by customer
    home: Indices  # by customer
    work: Ints


def empty_flows(market: Market) -> Flows:
    sites, customers = market.cost.shape
    return Flows(
        amount=np.zeros((sites, customers)),
        price=np.zeros(sites),
        room=np.zeros(sites),
        step_cost=np.zeros((sites, sites)),
        step_customer=np.zeros((sites, sites), np.uint32),
        stale=np.zeros(sites, np.bool_),
        distance=np.zeros(sites),
        source=np.zeros(sites, np.uint32),
        settled=np.zeros(sites, np.bool_),
        cheapest=np.zeros(customers),
        home=np.zeros(customers, np.uint32),
        work=np.zeros(16, np.int64),
    )


@inlined
def _serve_from_cheapest(market: Market, flows: Flows, sites: Indices) -> float:
    for customer in range(len(market.demand)):
        flows.cheapest[customer] = math.inf
    for site in sites:
        flows.price[site], flows.room[site], flows.stale[site] = 0.0, market.capacity[site], True
        for customer in range(len(market.demand)):
            flows.amount[site, customer] = 0.0
            cheaper = market.cost[site, customer] < flows.cheapest[customer]
            flows.home[customer] = site if cheaper else flows.home[customer]
            flows.cheapest[customer] = min(flows.cheapest[customer], market.cost[site, customer])
    total = 0.0
    for customer in range(len(market.demand)):
        flows.amount[flows.home[customer], customer] = market.demand[customer]
        flows.room[flows.home[customer]] -= market.demand[customer]
        total += flows.cheapest[customer]
    flows.work[0] += len(sites) * len(market.demand) // 2
    return total


@inlined
def _list_steps(market: Market, flows: Flows, sites: Indices, site: int) -> None:
    for other in sites:
        flows.step_cost[site, other] = math.inf
    for customer in range(len(market.demand)):
        if flows.amount[site, customer] > 0:
            here, per_unit = market.cost[site, customer], 1.0 / market.demand[customer]
            for other in sites:
                step = (market.cost[other, customer] - here) * per_unit
                if step < flows.step_cost[site, other]:
                    flows.step_cost[site, other], flows.step_customer[site, other] = step, customer
            flows.work[0] += len(sites)
    flows.stale[site] = False
    flows.work[0] += len(market.demand) // 2


@inlined
def _nearest_room(market: Market, flows: Flows, sites: Indices, origin: int) -> int:
    """Dijkstra's search from `origin` to a site with room. Prices keep every step non-negative."""
    for site in sites:
        flows.distance[site], flows.settled[site] = math.inf, False
    flows.distance[origin] = 0.0
    site = origin
    while flows.room[site] <= 0:
        flows.settled[site] = True
        if flows.stale[site]:
            _list_steps(market, flows, sites, site)
        base, least, nearest = flows.distance[site] - flows.price[site], math.inf, site
        for other in sites:
            if not flows.settled[other]:
                distance = base + flows.step_cost[site, other] + flows.price[other]
                if distance < flows.distance[other]:
                    flows.distance[other], flows.source[other] = distance, site
                if flows.distance[other] < least:
                    least, nearest = flows.distance[other], other
        flows.work[0] += 2 * len(sites)
        if nearest == site:
            return origin
        site = nearest
    for other in sites:
        if flows.settled[other]:
            flows.price[other] += flows.distance[site] - flows.distance[other]
    return site


@inlined
def _push(flows: Flows, origin: int, end: int) -> float:
    """Move as much as the path allows. Returns what that costs."""
    amount, site = min(-flows.room[origin], flows.room[end]), end
    while site != origin:
        source = flows.source[site]
        customer = flows.step_customer[source, site]
        # A customer that only passes through a site is not limited by what the site has of it.
        if source == origin or flows.step_customer[flows.source[source], source] != customer:
            amount = min(amount, flows.amount[source, customer])
        site = source
    cost, site = 0.0, end
    while site != origin:
        source = flows.source[site]
        customer = flows.step_customer[source, site]
        flows.stale[site] |= flows.amount[site, customer] <= 0
        flows.amount[site, customer] += amount
        flows.amount[source, customer] -= amount
        flows.stale[source] |= flows.amount[source, customer] == 0
        cost += amount * flows.step_cost[source, site]
        site = source
    flows.room[origin] += amount
    flows.room[end] -= amount
    return cost


@kernel
def transport(market: Market, flows: Flows, sites: Indices, limit: float) -> tuple[float, bool]:
    """The least cost of serving everyone from `sites`, opening them included, and True.

    Once the cost passes `limit`, or if capacity falls short: a lower bound, and False.
    """
    total = _serve_from_cheapest(market, flows, sites)
    for site in sites:
        total += market.opening_cost[site]
    for origin in sites:
        while flows.room[origin] < 0:
            if total > limit:
                return total, False
            end = _nearest_room(market, flows, sites, origin)
            if end == origin:
                return math.inf, False
            total += _push(flows, origin, end)
    return total, True


@inlined
def priced_bound(market: Market, flows: Flows, sites: Indices, price: Floats) -> float:
    """A quick lower bound on `transport`, by pricing capacity instead of enforcing it."""
    total = 0.0
    for customer in range(len(market.demand)):
        flows.cheapest[customer] = math.inf
    for site in sites:
        total += market.opening_cost[site] - price[site] * market.capacity[site]
        site_price = price[site]
        for customer in range(len(market.demand)):
            cost = market.cost[site, customer] + site_price * market.demand[customer]
            flows.cheapest[customer] = min(flows.cheapest[customer], cost)
    for customer in range(len(market.demand)):
        total += flows.cheapest[customer]
    flows.work[0] += (len(sites) + 4) * len(market.demand) // 8
    return total
