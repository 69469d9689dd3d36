"""What is known of each candidate set of depots, and what one more trial would be worth.

A set's true cost is its estimate plus an error. The errors are a Gaussian process, in which sets
that share depots err alike, and a trial is a noisy look at one of them. Short trials read high
by an amount that is fitted too.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rlgdm.arrays import Flags, Floats

from .annealer import Found
from .instance import Instance

CONTENDERS = 48  # untried sets beyond these, by estimate, are left out
FAIR_CHANCE = 0.7  # in standard deviations: about one in four
LEAST_ERROR = 1.5  # of a depot's estimate, in legs; it matters only in tiny networks

# All as shares of the cost of the routes, set by eye from the scatter of trials.
SITE_ERROR = 0.1  # of one depot's estimate, over √(routes × depots)
SLOPE_ERROR = 0.3  # of the estimate's travel term as a whole
SHORTFALL = 0.025  # how far a run of 100 moves a customer ends above the optimum
SCATTER = 0.8  # that run's standard deviation over its shortfall, at 100 customers


def shortfall(depth: Floats | float) -> Floats:
    """For a run of `depth` moves a customer."""
    return np.asarray(SHORTFALL * (100 / np.maximum(depth, 1)) ** 0.4)


class Trial(NamedTuple):
    """A finished run on one set. Threads pass these round."""

    sites: Flags
    depth: float
    cost: float  # what it suggests that the set costs
    spread: float  # a further doubt, where it had trouble with the depots' capacity
    found: Found


@dataclass(eq=False)
class Candidate:
    sites: Flags
    estimate: float
    looks: int = 0
    depth: float = 0  # of its longest trial
    found: Found | None = None  # its best feasible plan

    @property
    def suspect(self) -> bool:
        """Whether trials have failed to fit the customers into its depots."""
        return self.looks > 0 and self.found is None


class Standings(NamedTuple):
    candidates: list[Candidate]
    leader: int
    gain: Floats  # how far each is expected to lie below the leader
    doubt: Floats  # the standard deviation of that
    upside: Floats  # the expected improvement on the leader
    route_cost: float

    def close(self) -> list[Candidate]:
        """The leader, then the sets with a fair chance of beating it, from the most promising."""
        rivals = [
            self.candidates[index]
            for index in np.argsort(-self.upside, kind="stable")
            if index != self.leader and self.gain[index] > -FAIR_CHANCE * self.doubt[index]
        ]
        return [self.candidates[self.leader], *(each for each in rivals if each.found)]


class Race:
    def __init__(self, instance: Instance) -> None:
        self._layout, self._customers = instance.layout, instance.visits
        self._instance, self._leg = instance, instance.leg
        self._candidates: dict[bytes, Candidate] = {}
        self._trials: list[Trial] = []
        self._standings: Standings | None = None

    def __contains__(self, sites: Flags) -> bool:
        return sites.tobytes() in self._candidates

    def __getitem__(self, sites: Flags) -> Candidate:
        return self._candidates[sites.tobytes()]

    def enter(self, sites: Flags, estimate: float) -> None:
        if sites not in self:
            self._candidates[sites.tobytes()] = Candidate(sites, estimate)
            self._standings = None

    def keep(self, sites: Flags, found: Found) -> None:
        candidate = self[sites]
        if not found.score.violation and (
            not candidate.found or found.score < candidate.found.score
        ):
            self._standings = self._standings if candidate.found else None
            candidate.found = found

    def record(self, trial: Trial) -> None:
        candidate = self[trial.sites]
        candidate.looks += 1
        candidate.depth = max(candidate.depth, trial.depth)
        self.keep(trial.sites, trial.found)
        self._trials.append(trial)
        self._standings = None

    def _rent(self, trial: Trial) -> float:
        """With a ledger, a trial may end on other sites than it began on."""
        instance = self._instance
        sites = trial.sites if instance.plain else instance.used_by(trial.found.links)
        return float(self._layout.opening_cost @ sites) + instance.sunk_cost

    def standings(self, best: Found, opening_cost: float) -> Standings:
        """`best` and its depots' opening cost set the scale until there are trials."""
        if self._standings is None:
            route_cost = min(
                (trial.cost - self._rent(trial) for trial in self._trials),
                default=best.score.cost - opening_cost,
            )
            least = max(1e-6 * best.score.cost, self._leg)  # routes may cost nothing
            self._standings = self._rank(max(float(route_cost), least))
        return self._standings

    def _rank(self, route_cost: float) -> Standings:
        untried = [each for each in self._candidates.values() if not each.looks and not each.found]
        candidates = [each for each in self._candidates.values() if each.looks or each.found]
        candidates += sorted(untried, key=lambda each: each.estimate)[:CONTENDERS]
        candidates.sort(key=lambda each: each.estimate)
        mean, covariance = self._posterior(candidates, route_cost)
        suspect = np.array([each.suspect for each in candidates])
        leader = int(np.lexsort((mean, suspect))[0])
        gain = mean[leader] - mean
        variance = covariance.diagonal() + covariance[leader, leader] - 2 * covariance[leader]
        doubt = np.sqrt(variance.clip(min=1e-18))
        z = gain / doubt
        below = np.array([0.5 * math.erfc(-each / 2**0.5) for each in z])
        upside = gain * below + doubt * np.exp(-(z**2) / 2) / math.sqrt(2 * math.pi)
        return Standings(
            candidates,
            leader,
            gain * route_cost,
            doubt * route_cost,
            upside * route_cost,
            route_cost,
        )

    def _posterior(self, candidates: list[Candidate], route_cost: float) -> tuple[Floats, Floats]:
        """The candidates' true costs, in units of `route_cost`."""
        layout = self._layout
        sites = np.array([each.sites for each in candidates], float)
        mean = np.array([each.estimate for each in candidates]) / route_cost
        travel = mean - sites @ layout.opening_cost / route_cost
        travel -= travel[0]
        depots = sites[0].sum()
        routes = max(layout.demand.sum() / layout.vehicle_capacity, depots)
        error = SITE_ERROR**2 / (routes * depots) + (LEAST_ERROR * self._leg / route_cost) ** 2
        covariance = error * (sites @ sites.T / 2 + np.eye(len(sites)))
        covariance += SLOPE_ERROR**2 * np.outer(travel, travel)
        if not self._trials:
            return mean, covariance

        row = {each: index for index, each in enumerate(candidates)}
        tried = [row[self[trial.sites]] for trial in self._trials]
        depth, cost, spread = np.array([trial[1:4] for trial in self._trials]).T
        high = shortfall(depth)
        noise = (SCATTER * high) ** 2 * 100 / self._customers + (spread / route_cost) ** 2
        surprise = cost / route_cost - mean[tried] - high
        # The 1 is for the error that all sets share: the estimate leaves out travel between stops.
        joint = covariance[np.ix_(tried, tried)] + 1 + np.outer(high, high) + np.diag(noise + 1e-10)
        weights = np.linalg.solve(joint, covariance[tried]).T
        shift = weights @ (surprise - surprise.mean())
        return mean + shift, covariance - weights @ covariance[tried]
