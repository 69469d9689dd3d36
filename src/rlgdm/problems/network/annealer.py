"""A plan under edit, and the annealing of its routes from one set of depots."""

import math
from typing import NamedTuple

import numpy as np

from rlgdm.arrays import Flags, Indices, Ints
from rlgdm.engine.state import Score
from rlgdm.problems.compiled import seeded

from .instance import Instance
from .kernels.anneal import Noise, anneal
from .kernels.layout import COST, EXCESS, UNSERVED, Links, empty_links, empty_routes
from .kernels.merge import merge
from .kernels.recreate import serve
from .kernels.routes import load_plan

REMOVALS = 6.5  # customers in a typical ruin
FIRST_PRICE = 5.0  # of a unit of overload, in legs for each typical demand


class Found(NamedTuple):
    score: Score
    links: Links


class Annealer:
    def __init__(self, instance: Instance, generator: np.random.Generator) -> None:
        self.instance, self.echelon = instance, instance.echelon
        self.routes = empty_routes(instance.echelon)
        self.record = math.inf  # the least feasible cost since `begin`, less prepaid depots
        self._best = empty_links(instance.customers)
        self._everyone = np.arange(instance.customers, dtype=np.uint32)
        self._sites = np.arange(len(instance.cheap), dtype=np.uint32)
        self._unit_price = instance.leg / instance.unit_demand
        self._generator, self._rng = generator, seeded(generator)

    @property
    def homes(self) -> Ints:
        """Each customer's site."""
        routes, customers = self.routes, self.instance.customers
        return routes.place[routes.route[:customers]].astype(np.int64) - customers

    @property
    def used(self) -> Flags:
        return self.routes.site_stops > 0

    def _prepaid(self, used: Flags) -> float:
        return float((self.instance.echelon.opening_cost - self.echelon.opening_cost) @ used)

    @property
    def score(self) -> Score:
        totals = self.routes.totals
        violation = totals[EXCESS] / (self.instance.unit_demand * self.instance.customers)
        return Score(float(violation), float(totals[COST]) + self._prepaid(self.used))

    def current(self) -> Found:
        return Found(self.score, Links(self.routes.after, self.routes.place).copy())

    def best(self) -> Found:
        """The best feasible plan since `begin`, or else the current one."""
        if self.record == math.inf:
            return self.current()
        links = self._best.copy()
        return Found(Score(0.0, self.record + self._prepaid(self.used_by(links))), links)

    def used_by(self, links: Links) -> Flags:
        customers = self.instance.customers
        places = links.place[customers:][links.after[customers:] < customers]
        return np.bincount(places - customers, minlength=len(self.instance.cheap)) > 0

    def load(self, links: Links) -> None:
        """Continue from another plan, at the present prices."""
        load_plan(self.echelon, self.routes, links)

    def _serve(self, priority: np.ndarray) -> None:
        waiting = np.flatnonzero(self.routes.route[: self.instance.customers] == UNSERVED)
        order = waiting[np.argsort(-priority[waiting], kind="stable")].astype(np.uint32)
        serve(self.echelon, self.routes, order, self._sites)

    def _reset(self, allowed: Flags, prepaid: Flags, price: float) -> None:
        opening_cost = np.where(prepaid, 0, self.instance.echelon.opening_cost)
        self.echelon = self.instance.echelon._replace(opening_cost=opening_cost)
        self._sites, self.record = np.flatnonzero(allowed).astype(np.uint32), math.inf
        self.routes.price[:], self.routes.toll[:] = price, 0

    def begin(self, allowed: Flags, links: Links | None = None) -> None:
        """Start on a set of depots, from a plan that uses no others, or from nothing.

        Dear depots are prepaid: no single move could earn back the cost of opening one.
        """
        self._reset(allowed, allowed & ~self.instance.cheap, FIRST_PRICE * self._unit_price)
        self.load(links or empty_links(self.instance.customers))
        self._serve(self._generator.random(self.instance.customers))

    def repair(self, links: Links | None) -> Found:
        """Take customers off overloaded vehicles and sites, and serve all who wait, largest first.

        Any depot may open. This is the paper's repair operator, and makes the first plan.
        """
        echelon, anywhere = self.instance.echelon, np.ones_like(self.instance.cheap)
        dearest = (
            echelon.opening_cost.max() + echelon.vehicle_cost + self.instance.round_trips.max()
        )
        self._reset(anywhere, ~anywhere, 1e6 * (dearest + 1) / self.instance.unit_demand)
        room, kept = echelon.site_capacity.copy(), []
        for site, stops in self.instance.unlink(links) if links else []:
            loads = np.cumsum(echelon.demand[stops])
            count = int(loads.searchsorted(min(echelon.vehicle_capacity, room[site]), "right"))
            room[site] -= loads[count - 1] if count else 0
            kept.append((site, stops[:count]))
        self.load(self.instance.link(kept))
        self._serve(echelon.demand)
        return self.current()

    def merged(self, first: Found, second: Found) -> Found:
        """The better of two plans, with whatever the other does better."""
        better, worse = sorted((first, second), key=lambda each: each.score)
        if worse.score.violation or worse.score == better.score:
            return better
        anywhere = np.ones_like(self.instance.cheap)
        self._reset(anywhere, ~anywhere, 0)
        self.load(better.links)
        merge(self.echelon, self.routes, worse.links)
        return self.current() if self.score.cost < better.score.cost * (1 - 1e-12) else better

    def anneal(
        self, hot: float, cold: float, work: int, breadth: float = 1, seeds: Indices | None = None
    ) -> None:
        """Temperatures are in legs. `breadth` scales the ruin, and `seeds` say where it falls."""
        leg, unit_demand = self.instance.leg, self.instance.unit_demand
        noise = Noise(hot * leg, cold * leg, REMOVALS * breadth, self._unit_price, unit_demand)
        seeds = self._everyone if seeds is None else seeds
        self.record = anneal(
            self.echelon,
            self.routes,
            self._sites,
            seeds,
            self._best,
            self.record,
            noise,
            work,
            self._rng,
        )
