"""Solved tours, for Algorithm 1."""

import numpy as np

from rlgdm.engine.curriculum import Lesson
from rlgdm.problems.compiled import seeded

from .generate import random_distances
from .graphs import tour_graph
from .instance import Instance
from .kernels.search import anneal, search_from
from .kernels.tours import order_of
from .state import SPAN

SOLVING_WORK = 1_000_000  # at each of the temperatures
TEMPERATURES = (1.0, 0.3, 0.1)


def tour_lesson(generator: np.random.Generator, steps: int) -> Lesson:
    """Noise moves cities to random places, and ends with all of them moved.

    To recover: the legs, and the cities whose legs are their cheapest. Half of the lessons are
    cut into paths, as a patch of a larger plan is.
    """
    size = int(generator.integers(24, 73))
    cost, cities, rng = random_distances(size, generator), np.arange(size), seeded(generator)
    instance = Instance([""] * size, cost, np.array_equal(cost, cost.T))
    search = search_from(cities, float(instance.length(cities)))
    for heat in TEMPERATURES:
        anneal(instance.atlas, search, cities, SPAN, heat * instance.unit, SOLVING_WORK, rng)
    solved = order_of(search.best)
    ends = generator.random(size) < generator.choice([0, 0.15])
    onset, random, graphs = generator.random(size), generator.uniform(0, size, size), []
    for noise in np.linspace(0, 1, steps + 1):
        order = solved[np.where(onset < noise, random, cities).argsort()]
        successor = np.roll(order, -1)[order.argsort()]
        graphs.append(tour_graph(cost, np.where(ends, cities, successor)))

    place = solved.argsort()
    apart = (place[graphs[0].neighbours] - place[:, None]) % size
    symmetric = instance.atlas.symmetric  # then a tour is as good backwards
    legs = (apart == 1) | (symmetric & (apart == size - 1))
    return Lesson(graphs, legs[:, : 1 + symmetric].all(1), legs)
