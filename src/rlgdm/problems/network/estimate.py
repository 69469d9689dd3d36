"""The location problem that estimates a set of sites: each unit pays its share of a trip."""

from typing import NamedTuple

import numpy as np

from rlgdm.arrays import Flags, Floats, Ints, Singles

from .books import Amounts
from .capacity import holding_all, usable
from .kernels.layout import Layout, empty_routes
from .kernels.ledger import OPEN, Ledger
from .kernels.survey import survey
from .kernels.tiers import Tiers, one_tier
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


def _groups(legs: Singles, sites: int) -> Ints:
    """Farthest-point clusters of the customers."""
    group, reach = np.zeros(len(legs), np.int64), legs[0].copy()
    for index in range(1, min(len(legs), max(FEWEST_GROUPS, 3 * sites))):
        row = legs[reach.argmax()]
        group[row < reach] = index
        np.minimum(reach, row, out=reach)
    return group


def plain_estimate(layout: Layout, round_trips: Singles) -> Estimate:
    customers = layout.first_site
    group = _groups(layout.leaving[:customers, :customers], len(round_trips))
    shares = layout.demand / layout.vehicle_capacity
    cost = np.array([np.bincount(group, trips * shares) for trips in round_trips], float)
    demand = np.bincount(group, layout.demand).astype(float)
    capacity = usable(layout.site_capacity, layout.demand)
    return simple_estimate(Market(cost, demand, capacity, layout.opening_cost))


def _capacities(ledger: Ledger, layout: Layout, measure: int) -> Floats:
    """A site serves no more than the vehicles that may start from it can carry."""
    vehicles, sites = ledger.vehicles, np.arange(len(layout.level))[:, None]
    based = (vehicles["level"] == layout.level[sites]) & (
        (vehicles["home"] == sites) | (vehicles["home"] < 0)
    )
    carried = (ledger.accounts["limit"][vehicles["fleet"]] * ledger.holds[:, measure]).clip(max=1)
    return np.asarray(np.minimum(layout.site_capacity, based @ carried))


def _supply(
    numbering: Numbering, layout: Layout, ledger: Ledger, measure: int, weight: float
) -> tuple[Floats, Floats, Floats]:
    """The legs, fixed costs and capacities of `Tiers`, by each level's largest vehicle."""
    sites = layout.first_site + np.arange(len(layout.level))
    leg, fixed, holds = np.zeros((len(sites),) * 2), np.zeros(len(sites)), np.ones(len(sites))
    for level, rows in enumerate(numbering.sites_at[:-1], start=1):
        largest = np.where(ledger.vehicles["level"] == level, ledger.holds[:, measure], 0).argmax()
        vehicle, cells = ledger.vehicles[largest], np.ix_(sites[rows], sites)
        there, back = (each[vehicle["row"] :][cells] for each in (layout.leaving, layout.arriving))
        leg[rows] = vehicle["rate"] * (there + back) / 2
        if len(ledger.minutes):
            leg[rows] += vehicle["per_minute"] * ledger.minutes[cells]
        fixed[rows], holds[rows] = vehicle["fixed"], ledger.holds[largest, measure]
    return leg * weight, fixed * weight, holds


def _most_open(ledger: Ledger, level: int, capacity: Floats, forced: Flags, need: float) -> int:
    """The rules' limit, raised if no set within it could hold the demand."""
    rest = np.sort(capacity[~forced])[::-1]
    needed = np.r_[0, rest.cumsum()].searchsorted(need - capacity[forced].sum())
    return int(forced.sum() + min(max(ledger.accounts["limit"][OPEN + level], needed), len(rest)))


def ledger_estimate(
    numbering: Numbering, layout: Layout, ledger: Ledger, amounts: Amounts, leg: float
) -> Estimate:
    """Capacity is that of the tightest measure in the busiest period. Sets `layout.round_trip`."""
    visits, customers, lowest = ledger.visits, layout.first_site, numbering.sites_at[0]
    skips = ledger.accounts[ledger.stops["account"][:visits]]
    optional, weights = skips["limit"] > 0, ledger.stops["weight"][:visits]
    near = _groups(layout.leaving[:customers, :customers], lowest.stop)[numbering.place[:visits]]
    group = np.unique(2 * near + optional, return_inverse=True)[1]
    cost, barred = np.zeros((2, lowest.stop, group.max() + 1))
    survey(
        ledger, layout, empty_routes(layout, numbering.empty_links(), ledger), group, cost, barred
    )
    np.nan_to_num(layout.round_trip, copy=False, posinf=0)

    room = amounts.site_capacity[lowest].sum(0).clip(min=1e-30)
    totals = [np.bincount(numbering.period[:visits], each) for each in amounts.demand.T] / room[
        :, None
    ]
    measure, busiest = map(int, np.unravel_index(totals.argmax(), totals.shape))
    units = amounts.demand[:, measure]
    peak = units * (numbering.period[:visits] == busiest)
    demand, need = np.bincount(group, peak), float(peak[~optional].sum())
    capacity = _capacities(
        ledger, layout._replace(site_capacity=amounts.site_capacity[:, measure].copy()), measure
    )
    for sites in numbering.sites_at:
        capacity[sites] = holding_all(capacity[sites].clip(min=2.0**-48), np.array([need]))
    most = [
        _most_open(ledger, level, capacity[sites], ledger.forced[sites], need)
        for level, sites in enumerate(numbering.sites_at)
    ]

    # A flow in the busiest period stands for this many, over all periods and their weights.
    weight = float(units @ weights / peak.sum())
    legs, fixed, holds = _supply(numbering, layout, ledger, measure, weight)
    handling = amounts.handling @ (weights @ amounts.demand) / peak.sum()
    spread = np.bincount(group, units) * peak.sum() / units.sum()
    views = [
        Market(
            cost + barred * 2 * cost.max(0) / np.bincount(group),
            spread,
            capacity[lowest],
            layout.opening_cost[lowest],
        )
    ]
    for below, sites in zip(numbering.sites_at, numbering.sites_at[1:], strict=False):
        flows = np.full(below.stop - below.start, peak.sum() / (below.stop - below.start))
        hauls = 2 * legs[below, sites].T * flows / holds[below] + np.outer(handling[sites], flows)
        views.append(Market(hauls, flows, capacity[sites], layout.opening_cost[sites]))

    # To serve one customer that the open sites cannot, a planner would open another.
    refusal = layout.opening_cost[lowest].max() + layout.round_trip.max() + leg
    table = np.zeros((len(capacity), len(demand)))
    table[lowest] = cost + barred * refusal
    market = Market(table, demand, capacity, layout.opening_cost)
    level, needs = layout.level, np.full(len(most), need)
    fewest, limits = np.ones(len(most), np.int64), np.array(most)
    if optional.any():
        saved = (skips["cost"] - leg * weights / weights.mean()).clip(min=0)  # less a detour
        left_out = np.bincount(group, np.where(optional, saved, 2 * refusal))
        market = Market(
            np.vstack([table, left_out]),
            demand,
            np.r_[capacity, peak.sum() - need],
            np.r_[layout.opening_cost, 0],
        )
        level, needs[0], fewest[0], limits[0] = np.r_[level, 0], peak.sum(), 2, limits[0] + 1
    room_to_work = [np.zeros(len(legs), kind) for kind in (float, np.int64, np.int64, float)]
    tiers = Tiers(level, needs, fewest, limits, legs, fixed, holds, handling, *room_to_work)
    return Estimate(market, tiers, views)
