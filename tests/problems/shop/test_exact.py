import random

import pytest
from exact_shop import ShopModel
from tiny_shops import Draw, altered, tiny_shop

import rlgdm
from rlgdm import InputError, Shop, ShopPlan
from rlgdm.problems.shop.data import Pin

STEPS = 20


@pytest.mark.parametrize("seed", range(80))
def test_the_checker_and_the_exact_model_agree_on_feasibility_and_cost(seed):
    shop, generator = tiny_shop(seed), random.Random(seed)
    model = ShopModel(shop)
    # Where the pins leave no plan, the best without them gives both sides something to refuse.
    best = model.solve()[1] or ShopModel(shop.model_copy(update={"pins": []})).solve()[1]
    for changes in (0, 1, 1, 1, 1, 1, 2, 2, 3) if best else ():
        rows = altered(model, best, generator, changes)
        verdict, cost = rlgdm.check(shop, ShopPlan.from_dict(model.plan(rows))), model.cost_of(rows)
        assert verdict.feasible == (cost is not None), (rows, verdict.violations)
        assert cost is None or verdict.cost == pytest.approx(cost), rows


@pytest.mark.parametrize("seed", range(3, 160, 4))
def test_pins_are_refused_only_where_no_plan_keeps_them(seed):
    fields, pins = Draw(seed).shop()
    shop = Shop.from_dict(fields)
    try:
        Shop.from_dict(fields | {"pins": pins})
    except InputError:
        unchecked = shop.model_copy(update={"pins": [Pin.from_dict(pin) for pin in pins]})
        assert ShopModel(unchecked).solve() == (None, None)


@pytest.mark.parametrize("seed", range(80, 160))
def test_a_tiny_shop_reaches_its_exact_optimum_and_nothing_false_is_claimed(seed):
    shop = tiny_shop(seed)
    model = ShopModel(shop)
    optimum, _ = model.solve()
    result = rlgdm.solve(shop, steps=STEPS, threads=1, controller="rule")
    if optimum is None:
        assert result.status in ("infeasible", "none-found")
        return
    assert result.lower_bound is None or result.lower_bound <= optimum + 1e-6
    assert result.status in ("optimal", "feasible")
    assert result.cost == pytest.approx(optimum)
    assert model.cost_of(model.rows(result.plan)) == pytest.approx(optimum)
