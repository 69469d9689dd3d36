import random
from functools import cache

import pytest
from exact_network import NetworkModel
from tiny_networks import altered, random_plan, tiny_network

import rlgdm
from rlgdm import Network, NetworkPlan
from rlgdm.problems.network.obstacles import obstacles

STEPS = 60
# In 89, missing arcs make it pay to keep a satellite open only as a way to another.
MORE_STEPS = {89: 600}
# Nothing says what a route costs that cannot be driven.
UNPRICED = {"arc", "window"}

every_seed = pytest.mark.parametrize("seed", range(90))


@cache
def solved(seed):
    """The network, its model, its optimum and a plan that has it. The last two may be None."""
    model = NetworkModel(tiny_network(seed))
    return Network.from_dict(model.document), model, *(model.solve() or (None, None))


def test_most_tiny_networks_have_a_plan_and_some_have_none():
    assert 5 <= sum(solved(seed)[2] is None for seed in range(90)) <= 15


@every_seed
def test_the_checker_accepts_the_exact_plan_at_its_cost(seed):
    network, model, optimum, best = solved(seed)
    if best:
        verdict = rlgdm.check(network, NetworkPlan.from_dict(best))
        assert (verdict.cost, verdict.violations) == (pytest.approx(optimum), [])
        assert model.evaluate(best) == (pytest.approx(optimum), set())


@every_seed
def test_the_checker_and_the_exact_model_agree_on_feasibility_and_cost(seed):
    (network, model, optimum, best), generator = solved(seed), random.Random(seed)
    plans = [random_plan(model, generator) for _ in range(10)]
    plans += [altered(model, best or plans[0], generator) for _ in range(25)]
    for plan in plans:
        verdict = rlgdm.check(network, NetworkPlan.from_dict(plan))
        cost, broken = model.evaluate(plan)
        assert verdict.feasible == (not broken), (plan, broken, verdict.violations)
        assert broken & UNPRICED or verdict.cost == pytest.approx(cost), plan
        assert broken or cost >= optimum - 1e-6, plan


@every_seed
def test_no_obstacle_is_claimed_where_a_plan_exists(seed):
    network, _, optimum, _ = solved(seed)
    assert optimum is None or obstacles(network) == []


@every_seed
def test_the_search_reaches_the_exact_optimum(seed):
    network, model, optimum, _ = solved(seed)

    def reached(progress):
        return optimum is not None and progress.cost == pytest.approx(optimum)

    result = rlgdm.solve(network, steps=MORE_STEPS.get(seed, STEPS), threads=1, callback=reached)
    assert result.feasible == (optimum is not None), result.violations
    if result.feasible:
        assert result.cost == pytest.approx(optimum)
        plan = result.plan.model_dump(exclude_none=True)
        assert model.evaluate(plan) == (pytest.approx(optimum), set())
