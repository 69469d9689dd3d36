"""The location problem that estimates a set of sites: each unit pays its share of a trip."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rlgdm.arrays import Flags, Floats, Ints, Singles

from .books import Amounts, skips
from .capacity import GRID_BITS, holding_all, usable
from .kernels.layout import Layout, empty_routes
from .kernels.ledger import OPEN, Ledger
from .kernels.survey import survey
from .kernels.tiers import Tiers, one_tier, room_to_work
from .kernels.transport import Market
from .numbering import Numbering

FEWEST_GROUPS = 96  # the estimate treats close customers as one


class Estimate(NamedTuple):
    """If customers may be left out, the market has one more site, which is always open."""

    market: Market
    tiers: Tiers
    views: list[Market]  # each level as a location problem of its own, for the encoder


def simple_estimate(market: Market) -> Estimate:
    return Estimate(market, one_tier(market), [market])


def _groups(layout: Layout, sites: int) -> Ints:
    """Farthest-point clusters of the customers."""
    customers = np.arange(layout.first_site)
    group, reach = np.zeros_like(customers), layout.leaving[0, customers]
    for index in range(1, min(len(customers), max(FEWEST_GROUPS, 3 * sites))):
        row = layout.leaving[reach.argmax(), customers]
        group[row < reach] = index
        np.minimum(reach, row, out=reach)
    return group


def _by_group(group: Ints, values: Floats) -> Floats:
    return np.bincount(group, values).astype(float)


def plain_estimate(layout: Layout, round_trips: Singles) -> Estimate:
    group = _groups(layout, len(round_trips))
    shares = layout.demand / layout.vehicle_capacity
    cost = np.array([np.bincount(group, trips * shares) for trips in round_trips], float)
    demand = _by_group(group, layout.demand)
    capacity = usable(layout.site_capacity, layout.demand)
    return simple_estimate(Market(cost, demand, capacity, layout.opening_cost))


class _Demand(NamedTuple):
    """The visits in groups. Capacity is set against one measure in one period: the tightest."""

    group: Ints  # by visit
    optional: Flags
    measure: int
    peak: Floats  # each visit's demand, if it is in that period


def _demand(numbering: Numbering, layout: Layout, ledger: Ledger, amounts: Amounts) -> _Demand:
    visits, lowest = slice(ledger.visits), numbering.sites_at[0]
    near = _groups(layout, lowest.stop)[numbering.place[visits]]
    optional, period = skips(ledger)["limit"] > 0, numbering.period[visits]
    totals = np.array([np.bincount(period, each) for each in amounts.demand.T])
    strain = totals / amounts.site_capacity[lowest].sum(0).clip(min=1e-30)[:, None]
    measure, busiest = map(int, np.unravel_index(strain.argmax(), strain.shape))
    group = np.unique(2 * near + optional, return_inverse=True)[1]
    return _Demand(group, optional, measure, amounts.demand[:, measure] * (period == busiest))


def _capacities(numbering: Numbering, ledger: Ledger, amounts: Amounts, demand: _Demand) -> Floats:
    """A site serves no more than the vehicles that may start from it can carry."""
    vehicles, sites = ledger.vehicles, np.arange(len(numbering.level))[:, None]
    based = (vehicles["home"] == sites) | (vehicles["home"] < 0)
    based &= vehicles["level"] == numbering.level[sites]
    fleets = ledger.accounts["limit"][vehicles["fleet"]] * ledger.holds[:, demand.measure]
    capacity = np.minimum(amounts.site_capacity[:, demand.measure], based @ fleets.clip(max=1))
    due, least = demand.peak[~demand.optional], 2.0**-GRID_BITS
    levels = [holding_all(capacity[each].clip(min=least), due) for each in numbering.sites_at]
    return np.concatenate(levels)


def _most_open(ledger: Ledger, level: int, capacity: Floats, forced: Flags, need: float) -> int:
    """The rules' limit, raised if no set within it could hold the demand."""
    rest = np.sort(capacity[~forced])[::-1]
    needed = np.r_[0, rest.cumsum()].searchsorted(need - capacity[forced].sum())
    return int(forced.sum() + min(max(ledger.accounts["limit"][OPEN + level], needed), len(rest)))


def _tiers(
    numbering: Numbering,
    layout: Layout,
    ledger: Ledger,
    amounts: Amounts,
    demand: _Demand,
    capacity: Floats,
) -> Tiers:
    """Each site is supplied by the largest vehicle of the level above."""
    sites, levels = layout.first_site + np.arange(len(layout.level)), len(numbering.sites_at)
    leg, fixed, holds = np.zeros((len(sites),) * 2), np.zeros(len(sites)), np.ones(len(sites))
    for level, rows in enumerate(numbering.sites_at[:-1], start=1):
        sizes = ledger.holds[:, demand.measure]
        largest = np.where(ledger.vehicles["level"] == level, sizes, 0).argmax()
        vehicle, cells = ledger.vehicles[largest], np.ix_(sites[rows], sites)
        rated = cells[0] + vehicle["row"], cells[1]
        there, back = layout.leaving[rated], layout.arriving[rated]
        leg[rows] = vehicle["rate"] * (there + back) / 2
        if ledger.minutes.shape[0]:
            leg[rows] += vehicle["per_minute"] * ledger.minutes[cells]
        fixed[rows], holds[rows] = vehicle["fixed"], sizes[largest]
    need = float(demand.peak[~demand.optional].sum())
    most = [
        _most_open(ledger, level, capacity[rows], ledger.forced[rows], need)
        for level, rows in enumerate(numbering.sites_at)
    ]
    # What a unit of the peak stands for in each measure, over all periods and their weights.
    weighted = ledger.stops["weight"][: ledger.visits] @ amounts.demand / demand.peak.sum()
    return Tiers(
        layout.level,
        np.full(levels, need),
        np.ones(levels, np.int64),
        np.array(most),
        leg * weighted[demand.measure],
        fixed * weighted[demand.measure],
        holds,
        amounts.handling @ weighted,
        *room_to_work(len(sites)),
    )


def _upper_views(numbering: Numbering, market: Market, tiers: Tiers) -> Iterator[Market]:
    """Their customers are the sites below, with equal flows."""
    for below, sites in pairwise(numbering.sites_at):
        count = below.stop - below.start
        flows = np.full(count, market.demand.sum() / count)
        unit_cost = 2 * tiers.leg[below, sites].T / tiers.holds[below] + tiers.handling[sites, None]
        yield Market(unit_cost * flows, flows, market.capacity[sites], market.opening_cost[sites])


def _with_skipping(market: Market, tiers: Tiers, cost: Floats) -> tuple[Market, Tiers]:
    """Add the site that stands for leaving customers out."""
    lowest, optional = np.arange(len(tiers.need)) == 0, market.demand.sum() - tiers.need[0]
    capacity, opening_cost = np.r_[market.capacity, optional], np.r_[market.opening_cost, 0]
    return Market(np.vstack([market.cost, cost]), market.demand, capacity, opening_cost), (
        tiers._replace(
            level=np.r_[tiers.level, 0],
            need=tiers.need + optional * lowest,
            fewest=tiers.fewest + lowest,
            most=tiers.most + lowest,
        )
    )


def ledger_estimate(
    numbering: Numbering, layout: Layout, ledger: Ledger, amounts: Amounts, leg: float
) -> Estimate:
    """Also fills in `layout.round_trip`."""
    demand, lowest = _demand(numbering, layout, ledger, amounts), numbering.sites_at[0]
    group, routes = demand.group, empty_routes(layout, numbering.empty_links(), ledger)
    cost, barred = np.zeros((2, len(layout.level), group.max() + 1))
    survey(ledger, layout, routes, group, cost[lowest], barred[lowest])
    np.nan_to_num(layout.round_trip, copy=False, posinf=0)

    capacity, rents = _capacities(numbering, ledger, amounts, demand), layout.opening_cost
    tiers = _tiers(numbering, layout, ledger, amounts, demand, capacity)
    # To serve one customer that the open sites cannot, a planner would open another.
    refusal = rents[lowest].max() + layout.round_trip.max() + leg
    market = Market(cost + barred * refusal, _by_group(group, demand.peak), capacity, rents)

    # Such costs, and groups that want nothing at the peak, would swamp the encoder's features.
    mild = cost + barred * 2 * cost.max(0) / np.bincount(group)
    usual = _by_group(group, amounts.demand[:, demand.measure])
    usual *= demand.peak.sum() / usual.sum()
    views = [Market(mild[lowest], usual, capacity[lowest], rents[lowest])]
    views += _upper_views(numbering, market, tiers)
    if demand.optional.any():
        detours = leg * ledger.stops["weight"][: ledger.visits] / ledger.typical_weight
        prices = np.where(demand.optional, skips(ledger)["cost"] - detours, 2 * refusal)
        market, tiers = _with_skipping(market, tiers, _by_group(group, prices.clip(min=0)))
    return Estimate(market, tiers, views)
