"""Random networks, for examples and for training."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from rlgdm.arrays import Floats
from rlgdm.errors import InputError

from .data import MOST_CUSTOMERS, Network

SIDE = 100.0  # of the square that everything lies in


def between(generator: np.random.Generator, low: float, high: float) -> float:
    """Uniform in its logarithm."""
    return math.exp(generator.uniform(math.log(low), math.log(high)))


@dataclass(frozen=True)
class Shape:
    customers: int
    depots: int
    towns: int = 5
    rural: float = 0.4  # the share of customers outside towns
    stops: float = 8  # on a full route
    demands: tuple[int, int] = (5, 25)
    needed: float = 2.6  # how many average depots hold all demand; below 1, any one does
    capacity_spread: float = 0.2  # the standard deviation of the logarithm
    rent: float = 0.5  # the needed depots' opening cost, over a rough cost of all routes
    vehicle_cost: float = 10

    @classmethod
    def random(cls, customers: int, generator: np.random.Generator) -> Self:
        depots = round(between(generator, 5, 30))
        return cls(
            customers,
            depots,
            towns=round(between(generator, 1, 12)),
            rural=float(generator.choice([0, 0.2, 0.5, 1])),
            stops=between(generator, 4, 20),
            demands=[(11, 20), (1, 20), (1, 100)][generator.integers(3)],
            needed=0.2
            if generator.random() < 0.25
            else between(generator, 1.5, max(min(depots, customers / 5) * 0.6, 1.5)),
            capacity_spread=float(generator.choice([0, 0.15, 0.8])),
            rent=between(generator, 0.02, 3),
            vehicle_cost=float(generator.choice([0, 10, 20])),
        )


def _positions(shape: Shape, generator: np.random.Generator) -> Floats:
    centres = generator.uniform(0.1 * SIDE, 0.9 * SIDE, (shape.towns, 2))
    in_town = generator.normal(generator.choice(centres, shape.customers), 0.07 * SIDE)
    rural = generator.random((shape.customers, 1)) < shape.rural
    return np.where(rural, generator.uniform(0, SIDE, in_town.shape), in_town)


def generate(shape: Shape, generator: np.random.Generator) -> Network:
    """A network that has a plan: with all depots open, there is room to spare."""
    demand = generator.integers(*shape.demands, shape.customers, endpoint=True)
    size = generator.lognormal(0, shape.capacity_spread, shape.depots)
    size /= size.mean()
    capacity = np.ceil(size * demand.sum() / min(shape.needed, shape.depots * 0.8))
    if capacity.sum() < demand.sum() + shape.depots * demand.max():
        capacity += demand.max()
    needed = max(shape.needed, 2)
    routing = SIDE * (0.7 * shape.customers / shape.stops / needed**0.5 + shape.customers**0.5 / 2)
    rent = shape.rent * routing / needed * size**0.9 * generator.uniform(0.8, 1.2, shape.depots)
    return Network.from_arrays(
        depots=generator.uniform(0, SIDE, (shape.depots, 2)).round(1),
        customers=_positions(shape, generator).round(1),
        demand=demand,
        vehicle_capacity=max(round(shape.stops * demand.mean()), int(demand.max())),
        depot_capacity=capacity,
        opening_cost=rent.round(),
        vehicle_cost=shape.vehicle_cost,
    )


def example_shape(size: int) -> Shape:
    if not 1 <= size <= MOST_CUSTOMERS:
        raise InputError(f"the size must be from 1 to {MOST_CUSTOMERS:,} customers")
    depots = max(round(size**0.5), 2)
    return Shape(size, depots, towns=max(depots // 2, 1), needed=0.26 * depots)


def example(size: int, seed: int) -> Network:
    return generate(example_shape(size), np.random.default_rng(seed))


def layered(customers: int, sites: tuple[int, ...], generator: np.random.Generator) -> Network:
    """With so many sites in each echelon, from the customers upwards.

    Each echelon has larger, dearer vehicles and sites than the last, over a wider square. As in the
    public two-echelon sets, one vehicle holds one and a half times the largest site below.
    """
    shape = Shape(customers, sites[0], needed=0.35 * sites[0], rent=0.3)
    lowest = generate(shape, generator).model_dump(exclude_none=True)
    demand = sum(customer["demand"] for customer in lowest["customers"])
    names = [f"tier {level + 1}" for level in range(len(sites))]
    depots = below = [depot | {"echelon": names[0]} for depot in lowest["depots"]]
    vehicles = [lowest.pop("vehicle") | {"id": "V1", "echelon": names[0]}]
    for level, count in enumerate(sites[1:], start=1):
        largest = max(depot["capacity"] for depot in below)
        rent = 1.5 * np.mean([depot["opening_cost"] for depot in below])
        reach = SIDE * (0.5 + 0.2 * level)
        below = [
            {
                "id": f"T{level + 1}-{index + 1}",
                "echelon": names[level],
                "x": round(generator.uniform(-reach, reach) + SIDE / 2, 1),
                "y": round(generator.uniform(-reach, reach) + SIDE / 2, 1),
                "capacity": math.ceil(
                    max(largest, demand / count, demand * generator.uniform(0.55, 1.1))
                ),
                "opening_cost": round(rent * generator.uniform(0.7, 1.3)),
            }
            for index in range(count)
        ]
        depots = below + depots
        costs = {"fixed_cost": 5 * level * shape.vehicle_cost, "distance_cost": 1 + level}
        vehicles += [
            {"id": f"V{level + 1}", "echelon": names[level], "capacity": 1.5 * largest} | costs
        ]
    echelons = [{"id": name} for name in reversed(names)]
    return Network.from_dict(
        lowest | {"depots": depots, "vehicles": vehicles, "echelons": echelons}
    )


def layered_example(size: int, seed: int) -> Network:
    return layered(size, (5, 3), np.random.default_rng(seed))
