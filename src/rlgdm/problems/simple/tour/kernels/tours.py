"""A tour as a ring of cities. Every move is made of `flip`."""

from typing import NamedTuple

import numpy as np

from rlgdm.arrays import Floats, Ints
from rlgdm.problems.compiled import inlined


class Atlas(NamedTuple):
    cost: Floats  # [from, to]
    near: Ints  # [city, rank]: its cheapest successors, in order
    reach: Floats  # [city, rank]: their costs
    symmetric: bool


class Tour(NamedTuple):
    ring: Ints
    place: Ints  # of each city in the ring
    heading: Ints  # one number: 1 if the tour runs up the ring, -1 if down
    length: Floats  # one number


def tour_of(order: Ints, length: float) -> Tour:
    return Tour(order.copy(), order.argsort(), np.ones(1, np.int64), np.array([length], float))


def order_of(tour: Tour) -> Ints:
    return tour.ring[:: tour.heading[0]].copy()


@inlined
def ahead(tour: Tour, city: int, steps: int) -> int:
    """The city so many steps on, or back if negative, within one lap."""
    place = tour.place[np.uint64(city)] + steps * tour.heading[0]
    return int(tour.ring[place - len(tour.ring) if place >= len(tour.ring) else place])


@inlined
def steps_to(tour: Tour, start: int, end: int, way: int) -> int:
    """`way` is 1 along the tour and -1 against it."""
    steps = (tour.place[np.uint64(end)] - tour.place[np.uint64(start)]) * way * tour.heading[0]
    return int(steps + len(tour.ring) if steps < 0 else steps)


@inlined
def flip(tour: Tour, first: int, last: int, way: int) -> int:
    """Reverse the path from `first` to `last`. Returns the work."""
    count, size = len(tour.ring), steps_to(tour, first, last, way) + 1
    low, high = tour.place[first], tour.place[last]
    if way != tour.heading[0]:
        low, high = high, low
    if 2 * size > count:  # reversing the rest, and the heading, gives the same tour
        low, high, size = high + 1, low - 1, count - size
        tour.heading[0] = -tour.heading[0]
    for _ in range(size // 2):
        low, high = 0 if low == count else low, count - 1 if high < 0 else high
        one, other = tour.ring[np.uint64(low)], tour.ring[np.uint64(high)]
        tour.ring[np.uint64(low)], tour.ring[np.uint64(high)] = other, one
        tour.place[np.uint64(other)], tour.place[np.uint64(one)] = low, high
        low, high = low + 1, high - 1
    return size // 2


@inlined
def measure(atlas: Atlas, tour: Tour) -> None:
    """Add up the length afresh, as sums of gains drift."""
    length = 0.0
    for city in range(len(tour.ring)):
        length += atlas.cost[city, ahead(tour, city, 1)]
    tour.length[0] = length


@inlined
def copy(source: Tour, target: Tour) -> None:
    for index in range(len(source.ring)):
        target.ring[index] = source.ring[index]
    for index in range(len(source.ring)):
        target.place[index] = source.place[index]
    target.heading[0], target.length[0] = source.heading[0], source.length[0]
