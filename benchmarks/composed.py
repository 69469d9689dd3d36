"""The four controllers on composed exam timetables, at equal wall time and with no retraining."""

import argparse
import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np

import rlgdm
from rlgdm.measuring import paired

EXAMPLE = runpy.run_path(str(Path(__file__).parents[1] / "examples/exam_timetabling.py"))
FIRST_SEED, SIZES = 1000, (45, 60)  # the search was tuned on seeds under 10
CONTROLLERS = ("learned", "rule", "bandit", "random")
PROBE_STEPS = 3


def relaxed(term):
    """The term without each of its rules, by name."""
    slots, largest = EXAMPLE["SLOTS"], max(term.seats.values())
    return {
        "conflict": replace(term, shared={}),
        "lecturers": replace(term, possible=dict.fromkeys(term.possible, slots)),
        "seats": replace(term, seats=dict.fromkeys(term.seats, largest)),
        "absences": replace(term, away=dict.fromkeys(term.away, ())),
        "duties": replace(term, most_duties=len(term.entrants)),
    }


def every_rule_binds(term):
    """Whether a short search that ignores any one rule ends by breaking that rule."""

    def without(rule):
        problem = EXAMPLE["timetabling"](relaxed(term)[rule])
        plan = rlgdm.solve(problem, steps=PROBE_STEPS, controller="rule").plan
        rooms, staff = (
            [(slot, *pair) for slot, chosen in plan[level].items() for pair in chosen.items()]
            for level in ("rooms", "invigilators")
        )
        return plan["slots"], rooms, staff

    slots, *_ = without("conflict")
    duties = [name for *_, name in without("duties")[2]]
    return (
        any(slots[one] == slots[other] for one, other in term.shared)
        and any(slot not in term.possible[exam] for exam, slot in without("lecturers")[0].items())
        and any(term.entrants[exam] > term.seats[room] for _, exam, room in without("seats")[1])
        and any(slot in term.away[name] for slot, _, name in without("absences")[2])
        and max(map(duties.count, term.away)) > term.most_duties
    )


def terms(count):
    """The first so many from the fixed seeds in which every rule binds."""
    found, seed = {}, FIRST_SEED
    while len(found) < count:
        term = EXAMPLE["generate"](SIZES[len(found) % len(SIZES)], seed)
        if every_rule_binds(term):
            found[seed] = term
        seed += 1
    return found


def compare(count, seeds, seconds):
    costs = np.full((len(CONTROLLERS), count, seeds), np.nan)
    said = {name: [] for name in CONTROLLERS}
    for row, (number, term) in enumerate(terms(count).items()):
        for seed in range(seeds):
            for index, name in enumerate(CONTROLLERS):  # in turn, so that all meet the same load
                problem = EXAMPLE["timetabling"](term)  # afresh, with nothing looked up yet
                result = rlgdm.solve(problem, seconds, seed=seed + 1, controller=name)
                costs[index, row, seed] = result.cost if result.feasible else np.nan
                said[name].append(result.statistics)
        print(f"  term {number}", *(f"{each:8.1f}" for each in costs[:, row].mean(1)))

    solved = ~np.isnan(costs).any((0, 2))
    print(f"Gaps are to the best run, on the {solved.sum()} terms in which every run was feasible.")
    gaps = 100 * (costs[:, solved] / costs[:, solved].min((0, 2))[:, None] - 1)
    print("| Controller | Feasible | Mean gap | Less `rule`'s | Chose otherwise | Deciding |")
    for name, own, gap in zip(CONTROLLERS, costs, gaps, strict=True):
        departures, steps, deciding = (
            sum(getattr(each, figure) for each in said[name])
            for figure in ("departures", "steps", "deciding")
        )
        print(
            f"| {name} | {np.isfinite(own).sum()} of {own.size} | {gap.mean():.2f}% "
            f"| {paired(gap - gaps[CONTROLLERS.index('rule')])} | {departures / steps:.1%} "
            f"| {deciding / (own.size * seconds):.1%} |"
        )


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--terms", type=int, default=12)
    arguments.add_argument("--seeds", type=int, default=2)
    arguments.add_argument("--time", type=float, default=0.8)
    options = arguments.parse_args()
    compare(options.terms, options.seeds, options.time)
