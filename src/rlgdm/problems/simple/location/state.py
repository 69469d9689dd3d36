"""One thread's search for the best set of depots. Each set's flows are solved exactly."""

import math
from collections.abc import Sequence

import numpy as np

from rlgdm.arrays import Floats
from rlgdm.engine.clock import Burst
from rlgdm.engine.state import Action, Observation, Offer, Score, Seat
from rlgdm.model.graph import ADVISED, Kind, Traits
from rlgdm.problems.family import exceeds
from rlgdm.problems.network.capacity import holding_all, on_grid
from rlgdm.problems.network.estimate import simple_estimate
from rlgdm.problems.network.kernels.transport import Market
from rlgdm.problems.network.sites import SiteSearch

from .data import FacilityLocation, LocationPlan

ENUMERATED = 12  # with no more depots than this, every set is costed and the best is proven
HEAT = {Kind.DENOISE: 0.2, Kind.SWITCH: 0.5, Kind.PERTURB: 1.0, Kind.INTENSIFY: 0.03}
EDITS = 16  # drawn at each step
COSTING_WORK = 5_000  # of costing one set from Python


def market_of(problem: FacilityLocation) -> Market:
    demand, capacity = on_grid(
        [customer.demand for customer in problem.customers],
        [depot.capacity for depot in problem.depots],
    )
    cost = np.array([customer.costs for customer in problem.customers], float).T.copy()
    opening_cost = np.array([depot.opening_cost for depot in problem.depots], float)
    return Market(cost, demand, holding_all(capacity, demand), opening_cost)


class LocationState:
    def __init__(
        self,
        problem: FacilityLocation,
        market: Market,
        start: LocationPlan | None,
        elementary: bool,
        seat: Seat,
    ) -> None:
        self._problem, self._elementary, self._generator = problem, elementary, seat.generator
        none = np.zeros(len(problem.depots), np.bool_)
        self._search = search = SiteSearch(simple_estimate(market), none, seat)
        self.natural_work = search.chain_work
        if start:
            opened = set(start.open_depots)
            sites = search.completed(np.array([depot.id in opened for depot in problem.depots]))
        elif elementary:
            sites = search.completed(seat.generator.random(len(problem.depots)) < 0.5)
        else:
            sites = search.likeliest()
        self._sites, self._cost = sites, search.cost(sites)
        self._uncosted = 2 ** len(sites) - 1 if len(sites) <= ENUMERATED else math.inf

    def observe(self, burst: Burst) -> Observation:
        if self._elementary:
            actions = [
                self._flip(site) for site in self._generator.permutation(len(self._sites))[:EDITS]
            ]
            advice = int(np.argmax([action.traits.gain for action in actions]))
        else:
            # The rule takes the kinds in turn.
            advice = burst.step % len(HEAT)
            actions = [
                Action(
                    Traits(kind, promise=ADVISED * (index == advice)),
                    self._search.drawn() if kind == Kind.SWITCH else self.offer().plan,
                )
                for index, kind in enumerate(HEAT)
            ]
        touched = np.array([action.move ^ self._sites for action in actions])
        return Observation(
            actions, lambda: [self._search.graphs[0].level(self._sites, touched)], advice
        )

    def _flip(self, site: int) -> Action:
        """Open or close a site; where demand needs it, the likeliest others open instead."""
        sites = self._search.completed(self._sites ^ (np.arange(len(self._sites)) == site))
        gain = 1 - self._search.cost(sites) / (self._cost or 1)
        return Action(Traits(Kind.EDIT, gain=gain, prior=self._search.prior[site]), sites)

    def apply(self, action: Action, burst: Burst) -> None:
        if self._elementary:
            self._sites, self._cost = action.move, self._search.cost(action.move)
            return
        work = min(burst.work, 4 * self.natural_work)
        self._search.chain(action.move, burst, work, HEAT[action.traits.kind])
        if self._uncosted < math.inf:
            self._enumerate(burst)
        self._sites, self._cost = self._search.shortlist()[0]

    def _enumerate(self, burst: Burst) -> None:
        bits, limit = 1 << np.arange(len(self._sites)), self.offer().score.cost
        while self._uncosted and any(burst.slices(COSTING_WORK)):
            self._search.cost(bits & int(self._uncosted) > 0, limit)
            self._uncosted -= 1

    def offer(self) -> Offer:
        sites, cost = self._search.shortlist()[0]
        return Offer(Score(0.0, cost), sites, proven=not self._uncosted)

    def adopt(self, offers: Sequence[Offer]) -> None:
        for offer in offers:
            self._search.cost(offer.plan)

    def _shares(self) -> Floats:
        """Of each customer (rows) at each depot, in the best plan."""
        market, problem = self._search.market, self._problem
        amounts, idle = self._search.amounts(self.offer().plan), np.flatnonzero(market.demand == 0)
        amounts[self._search.flows.home[idle], idle] = 1  # a customer with no demand is served too
        shares = (amounts / amounts.sum(0)).T
        # The grid's rounding can show in a depot far smaller than the rest, but not in the largest.
        loads = np.array([customer.demand for customer in problem.customers]) @ shares
        for site, depot in enumerate(problem.depots):
            if exceeds(loads[site], depot.capacity):
                moved = shares[:, site] * (1 - depot.capacity / loads[site])
                shares[:, site] -= moved
                shares[:, loads.argmax()] = np.minimum(shares[:, loads.argmax()] + moved, 1)
        return np.asarray(shares)

    def repair(self) -> LocationPlan:
        customers, depots, shares = self._problem.customers, self._problem.depots, self._shares()
        assignments = [
            {"customer": customers[row].id, "depot": depots[site].id, "share": shares[row, site]}
            for row, site in zip(*shares.nonzero(), strict=True)
        ]
        return LocationPlan.from_dict({"assignments": assignments})
