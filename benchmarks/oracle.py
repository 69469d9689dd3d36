"""What a decision could be worth at most, before anything is trained to make it.

Runs have a fixed amount of work, so they repeat exactly and need no quiet machine.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from practice import practice

import rlgdm
from rlgdm.engine.clock import Clock
from rlgdm.engine.controllers import Random, Rule
from rlgdm.engine.search import search
from rlgdm.measuring import paired
from rlgdm.model.graph import Kind
from rlgdm.model.model import shipped_model

STEPS, BURST = 50, 2_000_000  # about 0.3 s
LONG = 10  # times the work, for the run that the oracle learns from
SEEDS = 4
KINDS = {  # that the rule never or seldom chooses
    "network": (Kind.PERTURB, Kind.INTENSIFY),
    "roster": (Kind.PROPOSE, Kind.PERTURB, Kind.INTENSIFY, Kind.SWITCH),
    "shop": (Kind.SWITCH, Kind.PERTURB, Kind.INTENSIFY),
    "factory": (Kind.PROPOSE, Kind.FOCUS, Kind.PERTURB, Kind.INTENSIFY),
}


class Leaning(Rule):
    """Takes one kind of action, where it is offered, on half the steps that the rule denoises."""

    def __init__(self, kind, seat):
        super().__init__(seat)
        self.kind = kind

    def choose(self, observation, situation):
        kinds = [action.traits.kind for action in observation.actions]
        swapped = kinds[observation.advice] == Kind.DENOISE and self.seat.generator.random() < 0.5
        return kinds.index(self.kind) if swapped and self.kind in kinds else observation.advice


def run(problem, seed, controller=Rule, times=1, told=lambda state: None):
    """The checked result, and the search's last state."""
    start, states = problem.family.prepare(problem, None, False), []

    def paced(seat):
        states.append(start(seat))
        states[0].natural_work = BURST * times
        told(states[0])
        return states[0]

    outcome = search(paced, controller, shipped_model(), Clock(None, STEPS), 1, seed)
    return rlgdm.evaluate(problem, outcome.plan), states[0]


def machines_of(plan):
    return {(each.job, each.step, each.machine) for each in plan.operations}


def pinned(shop, machines):
    pins = [dict(zip(("job", "step", "machine"), each, strict=True)) for each in sorted(machines)]
    return partial(run, shop.from_dict(dict(shop) | {"pins": pins}))


def knowing(problem, best, state):
    """A run that is told what a perfect prior would: the depots, the prices or the machines."""
    if problem.kind == "network":
        shut = {"must_be": "closed"}
        depots = [d if d.id in best.open_depots else dict(d) | shut for d in problem.depots]
        return partial(run, problem.from_dict(dict(problem) | {"depots": depots}))
    if problem.kind == "shop":
        return pinned(problem, machines_of(best))

    def told(fresh):
        fresh._relaxation.mixture.multiplier[:] = state._rounds.settled.multiplier

    return partial(run, problem, told=told)


def costs(family, problem):
    """By policy, then by seed, as a percentage above the long run's."""
    long, state = run(problem, SEEDS, times=LONG)
    policies = {
        "rule": partial(run, problem),
        "twice the work": partial(run, problem, times=2),
        "told the answer": knowing(problem, long.plan, state),
        "random": partial(run, problem, controller=Random),
    }
    if problem.kind == "shop":  # only what long runs agree on could be learned from them
        agreed = machines_of(long.plan) & machines_of(run(problem, SEEDS + 1, times=LONG)[0].plan)
        policies["told what two long runs agree on"] = pinned(problem, agreed)
    for kind in KINDS[family]:
        policies[f"more {kind.name.lower()}"] = partial(
            run, problem, controller=partial(Leaning, kind)
        )
    found = {name: [each(seed)[0].cost for seed in range(SEEDS)] for name, each in policies.items()}
    scale = np.mean(found["rule"]) or 1
    return {name: 100 * (np.array(each) - long.cost) / scale for name, each in found.items()}


def report(family, rows):
    gaps = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    rule = gaps.pop("rule")
    # Chosen for each problem on half the seeds and judged on the rest, so that luck is not counted.
    habits = np.array([rule, *(each for name, each in gaps.items() if name.startswith("more"))])
    halves, problems = np.split(habits, 2, axis=2), np.arange(len(rule))
    judged = [one[other.mean(2).argmin(0), problems] for one, other in (halves, halves[::-1])]
    gaps["the best of those for each problem"] = np.hstack(judged)
    print(f"{family}: the rule ends {rule.mean():.3f}% above a run {LONG} times as long")
    for name, each in gaps.items():
        print(f"| {name} | {paired(each - rule)} |")
    print(
        f"| the luckiest random run, less the luckiest rule's | "
        f"{paired(gaps['random'].min(1) - rule.min(1))} |",
        flush=True,
    )


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--families", nargs="+", choices=KINDS, default=list(KINDS))
    with ProcessPoolExecutor() as pool:
        for family in arguments.parse_args().families:
            report(family, list(pool.map(partial(costs, family), practice(family))))
