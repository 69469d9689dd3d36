import math

import numpy as np
import pytest
from scipy.optimize import Bounds, LinearConstraint, milp
from tiny import seat

import rlgdm
from rlgdm import FacilityLocation, LocationPlan
from rlgdm.problems.network.estimate import simple_estimate
from rlgdm.problems.network.sites import SiteSearch
from rlgdm.problems.simple.location.state import market_of


def random_problem(seed, depots, customers=15):
    generator = np.random.default_rng(seed)
    demand = generator.integers(0, 20, customers)
    return FacilityLocation.from_arrays(
        costs=generator.uniform(0, 100, (customers, depots)),
        demand=demand,
        opening_cost=generator.uniform(0, 150, depots),
        depot_capacity=generator.uniform(0.25, 0.5, depots) * demand.sum(),
    )


def mip_cost(market, is_open=None):
    """The variables are each site's state, then its share of each customer."""
    sites, customers = market.cost.shape
    shares = np.eye(sites * customers).reshape(sites, customers, -1)
    served = np.hstack([np.zeros((customers, sites)), shares.sum(0)])
    held = np.hstack([-np.diag(market.capacity), market.demand @ shares])
    opened = np.hstack([-np.eye(sites).repeat(customers, 0), np.eye(sites * customers)])
    low, high = np.zeros(len(served.T)), np.ones(len(served.T))
    if is_open is not None:
        low[:sites] = high[:sites] = is_open
    rules = [LinearConstraint(served, 1, 1), LinearConstraint(np.vstack([held, opened]), ub=0)]
    solved = milp(
        np.r_[market.opening_cost, market.cost.ravel()],
        constraints=rules,
        integrality=np.arange(len(low)) < sites,
        bounds=Bounds(low, high),
        options={"mip_rel_gap": 0},
    )
    return solved.fun if solved.success else math.inf


@pytest.mark.parametrize("seed", range(10))
def test_a_sets_cost_matches_a_linear_programme_and_its_bound_lies_below(seed):
    market, generator = market_of(random_problem(seed, 8)), np.random.default_rng(seed)
    search = SiteSearch(simple_estimate(market), np.zeros(8, bool), seat())
    for _ in range(6):
        sites = generator.random(8) < 0.5
        exact = mip_cost(market, sites)
        assert search.cost(sites, limit=400.0) <= exact + 1e-6
        assert search.cost(sites) == pytest.approx(exact)


@pytest.mark.parametrize(("depots", "status"), [(6, "optimal"), (16, "feasible")])
@pytest.mark.parametrize("seed", range(5))
def test_small_problems_reach_their_exact_optimum(seed, depots, status):
    problem = random_problem(seed, depots)
    result = rlgdm.solve(problem, steps=12, threads=2)
    assert (result.status, result.cost) == (status, pytest.approx(mip_cost(market_of(problem))))


def one_customer(capacity):
    return FacilityLocation.from_arrays(
        costs=[[40, 80]], demand=[4], opening_cost=1, depot_capacity=capacity
    )


@pytest.mark.parametrize("preset", [None, "paper"])
def test_demand_splits_between_depots(preset):
    result = rlgdm.solve(one_customer([3, 4]), steps=5, preset=preset)
    assert [(each.depot, each.share) for each in result.plan.assignments] == [
        ("D1", 0.75),
        ("D2", 0.25),
    ]
    assert result.cost == 2 + 30 + 20


def test_too_little_capacity_is_infeasible():
    assert rlgdm.solve(one_customer(1), steps=1).status == "infeasible"


def test_the_checker_names_each_broken_rule():
    plan = LocationPlan(assignments=[{"customer": "C1", "depot": "D1", "share": 0.5}])
    assert rlgdm.check(one_customer(1), plan).violations == [
        "customer C1 gets 50% of its demand",
        "depot D1 serves 2, above its capacity of 1",
    ]


@pytest.mark.parametrize("seed", range(12))
def test_flows_are_exact_for_decimal_data_on_a_plane(seed):
    # Rounding leaves crumbs of a customer at a site, which later paths pass through.
    generator = np.random.default_rng(seed)
    demand = generator.integers(1, 200, 30) / 10
    distance = np.abs(generator.uniform(0, 99, (30, 1, 2)) - generator.uniform(0, 99, (12, 2))).sum(
        2
    )
    problem = FacilityLocation.from_arrays(
        costs=distance * demand[:, None],
        demand=demand,
        opening_cost=0,
        depot_capacity=round(demand.sum() / 11.5, 1),
    )
    market, sites = market_of(problem), np.ones(12, bool)
    assert SiteSearch(simple_estimate(market), ~sites, seat()).cost(sites) == pytest.approx(
        mip_cost(market, sites)
    )


def test_capacity_short_by_less_than_the_tolerance_is_enough():
    problem = FacilityLocation.from_arrays(
        costs=[[1, 2, 3]] * 4, demand=25, opening_cost=1, depot_capacity=33.3333333333
    )
    assert rlgdm.solve(problem, steps=1).cost == pytest.approx(3 + 4 * 2)


def test_a_tiny_depot_beside_a_huge_one_is_not_overfilled():
    problem = FacilityLocation.from_arrays(
        costs=[[1, 9], [9, 1]], demand=[0.3, 1e7], opening_cost=1, depot_capacity=[0.1, None]
    )
    result = rlgdm.solve(problem, steps=1)
    assert (result.status, result.cost) == ("optimal", pytest.approx(2 + 1 / 3 + 6 + 1))
