"""Drawing up the ledger of a network that is not plain."""

import math
from typing import NamedTuple

import numpy as np

from rlgdm.arrays import Flags, Floats
from rlgdm.problems.family import TOLERANCE

from .capacity import on_grid
from .data import Depot, Vehicle
from .kernels.anneal import PRICE_RANGE
from .kernels.layout import node_count
from .kernels.ledger import ACCOUNT, FAULTS, OPEN, STOP, TALLY, VEHICLE, Ledger, Records
from .kernels.points import Legs
from .numbering import Numbering
from .reach import TIME_TOLERANCE, hours_of, limit

NEVER = 1e18  # minutes
# Enough for travel times in single precision, and within what the checker allows.
LENIENCE = 1 + 0.3 * TIME_TOLERANCE
FIRM_RANGE = 1e3  # of the price of a rule that is not worth breaking even for a while


class Amounts(NamedTuple):
    """On the grid, with a column for each measure."""

    demand: Floats  # by visit
    site_capacity: Floats
    holds: Floats  # by vehicle
    handling: Floats  # by site

    @property
    def tightest(self) -> int:
        """The measure that fills vehicles first."""
        return int((self.demand.sum(0) / self.holds.mean(0)).argmax())


def amounts_of(numbering: Numbering) -> Amounts:
    network, sites = numbering.network, len(numbering.depots)
    holders: list[Depot | Vehicle] = [*numbering.depots, *network.fleet]
    given = np.array([network.amounts(each.capacity, math.inf) for each in holders])
    demands = np.array(numbering.demands)
    columns = [
        on_grid(demand.tolist(), capacity.tolist(), slack=0.9 * TOLERANCE)
        for demand, capacity in zip(demands.T, given.T, strict=True)
    ]
    demand, capacity = (np.column_stack(each) for each in zip(*columns, strict=True))
    handling = np.array([network.amounts(depot.handling_cost) for depot in numbering.depots])
    handling = handling * demands.sum(0) / demand.sum(0)
    return Amounts(demand, capacity[:sites], capacity[sites:].clip(min=1e-30), handling)


def _admits(numbering: Numbering) -> Flags:
    network, sites = numbering.network, numbering.site_ids
    fleet = {vehicle.id: column for column, vehicle in enumerate(network.fleet, len(sites))}
    admits = np.ones((len(numbering.places), len(sites) + len(fleet)), np.bool_)
    for row, customer in zip(admits, network.customers, strict=False):
        if customer.depots:
            row[: len(sites)] = False
            row[[sites[name] for name in customer.depots if name in sites]] = True
        if customer.vehicles:
            row[len(sites) :] = False
            row[[fleet[name] for name in customer.vehicles]] = True
    return admits


def _vehicles(numbering: Numbering, rates: list[float] | None) -> Records:
    """`rates` are those of the tables of legs, or None if there is one table of distances."""
    network, periods = numbering.network, len(numbering.periods)
    vehicles = np.zeros(len(network.fleet), VEHICLE)
    for index, (record, given) in enumerate(zip(vehicles, network.fleet, strict=True)):
        usable = given.count != 0 and given.home in (None, *numbering.site_ids)
        record["level"] = network.level_of(given) if usable else -1
        record["home"] = numbering.site_ids.get(given.home or "", len(numbering.depots))
        record["home"] = record["home"] if given.home else -1
        record["row"] = rates.index(given.distance_cost) * len(numbering.places) if rates else 0
        record["fleet"] = OPEN + len(network.tiers) + index * periods
        record["fixed"], record["rate"] = given.fixed_cost, 1 if rates else given.distance_cost
        record["per_minute"] = given.hourly_cost / 60
        record["longest"] = min(limit(given.max_duration) * LENIENCE, NEVER)
    return vehicles


def _stops(numbering: Numbering, first_account: int, measures: int) -> Records:
    hours, visits = hours_of(numbering.network), numbering.visits
    stops = np.zeros(len(numbering.place), STOP)
    stops["earliest"], latest, stops["service"] = hours[numbering.places[numbering.place]].T
    stops["latest"], stops["aboard"] = np.minimum(latest * LENIENCE, NEVER), 1
    stops["period"] = stops["lane"] = numbering.period
    stops["lane"][visits:] += (numbering.level.repeat(len(numbering.periods)) + 1) * len(
        numbering.periods
    )
    stops["weight"] = np.array(list(numbering.network.period_weights.values()))[numbering.period]
    widths = np.where(np.arange(len(stops)) < visits, 1, measures)
    stops["account"] = first_account + widths.cumsum() - widths
    return stops


def _accounts(numbering: Numbering, amounts: Amounts, stops: Records) -> Records:
    network, visits, periods = numbering.network, numbering.visits, len(numbering.periods)
    first = int(stops["account"][0])
    accounts = np.zeros(first + visits + periods * amounts.site_capacity.size, ACCOUNT)
    accounts["unit"] = 1
    most_open = [
        limit(echelon.max_open) - numbering.forced[sites].sum()
        for echelon, sites in zip(network.tiers, numbering.sites_at, strict=True)
    ]
    fleets = np.repeat([limit(vehicle.count) for vehicle in network.fleet], periods)
    accounts["limit"][OPEN:first] = np.r_[most_open, fleets]

    unserved, flows = accounts[first : first + visits], accounts[first + visits :]
    prices = np.array([each.skip_cost for each in network.customers], float)
    prices = prices[numbering.place[:visits]] * stops["weight"][:visits]
    unserved["limit"], unserved["cost"] = ~np.isnan(prices), np.nan_to_num(prices)
    flows["limit"] = amounts.site_capacity.repeat(periods, 0).ravel()
    flows["cost"] = (amounts.handling.repeat(periods, 0) * stops["weight"][visits:, None]).ravel()
    flows["tolled"], flows["unit"] = 1, amounts.demand.mean()
    return accounts


def ledger_of(
    numbering: Numbering,
    amounts: Amounts,
    rates: list[float] | None,
    minutes: Legs,
    missing: float,
    typical_minutes: float,
) -> Ledger:
    """Its prices have no bounds yet."""
    network, periods = numbering.network, len(numbering.periods)
    nodes, measures = node_count(len(numbering.place)), amounts.demand.shape[1]
    stops = _stops(numbering, OPEN + len(network.tiers) + len(network.fleet) * periods, measures)
    cargo = np.zeros((nodes, measures))
    cargo[: numbering.visits] = amounts.demand
    return Ledger(
        _accounts(numbering, amounts, stops),
        stops,
        np.zeros(nodes, TALLY),
        cargo,
        np.zeros_like(cargo),
        np.zeros((nodes if minutes.shape[0] else 0, 8)),
        _vehicles(numbering, rates),
        amounts.holds,
        _admits(numbering),
        numbering.forced,
        minutes,
        numbering.visits,
        periods,
        len(network.tiers),
        missing,
        typical_minutes,
        float(amounts.demand.mean()),
        float(stops["weight"][: numbering.visits].mean()),
    )


def skips(ledger: Ledger) -> Records:
    """The visits' accounts. An optional one has a limit of 1, and its price as the cost."""
    first = ledger.stops["account"][0]
    return ledger.accounts[first : first + ledger.visits]


def bound_prices(ledger: Ledger, leg: float, firm: float) -> None:
    """Loads and times may pass their limits cheaply for a while. The rest cost `firm` or more."""
    accounts = ledger.accounts
    accounts["floor"], accounts["ceiling"] = np.outer(PRICE_RANGE, leg / accounts["unit"])
    rest = accounts[FAULTS : ledger.stops["account"][ledger.visits]]
    rest["floor"], rest["ceiling"] = firm, firm * FIRM_RANGE
    accounts["ceiling"] = np.maximum(accounts["ceiling"], firm * FIRM_RANGE / accounts["unit"])
