"""The other sets of depots that the race costed, so that a planner sees the margin."""

import numpy as np

from rlgdm.arrays import Flags
from rlgdm.records import Record

from .annealer import Found
from .instance import Instance
from .plan import Alternative
from .race import Standings

SHOWN = 5


def alternatives(
    instance: Instance, standings: Standings, best: Found, best_estimate: float
) -> list[Record]:
    """`best_estimate` is that of the best plan's own set."""
    if best.score.violation:
        return []

    def opened(found: Found) -> Flags:
        return np.asarray(instance.used_by(found.links) | instance.forced)

    found, estimated = [], []  # each with its sites, its cost, and its expected excess
    for candidate, gain in zip(standings.candidates, standings.gain.tolist(), strict=True):
        if candidate.found:
            cost = max(candidate.found.score.cost, best.score.cost)
            found.append((opened(candidate.found), cost, min(-gain, cost - best.score.cost)))
        # A run that moved to other depots says nothing of those that it began with.
        moved = candidate.found and ((opened(candidate.found) ^ candidate.sites) & ~instance.cheap)
        if np.any(moved) or not (candidate.looks or candidate.found):
            excess = candidate.estimate - best_estimate if candidate.found else -gain
            estimated.append((candidate.sites, None, excess))

    found.sort(key=lambda each: each[1])
    others: dict[bytes, Alternative] = {}
    chosen = opened(best)
    for sites, known, excess in (*found, *estimated):
        differs = (sites ^ chosen) & (True if known is not None else ~instance.cheap)
        if differs.any() and sites.tobytes() not in others:
            others[sites.tobytes()] = Alternative(
                depots=[instance.depots[site].id for site in np.flatnonzero(sites)],
                cost=known,
                expected=best.score.cost + max(excess, 0),
            )
    return [*sorted(others.values(), key=lambda each: each.expected)[:SHOWN]]
