"""Random graphs: uniform, geometric, or with a hidden colouring."""

import numpy as np

from rlgdm.arrays import Ints
from rlgdm.errors import InputError

from .data import MOST_NODES, Colouring

EXAMPLE_DEGREE = 40  # on average, which keeps the largest example within the limit on edges


def _uniform_edges(size: int, density: float, generator: np.random.Generator) -> Ints:
    return np.argwhere(np.triu(generator.random((size, size), np.float32) < density, 1))


def random_edges(size: int, generator: np.random.Generator) -> Ints:
    """Pairs of nodes, counted from 0."""
    density, draw = generator.uniform(0.08, 0.6), generator.random()
    if draw < 0.2:
        points = generator.random(size) + 1j * generator.random(size)
        return np.argwhere(np.triu(abs(points[:, None] - points) ** 2 < density / 3, 1))
    edges = _uniform_edges(size, density, generator)
    if draw < 0.5:
        hidden = generator.integers(generator.integers(3, 12), size=size)
        edges = edges[hidden[edges[:, 0]] != hidden[edges[:, 1]]]
    return edges


def _named(size: int, edges: Ints) -> Colouring:
    nodes = [f"N{node + 1}" for node in range(size)]
    return Colouring(nodes=nodes, edges=[(nodes[a], nodes[b]) for a, b in edges.tolist()])


def generate(size: int, generator: np.random.Generator) -> Colouring:
    return _named(size, random_edges(size, generator))


def example(size: int, seed: int) -> Colouring:
    if not 1 <= size <= MOST_NODES:
        raise InputError(f"the size must be from 1 to {MOST_NODES:,} nodes")
    density = min(0.5, EXAMPLE_DEGREE / size)
    return _named(size, _uniform_edges(size, density, np.random.default_rng(seed)))
