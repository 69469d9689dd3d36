"""Iterated 3-opt: kick the tour, descend from the cities disturbed, and accept as annealing does.

On an asymmetric problem only the moves that keep every path's direction are made.
"""

from typing import NamedTuple

import numpy as np

from rlgdm.arrays import Flags, Ints
from rlgdm.problems.compiled import Rng, below, inlined, kernel, tolerated_rise

from .tours import Atlas, Tour, ahead, copy, flip, measure, steps_to, tour_of

ROUND_OFF = 1e-12  # a share of the tour's length, below which a gain may be no gain
LOOK_WORK, KICK_WORK = 4, 60  # for each candidate, and for each kick
CITIES_A_WORK = 5  # in copying a tour
AWAKE, WORK = range(2)  # places in `Search.tally`


class Search(NamedTuple):
    current: Tour
    kept: Tour  # to go back to, if the kick does not pay
    best: Tour
    stack: Ints  # the cities to look at
    awake: Flags  # whether each city is on the stack
    tally: Ints


def search_from(order: Ints, length: float) -> Search:
    current, kept, best = (tour_of(order, length) for _ in range(3))
    awake, tally = np.ones(len(order), np.bool_), np.zeros(16, np.int64)
    tally[AWAKE] = len(order)
    return Search(current, kept, best, order.copy(), awake, tally)


@inlined
def _wake(search: Search, city: int) -> None:
    if not search.awake[city]:
        search.awake[city] = True
        search.stack[search.tally[AWAKE]] = city
        search.tally[AWAKE] += 1


@inlined
def _flip(search: Search, first: int, last: int, way: int) -> None:
    """The cities at both cuts get another look."""
    tour = search.current
    for city in (ahead(tour, first, -way), first, last, ahead(tour, last, way)):
        _wake(search, city)
    search.tally[WORK] -= flip(tour, first, last, way) + 4 * LOOK_WORK


@inlined
def _reverse(atlas: Atlas, search: Search, b: int, c: int, way: int, gain: float) -> bool:
    """With a-b cut and a-c joined, cut after c: 2-opt, or two such moves in a chain."""
    tour, cost = search.current, atlas.cost
    d, least = ahead(tour, c, way), ROUND_OFF * tour.length[0]
    gain += cost[c, d]
    if gain - cost[b, d] > least:
        _flip(search, b, c, way)
        tour.length[0] -= gain - cost[b, d]
        return True
    span = steps_to(tour, b, c, way)
    for rank in range(atlas.near.shape[1]):
        e, left = atlas.near[d, rank], gain - atlas.reach[d, rank]
        if left <= 0:
            break
        search.tally[WORK] -= LOOK_WORK
        f = ahead(tour, e, way if steps_to(tour, b, e, way) < span else -way)
        left += cost[e, f] - cost[b, f]
        if left > least and e != c:
            _flip(search, b, c, way)
            _flip(search, d, f, way)
            tour.length[0] -= left
            return True
    return False


@inlined
def _shift(atlas: Atlas, search: Search, b: int, c: int, way: int, gain: float) -> bool:
    """With a-b cut and a-c joined, cut before c, and put the path b…d elsewhere: Or-opt."""
    tour, cost = search.current, atlas.cost
    d, least = ahead(tour, c, -way), ROUND_OFF * tour.length[0]
    gain += cost[d, c]
    span = steps_to(tour, b, c, way)
    for rank in range(atlas.near.shape[1]):
        e, left = atlas.near[d, rank], gain - atlas.reach[d, rank]
        if left <= 0:
            break
        search.tally[WORK] -= LOOK_WORK
        if steps_to(tour, b, e, way) <= span:
            continue
        for turned in range(1 + atlas.symmetric):
            f = ahead(tour, e, way if turned else -way)
            closed = left + cost[f, e] - cost[f, b]
            if closed > least and f != b:
                last = e if turned else f
                _flip(search, b, last, way)
                _flip(search, last, c, way)
                if not turned:
                    _flip(search, d, b, way)
                tour.length[0] -= closed
                return True
    return False


@inlined
def _improve(atlas: Atlas, search: Search, a: int) -> None:
    """Make the first move that gains by joining `a` to a nearer city."""
    for side in range(1 + atlas.symmetric):
        way = 1 - 2 * side
        b = ahead(search.current, a, way)
        for rank in range(atlas.near.shape[1]):
            c, gain = atlas.near[a, rank], atlas.cost[a, b] - atlas.reach[a, rank]
            search.tally[WORK] -= 2 * LOOK_WORK
            if gain <= 0:
                break
            if atlas.symmetric and _reverse(atlas, search, b, c, way, gain):
                return
            if _shift(atlas, search, b, c, way, gain):
                return


@inlined
def _kick(atlas: Atlas, search: Search, start: int, span: int, rng: Rng) -> None:
    """The double bridge: the three short paths after `start` come in the opposite order."""
    tour, cost = search.current, atlas.cost
    span = min(span, (len(tour.ring) - 1) // 3)
    one = ahead(tour, start, 1 + below(rng, span))  # each path's last city
    two = ahead(tour, one, 1 + below(rng, span))
    three = ahead(tour, two, 1 + below(rng, span))
    first, second, third = ahead(tour, start, 1), ahead(tour, one, 1), ahead(tour, two, 1)
    end = ahead(tour, three, 1)
    cut = cost[start, first] + cost[one, second] + cost[two, third] + cost[three, end]
    joined = cost[start, third] + cost[three, second] + cost[two, first] + cost[one, end]
    for head, tail in ((first, three), (three, third), (two, second), (one, first)):
        _flip(search, head, tail, 1)
    tour.length[0] += joined - cut


@inlined
def _record(atlas: Atlas, search: Search) -> None:
    if search.current.length[0] < (1 - ROUND_OFF) * search.best.length[0]:
        measure(atlas, search.current)
        search.tally[WORK] -= len(search.stack)
        if search.current.length[0] < search.best.length[0]:
            copy(search.current, search.best)


@kernel
def anneal(
    atlas: Atlas, search: Search, starts: Ints, span: int, temperature: float, work: int, rng: Rng
) -> None:
    """Kicks begin at any of `starts`. A descent that is cut short goes on in the next call."""
    current, kept, tally = search.current, search.kept, search.tally
    measure(atlas, current)
    measure(atlas, kept)
    tally[WORK] = work
    while True:
        while tally[AWAKE] > 0 and tally[WORK] > 0:
            tally[AWAKE] -= 1
            city = search.stack[tally[AWAKE]]
            search.awake[city] = False
            _improve(atlas, search, city)
        _record(atlas, search)
        if tally[WORK] <= 0:
            return
        if current.length[0] - kept.length[0] <= tolerated_rise(rng, temperature):
            copy(current, kept)
        else:
            copy(kept, current)
        _kick(atlas, search, starts[below(rng, len(starts))], span, rng)
        tally[WORK] -= KICK_WORK + len(search.stack) // CITIES_A_WORK
