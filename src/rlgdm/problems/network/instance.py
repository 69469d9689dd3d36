"""A network as arrays, made once and shared by all threads."""

from functools import cached_property
from itertools import pairwise

import numpy as np

from rlgdm.arrays import Flags, Floats, Indices, Ints, Singles

from .books import Amounts, amounts_of, bound_prices, ledger_of, skips
from .capacity import holding_all
from .data import Network
from .estimate import ledger_estimate, plain_estimate
from .kernels.layout import Layout
from .kernels.ledger import Ledger
from .kernels.points import Legs
from .legs import NEIGHBOURS, leg_tables, minutes_between, nearest, points, typical_leg
from .numbering import Numbering
from .plan import NetworkPlan
from .roads import Roads

TYPICAL_MOVE = 450  # the work of one ruin and recreate
LEDGER_MOVE = 1_000  # and of one with a ledger
LEEWAY = 0.3  # in typical demands: how far the largest vehicle may be overloaded for a while
CHEAP = 3.0  # annealing itself opens and closes a depot that costs less than this many legs


class Instance(Numbering):
    ledger: Ledger | None = None
    dearest: float  # more than breaking one rule could save

    def __init__(self, network: Network, start: NetworkPlan | None = None) -> None:
        super().__init__(network)
        self.sweep_work = (TYPICAL_MOVE if self.plain else LEDGER_MOVE) * self.visits
        self.start = None if start is None else self.links_of(start)
        rents = np.array([depot.opening_cost for depot in self.depots], float)
        self.sunk_cost = float(rents @ self.forced)

        # Rounding needs a table for each rate. The first also says what is near to what.
        rates = sorted({each.distance_cost for each in network.fleet}, reverse=True)
        self._rates = rates if self.plain or network.rounding != "none" else None
        self._lowest = [i for i, each in enumerate(network.fleet) if not network.level_of(each)]
        roads, amounts = Roads(network), amounts_of(self)
        leaving, arriving, missing = self._tables(roads)
        self.measure = amounts.tightest
        self.unit_demand = float(amounts.demand[:, self.measure].mean())
        self.layout = self._layout(leaving, arriving, amounts, np.where(self.forced, 0, rents))
        levels = range(len(self.sites_at))
        self.spacing = [self._spacing(leaving, level) for level in levels]
        if self.plain:
            round_trips = self.round_trips(np.arange(len(self.depots))[:, None], self.place)
            self.layout.round_trip[:] = round_trips.min(0)
            self.leg = self.spacing[0] or self.layout.vehicle_cost or 1.0
            self.dearest = float(rents.max() + self.layout.vehicle_cost + round_trips.max())
            self.estimate = plain_estimate(self.layout, round_trips)
        else:
            self._open_ledger(roads, amounts, missing)
        self.cheap = self._cheap(self.layout.opening_cost)

    def _tables(self, roads: Roads) -> tuple[Legs, Legs, float]:
        """The legs leaving and arriving, and the entry that stands for a missing arc."""
        network, missing = self.network, np.float32(np.inf)
        if not network.is_tabled:
            legs = points(roads, self.places, self._rates or [1], network.rounding)
            return legs, legs, float(missing)
        tables = leg_tables(roads, self.places, self._rates or [1], network.rounding)
        if not self.plain and network.has_missing_arcs:
            missing = 2 * tables.max(where=np.isfinite(tables), initial=1)
            np.minimum(tables, missing, out=tables)
        leaving = arriving = tables.reshape(-1, len(self.places))
        if network.distances is not None or network.times is not None:
            arriving = np.ascontiguousarray(tables.transpose(0, 2, 1)).reshape(leaving.shape)
        return leaving, arriving, float(missing)

    def _layout(self, leaving: Legs, arriving: Legs, amounts: Amounts, rents: Floats) -> Layout:
        demand, capacity = amounts.demand[:, self.measure], amounts.site_capacity[:, self.measure]
        largest = float(amounts.holds[self._lowest, self.measure].max())
        return Layout(
            leaving,
            arriving,
            self._neighbours(leaving),
            np.zeros(len(self.place)),
            np.r_[demand, np.zeros(len(self.place) - self.visits)],
            (holding_all(capacity, demand) if self.plain else capacity).copy(),
            rents,
            self.level,
            largest if self.plain else largest + LEEWAY * self.unit_demand,
            float(self.network.fleet[0].fixed_cost) if self.plain else 0.0,
            self.first_site,
        )

    def _open_ledger(self, roads: Roads, amounts: Amounts, missing: float) -> None:
        minutes = minutes_between(roads, self.places)
        typical = self._spacing(minutes, 0) if minutes.shape[0] else 0.0
        ledger = ledger_of(self, amounts, self._rates, minutes, missing, typical or 1.0)
        self.ledger, self.leg = ledger, self._typical_cost(ledger, typical)
        self.estimate = ledger_estimate(self, self.layout, ledger, amounts, self.leg)
        self.dearest = self._dearest_stop() + float(skips(ledger)["cost"].sum())
        bound_prices(ledger, self.leg, self.dearest)

    def _neighbours(self, legs: Legs) -> Indices:
        """Those of a lane that has too few are filled up with the stop itself."""
        stops = np.arange(len(self.place), dtype=np.uint32)
        lanes = [
            stops[rows][self.period[rows] == period]
            for rows in self.stops_at
            for period in range(len(self.periods))
        ]
        table = stops[:, None].repeat(min(NEIGHBOURS, max(map(len, lanes))), 1)
        known: dict[bytes, Indices] = {}  # periods often have the same customers
        for lane in filter(len, lanes):
            if (key := self.place[lane].tobytes()) not in known:
                known[key] = nearest(legs, self.place[lane])
            table[lane, : known[key].shape[1]] = lane[known[key]]
        return table

    def round_trips(self, sites: Ints, places: Ints) -> Singles:
        """By the first table of legs."""
        cells = self.first_site + sites, places
        return np.asarray(self.layout.leaving[cells] + self.layout.arriving[cells])

    def _spacing(self, legs: Legs, level: int) -> float:
        """A typical one between a level's near stops."""
        stops, sites = self.stops_at[level], self.sites_at[level]
        places, homes = self.place[stops, None], self.first_site + np.r_[sites]
        near = legs[places, self.place[self.layout.neighbours[stops, 1:6]]]
        return typical_leg(near, (legs[places, homes] + legs[homes, places]).min(1).astype(float))

    def _typical_cost(self, ledger: Ledger, minutes: float) -> float:
        """Of a leg between near customers, in a period of the usual weight."""
        fleet = ledger.vehicles[self._lowest]
        distance = self.spacing[0] / ((self._rates or [1])[0] or 1)
        rate = np.mean([self.network.fleet[index].distance_cost for index in self._lowest])
        cost = rate * distance + fleet["per_minute"].mean() * minutes
        return float((cost or fleet["fixed"].mean() or 1) * ledger.typical_weight)

    def _dearest_stop(self) -> float:
        """More than serving any one stop can cost, with a new site and route at every level."""
        tiers, rents = self.estimate.tiers, self.layout.opening_cost
        cost = 2 * self.layout.round_trip.max() + self.leg + self.unit_demand * tiers.handling.max()
        for sites in self.sites_at:
            cost += rents[sites].max() + tiers.fixed[sites].max() + 2 * tiers.leg[sites].max()
        return float(cost)

    @cached_property
    def supply_costs(self) -> Floats:
        """For each site in each period, about what it costs to bring it anything at all."""
        tiers, rents = self.estimate.tiers, self.layout.opening_cost
        costs = np.zeros(len(rents))
        for sites, above in reversed(list(pairwise(self.sites_at))):
            ways = 2 * tiers.leg[sites, above] + costs[above] + rents[above]
            costs[sites] = tiers.fixed[sites] + ways.min(1)
        weights = np.array(list(self.network.period_weights.values()))
        return np.outer(costs, weights / weights.sum()).ravel()

    def _cheap(self, rents: Floats) -> Flags:
        """The sites that every candidate set holds, as nothing is gained by barring them."""
        cheap = self.forced.copy()
        for echelon, sites in zip(self.network.tiers, self.sites_at, strict=True):
            count = sites.stop - sites.start
            free = sites.stop == len(rents) and count <= (echelon.max_open or count)
            cheap[sites] |= (count == 1) | (free & (rents[sites] <= CHEAP * self.leg))
        return cheap
