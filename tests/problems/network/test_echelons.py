"""Solving networks of several echelons, from outside."""

import json
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from tiny import q_values, seat, untrained

import rlgdm
from rlgdm import Network, NetworkPlan
from rlgdm.engine.clock import Burst
from rlgdm.model.graph import ACTION_FEATURES
from rlgdm.problems.network import FAMILY
from rlgdm.problems.network.generate import layered
from rlgdm.problems.network.plan import Alternative

both_presets = pytest.mark.parametrize("preset", [None, "paper"])


def solve(problem, **options):
    return rlgdm.solve(problem, **{"steps": 20, "threads": 1} | options)


@cache
def network_of(sites=(5, 3, 2), customers=30, seed=0):
    return layered(customers, sites, np.random.default_rng(seed))


@pytest.mark.parametrize("controller", ["learned", "rule", "bandit", "random"])
@both_presets
def test_steps_repeat_exactly_across_threads(controller, preset):
    options = {"threads": 3, "controller": controller, "preset": preset, "steps": 12}
    first, second = (solve(network_of(), **options) for _ in range(2))
    assert first.feasible
    assert (first.plan, first.alternatives) == (second.plan, second.alternatives)


@pytest.mark.parametrize("sites", [(5,), (5, 3), (5, 3, 2), (6, 4, 3, 2)])
@pytest.mark.parametrize("elementary", [False, True])
def test_the_model_sees_each_echelon_from_the_top_down(sites, elementary):
    state = FAMILY.prepare(network_of(sites), None, elementary)(seat())
    for step in range(6):
        burst = Burst.untimed(20_000)
        observation = state.observe(burst)
        levels, actions = observation.levels(), observation.actions
        assert [level.type for level in levels] == ["location", "routing"] * len(sites)
        nodes = [len(level.graph.nodes) for level in levels]
        below = list(zip(sites, (30, *sites), strict=False))[::-1]
        assert nodes == [count for own, stops in below for count in (own + stops, stops)]
        for level, count in zip(levels, nodes, strict=True):
            assert all(np.isfinite(each).all() for each in (*level.graph, level.parts))
            assert 0 <= level.graph.neighbours.min() <= level.graph.neighbours.max() < count
            assert level.touched.shape == (len(actions), count)
        assert levels[0].parents is None
        for level, (above, count) in zip(levels[1:], pairwise(nodes), strict=True):
            assert len(level.parents) == count
            assert 0 <= level.parents.min() <= level.parents.max() < above
        features = np.zeros((len(actions), ACTION_FEATURES), np.float32)
        assert np.isfinite(q_values(untrained(), levels, features)).all()
        state.apply(actions[step % len(actions)], burst)


def test_an_echelon_with_one_site_has_no_location_level():
    state = FAMILY.prepare(network_of((4, 1)), None, False)(seat())
    levels = state.observe(Burst.untimed()).levels()
    assert [level.type for level in levels] == ["routing", "location", "routing"]


@cache
def good_result():
    return solve(network_of(), steps=40)


@both_presets
def test_a_feasible_start_never_comes_back_worse(preset):
    good = good_result()
    assert good.feasible
    assert solve(network_of(), start=good, steps=1, seed=5, preset=preset).cost <= good.cost
    # `solve` would fall back on the start, so ask the search as well.
    state = FAMILY.prepare(network_of(), good.plan, preset == "paper")(seat())
    verdict = rlgdm.check(network_of(), state.repair())
    assert verdict.feasible
    assert verdict.cost <= good.cost * (1 + 1e-9)


def on_a_road():
    """The best plan drives P to H and back, H to S and back, and S to a, b and back."""

    def depot(name, echelon, x, **more):
        return {"id": name, "echelon": echelon, "x": x, "y": 0, "opening_cost": 10} | more

    return Network.from_dict(
        {
            "echelons": [{"id": "plants"}, {"id": "hubs"}, {"id": "satellites"}],
            "depots": [
                depot("P", "plants", 0),
                depot("H", "hubs", 10),
                depot("S", "satellites", 20),
                depot("Far", "satellites", -50),
                depot("Shut", "satellites", 21, must_be="closed", opening_cost=0),
            ],
            "vehicles": [
                {"id": "train", "echelon": "plants"},
                {"id": "lorry", "echelon": "hubs", "count": 1},
                {"id": "van", "echelon": "satellites", "count": 1},
            ],
            "customers": [
                {"id": "a", "x": 22, "y": 0, "demand": 1},
                {"id": "b", "x": 23, "y": 0, "demand": 1},
            ],
        }
    )


@both_presets
@pytest.mark.parametrize(
    ("routes", "fault"),
    [
        ([], "customer a is not served"),
        (["P H", "H S", "S a"], "customer b is not served"),
        (["P H", "H Shut", "Shut a b"], "depot Shut has routes, but must be closed"),
        (["S a b"], "depot S is not served"),
        (["H S", "S a b"], "depot H is not served"),
        (["P H", "H S Far", "S a b"], "depot Far is visited, but needs nothing"),
        (["P H", "H S", "H S", "S a b"], "depot S is visited 2 times"),
        (["P H", "H S", "S a", "S b"], "2 van trips are driven, but the fleet has 1"),
        (["P H", "H S", "H Far", "S a", "Far b"], "2 lorry trips are driven, but the fleet has 1"),
    ],
)
def test_a_partial_or_broken_start_is_mended(routes, fault, preset):
    network, routes = on_a_road(), [each.split() for each in routes]
    start = NetworkPlan.from_dict({"routes": [{"from": r[0], "stops": r[1:]} for r in routes]})
    assert fault in rlgdm.check(network, start).violations
    result = solve(network, start=start, preset=preset, steps=5)
    assert (result.status, result.cost) == ("feasible", 30 + 20 + 20 + 6)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("sites", [(8,), (6, 3), (5, 3, 2)])
def test_alternatives_are_other_sets_that_cost_no_less(sites, seed):
    network = network_of(sites, seed=seed)
    result = solve(network, threads=1 + seed % 2, controller="rule")
    sets = [frozenset(each.depots) for each in result.alternatives]
    assert 1 <= len(set(sets)) == len(sets) <= 5
    assert frozenset(result.plan.open_depots) not in sets
    echelons = {depot.id: depot.echelon for depot in network.depots}
    for each in result.alternatives:
        assert each.expected >= result.cost * (1 - 1e-6)
        assert each.cost is None or each.cost >= each.expected * (1 - 1e-12)
        assert {echelons[depot] for depot in each.depots} == set(echelons.values())
    expected = [each.expected for each in result.alternatives]
    assert expected == sorted(expected)


def test_a_saved_plan_with_alternatives_reads_back(tmp_path):
    result, path = good_result(), tmp_path / "plan.json"
    result.write(path)
    saved = json.loads(path.read_text())["alternatives"]
    assert saved
    assert [Alternative.from_dict(each) for each in saved] == result.alternatives
    verdict = rlgdm.check(network_of(), path)
    assert (verdict.cost, verdict.violations) == (result.cost, [])
    assert solve(network_of(), start=path, steps=1).cost <= result.cost


@pytest.mark.parametrize("customers", [1, 7, 40])
@pytest.mark.parametrize("sites", [(3,), (1, 1), (5, 1), (5, 3), (2, 4), (8, 3, 2), (4, 3, 2, 2)])
@pytest.mark.parametrize("seed", range(2))
def test_layered_networks_have_the_shape_asked_for_and_a_plan(customers, sites, seed):
    network = network_of(sites, customers, seed)
    assert network == layered(customers, sites, np.random.default_rng(seed))
    assert len(network.customers) == customers
    assert tuple(np.bincount([network.level_of(each) for each in network.depots])) == sites
    assert sorted(map(network.level_of, network.fleet)) == list(range(len(sites)))
    result = solve(network, steps=5, controller="rule")
    assert result.feasible, result.violations
