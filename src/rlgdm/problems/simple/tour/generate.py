"""Random tours: cities that are uniform or clustered, and distances that no map has."""

import numpy as np

from rlgdm.arrays import Floats
from rlgdm.errors import InputError

from .data import MOST_CITIES, TravellingSalesman

SIDE = 10_000


def _points(size: int, generator: np.random.Generator) -> Floats:
    if generator.random() < 0.5:
        return SIDE * generator.random((size, 2))
    centres = generator.random((generator.integers(2, 9), 2))
    scatter = generator.normal(0, generator.uniform(0.02, 0.1), (size, 2))
    return np.asarray(SIDE * (generator.choice(centres, size) + scatter))


def random_distances(size: int, generator: np.random.Generator) -> Floats:
    """Straight lines, city blocks, one-way detours, or a table of random numbers."""
    draw = generator.random()
    if draw < 0.75:
        points = _points(size, generator)
        cost = np.linalg.norm(points[:, None] - points, 1 if draw < 0.1 else 2, axis=2)
        if draw > 0.6:
            cost *= generator.uniform(1, 2, cost.shape)
    else:
        cost = generator.uniform(1, generator.choice([20, 100, 1000]), (size, size))
        if draw < 0.82:
            cost = np.minimum(cost, cost.T)
    np.fill_diagonal(cost, 0)
    return np.asarray(cost.round())


def generate(size: int, generator: np.random.Generator) -> TravellingSalesman:
    return TravellingSalesman.from_arrays(distances=random_distances(size, generator))


def example(size: int, seed: int) -> TravellingSalesman:
    if not 1 <= size <= MOST_CITIES:
        raise InputError(f"the size must be from 1 to {MOST_CITIES:,} cities")
    points = np.random.default_rng(seed).integers(SIDE, size=(size, 2))
    return TravellingSalesman.from_arrays(points=points, rounding="nearest")
