"""The kernels' running totals against the plain checker, and each edit against lists."""

import numpy as np
import pytest
from tiny import random_network

import rlgdm
from rlgdm.problems.network.annealer import Annealer
from rlgdm.problems.network.capacity import on_grid
from rlgdm.problems.network.instance import Instance
from rlgdm.problems.network.kernels.edits import CLOSE, INSERT, OPEN, SWAP, TWO_OPT, edit
from rlgdm.problems.network.numbering import Tour


def annealer_on(network, seed=0):
    return Annealer(Instance(network), np.random.default_rng(seed))


def assert_true(annealer, found):
    verdict = rlgdm.check(annealer.instance.network, annealer.instance.plan_of(found.links))
    assert found.score.cost == pytest.approx(verdict.cost, rel=1e-6)
    assert (found.score.violation == 0) == verdict.feasible
    assert all("above" in violation for violation in verdict.violations)


@pytest.mark.parametrize("seed", range(10))
def test_annealing_keeps_true_totals(seed):
    annealer = annealer_on(random_network(seed, customers=40, depots=5), seed)
    annealer.begin(np.array([True, True, False, True, True]))
    for temperature in (30, 3, 0.3, 0.03):
        annealer.anneal(temperature, temperature, 200_000)
        assert_true(annealer, annealer.current())
        assert_true(annealer, annealer.best())
        assert not annealer.used[2]


@pytest.mark.parametrize("seed", range(10))
def test_an_edit_gains_what_it_said_and_a_trial_changes_nothing(seed):
    generator = np.random.default_rng(seed)
    annealer = annealer_on(random_network(seed, customers=12, depots=4))
    annealer.repair(None)
    annealer.routes.price[:] = 0
    for _ in range(200):
        before, kind = annealer.current(), int(generator.integers(5))
        first, second = generator.integers(4 if kind <= CLOSE else 12, size=2).tolist()
        gain = edit(annealer.layout, annealer.routes, kind, first, second, False)
        assert annealer.instance.unlink(annealer.current().links) == annealer.instance.unlink(
            before.links
        )
        edit(annealer.layout, annealer.routes, kind, first, second, True)
        assert before.score.cost - annealer.score.cost == pytest.approx(gain, abs=1e-6)
        assert_true(annealer, annealer.current())


@pytest.mark.parametrize(
    ("kind", "first", "second", "expected"),
    [
        (INSERT, 1, 5, [[0, 2, 3], [4, 5, 1, 6]]),
        (INSERT, 1, 1, [[0, 2, 3], [1], [4, 5, 6]]),
        (SWAP, 0, 6, [[4, 5, 0], [6, 1, 2, 3]]),
        (SWAP, 1, 2, [[0, 2, 1, 3], [4, 5, 6]]),
        (SWAP, 2, 1, [[0, 2, 1, 3], [4, 5, 6]]),
        (TWO_OPT, 0, 3, [[0, 3, 2, 1], [4, 5, 6]]),
        (TWO_OPT, 3, 0, [[0, 3, 2, 1], [4, 5, 6]]),
        (TWO_OPT, 1, 4, [[0, 1, 5, 6], [4, 2, 3]]),
    ],
)
def test_each_routing_edit(kind, first, second, expected):
    annealer = annealer_on(random_network(0, customers=7))
    annealer.load(annealer.instance.link([Tour(0, [0, 1, 2, 3]), Tour(1, [4, 5, 6])]))
    edit(annealer.layout, annealer.routes, kind, first, second, True)
    assert (
        sorted(tour.stops for tour in annealer.instance.unlink(annealer.current().links))
        == expected
    )


def test_opening_a_depot_draws_the_nearer_routes_and_closing_it_gives_them_back():
    network = rlgdm.Network.from_arrays(
        depots=[(0, 0), (9, 0)], customers=[(1, 0), (8, 0)], demand=1, vehicle_capacity=1
    )
    annealer = annealer_on(network)
    annealer.load(annealer.instance.link([Tour(0, [0]), Tour(0, [1])]))
    edit(annealer.layout, annealer.routes, OPEN, 1, 1, True)
    assert annealer.homes.tolist() == [0, 1]
    edit(annealer.layout, annealer.routes, CLOSE, 1, 1, True)
    assert annealer.homes.tolist() == [0, 0]


def test_merging_takes_the_better_half_of_each_plan():
    square = [(1, 1), (2, 1), (2, 2), (1, 2)]
    network = rlgdm.Network.from_arrays(
        depots=[(0, 0)],
        customers=square + [(-x, -y) for x, y in square],
        demand=1,
        vehicle_capacity=4,
    )
    annealer = annealer_on(network)

    def plan(*routes):
        annealer.load(annealer.instance.link([Tour(0, stops) for stops in routes]))
        return annealer.current()

    first, second = plan([0, 1, 2, 3], [6, 4, 5, 7]), plan([0, 2, 1, 3], [4, 5, 6, 7])
    merged = annealer.merged(first, second)
    tours = annealer.instance.unlink(merged.links)
    assert sorted(tours) == [Tour(0, [0, 1, 2, 3]), Tour(0, [4, 5, 6, 7])]


@pytest.mark.parametrize("seed", range(10))
def test_a_merged_plan_is_true_and_no_worse_than_either(seed):
    annealer = annealer_on(random_network(seed, customers=60, depots=4), seed)
    first = annealer.repair(None)
    annealer.anneal(0.1, 0.1, 10_000)
    second = annealer.best()
    merged = annealer.merged(first, second)
    assert merged.score <= min(first.score, second.score)
    assert_true(annealer, merged)


def test_sums_on_the_grid_are_exact_and_a_full_load_fits():
    generator = np.random.default_rng(0)
    for _ in range(200):
        tenths = generator.integers(1, 1000, 8)
        demand, capacity = on_grid((tenths / 10).tolist(), [tenths[:5].sum() / 10, None])
        assert demand[:5].sum() == demand[4::-1].sum() <= capacity[0] < demand[:5].sum() + 1e-9
        assert demand.sum() <= capacity[1]


def test_a_far_outlier_does_not_set_the_scale_of_the_noise():
    grid = [(x, y) for x in range(6) for y in range(6)]

    def leg(far):
        arrays = {"depots": [(0, 0)], "customers": [*grid, (far, 0)], "demand": 1}
        return Instance(rlgdm.Network.from_arrays(**arrays, vehicle_capacity=5)).leg

    assert leg(1e7) == pytest.approx(leg(6), rel=0.25)
