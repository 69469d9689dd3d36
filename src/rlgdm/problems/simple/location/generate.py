"""Random facility-location problems: generated networks, served by direct deliveries."""

import numpy as np

from rlgdm.problems.network import generate as networks

from .data import FacilityLocation


def generate(shape: networks.Shape, generator: np.random.Generator) -> FacilityLocation:
    network = networks.generate(shape, generator)
    depots = np.array([(depot.x, depot.y) for depot in network.depots], float)
    customers = np.array([(each.x, each.y) for each in network.customers], float)
    demand = np.array([customer.demand for customer in network.customers])
    distance = np.linalg.norm(customers[:, None] - depots, axis=2)
    return FacilityLocation.from_arrays(
        costs=(2 * distance * demand[:, None] / (shape.stops * demand.mean())).round(2),
        demand=demand,
        opening_cost=[depot.opening_cost for depot in network.depots],
        depot_capacity=np.array([depot.capacity for depot in network.depots]),
    )


def example(size: int, seed: int) -> FacilityLocation:
    return generate(networks.example_shape(size), np.random.default_rng(seed))
