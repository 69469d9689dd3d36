"""Whole solves of generated wards."""

import numpy as np
import pytest
from exact_roster import solve_exactly

import rlgdm
from rlgdm import RosterPlan, Ward
from rlgdm.engine.controllers import CONTROLLERS
from rlgdm.problems.roster.generate import Shape, generate

WARD = rlgdm.example("roster", 10)


@pytest.mark.parametrize("controller", CONTROLLERS)
def test_every_controller_finds_a_legal_roster_and_repeats_it(controller):
    first, again = (rlgdm.solve(WARD, steps=25, threads=2, controller=controller) for _ in range(2))
    assert first.feasible
    assert first.plan == again.plan


def test_the_learned_controller_does_about_as_well_as_the_rule():
    learned, rule = (
        rlgdm.solve(WARD, steps=60, threads=1, controller=c) for c in ("learned", "rule")
    )
    assert learned.cost < 1.03 * rule.cost


def test_elementary_edits_and_the_repair_mend_a_random_roster():
    ward = generate(Shape(8, 14, 2), np.random.default_rng(0))
    result = rlgdm.solve(ward, steps=200, threads=1, preset="paper")
    assert result.feasible
    assert result.statistics.choices == {"edit": 200}


def test_a_good_start_never_comes_back_worse_and_a_partial_one_is_completed():
    good = rlgdm.solve(WARD, steps=40, threads=1)
    assert rlgdm.solve(WARD, steps=1, threads=1, seed=5, start=good).cost <= good.cost
    partial = RosterPlan(roster={"P1": good.plan.roster["P1"]})
    assert rlgdm.solve(WARD, steps=25, threads=1, start=partial).feasible


def test_scaling_every_weight_changes_no_roster():
    ward = generate(Shape(12, 28, 3), np.random.default_rng(1))
    document = ward.model_dump()
    for record in document["cover"] + document["requests"]:
        record |= {key: value * 2**20 for key, value in record.items() if "weight" in key}
    plain, scaled = (
        rlgdm.solve(each, steps=10, threads=1, controller="rule")
        for each in (ward, Ward.from_dict(document))
    )
    assert scaled.plan == plain.plan


def test_a_weight_of_one_still_counts_beside_a_billion():
    document = generate(Shape(8, 14, 2), np.random.default_rng(2)).model_dump()
    document["cover"] = [row | {"under_weight": 1e9} for row in document["cover"]]
    ward = Ward.from_dict(document)
    assert rlgdm.solve(ward, steps=60, threads=1).cost == solve_exactly(ward)[1]
