"""A few good schedules that are kept apart, less so as the run goes on.

That follows Constantino and Segura (2022).
"""

from typing import NamedTuple

import numpy as np

from rlgdm.arrays import Ints

from .timetable import Schedule


class Elite(NamedTuple):
    schedule: Schedule
    machine: Ints  # by task
    place: Ints  # on it


def elite(schedule: Schedule, machine: Ints) -> Elite:
    """`machine` is by mode."""
    own = machine[schedule.mode]
    lines = schedule.order[np.argsort(own[schedule.order], kind="stable")]
    place = np.empty(len(own), np.int64)
    place[lines] = np.arange(len(own)) - np.searchsorted(own[lines], own[lines])
    return Elite(schedule, own, place)


MOVED = 2  # places that a change of machine counts as


def distance(one: Elite, other: Elite) -> int:
    return int(np.where(one.machine == other.machine, abs(one.place - other.place), MOVED).sum())


class Elites:
    def __init__(self) -> None:
        self.members: list[Elite] = []  # the best first
        self._apart = np.zeros((0, 0))
        self.spread = 0.0  # the mean distance when it first filled

    def admit(self, new: Elite, size: int, closeness: float) -> None:
        """When it is full, the worse of two within `closeness` of the spread goes, or the worst."""
        place = sum(each.schedule.score < new.schedule.score for each in self.members)
        distances = [float(distance(new, each)) for each in self.members]
        self._apart = np.insert(self._apart, place, distances, 0)
        distances.insert(place, np.inf)
        self._apart = np.insert(self._apart, place, distances, 1)
        self.members.insert(place, new)
        while len(self.members) > size:
            if not self.spread:
                self.spread = float(self._apart[np.isfinite(self._apart)].mean())
            nearest = np.unravel_index(self._apart.argmin(), self._apart.shape)
            crowded = self._apart[nearest] <= closeness * self.spread
            dropped = int(max(nearest)) if crowded else len(self.members) - 1
            del self.members[dropped]
            self._apart = np.delete(np.delete(self._apart, dropped, 0), dropped, 1)
