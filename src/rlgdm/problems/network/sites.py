"""The search for good sets of open sites, in facility location and at a network's top level."""

import math

import numpy as np

from rlgdm.arrays import Flags, Floats
from rlgdm.engine.clock import Burst
from rlgdm.engine.state import Seat
from rlgdm.model.graph import LevelType
from rlgdm.problems.compiled import seeded

from .graphs import LocationGraphs
from .kernels.sites import anneal_sites, cost_trial, new_walk
from .kernels.transport import Market, empty_flows, transport

SHORTLIST = 32
COOLING = np.geomspace(0.02, 0.001, 8)  # a chain's temperatures, as shares of the set's cost


class SiteSearch:
    def __init__(self, market: Market, fixed: Flags, seat: Seat) -> None:
        self.market, self.flows, self.graphs = market, empty_flows(market), LocationGraphs(market)
        self._walk = new_walk(fixed, SHORTLIST, seat.generator)
        self._generator, self._rng = seat.generator, seeded(seat.generator)
        # With every site open, the graph says nothing of the answer: it is the noisiest.
        blank = self.graphs.graph(np.ones_like(fixed))
        self.prior = seat.model.prior(LevelType.LOCATION, blank)[: len(fixed)]
        # In proportion to the swaps of two sites, and to the customers that each must cost.
        self.chain_work = int(100 * len(market.demand) * min(int((~fixed).sum()) + 2, 60) ** 2)

    def cost(self, sites: Flags, limit: float = math.inf) -> float:
        """Of opening `sites` and serving everyone; above `limit`, only a lower bound."""
        if self.market.capacity @ sites < self.market.demand.sum():
            return math.inf
        self._walk.trial[:] = sites
        return cost_trial(self.market, self.flows, self._walk, limit)

    def amounts(self, sites: Flags) -> Floats:
        """How much each site sends to each customer."""
        transport(self.market, self.flows, np.flatnonzero(sites).astype(np.uint32), math.inf)
        return np.where(sites[:, None], self.flows.amount, 0)

    def completed(self, sites: Flags) -> Flags:
        """`sites`, and as many of the likeliest others as demand needs."""
        sites = sites | self._walk.fixed
        for site in np.argsort(-self.prior):
            if self.market.capacity @ sites >= self.market.demand.sum():
                break
            sites[site] = True
        return sites

    def likeliest(self) -> Flags:
        return self.completed(self.prior > 0.5)

    def drawn(self) -> Flags:
        """A set drawn from the prior."""
        return self.completed(self._generator.random(len(self.prior)) < self.prior)

    def chain(self, start: Flags, burst: Burst, work: int, heat: float = 1.0) -> None:
        """Anneal from `start`, which must have the capacity."""
        self._walk.is_open[:] = start
        cost = self.cost(start)
        for share in COOLING:
            for size, _ in burst.slices(work // len(COOLING) + 1):
                temperature = float(heat * share * cost)
                cost = anneal_sites(
                    self.market, self.flows, self._walk, temperature, size, self._rng
                )

    def widen(self) -> None:
        """Cost the sets one site away from the best, which a cool chain may never have tried."""
        best, _ = self.shortlist()[0]
        likely = np.argsort(-self.prior)
        for site in likely[~self._walk.fixed[likely]][:SHORTLIST]:
            self.cost(best ^ (np.arange(len(best)) == site), float(self._walk.best_costs.max()))

    def shortlist(self) -> list[tuple[Flags, float]]:
        """The best sets costed so far, from the cheapest."""
        sets, costs = self._walk.best_sets.copy(), self._walk.best_costs
        order = np.argsort(costs, kind="stable")[: np.isfinite(costs).sum()]
        return [(sets[index], float(costs[index])) for index in order]
