"""What the levels share that put stops in order."""

from collections import Counter
from collections.abc import Iterable, Sequence
from heapq import nsmallest
from itertools import pairwise
from random import Random
from typing import Any

import numpy as np

from rlgdm.arrays import Floats
from rlgdm.errors import InputError

from .given import Cost, Data, Id, Rules, Table, entry, listed, resolved
from .level import Level

Path = tuple[Id, ...]
NOWHERE = ...  # the end of an open path, at no distance from anything; the same in every process
NEAR = 8
FAR_SHARE = 0.15  # of partners, which are drawn blindly: other costs may favour a long leg
LONGEST_STRING = 3


class Paths[Decision](Level[Decision]):
    def __init__(
        self, stops: Iterable[Id], distance: Data, depot: Id, cost: Cost | None, rules: Rules | None
    ) -> None:
        super().__init__(stops, cost=cost, rules=rules)
        if depot is not None and depot in self.items:
            raise InputError(f"the depot {depot!r} is also a stop; give it an id of its own")
        self._depot = depot

        def leg(ends: tuple[Id, Id]) -> float:
            free = ends[0] is NOWHERE or ends[1] is NOWHERE or ends[0] == ends[1]
            return 0.0 if free else entry("distance", distance, *ends)

        self.legs = Table(leg, distance)
        self._near: dict[Id, list[Id]] = {}

    def length(self, path: Iterable[Id]) -> float:
        return sum(map(self.legs.__getitem__, pairwise(path)))

    def matrix(self, stops: Sequence[Id]) -> Floats:
        legs = self.legs
        return np.array([[legs[one, other] for other in stops] for one in stops], float)

    def near(self, stop: Id) -> list[Id]:
        if stop not in self._near:
            others = (each for each in self.items if each != stop)
            self._near[stop] = nsmallest(NEAR, others, key=lambda each: self.legs[stop, each])
        return self._near[stop]

    def partner(self, stop: Id, random: Random) -> Id:
        near = self.near(stop)
        if not near or random.random() < FAR_SHARE:
            return random.choice(self.items)
        return near[int(len(near) * random.random() ** 2)]

    def cheapest_gap(self, stop: Id, path: Sequence[Id]) -> tuple[float, int]:
        """The least detour, and the leg of `path` that it replaces."""
        legs = self.legs
        detours = [legs[a, stop] + legs[stop, b] - legs[a, b] for a, b in pairwise(path)]
        least = min(detours)
        return least, detours.index(least)

    def read_paths(self, given: Any) -> list[Path]:
        """Together they must hold each stop once."""
        if not all(isinstance(each, list | tuple) for each in given):
            raise InputError(f"expected stops in a list (found {given!r:.60})")
        stops = resolved("stop", [stop for path in given for stop in path], self.items)
        visits, unread = Counter(stops), iter(stops)
        if wrong := [stop for stop in self.items if visits[stop] != 1]:
            raise InputError(f"each stop must come exactly once, unlike {listed(wrong)}")
        return [tuple(next(unread) for _ in path) for path in given]


def reordered(path: Path, one: int, other: int, random: Random) -> Path:
    """Bring the stops at two places together by a reversal or a moved string, or swap them."""
    low, high, draw = min(one, other), max(one, other), random.random()
    if low == high:
        return path[one:] + path[:one]
    if draw < 0.4:
        low, high = (low + 1, high + 1) if draw < 0.2 else (low, high)
        return path[:low] + path[low:high][::-1] + path[high:]
    if draw < 0.5:
        return (*path[:low], path[high], *path[low + 1 : high], path[low], *path[high + 1 :])
    end = min(one + random.randint(1, LONGEST_STRING), other if other > one else len(path))
    string, rest = path[one:end], path[:one] + path[end:]
    at = other if other < one else other - len(string)
    return (
        rest[:at] + string[::-1] + rest[at:]
        if draw < 0.75
        else (rest[: at + 1] + string + rest[at + 1 :])
    )
