"""Small problems, and slow, obvious solvers for them."""

import math
from functools import cache
from itertools import pairwise, permutations
from pathlib import Path

import numpy as np
import pytest

from rlgdm import Model, Network
from rlgdm.engine.state import Seat
from rlgdm.model.weights import Sizes

SHARED = Path(__file__).parents[2] / "shared"
needs_shared = pytest.mark.skipif(not (SHARED / "data").is_dir(), reason="no public benchmarks")


def untrained(seed=0, **sizes):
    return Model.untrained(Sizes(**sizes), np.random.default_rng(seed))


def q_values(model, levels, features):
    return model.values([level.type for level in levels], model.summarise(levels), features)


def seat(seed=0):
    return Seat(0, 1, np.random.default_rng(seed), untrained())


def two_towns(**changes):
    """Two customers by each of two depots, 100 apart. The best plan costs 2 × (10 + 12)."""
    arrays = {
        "depots": [(0, 0), (100, 0)],
        "customers": [(3, 0), (3, 4), (103, 0), (103, 4)],
        "demand": 1,
        "vehicle_capacity": 4,
        "opening_cost": 10,
    }
    return Network.from_arrays(**arrays | changes)


def random_network(seed, customers=6, depots=3):
    """Both kinds of capacity bind. Every other one has one-way distances."""
    generator = np.random.default_rng(seed)
    demand = generator.integers(1, 10, customers)
    network = Network.from_arrays(
        depots=generator.uniform(0, 100, (depots, 2)),
        customers=generator.uniform(0, 100, (customers, 2)),
        demand=demand,
        vehicle_capacity=int(generator.integers(9, 25)),
        depot_capacity=(generator.uniform(1.1, 2.4, depots) * demand.sum() / depots).round(),
        opening_cost=generator.integers(0, 200, depots),
        vehicle_cost=int(generator.integers(0, 30)),
    )
    if seed % 2:
        distances = generator.integers(1, 100, (depots + customers,) * 2).tolist()
        return Network.from_dict(network.model_dump() | {"distances": distances})
    return network


def _subsets(members):
    subset = members
    while subset:
        yield subset
        subset = (subset - 1) & members
    yield 0


def exact_cost(network):
    """Try every split of the customers between depots, and of each depot's between routes."""
    points = [(place.x, place.y) for place in network.places]
    distance = network.distances or [[math.dist(a, b) for b in points] for a in points]
    depots, everyone = len(network.depots), range(len(network.customers))

    def load(members):
        return sum(network.customers[each].demand for each in everyone if members >> each & 1)

    @cache
    def one_route(depot, members):
        if load(members) > network.vehicle.capacity:
            return math.inf
        stops = [depots + each for each in everyone if members >> each & 1]
        tours = (pairwise([depot, *order, depot]) for order in permutations(stops))
        return network.vehicle.fixed_cost + min(sum(distance[a][b] for a, b in t) for t in tours)

    @cache
    def routes(depot, members):
        parts = (part for part in _subsets(members) if part)
        return min((one_route(depot, p) + routes(depot, members ^ p) for p in parts), default=0)

    @cache
    def from_depots(depot, members):
        if depot == depots:
            return math.inf if members else 0
        site = network.depots[depot]
        return min(
            site.opening_cost * bool(p) + routes(depot, p) + from_depots(depot + 1, members ^ p)
            for p in _subsets(members)
            if site.capacity is None or load(p) <= site.capacity
        )

    return from_depots(0, 2 ** len(everyone) - 1)
