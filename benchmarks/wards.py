"""Generated months with every named rule and ten weighted patterns, beside CP-SAT."""

import argparse
import sys
from pathlib import Path

import numpy as np
from public import THREADS

import rlgdm
from rlgdm.measuring import paired
from rlgdm.problems.roster.generate import Shape, generate

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from exact_roster import RosterModel

# By seed: only where `--binding` found that every rule binds.
SEEDS = 1, 2, 4, 5, 6, 7, 8, 9, 10, 16
WARDS = {
    seed: Shape(60 + 10 * (seed % 4), 28, 3 + seed % 3, realistic=True, replanning=True)
    for seed in SEEDS
}
STAFF_RULES = (
    "shifts max_shifts min_minutes max_minutes hourly_pay overtime_pay min_run max_run "
    "min_days_off max_weekends previous"
)
BINDING_STEPS = 12


def without_key(rows, key):
    return [{name: value for name, value in row.items() if name != key} for row in rows]


def relaxations(document):
    """The ward without each of its rules in turn."""
    for key in STAFF_RULES.split():
        yield key, {"staff": without_key(document["staff"], key)}
    for key in ("min_rest_hours", "leave", "requests", "pins", "frozen_before", "change_cost"):
        if key not in ("frozen_before", "change_cost") or document["published"]:
            yield key, {key: {"frozen_before": None}.get(key, type(document[key])())}
    skilled = [row for row in document["cover"] if row["skill"]]
    plain = [row for row in document["cover"] if not row["skill"]]
    yield "cover by skill", {"cover": plain}
    for key in ("minimum", "preferred"):
        yield f"{key} cover", {"cover": skilled + without_key(plain, key)}
    for key in ("patterns", "counts", "fair_shares"):
        for name in dict.fromkeys(rule["id"] for rule in document[key]):
            yield name, {key: [rule for rule in document[key] if rule["id"] != name]}


def slack_rules(ward):
    """A rule binds if a roster made without it breaks it, or pays more for it."""

    def solved(problem):
        return rlgdm.solve(problem, steps=BINDING_STEPS, threads=1, controller="rule")

    document, whole = ward.model_dump(), solved(ward)
    for name, changes in relaxations(document):
        result = solved(relaxed := rlgdm.Ward.from_dict(document | changes))
        verdict, paid = rlgdm.check(ward, result), whole.cost - rlgdm.check(relaxed, whole).cost
        broken = set(verdict.violations) - set(result.violations)
        if not broken and verdict.cost - result.cost <= paid + 1e-6:
            yield name


def compare(seed, ward, seconds, peer_seconds):
    """Our cost above CP-SAT's, in percent. Each side's checker confirms the other's roster."""
    result, model = rlgdm.solve(ward, seconds, seed=1, threads=THREADS), RosterModel(ward)
    assert result.feasible
    assert np.isclose(model.cost_of(result.plan.roster), result.cost)
    status, cost, roster = model.solve(peer_seconds, THREADS)
    print(f"  {seed:2} {WARDS[seed]} {result.cost:.1f}; CP-SAT: {status} {cost}", flush=True)
    if roster is None:
        return None
    verdict = rlgdm.check(ward, rlgdm.RosterPlan(roster=roster))
    assert verdict.feasible
    assert np.isclose(verdict.cost, cost)
    return 100 * (result.cost / cost - 1)


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--binding", action="store_true", help="list the rules that do not bind")
    arguments.add_argument("--time", type=float, default=10)
    arguments.add_argument("--peer-time", type=float, default=120)
    arguments.add_argument("--only", type=int, nargs="+", default=list(WARDS))
    options, excesses = arguments.parse_args(), []
    for seed in options.only:
        ward = generate(WARDS[seed], np.random.default_rng(seed))
        if options.binding:
            print(seed, "does not bind:", [*slack_rules(ward)], flush=True)
        elif (excess := compare(seed, ward, options.time, options.peer_time)) is not None:
            excesses.append([excess])
    if len(excesses) > 1:
        print(f"above CP-SAT on the {len(excesses)} where it found a roster: {paired(excesses)}%")
