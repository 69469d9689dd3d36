"""A tour problem as arrays: the set-up that threads share."""

from collections.abc import Sequence
from itertools import permutations
from typing import Self

import numpy as np

from rlgdm.arrays import Floats, Ints
from rlgdm.problems.family import TOLERANCE
from rlgdm.problems.network.legs import nearest
from rlgdm.problems.network.roads import blocks

from .data import GEO_PI, GEO_RADIUS, Metric, TravellingSalesman
from .kernels.tours import Atlas

NEAR = 10  # the cities that a move may join to each
MOST_ENUMERATED = 7  # cities, whose 720 tours are all tried


def _on_the_globe(axes: Floats) -> Floats:
    """Unit vectors, from latitudes and longitudes in degrees with minutes after the point."""
    minutes, degrees = np.modf(axes[:2])
    north, east = GEO_PI * (degrees + 5 * minutes / 3) / 180
    return np.array([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)])


def _distances(metric: Metric, axes: Floats, rows: slice) -> Floats:
    if metric == "tsplib-geo":
        cosine = sum(axis[rows, None] * axis for axis in axes)
        return np.asarray(np.floor(GEO_RADIUS * np.arccos(np.clip(cosine, -1, 1)) + 1))
    gaps = axes[:, rows, None] - axes[:, None]
    if metric in ("manhattan", "maximum"):
        return np.asarray(abs(gaps).sum(0) if metric == "manhattan" else abs(gaps).max(0))
    squares = np.square(gaps, out=gaps).sum(0)
    return np.asarray(np.sqrt(squares / 10 if metric == "tsplib-att" else squares))


def _legs(problem: TravellingSalesman) -> Floats:
    count, metric = len(problem.cities), problem.metric
    axes = np.array([(city.x or 0, city.y or 0, city.z) for city in problem.cities], float).T
    axes = _on_the_globe(axes) if metric == "tsplib-geo" else axes[: 2 + axes[2].any()].copy()
    cost = np.empty((count, count))
    for rows in blocks(count):
        cost[rows] = (
            problem.distances[rows] if problem.distances else _distances(metric, axes, rows)
        )
        if problem.rounding == "up":
            np.ceil(cost[rows] - TOLERANCE, out=cost[rows])
        elif problem.rounding == "nearest":
            # Unlike a network's, with no tolerance: TSPLIB's optimum for tsp225 depends on it.
            np.floor(cost[rows] + 0.5, out=cost[rows])
    np.fill_diagonal(cost, 0)
    return cost


class Instance:
    def __init__(self, cities: Sequence[str], cost: Floats, symmetric: bool) -> None:
        self.cities, self.solved = cities, len(cities) <= MOST_ENUMERATED
        near = nearest(cost, np.arange(len(cost)), 1 + NEAR)[:, 1:].astype(np.int64)
        reach = np.take_along_axis(cost, near, 1)
        self.atlas = Atlas(cost, near, reach, symmetric)
        # What a small detour costs. A median, as a forbidden leg may be given a huge length.
        self.unit = 0.0 if self.solved else float(np.median(reach[:, 5] - reach[:, 0]))

    @classmethod
    def of(cls, problem: TravellingSalesman) -> Self:
        cost = _legs(problem)
        symmetric = problem.distances is None or np.array_equal(cost, cost.T)
        return cls([city.id for city in problem.cities], cost, symmetric)

    def length(self, orders: Ints) -> Floats:
        return np.asarray(self.atlas.cost[orders, np.roll(orders, -1, -1)].sum(-1))

    def completed(self, given: list[int]) -> Ints:
        """Go on from the given cities to the nearest that is left, again and again."""
        order, barred = [*given] or [0], np.zeros(len(self.cities))
        barred[order] = np.inf
        while len(order) < len(barred):
            order.append(int((self.atlas.cost[order[-1]] + barred).argmin()))
            barred[order[-1]] = np.inf
        return np.array(order)

    def enumerated(self) -> Ints:
        orders = np.array([(0, *rest) for rest in permutations(range(1, len(self.cities)))])
        return np.asarray(orders[self.length(orders).argmin()])
