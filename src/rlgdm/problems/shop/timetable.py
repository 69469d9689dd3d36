"""One thread's ways to make a whole schedule: by dispatching, and by left-shift repair."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rlgdm.arrays import Floats, Indices, Ints
from rlgdm.engine.state import Score

from .kernels.dispatch import Taste, dispatch, new_queues
from .kernels.placing import left_shift, new_timeline, order_times
from .rules import Slot

if TYPE_CHECKING:
    from .instance import Instance

SHIFT_WORK, CALL_WORK = 15, 20_000  # for each task, and for the Python around a kernel


class Schedule(NamedTuple):
    """Never changed."""

    score: Score
    order: Indices
    mode: Indices
    start: Ints
    end: Ints


class Leaning(NamedTuple):
    """A dispatching rule, free of scale."""

    priority: float  # mean durations that a machine waits for a task e times as important
    slack: float
    setup: float
    regret: float
    work: float  # how much a job's remaining work counts against it
    jobs: Floats | None = None  # added to the logarithm of each job's importance


class Timetable:
    def __init__(self, instance: Instance) -> None:
        self.instance, self.tables = instance, instance.tables
        self.line, self._queues = new_timeline(self.tables), new_queues(self.tables)
        self.work = 0  # all that this thread has done

    def _taken(self) -> Schedule:
        line, instance = self.line, self.instance
        makespan = max(int(line.end.max()), 0)
        cost = self.tables.makespan_weight * makespan + float(line.late.sum())
        violation = float(line.excess.sum(dtype=float)) / (instance.count * instance.mean_time)
        self.work += CALL_WORK + SHIFT_WORK * instance.count
        order, mode, start, end = (
            line.order.copy(),
            line.mode.copy(),
            line.start.copy(),
            line.end.copy(),
        )
        return Schedule(Score(violation, cost), order, mode, start, end)

    def shifted(self, order: Indices, mode: Indices) -> Schedule:
        """Every task as early as it can be, in this order."""
        self.line.order[:], self.line.mode[:] = order, mode
        left_shift(self.tables, self.line)
        return self._taken()

    def sort_by_time(self) -> None:
        """Put the line's order in that of its starts. Its times are then stale."""
        line = self.line
        order_times(self.tables, line)
        line.order[:] = line.order[np.lexsort([line.end[line.order], line.start[line.order]])]

    def repaired(self, order: Indices, mode: Indices, start: Ints, end: Ints) -> Schedule:
        """The left-shift repair: in the order of these times, as far as predecessors allow."""
        line = self.line
        line.order[:], line.start[:], line.end[:] = order, start, end
        self.sort_by_time()
        return self.shifted(line.order, mode)

    def usual_leaning(self) -> Leaning:
        if self.tables.weight.any():
            return Leaning(priority=0.35, slack=0.015, setup=0.4, regret=3.0, work=0.6)
        return Leaning(priority=0.5, slack=0.4, setup=1.0, regret=2.0, work=0.0)

    def dispatch(self, leaning: Leaning) -> Schedule:
        instance = self.instance
        left = (instance.paths.tail + self.tables.modes.least) / instance.mean_time
        rank = leaning.work * np.log(left + 0.1) - np.log(instance.priority)
        if leaning.jobs is not None:
            rank -= leaning.jobs[instance.job]
        bias = leaning.priority * instance.mean_time * rank
        taste = Taste(bias, instance.latest, min(leaning.slack, 0.9), leaning.setup, leaning.regret)
        self.work += dispatch(self.tables, self.line, self._queues, taste)
        return self._taken()

    def mended(self, slots: dict[int, Slot]) -> Schedule:
        """From a plan that may be partial or break rules. The first schedule fills its gaps."""
        instance, modes = self.instance, self.tables.modes
        given = sorted(slots, key=lambda task: slots[task][1:])
        known = instance.ticks.of([slots[task].start for task in given])
        turn = 2 * np.searchsorted(known, instance.first.start, side="right") - 1
        turn[len(instance.rules.tasks) :] = -1
        turn[given], mode = 2 * np.arange(len(given)), instance.first.mode.copy()
        for task, slot in slots.items():
            for each in range(modes.first[task], modes.first[task + 1]):
                if modes.machine[each] == slot.machine:
                    mode[task] = each
        return self.repaired(instance.first.order, mode, turn, turn)
