import random

import pytest
from exact_roster import RosterModel, solve_exactly
from tiny_wards import altered, tiny_ward

import rlgdm
from rlgdm import RosterPlan

STEPS = 20


def the_same(cost):
    """Tight enough to tell 1 from 0.05 beside 1e9."""
    return pytest.approx(cost, rel=1e-13, abs=1e-6)


@pytest.mark.parametrize("seed", range(60))
def test_the_checker_and_the_exact_model_agree_on_feasibility_and_cost(seed):
    ward, generator = tiny_ward(seed), random.Random(seed)
    model = RosterModel(ward)
    all_off = {person.id: [None] * ward.days for person in ward.staff}
    best = model.solve()[2] or all_off
    for cells in (0, 1, 1, 1, 2, 2, 3, 5, 40):
        roster = altered(ward, best, generator, cells)
        verdict, cost = rlgdm.check(ward, RosterPlan(roster=roster)), model.cost_of(roster)
        assert verdict.feasible == (cost is not None), (roster, verdict.violations)
        assert cost is None or verdict.cost == the_same(cost), roster


@pytest.mark.parametrize("seed", range(60, 120))
def test_a_tiny_ward_reaches_its_exact_optimum_and_nothing_false_is_claimed(seed):
    ward = tiny_ward(seed)
    status, optimum, _ = solve_exactly(ward)
    result = rlgdm.solve(ward, steps=STEPS, threads=1, controller="rule")
    if status == "infeasible":
        assert result.status in ("infeasible", "none-found")
        return
    bound = result.lower_bound
    assert bound is None or bound <= optimum or bound == the_same(optimum)
    assert result.status in ("optimal", "feasible")
    assert result.cost == the_same(optimum)
