"""The tour and routing levels."""

import math
from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import Any

import numpy as np

from rlgdm.errors import InputError
from rlgdm.model.graph import NEIGHBOURS, Graph, LevelType
from rlgdm.problems.family import exceeds
from rlgdm.problems.network.graphs import RoutingFeatures, Visits
from rlgdm.problems.simple.tour.graphs import tour_graph

from .given import Breach, Cost, Data, Id, Rules, amounts, number
from .level import PATCH
from .paths import NOWHERE, Path, Paths, reordered

Routes = tuple[Path, ...]
REBUILD_SHARE, SPLIT_SHARE = 0.3, 0.05  # of a routing's moves
MOST_REBUILT = 6  # stops


class Tour(Paths[Path]):
    """An order of the stops. It leaves from any `depot`, and returns if it is `closed`."""

    type = LevelType.TOUR

    def __init__(
        self,
        stops: Iterable[Id],
        distance: Data = 0.0,
        *,
        depot: Id = None,
        closed: bool = True,
        cost: Cost | None = None,
        rules: Rules | None = None,
    ) -> None:
        super().__init__(stops, distance, depot, cost, rules)
        self._closed = closed

    def _path(self, order: Path) -> Path:
        """With what comes before the first stop and after the last."""
        if self._depot is not None:
            return (self._depot, *order, self._depot if self._closed else NOWHERE)
        return (NOWHERE, *order, order[0] if self._closed and order else NOWHERE)

    def price(self, decision: Path) -> float:
        return self.length(self._path(decision))

    def read(self, given: Any) -> Path:
        return self.read_paths([given])[0]

    def start(self, random: Random, previous: Path | None) -> Path:
        own, old = set(self.items), set(previous or ())
        order = tuple(stop for stop in previous or () if stop in own)
        # In a ring, the gap before the first stop is the one after the last.
        first = int(self._closed and self._depot is None)
        for stop in (each for each in self.items if each not in old):
            at = first + self.cheapest_gap(stop, self._path(order)[first:])[1] if order else 0
            order = (*order[:at], stop, *order[at:])
        return order

    def move(self, decision: Path, random: Random) -> Path:
        one = random.randrange(len(decision))
        return reordered(decision, one, decision.index(self.partner(decision[one], random)), random)

    def nodes(self, decision: Path) -> Sequence[Id]:
        return decision[:PATCH]

    def graph(self, decision: Path) -> Graph:
        shown = decision[:PATCH]
        ring = self._closed and self._depot is None and len(shown) == len(decision)
        successor = np.arange(1, len(shown) + 1)
        successor[-1] = 0 if ring else len(shown) - 1
        return tour_graph(self.matrix(shown), successor)


class Routing(Paths[Routes]):
    """Routes from a depot and back, each within `capacity`, and at most `vehicles` of them."""

    type = LevelType.ROUTING

    def __init__(
        self,
        stops: Iterable[Id],
        distance: Data,
        *,
        depot: Id,
        size: Data = 1.0,
        capacity: float | None = None,
        vehicles: int | None = None,
        cost: Cost | None = None,
        rules: Rules | None = None,
    ) -> None:
        super().__init__(stops, distance, depot, cost, rules)
        self._sizes = amounts("size", size)
        self._capacity = math.inf if capacity is None else number("capacity", capacity, 0)
        self._vehicles = math.inf if vehicles is None else int(number("vehicles", vehicles, 1))

    def _load(self, route: Iterable[Id]) -> float:
        return sum(map(self._sizes.__getitem__, route))

    def price(self, decision: Routes) -> float:
        return sum([self.length((self._depot, *route, self._depot)) for route in decision])

    def broken(self, decision: Routes) -> Iterator[Breach]:
        if (spare := len(decision) - self._vehicles) > 0:
            yield f"{len(decision)} routes are more than the {self._vehicles} vehicles", spare
        for index, route in enumerate(decision, start=1):
            if exceeds(load := self._load(route), self._capacity):
                fault = f"route {index} carries {load:g}, over the capacity of {self._capacity:g}"
                yield fault, len(route) * (1 - self._capacity / load)  # in stops

    def groups(self, decision: Routes) -> dict[int, Path]:
        return dict(enumerate(decision, start=1))

    def read(self, given: Any) -> Routes:
        if not isinstance(given, list | tuple):
            raise InputError(f"expected a list of routes (found {given!r:.60})")
        return tuple(filter(None, self.read_paths(given)))

    def start(self, random: Random, previous: Routes | None) -> Routes:
        own, old = set(self.items), {stop for route in previous or () for stop in route}
        new = sorted((s for s in self.items if s not in old), key=lambda s: -self._sizes[s])
        return self._rebuilt(previous or (), old - own, new)

    def _rebuilt(self, decision: Routes, gone: set[Id], stops: Iterable[Id]) -> Routes:
        """Take some stops out, and put each of `stops` where it costs least and fits."""
        routes = [
            r if gone.isdisjoint(r) else tuple(s for s in r if s not in gone) for r in decision
        ]
        routes, depot = [route for route in routes if route], self._depot
        for stop in stops:
            if len(routes) < self._vehicles and () not in routes:
                routes.append(())
            loads = [self._load(route) + self._sizes[stop] for route in routes]
            roomy = [i for i, load in enumerate(loads) if not exceeds(load, self._capacity)]
            (_, at), index = min(
                (self.cheapest_gap(stop, (depot, *routes[index], depot)), index)
                for index in roomy or [loads.index(min(loads))]
            )
            routes[index] = (*routes[index][:at], stop, *routes[index][at:])
        return tuple(filter(None, routes))

    def move(self, decision: Routes, random: Random) -> Routes:
        stop, draw = random.choice(self.items), random.random()
        if draw < REBUILD_SHARE:
            stops = [stop, *self.near(stop)[: random.randrange(MOST_REBUILT)]]
            random.shuffle(stops)
            return self._rebuilt(decision, set(stops), stops)
        routes, partner = list(decision), self.partner(stop, random)
        a, b = (next(i for i, r in enumerate(routes) if each in r) for each in (stop, partner))
        one, other = routes[a], routes[b]
        i, j = one.index(stop), other.index(partner)
        if draw > 1 - SPLIT_SHARE and len(routes) < self._vehicles:
            routes[a : a + 1] = one[:i], one[i:]
        elif a == b:
            routes[a] = reordered(one, i, j, random)
        else:
            routes[a], routes[b] = _exchanged(one, i, other, j, random)
        return tuple(filter(None, routes))

    def nodes(self, decision: Routes) -> Sequence[Id]:
        return [stop for route in decision for stop in route][:PATCH]

    def graph(self, decision: Routes) -> Graph:
        shown, depot, legs = self.nodes(decision), self._depot, self.legs
        count, rows = len(shown), list[tuple[float, ...]]()
        for index, route in enumerate(decision):
            path, load = (depot, *route, depot), self._load(route)
            for place, (last, stop, then) in enumerate(zip(path, path[1:], path[2:], strict=False)):
                before = len(rows) - 1 if place else -1
                after = len(rows) + 1 if place + 1 < len(route) else -1
                lengths = legs[last, stop], legs[stop, then], legs[depot, stop] + legs[stop, depot]
                rows.append((index, len(route), before, after, *lengths, self._sizes[stop], load))
        table = np.array(rows[:count], float).clip(min=-1).T
        route_of, size, before_, after_ = table[:4].astype(np.int64)
        arriving, leaving, trip, demand, loads = table[4:].clip(min=0)
        matrix = self.matrix(shown).clip(min=0)
        order = (matrix + np.diag([np.inf] * count)).argsort(1)
        neighbours = order[:, np.arange(NEIGHBOURS) % max(count - 1, 1)]
        near = np.take_along_axis(matrix, neighbours, 1)
        capacity = min(self._capacity, self._load(self.items)) or 1.0
        ends = np.minimum(before_, after_) < 0
        follows = (neighbours == before_[:, None]) | (neighbours == after_[:, None])
        together = route_of[neighbours] == route_of[:, None]
        features = RoutingFeatures(neighbours, near, near[:, :5].mean() or trip.mean() or 1.0)
        visits = Visits(ends, size, arriving, leaving, trip, demand, loads, capacity)
        return features.of(visits, follows, together)


def _exchanged(one: Path, i: int, other: Path, j: int, random: Random) -> tuple[Path, Path]:
    """Between two routes: move a stop beside the other, swap the two, or swap the tails."""
    draw = random.random()
    if draw < 0.4:
        j += draw < 0.2
        return one[:i] + one[i + 1 :], (*other[:j], one[i], *other[j:])
    if draw < 0.7:
        return (*one[:i], other[j], *one[i + 1 :]), (*other[:j], one[i], *other[j + 1 :])
    if draw < 0.85:
        return one[: i + 1] + other[j:], other[:j] + one[i + 1 :]
    return one[: i + 1] + other[: j + 1][::-1], one[i + 1 :][::-1] + other[j + 1 :]
