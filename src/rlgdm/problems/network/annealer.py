"""A plan under edit, and the annealing of its routes from one set of depots."""

import math
from typing import NamedTuple

import numpy as np

from rlgdm.arrays import Flags, Floats, Indices, Ints
from rlgdm.engine.state import Score
from rlgdm.problems.compiled import seeded

from .books import skips
from .instance import Instance
from .kernels.anneal import Noise, anneal
from .kernels.layout import UNSERVED, Links, empty_routes
from .kernels.ledger import COST, EXCESS
from .kernels.merge import merge
from .kernels.recreate import serve
from .kernels.routes import load_plan
from .offenders import at_fault, within_capacity

REMOVALS = 6.5  # stops in a typical ruin
FIRST_PRICE = 5.0  # of a typical stop's overload or lateness, in legs


class Found(NamedTuple):
    score: Score
    links: Links


def _indices(flags: Flags) -> Indices:
    return np.flatnonzero(flags).astype(np.uint32)


class Annealer:
    def __init__(self, instance: Instance, generator: np.random.Generator) -> None:
        self.instance, self.layout = instance, instance.layout
        self._best = instance.empty_links()
        self.routes = empty_routes(instance.layout, self._best, instance.ledger)
        self.record = math.inf  # the least feasible cost since `begin`, less prepaid depots
        self._everyone = np.arange(instance.stops_at[-1].stop, dtype=np.uint32)
        self._anywhere = np.ones_like(instance.cheap)
        self._sites = _indices(self._anywhere)
        self._generator, self._rng = generator, seeded(generator)

    @property
    def homes(self) -> Ints:
        """Each stop's site, or -1."""
        route = self.routes.route[: len(self.instance.place)]
        sites = self.routes.place[route].astype(np.int64) - self.layout.first_site
        return np.where(route == UNSERVED, -1, sites)

    def beneath(self, sites: Flags) -> Flags:
        """The stops that these sites supply, directly or not. The last axis is the sites'."""
        instance, homes = self.instance, self.homes
        stops = sites[..., homes] & (homes >= 0)
        bases = instance.visits + homes * len(instance.periods) + instance.period
        for rows in instance.stops_at[-2::-1]:
            stops[..., rows] |= stops[..., bases[rows].clip(min=0)] & (homes[rows] >= 0)
        return stops

    def loads(self, stops: slice | Ints) -> tuple[Floats, Floats, Floats | float]:
        """Each stop's demand, and its vehicle's load and capacity, in the tightest measure."""
        ledger, route = self.routes.ledger, self.routes.route[stops]
        if ledger is None:
            return self.layout.demand[stops], self.routes.load[route], self.layout.vehicle_capacity
        cargo, holds = (each[:, self.instance.measure] for each in (ledger.cargo, ledger.holds))
        return cargo[stops], cargo[route] * (route != UNSERVED), holds[self.routes.vehicle[route]]

    @property
    def used(self) -> Flags:
        return self.routes.site_stops > 0

    def _prepaid(self, used: Flags) -> float:
        waived = self.instance.layout.opening_cost - self.layout.opening_cost
        return float(waived @ used) + self.instance.sunk_cost

    @property
    def score(self) -> Score:
        totals, ledger = self.routes.totals, self.routes.ledger
        excess = totals[EXCESS] / self.instance.unit_demand
        if ledger and excess:
            over = ledger.accounts["used"] - ledger.accounts["limit"]
            excess = over.clip(min=0) @ (1 / ledger.accounts["unit"])
        cost = float(totals[COST]) + self._prepaid(self.used)
        return Score(float(excess / self.instance.visits), cost)

    def current(self) -> Found:
        routes = self.routes
        return Found(self.score, Links(routes.after, routes.place, routes.vehicle).copy())

    def best(self) -> Found:
        """The best feasible plan since `begin`, or else the current one."""
        if self.record == math.inf:
            return self.current()
        links = self._best.copy()
        return Found(Score(0.0, self.record + self._prepaid(self.instance.used_by(links))), links)

    def load(self, links: Links) -> None:
        """Continue from another plan, at the present prices."""
        load_plan(self.layout, self.routes, links)

    def set_prices(self, price: float) -> None:
        """`price` is for a typical stop's worth of any excess. Load a plan afterwards."""
        self.routes.price[:], self.routes.toll[:] = price / self.instance.unit_demand, 0
        if ledger := self.routes.ledger:
            accounts = ledger.accounts
            accounts["price"] = np.maximum(price / accounts["unit"], accounts["floor"])
            accounts["toll"] = ledger.stops["link"] = 0

    def _serve(self, priority: Floats, hopeful: bool, visits: Flags | bool = True) -> None:
        """Serve the visits that wait, then supply each level's sites, the busiest first."""
        ledger, stops = self.routes.ledger, self._everyone
        wanted, keys = np.ones(len(stops), np.bool_), np.zeros(len(stops))
        keys[: len(priority)], wanted[: len(priority)] = priority, visits
        for level, rows in enumerate(self.instance.stops_at):
            if ledger and level:
                wanted[rows], keys[rows] = ledger.stops["served"][rows] > 0, self.loads(rows)[0]
            served = self.routes.route[rows] != UNSERVED
            idle, waiting = stops[rows][served & ~wanted[rows]], stops[rows][~served & wanted[rows]]
            order = waiting[np.argsort(-keys[waiting], kind="stable")]
            serve(self.layout, self.routes, idle, order, self._sites, hopeful, self._rng)

    def _confine(self, allowed: Flags, prepaid: Flags) -> None:
        opening_cost = np.where(prepaid, 0, self.instance.layout.opening_cost)
        self.layout = self.instance.layout._replace(opening_cost=opening_cost)
        self._sites, self.record = _indices(allowed), math.inf

    def _free(self) -> None:
        self._confine(self._anywhere, ~self._anywhere)

    def begin(self, allowed: Flags, links: Links | None = None) -> None:
        """Start on a set of depots, from a plan that uses no others, or from nothing.

        Dear depots are prepaid: no single move could earn back the cost of opening one. With a
        ledger that holds for the first plan only, so that the search may `roam`.
        """
        self._confine(allowed, allowed & ~(self.instance.cheap & self.instance.plain))
        self.set_prices(FIRST_PRICE * self.instance.leg)
        self.load(links or self.instance.empty_links())
        self._serve(self._generator.random(self.instance.visits), hopeful=not links)
        if self.routes.ledger:
            self._confine(allowed, ~self._anywhere)
            self.load(self.current().links)

    def roam(self) -> None:
        """With a ledger, let any depot open from now on: its rules may call for others."""
        if self.routes.ledger:
            self._sites = _indices(self._anywhere)

    def repair(self, links: Links | None) -> Found:
        """Take stops off routes that break a rule, and serve all who wait, largest first.

        Any depot may open. If a rule is still broken, try without the optional customers. This is
        the paper's repair operator, and makes the first plan.
        """
        instance, ledger = self.instance, self.routes.ledger
        self._free()
        self.set_prices(1e6 * (instance.dearest + 1))
        links = links or instance.empty_links()
        self.load(links if ledger else within_capacity(instance, links))
        priority = instance.layout.demand[: instance.visits]
        if not ledger:
            self._serve(priority, hopeful=False)
            return self.current()
        optional, tries = skips(ledger)["limit"] > 0, []
        ledger.stops["link"][instance.visits :] = instance.supply_costs
        self._drop(_indices(at_fault(ledger, self.routes)))
        self._serve(priority - optional, hopeful=False)  # the optional go last
        tries.append(self.current())
        if self.score.violation and optional.any():
            self.load(instance.empty_links())
            self._serve(priority, hopeful=False, visits=~optional)
            tries.append(self.current())
        best = min(tries, key=lambda each: each.score)
        self.load(best.links)
        return best

    def _drop(self, stops: Indices) -> None:
        serve(self.layout, self.routes, stops, stops[:0], self._sites, False, self._rng)

    def merged(self, first: Found, second: Found) -> Found:
        """The better of two plans, with whatever the other does better."""
        better, worse = sorted((first, second), key=lambda each: each.score)
        if worse.score.violation or worse.score == better.score:
            return better
        self._free()
        self.set_prices(0)
        self.load(better.links)
        merge(self.layout, self.routes, worse.links)
        return self.current() if self.score.cost < better.score.cost * (1 - 1e-12) else better

    def anneal(self, hot: float, cold: float, work: int, breadth: float = 1) -> None:
        """Temperatures are in legs. `breadth` scales the ruin."""
        leg, unit_demand = self.instance.leg, self.instance.unit_demand
        noise = Noise(hot * leg, cold * leg, REMOVALS * breadth, leg / unit_demand, unit_demand)
        self.record = anneal(
            self.layout,
            self.routes,
            self._sites,
            self._best,
            self.record,
            noise,
            work,
            self._rng,
        )
