"""Whole numbers for a shop's times, so that work fills a shift exactly."""

import numpy as np
from numpy.typing import ArrayLike

from rlgdm.arrays import Floats, Ints

from .kernels.layout import NEVER
from .rules import Rules

FINEST = 864_000_000  # ticks in a unit: exact for six decimals, thirds, and the seconds of a day


class Ticks:
    """A tick is the longest time that divides all the shop's, so bounds can be rounded up."""

    def __init__(self, rules: Rules) -> None:
        times = [rules.now, *rules.transports.values(), *rules.calendars.edges()]
        times += (time for task in rules.tasks for time in (task.wait, *task.durations.values()))
        times += (time for order in rules.orders for time in (order.release, order.due))
        times += (time for pairs in rules.setups.values() for time in pairs.values())
        times += (time for slot in rules.pinned.values() for time in (slot.start, slot.end))
        times += (end for _, end in rules.changeovers.values())
        finite = np.array(times)[np.isfinite(times)]
        self._length = int(np.gcd.reduce(_fine(finite))) or FINEST
        self.unit = self._length / FINEST

    def of(self, times: ArrayLike) -> Ints:
        """An infinite time is `NEVER`."""
        numbers = np.asarray(times, float)
        finite = np.isfinite(numbers)
        ticks = (_fine(np.where(finite, numbers, 0)) + self._length // 2) // self._length
        return np.where(finite, ticks, np.where(numbers < 0, -NEVER, NEVER))

    def times(self, ticks: Ints) -> Floats:
        return ticks * float(self._length) / FINEST


def _fine(times: Floats) -> Ints:
    """Rounded down, but for noise, so that thirteen thirteenths of a shift fit into it."""
    whole = np.floor(times)
    part = np.floor((times - whole + 4 * np.abs(np.spacing(times))) * FINEST + 0.01)
    return whole.astype(np.int64) * FINEST + np.where(times == whole, 0, part).astype(np.int64)
