"""Random assignment problems: costs that are uniform, distances, or effort times a rate."""

import numpy as np

from rlgdm.arrays import Floats
from rlgdm.errors import InputError

from .data import MOST_A_SIDE, LinearAssignment


def random_costs(size: int, generator: np.random.Generator) -> Floats:
    """Half are square, with `size` agents and as many tasks."""
    tasks = size if generator.random() < 0.5 else max(round(size * generator.uniform(0.5, 1.5)), 1)
    draw, uniform = generator.random(), generator.random((size, tasks))
    if draw < 0.4:
        return np.ceil(uniform * int(generator.choice([10, 100, 1000])))
    if draw < 0.7:
        offsets = generator.random((size, 1, 2)) - generator.random((tasks, 2))
        return np.asarray(1000 * np.linalg.norm(offsets, axis=2)).round()
    usual = generator.uniform(1, 3, (size, 1)) * generator.uniform(10, 100, tasks)
    return np.asarray(usual * (1 + 2 * uniform)).round()


def generate(size: int, generator: np.random.Generator) -> LinearAssignment:
    return LinearAssignment.from_arrays(costs=random_costs(size, generator))


def example(size: int, seed: int) -> LinearAssignment:
    if not 1 <= size <= MOST_A_SIDE:
        raise InputError(f"the size must be from 1 to {MOST_A_SIDE:,} agents")
    costs = np.random.default_rng(seed).integers(1, 101, (size, size))
    return LinearAssignment.from_arrays(costs=costs)
