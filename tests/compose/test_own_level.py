"""A level type of the user's own is searched at once, and can be pretrained."""

from datetime import date
from itertools import combinations
from random import Random

import numpy as np
import pytest

import rlgdm
from rlgdm import compose
from rlgdm.model.model import shipped_model


def solved(level, **options):
    return rlgdm.solve(compose.Stack({"packed": level}), steps=20, **options)


def test_it_is_solved_by_the_rule_before_any_training(knapsack):
    worth, weight = (dict(enumerate(each)) for each in ([9, 7, 6, 5, 3, 2], [8, 5, 4, 4, 2, 3]))
    loads = (each for count in range(7) for each in combinations(worth, count))
    best = max(sum(map(worth.get, load)) for load in loads if sum(map(weight.get, load)) <= 12)
    level = knapsack(worth, weight, 12)
    assert solved(level, controller="rule").cost == sum(worth.values()) - best
    with pytest.raises(rlgdm.InputError, match=r"no knapsack level.*compose\.pretrain"):
        solved(level)


def test_pretraining_learns_what_to_pack_and_leaves_the_base_alone(knapsack, tmp_path):
    pytest.importorskip("torch")
    settings = {"lessons": 30, "pretrain_steps": 80, "diffusion_steps": 2, "learning_rate": 0.01}
    compose.pretrain(knapsack, tmp_path, episodes=2, updates_per_episode=5, **settings)
    model, shipped = rlgdm.Model.load(tmp_path), shipped_model()
    assert model.levels == [*shipped.levels, "knapsack"]
    assert all(np.array_equal(model.weights[name], each) for name, each in shipped.weights.items())
    assert model.weights["knapsack.q.hidden.bias"].any()  # which starts at zero

    right = []
    for seed in range(8):
        level, random = knapsack.example(Random(seed)), Random(seed)
        packed = solved(level, controller="rule").plan["packed"]
        blind = tuple(item for item in level.items if random.random() < 0.5)
        guesses = model.prior("knapsack", level.graph(blind)) > 0.5
        right += [guesses[item] == (item in packed) for item in level.items]
    assert np.mean(right) > 0.75  # a coin gets half

    def van(site, items):
        return knapsack(dict.fromkeys(items, 5), dict.fromkeys(items, 1), 2)

    levels = {
        "sites": compose.Location(range(4), ["X", "Y", "Z"], opening=3),
        "packed": compose.Each("sites", van),
    }
    assert rlgdm.solve(compose.Stack(levels), steps=20, model=model).cost == 6


def test_a_shipped_type_is_not_trained_again(tmp_path):
    with pytest.raises(rlgdm.InputError, match="that the base model lacks"):
        compose.pretrain(compose.Tour, tmp_path)


@pytest.mark.parametrize("ids", [[(0, 1), (0, 2), (1, 1)], [date(2027, 1, d) for d in (1, 2, 3)]])
def test_its_plan_comes_back_from_a_file(knapsack, ids, tmp_path):
    level = knapsack(dict(zip(ids, [5, 3, 9], strict=True)), dict.fromkeys(ids, 1), 2)
    solved(level, controller="rule").write(path := tmp_path / "plan.json")
    assert rlgdm.check(compose.Stack({"packed": level}), path).cost == 3
