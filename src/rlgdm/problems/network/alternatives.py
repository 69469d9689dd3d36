"""The other sets of depots that the race found plans for, so that a planner sees the margin."""

import numpy as np

from rlgdm.records import Record

from .annealer import Found
from .instance import Instance
from .plan import Alternative
from .race import Standings

SHOWN = 5


def alternatives(instance: Instance, standings: Standings, best: Found) -> list[Record]:
    chosen = (instance.used_by(best.links) | instance.forced).tobytes()
    others: dict[bytes, Alternative] = {}
    tried = [
        (candidate.found, float(gain))
        for candidate, gain in zip(standings.candidates, standings.gain, strict=True)
        if candidate.found and candidate.found.score >= best.score
    ]
    for found, gain in sorted(tried, key=lambda each: each[0].score):
        used = instance.used_by(found.links) | instance.forced
        if used.tobytes() != chosen and used.tobytes() not in others:
            others[used.tobytes()] = Alternative(
                depots=[instance.depots[site].id for site in np.flatnonzero(used)],
                cost=found.score.cost,
                expected=min(best.score.cost - gain, found.score.cost),
            )
    return [*sorted(others.values(), key=lambda each: each.expected)[:SHOWN]]
