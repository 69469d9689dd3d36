"""Every level type, alone and in stacks, against enumeration that shares no code with it."""

from itertools import combinations, pairwise, permutations, product
from math import inf
from random import Random

import pytest

import rlgdm
from rlgdm.compose import Assignment, Colouring, Each, Location, Routing, Stack, Tour

pytestmark = pytest.mark.parametrize("seed", range(3))
ITEMS, OPTIONS = list("abcdef"), list("XYZ")


def table(seed, rows=ITEMS + OPTIONS, columns=ITEMS + OPTIONS):
    random = Random(seed)
    return {pair: random.randint(1, 40) for pair in product(rows, columns)}


def choices(items, options):
    return (dict(zip(items, each, strict=True)) for each in product(options, repeat=len(items)))


def groups(chosen):
    return {option: [i for i in chosen if chosen[i] == option] for option in set(chosen.values())}


def length(legs, path):
    return sum(legs[pair] for pair in pairwise(path))


def best_trip(legs, depot, stops):
    return min(length(legs, [depot, *order, depot]) for order in permutations(stops))


def best_routes(legs, depot, stops, most, vehicles=inf):
    if not stops or not vehicles:
        return inf if stops else 0
    return min(
        best_trip(legs, depot, [stops[0], *rest])
        + best_routes(legs, depot, [s for s in stops[1:] if s not in rest], most, vehicles - 1)
        for count in range(most)
        for rest in combinations(stops[1:], count)
    )


def solved(levels, seed, **terms):
    result = rlgdm.solve(Stack(levels, **terms), steps=25, seed=seed)
    assert result.feasible
    return result.cost


def test_assignment_of_one_each_with_a_cost_that_its_data_do_not_show(seed):
    price, items = table(seed), ITEMS[:5]

    def cost(chosen):
        return 2 * price[chosen["a"], chosen["b"]]

    plans = (dict(zip(items, order, strict=True)) for order in permutations(ITEMS, 5))
    best = min(sum(map(price.get, plan.items())) + cost(plan) for plan in plans)
    assert solved({"jobs": Assignment(items, ITEMS, price=price, cost=cost)}, seed) == best


def test_assignment_with_sizes_and_barred_options(seed):
    price, size = table(seed), dict(zip(ITEMS, [4, 3, 3, 2, 2, 1], strict=True))
    best = min(
        sum(map(price.get, plan.items()))
        for plan in choices(ITEMS, OPTIONS)
        if plan["a"] != "X" and all(sum(map(size.get, g)) <= 5 for g in groups(plan).values())
    )
    level = Assignment(
        ITEMS, OPTIONS, price=price, size=size, capacity=5, allowed={"a": ["Y", "Z"]}
    )
    assert solved({"jobs": level}, seed) == best


def test_colouring(seed):
    price, close = table(seed), table(seed + 9)
    weights = {("a", "b"): 1, ("b", "c"): 2, ("c", "a"): 0.5, ("d", "a"): 1, ("e", "f"): 3}
    best = min(
        sum(map(price.get, plan.items()))
        + sum(weight * close[plan[a], plan[b]] for (a, b), weight in weights.items())
        for plan in choices(ITEMS, OPTIONS)
        if all(plan[a] != plan[b] for a, b in weights) and len(groups(plan)["X"]) <= 2
    )
    limits = {"X": 2, "Y": 6, "Z": 6}
    level = Colouring(ITEMS, OPTIONS, weights, closeness=close, price=price, capacity=limits)
    assert solved({"colours": level}, seed) == best


def test_location(seed):
    price, opening = table(seed), {"X": 20, "Y": 45, "Z": 30}
    best = min(
        sum(map(price.get, plan.items())) + sum(map(opening.get, groups(plan)))
        for plan in choices(ITEMS, OPTIONS)
        if max(map(len, groups(plan).values())) <= 4
    )
    level = Location(ITEMS, OPTIONS, price=price, opening=opening, capacity=4)
    assert solved({"sites": level}, seed) == best


@pytest.mark.parametrize(("depot", "closed"), list(product([None, "X"], [True, False])))
def test_tour(seed, depot, closed):
    legs = table(seed)
    paths = ([depot] * bool(depot) + list(order) for order in permutations(ITEMS))
    best = min(length(legs, path + path[:closed]) for path in paths)
    assert solved({"order": Tour(ITEMS, legs, depot=depot, closed=closed)}, seed) == best


@pytest.mark.parametrize("vehicles", [2, None])
def test_routing(seed, vehicles):
    legs = table(seed)
    level = Routing(ITEMS, legs, depot="X", capacity=3, vehicles=vehicles)
    assert solved({"vans": level}, seed) == best_routes(legs, "X", ITEMS, 3, vehicles or inf)


def test_routes_from_each_open_site(seed):
    legs, items = table(seed), ITEMS[:5]
    best = min(
        sum(10 + best_routes(legs, site, served, 2) for site, served in groups(plan).items())
        for plan in choices(items, OPTIONS)
    )
    levels = {
        "sites": Location(items, OPTIONS, opening=10, hint=legs),
        "vans": Each("sites", lambda site, served: Routing(served, legs, depot=site, capacity=2)),
    }
    assert solved(levels, seed) == best


def test_three_levels_with_groups_of_groups(seed):
    legs, items, conflicts = table(seed), ITEMS[:5], [("a", "b"), ("c", "d")]

    def best_day(jobs):
        crews = (groups(plan) for plan in choices(jobs, "XY"))
        return min(
            sum(best_trip(legs, crew, own) for crew, own in each.items())
            for each in crews
            if max(map(len, each.values())) <= 2
        )

    best = min(
        sum(map(best_day, groups(plan).values()))
        for plan in choices(items, [1, 2])
        if all(plan[a] != plan[b] for a, b in conflicts)
    )
    levels = {
        "days": Colouring(items, [1, 2], conflicts),
        "crews": Each("days", lambda day, jobs: Assignment(jobs, ["X", "Y"], capacity=2)),
        "trips": Each("crews", lambda key, jobs: Tour(jobs, legs, depot=key[1])),
    }
    assert solved(levels, seed) == best


def test_a_level_made_from_the_plan_above_under_a_rule_of_the_whole(seed):
    legs, items, sites = table(seed), ITEMS[:4], [*OPTIONS, "e"]
    best = min(
        sum(map(legs.get, plan.items())) + length(legs, ["f", *order, "f"])
        for plan in choices(items, sites)
        for order in permutations(groups(plan))
        if order[0] != plan["a"]
    )
    levels = {
        "hubs": Location(items, sites, price=legs),
        "trunk": lambda plan: Tour(set(plan["hubs"].values()), legs, depot="f"),
    }

    def rules(plan):
        return ["a is served first"] * (plan["trunk"][0] == plan["hubs"]["a"])

    assert solved(levels, seed, rules=rules) == best


def test_an_assignment_on_each_route(seed):
    legs, price, items = table(seed), table(seed + 9), ITEMS[:4]

    def loading(stops):
        bays = permutations("YZ", len(stops))
        return min(sum(price[pair] for pair in zip(stops, each, strict=True)) for each in bays)

    best = min(
        sum(best_trip(legs, "X", stops) + loading(stops) for stops in groups(plan).values())
        for plan in choices(items, range(4))
        if max(map(len, groups(plan).values())) <= 2
    )
    levels = {
        "vans": Routing(items, legs, depot="X", capacity=2),
        "bays": Each("vans", lambda van, stops: Assignment(stops, ["Y", "Z"], price=price)),
    }
    assert solved(levels, seed) == best
