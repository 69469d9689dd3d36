"""The actions on offer in a network, each with its promise. The rule takes the most promising.

A promise is the share of the cost that an action would save if it paid at its present rate for
the whole run.
"""

import numpy as np

from rlgdm.arrays import Flags, Ints
from rlgdm.engine.clock import Burst
from rlgdm.engine.state import Action, Seat
from rlgdm.model.graph import Kind, Traits

from .instance import Instance
from .race import Standings, shortfall
from .sites import SiteSearch

NOISE_FACTORS = {Kind.DENOISE: 1.0, Kind.PERTURB: 1.4, Kind.INTENSIFY: 0.7}
RIVALS = 5  # sets on offer for a trial
TRIAL_DEPTH = 60  # a shallower run says little of a set
TRIAL_SHARES = (
    1 / 400,
    1 / 40,
    1 / 10,
)  # of the run: a first trial's least and most; any trial's most
TIME_VALUE = 1.5  # what a trial must promise, over the shortfall of the line that it shortens
PROPOSAL_GAIN = 0.004  # of a second chain over 25 sites, as a share of the cost


def line_actions(
    instance: Instance, standings: Standings, cost: float, burst: Burst
) -> list[Action]:
    """Time for the line grows dearer as it runs out."""
    remaining = max(burst.progress, 0.01)
    gap = shortfall(burst.run_work * remaining / instance.sweep_work) * standings.route_cost / cost
    promise = float(TIME_VALUE * gap / remaining**2)
    return [Action(Traits(kind, depth=1, promise=promise)) for kind in NOISE_FACTORS]


def proposal_action(instance: Instance, search: SiteSearch, tries: int, burst: Burst) -> Action:
    """`tries` counts chains from the last that found a better set, and is 0 before the first."""
    work = int(min(search.chain_work, burst.run_work * TRIAL_SHARES[-1])) + 1
    doubt = PROPOSAL_GAIN * min((~instance.cheap).sum() / 25, 1) ** 3 * 0.5 ** (tries - 1)
    promise = min(doubt * burst.run_work / work, 1) if tries else 1
    traits = Traits(
        Kind.PROPOSE, doubt=doubt, promise=promise, effort=work / burst.work, tries=tries
    )
    return Action(traits, work)


def _trial_work(instance: Instance, standings: Standings, burst: Burst) -> Ints:
    """Each trial of a set is twice as long as its last."""
    least, most, longest = burst.run_work * np.array(TRIAL_SHARES)
    first = np.clip(TRIAL_DEPTH * instance.sweep_work, min(least, burst.work), most)
    doubled = 2 * instance.sweep_work * np.array([each.depth for each in standings.candidates])
    return np.asarray(np.clip(doubled, first, longest) + 1, np.int64)


def trial_actions(
    instance: Instance,
    standings: Standings,
    search: SiteSearch,
    cost: float,
    seat: Seat,
    burst: Burst,
) -> list[Action]:
    candidates, leader = standings.candidates, standings.leader
    upside = standings.upside / cost
    # A look at the leader tells as much as one at its rival, and more if it may not fit at all.
    upside[leader] = upside.max() if candidates[leader].found else 1
    work = _trial_work(instance, standings, burst)
    promise = upside * burst.run_work / work
    # Threads share out the sets, lest all try the same one at once.
    order = np.argsort(-promise, kind="stable")
    mine = [each for each in order if (each + candidates[each].looks) % seat.threads == seat.index]
    return [
        Action(
            Traits(
                Kind.SWITCH,
                gain=standings.gain[index] / cost,
                doubt=standings.doubt[index] / cost,
                promise=min(promise[index], 0.5),  # a first proposal comes before any trial
                effort=work[index] / burst.work,
                prior=float(search.prior[candidates[index].sites].mean()),
                tries=candidates[index].looks,
            ),
            (candidates[index].sites, int(work[index])),
        )
        for index in mine[:RIVALS] or [leader]
    ]


def touched_sites(actions: list[Action], used: Flags) -> Flags:
    """A trial touches the sites that it would open or close; the rest, those in use."""
    sites = np.tile(used, (len(actions), 1))
    for row, action in zip(sites, actions, strict=True):
        if action.traits.kind == Kind.SWITCH:
            row ^= action.move[0]
    return sites
