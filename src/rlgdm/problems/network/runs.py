"""The two kinds of annealing run on a set of depots: a short trial, and a long line.

A run's *depth* is its number of moves for each customer.
"""

import math
from dataclasses import dataclass

from rlgdm.arrays import Flags
from rlgdm.engine.clock import Burst

from .annealer import Annealer
from .race import Trial

# In legs. Quality is flat within a factor of two of each.
HOT = 0.3  # times depth ** 0.3: a longer run can afford to start hotter
COLD = 0.06

# From this position a run with a ledger may open other depots. Sooner, it would stray and not find
# its way back; and before it has a feasible plan, it would buy one with a depot too many.
ROAM = 0.5

SQUEEZES = 8  # a trial that ends overloaded goes on, in so many parts, for as long again
OVERLOAD_DOUBT = 0.005  # of a trial that never fits, as a share of its cost


def temperature(depth: float, position: float) -> float:
    """At a position from 0 to 1 in a run."""
    hot = max(HOT * depth**0.3, COLD)
    return float(hot * (COLD / hot) ** min(position, 1))


@dataclass
class Line:
    """A run that is spread over many bursts."""

    sites: Flags
    begins: float  # in the search's progress
    ends: float
    depth: float

    @property
    def is_last(self) -> bool:
        return self.ends == 0

    def position(self, progress: float) -> float:
        return (self.begins - progress) / (self.begins - self.ends)


def outcome(annealer: Annealer, sites: Flags, depth: float, hope: float) -> Trial:
    """`hope` is the cost at which the run ended, though it may have overloaded a depot."""
    found = annealer.best()
    hope = min(hope, found.score.cost)
    spread = OVERLOAD_DOUBT * hope if found.score.violation else (found.score.cost - hope) / 2
    return Trial(sites, depth, hope + spread, spread, found)


def run_trial(annealer: Annealer, sites: Flags, work: int, burst: Burst) -> Trial:
    """From nothing, so that two trials of a set do not share their luck."""
    depth, done = work / annealer.instance.sweep_work, 0
    annealer.begin(sites)
    for size, _ in burst.slices(work):
        hot, cold = (temperature(depth, each / work) for each in (done, done + size))
        if done + size > ROAM * work and annealer.record < math.inf:
            annealer.roam()
        annealer.anneal(hot, cold, size)
        done += size
    hope = annealer.score.cost
    for squeeze in range(SQUEEZES):
        if annealer.score.violation:
            if squeeze >= ROAM * SQUEEZES:
                annealer.roam()
            for size, _ in burst.slices(work // SQUEEZES + 1):
                annealer.anneal(COLD, COLD, size)
    return outcome(annealer, sites, depth, hope)
