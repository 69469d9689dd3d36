"""The search for good sets of open sites, in facility location and in all levels of a network."""

import math

import numpy as np

from rlgdm.arrays import Flags, Floats, Ints
from rlgdm.engine.clock import Burst
from rlgdm.engine.state import Seat
from rlgdm.model.graph import LevelType
from rlgdm.problems.compiled import seeded

from .estimate import Estimate
from .graphs import LocationGraphs
from .kernels.sites import anneal_sites, cost_trial, new_walk
from .kernels.transport import empty_flows, transport

SHORTLIST = 32
COOLING = np.geomspace(0.02, 0.001, 8)  # a chain's temperatures, as shares of the set's cost


class SiteSearch:
    def __init__(self, estimate: Estimate, fixed: Flags, seat: Seat) -> None:
        self.market, self._tiers, views = estimate
        self.flows, self.graphs = empty_flows(self.market), [LocationGraphs(view) for view in views]
        self._sites = slice(len(fixed))  # the market may have one more, for leaving customers out
        always = np.r_[fixed, np.ones(len(self.market.capacity) - len(fixed), np.bool_)]
        self._walk = new_walk(always, self._tiers, SHORTLIST, seat.generator)
        self._generator, self._rng = seat.generator, seeded(seat.generator)
        # With every site open, the graph says nothing of the answer: it is the noisiest.
        priors = []
        for graphs, view in zip(self.graphs, views, strict=True):
            blank = graphs.graph(np.ones(len(view.capacity), np.bool_))
            priors.append(seat.model.prior(LevelType.LOCATION, blank)[: len(view.capacity)])
        self.prior = np.concatenate(priors)
        # In proportion to the swaps of two sites, and to the customers that each must cost.
        swaps = min(int((~fixed).sum()) + 2, 60) ** 2
        self.chain_work = int(100 * len(self.market.demand) * swaps)

    def _surplus(self, sites: Flags) -> tuple[Floats, Ints]:
        """By level: the capacity to spare, and how many more sites may open."""
        tiers, is_open = self._tiers, np.r_[sites, self._walk.fixed[len(sites) :]]
        count = np.bincount(tiers.level, is_open).astype(np.int64)
        spare = np.bincount(tiers.level, self.market.capacity * is_open) - tiers.need
        return np.where(count < tiers.fewest, -1, spare), tiers.most - count

    def cost(self, sites: Flags, limit: float = math.inf) -> float:
        """Of opening `sites` and serving everyone; above `limit`, only a lower bound."""
        if np.min(self._surplus(sites)) < 0:
            return math.inf
        self._walk.trial[self._sites] = sites
        return cost_trial(self.market, self.flows, self._walk, limit)

    def amounts(self, sites: Flags) -> Floats:
        """How much each site sends to each customer."""
        transport(self.market, self.flows, np.flatnonzero(sites).astype(np.uint32), math.inf)
        return np.where(sites[:, None], self.flows.amount, 0)

    def _filled(self, sites: Flags, level: int, order: Ints) -> Flags:
        for site in order[self._tiers.level[order] == level]:
            if self._surplus(sites)[0][level] >= 0:
                break
            sites[site] = True
        return sites

    def completed(self, sites: Flags) -> Flags:
        """`sites`, with as many of the likeliest others as demand needs, and within the limits."""
        fixed, likely = self._walk.fixed[self._sites], np.argsort(-self.prior)
        sites = sites | fixed
        for level in range(len(self.graphs)):
            optional = (self._tiers.level[self._sites] == level) & ~fixed
            if (allowed := self._surplus(sites)[1][level]) < 0:
                sites[likely[(sites & optional)[likely]][allowed:]] = False
            sites = self._filled(sites, level, likely)
            if self._surplus(sites)[1][level] < 0:
                largest = np.argsort(-self.market.capacity[self._sites], kind="stable")
                sites = self._filled(sites & ~optional, level, largest)
        return sites

    def likeliest(self) -> Flags:
        return self.completed(self.prior > 0.5)

    def drawn(self) -> Flags:
        """A set drawn from the prior."""
        return self.completed(self._generator.random(len(self.prior)) < self.prior)

    def chain(self, start: Flags, burst: Burst, work: int, heat: float = 1.0) -> None:
        """Anneal from `start`, which must have the capacity."""
        self._walk.is_open[self._sites] = start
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
        sets, costs = self._walk.best_sets[:, self._sites].copy(), self._walk.best_costs
        order = np.argsort(costs, kind="stable")[: np.isfinite(costs).sum()]
        return [(sets[index], float(costs[index])) for index in order]
