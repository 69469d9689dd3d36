import math
import sys

import pytest
from numba.extending import is_jitted
from tiny import exact_cost, random_network, two_towns
from tiny_networks import tiny_network

import rlgdm
from rlgdm import Network, NetworkPlan
from rlgdm.problems import loading
from rlgdm.problems.loading import load_kernels
from rlgdm.problems.network.generate import layered_example
from rlgdm.problems.network.kernels import (
    anneal,
    edits,
    merge,
    recreate,
    routes,
    sites,
    survey,
    transport,
)


def solve(problem, **options):
    return rlgdm.solve(problem, **{"steps": 30, "threads": 1} | options)


def plan(*routes):
    return NetworkPlan.from_dict({"routes": [{"from": r[0], "stops": r[1:]} for r in routes]})


@pytest.mark.parametrize("seed", range(40))
def test_tiny_networks_reach_their_exact_optimum(seed):
    network = random_network(seed, customers=6 + seed % 3 // 2, depots=1 + seed % 4)
    result, optimum = solve(network, steps=60), exact_cost(network)
    assert (result.cost if result.feasible else math.inf) == pytest.approx(optimum)


@pytest.mark.parametrize(
    ("changes", "cost"),
    [
        ({}, 2 * (10 + 12)),
        ({"vehicle_cost": 7}, 2 * (10 + 12 + 7)),
        ({"vehicle_capacity": 1}, 2 * (10 + 6 + 10)),
        ({"vehicle_capacity": None, "demand": 0}, 2 * (10 + 12)),
        ({"opening_cost": [0, 1000]}, 3 + 100 + 4 + 100 + 5),
        ({"depot_capacity": [4, 0]}, 10 + 3 + 100 + 4 + 100 + 5),
        ({"distance_cost": 0.5, "rounding": "up"}, 2 * (10 + 2 + 2 + 3)),
        ({"distance_cost": 0.3, "rounding": "nearest"}, 2 * (10 + 1 + 1 + 2)),
        ({"demand": [0.1, 0.2, 0.2, 0.1], "vehicle_capacity": 0.3, "depot_capacity": 0.3}, 44),
        ({"demand": 5.000000001, "vehicle_capacity": 10, "depot_capacity": 10}, 44),
        ({"demand": 5.00000000475, "vehicle_capacity": 11, "depot_capacity": 10}, 44),
        ({"demand": 1e-300}, 44),
        ({"customers": [(0, 0)] * 4, "opening_cost": 0}, 0),
        ({"customers": [(3, 4)]}, 10 + 10),
    ],
)
def test_each_rule_in_miniature(changes, cost):
    result = solve(two_towns(**changes))
    assert (result.status, result.cost) == ("feasible", pytest.approx(cost))


@pytest.mark.parametrize("controller", ["learned", "rule", "bandit", "random"])
@pytest.mark.parametrize("preset", [None, "paper"])
def test_steps_repeat_exactly_across_threads(controller, preset):
    network = rlgdm.example("network", 60)
    options = {"threads": 3, "controller": controller, "preset": preset, "steps": 20}
    first, second = (solve(network, **options) for _ in range(2))
    assert first.feasible
    assert first.plan == second.plan


def test_the_papers_preset_improves_by_edits_alone():
    network = rlgdm.example("network", 40)
    short, long = (solve(network, preset="paper", steps=steps) for steps in (1, 600))
    assert long.statistics.choices == {"edit": 600}
    assert short.feasible
    assert long.cost < 0.7 * short.cost


@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_quality_does_not_depend_on_the_units(scale):
    network = random_network(2, customers=7)
    data = network.model_dump(exclude_none=True)
    data["vehicle"] = {key: value * scale for key, value in data["vehicle"].items()}
    for place in data["depots"] + data["customers"]:
        place |= {
            k: place[k] * scale for k in place.keys() & {"demand", "capacity", "opening_cost"}
        }
    assert solve(Network.from_dict(data)).cost == pytest.approx(exact_cost(network) * scale)


def test_depots_with_room_only_on_paper_are_passed_over():
    # Any two cheap depots hold 20 units between them, but not three customers of 6.
    network = Network.from_arrays(
        depots=[(0, 0)] * 12,
        customers=[(1, 0)] * 3,
        demand=6,
        vehicle_capacity=20,
        depot_capacity=[10] * 11 + [18],
        opening_cost=[100] * 11 + [250],
    )
    assert solve(network, steps=120).cost == 252


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"demand": [1, 1, 5, 1]}, "customer C3 needs 5, but no vehicle holds more than 4"),
        (
            {"demand": [0, 3, 0, 0], "depot_capacity": 2},
            "C2 needs 3, but no depot holds more than 2",
        ),
        ({"depot_capacity": [1, 2]}, "demand is 4 in all, but the depots together hold 3"),
    ],
)
def test_an_impossible_problem_says_why(changes, reason):
    result = solve(two_towns(**changes))
    assert (result.status, result.cost) == ("infeasible", None)
    assert reason in result.violations[0]


def test_when_no_plan_is_found_the_closest_comes_with_its_violations():
    result = solve(two_towns(demand=[2, 2, 2, 0], depot_capacity=3))
    assert result.status == "none-found"
    assert ["serves 4, above its capacity of 3" in each for each in result.violations] == [True]


@pytest.mark.parametrize("preset", [None, "paper"])
def test_a_feasible_start_never_comes_back_worse(preset):
    network = rlgdm.example("network", 80)
    good = solve(network, steps=60)
    assert solve(network, start=good, steps=1, seed=5, preset=preset).cost <= good.cost


@pytest.mark.parametrize(
    "start",
    [plan(), plan(["D2", "C1"], ["D1"]), plan(["D1", "C1", "C1", "C2", "C3", "C4"], ["D2", "C2"])],
)
def test_a_partial_or_broken_start_is_mended(start):
    assert solve(two_towns(vehicle_capacity=2), start=start).cost == 44


def test_the_checker_names_each_broken_rule():
    network = two_towns(vehicle_capacity=2, depot_capacity=3)
    assert rlgdm.check(network, plan(["D1", "C1", "C2", "C3"], ["D1", "C1"])).violations == [
        "customer C1 is visited 2 times",
        "customer C4 is not served",
        "route 1 from D1 carries 3, above the vehicle's capacity of 2",
        "depot D1 serves 4, above its capacity of 3",
    ]
    with pytest.raises(rlgdm.InputError, match="no customer C9"):
        rlgdm.check(network, plan(["D1", "C9"]))


def test_no_kernel_compiles_on_the_clock():
    routing = [anneal.anneal, edits.edit, merge.merge, recreate.serve, routes.load_plan]
    others = [sites.anneal_sites, sites.cost_trial, survey.survey, transport.transport]
    expected = dict.fromkeys(routing, 2) | dict.fromkeys(others, 1)  # with a ledger and without

    def signatures():
        return {kernel: len(kernel.signatures) for kernel in expected}

    plain = [random_network(seed, 20, 1 + 2 * seed) for seed in range(4)]
    mixed = [Network.from_dict(tiny_network(seed)) for seed in range(90)]
    for problem in (plain[0], layered_example(5, 0), rlgdm.example("facility-location", 5)):
        for elementary in (False, True):
            load_kernels(problem, elementary)
    loaded = signatures()  # and more, if a network too large for tables came before
    assert all(loaded[kernel] >= count for kernel, count in expected.items())
    for preset in (None, "paper"):
        for network in plain:
            rlgdm.solve(network, 0.05, preset=preset, controller="random")
        for network in mixed:
            solve(network, steps=4, preset=preset, controller="random")
    assert signatures() == loaded


@pytest.mark.parametrize("preset", [None, "paper"])
@pytest.mark.parametrize("plain", [True, False])
def test_loading_runs_every_kernel_that_solving_does(monkeypatch, plain, preset):
    """Counting signatures misses a kernel that an earlier test happened to compile."""
    network = random_network(0, 20, 5) if plain else layered_example(20, 1)
    calls = set()

    def watched(kernel):
        def call(*arguments):
            calls.add((kernel.__name__, tuple(map(kernel.typeof_pyval, arguments))))
            return kernel(*arguments)

        return call

    for name, module in list(sys.modules.items()):
        if name.startswith("rlgdm.problems.network.") and ".kernels" not in name:
            for key, value in list(vars(module).items()):
                if is_jitted(value):
                    monkeypatch.setattr(module, key, watched(value))
    monkeypatch.setattr(loading, "load_kernels_of", loading.load_kernels_of.__wrapped__)
    load_kernels(network, preset == "paper")
    loaded = set(calls)
    solve(network, steps=10, threads=2, preset=preset, controller="random")
    assert loaded
    assert not {name for name, _ in calls - loaded}
